//! Reading a file from its device, and leaving no more of it in the page cache than was there.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

use crate::sys::{Buffer, ReadAt, cache};

/// A multiple of every device's block.
const BLOCK_LEN: u64 = 64 << 10;
/// Nothing reads ahead for us, so each read is long.
const LONGEST_READ: u64 = 4 << 20;
const EVICTION_INTERVAL: u64 = 32 << 20;

pub enum Uncached {
    Direct {
        file: File,
        buffer: Buffer,
        held: Range<u64>,
    },
    /// Where the file system has no direct reads, the file is evicted before it is read, and after.
    Evicting {
        file: File,
        len: u64,
        unevicted: u64,
    },
}

impl Uncached {
    /// `longest_read` bounds the memory that this takes.
    pub fn new(file: &File, len: u64, longest_read: u64) -> io::Result<Self> {
        if let Some(file) = cache::reopen_direct(file) {
            let buffer_len = (len + 1).min(longest_read).min(LONGEST_READ).next_multiple_of(BLOCK_LEN);
            return Ok(Self::Direct { file, buffer: Buffer::of_pages(buffer_len as usize), held: 0..0 });
        }
        cache::write_back(file)?;
        cache::evict(file, len);
        Ok(Self::Evicting { file: file.try_clone()?, len, unevicted: 0 })
    }

    pub fn read_at(&mut self, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Direct { file, buffer, held } => {
                if !held.contains(&offset) {
                    let start = offset - offset % BLOCK_LEN;
                    *held = 0..0;
                    *held = start..start + ReadAt { file, offset: start }.read(buffer)? as u64;
                }
                let held_len = (held.end - held.start) as usize;
                buffer[..held_len].get((offset - held.start) as usize..).unwrap_or_default().read(out)
            }
            Self::Evicting { file, unevicted, .. } => {
                *unevicted += out.len() as u64;
                if *unevicted > EVICTION_INTERVAL {
                    cache::evict(file, offset);
                    *unevicted = 0;
                }
                ReadAt { file, offset }.read(out)
            }
        }
    }

    /// The file may have changed, and is to be read again.
    pub fn forget(&mut self) -> io::Result<()> {
        match self {
            Self::Direct { held, .. } => *held = 0..0,
            Self::Evicting { file, len, .. } => cache::write_back(file).map(|()| cache::evict(file, *len))?,
        }
        Ok(())
    }
}

impl Drop for Uncached {
    fn drop(&mut self) {
        if let Self::Evicting { file, len, .. } = self {
            cache::evict(file, *len);
        }
    }
}
