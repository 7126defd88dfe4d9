//! Where a name lies, so that `t`, `./t/` and the full path are one, even if the file is gone.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::sys::{self, FileId};

#[derive(Debug, Clone, Default)]
pub struct Locator {
    /// Empty if the system cannot tell. No absolute name is then under it.
    current: PathBuf,
    /// Other paths to the same folder, through links.
    aliases: Vec<PathBuf>,
}

impl Locator {
    /// For the current folder, which may also go by the shell's name for it, or by `other_names`.
    pub fn here(other_names: impl IntoIterator<Item = PathBuf>) -> Self {
        let id = FileId::at(Path::new("."));
        let mut aliases: Vec<_> =
            other_names.into_iter().chain(std::env::var_os("PWD").map(PathBuf::from)).collect();
        aliases.retain(|alias| alias.is_absolute() && id.is_some() && FileId::at(alias) == id);
        Self { current: std::env::current_dir().unwrap_or_default(), aliases }
    }

    /// The absolute paths by which a list might know `path`.
    pub fn names_of(&self, path: &Path) -> Vec<PathBuf> {
        self.aliases.iter().chain([&self.current]).map(|current| normalised(&current.join(path))).collect()
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        let path = self.aliases.iter().find_map(|alias| path.strip_prefix(alias).ok()).unwrap_or(path);
        normalised(&self.current.join(path))
    }

    pub fn absolute_name(&self, name: &[u8]) -> PathBuf {
        sys::path_from_bytes(name.into()).map(|path| self.absolute(&path)).unwrap_or_default()
    }

    /// Those of the absolute `paths` that neither are one of the names, nor have one under them.
    pub fn above_none<'n>(
        &self,
        mut paths: HashSet<PathBuf>,
        mut names: impl Iterator<Item = &'n [u8]>,
    ) -> HashSet<PathBuf> {
        while !paths.is_empty()
            && let Some(name) = names.next()
        {
            self.absolute_name(name).ancestors().for_each(|path| _ = paths.remove(path));
        }
        paths
    }

    /// Whether `path` is under `folder`, be that spelled through its links or not.
    pub fn is_under(&self, folder: &Path, path: &Path) -> bool {
        let path = self.absolute(path);
        self.current.has_root()
            && (path.starts_with(self.absolute(folder))
                || folder.canonicalize().is_ok_and(|real| path.starts_with(real)))
    }

    /// Equal for two names of one place. It is kept short, as millions may be held.
    pub fn key(&self, path: &Path) -> Box<[u8]> {
        let absolute = self.absolute(path);
        sys::path_to_bytes(absolute.strip_prefix(&self.current).unwrap_or(&absolute)).into()
    }

    /// The same, and quick for the names that are already as plain as can be.
    pub fn key_of_name<'n>(&self, name: &'n [u8]) -> Cow<'n, [u8]> {
        let short = name.strip_prefix(b"./").unwrap_or(name);
        let (is_absolute, parts) = name.strip_prefix(b"/").map_or((false, short), |parts| (true, parts));
        if cfg!(unix) && parts.split(|&byte| byte == b'/').all(|part| !matches!(part, b"" | b"." | b"..")) {
            let under = |folder: &Path| {
                let folder = folder.as_os_str().as_encoded_bytes();
                name.strip_prefix(folder.strip_suffix(b"/").unwrap_or(folder)).filter(|_| !folder.is_empty())
            };
            let mut folders = self.aliases.iter().chain([&self.current]).filter(|_| is_absolute);
            match folders.find_map(|folder| under(folder)) {
                None => return Cow::Borrowed(short),
                Some([b'/', inside @ ..]) => return Cow::Borrowed(inside),
                Some(_) => {}
            }
        }
        sys::path_from_bytes(name.into()).map_or(name.into(), |path| self.key(&path).into_vec().into())
    }
}

/// Links are not followed, except before a `..`, where one name could otherwise pass for another file's.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() || normal.has_root() => {
                if cfg!(unix) && normal.is_symlink() {
                    normal = normal.canonicalize().unwrap_or(normal);
                }
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_quick_key_is_the_slow_one() {
        let names = [
            "t/x", "./t/x", "t//x", "t/./x/", "t/../x", "../w/x", "/a/w/x", "/a/w", "/a/w2/x", "/l/x", "/b",
            ".", "/",
        ];
        for (current, aliases) in [("/a/w", vec!["/l".into()]), ("/", vec![]), ("", vec![])] {
            let locator = Locator { current: current.into(), aliases };
            for name in names {
                assert_eq!(
                    *locator.key_of_name(name.as_bytes()),
                    *locator.key(name.as_ref()),
                    "{name} from {current}"
                );
            }
        }
    }
}
