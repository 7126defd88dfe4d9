//! The queue that hands back replies in the order of the requests, and bounds what is in flight.

use std::collections::VecDeque;
use std::io::{self, Write};

use super::file::FileHasher;
use super::job::{Job, Stage};
use super::request::{Hashed, Outcome, Request};
use super::scheduler::Scheduler;
use crate::function::{Function, Sum};
use crate::storage::{Input, Opener, ReadError};
use crate::threads::{Threads, sharing};

/// What is queued is weighed by its bytes of names and digests, which bounds the memory in flight.
/// Nothing weighs less than this, which bounds the count too.
const LEAST_WEIGHT: u64 = 1 << 10;
const LONGEST_RUN_WEIGHT: u64 = sharing::LONGEST_RUN_LEN as u64 * LEAST_WEIGHT;
/// How much is gathered before cold files are read.
const COLD_WEIGHT: u64 = 8192 * LEAST_WEIGHT;

/// How an [`Engine`] reads.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The threads to use.
    pub threads: Threads,
    /// Allows mapping large files. The first mapping installs a SIGBUS handler, which turns a
    /// file that shrinks or fails into an error, and passes other faults on.
    pub mmap: bool,
}

/// Receives what was pushed, in the same order, on the thread that pushes.
/// `T` goes with an input, and `N` is a note between inputs.
pub trait Sink<T, N> {
    /// An input is done. An error from this or the next ends the `push` or `drain` that led here.
    fn hashed(&mut self, tag: T, outcome: Outcome) -> io::Result<()>;

    /// Everything before this note is done.
    fn note(&mut self, note: N) -> io::Result<()>;

    /// Comes before the outcome, as soon as the digest is known, for whoever must not lose work.
    #[doc(hidden)]
    fn hashed_in_any_order(&mut self, _tag: &T, _hashed: &Hashed) {}

    /// The next outcome may take a while: the time to flush output. It is called again as work goes
    /// on, with the bytes that the engine has hashed in all.
    fn waiting(&mut self, _bytes: u64) {}
}

/// Collects the outcomes, where there are no tags and no notes.
impl Sink<(), ()> for Vec<Outcome> {
    fn hashed(&mut self, (): (), outcome: Outcome) -> io::Result<()> {
        self.push(outcome);
        Ok(())
    }

    fn note(&mut self, (): ()) -> io::Result<()> {
        Ok(())
    }
}

/// Hashes many inputs at once, in bounded memory. Streams are never read ahead of their turn.
pub struct Engine<T, N> {
    scheduler: Scheduler,
    /// Everything pushed and not yet delivered, with its weight. Each is a note, or else the next request.
    order: VecDeque<(Option<Box<N>>, u64)>,
    weight: u64,
    /// The tag of each request in `order`, and its job once that is back.
    places: VecDeque<(T, Option<Job>)>,
    delivered_jobs: u64,
    /// The jobs of the next run.
    run: Vec<Job>,
    run_weight: u64,
    full_run_weight: u64,
    full_runs: usize,
}

impl<T, N> Engine<T, N> {
    /// An engine with nothing queued. It starts no thread until there is enough work.
    pub fn new(Options { threads, mmap }: Options) -> Self {
        Self::with(FileHasher { threads, mmap }, Opener::default())
    }

    pub(crate) fn with(hasher: FileHasher, opener: Opener) -> Self {
        Self {
            scheduler: Scheduler::new(hasher, opener),
            order: VecDeque::new(),
            weight: 0,
            places: VecDeque::new(),
            delivered_jobs: 0,
            run: Vec::new(),
            run_weight: 0,
            full_run_weight: sharing::run_len(0, 1) as u64 * LEAST_WEIGHT,
            full_runs: 0,
        }
    }

    /// Hashes one input now, ahead of what is queued. `progress` is told the bytes hashed in all.
    pub fn hash(&self, function: &Function, input: &Input, progress: &mut dyn FnMut(u64)) -> io::Result<Sum> {
        let Scheduler { hasher, opener, .. } = &self.scheduler;
        let on_bytes = &mut |len| progress(self.count_bytes(len));
        Ok(hasher.hash(opener.open(input)?, &function.clone().into(), on_bytes)?.sums.remove(0))
    }

    /// Like [`Self::hash`], and writes exactly the bytes that are hashed to `copy`. If the file
    /// changes meanwhile, that is an error, and the copy should be thrown away.
    pub fn hash_and_copy(
        &self,
        function: &Function,
        input: &Input,
        copy: impl Write + Send,
        progress: &mut dyn FnMut(u64),
    ) -> io::Result<Sum> {
        let Scheduler { hasher, opener, .. } = &self.scheduler;
        let (mut source, on_bytes) = (opener.open(input)?, &mut |len| progress(self.count_bytes(len)));
        let mut hashed = hasher.hash_and_copy(&mut source, &function.clone().into(), copy, on_bytes)?;
        source.expect_unchanged()?;
        Ok(hashed.sums.remove(0))
    }

