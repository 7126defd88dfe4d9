//! The queue that spreads requests over threads and hands back results in order.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::batch::{self, Request, Stage};
use super::file::{Hashed, Rules};
use super::{Function, Input, Sum, stream};
use crate::Threads;
use crate::sys::{self, Blocking, FileId};

/// Runs start short, so that a few files still spread over the threads, and grow to the longest.
const FIRST_RUN_LEN: usize = 32;
const LONGEST_RUN_LEN: usize = 256;
/// A run also ends at this many bytes of names and digests, which bounds the memory in flight.
const RUN_WEIGHT: u64 = 256 << 10;
/// A file that can be split is given all the threads from this size on, and one below it.
const ALL_THREADS_LEN: u64 = 32 << 20;
const HEARTBEAT: Duration = Duration::from_millis(100);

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

/// What became of one input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The input that was pushed.
    pub input: Input,
    /// Its digest. A regular file that changed while it was read has none.
    pub sum: io::Result<Sum>,
    /// Whether it is a file given to [`Engine::mark_output`].
    pub is_output: bool,
}

/// Receives what was pushed, in the same order, on the thread that pushes.
/// `T` goes with an input, and `N` is a note between inputs.
pub trait Sink<T, N> {
    /// An input is done. An error ends the `push` or `drain` that led here.
    fn hashed(&mut self, tag: T, outcome: Outcome) -> io::Result<()>;

    /// Everything before this note is done.
    fn note(&mut self, note: N) -> io::Result<()>;

    /// The next result may take a while: the time to flush output. It is called again as work
    /// goes on, with the bytes that the engine has hashed in all.
    fn waiting(&mut self, _bytes: u64) {}
}

/// Hashes many inputs at once, in bounded memory. Streams are never read ahead of their turn.
pub struct Engine<T, N> {
    threads: Threads,
    rules: Arc<Rules>,
    bytes: Arc<AtomicU64>,
    /// Everything pushed and not yet delivered. The requests that go with the tags are in
    /// `runs`, and then in `open`.
    order: VecDeque<Pushed<T, N>>,
    runs: VecDeque<Run>,
    /// The number of the first of `runs`.
    first_run: usize,
    open: Vec<Request>,
    open_weight: u64,
    run_len: usize,
    /// Runs and large files that are on other threads.
    in_flight: usize,
    reports: (Sender<Report>, Receiver<Report>),
}

enum Pushed<T, N> {
    Tag(T),
    Note(N),
}

/// Requests that are back from their thread; empty until then.
#[derive(Default)]
struct Run {
    requests: VecDeque<(Request, Stage)>,
    delivered: usize,
}

enum Report {
    Run { number: usize, requests: Vec<Request>, stages: Vec<Stage> },
    File { run: usize, index: usize, stage: Stage },
}

impl<T, N> Engine<T, N> {
    /// An engine with nothing queued. It starts no thread until there is enough work.
    pub fn new(options: Options) -> Self {
        Self {
            threads: options.threads,
            rules: Arc::new(Rules { mmap: options.mmap, ..Rules::default() }),
            bytes: Arc::default(),
            order: VecDeque::new(),
            runs: VecDeque::new(),
            first_run: 0,
            open: Vec::new(),
            open_weight: 0,
            run_len: FIRST_RUN_LEN,
            in_flight: 0,
            reports: channel(),
        }
    }

    /// Declares a file that this process writes. It may change while it is hashed.
    pub fn mark_output(&mut self, file: &File) {
        Arc::make_mut(&mut self.rules).outputs.extend(FileId::of(file));
    }

    /// Opens an input for another purpose, such as a key or a list. If it is a pipe or standard
    /// input, a second reader would see only what is left; so that fails, with `reason`.
    pub fn claim(&mut self, input: &Input, reason: &'static str) -> io::Result<File> {
        let mut file = self.rules.open(input)?.map_or_else(|| sys::stdin().try_clone(), Ok)?;
        if input.names_stdin() {
            Arc::make_mut(&mut self.rules).stdin_reserved = Some(reason);
        }
        if io::Seek::stream_position(&mut file).is_err() {
            Arc::make_mut(&mut self.rules).reserved_streams.extend(FileId::of(&file).map(|id| (id, reason)));
        }
        Ok(file)
    }

