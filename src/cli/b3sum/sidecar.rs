//! `--sidecar`: each input's line in a file of its own, beside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::operands::reread;
use crate::check::{Event, ListFile};
use crate::engine::Hashed;
use crate::function::Algorithm;
use crate::storage::output::OutputFile;
use crate::storage::{Opener, Operand, is_dash};
use crate::sumlist::{Entry, Format, Item, Reader, Syntax, algorithm_of_list, sidecar_extension};
use crate::sys::{self, Blocking, Folder, Kind};

/// How much prose may stand before the first entry of a list.
const MOST_LINES_SOUGHT: usize = 64;

/// Whether a walked file is a list, and so gets no sidecar. Its name alone may be chance, as in `model.b3`.
pub fn is_list(path: &Path) -> bool {
    let holds_sums = || {
        let Some(items) = reread(&Folder::default(), &Operand::Path(path.into()), Syntax::Lines) else {
            return false;
        };
        let mut items = items.take(MOST_LINES_SOUGHT).peekable();
        items.peek().is_none() || items.any(|item| !matches!(item, Item::Malformed(_) | Item::Broken(_)))
    };
    // A damaged sidecar is still one, as is the signature of a list.
    let is_beside_its_file = || path.extension().is_some() && path.with_extension("").is_file();
    algorithm_of_list(path).is_some() && (is_beside_its_file() || holds_sums())
}

/// One that exists is never written to. If it disagrees, the file may have rotted.
pub fn write(input: &Operand, hashed: &Hashed, algorithm: Algorithm, format: Format) -> Result<()> {
    let file = input.path().filter(|_| hashed.stat.kind == Kind::File && !input.names_stdin());
    let Some((file, base_name)) = file.and_then(|file| Some((file, Path::new(file.file_name()?)))) else {
        bail!("only a regular file, given by its name, can have a sidecar");
    };
    let (mut path, digest) = (PathBuf::from(file), hashed.sums[0].to_vec());
    path.as_mut_os_string().push(format!(".{}", sidecar_extension(algorithm)));
    let name = if is_dash(base_name) { b"./-".into() } else { sys::path_to_bytes(base_name) };
    let shown = path.display().to_string();

    let source = match Opener::default().open_regular(&Operand::Path(path.clone())) {
        Err(error) if error.is_missing() => {
            ensure!(!path.is_symlink(), "{shown} is a link that leads nowhere; remove it to get a sidecar");
            let mut line = Vec::new();
            format.write_line(algorithm, &digest, &name, &mut line);
            let output = OutputFile::create(&path).context(shown.clone())?;
            return Blocking(output.file()).write_all(&line).and_then(|()| output.commit()).context(shown);
        }
        opened => opened.context(shown.clone())?,
    };
    let has_digest =
        |entry: &Entry| entry.digest == digest && entry.algorithm.is_none_or(|stated| stated == algorithm);
    let mut entries = 0;
    for event in ListFile::new(source, Reader::new(Syntax::Lines).with_guests()) {
        let agrees = match event {
            Event::Item(_, Item::Entry(entry)) => {
                has_digest(&entry) && (entry.name == *name || entry.name.strip_prefix(b"./") == Some(&name))
            }
            Event::Item(_, Item::Sidecar(entry)) => has_digest(&entry),
            Event::Item(_, Item::Signed) | Event::Stalled => continue,
            Event::Item(..) => false,
            Event::Failed(error) => return Err(error).context(shown),
        };
        ensure!(agrees, "{shown} disagrees, and was kept; remove it to accept the change");
        entries += 1;
    }
    ensure!(entries > 0, "{shown} has no digest, and was kept; remove it to get a new one");
    Ok(())
}
