//! The names that a run is given: on the command line, and then in a file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::dialect::Dialect;
use crate::check::{Event, ListFile, without_trailing_blanks};
use crate::storage::{Opener, Operand, Role, is_no_such_name};
use crate::sumlist::{Item, Problem, Reader, Syntax};
use crate::sys::{self, Folder, Kind};

#[derive(Clone)]
pub struct Operands {
    pub given: Arc<[Operand]>,
    pub from: Option<(Operand, Syntax)>,
}

pub enum Next {
    Operand(Operand),
    /// See [`Event::Stalled`].
    Stalled,
    /// The file of names is at fault, in the way that this message says.
    Failed(String),
}

impl Operands {
    pub fn open(&self, dialect: Dialect, opener: &Opener) -> Result<impl Iterator<Item = Next> + use<'_>> {
        let mut from_file = None;
        if let Some((file, syntax)) = &self.from {
            let shown = dialect.quote_list(file);
            let source = opener.claim(&Folder::default(), file, Role::Names).context(shown.clone())?;
            let events = ListFile::new(source, Reader::new(*syntax));
            from_file = Some(events.map(move |event| next_name(event, &shown, *syntax, dialect)));
        }
        Ok(self.given.iter().cloned().map(Next::Operand).chain(from_file.into_iter().flatten()))
    }

    /// All the names, if they can be read a second time. A file of them is taken from `folder`.
    pub fn again(&self, folder: &Folder) -> Option<impl Iterator<Item = Operand>> {
        let items = match &self.from {
            Some((file, syntax)) => Some(reread(folder, file, *syntax)?),
            None => None,
        };
        let name = |item| if let Item::Name(name) = item { sys::path_from_bytes(name) } else { None };
        Some(self.given.iter().cloned().chain(items.into_iter().flatten().filter_map(name).map(Operand::new)))
    }
}

/// The items of a list, if it is a regular file and so can be read without disturbing anyone.
pub fn reread(folder: &Folder, list: &Operand, syntax: Syntax) -> Option<impl Iterator<Item = Item> + use<>> {
    if list.names_stdin() || list.stat(folder).ok()?.kind != Kind::File {
        return None;
    }
    let events = ListFile::new(
        Opener::default().claim(folder, list, Role::List).ok()?,
        Reader::new(syntax).with_guests(),
    );
    Some(events.filter_map(|event| if let Event::Item(_, item) = event { Some(item) } else { None }))
}

fn next_name(event: Event, file: &str, syntax: Syntax, dialect: Dialect) -> Next {
    let (line, item) = match event {
        Event::Item(line, item) => (line, item),
        Event::Stalled => return Next::Stalled,
        Event::Failed(error) => return Next::Failed(format!("{file}: {}", dialect.describe(&error))),
    };
    let problem = match item {
        Item::Name(name) => {
            match if syntax == Syntax::Names { as_saved(name) } else { sys::path_from_bytes(name) } {
                Some(path) => return Next::Operand(Operand::new(path)),
                None => "the name is not UTF-8".into(),
            }
        }
        Item::Broken(problem) if problem != Problem::UnmarkedUtf16 => problem.to_string(),
        _ => "a NUL in a name; use --files0-from for NUL-separated names, and save text as UTF-8".into(),
    };
    Next::Failed(format!("{file}:{line}: {problem}"))
}

/// A name from a text file. Blanks after it are dropped only if no file has them.
fn as_saved(name: Vec<u8>) -> Option<PathBuf> {
    let trimmed = sys::path_from_bytes(without_trailing_blanks(&name).into())?;
    let written = sys::path_from_bytes(name)?;
    let is_better = trimmed.as_os_str() != written.as_os_str()
        && written.symlink_metadata().is_err_and(|error| is_no_such_name(&error))
        && trimmed.exists();
    Some(if is_better { trimmed } else { written })
}