    /// Hashes one input now, outside the queue. `progress` is told the bytes hashed in all.
    pub fn hash(&self, function: &Function, input: &Input, progress: &mut dyn FnMut(u64)) -> io::Result<Sum> {
        self.hash_here(function, input, progress).map(|hashed| hashed.sum)
    }

    /// Like [`Self::hash`], and writes exactly the bytes that are hashed to `copy`.
    pub fn hash_and_copy(
        &self,
        function: &Function,
        input: &Input,
        copy: impl Write + Send,
        progress: &mut dyn FnMut(u64),
    ) -> io::Result<Sum> {
        let opened = self.rules.open(input)?;
        let file = opened.as_ref().unwrap_or_else(|| sys::stdin());
        sys::widen_pipe(file);
        let mut state = function.start();
        let on_bytes = &mut |len| progress(self.bytes.fetch_add(len, Relaxed) + len);
        stream::hash(&mut state, Tee(Blocking(file), copy), None, Some(&self.threads), on_bytes)?;
        Ok(function.finish(&state))
    }

    fn hash_here(
        &self,
        function: &Function,
        input: &Input,
        progress: &mut dyn FnMut(u64),
    ) -> io::Result<Hashed> {
        self.rules.hash(function, input, Some(&self.threads), &mut |len| {
            progress(self.bytes.fetch_add(len, Relaxed) + len)
        })
    }

    /// Queues an input. When the queue is full, this first delivers to `sink`.
    pub fn push(
        &mut self,
        function: &Function,
        input: Input,
        tag: T,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        self.open_weight += input.name().as_os_str().len() as u64 + function.digest_len().min(RUN_WEIGHT);
        self.open.push(Request { input, function: function.clone() });
        self.order.push_back(Pushed::Tag(tag));
        if self.open.len() >= self.run_len || self.open_weight >= RUN_WEIGHT {
            self.run_len = (self.run_len + 16).min(LONGEST_RUN_LEN);
            // Enough runs that no thread goes idle while the oldest is being delivered.
            let most_runs = 4 * self.threads.count() - 3;
            self.start_run();
            self.deliver_until(|engine| engine.runs.len() < most_runs, sink)?;
        }
        Ok(())
    }

    /// Queues a note, to be delivered in its place among the results.
    pub fn push_note(&mut self, note: N, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        self.order.push_back(Pushed::Note(note));
        let crowded = self.order.len() > (self.runs.len() + 8) * LONGEST_RUN_LEN;
        if crowded { self.drain(sink) } else { self.deliver_until(|_| true, sink) }
    }

    /// Finishes and delivers everything that is queued.
    pub fn drain(&mut self, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        if !self.open.is_empty() {
            self.start_run();
        }
        self.deliver_until(|engine| engine.order.is_empty(), sink)
    }

    fn start_run(&mut self) {
        let (number, requests) = (self.first_run + self.runs.len(), std::mem::take(&mut self.open));
        self.open_weight = 0;
        self.runs.push_back(Run::default());
        if let [_] = requests[..] {
            return self.record(Report::Run { number, requests, stages: vec![Stage::AtItsTurn] });
        }
        let work = move |rules: &Rules, bytes: &AtomicU64| {
            let (stages, hashed) = batch::run(rules, &requests);
            bytes.fetch_add(hashed, Relaxed);
            Report::Run { number, requests, stages }
        };
        if self.threads.started() { self.spawn(work) } else { self.record(work(&self.rules, &self.bytes)) }
    }

    fn spawn(&mut self, work: impl FnOnce(&Rules, &AtomicU64) -> Report + Send + 'static) {
        let Some(pool) = self.threads.pool() else { return self.record(work(&self.rules, &self.bytes)) };
        let (rules, bytes, reports) = (self.rules.clone(), self.bytes.clone(), self.reports.0.clone());
        // Sending fails only if the engine is gone, and with it any use for the result.
        pool.spawn(move || _ = reports.send(work(&rules, &bytes)));
        self.in_flight += 1;
    }

