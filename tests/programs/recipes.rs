//! Runs the commands that the manual shows, so that they stay true.

use crate::sandbox::{Run, Sandbox, noise};

/// Runs the `sh` blocks under one heading of a page, between a set-up and a last check.
fn follow(page: &str, heading: &str, before: &str, after: &str) -> Run {
    let section =
        page.split("\n## ").find(|section| section.starts_with(heading)).expect("the heading exists");
    let blocks: Vec<_> =
        section.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty(), "no commands under {heading}");
    let sandbox = Sandbox::new();
    sandbox.write("disk.img", noise(3 << 20));
    for index in 0..40 {
        sandbox.write(format!("archive/{}/photo {index}", index % 3), noise(index));
    }
    let release = "mkdir dist; tar czf dist/app.tar.gz a; cp b dist/app.zip";
    sandbox.shell(&format!("set -eu; export HOME=$PWD; {release}\n{before}\n{}{after}", blocks.concat()))
}

const RECIPES: &str = include_str!("../../docs/recipes.md");

#[test]
fn publish_a_release() {
    follow(RECIPES, "Publish", "", "").exits(0).prints("./app.tar.gz: OK\n./app.zip: OK\napp.zip: OK\n");
}

#[test]
#[ignore = "needs curl"]
fn verify_a_download() {
    let before =
        |file| format!("url=file://$PWD/dist/app.tar.gz; digest=$(b3sum --no-names dist/{file}); rm a");
    follow(RECIPES, "Verify a download", &before("app.tar.gz"), "cat a").exits(0).prints("abc");
    assert_ne!(follow(RECIPES, "Verify a download", &before("app.zip"), "cat a").prints("").status, Some(0));
}

#[test]
#[ignore = "needs minisign"]
fn sign_with_minisign() {
    follow(
        RECIPES,
        "Sign a list with minisign",
        "b3sum a >B3SUMS; minisign -GW -p release.pub -s release.key >/dev/null",
        "",
    )
    .exits(0)
    .prints("a: OK\n");
}

#[test]
#[ignore = "needs GnuPG"]
fn sign_with_gnupg() {
    let before = "b3sum a >B3SUMS; trap 'gpgconf --kill all' EXIT; gpg -q --batch --passphrase '' --quick-generate-key test ed25519";
    follow(RECIPES, "Sign a list with GnuPG", before, "").exits(0).prints("a: OK\n");
}

#[test]
fn audit_an_archive() {
    follow(RECIPES, "Audit", "", "").exits(0).says("40 ok, 0 failed");
}

#[test]
fn keyed_sums() {
    follow(RECIPES, "Keyed", "", "! b3sum -c --status archive.mac").exits(0).prints("");
}

#[test]
#[ignore = "needs GNU Parallel"]
fn shards_merge_into_the_list_of_one_run() {
    follow(
        RECIPES,
        "Spread",
        "echo : >hosts; cp a $'archive/odd\\nname'",
        "b3sum -r archive | cmp - archive.b3",
    )
    .exits(0);
}

#[test]
fn the_disk_image_example() {
    follow(
        include_str!("../../docs/b3tree.md"),
        "A disk image",
        "",
        "test $hash = $(b3sum --no-names disk.img)",
    )
    .exits(0)
    .prints("999424:16384\n");
}
