//! `--sidecar`: each input's line in a file of its own, beside it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::claims::{Claims, Origin};
use super::list_file::ListFile;
use super::list_name::ListName;
use super::rules::{LengthRule, Rules};
use super::statement::{Flaw, Statement};
use crate::engine::Hashed;
use crate::function::{Algorithm, Recipe};
use crate::storage::output::OutputFile;
use crate::storage::{Input, Opener, is_dash};
use crate::sumlist::{Format, Item, Reader, Syntax};
use crate::sys::{self, Blocking, Folder, Kind};

/// How much prose may stand before the first entry of a list.
const MOST_LINES_SOUGHT: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("only a regular file, given by its name, can have a sidecar")]
    NoFile,
    #[error("{0} is a link that leads nowhere; remove it to get a sidecar")]
    Dangling(PathBuf),
    #[error("{0} disagrees, and was kept; remove it to accept the change")]
    Disagrees(PathBuf),
    #[error("{0} has no digest, and was kept; remove it to get a new one")]
    Empty(PathBuf),
    #[error("{0}: {1}")]
    Failed(PathBuf, io::Error),
}

/// Whether a walked file is a list, and so gets no sidecar. Its name alone may be chance, as in `model.b3`.
pub fn is_list(path: &Path) -> bool {
    let Some(name) = ListName::of(path) else { return false };
    let holds_sums = |file: ListFile| {
        let mut items = file.items().take(MOST_LINES_SOUGHT).peekable();
        items.peek().is_none() || items.any(|item| !matches!(item, Item::Malformed(_) | Item::Broken(_)))
    };
    // A damaged sidecar is still one, as is the signature of a list.
    name.algorithm.is_some() && path.extension().is_some() && path.with_extension("").is_file()
        || ListFile::again(&Folder::default(), &Input::path(path), Reader::new(Syntax::Lines))
            .is_some_and(holds_sums)
}

/// One that exists is never written to. If it disagrees, the file may have rotted.
pub fn write(input: &Input, hashed: &Hashed, algorithm: Algorithm, format: Format) -> Result<(), Error> {
    let file = input.as_path().filter(|_| hashed.stat.kind == Kind::File && !input.names_stdin());
    let (file, base_name) =
        file.and_then(|file| Some((file, Path::new(file.file_name()?)))).ok_or(Error::NoFile)?;
    let path =
        file.with_added_extension(if algorithm == Algorithm::Blake3 { "b3" } else { algorithm.name() });
    let name = if is_dash(base_name) { b"./-".into() } else { sys::path_to_bytes(base_name) };
    let (digest, origin) = (hashed.sums[0].to_vec(), Origin::new(Input::path(&path), None));
    let source = match Opener::default().open_regular(&origin.input) {
        Err(error) if error.is_missing() && path.is_symlink() => return Err(Error::Dangling(path)),
        Err(error) if error.is_missing() => {
            let mut line = Vec::new();
            format.write_line(algorithm, &digest, &name, &mut line);
            let fill =
                |output: OutputFile| Blocking(output.file()).write_all(&line).and_then(|()| output.commit());
            return OutputFile::create(&path).and_then(fill).map_err(|error| Error::Failed(path, error));
        }
        opened => opened.map_err(|error| Error::Failed(path.clone(), error.into()))?,
    };
    let (chosen_algorithm, lengths) = (Some(algorithm), LengthRule::Exactly(digest.len() as u64));
    let (rules, mut has_claim) =
        (Rules { chosen_algorithm, lengths, has_own_folder: true, ..Rules::default() }, false);
    let is_its_name =
        |listed: &[u8]| listed.strip_prefix(b"./").unwrap_or(listed) == &*sys::path_to_bytes(base_name);
    for statement in Claims::new(&origin, ListFile::new(source, rules.reader()), &rules, &Recipe::default()) {
        match statement {
            Statement::Claim(_, claim)
                if is_its_name(claim.name())
                    && claim.candidates.contains(algorithm)
                    && hashed.sums[0].matches(claim.digest()) =>
            {
                has_claim = true;
            }
            Statement::Signed | Statement::Stalled => {}
            Statement::Flaw(Flaw::Unreadable(error)) => return Err(Error::Failed(path, error.into())),
            _ => return Err(Error::Disagrees(path)),
        }
    }
    if has_claim { Ok(()) } else { Err(Error::Empty(path)) }
}
