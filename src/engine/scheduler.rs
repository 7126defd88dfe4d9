//! Getting jobs done in any order, each in the way that suits its device.
//!
//! Every run goes first to a thread that hashes what is cached or on a solid disk. What it hands
//! back is given a thread or a lane for each large file, one of many waiting threads for each file
//! on a network, or a place in a sweep over a spinning disk.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use rayon::ThreadPool;

use super::batch;
use super::file::FileHasher;
use super::job::{Job, Stage};
use super::lanes::Lanes;
use super::sweep::Sweep;
use crate::storage::{Medium, Opener, Wanted};
use crate::threads::Threads;
use crate::threads::sharing::{ALL_THREADS_LEN, takes_one_thread};

const HEARTBEAT: Duration = Duration::from_millis(100);
/// The runs into which cold files are cut again if their disk proves to be solid.
const SOLID_RUN_LEN: usize = 256;

pub struct Scheduler {
    pub hasher: FileHasher,
    pub opener: Opener,
    /// Jobs that are done, or must wait for their turn.
    pub finished: Vec<Job>,
    bytes: Arc<AtomicU64>,
    /// How many sets of jobs are on other threads, and the way by which they come back.
    away: usize,
    way_back: (Sender<Vec<Job>>, Receiver<Vec<Job>>),
    /// The more that are gathered, the less a disk's head moves, and the more folders are busy at once.
    cold: Vec<Job>,
    sweep: Sweep,
    lanes: Arc<Lanes>,
    /// Files have been found cold on a solid disk, so large ones are likely to be.
    waits_for_solid_disk: bool,
}

impl Scheduler {
    pub fn new(hasher: FileHasher, opener: Opener) -> Self {
        let (finished, bytes, cold, sweep) = Default::default();
        Self {
            lanes: Arc::new(Lanes::new(hasher.mmap, opener.for_many_at_once())),
            hasher,
            opener,
            finished,
            bytes,
            away: 0,
            way_back: channel(),
            cold,
            sweep,
            waits_for_solid_disk: false,
        }
    }

    /// Adds to the bytes that have been hashed, and returns the total.
    pub fn count_bytes(&self, len: u64) -> u64 {
        self.bytes.fetch_add(len, Relaxed) + len
    }

    pub fn is_gathering_cold_files(&self) -> bool {
        !self.cold.is_empty()
    }

    pub fn is_sweeping(&self) -> bool {
        !self.sweep.is_over()
    }

    pub fn start(&mut self, mut run: Vec<Job>) {
        let wanted = if self.opener.bypasses_cache { Wanted::None } else { Wanted::Cached };
        if self.is_gathering_cold_files() {
            self.cold.extend(run.into_iter().map(|job| Job { stage: Stage::Cold, ..job }));
        } else if run.len() < 2 {
            // One small file needs no large buffer.
            self.finished.append(&mut run);
        } else {
            let threads = self.hasher.threads.clone();
            let pool = threads.are_in_use().then(|| threads.file_pool()).flatten();
            self.send(pool, run, move |run, bytes| _ = bytes.fetch_add(batch::run(run, wanted), Relaxed));
        }
    }

    /// Takes back a set of jobs, if one has come.
    pub fn poll(&mut self) -> bool {
        self.receive(Duration::ZERO)
    }

    /// Waits a moment for jobs on other threads. Returns false if there are none.
    pub fn wait(&mut self) -> bool {
        let is_worth_it = self.away > 0;
        if is_worth_it {
            self.receive(HEARTBEAT);
        }
        is_worth_it
    }

    /// Works or waits for a moment. `progress` is told the bytes hashed in all.
    pub fn go_on(&mut self, progress: &mut dyn FnMut(u64)) {
        // A sweep must have the disk to itself.
        if self.wait() {
            return;
        }
        let on_bytes = &mut |len| progress(self.bytes.fetch_add(len, Relaxed) + len);
        if self.lanes.hire() {
            // With no other thread, each file that ends is passed on before work goes on.
            self.lanes.work(
                on_bytes,
                || {},
                |job| {
                    self.finished.push(job);
                    false
                },
            );
        } else if self.is_sweeping() {
            self.finished.extend(self.sweep.step(&self.hasher, &self.opener, on_bytes));
        } else {
            self.start_cold_files();
        }
    }

    fn start_cold_files(&mut self) {
        let mut jobs = std::mem::take(&mut self.cold);
        jobs.sort_unstable_by_key(|job| job.number);
        let paths: Vec<_> = jobs.iter().filter_map(Job::path).collect();
        let bypasses_cache = self.opener.bypasses_cache;
        match Medium::of_cold_files(&paths, bypasses_cache) {
            Medium::Remote => {
                let threads = self.hasher.threads.clone();
                for job in folders_in_turn(jobs) {
                    // Dozens of mappings at once would take too much memory.
                    self.send_alone(threads.waiters(), job, ALL_THREADS_LEN, false);
                }
            }
            Medium::Solid if !bypasses_cache => {
                self.waits_for_solid_disk = true;
                let mut jobs = jobs.into_iter().peekable();
                while jobs.peek().is_some() {
                    self.start(jobs.by_ref().take(SOLID_RUN_LEN).collect());
                }
            }
            medium => {
                let others;
                (self.sweep, others) = Sweep::plan(jobs);
                self.finished.extend(others);
                if medium == Medium::Solid {
                    self.waits_for_solid_disk = true;
                    let files = self.sweep.take_files_for_lanes();
                    self.send_to_lanes(files);
                }
            }
        }
    }

