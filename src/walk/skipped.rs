//! The links and special files that walks have passed over.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

/// More links that lead out are only counted.
const MOST_NAMED: usize = 20;

#[derive(Debug, Default)]
pub struct Skipped {
    /// Special files, and the links whose content is walked under another name.
    pub harmless: u64,
    /// The links that lead out of the walked folders. They stand for content that nothing covers.
    pub leading_out: u64,
    pub first_leading_out: Vec<PathBuf>,
    /// All that the run walks.
    tops: Vec<PathBuf>,
    real_tops: OnceCell<HashSet<PathBuf>>,
}

impl Skipped {
    pub fn among(tops: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { tops: tops.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Takes a link that the walk of `top` has found.
    pub fn add_link(&mut self, link: PathBuf, top: &Path) {
        self.harmless += u64::from(!self.add_if_leading_out(link, top));
    }

    /// The same for a link that counts by the name of its target, and so is not passed over itself.
    pub fn add_if_leading_out(&mut self, link: PathBuf, top: &Path) -> bool {
        let leads_out = self.leads_out(&link, top);
        self.leading_out += u64::from(leads_out);
        self.first_leading_out
            .extend((leads_out && self.first_leading_out.len() < MOST_NAMED).then_some(link));
        leads_out
    }

    fn leads_out(&self, link: &Path, top: &Path) -> bool {
        let real_tops = || self.tops.iter().filter_map(|top| top.canonicalize().ok()).collect();
        let is_walked = |target: PathBuf| {
            target.ancestors().any(|folder| self.real_tops.get_or_init(real_tops).contains(folder))
                || top.canonicalize().is_ok_and(|top| target.starts_with(top))
        };
        !link.canonicalize().ok().or_else(|| absent_target(link)).is_some_and(is_walked)
    }
}

/// Where a link points that leads nowhere, as one to a disk that is not mounted does.
fn absent_target(link: &Path) -> Option<PathBuf> {
    let mut target = link.parent()?.canonicalize().ok()?;
    for component in link.read_link().ok()?.components() {
        match component {
            Component::ParentDir => _ = target.pop(),
            other => target.push(other),
        }
    }
    Some(target)
}
