//! Telling lists from the signatures that lie beside them. Nothing is verified here.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::counter;
use super::list_file::holds_entries;
use super::list_name::ListName;
use crate::signature::{self, LONGEST_SIGNATURE};
use crate::storage::{Input, Opener, ReadError, Role, is_no_such_name};
use crate::sys::{self, FileId, Folder, Kind};

/// What follows a file's name in that of its detached signature.
const ENDINGS: [&str; 5] = ["sig", "asc", "gpg", "sign", "minisig"];

/// What a file is, among those whose names make them lists.
pub enum NamedFile {
    List(ListName),
    /// A detached signature may have the name of a clear-signed list.
    Signature,
}

impl NamedFile {
    /// `None` if the name does not say that it is a list. A file that cannot be read is taken for one.
    pub fn at(path: &Path) -> Option<Self> {
        // OpenBSD's `SHA256.sig` is a list with its signature in it, but most files with such an ending are detached.
        let (own_name, has_ending) = (ListName::of(path), has_ending(path));
        let is_named_as_signature = own_name.is_none();
        let name = own_name.or_else(|| ListName::of(&path.with_extension("")).filter(|_| has_ending))?;
        let start = has_ending.then(|| read_signature(&Folder::default(), path));
        let Some(Ok(Some(start))) = start else { return Some(Self::List(name)) };
        let is_signature = signature::detached_kind(&start).is_some()
            || is_named_as_signature && !signature::is_envelope(&start);
        Some(if is_signature && !holds_entries(path, &start) { Self::Signature } else { Self::List(name) })
    }
}

/// The names in one folder.
pub struct Siblings {
    pub folder: PathBuf,
    /// Each after itself without its counter, and sorted by that.
    names: Vec<(Vec<u8>, PathBuf)>,
}

impl Siblings {
    /// `folder` is taken from `from`.
    pub fn in_folder(from: &Folder, folder: &Path) -> io::Result<Self> {
        let with_plain =
            |name: PathBuf| (counter::split_evidence(name.as_os_str().as_encoded_bytes()).0, name);
        let mut names = Vec::from_iter(from.names_in(folder)?.into_iter().map(with_plain));
        names.sort_unstable();
        Ok(Self { folder: folder.into(), names })
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|(_, name)| self.folder.join(name))
    }

    fn starting_with<'a>(&'a self, start: &'a [u8]) -> impl Iterator<Item = &'a (Vec<u8>, PathBuf)> {
        let first = self.names.partition_point(|(plain, _)| plain[..] < *start);
        self.names[first..].iter().take_while(move |(plain, _)| plain.starts_with(start))
    }

    fn has(&self, name: &[u8]) -> bool {
        self.starting_with(name).next().is_some_and(|(plain, _)| plain == name)
    }

    /// The files that may be signatures of this one, apart from those under the usual names. Each has
    /// its name, less `.txt` or a counter, and then a dot and more.
    pub fn longer_names(&self, file: &Path) -> Vec<PathBuf> {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        let plain = split_counter(file).0;
        let stem = plain.strip_suffix(b".txt").unwrap_or(&plain);
        let is_of_another = |longer: &[u8]| {
            let signed =
                ENDINGS.iter().find_map(|ending| longer.strip_suffix(ending.as_bytes())?.strip_suffix(b"."));
            signed.is_some_and(|signed| ![name, &plain, stem].contains(&signed) && self.has(signed))
        };
        let (start, usual) = ([stem, b"."].concat(), signature_paths(file));
        let longer = self.starting_with(&start).filter(|(longer, _)| !is_of_another(longer));
        longer
            .map(|(_, name)| self.folder.join(name))
            .filter(|path| path != file && !usual.contains(path))
            .collect()
    }
}

/// The names that a file's own signatures have. Those of a second download have its counter, in their own place.
pub fn signature_paths(file: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from(ENDINGS.map(|ending| file.with_added_extension(ending)));
    if let (plain, counter @ 1..) = split_counter(file) {
        let tails = ENDINGS.iter().flat_map(|ending| {
            [
                format!(" ({counter}).{ending}"),
                format!("({counter}).{ending}"),
                format!(".{ending}.{counter}"),
            ]
        });
        let names = tails.filter_map(|tail| sys::path_from_bytes([&plain, tail.as_bytes()].concat()));
        let counted =
            Vec::from_iter(names.map(|name| file.with_file_name(name)).filter(|path| !paths.contains(path)));
        paths.extend(counted);
    }
    paths
}

fn split_counter(file: &Path) -> (Vec<u8>, u32) {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    if ListName::of(file).is_some() { counter::split_evidence(name) } else { counter::split(name) }
}

pub fn has_ending(file: &Path) -> bool {
    file.extension().is_some_and(|own| ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// The kind of signature that a file is, if it is a detached one.
pub fn detached_signature(folder: &Folder, file: &Path) -> Option<signature::Kind> {
    signature::detached_kind(&read_signature(folder, file).ok()??)
}

/// The signatures and signed copies of a list, which a new list of that name outdates.
pub fn signatures_of(folder: &Folder, list: &Path) -> impl Iterator<Item = (PathBuf, FileId)> {
    let with_id = |path: PathBuf| {
        let (id, start) = (folder.stat(&path).ok()?.id?, read_signature(folder, &path).ok()??);
        (signature::detached_kind(&start).is_some() || signature::is_envelope(&start)).then_some((path, id))
    };
    signature_paths(list).into_iter().filter_map(with_id)
}

/// The start of the regular file at `path`, if there is one.
pub fn read_signature(folder: &Folder, path: &Path) -> Result<Option<Vec<u8>>, ReadError> {
    match folder.stat(path) {
        Ok(stat) if stat.kind == Kind::File => {}
        Err(error) if !is_no_such_name(&error) => return Err(ReadError::Open(error)),
        _ => return Ok(None),
    }
    let source = Opener::default().claim(folder, &Input::path(path), Role::List)?;
    Ok(Some(read_at_most(source, LONGEST_SIGNATURE)?))
}

/// It reads one byte more, by which the next step knows that there was too much.
pub fn read_at_most(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
}
