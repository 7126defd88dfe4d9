//! BagIt's manifests, by RFC 8493.

use std::collections::HashMap;
use std::path::Path;

use crate::function::Algorithm;
use crate::sys;

/// Whether the list is named as a manifest is, such as `manifest-sha256.txt`.
pub fn is_manifest(list: &Path) -> bool {
    let algorithm = || {
        let name = list.file_name()?.to_str()?;
        Algorithm::from_name(
            name.strip_prefix("tag").unwrap_or(name).strip_prefix("manifest-")?.strip_suffix(".txt")?,
        )
    };
    algorithm().is_some()
}

/// Whether it is a manifest in a real bag, whose other files would be outdated by a change to it.
pub fn is_in_a_bag(list: &Path) -> bool {
    is_manifest(list) && list.with_file_name("bagit.txt").is_file()
}

/// The names so far that have a `%`, each with how it was written.
#[derive(Default)]
pub struct Names(HashMap<Vec<u8>, Vec<u8>>);

impl Names {
    /// What a written name means. Many tools write `%` as it is, so a name that exists only as written is taken so.
    /// `None` if another name has meant the same, as one of the two files would then go unchecked.
    pub fn resolve(&mut self, written: &[u8], exists: impl Fn(&Path) -> bool) -> Option<Vec<u8>> {
        let exists = |name: &[u8]| sys::path_from_bytes(name.into()).is_some_and(|path| exists(&path));
        let plain = unescaped(written);
        let name =
            if plain != written && !exists(&plain) && exists(written) { written.into() } else { plain };
        (!name.contains(&b'%') || self.0.entry(name.clone()).or_insert(written.into()) == written)
            .then_some(name)
    }
}

fn unescaped(name: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::new(), name);
    while let [first, others @ ..] = rest {
        let byte;
        (byte, rest) = match rest {
            [b'%', b'0', b'A' | b'a', after @ ..] => (b'\n', after),
            [b'%', b'0', b'D' | b'd', after @ ..] => (b'\r', after),
            [b'%', b'2', b'5', after @ ..] => (b'%', after),
            _ => (*first, others),
        };
        plain.push(byte);
    }
    plain
}
