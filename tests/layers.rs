//! Each folder uses only those above it in the architecture page, and no files use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 18] = [
    "simd", "sys", "threads", "kernel", "digest", "blake3", "blake2", "blake", "function", "storage",
    "engine", "bao", "parts", "sumlist", "walk", "check", "upkeep", "cli",
];

/// Each module's path, and its code less comments and tests.
fn modules() -> BTreeMap<PathBuf, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut modules, mut paths) = (BTreeMap::new(), vec![source.clone()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("mod tests {").next().unwrap().lines();
            // `blake3` only gives this a public name.
            let code = code.filter(|line| !line.ends_with("one_call::hash_file;"));
            let code: Vec<_> = code.filter(|line| !line.trim().starts_with("//")).collect();
            modules.insert(path.strip_prefix(&source).unwrap().with_extension(""), code.join("\n"));
        }
    }
    modules
}

/// The paths that follow `start`, such as `sys/Stat` for `crate::sys::Stat`.
fn paths_after(code: &str, start: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for rest in code.split(start).skip(1) {
        let end = rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).unwrap_or(rest.len());
        let path: PathBuf = rest[..end].split("::").collect();
        match rest[end..].strip_prefix('{').and_then(|group| group.split('}').next()) {
            Some(group) => paths.extend(group.split(',').map(|name| path.join(name.trim()))),
            None => paths.push(path),
        }
    }
    paths
}

#[test]
fn no_folder_uses_one_below_it() {
    let layer = |path: &Path| LAYERS.iter().position(|layer| path.starts_with(layer));
    for (module, code) in modules() {
        let is_outside = ["lib", "bin", "testing", "hasher_traits", "rust_crypto"]
            .iter()
            .any(|name| module.starts_with(name));
        assert!(is_outside || layer(&module).is_some(), "{module:?} is in no layer");
        for used in paths_after(&code.replace("$crate::", ""), "crate::") {
            assert!(is_outside || layer(&used) <= layer(&module), "{module:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let modules = modules();
    let mut uses = BTreeMap::new();
    for (module, code) in &modules {
        let folder = module.parent().unwrap();
        let parent = if module.ends_with("mod") { folder.parent().unwrap() } else { folder };
        let mut paths = paths_after(code, "crate::");
        paths.extend(paths_after(code, "super::").iter().map(|path| parent.join(path)));
        paths.extend(paths_after(code, "self::").iter().map(|path| folder.join(path)));
        let file_of = |path: &PathBuf| {
            let files = path.ancestors().flat_map(|path| [path.to_owned(), path.join("mod")]);
            files.into_iter().find(|file| modules.contains_key(file))
        };
        // Below `function`, files share the types that their folder's `mod.rs` defines.
        let is_above_the_hashes = LAYERS[8..].iter().any(|layer| module.starts_with(layer));
        let used: BTreeSet<_> = paths.iter().filter_map(file_of).filter(|file| file != module).collect();
        uses.insert(module, if is_above_the_hashes { used } else { BTreeSet::new() });
    }
    // What uses nothing that is left is in no circle.
    while let Some(&free) =
        uses.iter().find(|(_, used)| used.iter().all(|file| !uses.contains_key(file))).map(|pair| pair.0)
    {
        uses.remove(free);
    }
    assert!(uses.is_empty(), "a circle is among: {:?}", uses.keys());
}
