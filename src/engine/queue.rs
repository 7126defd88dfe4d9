//! The queue that spreads requests over threads and hands back replies in order.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::batch::{self, Job, Stage};
use super::file::FileHasher;
use super::request::{Hashed, Reply, Request};
use crate::storage::{Opener, ReadError};

/// What is queued is weighed by its bytes of names and digests, which bounds the memory in flight.
/// Nothing weighs less than this, which bounds the count too.
const LEAST_WEIGHT: u64 = 1 << 10;
/// Runs start short, so that a few files still spread over the threads, and grow to the longest.
const FIRST_RUN_WEIGHT: u64 = 32 * LEAST_WEIGHT;
const RUN_GROWTH: u64 = 16 * LEAST_WEIGHT;
const LONGEST_RUN_WEIGHT: u64 = 256 * LEAST_WEIGHT;
/// A file that can be split is given all the threads from this size on, and one below it.
const ALL_THREADS_LEN: u64 = 32 << 20;
const HEARTBEAT: Duration = Duration::from_millis(100);

/// Receives what was pushed, in the same order, on the thread that pushes.
/// `T` goes with a request, and `N` is a note between requests.
pub trait Consumer<T, N> {
    /// An error from this or the next ends the `push` or `drain` that led here.
    fn reply(&mut self, tag: T, reply: Reply) -> io::Result<()>;

    fn note(&mut self, note: N) -> io::Result<()>;

    /// The next reply may take a while: the time to flush output. It is called again as work goes
    /// on, with the bytes that the queue has hashed in all.
    fn waiting(&mut self, bytes: u64);
}

/// Hashes many inputs at once, in bounded memory. Streams are never read ahead of their turn.
pub struct Queue<T, N> {
    hasher: FileHasher,
    opener: Opener,
    bytes: Arc<AtomicU64>,
    /// Everything pushed and not yet delivered, with its weight.
    order: VecDeque<(Pushed<T, N>, u64)>,
    weight: u64,
    /// A place for the job of each tag in `order`. It is empty until the job is back.
    places: VecDeque<Option<Job>>,
    delivered_jobs: u64,
    /// The jobs of the next run.
    run: Vec<Job>,
    run_weight: u64,
    full_run_weight: u64,
    /// How many sets of jobs are on other threads, and the way by which they come back.
    away: usize,
    way_back: (Sender<Vec<Job>>, Receiver<Vec<Job>>),
}

enum Pushed<T, N> {
    Tag(T),
    Note(N),
}

