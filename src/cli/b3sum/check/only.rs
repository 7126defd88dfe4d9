//! `--only`: picking the entries for a few files out of long lists.

use std::path::{Component, Path, PathBuf};

use crate::sys;

use super::report::Listed;
use super::verdict::needs_escape;

pub struct Selection(Vec<Wanted>);

struct Wanted {
    name: PathBuf,
    same_name: Candidates,
    same_last_component: Candidates,
}

#[derive(Default)]
struct Candidates {
    /// One for each algorithm and length.
    entries: Vec<Listed>,
    disagree: bool,
    foreign: Option<String>,
}

impl Selection {
    /// `None` if nothing is selected, and so everything is checked.
    pub fn new(names: &[PathBuf]) -> Option<Self> {
        let wanted = |name: &PathBuf| Wanted {
            name: name.clone(),
            same_name: Candidates::default(),
            same_last_component: Candidates::default(),
        };
        (!names.is_empty()).then(|| Self(names.iter().map(wanted).collect()))
    }

    pub fn offer(&mut self, listed: Listed) {
        for candidates in self.matching(&listed.entry.name, listed.entry.escaped) {
            let kind = |listed: &Listed| (listed.function.algorithm(), listed.function.digest_len());
            match candidates.entries.iter().find(|known| kind(known) == kind(&listed)) {
                Some(known) => candidates.disagree |= known.entry.digest != listed.entry.digest,
                None => candidates.entries.push(listed.clone()),
            }
        }
    }

    pub fn offer_foreign(&mut self, name: &[u8], algorithm: &str) {
        for candidates in self.matching(name, false) {
            candidates.foreign = Some(algorithm.into());
        }
    }

    fn matching(&mut self, name: &[u8], escaped: bool) -> impl Iterator<Item = &mut Candidates> {
        let spellings = super::other_spellings(name, escaped).into_iter().chain([name.into()]);
        let spellings: Vec<PathBuf> = spellings.filter_map(sys::path_from_bytes).collect();
        self.0.iter_mut().filter_map(move |wanted| {
            if spellings.iter().any(|path| without_dot(path).eq(without_dot(&wanted.name))) {
                return Some(&mut wanted.same_name);
            }
            let last = wanted.name.file_name()?;
            spellings
                .iter()
                .any(|path| path.file_name() == Some(last))
                .then_some(&mut wanted.same_last_component)
        })
    }

    /// For each name, the entries to check it against, now under that name; or why there are none.
    pub fn resolve(self) -> impl Iterator<Item = (PathBuf, Result<Vec<Listed>, String>)> {
        self.0.into_iter().map(|Wanted { name, same_name, same_last_component }| {
            let has_own = !same_name.entries.is_empty() || same_name.foreign.is_some();
            let entries = match if has_own { same_name } else { same_last_component } {
                Candidates { disagree: true, .. } => {
                    Err("several entries could be this file's, and they differ".into())
                }
                Candidates { mut entries, .. } if !entries.is_empty() => {
                    for Listed { entry, .. } in &mut entries {
                        entry.name = sys::path_to_bytes(&name).into();
                        entry.escaped = needs_escape(&entry.name);
                    }
                    Ok(entries)
                }
                Candidates { foreign: Some(algorithm), .. } => {
                    Err(format!("its entry is {algorithm}, which is not an algorithm of ours"))
                }
                Candidates { foreign: None, .. } => Err("no entry has this name".into()),
            };
            (name, entries)
        })
    }
}

fn without_dot(path: &Path) -> impl Iterator<Item = Component<'_>> {
    path.components().filter(|component| *component != Component::CurDir)
}
