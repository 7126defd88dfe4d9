//! Reads of any range, out of direct reads, which take whole blocks.

use std::io::{self, Read};
use std::ops::Range;

use super::salvage::{SECTOR_LEN, is_bad_sector};
use crate::sys::Buffer;

/// A multiple of every device's block.
const BLOCK_LEN: u64 = 64 << 10;
/// Nothing reads ahead for us, so each read is long.
const LONGEST_READ: u64 = 4 << 20;

pub struct Blocks {
    buffer: Buffer,
    held: Range<u64>,
}

impl Blocks {
    pub fn new(longest_read: u64) -> Self {
        let len = longest_read.min(LONGEST_READ).next_multiple_of(BLOCK_LEN);
        Self { buffer: Buffer::of_pages(len as usize), held: 0..0 }
    }

    pub fn forget(&mut self) {
        self.held = 0..0;
    }

    /// Returns 0 only if `device` did so at `offset`: FUSE and network mounts stop short anywhere.
    /// So `device` may be asked for an offset inside a block.
    pub fn read_at(
        &mut self,
        offset: u64,
        out: &mut [u8],
        mut device: impl FnMut(u64, &mut [u8]) -> io::Result<usize>,
    ) -> io::Result<usize> {
        match self.reach(offset, out.len(), (BLOCK_LEN, LONGEST_READ), &mut device) {
            // It may lie past what is wanted.
            Err(error) if is_bad_sector(&error) => {
                self.reach(offset, 1, (SECTOR_LEN as u64, SECTOR_LEN as u64), &mut device)
            }
            reached => reached,
        }?;
        (&self.buffer[(offset - self.held.start) as usize..(self.held.end - self.held.start) as usize])
            .read(out)
    }

    fn reach(
        &mut self,
        offset: u64,
        wanted: usize,
        (block_len, longest_read): (u64, u64),
        mut device: impl FnMut(u64, &mut [u8]) -> io::Result<usize>,
    ) -> io::Result<()> {
        if !self.held.contains(&offset) && offset != self.held.end {
            // After a jump, the reader may want only a little.
            let start = offset - offset % block_len;
            self.fetch(start, (offset - start + wanted as u64).next_multiple_of(block_len), &mut device)?;
        }
        if !self.held.contains(&offset) {
            self.fetch(offset, longest_read, &mut device)?;
        }
        Ok(())
    }

    fn fetch(
        &mut self,
        start: u64,
        most: u64,
        device: impl FnOnce(u64, &mut [u8]) -> io::Result<usize>,
    ) -> io::Result<()> {
        self.forget();
        let len = most.min(self.buffer.len() as u64) as usize;
        self.held = start..start + device(start, &mut self.buffer[..len])? as u64;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::noise;

    #[test]
    fn a_short_read_is_not_the_end() {
        let content = noise(300_000);
        for (most, start) in [(1000, 0), (4096, 0), (70_000, 0), (1000, 69_000), (usize::MAX, 5)] {
            let device = |offset: u64, buffer: &mut [u8]| {
                let len = buffer.len().min(most);
                (&content[offset as usize..]).read(&mut buffer[..len])
            };
            let (mut blocks, mut out, mut read) = (Blocks::new(u64::MAX), [0; 5000], Vec::new());
            while let len @ 1.. = blocks.read_at((start + read.len()) as u64, &mut out, device).unwrap() {
                read.extend_from_slice(&out[..len]);
            }
            assert!(read == content[start..], "{most} at a time from {start}");
        }
    }
}
