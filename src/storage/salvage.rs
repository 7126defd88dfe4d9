//! Reading what can be read of a file that has bad sectors.

use std::io;
use std::ops::Range;

use crate::sys::disk;

/// The page cache reads no less, and few disks do.
pub const SECTOR_LEN: usize = 4096;

/// The message of a bad sector that has been reworded, and so has lost its code.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadSector(pub String);

/// Whether the device has failed to give some bytes, where it may still give others.
pub fn is_bad_sector(error: &io::Error) -> bool {
    disk::is_medium_error(error) || error.get_ref().is_some_and(|cause| cause.is::<BadSector>())
}

/// Fills `buffer` from `offset` on, and returns how much there was. The parts of it that cannot be read become zeros,
/// and are put in `unreadable`. `fill_at` must stop short only at the end.
pub fn salvage(
    offset: u64,
    buffer: &mut [u8],
    unreadable: &mut Vec<Range<usize>>,
    mut fill_at: impl FnMut(u64, &mut [u8]) -> io::Result<usize>,
) -> io::Result<usize> {
    unreadable.clear();
    match fill_at(offset, buffer) {
        Err(error) if is_bad_sector(&error) => {}
        read => return read,
    }
    let mut start = 0;
    while start < buffer.len() {
        let here = offset + start as u64;
        let sector = start..buffer.len().min(start + SECTOR_LEN - (here % SECTOR_LEN as u64) as usize);
        match fill_at(here, &mut buffer[sector.clone()]) {
            Ok(len) if len < sector.len() => return Ok(start + len),
            Ok(_) => {}
            Err(error) if is_bad_sector(&error) => {
                buffer[sector.clone()].fill(0);
                unreadable.push(sector.clone());
            }
            Err(error) => return Err(error),
        }
        start = sector.end;
    }
    Ok(buffer.len())
}
