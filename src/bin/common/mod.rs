//! What the two programs share: their output, their progress bar, and their manuals' upkeep.

pub mod console;
#[cfg(test)]
pub mod generated;
pub mod output_file;
pub mod progress;

use b3sum::Backend;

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
