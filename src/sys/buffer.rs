//! Memory for the kernel to copy into.

use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

/// Bytes that start on a cache line. The allocator starts large blocks 16 bytes into a page, and
/// some AMD cores copy from the page cache to such an address several times more slowly.
#[derive(Default)]
pub struct Buffer {
    memory: Vec<u8>,
    start: usize,
    len: usize,
}

impl Buffer {
    pub fn new(len: usize) -> Self {
        Self::aligned(len, CACHE_LINE)
    }

    /// For a device to write into directly.
    pub fn of_pages(len: usize) -> Self {
        Self::aligned(len, 4096)
    }

    fn aligned(len: usize, alignment: usize) -> Self {
        let memory = vec![0; len + alignment];
        Self { start: memory.as_ptr().addr().wrapping_neg() % alignment, memory, len }
    }

    /// Shrinking keeps the bytes that are left. After growing, all are unspecified.
    pub fn resize(&mut self, len: usize) {
        if self.start + len > self.memory.len() {
            *self = Self::new(len);
        }
        self.len = len;
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory[self.start..][..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..][..self.len]
    }
}