    fn record(&mut self, report: Report) {
        match report {
            Report::Run { number, requests, mut stages } => {
                self.start_large_files(number, &requests, &mut stages);
                self.runs[number - self.first_run].requests = requests.into_iter().zip(stages).collect();
            }
            Report::File { run, index, stage } => {
                let run = &mut self.runs[run - self.first_run];
                run.requests[index - run.delivered].1 = stage;
            }
        }
    }

    /// Gives a thread each to the files that cannot use several, unless one is all the work there is.
    fn start_large_files(&mut self, run: usize, requests: &[Request], stages: &mut [Stage]) {
        let wants_one_thread = |(request, stage): &(&Request, &mut Stage)| matches!(stage, Stage::Large(len) if *len < ALL_THREADS_LEN || request.function.fresh().piece_len(ALL_THREADS_LEN).is_none());
        let large: Vec<_> =
            requests.iter().zip(stages).enumerate().filter(|(_, pair)| wants_one_thread(pair)).collect();
        if large.len() + self.in_flight < 2 || self.threads.pool().is_none() {
            return;
        }
        for (index, (request, stage)) in large {
            *stage = Stage::Running;
            let (input, function) = (request.input.clone(), request.function.clone());
            self.spawn(move |rules, bytes| {
                let stage =
                    match rules.hash(&function, &input, None, &mut |len| _ = bytes.fetch_add(len, Relaxed)) {
                        Err(error) if sys::is_out_of_descriptors(&error) => Stage::AtItsTurn,
                        result => Stage::Done(result),
                    };
                Report::File { run, index, stage }
            });
        }
    }

    /// Delivers what is ready, and goes on working or waiting until `enough`.
    fn deliver_until(
        &mut self,
        enough: impl Fn(&Self) -> bool,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        while !self.order.is_empty() {
            if self.next_is_due() {
                self.deliver_next(sink)?;
            } else if !self.receive(Duration::ZERO) {
                if enough(self) {
                    break;
                }
                sink.waiting(self.bytes.load(Relaxed));
                self.receive(HEARTBEAT);
            }
        }
        Ok(())
    }

    /// Whether the oldest item needs nothing more from another thread.
    fn next_is_due(&self) -> bool {
        let oldest_request = self.runs.front().and_then(|run| run.requests.front());
        matches!(self.order.front(), Some(Pushed::Note(_)))
            || oldest_request.is_some_and(|(_, stage)| !matches!(stage, Stage::Running))
    }

    fn receive(&mut self, timeout: Duration) -> bool {
        let Ok(report) = self.reports.1.recv_timeout(timeout) else { return false };
        self.in_flight -= 1;
        self.record(report);
        true
    }

    fn deliver_next(&mut self, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        let tag = match self.order.pop_front() {
            Some(Pushed::Tag(tag)) => tag,
            Some(Pushed::Note(note)) => return sink.note(note),
            None => return Ok(()),
        };
        let run = &mut self.runs[0];
        let (request, stage) = run.requests.pop_front().expect("the caller saw this request");
        run.delivered += 1;
        let run_is_over = run.requests.is_empty();
        if run_is_over {
            self.runs.pop_front();
            self.first_run += 1;
        }
        let result = if let Stage::Done(result) = stage { result } else { self.take_turn(&request, sink) };
        let is_output = result.as_ref().is_ok_and(|hashed| hashed.is_output);
        sink.hashed(tag, Outcome { input: request.input, sum: result.map(|hashed| hashed.sum), is_output })?;
        // On one thread nothing else would call this between runs.
        if run_is_over && self.in_flight == 0 {
            sink.waiting(self.bytes.load(Relaxed));
        }
        Ok(())
    }

    fn take_turn(&mut self, request: &Request, sink: &mut impl Sink<T, N>) -> io::Result<Hashed> {
        loop {
            sink.waiting(self.bytes.load(Relaxed));
            match self.hash_here(&request.function, &request.input, &mut |bytes| sink.waiting(bytes)) {
                Err(error) if sys::is_out_of_descriptors(&error) && self.in_flight > 0 => {
                    _ = self.receive(HEARTBEAT)
                }
                result => return result,
            }
        }
    }
}

impl<T, N> std::fmt::Debug for Engine<T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("queued", &self.order.len()).finish_non_exhaustive()
    }
}

struct Tee<R, W>(R, W);

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.write_all(&buffer[..len])?;
        Ok(len)
    }
}
