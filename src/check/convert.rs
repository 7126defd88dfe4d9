//! A line in a new list for each file that verifies, from the same read.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use super::observer::{List, Observer, Remark};
use super::verdict::Verdict;
use crate::catalog::NewList;
use crate::function::{Algorithm, Function, FunctionError, Recipe};
use crate::sumlist::Format;
use crate::sys::{Blocking, FileId};

pub struct Conversion {
    pub list: NewList,
    algorithm: Algorithm,
    format: Format,
    /// Each digest, and then its name and a NUL. A later line may yet show that the file is bad.
    verified: BufWriter<File>,
    failed: HashSet<u64>,
    names: RandomState,
    overwrites_an_input: bool,
}

impl Conversion {
    pub fn new(list: NewList, algorithm: Algorithm, format: Format) -> io::Result<Self> {
        let verified = BufWriter::new(tempfile::tempfile().map_err(in_spool)?);
        let (failed, names, overwrites_an_input) = Default::default();
        Ok(Self { list, algorithm, format, verified, failed, names, overwrites_an_input })
    }

    /// What the new lines are made with. It has the same key or context as the old ones.
    pub fn function(&self, old: &Recipe) -> Result<Function, FunctionError> {
        let Recipe { key, context, backend, .. } = old.clone();
        Function::new(
            self.algorithm,
            self.algorithm.default_len(),
            &Recipe { key, context, backend, ..Recipe::default() },
        )
    }

    fn add_input(&mut self, id: Option<FileId>) {
        self.overwrites_an_input |= self.list.endangered.add_input(id);
    }

    /// Returns whether there were any.
    pub fn write_lines(&mut self) -> io::Result<bool> {
        if self.overwrites_an_input {
            return Err(io::Error::other("it is also an input, so it was left as it was"));
        }
        self.verified.rewind().map_err(in_spool)?;
        let (mut verified, mut out) =
            (BufReader::new(self.verified.get_ref()), BufWriter::new(Blocking(self.list.file())));
        let (mut digest, mut name, mut last_line) =
            (vec![0; self.algorithm.default_len() as usize], Vec::new(), Vec::new());
        while !verified.fill_buf()?.is_empty() {
            name.clear();
            verified.read_exact(&mut digest)?;
            verified.read_until(0, &mut name)?;
            name.pop();
            let mut line = Vec::new();
            self.format.write_line(self.algorithm, &digest, &name, &mut line);
            // Old lists often give each file two digests in a row.
            if line != last_line && !self.failed.contains(&self.names.hash_one(&*name)) {
                out.write_all(&line)?;
                last_line = line;
            }
        }
        out.flush()?;
        Ok(!last_line.is_empty())
    }
}

impl Observer for Conversion {
    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()> {
        match verdict {
            Verdict::Ok(claim, hashed) if let Some(sum) = hashed.sums.last() => {
                self.add_input(hashed.stat.id);
                // A bare dash would be read back as standard input.
                let is_file_named_dash = claim.name() == b"-" && FileId::at(Path::new("-")) == hashed.stat.id;
                let name = if is_file_named_dash { b"./-" } else { claim.name() };
                self.verified.write_all(&[&sum.to_vec()[..], name, b"\0"].concat()).map_err(in_spool)?;
            }
            Verdict::Differs(claim, _) | Verdict::Missing(claim, _) | Verdict::Unreadable(claim, _) => {
                self.add_input(FileId::at(&claim.path()));
                self.failed.insert(self.names.hash_one(claim.name()));
            }
            Verdict::Moved(_, path) => self.add_input(FileId::at(path)),
            _ => {}
        }
        Ok(())
    }

    fn list_starts(&mut self, list: &List) {
        self.add_input(list.id);
    }

    fn remark(&mut self, remark: &Remark) {
        match remark {
            Remark::NamesakeMatches(file) => self.add_input(FileId::at(file)),
            Remark::SignedBy(_, signatures) => signatures.iter().for_each(|&id| self.add_input(Some(id))),
            _ => {}
        }
    }
}

fn in_spool(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot hold the new lines under {}: {error}", std::env::temp_dir().display()))
}
