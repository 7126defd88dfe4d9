//! The names that a run is given: on the command line, and then in a file.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Engine, Input};
use crate::sumlist::{Item, Problem, Reader, Syntax};
use crate::sys;
use anyhow::{Context, Result};

use crate::cli::b3sum::dialect::Dialect;
use crate::cli::b3sum::list_file::{Event, ListFile};

#[derive(Clone)]
pub struct Operands {
    pub given: Arc<[PathBuf]>,
    pub from: Option<(PathBuf, Syntax)>,
}

pub enum Operand {
    Name(PathBuf),
    /// See [`Event::Stalled`].
    Stalled,
    /// The file of names is at fault, in the way that this message says.
    Failed(String),
}

impl Operands {
    pub fn open<T, N>(
        &self,
        dialect: Dialect,
        engine: &mut Engine<T, N>,
    ) -> Result<impl Iterator<Item = Operand> + use<T, N>> {
        let mut from = None;
        if let Some((path, syntax)) = &self.from {
            let syntax = *syntax;
            let (name, reason) = (
                dialect.quote_list(path),
                "the names are read from this stream, so it cannot be an input too",
            );
            let file = engine.claim(&Input::operand(path), reason).context(name.clone())?;
            from = Some(
                ListFile::new(file, Reader::new(syntax))
                    .map(move |event| operand(event, &name, syntax, dialect)),
            );
        }
        let given = self.given.clone();
        Ok((0..given.len())
            .map(move |index| Operand::Name(given[index].clone()))
            .chain(from.into_iter().flatten()))
    }

    /// All the names, if they can be read a second time.
    pub fn again(&self) -> Option<impl Iterator<Item = PathBuf>> {
        let from = match &self.from {
            Some((path, syntax)) => Some(reread(path, *syntax)?),
            None => None,
        };
        let name = |item| if let Item::Name(name) = item { sys::path_from_bytes(name) } else { None };
        Some(self.given.iter().cloned().chain(from.into_iter().flatten().filter_map(name)))
    }
}

/// The items of a list, if it is a regular file and so can be read without disturbing anyone.
pub fn reread(path: &std::path::Path, syntax: Syntax) -> Option<impl Iterator<Item = Item> + use<>> {
    let file =
        (path.is_file() && !Input::operand(path).names_stdin()).then(|| std::fs::File::open(path).ok())??;
    Some(
        ListFile::new(file, Reader::new(syntax))
            .filter_map(|event| if let Event::Item(_, item) = event { Some(item) } else { None }),
    )
}

/// A name from a text file. Blanks after it are dropped only if no file has them.
fn as_saved(name: Vec<u8>) -> Option<PathBuf> {
    let trimmed = sys::path_from_bytes(name.trim_ascii_end().into())?;
    let written = sys::path_from_bytes(name)?;
    Some(if written.as_os_str() == trimmed.as_os_str() {
        written
    } else {
        Input::path(written).or_else(trimmed).found_at().into()
    })
}

fn operand(event: Event, list: &str, syntax: Syntax, dialect: Dialect) -> Operand {
    let (line, problem) = match event {
        Event::Stalled => return Operand::Stalled,
        Event::Failed(error) => return Operand::Failed(format!("{list}: {}", dialect.describe(&error))),
        Event::Item(line, Item::Name(name)) => {
            match if syntax == Syntax::Names { as_saved(name) } else { sys::path_from_bytes(name) } {
                Some(path) => return Operand::Name(path),
                None => (line, "the name is not UTF-8".into()),
            }
        }
        Event::Item(line, Item::Malformed(_) | Item::Broken(Problem::UnmarkedUtf16)) => (
            line,
            "a NUL in a name; use --files0-from for NUL-separated names, and save text as UTF-8".into(),
        ),
        Event::Item(line, Item::Broken(problem)) => (line, problem.to_string()),
        Event::Item(line, _) => (line, "not a name".into()),
    };
    Operand::Failed(format!("{list}:{line}: {problem}"))
}
