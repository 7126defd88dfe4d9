//! The calling thread reads ahead, the others hash, and the results come back in order. From a file
//! in the cache, the others can read too.
//!
//! The input is read, and not mapped: on a Xeon, mapping was no faster unless all of it stayed resident.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Receiver, sync_channel};

use super::levels::Context;
use super::plan::BATCH_LEN;
use crate::threads::Threads;

/// Until this much has passed, nothing is read ahead and no thread is started.
const ALONE_LEN: u64 = 2 << 20;
const BATCHES_PER_THREAD: u64 = 4;
/// Bounds the jobs that have no content.
const MOST_JOBS: usize = 4096;

pub trait Job: Default + Send + 'static {
    /// The bytes that `run` hashes.
    fn weight(&self) -> u64;
    /// Does the reads that were put off, and hashes.
    fn run(&mut self, context: &Context) -> io::Result<()>;
}

enum Slot<J> {
    Done(io::Result<J>),
    Running(Receiver<io::Result<J>>),
}

pub struct Pipeline<J> {
    context: Context,
    threads: Threads,
    queue: VecDeque<Slot<J>>,
    queued_weight: u64,
    total_weight: u64,
    is_exhausted: bool,
    current: J,
    /// Finished jobs, kept for their buffers.
    spares: Vec<J>,
}

impl<J: Job> Pipeline<J> {
    pub fn new(context: Context, threads: &Threads) -> Self {
        let (queue, current, spares) = Default::default();
        Self {
            context,
            threads: threads.clone(),
            queue,
            queued_weight: 0,
            total_weight: 0,
            is_exhausted: false,
            current,
            spares,
        }
    }

    /// The job that `advance` last returned.
    pub fn current(&self) -> &J {
        &self.current
    }

    /// The next finished job. `produce` makes the jobs, from the spares if it needs buffers.
    /// Its error takes its turn after the jobs made before it.
    pub fn advance(
        &mut self,
        mut produce: impl FnMut(&mut Vec<J>) -> io::Result<Option<J>>,
    ) -> io::Result<Option<&J>> {
        let finished = std::mem::take(&mut self.current);
        if finished.weight() != 0 {
            self.spares.push(finished);
        }
        while !self.is_exhausted && (self.queue.is_empty() || self.has_room()) {
            match produce(&mut self.spares) {
                Ok(Some(job)) => self.start(job),
                end => {
                    self.queue.extend(end.err().map(|error| Slot::Done(Err(error))));
                    self.is_exhausted = true;
                }
            }
        }
        self.current = match self.queue.pop_front() {
            None => return Ok(None),
            Some(Slot::Done(job)) => job?,
            Some(Slot::Running(result)) => result.recv().map_err(io::Error::other)??,
        };
        self.queued_weight -= self.current.weight();
        Ok(Some(&self.current))
    }

    fn has_room(&self) -> bool {
        let room = |threads: u64| threads * (BATCHES_PER_THREAD * BATCH_LEN).max(self.context.group.bytes());
        self.total_weight >= ALONE_LEN
            && self.queue.len() < MOST_JOBS
            && matches!(self.threads.count(), threads @ 2.. if self.queued_weight < room(threads as u64))
    }

    fn start(&mut self, mut job: J) {
        let (context, weight) = (self.context, job.weight());
        let is_worth_a_thread = self.total_weight >= ALONE_LEN && weight >= BATCH_LEN / 4;
        self.queued_weight += weight;
        self.total_weight += weight;
        let Some(pool) = is_worth_a_thread.then(|| self.threads.pool()).flatten() else {
            return self.queue.push_back(Slot::Done(job.run(&context).map(|()| job)));
        };
        let (sender, result) = sync_channel(1);
        pool.spawn(move || {
            // The pipeline may be gone, and with it any use for the result.
            let _ = sender.send(job.run(&context).map(|()| job));
        });
        self.queue.push_back(Slot::Running(result));
    }
}