impl<T, N> Queue<T, N> {
    /// It starts no thread until there is enough work.
    pub fn new(hasher: FileHasher, opener: Opener) -> Self {
        Self {
            hasher,
            opener,
            bytes: Arc::default(),
            order: VecDeque::new(),
            weight: 0,
            places: VecDeque::new(),
            delivered_jobs: 0,
            run: Vec::new(),
            run_weight: 0,
            full_run_weight: FIRST_RUN_WEIGHT,
            away: 0,
            way_back: channel(),
        }
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Adds bytes that were hashed outside the queue, and returns the total.
    pub fn count_bytes(&self, len: u64) -> u64 {
        self.bytes.fetch_add(len, Relaxed) + len
    }

    /// When the queue is full, this delivers to `consumer` until it is not.
    pub fn push(&mut self, request: Request, tag: T, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        let digest_len = request.functions.first().digest_len().min(LONGEST_RUN_WEIGHT);
        let weight = request.operand.name().as_os_str().len() as u64 + digest_len;
        let number = self.delivered_jobs + self.places.len() as u64;
        self.run.push(Job { number, request, stage: Stage::AtItsTurn });
        self.places.push_back(None);
        self.add(Pushed::Tag(tag), weight, consumer)
    }

    /// Queues a note that holds about `weight` bytes, to be delivered in its place among the replies.
    pub fn push_note(
        &mut self,
        note: N,
        weight: usize,
        consumer: &mut impl Consumer<T, N>,
    ) -> io::Result<()> {
        if self.order.is_empty() {
            return consumer.note(note);
        }
        self.add(Pushed::Note(note), weight as u64, consumer)
    }

    /// Finishes and delivers everything that is queued.
    pub fn drain(&mut self, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        self.start_run();
        self.deliver_down_to(0, consumer)
    }

    fn add(
        &mut self,
        pushed: Pushed<T, N>,
        weight: u64,
        consumer: &mut impl Consumer<T, N>,
    ) -> io::Result<()> {
        let weight = weight.max(LEAST_WEIGHT);
        self.order.push_back((pushed, weight));
        self.weight += weight;
        self.run_weight += weight;
        if self.run_weight < self.full_run_weight {
            return Ok(());
        }
        self.full_run_weight = (self.full_run_weight + RUN_GROWTH).min(LONGEST_RUN_WEIGHT);
        // Enough runs that no thread goes idle while the oldest is being delivered.
        let spare_runs = 4 * (self.hasher.threads.count() as u64 - 1);
        self.start_run();
        self.deliver_down_to(spare_runs * self.full_run_weight, consumer)
    }

    fn start_run(&mut self) {
        let mut jobs = std::mem::take(&mut self.run);
        self.run_weight = 0;
        if jobs.len() < 2 {
            // One small file needs no large buffer.
            self.take_back(jobs);
        } else if self.hasher.threads.started() {
            self.send_away(jobs, |jobs, bytes| _ = bytes.fetch_add(batch::run(jobs), Relaxed));
        } else {
            self.count_bytes(batch::run(&mut jobs));
            self.take_back(jobs);
        }
    }

    /// Has `work` done on another thread, if there is one.
    fn send_away(&mut self, mut jobs: Vec<Job>, work: impl FnOnce(&mut [Job], &AtomicU64) + Send + 'static) {
        let Some(pool) = self.hasher.threads.pool() else {
            work(&mut jobs, &self.bytes);
            return self.take_back(jobs);
        };
        let (bytes, way_back) = (self.bytes.clone(), self.way_back.0.clone());
        pool.spawn(move || {
            work(&mut jobs, &bytes);
            // Sending fails only if the queue is gone, and with it any use for the result.
            let _ = way_back.send(jobs);
        });
        self.away += 1;
    }

    /// Gives a thread each to the files that cannot use several, unless one is all the work there is.
    fn take_back(&mut self, jobs: Vec<Job>) {
        let wants_one_thread = |job: &Job| match job.stage {
            Stage::Large(len) => len < ALL_THREADS_LEN || !job.request.functions.can_split(),
            _ => false,
        };
        let is_crowded = self.away + jobs.iter().filter(|job| wants_one_thread(job)).count() > 1;
        for job in jobs {
            if is_crowded && wants_one_thread(&job) && self.hasher.threads.pool().is_some() {
                self.hash_on_one_thread(job);
            } else {
                let place = (job.number - self.delivered_jobs) as usize;
                self.places[place] = Some(job);
            }
        }
    }

    fn hash_on_one_thread(&mut self, job: Job) {
        let (hasher, opener) = (self.hasher.on_one_thread(), self.opener.clone());
        self.send_away(vec![job], move |jobs, bytes| {
            let Job { request, stage, .. } = &mut jobs[0];
            *stage = match opener.open_regular(&request.operand) {
                Ok(source) => Stage::Done(hasher.hash(source, &request.functions, &mut |len| {
                    bytes.fetch_add(len, Relaxed);
                })),
                Err(_) => Stage::AtItsTurn,
            };
        });
    }

    /// Delivers what is ready, and waits for more until no more than `weight` is left.
    fn deliver_down_to(&mut self, weight: u64, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        while let Some((oldest, _)) = self.order.front() {
            if matches!(oldest, Pushed::Note(_)) || self.places[0].is_some() {
                self.deliver_oldest(consumer)?;
            } else if !self.receive(Duration::ZERO) {
                if self.weight <= weight {
                    return Ok(());
                }
                consumer.waiting(self.count_bytes(0));
                self.receive(HEARTBEAT);
            }
        }
        // On one thread nothing else would call this between runs.
        consumer.waiting(self.count_bytes(0));
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> bool {
        let Ok(jobs) = self.way_back.1.recv_timeout(timeout) else { return false };
        self.away -= 1;
        self.take_back(jobs);
        true
    }

    fn deliver_oldest(&mut self, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        let Some((oldest, weight)) = self.order.pop_front() else { return Ok(()) };
        self.weight -= weight;
        let tag = match oldest {
            Pushed::Tag(tag) => tag,
            Pushed::Note(note) => return consumer.note(note),
        };
        let Job { mut request, stage, .. } =
            self.places.pop_front().flatten().expect("the caller saw this job");
        self.delivered_jobs += 1;
        let result = match stage {
            Stage::Done(result) => result,
            _ => self.take_turn(&mut request, consumer),
        };
        consumer.reply(tag, Reply { operand: request.operand, result })
    }

    fn take_turn(
        &mut self,
        request: &mut Request,
        consumer: &mut impl Consumer<T, N>,
    ) -> Result<Hashed, ReadError> {
        let source = loop {
            consumer.waiting(self.count_bytes(0));
            match request.open(&self.opener) {
                Err(error) if error.is_out_of_descriptors() && self.away > 0 => _ = self.receive(HEARTBEAT),
                opened => break opened?,
            }
        };
        self.hasher.hash(source, &request.functions, &mut |len| consumer.waiting(self.count_bytes(len)))
    }
}
