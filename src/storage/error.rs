//! Why an input has no digest.

use std::io;

use crate::sys;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Open(io::Error),
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("{}", ChangeError::Content)]
    Changed,
    #[error("it is no longer a regular file")]
    NotRegular,
    #[error("the time was up before its turn came")]
    OutOfTime,
    #[error(transparent)]
    InUse(Role),
}

/// An input did not hold still while it was read. Where a function returns an [`io::Error`], this is
/// inside it, and [`io::Error::downcast`] takes it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// A file's size or times have moved.
    #[error("the file changed while it was being read")]
    Content,
    /// It had more bytes or fewer than it was said to have.
    #[error("the input's length changed while it was being read")]
    Length,
    /// It goes on past the size that it reports.
    #[error("the content goes on past its size, so its parts cannot be placed")]
    PastItsSize,
}

impl From<ChangeError> for io::Error {
    fn from(error: ChangeError) -> Self {
        Self::other(error)
    }
}

/// What a stream is being read for. A second reader would see only what the first has left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Role {
    #[error("the key is read from this stream, so it cannot be an input too")]
    Key,
    /// Scripts know these words from the BLAKE3 team's tool.
    #[error("Cannot open `-` in keyed mode")]
    KeyOnStdin,
    #[error("the list is read from this stream, so it cannot be an input too")]
    List,
    #[error("the names are read from this stream, so it cannot be an input too")]
    Names,
    #[error("one stream cannot be two inputs")]
    Input,
}

impl ReadError {
    /// An error of the same kind, and with the same words.
    pub fn to_io(&self) -> io::Error {
        let kind = match self {
            Self::Open(cause) | Self::Read(cause) => cause.kind(),
            Self::Changed => return ChangeError::Content.into(),
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, self.to_string())
    }

    /// Only a failure to open counts: on some file systems a read can give the same error.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Open(error) if error.kind() == io::ErrorKind::NotFound)
    }

    /// Whether no file has this name, also because none can.
    pub fn is_no_such_name(&self) -> bool {
        matches!(self, Self::Open(error) if is_no_such_name(error))
    }

    pub fn is_out_of_descriptors(&self) -> bool {
        matches!(self, Self::Open(error) | Self::Read(error) if sys::is_out_of_descriptors(error))
    }
}

pub fn is_no_such_name(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}

impl From<ReadError> for io::Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Open(error) | ReadError::Read(error) => error,
            ReadError::Changed => ChangeError::Content.into(),
            other => Self::other(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_finds_no_file_does_not_make_it_missing() {
        let (opening, reading) = (
            ReadError::Open(io::ErrorKind::NotFound.into()),
            ReadError::Read(io::ErrorKind::NotFound.into()),
        );
        assert!(opening.is_missing() && opening.is_no_such_name());
        assert!(!reading.is_missing() && !reading.is_no_such_name());
    }
}
