//! A folder's manifest, whose digest is the folder's. The format is specified in `docs/formats.md`.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use super::skipped::Skipped;
use super::walker::{Found, Walker};
use crate::engine::{Engine, FileHasher, Hashed, OnBytes, Outcome, Request, Sink};
use crate::function::{FunctionSet, Sum};
use crate::storage::{Opener, ReadError};
use crate::sumlist::Encoding;
use crate::sys::{self, Stat};
use crate::threads::Absorb;

/// Describes folders by one function.
pub struct Describer<'a> {
    pub walker: &'a Walker,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
    /// Is told of the links that lead out of a folder.
    pub skipped: Option<&'a RefCell<Skipped>>,
}

/// Takes each record of a manifest as it is made.
type Out<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

impl<'a> Describer<'a> {
    pub fn new(walker: &'a Walker, hasher: &'a FileHasher, opener: &'a Opener) -> Self {
        Self { walker, hasher, opener, skipped: None }
    }

    /// The folder's digest, as that of a file would be given. An error names the entry at fault.
    pub fn digest(
        &self,
        folder: &Path,
        functions: &FunctionSet,
        waiting: OnBytes<'_>,
    ) -> Result<Hashed, ReadError> {
        let (stat, mut sums) = (Stat::at(folder).map_err(ReadError::Open)?, Vec::new());
        // Each function has a manifest of its own.
        for function in functions.functions() {
            let one = function.clone().into();
            let mut hashers = FunctionSet::start(&one);
            let absorb = &mut |record: &[u8]| {
                hashers.update(record);
                Ok(())
            };
            self.describe(folder, &one, absorb, waiting)?;
            sums.extend(hashers.finish());
        }
        Ok(Hashed::new(sums, stat, false))
    }

    /// Whether the folder would have this digest if none of its files were executable.
    pub fn matches_but_for_execute_bits(
        &self,
        folder: &Path,
        function: crate::function::Function,
        digest: &[u8],
    ) -> bool {
        let functions = FunctionSet::from(function);
        let mut hashers = functions.start();
        let absorb = &mut |record: &[u8]| {
            hashers.update(if record[0] == b'x' { b"f" } else { &record[..1] });
            hashers.update(&record[1..]);
            Ok(())
        };
        self.describe(folder, &functions, absorb, &mut |_| {}).is_ok() && hashers.finish()[0].matches(digest)
    }

    /// Answers a request for a folder.
    pub fn answer(&self, request: &Request, waiting: OnBytes<'_>) -> Result<Hashed, ReadError> {
        request.answer(true, |functions| self.digest(request.input.name(), functions, waiting))
    }

    pub fn describe(
        &self,
        folder: &Path,
        functions: &FunctionSet,
        out: Out<'_>,
        waiting: OnBytes<'_>,
    ) -> io::Result<()> {
        let mut engine = Engine::with(self.hasher.clone(), self.opener.clone());
        let mut records = Records { folder, opener: self.opener, out, waiting, buffer: Vec::new() };
        self.walker.walk_for_manifest(folder).visit(|found| {
            let (kind, path, content) = match found {
                Found::File(path) => {
                    return engine.request(Request::regular_file(path, functions), (), &mut records);
                }
                Found::EmptyFolder(_) if self.walker.obeys_gitignore => return Ok(()),
                Found::EmptyFolder(path) => (b'd', path, PathBuf::new()),
                Found::Link(path) => {
                    let target = path.read_link().map_err(|error| at(&path, &error))?;
                    if let Some(skipped) = self.skipped {
                        skipped.borrow_mut().add_if_leading_out(path.clone(), folder);
                    }
                    (b'l', path, target)
                }
                Found::Special(path) => return Err(at(&path, &"it is no file, link or folder")),
                Found::Failed(path, error) => return Err(at(&path, &error)),
            };
            let sum = functions.first().hash(&sys::path_to_bytes(&content));
            engine.push_note((kind, path, sum), &mut records)
        })?;
        engine.drain(&mut records)
    }
}

/// An error that names the entry at fault.
pub fn at(path: &Path, error: &dyn std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}

struct Records<'a> {
    folder: &'a Path,
    opener: &'a Opener,
    out: Out<'a>,
    waiting: OnBytes<'a>,
    buffer: Vec<u8>,
}

impl Records<'_> {
    fn add(&mut self, kind: u8, path: &Path, sum: &Sum) -> io::Result<()> {
        let (path, folder) = (sys::path_to_bytes(path), self.folder.as_os_str().len());
        self.buffer.clear();
        self.buffer.extend([kind, b' ']);
        Encoding::Hex.append(&sum.to_vec(), &mut self.buffer);
        self.buffer.push(b' ');
        self.buffer.extend_from_slice(path[folder..].strip_prefix(b"/").unwrap_or(&path[folder..]));
        self.buffer.push(0);
        (self.out)(&self.buffer)
    }
}

impl Sink<(), (u8, PathBuf, Sum)> for Records<'_> {
    fn hashed(&mut self, (): (), Outcome { input, result }: Outcome) -> io::Result<()> {
        let Hashed { sums, stat, .. } = result.map_err(|error| at(input.name(), &error))?;
        if self.opener.is_output(stat.id) {
            return Err(at(input.name(), &"the output is in the folder, whose digest it would change"));
        }
        self.add(if stat.is_executable { b'x' } else { b'f' }, input.name(), &sums[0])
    }

    fn note(&mut self, (kind, path, sum): (u8, PathBuf, Sum)) -> io::Result<()> {
        self.add(kind, &path, &sum)
    }

    fn waiting(&mut self, bytes: u64) {
        (self.waiting)(bytes);
    }
}
