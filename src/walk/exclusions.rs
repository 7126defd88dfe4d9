//! The globs that leave names out.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use gix_glob::wildmatch;

use crate::sys;

/// Clones share their record of which globs have matched.
#[derive(Debug, Clone, Default)]
pub struct Exclusions(Arc<[Glob]>);

#[derive(Debug)]
struct Glob {
    text: String,
    pattern: Vec<u8>,
    /// The pattern's characters beyond ASCII, in order, if it has a `?` or a class. See [`narrowed`].
    letters: Option<Vec<char>>,
    has_matched: AtomicBool,
}

#[derive(Debug, thiserror::Error)]
#[error("'{glob}': {why}")]
pub struct BadGlob {
    glob: String,
    why: &'static str,
}

impl Exclusions {
    pub fn new(globs: &[String]) -> Result<Self, BadGlob> {
        globs.iter().map(|text| Glob::new(text)).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a glob matches the base name or the whole path.
    pub fn exclude(&self, path: &Path) -> bool {
        // `.` and `..` have no name of their own to match.
        let Some(base_name) = path.file_name().filter(|_| !self.0.is_empty()) else { return false };
        let without_dot = path.strip_prefix(".").unwrap_or(path);
        let forms = [path, without_dot, base_name.as_ref()].map(sys::path_to_bytes);
        self.any(|glob| forms.iter().any(|form| glob.matches(form)))
    }

    /// As `exclude`, but the same with and without a leading `./`, in the name or the glob.
    pub fn exclude_compared(&self, name: &Path) -> bool {
        let plain = name.strip_prefix(".").unwrap_or(name);
        let matches_dotted = |glob: &Glob| {
            glob.pattern.starts_with(b"./") && glob.matches(&sys::path_to_bytes(&Path::new(".").join(plain)))
        };
        plain.file_name().is_some() && (self.exclude(plain) | self.any(matches_dotted))
    }

    /// Tries every glob, so that each one that matches is recorded.
    fn any(&self, matches: impl Fn(&Glob) -> bool) -> bool {
        let mut is_excluded = false;
        for glob in self.0.iter().filter(|glob| matches(glob)) {
            glob.has_matched.store(true, Relaxed);
            is_excluded = true;
        }
        is_excluded
    }

    /// The globs with a `/` that have matched nothing. Most often they start at the wrong folder.
    pub fn idle_paths(&self) -> impl Iterator<Item = &str> {
        let is_idle = |glob: &&Glob| glob.text.contains('/') && !glob.has_matched.load(Relaxed);
        self.0.iter().filter(is_idle).map(|glob| &*glob.text)
    }
}

impl Glob {
    fn new(text: &str) -> Result<Self, BadGlob> {
        let bad = |why| BadGlob { glob: text.into(), why };
        // A shell would expand these, and here they would exclude nothing without a word.
        let unquoted = text.replace("[{]", "").replace("[\\]", "");
        if unquoted.contains(['{', '\\']) || unquoted.contains("[:") {
            return Err(bad("only *, **, ? and [...] are special; write [{] for a brace"));
        }
        if text.rfind('[').is_some_and(|open| !text[open..].contains(']')) {
            return Err(bad("a [ is not closed"));
        }
        let pattern = text.trim_end_matches('/').replace("[\\]", "[\\\\]");
        let letters: BTreeSet<char> = pattern.chars().filter(|letter| !letter.is_ascii()).collect();
        let letters = pattern.contains(['?', '[']).then(|| Vec::from_iter(letters));
        if letters.as_ref().is_some_and(|letters| letters.len() >= 64) {
            return Err(bad("with ? or [...], at most 63 different characters may be beyond ASCII"));
        }
        let pattern = narrowed(pattern.as_bytes(), letters.as_deref()).into();
        Ok(Self { text: text.into(), pattern, letters, has_matched: false.into() })
    }

    fn matches(&self, name: &[u8]) -> bool {
        let name = narrowed(name, self.letters.as_deref());
        wildmatch(self.pattern[..].into(), name[..].into(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
    }
}

/// The matcher's `?` is one byte, so each character gets one, which keeps its order among the `letters`.
fn narrowed<'t>(text: &'t [u8], letters: Option<&[char]>) -> Cow<'t, [u8]> {
    let Some(letters) = letters.filter(|_| !text.is_ascii()) else { return text.into() };
    let byte = |letter: char| match letters.binary_search(&letter) {
        _ if letter.is_ascii() => letter as u8,
        Ok(place) => 0x81 + 2 * place as u8,
        Err(place) => 0x80 + 2 * place as u8,
    };
    String::from_utf8_lossy(text).chars().map(byte).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wildcard_takes_a_character_and_stops_at_a_slash() {
        let cases = [
            ("caf?", "café", true),
            ("caf??", "café", false),
            ("[à-ï]", "é", true),
            ("[!é]", "è", true),
            ("[éè]", "ê", false),
            ("é*", "éa", true),
            ("a/*", "a/b/c", false),
            ("a/**/c", "a/c", true),
            ("**/c", "a/b/c", true),
            ("[[]", "[", true),
        ];
        for (glob, name, matches) in cases {
            assert_eq!(super::Glob::new(glob).unwrap().matches(name.as_bytes()), matches, "{glob} {name}");
        }
    }
}
