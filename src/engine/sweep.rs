//! Many cold files on a disk with one head: one reader takes them in the order of the disk, and
//! asks for them well ahead of its hashing.

use std::collections::VecDeque;
use std::path::Path;

use super::batch;
use super::file::FileHasher;
use super::job::{Job, Stage};
use super::request::OnBytes;
use crate::storage::{FolderCache, LONGEST_SMALL_FILE, Opener, Wanted, disk_order};
use crate::sys::{Kind, Stat};

/// Only about this much is put in order at a time, so that results keep coming out.
const PASS_LEN: u64 = 512 << 20;
const AHEAD_LEN: u64 = 16 << 20;
/// The least that a file costs of that, in cache and in the device's queue.
const LEAST_LEN: u64 = 16 << 10;
const MOST_AT_ONCE: usize = 64;

#[derive(Default)]
pub struct Sweep {
    /// The first few have been asked for.
    jobs: VecDeque<(Job, Stat)>,
    hinted: usize,
    hinted_len: u64,
}

impl Sweep {
    /// Also returns the jobs that are no regular files.
    pub fn plan(jobs: Vec<Job>) -> (Self, Vec<Job>) {
        let paths: Vec<&Path> = jobs.iter().map(|job| job.path().unwrap_or(Path::new(""))).collect();
        let mut files = disk_order::locate(&paths, Kind::File);
        files.sort_by_key(|file| jobs[file.index].number);
        let (mut pass, mut pass_len, mut order) = (0, 0, Vec::with_capacity(files.len()));
        for file in files {
            if pass_len + file.stat.len > PASS_LEN {
                pass += 1;
                pass_len = 0;
            }
            pass_len += file.stat.len;
            order.push((pass, file));
        }
        order.sort_by_key(|(pass, file)| (*pass, file.place));

        let mut unplaced: Vec<_> = jobs.into_iter().map(Some).collect();
        let jobs = order
            .into_iter()
            .filter_map(|(_, file)| Some((unplaced[file.index].take()?, file.stat)))
            .collect();
        let others = unplaced.into_iter().flatten().map(|job| Job { stage: Stage::AtItsTurn, ..job });
        (Self { jobs, ..Self::default() }, others.collect())
    }

    /// Gives up the large files that can share lanes, with their sizes, if there are several. Call it before any step.
    pub fn take_files_for_lanes(&mut self) -> Vec<(Job, u64)> {
        let suits_lanes =
            |(job, stat): &(Job, Stat)| stat.len > LONGEST_SMALL_FILE && job.request.functions.lanes() > 1;
        if self.jobs.iter().filter(|file| suits_lanes(file)).count() < 2 {
            return Vec::new();
        }
        let mut files: VecDeque<_>;
        (files, self.jobs) = self.jobs.drain(..).partition(suits_lanes);
        files.make_contiguous().sort_unstable_by_key(|(job, _)| job.number);
        files.into_iter().map(|(job, stat)| (job, stat.len)).collect()
    }

    pub fn is_over(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Does the next large file, or the next few small ones.
    pub fn step(&mut self, hasher: &FileHasher, opener: &Opener, on_bytes: OnBytes<'_>) -> Vec<Job> {
        self.hint_ahead(opener);
        let small = self
            .jobs
            .iter()
            .take(MOST_AT_ONCE)
            .take_while(|(_, stat)| stat.len <= LONGEST_SMALL_FILE)
            .count();
        let mut jobs = Vec::new();
        for (job, stat) in self.jobs.drain(..small.max(1).min(self.hinted)) {
            self.hinted -= 1;
            self.hinted_len -= stat.len.max(LEAST_LEN);
            jobs.push(job);
        }
        if !opener.bypasses_cache {
            on_bytes(batch::run(&mut jobs, Wanted::All));
        }
        for job in jobs.iter_mut().filter(|job| matches!(job.stage, Stage::Large(_) | Stage::Cold)) {
            job.hash_early(hasher, opener, u64::MAX, on_bytes);
        }
        jobs
    }

    fn hint_ahead(&mut self, opener: &Opener) {
        let mut folders = FolderCache::default();
        while let Some((job, stat)) = self.jobs.get(self.hinted).filter(|_| self.hinted_len < AHEAD_LEN) {
            if let Some(path) = job.path().filter(|_| !opener.bypasses_cache) {
                disk_order::hint(&mut folders, path, stat, AHEAD_LEN);
            }
            self.hinted += 1;
            self.hinted_len += stat.len.max(LEAST_LEN);
        }
    }
}