    /// Queues an input. When the queue is full, this delivers to `sink` until it is not.
    pub fn push(
        &mut self,
        function: &Function,
        input: Input,
        tag: T,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        self.request(Request::new(input, &function.clone().into()), tag, sink)
    }

    /// Queues a note, to be delivered in its place among the outcomes.
    pub fn push_note(&mut self, note: N, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        self.push_heavy_note(note, 0, sink)
    }

    /// Adds bytes that were hashed outside the engine, and returns the total.
    pub(crate) fn count_bytes(&self, len: u64) -> u64 {
        self.scheduler.count_bytes(len)
    }

    pub(crate) fn request(&mut self, request: Request, tag: T, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        let digest_len = request.functions.first().digest_len().min(LONGEST_RUN_WEIGHT);
        let weight = request.input.name().as_os_str().len() as u64 + digest_len;
        let number = self.delivered_jobs + self.places.len() as u64;
        self.run.push(Job { number, request, stage: Stage::AtItsTurn });
        self.places.push_back((tag, None));
        self.add(None, weight, sink)
    }

    /// For a note that holds about `weight` bytes.
    pub(crate) fn push_heavy_note(
        &mut self,
        note: N,
        weight: usize,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        if self.order.is_empty() {
            return sink.note(note);
        }
        self.add(Some(Box::new(note)), weight as u64, sink)
    }

    /// Finishes and delivers everything that is queued.
    pub fn drain(&mut self, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        self.start_run();
        self.deliver_until(|_| false, sink)
    }

    fn add(&mut self, note: Option<Box<N>>, weight: u64, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        let weight = weight.max(LEAST_WEIGHT);
        self.order.push_back((note, weight));
        self.weight += weight;
        self.run_weight += weight;
        if self.run_weight < self.full_run_weight {
            return Ok(());
        }
        let threads = self.scheduler.hasher.threads.count();
        self.full_runs += 1;
        self.full_run_weight = sharing::run_len(self.full_runs, threads) as u64 * LEAST_WEIGHT;
        // Enough runs that no thread goes idle while the oldest is being delivered.
        let spare_runs = 4 * (threads as u64 - 1);
        self.start_run();
        let has_room = |engine: &Self| {
            let is_gathering = engine.scheduler.is_gathering_cold_files();
            let room = if is_gathering { COLD_WEIGHT } else { spare_runs * engine.full_run_weight };
            engine.weight <= room && !engine.scheduler.is_sweeping()
        };
        self.deliver_until(has_room, sink)
    }

    fn start_run(&mut self) {
        self.run_weight = 0;
        let next_run = Vec::with_capacity(self.run.len());
        self.scheduler.start(std::mem::replace(&mut self.run, next_run));
    }

    /// Delivers what is ready, and works or waits for more until `enough`, or until nothing is left.
    fn deliver_until(
        &mut self,
        enough: impl Fn(&Self) -> bool,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        while let Some((note, _)) = self.order.front() {
            for job in self.scheduler.finished.drain(..) {
                let (tag, place) = &mut self.places[(job.number - self.delivered_jobs) as usize];
                if let Stage::Done(Ok(hashed)) = &job.stage {
                    sink.hashed_in_any_order(tag, hashed);
                }
                *place = Some(job);
            }
            if note.is_some() || self.places[0].1.is_some() {
                self.deliver_oldest(sink)?;
            } else if !self.scheduler.poll() {
                if enough(self) {
                    return Ok(());
                }
                sink.waiting(self.count_bytes(0));
                self.scheduler.go_on(&mut |bytes| sink.waiting(bytes));
            }
        }
        // On one thread nothing else would call this between runs.
        sink.waiting(self.count_bytes(0));
        Ok(())
    }

    fn deliver_oldest(&mut self, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        let Some((note, weight)) = self.order.pop_front() else { return Ok(()) };
        self.weight -= weight;
        if let Some(note) = note {
            return sink.note(*note);
        }
        let Some((tag, Some(Job { mut request, stage, .. }))) = self.places.pop_front() else {
            unreachable!("the caller saw this job")
        };
        self.delivered_jobs += 1;
        let result = match stage {
            Stage::Done(result) => result,
            _ => self.take_turn(&mut request, sink).inspect(|hashed| sink.hashed_in_any_order(&tag, hashed)),
        };
        sink.hashed(tag, Outcome { input: request.input, result })
    }

    fn take_turn(&mut self, request: &mut Request, sink: &mut impl Sink<T, N>) -> Result<Hashed, ReadError> {
        let opener = self.scheduler.opener.clone();
        let open = if request.must_be_regular { Opener::open_regular } else { Opener::open };
        let source = loop {
            sink.waiting(self.count_bytes(0));
            match request.open(|input| open(&opener, input)) {
                Err(error) if error.is_out_of_descriptors() && self.scheduler.wait() => {}
                opened => break opened?,
            }
        };
        self.scheduler.hasher.answer(request, source, &mut |len| sink.waiting(self.count_bytes(len)))
    }
}

brief_debug!(Engine<T, N>, engine => queued: engine.order.len());
