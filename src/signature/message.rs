//! Reading the bytes that a detached signature is of.

use std::io::{ErrorKind, Read, Seek};

use super::error::Refusal;

const PIECE_LEN: usize = 64 << 10;

/// It can be read again, as each signature that is tried needs all of it.
pub trait Message: Read + Seek {}

impl<T: Read + Seek> Message for T {}

/// Passes all of the message to `take`, from its start.
pub fn stream(message: &mut dyn Message, mut take: impl FnMut(&[u8])) -> Result<(), Refusal> {
    message.rewind().map_err(Refusal::Io)?;
    let mut piece = vec![0; PIECE_LEN];
    loop {
        match message.read(&mut piece) {
            Ok(0) => return Ok(()),
            Ok(len) => take(&piece[..len]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(Refusal::Io(error)),
        }
    }
}

/// All of the message, or `None` if it is longer than `limit`.
pub fn read_whole(message: &mut dyn Message, limit: u64) -> Result<Option<Vec<u8>>, Refusal> {
    message.rewind().map_err(Refusal::Io)?;
    let mut whole = Vec::new();
    message.take(limit + 1).read_to_end(&mut whole).map_err(Refusal::Io)?;
    Ok((whole.len() as u64 <= limit).then_some(whole))
}
