//! A folder's manifest, whose digest is the folder's. The format is specified in `docs/formats.md`.

use std::io;
use std::path::{Path, PathBuf};

use super::walker::{Found, Walker};
use crate::engine::{Consumer, FileHasher, Hashed, Queue, Reply, Request};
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
}

/// Takes a manifest as it is made.
pub trait Reader {
    fn record(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// See [`Consumer::waiting`].
    fn waiting(&mut self, bytes: u64);
}

impl Describer<'_> {
    /// The folder's digest, as that of a file would be given. An error names the entry at fault.
    pub fn digest(
        &self,
        folder: &Path,
        functions: &FunctionSet,
        waiting: &mut dyn FnMut(u64),
    ) -> Result<Hashed, ReadError> {
        struct Digester<'a>(crate::function::Hashers<'a>, &'a mut dyn FnMut(u64));
        impl Reader for Digester<'_> {
            fn record(&mut self, bytes: &[u8]) -> io::Result<()> {
                self.0.update(bytes);
                Ok(())
            }

            fn waiting(&mut self, bytes: u64) {
                (self.1)(bytes);
            }
        }
        let (stat, mut sums) = (Stat::at(folder).map_err(ReadError::Open)?, Vec::new());
        // Each function has a manifest of its own.
        for function in functions.functions() {
            let one = function.clone().into();
            let mut digester = Digester(FunctionSet::start(&one), waiting);
            self.describe(folder, &one, &mut digester)?;
            sums.extend(digester.0.finish());
        }
        Ok(Hashed { sums, stat, is_empty: false })
    }

    pub fn describe(
        &self,
        folder: &Path,
        functions: &FunctionSet,
        reader: &mut impl Reader,
    ) -> io::Result<()> {
        let mut queue = Queue::new(self.hasher.clone(), self.opener.clone());
        let mut records = Records { folder, opener: self.opener, reader, buffer: Vec::new() };
        for found in self.walker.walk_for_manifest(folder) {
            let (kind, path, content) = match found {
                Found::File(path) => {
                    queue.push(Request::regular_file(path, functions), (), &mut records)?;
                    continue;
                }
                Found::EmptyFolder(_) if self.walker.obeys_gitignore => continue,
                Found::EmptyFolder(path) => (b'd', path, PathBuf::new()),
                Found::Link(path) => {
                    let target = path.read_link().map_err(|error| at(&path, &error))?;
                    (b'l', path, target)
                }
                Found::Special(path) => return Err(at(&path, &"it is no file, link or folder")),
                Found::Failed(path, error) => return Err(at(&path, &error)),
            };
            let sum = functions.first().hash(&sys::path_to_bytes(&content));
            queue.push_note((kind, path, sum), 0, &mut records)?;
        }
        queue.drain(&mut records)
    }
}

fn at(path: &Path, error: &dyn std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}

struct Records<'a, R> {
    folder: &'a Path,
    opener: &'a Opener,
    reader: &'a mut R,
    buffer: Vec<u8>,
}

impl<R: Reader> Records<'_, R> {
    fn add(&mut self, kind: u8, path: &Path, sum: &Sum) -> io::Result<()> {
        let (path, folder) = (sys::path_to_bytes(path), self.folder.as_os_str().len());
        self.buffer.clear();
        self.buffer.extend([kind, b' ']);
        Encoding::Hex.append(&sum.to_vec(), &mut self.buffer);
        self.buffer.push(b' ');
        self.buffer.extend_from_slice(path[folder..].strip_prefix(b"/").unwrap_or(&path[folder..]));
        self.buffer.push(0);
        self.reader.record(&self.buffer)
    }
}

impl<R: Reader> Consumer<(), (u8, PathBuf, Sum)> for Records<'_, R> {
    fn reply(&mut self, (): (), Reply { operand, result }: Reply) -> io::Result<()> {
        let Hashed { sums, stat, .. } = result.map_err(|error| at(operand.name(), &error))?;
        if self.opener.is_output(stat.id) {
            return Err(at(operand.name(), &"the output is in the folder, whose digest it would change"));
        }
        self.add(if stat.is_executable { b'x' } else { b'f' }, operand.name(), &sums[0])
    }

    fn note(&mut self, (kind, path, sum): (u8, PathBuf, Sum)) -> io::Result<()> {
        self.add(kind, &path, &sum)
    }

    fn waiting(&mut self, bytes: u64) {
        self.reader.waiting(bytes);
    }
}
