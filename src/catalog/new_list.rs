//! A list that is being written. If only inputs fail, its lines are kept as `FILE.partial`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::list_file::{Event, ListFile};
use super::signature_files::signatures_of;
use crate::storage::output::{Fallback, Footprint, OutputFile, Place, put_in_place};
use crate::storage::{Source, is_dash};
use crate::sumlist::{Item, Reader, Syntax};
use crate::sys::{self, Access, Blocking, FileId, Folder, Kind, ReadAt, Stat};

const PARTIAL: &str = ".partial";

/// The files that writing a list could destroy, and whether the run reads them.
pub struct Endangered {
    target: Old,
    partial: Old,
    /// Its index and history, if it is kept up to date.
    side_files: Vec<FileId>,
    /// Its signatures, which the new list outdates.
    signatures: Vec<Old>,
    /// Of the lines being made, by which to know those of an earlier run.
    digest_len: u64,
}

struct Old {
    place: Option<Place>,
    id: Option<FileId>,
    footprint: Footprint,
    is_input: bool,
}

impl Old {
    fn new(place: Option<Place>, stat: Option<Stat>) -> Self {
        // A terminal can be read and written at once.
        let id = stat.filter(|stat| stat.is_seekable() || stat.kind == Kind::Pipe).and_then(|stat| stat.id);
        Self { place, id, footprint: Footprint::of(id), is_input: false }
    }

    fn has_name(&self, path: &Path, stat: &Stat) -> bool {
        let is_here =
            |own| Place::of(path).is_ok_and(|place| place.is_some_and(|place| place.is_same_as(own)));
        self.id.is_some()
            && self.id == stat.id
            && (stat.links == 1 || self.place.as_ref().is_some_and(is_here))
    }
}

impl Endangered {
    /// Opens nothing, as opening a FIFO would wait.
    pub fn by(path: &Path, digest_len: u64, side_files: Vec<FileId>) -> Self {
        let stat = if is_dash(path) { Stat::of(sys::stdout()) } else { Stat::at(path) };
        let path = Some(path).filter(|path| !is_dash(path));
        let place = path.and_then(|path| Place::of(path).ok()?);
        let partial = place.as_ref().map(|place| place.with_suffix(PARTIAL));
        let old_partial = partial.as_ref().and_then(|partial| partial.stat().ok());
        let here = Folder::default();
        let signature =
            |(path, _): (PathBuf, _)| Old::new(Place::of(&path).ok().flatten(), Stat::at(&path).ok());
        Self {
            side_files,
            signatures: path.into_iter().flat_map(|path| signatures_of(&here, path)).map(signature).collect(),
            target: Old::new(place, stat.ok()),
            partial: Old::new(partial, old_partial),
            digest_len,
        }
    }

    pub fn target_id(&self) -> Option<FileId> {
        self.target.id
    }

    pub fn signatures(&self) -> impl Iterator<Item = PathBuf> {
        self.signatures.iter().filter_map(|signature| Some(signature.place.as_ref()?.shown()))
    }

    pub fn is_empty(&self) -> bool {
        self.target.id.is_none() && self.partial.id.is_none()
    }

    /// Takes note of a file that the run reads. Returns whether it is the one to be written.
    pub fn add_input(&mut self, input: Option<FileId>) -> bool {
        for old in [&mut self.target, &mut self.partial] {
            old.is_input |= old.footprint.overlaps(input);
        }
        self.target.footprint.overlaps(input)
    }

    /// Whether `FILE.partial` holds what an earlier run would have left. Anything else is someone's file.
    fn is_partial_ours(&self) -> bool {
        self.partial
            .place
            .as_ref()
            .is_some_and(|place| holds_only_sums(place, self.digest_len).unwrap_or(false))
    }

    /// Whether a walk has come upon the name being replaced, or a file that goes with it. Other hard links to
    /// those are ordinary files.
    pub fn has_name(&self, path: &Path, stat: &Stat) -> bool {
        self.target.has_name(path, stat)
            || self.partial.has_name(path, stat) && self.is_partial_ours()
            || self.signatures.iter().any(|signature| signature.has_name(path, stat))
            || stat.id.is_some_and(|id| self.side_files.contains(&id))
    }
}

pub struct NewList {
    output: OutputFile,
    /// Holds the lines for an output that is written directly, while that may yet prove to be an input.
    held: Option<Arc<File>>,
    pub endangered: Endangered,
}

impl NewList {
    pub fn create(path: &Path, endangered: Endangered, knows_all_inputs: bool) -> io::Result<Self> {
        let output = OutputFile::create(path)?;
        let must_hold = !knows_all_inputs
            && !output.is_staged()
            && endangered.target.id.is_some()
            && Stat::of(output.file())?.is_seekable();
        Ok(Self { output, held: must_hold.then(tempfile::tempfile).transpose()?.map(Arc::new), endangered })
    }

    pub fn file(&self) -> &Arc<File> {
        self.held.as_ref().unwrap_or(self.output.file())
    }

    pub fn is_staged(&self) -> bool {
        self.output.is_staged()
    }

    /// Also removes the lines that an earlier run kept.
    pub fn commit(self) -> io::Result<()> {
        let Endangered { target, partial, .. } = &self.endangered;
        let OutputFile::Staged { temporary, target: place } = self.output else {
            if let Some(held) = self.held.filter(|_| !target.is_input) {
                io::copy(&mut ReadAt { file: &held, offset: 0 }, &mut Blocking(self.output.file()))?;
            }
            return self.output.commit();
        };
        put_in_place(temporary, &place, if target.is_input { Fallback::GiveUp } else { Fallback::CopyIn })?;
        // The list is in place, so a failure here loses nothing.
        if let Old { place: Some(place), id: Some(_), is_input: false, .. } = partial
            && self.endangered.is_partial_ours()
        {
            let _ = place.folder.remove(&place.name);
        }
        Ok(())
    }

    /// Keeps the lines of a run in which inputs failed, and returns where.
    pub fn commit_partial(self) -> io::Result<PathBuf> {
        let OutputFile::Staged { temporary, target } = self.output else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let place = target.with_suffix(PARTIAL);
        if self.endangered.partial.is_input || place.stat().is_ok() && !self.endangered.is_partial_ours() {
            return Err(io::Error::other(format!("{} is another file", place.shown().display())));
        }
        put_in_place(temporary, &place, Fallback::GiveUp).map(|()| place.shown())
    }
}

/// Whether every line of the file has a digest and a name.
fn holds_only_sums(place: &Place, digest_len: u64) -> io::Result<bool> {
    if place.stat()?.kind != Kind::File {
        return Ok(false);
    }
    let mut source = Source::new(place.folder.open(&place.name, Access::ReadAtOnce)?)?;
    let start = source.peek(64 << 10)?;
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
