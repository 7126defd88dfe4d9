//! The library's interface to the engine: the opener, the file hasher and the queue as one thing.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::file::FileHasher;
use super::queue::{Consumer, Queue};
use super::request::{Reply, Request};
use crate::function::{Function, FunctionSet, Sum};
use crate::storage::{Opener, Operand, Role, is_dash};
use crate::sys::{Folder, Kind};
use crate::threads::Threads;

/// A file, or standard input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    name: PathBuf,
    dash_is_stdin: bool,
    fallbacks: Vec<PathBuf>,
}

impl Input {
    /// The file at this path, even if that is `-`.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), dash_is_stdin: false, fallbacks: Vec::new() }
    }

    /// A name as users give it: `-` alone is standard input.
    pub fn operand(name: impl Into<PathBuf>) -> Self {
        Self { dash_is_stdin: true, ..Self::path(name) }
    }

    /// Adds a path to try if the ones before it do not exist.
    #[must_use]
    pub fn or_else(mut self, path: PathBuf) -> Self {
        self.fallbacks.push(path);
        self
    }

    /// The name that it was made from.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The first of its paths that exists, or else its name.
    pub fn found_at(&self) -> &Path {
        // A path that cannot be looked at may exist, so it is the one, and its error is reported.
        let may_exist = |path: &&PathBuf| match path.metadata() {
            Ok(_) => true,
            Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename),
        };
        if self.fallbacks.is_empty() {
            return &self.name;
        }
        std::iter::once(&self.name).chain(&self.fallbacks).find(may_exist).unwrap_or(&self.name)
    }

    /// Whether this is standard input, as `-`.
    pub fn is_stdin(&self) -> bool {
        self.dash_is_stdin && is_dash(&self.name)
    }

    /// Whether this is standard input under any of its names.
    pub fn names_stdin(&self) -> bool {
        self.is_stdin() || Operand::Path(self.name.clone()).names_stdin()
    }

    fn to_operand(&self) -> Operand {
        if self.is_stdin() { Operand::Stdin } else { Operand::Path(self.found_at().into()) }
    }
}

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
    opener: Opener,
    hasher: FileHasher,
    queue: Queue<(T, Input), N>,
    /// The last function pushed. Files are hashed together only if their requests share a set.
    functions: Option<FunctionSet>,
}

impl<T, N> Engine<T, N> {
    /// An engine with nothing queued. It starts no thread until there is enough work.
    pub fn new(Options { threads, mmap }: Options) -> Self {
        let (opener, hasher) = (Opener::default(), FileHasher { threads, mmap });
        Self { queue: Queue::new(hasher.clone(), opener.clone()), opener, hasher, functions: None }
    }

    /// Declares a file that this process writes. It may change while it is hashed.
    pub fn mark_output(&mut self, file: &File) {
        self.opener.mark_output(file);
    }

    /// Opens an input for another purpose, such as a key or a list. If it is a pipe or standard
    /// input, a second reader would see only what is left; so that fails, with `reason`.
    pub fn claim(&mut self, input: &Input, reason: &'static str) -> io::Result<File> {
        Ok(self.opener.claim(&Folder::default(), &input.to_operand(), Role::Other(reason))?.into_file())
    }

    /// Hashes one input now, outside the queue. `progress` is told the bytes hashed in all.
    pub fn hash(&self, function: &Function, input: &Input, progress: &mut dyn FnMut(u64)) -> io::Result<Sum> {
        let source = self.opener.open(&input.to_operand())?;
        let on_bytes = &mut |len| progress(self.queue.count_bytes(len));
        Ok(self.hasher.hash(source, &function.clone().into(), on_bytes)?.sums.remove(0))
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
        let mut source = self.opener.open(&input.to_operand())?;
        let on_bytes = &mut |len| progress(self.queue.count_bytes(len));
        let mut hashed = self.hasher.hash_and_copy(&mut source, &function.clone().into(), copy, on_bytes)?;
        source.expect_unchanged()?;
        Ok(hashed.sums.remove(0))
    }

    /// Queues an input. When the queue is full, this first delivers to `sink`.
    pub fn push(
        &mut self,
        function: &Function,
        input: Input,
        tag: T,
        sink: &mut impl Sink<T, N>,
    ) -> io::Result<()> {
        self.functions.take_if(|last| !last.first().is_clone_of(function));
        let functions = self.functions.get_or_insert_with(|| function.clone().into());
        let request = Request::new(input.to_operand(), functions);
        self.queue.push(request, (tag, input), &mut ToSink(sink, &self.opener))
    }

    /// Queues a note, to be delivered in its place among the results.
    pub fn push_note(&mut self, note: N, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        self.queue.push_note(note, 0, &mut ToSink(sink, &self.opener))
    }

    /// Finishes and delivers everything that is queued.
    pub fn drain(&mut self, sink: &mut impl Sink<T, N>) -> io::Result<()> {
        self.queue.drain(&mut ToSink(sink, &self.opener))
    }
}

impl<T, N> fmt::Debug for Engine<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("queued", &self.queue.len()).finish_non_exhaustive()
    }
}

struct ToSink<'a, S>(&'a mut S, &'a Opener);

impl<T, N, S: Sink<T, N>> Consumer<(T, Input), N> for ToSink<'_, S> {
    fn reply(&mut self, (tag, input): (T, Input), Reply { result, .. }: Reply) -> io::Result<()> {
        let is_output = result
            .as_ref()
            .is_ok_and(|hashed| hashed.stat.kind == Kind::File && self.1.is_output(hashed.stat.id));
        let sum = result.map(|mut hashed| hashed.sums.remove(0)).map_err(io::Error::from);
        self.0.hashed(tag, Outcome { input, sum, is_output })
    }

    fn note(&mut self, note: N) -> io::Result<()> {
        self.0.note(note)
    }

    fn waiting(&mut self, bytes: u64) {
        self.0.waiting(bytes);
    }
}
