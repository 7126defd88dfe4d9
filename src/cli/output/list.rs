//! A list that is being written. If only inputs fail, its lines are kept as `FILE.partial`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{OutputFile, put_in_place};
use super::place::Place;
use crate::check::{Event, ListFile};
use crate::storage::{Source, is_dash};
use crate::sumlist::{Item, Reader, Syntax};
use crate::sys::{Access, FileId, Kind, Stat};

pub struct ListOutput {
    output: OutputFile,
    /// The file or disk that this writes over.
    old: Option<FileId>,
    partial: Option<Partial>,
}

struct Partial {
    place: Place,
    old: Option<FileId>,
    is_input: bool,
}

impl ListOutput {
    pub fn create(path: &Path) -> io::Result<Self> {
        let id_of = |stat: io::Result<Stat>| stat.ok().filter(Stat::is_seekable)?.id;
        let output = OutputFile::create(path)?;
        let partial = output.target().map(|target| target.with_suffix(".partial"));
        Ok(Self {
            old: id_of(Stat::at(path)).filter(|_| !is_dash(path)),
            partial: partial.map(|place| Partial { old: id_of(place.stat()), place, is_input: false }),
            output,
        })
    }

    pub fn file(&self) -> &Arc<File> {
        self.output.file()
    }

    pub fn is_staged(&self) -> bool {
        self.output.is_staged()
    }

    pub fn could_destroy_anything(&self) -> bool {
        self.old.is_some() || self.partial.as_ref().is_some_and(|partial| partial.old.is_some())
    }

    /// Takes note of a file that the run reads. Returns false if it is the one to be written over.
    #[must_use]
    pub fn spare(&mut self, input: Option<FileId>) -> bool {
        if let Some(partial) = &mut self.partial {
            partial.is_input |= input.is_some() && input == partial.old;
        }
        input.is_none() || input != self.old
    }

    /// Whether a walk has come upon the name being replaced, or its `.partial`. Other hard links to
    /// those are ordinary files.
    pub fn is_own_name(&self, path: &Path, id: Option<FileId>) -> bool {
        let (Some(target), Some(partial)) = (self.output.target(), &self.partial) else { return false };
        id.is_some()
            && (id == self.old || id == partial.old)
            && Place::of(path).is_ok_and(|place| {
                place.is_some_and(|place| place.is_same_as(target) || place.is_same_as(&partial.place))
            })
    }

    /// Also removes the lines that an earlier run kept.
    pub fn commit(self, digest_len: u64) -> io::Result<()> {
        self.output.commit()?;
        // Anything else of that name is not ours. The list is in place, so a failure here loses nothing.
        if let Some(Partial { place, old: Some(_), is_input: false }) = &self.partial
            && holds_only_sums(place, digest_len).unwrap_or(false)
        {
            let _ = place.folder.remove(&place.name);
        }
        Ok(())
    }

    /// Keeps the lines of a run in which inputs failed, and returns where, if they could be.
    pub fn commit_partial(self) -> io::Result<Option<PathBuf>> {
        match (self.output, self.partial) {
            (OutputFile::Staged { temporary, .. }, Some(Partial { place, is_input: false, .. })) => {
                put_in_place(temporary, &place)?;
                Ok(Some(place.shown()))
            }
            _ => Ok(None),
        }
    }
}

/// Whether every line of the file has a digest and a name.
fn holds_only_sums(place: &Place, digest_len: u64) -> io::Result<bool> {
    if place.stat()?.kind != Kind::File {
        return Ok(false);
    }
    let mut source = Source::new(place.folder.open(&place.name, Access::ReadAtOnce)?)?;
    let mut start = Vec::new();
    source.by_ref().take(64 << 10).read_to_end(&mut start)?;
    source.restart()?;
    let (syntax, mut lines) = (if start.contains(&0) { Syntax::Zero } else { Syntax::Lines }, 0);
    // A short word in hex at the start of a line of prose would pass for a digest.
    let is_sum = |digest: &[u8]| digest.len() >= 16 || digest.len() as u64 == digest_len;
    for event in ListFile::new(source, Reader::new(syntax)) {
        lines += 1;
        if !matches!(event, Event::Item(line, Item::Entry(entry)) if line == lines && is_sum(&entry.digest)) {
            return Ok(false);
        }
    }
    Ok(lines > 0)
}
