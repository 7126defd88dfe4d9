//! The queue that hands back replies in the order of the requests, and bounds what is in flight.

use std::collections::VecDeque;
use std::io;

use super::file::FileHasher;
use super::job::{Job, Stage};
use super::request::{Hashed, Reply, Request};
use super::scheduler::Scheduler;
use crate::storage::{Opener, ReadError};

/// What is queued is weighed by its bytes of names and digests, which bounds the memory in flight.
/// Nothing weighs less than this, which bounds the count too.
const LEAST_WEIGHT: u64 = 1 << 10;
/// Runs start short, so that a few files still spread over the threads, and grow to the longest.
const FIRST_RUN_WEIGHT: u64 = 32 * LEAST_WEIGHT;
const RUN_GROWTH: u64 = 16 * LEAST_WEIGHT;
const LONGEST_RUN_WEIGHT: u64 = 256 * LEAST_WEIGHT;
/// How much is gathered before cold files are read.
const COLD_WEIGHT: u64 = 8192 * LEAST_WEIGHT;

/// Receives what was pushed, in the same order, on the thread that pushes.
/// `T` goes with a request, and `N` is a note between requests.
pub trait Consumer<T, N> {
    /// An error from this or the next ends the `push` or `drain` that led here.
    fn reply(&mut self, tag: T, reply: Reply) -> io::Result<()>;

    fn note(&mut self, note: N) -> io::Result<()>;

    /// Comes before the reply, as soon as the digest is known, for whoever must not lose work.
    fn hashed_in_any_order(&mut self, _tag: &T, _hashed: &Hashed) {}

    /// The next reply may take a while: the time to flush output. It is called again as work goes
    /// on, with the bytes that the queue has hashed in all.
    fn waiting(&mut self, bytes: u64);
}

/// Hashes many inputs at once, in bounded memory. Streams are never read ahead of their turn.
pub struct Queue<T, N> {
    scheduler: Scheduler,
    /// Everything pushed and not yet delivered, with its weight. What is no note is a request.
    order: VecDeque<(Option<N>, u64)>,
    weight: u64,
    /// The tag of each request in `order`, and its job once that is back.
    places: VecDeque<(T, Option<Job>)>,
    delivered_jobs: u64,
    /// The jobs of the next run.
    run: Vec<Job>,
    run_weight: u64,
    full_run_weight: u64,
}

impl<T, N> Queue<T, N> {
    /// It starts no thread until there is enough work.
    pub fn new(hasher: FileHasher, opener: Opener) -> Self {
        Self {
            scheduler: Scheduler::new(hasher, opener),
            order: VecDeque::new(),
            weight: 0,
            places: VecDeque::new(),
            delivered_jobs: 0,
            run: Vec::new(),
            run_weight: 0,
            full_run_weight: FIRST_RUN_WEIGHT,
        }
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Adds bytes that were hashed outside the queue, and returns the total.
    pub fn count_bytes(&self, len: u64) -> u64 {
        self.scheduler.count_bytes(len)
    }

    /// When the queue is full, this delivers to `consumer` until it is not.
    pub fn push(&mut self, request: Request, tag: T, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        let digest_len = request.functions.first().digest_len().min(LONGEST_RUN_WEIGHT);
        let weight = request.operand.name().as_os_str().len() as u64 + digest_len;
        let number = self.delivered_jobs + self.places.len() as u64;
        self.run.push(Job { number, request, stage: Stage::AtItsTurn });
        self.places.push_back((tag, None));
        self.add(None, weight, consumer)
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
        self.add(Some(note), weight as u64, consumer)
    }

    /// Finishes and delivers everything that is queued.
    pub fn drain(&mut self, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        self.start_run();
        self.deliver_until(|_| false, consumer)
    }

    fn add(&mut self, note: Option<N>, weight: u64, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        let weight = weight.max(LEAST_WEIGHT);
        self.order.push_back((note, weight));
        self.weight += weight;
        self.run_weight += weight;
        if self.run_weight < self.full_run_weight {
            return Ok(());
        }
        self.full_run_weight = (self.full_run_weight + RUN_GROWTH).min(LONGEST_RUN_WEIGHT);
        // Enough runs that no thread goes idle while the oldest is being delivered.
        let spare_runs = 4 * (self.scheduler.hasher.threads.count() as u64 - 1);
        self.start_run();
        let has_room = |queue: &Self| {
            let is_gathering = queue.scheduler.is_gathering_cold_files();
            let room = if is_gathering { COLD_WEIGHT } else { spare_runs * queue.full_run_weight };
            queue.weight <= room && !queue.scheduler.is_sweeping()
        };
        self.deliver_until(has_room, consumer)
    }

    fn start_run(&mut self) {
        self.run_weight = 0;
        self.scheduler.start(std::mem::take(&mut self.run));
    }

    /// Delivers what is ready, and works or waits for more until `enough`, or until nothing is left.
    fn deliver_until(
        &mut self,
        enough: impl Fn(&Self) -> bool,
        consumer: &mut impl Consumer<T, N>,
    ) -> io::Result<()> {
        while let Some((note, _)) = self.order.front() {
            for job in self.scheduler.finished.drain(..) {
                let (tag, place) = &mut self.places[(job.number - self.delivered_jobs) as usize];
                if let Stage::Done(Ok(hashed)) = &job.stage {
                    consumer.hashed_in_any_order(tag, hashed);
                }
                *place = Some(job);
            }
            if note.is_some() || self.places[0].1.is_some() {
                self.deliver_oldest(consumer)?;
            } else if !self.scheduler.poll() {
                if enough(self) {
                    return Ok(());
                }
                consumer.waiting(self.count_bytes(0));
                self.scheduler.go_on(&mut |bytes| consumer.waiting(bytes));
            }
        }
        // On one thread nothing else would call this between runs.
        consumer.waiting(self.count_bytes(0));
        Ok(())
    }

    fn deliver_oldest(&mut self, consumer: &mut impl Consumer<T, N>) -> io::Result<()> {
        let Some((note, weight)) = self.order.pop_front() else { return Ok(()) };
        self.weight -= weight;
        if let Some(note) = note {
            return consumer.note(note);
        }
        let Some((tag, Some(Job { mut request, stage, .. }))) = self.places.pop_front() else {
            unreachable!("the caller saw this job")
        };
        self.delivered_jobs += 1;
        let result = match stage {
            Stage::Done(result) => result,
            _ => self
                .take_turn(&mut request, consumer)
                .inspect(|hashed| consumer.hashed_in_any_order(&tag, hashed)),
        };
        consumer.reply(tag, Reply { operand: request.operand, result })
    }

    fn take_turn(
        &mut self,
        request: &mut Request,
        consumer: &mut impl Consumer<T, N>,
    ) -> Result<Hashed, ReadError> {
        let opener = self.scheduler.opener.clone();
        let open = if request.must_be_regular { Opener::open_regular } else { Opener::open };
        let source = loop {
            consumer.waiting(self.count_bytes(0));
            match request.open(|operand| open(&opener, operand)) {
                Err(error) if error.is_out_of_descriptors() && self.scheduler.wait() => {}
                opened => break opened?,
            }
        };
        self.scheduler
            .hasher
            .hash(source, &request.functions, &mut |len| consumer.waiting(self.count_bytes(len)))
    }
}
