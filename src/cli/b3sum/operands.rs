//! The names that a run is given: on the command line, and then in a file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::dialect::Dialect;
use crate::catalog::spelling::without_trailing_blanks;
use crate::catalog::{Event, ListFile};
use crate::storage::{Input, Opener, Role, is_no_such_name};
use crate::sumlist::{Item, Reader, Syntax};
use crate::sys::{self, Folder};

#[derive(Clone)]
pub struct Operands {
    pub given: Arc<[Input]>,
    pub from: Option<(Input, Syntax)>,
}

pub enum Next {
    Input(Input),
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
        Ok(self.given.iter().cloned().map(Next::Input).chain(from_file.into_iter().flatten()))
    }

    /// All the names, if they can be read a second time. A file of them is taken from `folder`.
    pub fn again(&self, folder: &Folder) -> Option<impl Iterator<Item = Input>> {
        let items = match &self.from {
            Some((file, syntax)) => Some(ListFile::again(folder, file, Reader::new(*syntax))?.items()),
            None => None,
        };
        let name = |item| if let Item::Name(name) = item { sys::path_from_bytes(name) } else { None };
        Some(
            self.given
                .iter()
                .cloned()
                .chain(items.into_iter().flatten().filter_map(name).map(Input::operand)),
        )
    }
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
                Some(path) => return Next::Input(Input::operand(path)),
                None => "the name is not UTF-8".into(),
            }
        }
        Item::Broken(problem) => problem.to_string(),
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
