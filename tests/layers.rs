//! Each folder uses only those above it in the architecture page, and no files use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 19] = [
    "simd",
    "sys",
    "threads",
    "kernel",
    "digest",
    "hashes",
    "function",
    "storage",
    "engine",
    "bao",
    "parts",
    "sumlist",
    "signature",
    "walk",
    "catalog",
    "check",
    "upkeep",
    "restore",
    "cli",
];
/// These only give the layers their public names and traits. No layer may use them.
const OUTSIDE: [&str; 5] = ["lib", "bin", "blake3", "rust_crypto", "standard_traits"];

fn is_for_tests(path: &Path) -> bool {
    path.ends_with("tests.rs") || path.ends_with("testing.rs") || path.ends_with("tests/with_tools.rs")
}

/// Each module's path, and its code less comments and tests.
fn modules() -> BTreeMap<PathBuf, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut modules, mut paths) = (BTreeMap::new(), vec![source.clone()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") && !is_for_tests(&path) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("mod tests {").next().unwrap().lines();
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
        if OUTSIDE.iter().any(|name| module.starts_with(name)) {
            continue;
        }
        assert!(layer(&module).is_some(), "{module:?} is in no layer");
        for used in paths_after(&code, "crate::") {
            assert!(layer(&used).is_some() && layer(&used) <= layer(&module), "{module:?} uses {used:?}");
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
        // In a module that is written out in the file, `super` is the file itself.
        let inner = code.split("\nmod ").skip(1).filter(|rest| rest.lines().next().unwrap().ends_with('{'));
        let code =
            &inner.fold(code.clone(), |code, rest| code.replace(rest.split("\n}").next().unwrap(), ""));
        let mut paths = paths_after(code, "crate::");
        paths.extend(paths_after(code, "super::").iter().map(|path| parent.join(path)));
        paths.extend(paths_after(code, "self::").iter().map(|path| folder.join(path)));
        // A `mod.rs` uses what it passes on.
        paths.extend(paths_after(code, " use ").iter().map(|path| folder.join(path)).filter(|path| {
            path.parent().is_some_and(|child| child != folder && modules.contains_key(child))
        }));
        let file_of = |path: &PathBuf| {
            let files = path.ancestors().flat_map(|path| [path.to_owned(), path.join("mod")]);
            files.into_iter().find(|file| modules.contains_key(file))
        };
        let used: BTreeSet<_> = paths.iter().filter_map(file_of).filter(|file| file != module).collect();
        uses.insert(module, used);
    }
    // What uses nothing that is left is in no circle, nor is what nothing uses.
    let is_free = |module: &PathBuf, uses: &BTreeMap<&PathBuf, BTreeSet<PathBuf>>| {
        uses[module].iter().all(|file| !uses.contains_key(file))
            || uses.values().all(|used| !used.contains(module))
    };
    while let Some(free) = uses.keys().copied().find(|module| is_free(module, &uses)) {
        uses.remove(free);
    }
    assert!(uses.is_empty(), "a circle is among: {uses:#?}");
}
