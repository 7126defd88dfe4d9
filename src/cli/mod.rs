//! The two programs: flags, wording and outputs. It is no part of the library's interface.

pub mod b3sum;
pub mod b3tree;
mod console;
#[cfg(test)]
mod generated;
mod output_file;
mod progress;

pub use crate::sys::process::{ExitWhenFull, start};

use crate::Backend;

/// The back end that `B3SUM_BACKEND` asks for, if it is set.
fn backend_from_environment() -> Result<Option<Backend>, String> {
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
