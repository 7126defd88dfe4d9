//! `--convert`: a BLAKE3 line for each file that verifies, from the same read.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::check::Verdict;
use crate::cli::b3sum::list_output;
use crate::cli::b3sum::list_writer::ListOutput;
use crate::cli::b3sum::printer::Style;
use crate::cli::b3sum::results::{Finding, Status};
use crate::cli::b3sum::settings::Settings;
use crate::function::{Algorithm, Function, Recipe};
use crate::sumlist::Format;
use crate::sys::{self, Blocking, FileId};

const DIGEST_LEN: usize = 32;

pub struct Conversion {
    shown: String,
    list: ListOutput,
    format: Format,
    /// Each digest, and then its name and a NUL. A later line may yet show that the file is bad.
    verified: BufWriter<File>,
    failed: HashSet<u64>,
    names: RandomState,
    overwrites_an_input: bool,
}

impl Conversion {
    /// What the new lines are made with: BLAKE3, with the same key or context as the old ones.
    pub fn function(old: &Recipe) -> Result<Function> {
        let recipe = Recipe {
            key: old.key.clone(),
            context: old.context.clone(),
            backend: old.backend,
            ..Recipe::default()
        };
        Ok(Function::new(Algorithm::Blake3, DIGEST_LEN as u64, &recipe)?)
    }

    pub fn start(settings: &Settings, path: &Path) -> Result<Self> {
        let list = list_output::create(settings, path, None)?;
        Ok(Self {
            shown: settings.dialect.quote(path),
            list,
            format: if let Style::Lines(format) = settings.style { format } else { Format::default() },
            verified: BufWriter::new(
                tempfile::tempfile().context("cannot hold the new lines in a temporary file")?,
            ),
            failed: HashSet::new(),
            names: RandomState::new(),
            overwrites_an_input: false,
        })
    }

    pub fn file(&self) -> &File {
        self.list.file()
    }

    pub fn add_input(&mut self, id: Option<FileId>) {
        self.overwrites_an_input |= self.list.endangered.add_input(id);
    }

    pub fn observe(&mut self, verdict: &Verdict, finding: &Finding<'_>) -> io::Result<()> {
        if let Verdict::Ok(_, hashed) = verdict
            && let Some(sum) = hashed.sums.last()
        {
            self.add_input(hashed.stat.id);
            // A bare dash would be read back as standard input.
            let is_file_named_dash = *finding.name == *b"-" && FileId::at(Path::new("-")) == hashed.stat.id;
            let name: &[u8] = if is_file_named_dash { b"./-" } else { &finding.name };
            return self.verified.write_all(&[&sum.to_vec()[..], name, b"\0"].concat());
        }
        if let Verdict::Moved(_, path) = verdict {
            self.add_input(FileId::at(path));
        }
        if !matches!(finding.status, Status::New | Status::Moved) {
            self.add_input(sys::path_from_bytes(finding.name.to_vec()).and_then(|path| FileId::at(&path)));
            self.failed.insert(self.names.hash_one(&*finding.name));
        }
        Ok(())
    }

    pub fn finish(mut self, has_passed: bool) -> Result<()> {
        let shown = self.shown.clone();
        ensure!(!self.overwrites_an_input, "{shown}: it is also an input, so it was left as it was");
        let has_lines = self.write_lines().context(shown.clone())?;
        list_output::commit(self.list, has_lines, !has_passed).context(shown)
    }

    /// Returns whether there were any.
    fn write_lines(&mut self) -> io::Result<bool> {
        self.verified.rewind()?;
        let (mut verified, mut out) =
            (BufReader::new(self.verified.get_ref()), BufWriter::new(Blocking(self.list.file())));
        let (mut digest, mut name, mut last_line) = ([0; DIGEST_LEN], Vec::new(), Vec::new());
        while !verified.fill_buf()?.is_empty() {
            name.clear();
            verified.read_exact(&mut digest)?;
            verified.read_until(0, &mut name)?;
            name.pop();
            let mut line = Vec::new();
            self.format.write_line(Algorithm::Blake3, &digest, &name, &mut line);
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
