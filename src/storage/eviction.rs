//! Keeping a file out of the page cache, where reads cannot go round that.

use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::sys::{Stat, cache};

/// The file is out of the cache when this is made, and again when it is dropped.
pub struct Eviction(Arc<File>);

impl Eviction {
    pub fn start(file: Arc<File>) -> io::Result<Self> {
        let eviction = Self(file);
        eviction.renew()?;
        cache::evict_disk_under(&eviction.0, &Stat::of(&eviction.0)?);
        Ok(eviction)
    }

    /// Also gets out what has been written since.
    pub fn renew(&self) -> io::Result<()> {
        cache::write_back(&self.0)?;
        self.drop_pages()
    }

    pub fn drop_pages_before(&self, offset: u64) {
        cache::evict(&self.0, offset);
    }

    fn drop_pages(&self) -> io::Result<()> {
        Stat::of(&self.0).map(|stat| self.drop_pages_before(stat.len))
    }
}

impl Drop for Eviction {
    fn drop(&mut self) {
        let _ = self.drop_pages();
    }
}
