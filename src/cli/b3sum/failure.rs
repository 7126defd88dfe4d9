//! The errors that end a run and are not worded like the others.

/// The command line asks for something that cannot be.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// An error that the BLAKE3 team's tool prints after `Error:`, which scripts may look for.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Plain(pub String);
