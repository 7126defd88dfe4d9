//! Looking many names up at once, in the way that suits their device.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::disk_order;
use super::folder_cache::FolderCache;
use super::medium::Medium;
use crate::sys::Stat;
use crate::threads::Threads;

/// A few lookups that take this long were not answered from memory.
const SLOW: Duration = Duration::from_millis(1);
const SAMPLES: usize = 4;
const RUN_LEN: usize = 128;

pub fn stat_all(paths: &[PathBuf], threads: &Threads) -> Vec<io::Result<Stat>> {
    let stat = |folders: &mut FolderCache, path: &PathBuf| {
        let (folder, name) = folders.place(path);
        folder.stat(name)
    };
    let start = Instant::now();
    for path in paths.iter().step_by(paths.len().div_ceil(SAMPLES).max(1)) {
        let _ = Stat::at(path);
    }
    let is_slow = start.elapsed() > SLOW;
    let medium = paths.first().and_then(|path| path.parent()).map(Medium::of_folder);
    let (pool, run_len) = match medium {
        Some(Medium::Remote) => (threads.waiters(), 8),
        _ if is_slow => {
            // This leaves the inodes in the cache.
            disk_order::look_up(&paths.iter().map(Path::new).collect::<Vec<_>>());
            (None, RUN_LEN)
        }
        _ => ((paths.len() > RUN_LEN).then(|| threads.file_pool()).flatten(), RUN_LEN),
    };
    let Some(pool) = pool else {
        let mut folders = FolderCache::default();
        return paths.iter().map(|path| stat(&mut folders, path)).collect();
    };
    let runs = paths.par_iter().with_min_len(run_len).with_max_len(2 * run_len);
    pool.install(|| runs.map_init(FolderCache::default, stat).collect())
}
