//! From a list to its claims.

use std::path::{Path, PathBuf};

use super::candidates::{Candidates, Clues};
use super::claim::Claim;
use super::list_file::{Event, ListFile};
use super::list_name::ListName;
use super::mixed::{Mixed, Rank};
use super::rules::{Rules, Unfit, prepare_for_format};
use super::statement::{Flaw, Malformed, Statement};
use super::{bag, spelling};
use crate::function::{Algorithm, Recipe};
use crate::storage::Input;
use crate::sumlist::{Entry, Item, Problem, Reader, Syntax, needs_escape};
use crate::sys;
use crate::threads::Threads;
use crate::threads::ahead::Lead;

/// A list could otherwise make what is remembered grow with every line.
const MOST_KNOWN: usize = 64;

/// The list that claims come from.
#[derive(Debug, Clone)]
pub struct Origin {
    pub input: Input,
    /// Its names are taken from this folder, and not from the current one.
    pub folder: Option<PathBuf>,
    /// The algorithms that it is said to have, by its name or otherwise. The likeliest is first.
    pub named: Vec<Algorithm>,
    /// The download that it is about if it is a sidecar, in place of the file that its name says.
    pub sidecar_of: Option<PathBuf>,
    /// The name that its signature gives it.
    pub signed_as: Option<Vec<u8>>,
}

impl Origin {
    pub fn new(input: Input, folder: Option<PathBuf>) -> Self {
        let named = Vec::from_iter(input.as_path().and_then(ListName::algorithm_of));
        Self { input, folder, named, sidecar_of: None, signed_as: None }
    }
}

/// Gives a statement for each line that says anything, in order.
pub struct Claims<'a> {
    origin: &'a Origin,
    rules: &'a Rules,
    recipe: Recipe,
    file: ListFile,
    known: Vec<(Clues, Result<Candidates, Unfit>)>,
    mixed: Mixed,
    bag_names: bag::Names,
    /// The line that has not been added to `mixed` yet, with its item if that has been read.
    next: (u64, Option<Item>),
}

impl<'a> Claims<'a> {
    pub fn new(origin: &'a Origin, mut list_file: ListFile, rules: &'a Rules, recipe: &Recipe) -> Self {
        if !prepare_for_format(&mut list_file.reader, &origin.input)
            && let Some(file) =
                file_of_sidecar(origin, rules).filter(|file| origin.sidecar_of.is_some() || file.is_file())
        {
            let name = file.file_name().filter(|_| rules.must_be_signed);
            list_file.reader.expect_sidecar(name.map(|name| name.as_encoded_bytes()));
        }
        let (known, mixed, bag_names, next) = Default::default();
        Self { origin, rules, recipe: recipe.clone(), file: list_file, known, mixed, bag_names, next }
    }

    /// Shows `take` every statement, until that fails. A long list is parsed meanwhile, on another thread.
    pub fn visit<E>(
        &mut self,
        threads: &Threads,
        take: impl FnMut(Statement) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.file.may_stall() {
            return self.try_for_each(take);
        }
        threads.run_ahead(Lead::Short, self, Statement::weight, |mut all| (&mut all).try_for_each(take))
    }

    pub fn into_reader(self) -> Reader {
        self.file.reader
    }

    fn interpret(&mut self, line: u64, item: Item) -> (Statement, Option<Rank>) {
        let malformed = |why| Statement::Flaw(Flaw::Malformed(line, why));
        match item {
            // A sidecar that was made from a pipe.
            Item::Entry(entry)
                if self.origin.sidecar_of.is_some() && matches!(&entry.name[..], b"-" | b"stdin") =>
            {
                (self.sidecar(line, Entry { name: Vec::new(), ..entry }).unwrap_or_else(malformed), None)
            }
            Item::Entry(entry) => {
                let (clues, candidates) = self.candidates(&entry);
                let is_asked_for =
                    |own| self.rules.chosen_algorithm == Some(own) || self.origin.named.contains(&own);
                let rank = Rank::of_entry(&entry.name, clues, candidates.as_ref().ok(), is_asked_for);
                let statement = self.listed(line, entry, candidates).unwrap_or_else(malformed);
                let is_checked = matches!(statement, Statement::Claim(..) | Statement::Unprefixed(..));
                (statement, Some(if is_checked { rank } else { rank.covering_nothing() }))
            }
            Item::Sidecar(entry) => (self.sidecar(line, entry).unwrap_or_else(malformed), None),
            Item::Foreign { algorithm, name } => {
                let (rank, why) = (Rank::of_foreign(&name), Unfit::Foreign(algorithm));
                (malformed(Malformed::Unfit { name, digest: Vec::new(), why }), Some(rank))
            }
            Item::Signed => (Statement::Signed, None),
            Item::Broken(problem) => (Statement::Flaw(Flaw::Broken(line, problem)), None),
            Item::Malformed(problem) => {
                (malformed(Malformed::Unparsed(problem, self.file.reader.take_malformed(line))), None)
            }
            Item::Name(_) => (malformed(Malformed::Unparsed(Problem::Form, Vec::new())), None),
        }
    }

    fn candidates(&mut self, entry: &Entry) -> (Clues, Result<Candidates, Unfit>) {
        let clues =
            Clues { algorithm: entry.algorithm, is_tagged: entry.tagged, len: entry.digest.len() as u64 };
        self.known.iter().find(|known| known.0 == clues).cloned().unwrap_or_else(|| {
            let found = (clues, Candidates::of(clues, &self.origin.named, self.rules, &self.recipe));
            self.known.truncate(MOST_KNOWN - 1);
            self.known.push(found.clone());
            found
        })
    }

