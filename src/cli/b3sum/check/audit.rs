//! `--audit`: what is on disk that the lists do not know, and where the missing files went.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::engine::{Engine, Function, Input, Outcome, Sink, Sum};
use crate::sys::{self, FileId};
use anyhow::{Context, Result};

use super::report::Listed;
use super::{Status, Tally, Verdict};
use crate::cli::b3sum::printer::Printer;
use crate::cli::b3sum::settings::{Settings, Verbosity};
use crate::cli::b3sum::walk::{Found, passed_over_note};

pub struct Audit {
    folder: PathBuf,
    current: PathBuf,
    /// The same folder as the shell names it, which may be through a link.
    shell_current: Option<PathBuf>,
    /// Absolute and normalised.
    listed: HashSet<PathBuf>,
    missing: Vec<Listed>,
    /// The lists and our output, which are not new.
    pub own_files: Vec<FileId>,
}

impl Audit {
    pub fn new(folder: &Path, settings: &Settings) -> Result<Self> {
        folder.read_dir().with_context(|| settings.dialect.quote(folder))?;
        let current = std::env::current_dir().context("cannot find the current folder")?;
        let own_files = Vec::from_iter(FileId::of(sys::stdout()));
        let shell_current = std::env::var_os("PWD")
            .map(PathBuf::from)
            .filter(|named| named.is_absolute() && named.canonicalize().is_ok_and(|real| real == current));
        Ok(Self {
            folder: folder.into(),
            current,
            shell_current,
            listed: HashSet::new(),
            missing: Vec::new(),
            own_files,
        })
    }

    /// Records an entry. Returns true if its file is missing, which is reported after the walk.
    pub fn takes_over(&mut self, listed: &Listed, input: &Input, sum: &io::Result<Sum>) -> bool {
        let is_first = self.listed.insert(self.normalised(input.found_at()));
        let is_missing = sum.as_ref().is_err_and(|error| {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        });
        if is_missing && is_first {
            self.missing.push(listed.clone());
        }
        is_missing
    }

    /// Without following links, so that it works for files that are gone.
    fn normalised(&self, path: &Path) -> PathBuf {
        let path =
            self.shell_current.as_ref().and_then(|current| path.strip_prefix(current).ok()).unwrap_or(path);
        let mut normal = PathBuf::new();
        for component in self.current.join(path).components() {
            match component {
                Component::ParentDir => _ = normal.pop(),
                _ => normal.push(component),
            }
        }
        normal
    }

    /// Walks the folder and reports. Returns whether nothing was missing, new or moved.
    pub fn finish(self, settings: &Settings, checked: &Tally, printer: &mut Printer<'_>) -> io::Result<bool> {
        let (mut unlisted, mut passed_over, mut unreadable) = (Vec::new(), 0, 0);
        for found in settings.walker.walk(&self.folder) {
            match found {
                Found::File(path) if self.listed.contains(&self.normalised(&path)) => {}
                Found::File(path) if FileId::at(&path).is_some_and(|id| self.own_files.contains(&id)) => {}
                Found::File(path) => unlisted.push(path),
                Found::PassedOver => passed_over += 1,
                Found::Failed(path, error) => {
                    unreadable += 1;
                    let error = Some(&error);
                    Verdict { error, ..Verdict::bare(&sys::path_to_bytes(&path), Status::Unreadable) }
                        .print(settings, printer)?;
                }
            }
        }

        let origins = find_moves(&unlisted, &self.missing, settings, printer)?;
        for (path, origin) in unlisted.iter().zip(&origins) {
            let name = sys::path_to_bytes(path);
            let verdict = match origin.map(|index| &self.missing[index]) {
                Some(old) => {
                    Verdict { moved_from: Some(&old.entry.name), ..about(old, &name, Status::Moved) }
                }
                None => Verdict::bare(&name, Status::New),
            };
            verdict.print(settings, printer)?;
        }
        let moved: HashSet<usize> = origins.into_iter().flatten().collect();
        for (_, old) in self.missing.iter().enumerate().filter(|(index, _)| !moved.contains(index)) {
            about(old, &old.entry.name, Status::Missing).print(settings, printer)?;
        }

        let (failed, moved) = (checked.mismatched + checked.unreadable + unreadable, moved.len());
        let (missing, new) = (self.missing.len() - moved, unlisted.len() - moved);
        if settings.verbosity > Verbosity::Status {
            passed_over_note(passed_over).into_iter().for_each(|note| printer.console.warn(note));
            let ok = checked.verified;
            printer.console.warn(format_args!(
                "audit: {ok} ok, {failed} failed, {missing} missing, {new} new, {moved} moved"
            ));
        }
        Ok(unreadable == 0 && unlisted.is_empty() && self.missing.is_empty())
    }
}

fn about<'a>(old: &'a Listed, name: &'a [u8], status: Status) -> Verdict<'a> {
    Verdict {
        algorithm: Some(old.function.algorithm()),
        expected: Some(&old.entry.digest),
        ..Verdict::bare(name, status)
    }
}

/// For each unlisted file, the missing entry that has its content. An entry is used once.
fn find_moves(
    unlisted: &[PathBuf],
    missing: &[Listed],
    settings: &Settings,
    printer: &mut Printer<'_>,
) -> io::Result<Vec<Option<usize>>> {
    let mut by_function: Vec<(&Function, ByDigest<'_>)> = Vec::new();
    for (index, Listed { function, entry, .. }) in missing.iter().enumerate() {
        let kind = |function: &Function| (function.algorithm(), function.digest_len());
        let group =
            by_function.iter().position(|(known, _)| kind(known) == kind(function)).unwrap_or_else(|| {
                by_function.push((function, HashMap::new()));
                by_function.len() - 1
            });
        by_function[group].1.entry(&entry.digest).or_default().push_back(index);
    }
    let mut engine = Engine::new(settings.engine.clone());
    let mut matcher = Matcher { printer, by_digest: HashMap::new(), origins: vec![None; unlisted.len()] };
    for (function, by_digest) in by_function {
        matcher.by_digest = by_digest;
        for (index, path) in unlisted.iter().enumerate() {
            if matcher.origins[index].is_none() {
                engine.push(function, Input::path(path), index, &mut matcher)?;
            }
        }
        engine.drain(&mut matcher)?;
    }
    Ok(matcher.origins)
}

type ByDigest<'a> = HashMap<&'a [u8], VecDeque<usize>>;

struct Matcher<'a, 'p, 'c> {
    printer: &'p mut Printer<'c>,
    by_digest: ByDigest<'a>,
    origins: Vec<Option<usize>>,
}

impl Sink<usize, ()> for Matcher<'_, '_, '_> {
    /// A file that cannot be read stays new.
    fn hashed(&mut self, index: usize, outcome: Outcome) -> io::Result<()> {
        if let Ok(sum) = outcome.sum {
            let mut digest = vec![0; sum.size() as usize];
            self.origins[index] =
                self.by_digest.get_mut(sum.read_at(0, &mut digest)).and_then(VecDeque::pop_front);
        }
        Ok(())
    }

    fn note(&mut self, (): ()) -> io::Result<()> {
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.printer.console.waiting(bytes);
    }
}
