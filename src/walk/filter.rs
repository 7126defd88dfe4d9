//! Asking whether a walk would leave out a name, for files that are not there to be walked.

use std::path::{Path, PathBuf};

use super::exclusions::Exclusions;
use super::gitignore::{Rules, is_ignored};

/// It keeps the rules of the folders that the last name was in, so names in sorted order read each once.
pub struct Filter {
    exclusions: Exclusions,
    obeys_gitignore: bool,
    /// The root comes first.
    levels: Vec<Level>,
}

struct Level {
    folder: PathBuf,
    /// `None` if a walk lists nothing in it: it is left out, or its rules cannot be read.
    rules: Option<Rules>,
}

impl Filter {
    pub(super) fn new(exclusions: Exclusions, obeys_gitignore: bool, root: &Path) -> Self {
        let mut filter = Self { exclusions, obeys_gitignore, levels: Vec::new() };
        filter.levels.push(Level { rules: filter.rules_in(root), folder: root.into() });
        filter
    }

    /// Whether a walk would leave out a file at this path below the root, were there one.
    pub fn leaves_out(&mut self, inside: &Path) -> bool {
        let mut parts = inside.iter();
        let Some(name) = parts.next_back() else { return false };
        let mut depth = 0;
        for part in parts {
            if self.levels[depth].rules.is_none() {
                return true;
            }
            depth += 1;
            if self.levels.get(depth).is_none_or(|level| level.folder.file_name() != Some(part)) {
                self.levels.truncate(depth);
                let folder = self.levels[depth - 1].folder.join(part);
                let rules = if self.matches(&folder, true) { None } else { self.rules_in(&folder) };
                self.levels.push(Level { folder, rules });
            }
        }
        self.levels.truncate(depth + 1);
        let Level { folder, rules } = &self.levels[depth];
        rules.is_none() || self.matches(&folder.join(name), false)
    }

    fn rules_in(&self, folder: &Path) -> Option<Rules> {
        if self.obeys_gitignore { Rules::in_folder(folder).ok() } else { Some(Rules::default()) }
    }

    /// `path` is in the innermost folder.
    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let above = self.levels.iter().filter_map(|level| Some((&*level.folder, level.rules.as_ref()?)));
        self.exclusions.exclude(path) || self.obeys_gitignore && is_ignored(above, path, is_folder)
    }
}

#[cfg(test)]
mod tests {
    use crate::walk::{Exclusions, Found, Walker};

    #[test]
    fn it_leaves_out_what_a_walk_does_in_any_order() {
        let root = tempfile::tempdir().unwrap();
        let rules = [(".gitignore", "*.o\nout/\n"), ("a/.gitignore", "!*.o\n/x\n")];
        let files = ["a/b/x", "a/k.o", "a/out/y", "a/x", "b/k.o", "b/out", "b/tmp/y", "b/x", "c/x", "x"];
        for (name, text) in rules.into_iter().chain(files.map(|name| (name, ""))) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        std::fs::File::create(root.path().join("c/.gitignore")).unwrap().set_len(17 << 20).unwrap();
        let exclusions = Exclusions::new(&["tmp".into()]).unwrap();
        let walker = Walker { obeys_gitignore: true, exclusions, ..Walker::default() };
        let file = |found| if let Found::File(path) = found { Some(path) } else { None };
        let walked: Vec<_> = walker.walk(root.path()).filter_map(file).collect();
        let mut filter = walker.filter(root.path());
        for name in files.iter().chain(files.iter().rev()) {
            assert_eq!(filter.leaves_out(name.as_ref()), !walked.contains(&root.path().join(name)), "{name}");
        }
    }
}
