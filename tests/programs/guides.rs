//! Runs the sessions that the README and the guides show, and compares what is printed.

use crate::sandbox::Sandbox;

/// The files that the pages speak of. `/mnt` is a folder of the sandbox.
const FILES: &str = "mkdir -p photos mnt/backup mnt/new; cp a report.pdf; cp a app.tar.gz; echo a day at the beach >photos/beach.jpg
    cp b photos/cat.jpg; touch -d 2020-01-01 photos/*; cp -a photos mnt/backup";
const SIGNED: &str = "{ sha256sum app.tar.gz; sha256sum b | sed s/b$/app.zip/; } >SHA256SUMS
    for key in stranger release; do minisign -GW -p $key.pub -s $key.key; done; minisign -Ss release.key -m SHA256SUMS";
const ROT: &str = r#"rot() { touch -r "$1" time; printf '#' | dd of="$1" bs=1 seek="${2:-0}" conv=notrunc status=none; touch -r time "$1"; }"#;

/// A `…` stands for any text. A comment holds a step that the page does not show.
fn follow(page: &str, files: &str) {
    let (sandbox, page) = (
        Sandbox::new(),
        page.replace("/mnt/", "mnt/").replace("<!-- $ ", "```console\n$ ").replace(" -->", "\n```"),
    );
    sandbox.shell(&format!("set -e; {FILES}; {files}")).exits(0);
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap().trim_end());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 3);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = sandbox.shell(&format!("{ROT}; exec 2>&1; {command}")).text();
        assert!(fits(shown, printed.trim_end()), "$ {command}\n{printed}");
    }
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    printed
        .strip_prefix(start)
        .is_some_and(|after| (0..=after.len()).any(|at| after.get(at..).is_some_and(|end| fits(rest, end))))
}

#[test]
fn hashing_files() {
    follow(include_str!("../../docs/hashing.md"), "");
}

#[test]
fn guarding_an_archive() {
    follow(include_str!("../../docs/archives.md"), "");
}

#[test]
fn getting_files_back() {
    follow(include_str!("../../docs/restoring.md"), "");
}

#[test]
#[ignore = "needs minisign"]
fn verifying_a_download() {
    follow(include_str!("../../docs/downloads.md"), SIGNED);
}

#[test]
#[ignore = "needs minisign"]
fn the_readme() {
    follow(include_str!("../../README.md"), SIGNED);
}
