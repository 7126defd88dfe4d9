//! What editors and other systems do to a name on its way into a list.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::counter;
use crate::storage::is_no_such_name;
use crate::sys;

type Form = fn(&str) -> String;
const AS_WRITTEN: Form = str::to_owned;
const COMPOSED: Form = |text| text.nfc().collect();
const DECOMPOSED: Form = |text| text.nfd().collect();

pub fn without_trailing_blanks(name: &[u8]) -> &[u8] {
    name.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(name, |last| &name[..=last])
}

pub fn with_slashes(name: &[u8]) -> Vec<u8> {
    name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// Whether [`finder`] has anything to try.
pub fn has_others(name: &[u8]) -> bool {
    !name.is_ascii() || name.contains(&b'\\') || without_trailing_blanks(name) != name
}

/// One form for all the spellings of a name.
pub fn plainest(name: &[u8], is_escaped: bool) -> Vec<u8> {
    let name = without_trailing_blanks(name);
    let name = if is_escaped { name.to_vec() } else { with_slashes(name) };
    match std::str::from_utf8(&name) {
        Ok(text) if !text.is_ascii() => COMPOSED(text).into(),
        _ => name,
    }
}

/// GitHub makes dots of the blanks and tildes in the name of a download.
pub fn dot_for_blank(byte: u8) -> u8 {
    if matches!(byte, b' ' | b'~') { b'.' } else { byte }
}

/// Whether a download can get its name from `published`, by no change but those of browsers and GitHub.
pub fn is_published_as(file: &Path, published: &Path) -> bool {
    let base_name = |path: &Path| plainest(path.file_name().unwrap_or_default().as_encoded_bytes(), true);
    let (name, published) = (base_name(file), base_name(published));
    let dotted = Vec::from_iter(published.iter().copied().map(dot_for_blank));
    [counter::split(&name).0, name].iter().any(|name| *name == published || *name == dotted)
}

/// What finds the file that a name means, if none has it as written. In an escaped name, a
/// backslash was put there on purpose.
pub fn finder(is_escaped: bool) -> fn(&Path) -> Option<PathBuf> {
    if is_escaped { |path| find(path, false) } else { |path| find(path, true) }
}

fn find(path: &Path, tries_slashes: bool) -> Option<PathBuf> {
    let name = path.as_os_str().as_encoded_bytes();
    // A link that leads nowhere still has the name.
    if !has_others(name) || may_exist(path) {
        return None;
    }
    let mut spellings = vec![name.to_vec(), without_trailing_blanks(name).to_vec()];
    if tries_slashes && name.contains(&b'\\') {
        spellings.extend([with_slashes(&spellings[0]), with_slashes(&spellings[1])]);
    }
    spellings.dedup();
    let spellings: Vec<PathBuf> = spellings.into_iter().filter_map(sys::path_from_bytes).collect();
    if let Some(found) = spellings.iter().skip(1).find(|path| may_exist(path)) {
        return Some(found.clone());
    }
    let has_accents = |path: &&PathBuf| !path.as_os_str().is_ascii() && sys::split_folder(path).is_some();
    let in_any_form = |path: &PathBuf| {
        [
            [AS_WRITTEN, COMPOSED, DECOMPOSED],
            [COMPOSED, DECOMPOSED, AS_WRITTEN],
            [DECOMPOSED, COMPOSED, AS_WRITTEN],
        ]
        .into_iter()
        .find_map(|forms| in_first_form_that_exists(path, forms))
    };
    spellings.iter().filter(has_accents).find_map(in_any_form)
}

/// A path that cannot be looked at may exist, so it is the one, and its error is reported.
fn may_exist(path: &Path) -> bool {
    !path.symlink_metadata().is_err_and(|error| is_no_such_name(&error))
}

/// macOS writes `é` as `e` and an accent. A copy may have some folders in one form and some in the other.
fn in_first_form_that_exists(path: &Path, forms: [Form; 3]) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path {
        let in_form = |form: Form| {
            found.join(component.to_str().map_or(component.into(), |text| OsString::from(form(text))))
        };
        found = forms.into_iter().map(in_form).find(|path| path.symlink_metadata().is_ok())?;
    }
    Some(found)
}

/// The rest of a name that starts with the folder `prefix`, with `/` and `\` alike.
pub fn strip_prefix<'n>(name: &'n [u8], prefix: &[u8]) -> Option<&'n [u8]> {
    let is_absolute = |path: &[u8]| path.first().is_some_and(is_separator);
    if is_absolute(name) != is_absolute(prefix) {
        return None;
    }
    let mut rest = skip_idle_parts(name);
    for folder in prefix.split(is_separator).filter(|part| !matches!(part, [] | [b'.'])) {
        let (first, after) = rest.split_at(rest.iter().position(is_separator)?);
        if first != folder && !is_same_text(first, folder) {
            return None;
        }
        rest = skip_idle_parts(after);
    }
    (!rest.is_empty()).then_some(rest)
}

fn is_same_text(left: &[u8], right: &[u8]) -> bool {
    matches!((str::from_utf8(left), str::from_utf8(right)), (Ok(left), Ok(right)) if left.nfc().eq(right.nfc()))
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'/' | b'\\')
}

/// Skips separators and `./`.
fn skip_idle_parts(mut path: &[u8]) -> &[u8] {
    while let [b'/' | b'\\', rest @ ..] | [b'.', b'/' | b'\\', rest @ ..] = path {
        path = rest;
    }
    path
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prefix_is_whole_folders_however_they_are_separated() {
        let cases = [
            ("/home/u/photos/x", "/home/u/photos", Some("x")),
            ("/home//u/./photos/a/x", "/home/u/photos/", Some("a/x")),
            (r"D:\photos\a\x", "D:/photos", Some(r"a\x")),
            ("./t/x", "t", Some("x")),
            ("t/x", "./t", Some("x")),
            ("/x", "/", Some("x")),
            ("cafe\u{301}/x", "café", Some("x")),
            ("/home/u/photos2/x", "/home/u/photos", None),
            ("/t/x", "t", None),
            ("t/x", "/t", None),
            ("t/", "t", None),
            ("t", "t", None),
        ];
        for (name, prefix, rest) in cases {
            assert_eq!(
                super::strip_prefix(name.as_bytes(), prefix.as_bytes()),
                rest.map(str::as_bytes),
                "{name}"
            );
        }
    }
}