    fn listed(
        &mut self,
        line: u64,
        mut entry: Entry,
        candidates: Result<Candidates, Unfit>,
    ) -> Result<Statement, Malformed> {
        let Self { origin, rules, .. } = *self;
        if entry.may_have_mode
            && starts_with_mode(origin.folder.as_deref().unwrap_or(Path::new("")), &entry.name)
        {
            return Err(Malformed::OtherMode);
        }
        if let Some(prefix) = &rules.prefix {
            let Some(rest) = spelling::strip_prefix(&entry.name, prefix) else {
                return Ok(Statement::Unprefixed(line, claim(entry, candidates, false)?));
            };
            entry.name = rest.into();
        }
        if self.file.reader.is_manifest() && !entry.escaped {
            // The names in a bag start at its manifest, even if they are not checked from there.
            let folders = [origin.folder.as_deref().or(Some(Path::new(""))), origin.input.name().parent()];
            let exists = |name: &Path| folders.iter().flatten().any(|folder| folder.join(name).exists());
            entry.name = self.bag_names.resolve(&entry.name, exists).ok_or(Malformed::AmbiguousEscape)?;
            entry.escaped = entry.name.contains(&b'\n') || entry.name.contains(&b'\r');
        }
        if let Some(folder) = &origin.folder {
            move_into(folder, &mut entry);
        }
        let is_dash = entry.name == b"-";
        let claim = claim(entry, candidates, is_dash && rules.prefix.is_none() && origin.folder.is_none())?;
        if cfg!(windows) && str::from_utf8(claim.name()).is_err() {
            Err(Malformed::NotUtf8)
        } else if rules.mends_names && claim.name().iter().all(|&byte| byte == b' ') && !claim.path().exists()
        {
            Err(Malformed::OnlyBlanks)
        } else if is_dash && origin.input == Input::Stdin && matches!(rules.syntax, Syntax::Gnu(_)) {
            Err(Malformed::Unparsed(Problem::Form, Vec::new()))
        } else {
            Ok(Statement::Claim(line, claim))
        }
    }

    fn sidecar(&mut self, line: u64, mut entry: Entry) -> Result<Statement, Malformed> {
        let path = file_of_sidecar(self.origin, self.rules).ok_or(Malformed::Nameless)?;
        let is_nameless = entry.name.is_empty();
        // Its digest alone does not say which file it is of, so an old release could pass under a new name.
        if let Some(signed_for) =
            self.origin.signed_as.clone().and_then(sys::path_from_bytes).filter(|_| is_nameless)
            && let signed_for = self.rules.file_of_sidecar(&signed_for).unwrap_or(signed_for)
            && !spelling::is_published_as(&path, &signed_for)
        {
            return Err(Malformed::SignedFor(signed_for));
        }
        entry.name = sys::path_to_bytes(&path).into();
        entry.escaped = needs_escape(&entry.name);
        let (_, candidates) = self.candidates(&entry);
        Ok(Statement::Claim(line, claim(entry, candidates, false)?.nameless(is_nameless)))
    }
}

impl Iterator for Claims<'_> {
    type Item = Statement;

    fn next(&mut self) -> Option<Statement> {
        loop {
            if let Some(statement) = self.mixed.next(self.next.0) {
                return Some(statement);
            }
            self.next = match (self.next.0, self.next.1.take()) {
                (line, Some(item)) => {
                    let (statement, rank) = self.interpret(line, item);
                    self.mixed.add(line, statement, rank);
                    (line + 1, None)
                }
                (u64::MAX, None) => return None,
                (_, None) => match self.file.next() {
                    Some(Event::Item(line, item)) => (line, Some(item)),
                    Some(Event::Stalled) => return Some(Statement::Stalled),
                    Some(Event::Failed(error)) => return Some(Statement::Flaw(Flaw::Unreadable(error))),
                    None => (u64::MAX, None),
                },
            };
        }
    }
}

fn file_of_sidecar(origin: &Origin, rules: &Rules) -> Option<PathBuf> {
    let path = origin.sidecar_of.clone().or_else(|| rules.file_of_sidecar(origin.input.name()))?;
    Some(origin.folder.as_ref().zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path))
}

fn claim(entry: Entry, candidates: Result<Candidates, Unfit>, is_stdin: bool) -> Result<Claim, Malformed> {
    let Entry { name, digest, escaped, tagged, .. } = entry;
    match candidates {
        Ok(candidates) => Ok(Claim::new(&name, &digest, candidates).as_listed(escaped, tagged, is_stdin)),
        Err(why) => Err(Malformed::Unfit { name, digest: if tagged { Vec::new() } else { digest }, why }),
    }
}

/// Whether the first byte is no part of the name, as only the rest names a file.
fn starts_with_mode(folder: &Path, name: &[u8]) -> bool {
    let exists = |name: &[u8]| {
        sys::path_from_bytes(name.into()).is_some_and(|path| folder.join(path).symlink_metadata().is_ok())
    };
    !exists(name) && name.get(1..).is_some_and(exists)
}

fn move_into(folder: &Path, entry: &mut Entry) {
    let (folder, name) = (sys::path_to_bytes(folder), entry.name.strip_prefix(b"./").unwrap_or(&entry.name));
    if !folder.is_empty() && !sys::path_from_bytes(name.into()).is_some_and(|path| path.has_root()) {
        entry.escaped |= needs_escape(&folder);
        entry.name = [folder.strip_suffix(b"/").unwrap_or(&folder), b"/", name].concat();
    }
}
