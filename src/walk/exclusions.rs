//! The globs that leave names out.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glob::{MatchOptions, Pattern};

/// Clones share their record of which globs have matched.
#[derive(Debug, Clone, Default)]
pub struct Exclusions(Arc<[Glob]>);

#[derive(Debug)]
struct Glob {
    text: String,
    pattern: Pattern,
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
        let forms = [path.to_string_lossy(), without_dot.to_string_lossy(), base_name.to_string_lossy()];
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut is_excluded = false;
        for glob in self.0.iter() {
            if forms.iter().any(|form| glob.pattern.matches_with(form, options)) {
                glob.has_matched.store(true, Relaxed);
                is_excluded = true;
            }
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
        // The crate would take these as plain text, and exclude nothing without a word.
        let unquoted = text.replace("[{]", "").replace("[\\]", "");
        if unquoted.contains(['{', '\\']) || unquoted.contains("[:") {
            return Err(bad("only *, **, ? and [...] are special; write [{] for a brace"));
        }
        let pattern = Pattern::new(&text.trim_end_matches('/').replace("[^", "[!"));
        Ok(Self {
            text: text.into(),
            pattern: pattern.map_err(|error| bad(error.msg))?,
            has_matched: false.into(),
        })
    }
}
