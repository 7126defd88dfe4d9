//! Reading a file from its device, and leaving no more of it in the page cache than was there.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use super::direct::Blocks;
use super::eviction::Eviction;
use super::salvage::is_bad_sector;
use crate::sys::{ReadAt, Stat, cache};

const EVICTION_INTERVAL: u64 = 32 << 20;

pub struct Uncached {
    /// A second handle, which is for direct reads if there are `blocks`.
    file: Arc<File>,
    blocks: Option<Blocks>,
    /// Wherever a read may be served from the cache.
    eviction: Option<Eviction>,
    unevicted: u64,
}

impl Uncached {
    /// `longest_read` bounds the memory that this takes.
    pub fn new(file: &File, stat: &Stat, longest_read: u64) -> io::Result<Self> {
        let direct = cache::reopen_direct(file);
        let blocks = direct.is_some().then(|| Blocks::new(longest_read.min(stat.len + 1)));
        let file = Arc::new(direct.map_or_else(|| file.try_clone(), Ok)?);
        let goes_round_cache = blocks.is_some() && cache::honours_direct_reads(&file, stat);
        let eviction = (!goes_round_cache).then(|| Eviction::start(file.clone())).transpose()?;
        Ok(Self { file, blocks, eviction, unevicted: 0 })
    }

    /// `plain` is the handle that this was made from.
    pub fn read_at(&mut self, plain: &File, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        self.evict_behind(offset, out.len());
        if let Some(blocks) = &mut self.blocks {
            match blocks
                .read_at(offset, out, |offset, buffer| ReadAt { file: &self.file, offset }.read(buffer))
            {
                // Some systems take no offset inside a block, even to say that the file ends there.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                read => return read,
            }
            if (ReadAt { file: plain, offset }).read(&mut [0])? == 0 {
                return Ok(0);
            }
            self.eviction = Some(Eviction::start(self.file.clone())?);
            self.blocks = None;
        }
        ReadAt { file: plain, offset }.read(out)
    }

    fn evict_behind(&mut self, offset: u64, about_to_read: usize) {
        let Some(eviction) = &self.eviction else { return };
        self.unevicted += about_to_read as u64;
        if self.unevicted > EVICTION_INTERVAL {
            eviction.drop_pages_before(offset);
            self.unevicted = 0;
        }
    }

    /// The file may have changed, and is to be read again.
    pub fn forget(&mut self) -> io::Result<()> {
        if let Some(blocks) = &mut self.blocks {
            blocks.forget();
        }
        self.eviction.as_ref().map_or(Ok(()), Eviction::renew)
    }
}

/// Reads through the cache until it meets a bad sector, and directly from then on. In the cache, one bad sector
/// spoils up to 2 MiB around it.
#[derive(Default)]
pub struct CachedUntilBad(Option<Uncached>);

impl CachedUntilBad {
    pub fn read_at(&mut self, file: &File, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        if let Some(uncached) = &mut self.0 {
            return uncached.read_at(file, offset, out);
        }
        let read = ReadAt { file, offset }.read(out);
        if read.as_ref().is_err_and(is_bad_sector) {
            self.0 = Stat::of(file).and_then(|stat| Uncached::new(file, &stat, out.len() as u64)).ok();
        }
        read
    }

    pub fn fill_at(&mut self, file: &File, offset: u64, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < out.len() {
            match self.read_at(file, offset + filled as u64, &mut out[filled..]) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => filled += read?,
            }
        }
        Ok(filled)
    }
}
