//! The choices that both programs offer.

use crate::Backend;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub enum Verbosity {
    /// Only errors.
    Status,
    /// Nothing if all is well.
    Quiet,
    #[default]
    Normal,
}

/// The back end that `B3SUM_BACKEND` asks for, if it is set.
pub fn backend_from_environment() -> Result<Option<Backend>, String> {
    let Some(wanted) = std::env::var_os("B3SUM_BACKEND").filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    match Backend::available().find(|backend| wanted == backend.name()) {
        Some(backend) if backend.gives_known_answers() => Ok(Some(backend)),
        Some(backend) => {
            Err(format!("B3SUM_BACKEND: {} gives wrong answers on this machine", backend.name()))
        }
        None => {
            let available: Vec<_> = Backend::available().map(Backend::name).collect();
            Err(format!(
                "B3SUM_BACKEND: this CPU has no back end {wanted:?}; it has {}",
                available.join(", ")
            ))
        }
    }
}