    /// Without a pool, the work is done here and now.
    fn send(
        &mut self,
        pool: Option<&ThreadPool>,
        mut jobs: Vec<Job>,
        work: impl FnOnce(&mut [Job], &AtomicU64) + Send + 'static,
    ) {
        let Some(pool) = pool else {
            work(&mut jobs, &self.bytes);
            return self.take_back(jobs);
        };
        let (bytes, way_back) = (self.bytes.clone(), self.way_back.0.clone());
        pool.spawn(move || {
            work(&mut jobs, &bytes);
            // Sending fails only if the scheduler is gone, and with it any use for the result.
            let _ = way_back.send(jobs);
        });
        self.away += 1;
    }

    fn receive(&mut self, timeout: Duration) -> bool {
        let Ok(jobs) = self.way_back.1.recv_timeout(timeout) else { return false };
        self.away -= 1;
        self.take_back(jobs);
        true
    }

    fn take_back(&mut self, jobs: Vec<Job>) {
        let can_go_beside_others = |job: &Job| match job.stage {
            Stage::Large(len) => len < ALL_THREADS_LEN || !job.request.functions.is_tree(),
            _ => false,
        };
        let at_once = self.away + jobs.iter().filter(|job| can_go_beside_others(job)).count();
        // A file that is all the work there is may as well have its turn.
        let (is_crowded, threads, mut for_lanes) = (at_once > 1, self.hasher.threads.clone(), Vec::new());
        for job in jobs {
            match job.stage {
                Stage::Cold => self.cold.push(job),
                Stage::Large(len) if is_crowded && job.request.functions.lanes() > 1 => {
                    for_lanes.push((job, len))
                }
                Stage::Large(len)
                    if is_crowded
                        && (!job.request.functions.is_tree()
                            || takes_one_thread(len, at_once, threads.count())) =>
                {
                    let pool = if self.waits_for_solid_disk { threads.crowd() } else { threads.file_pool() };
                    self.send_alone(pool, job, u64::MAX, self.hasher.mmap);
                }
                _ => self.finished.push(job),
            }
        }
        self.send_to_lanes(for_lanes);
    }

    fn send_to_lanes(&mut self, files: Vec<(Job, u64)>) {
        if files.is_empty() {
            return;
        }
        // Open files pass between these workers, and in the pool of the runs they would hold up those that bring more.
        let threads = &self.hasher.threads;
        let Some(pool) = (threads.count() > 1).then(|| threads.crowd()).flatten() else {
            return self.lanes.add(files, 1);
        };
        self.away += files.len();
        self.lanes
            .add(files, if self.waits_for_solid_disk { pool.current_num_threads() } else { threads.count() });
        let worker = Worker {
            lanes: self.lanes.clone(),
            bytes: self.bytes.clone(),
            way_back: self.way_back.0.clone(),
        };
        if self.lanes.hire() {
            pool.spawn(|| worker.work());
        }
    }

    /// Gives a file of under `most` bytes to one thread of the pool.
    fn send_alone(&mut self, pool: Option<&ThreadPool>, job: Job, most: u64, mmap: bool) {
        if pool.is_none() {
            return self.finished.push(job);
        }
        let (hasher, opener) = (FileHasher { threads: Threads::new(1), mmap }, self.opener.clone());
        self.send(pool, vec![job], move |jobs, bytes| {
            jobs[0].hash_early(&hasher, &opener, most, &mut |len| _ = bytes.fetch_add(len, Relaxed));
        });
    }
}

/// A thread that works in the lanes.
#[derive(Clone)]
struct Worker {
    lanes: Arc<Lanes>,
    bytes: Arc<AtomicU64>,
    way_back: Sender<Vec<Job>>,
}

impl Worker {
    fn work(self) {
        let share_out = || {
            if self.lanes.hire() {
                let worker = self.clone();
                rayon::spawn(|| worker.work());
            }
        };
        let on_bytes = &mut |len| _ = self.bytes.fetch_add(len, Relaxed);
        self.lanes.work(on_bytes, share_out, |job| self.way_back.send(vec![job]).is_ok());
    }
}

/// One job from each folder, then a second from each, and so on: many clients look up only one
/// name at a time in a folder.
fn folders_in_turn(jobs: Vec<Job>) -> Vec<Job> {
    let (mut taken, mut turns) = (HashMap::new(), Vec::with_capacity(jobs.len()));
    for job in &jobs {
        let count = taken.entry(job.path().and_then(Path::parent)).or_insert(0);
        turns.push(*count);
        *count += 1;
    }
    let mut jobs: Vec<_> = turns.into_iter().zip(jobs).collect();
    jobs.sort_by_key(|&(turn, _)| turn);
    jobs.into_iter().map(|(_, job)| job).collect()
}
