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

#[derive(Debug, Clone)]
struct Glob {
    text: String,
    /// Less a leading `./`.
    pattern: Vec<u8>,
    /// It had a leading `./`, so it is for a whole path and no base name.
    is_anchored: bool,
    /// The pattern's characters beyond ASCII, in order, if it has a `?` or a class. See [`narrowed`].
    letters: Option<Vec<char>>,
    has_matched: Arc<AtomicBool>,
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

    /// These globs, and then those of `more` that are not among them.
    pub fn and(&self, more: &Self) -> Self {
        let more = more.0.iter().filter(|glob| self.globs().all(|own| own != glob.text));
        Self(self.0.iter().chain(more).cloned().collect())
    }

    pub fn globs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|glob| &*glob.text)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a glob matches the base name or the whole path, a leading `./` aside.
    pub fn exclude(&self, path: &Path) -> bool {
        // `.` and `..` have no name of their own to match.
        let Some(base_name) = path.file_name().filter(|_| !self.0.is_empty()) else { return false };
        let without_dot = path.strip_prefix(".").unwrap_or(path);
        let forms = [without_dot, path, base_name.as_ref()].map(sys::path_to_bytes);
        let matches = |glob: &&Glob| {
            let forms = if glob.is_anchored { &forms[..1] } else { &forms };
            forms.iter().any(|form| glob.matches(form))
        };
        // Every glob is tried, so that each one that matches is recorded.
        self.0.iter().filter(matches).map(|glob| glob.has_matched.store(true, Relaxed)).count() != 0
    }

    /// The same for a path that no walk has found. The current folder and those above it are never matched,
    /// or a name would be left out just for being absolute.
    pub fn exclude_named(&self, path: &Path) -> bool {
        let holds_current = || {
            Some(std::env::current_dir().ok()?.canonicalize().ok()?.starts_with(path.canonicalize().ok()?))
        };
        self.exclude(path) && holds_current() != Some(true)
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
        let is_anchored = text.starts_with("./");
        let pattern = text.trim_start_matches("./").trim_end_matches('/').replace("[\\]", "[\\\\]");
        let letters: BTreeSet<char> = pattern.chars().filter(|letter| !letter.is_ascii()).collect();
        let letters = pattern.contains(['?', '[']).then(|| Vec::from_iter(letters));
        if letters.as_ref().is_some_and(|letters| letters.len() >= 64) {
            return Err(bad("with ? or [...], at most 63 different characters may be beyond ASCII"));
        }
        let pattern = narrowed(pattern.as_bytes(), letters.as_deref()).into();
        Ok(Self { text: text.into(), pattern, is_anchored, letters, has_matched: Arc::default() })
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
