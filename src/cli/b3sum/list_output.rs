//! Starting and ending a list that is written to a file, in any mode.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::failure::usage;
use super::settings::Settings;
use crate::catalog::{Endangered, NewList};
use crate::cli::console::Console;
use crate::storage::output::{Place, remove_drafts};
use crate::sys::Folder;
use crate::upkeep::side_files;

/// `directory` is the folder that the operands are taken from, if that is not the current one.
pub fn create(settings: &Settings, path: &Path, directory: Option<&Path>) -> Result<NewList> {
    let endangered = refuse_known_inputs(settings, path, directory)?;
    Place::of(path).iter().flatten().for_each(remove_drafts);
    NewList::create(path, endangered, settings.operands.from.is_none())
        .with_context(|| settings.dialect.quote(path))
}

/// Refuses an output that the flags also name as something to read.
pub fn refuse_known_inputs(settings: &Settings, path: &Path, directory: Option<&Path>) -> Result<Endangered> {
    let side_files = side_files(&Folder::default(), path).collect();
    let mut endangered = Endangered::by(path, settings.len(), side_files);
    match add_known_inputs(settings, &mut endangered, directory) {
        Some(what) => Err(usage(format!("the output {} is also {what}", settings.dialect.quote(path)))),
        None => Ok(endangered),
    }
}

/// The same for data on stdout. The flags are not at fault, so it is no usage error.
pub fn refuse_stdout_as_input(settings: &Settings) -> Result<()> {
    let mut endangered = Endangered::by(Path::new("-"), settings.len(), Vec::new());
    match add_known_inputs(settings, &mut endangered, settings.directory.as_deref()) {
        Some(what) => bail!("standard output is also {what}"),
        None => Ok(()),
    }
}

/// Returns what the output itself is read as, if it is.
fn add_known_inputs(
    settings: &Settings,
    endangered: &mut Endangered,
    directory: Option<&Path>,
) -> Option<&'static str> {
    if endangered.is_empty() {
        return None;
    }
    let here = Folder::default();
    // If that fails, so will entering it.
    let directory = directory.and_then(|directory| here.hold(directory).ok());
    let keys =
        settings.key.iter().map(|key| &key.input).chain(&settings.signers).map(|key| (key, &here, "the key"));
    let key = keys.chain(settings.signature.iter().map(|file| (file, &here, "the signature")));
    let names = settings.operands.from.iter().map(|(file, _)| (file, &here, "the file of names"));
    let given = settings
        .operands
        .given
        .iter()
        .filter(|input| !settings.walker.exclusions.exclude_named(input.name()));
    let inputs = given.map(|input| (input, directory.as_ref().unwrap_or(&here), "an input"));
    key.chain(names)
        .chain(inputs)
        .find_map(|(input, folder, what)| endangered.add_input(input.stat(folder).ok()?.id).then_some(what))
}

pub fn commit(
    settings: &Settings,
    list: NewList,
    has_lines: bool,
    failed: bool,
    console: &mut Console,
) -> Result<()> {
    match (has_lines, failed) {
        (false, false) => bail!("no file was hashed, so nothing was written"),
        (false, true) => Ok(()),
        (true, true) if list.is_staged() => match list.commit_partial() {
            Ok(partial) => {
                bail!(
                    "left as it was, as an input failed; the lines made are in {}",
                    settings.dialect.quote(&partial)
                )
            }
            Err(why) => bail!("left as it was, as an input failed; the new lines could not be kept: {why}"),
        },
        (true, _) => {
            let outdated = Vec::from_iter(list.endangered.signatures());
            list.commit()?;
            warn_of_outdated(settings, outdated, console);
            Ok(())
        }
    }
}

pub fn warn_of_outdated(
    settings: &Settings,
    signatures: impl IntoIterator<Item = PathBuf>,
    console: &mut Console,
) {
    for signature in signatures {
        let signature = settings.dialect.quote(&signature);
        console.warn(format_args!("warning: {signature} is of the old list; sign the new one"));
    }
}
