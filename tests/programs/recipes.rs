//! Runs the commands that the manual shows, so that they stay true.

use crate::sandbox::{Run, Sandbox, noise};

/// The `sh` blocks under one heading of a page.
fn blocks<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let section =
        page.split("\n## ").find(|section| section.starts_with(heading)).expect("the heading exists");
    let blocks: Vec<_> =
        section.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty(), "no commands under {heading}");
    blocks
}

/// Runs the blocks under a heading, between a set-up and a last check.
fn follow(page: &str, heading: &str, before: &str, after: &str) -> Run {
    run(&format!("{before}\n{}{after}", blocks(page, heading).concat()))
}

/// Runs a script among the files that the pages speak of.
fn run(script: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("disk.img", noise(3 << 20));
    for index in 0..40 {
        sandbox.write(format!("archive/{}/photo {index}", index % 3), noise(index));
    }
    let release = "mkdir dist; tar czf dist/app.tar.gz a; cp b dist/app.zip";
    sandbox.shell(&format!("set -eu; export HOME=$PWD; {release}\n{script}"))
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

    // Unlike `tar`, this takes an empty input, so only the recipe's own `pipefail` can fail it.
    let lenient = format!("{}; set +o pipefail; tar() {{ cat; }}", before("app.zip"));
    follow(RECIPES, "Verify a download", &lenient, "").exits(1).prints("");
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
    let [sign, verify] = blocks(RECIPES, "Sign a list with GnuPG")[..] else { panic!("two blocks") };
    let before = "signer=maker; b3sum a >B3SUMS; trap 'gpgconf --kill all' EXIT
        for name in maker stranger; do gpg -q --batch --passphrase '' --quick-generate-key $name ed25519; done";
    let after = |forgery: &str| run(&format!("{before}\n{sign}{forgery}\necho published\n{verify}"));
    after("").exits(0).prints("published\na: OK\n");
    for forgery in [
        "gpg --store --armor <B3SUMS >B3SUMS.asc",
        "cp B3SUMS B3SUMS.asc",
        "gpg --local-user stranger --clearsign <B3SUMS >B3SUMS.asc",
        "sed 's/^:-/-/' $(grep -lw 'uid *maker' .gnupg/openpgp-revocs.d/*) | gpg -q --import
            gpg --export maker >release.gpg",
        r#"sed -i "s/.*  a$/$(b3sum b)/" B3SUMS.asc"#,
    ] {
        assert_ne!(after(forgery).prints("published\n").status, Some(0), "{forgery}");
    }
}

#[test]
fn check_a_copy_on_the_stick() {
    let after = "echo >>$stick/archive/0/'photo 0'; b3sum -C $stick -c archive.b3 --no-cache --quiet";
    follow(RECIPES, "Check a copy", "stick=dist", after).exits(1).prints("archive/0/photo 0: FAILED\n");
}

#[test]
#[ignore = "needs curl"]
fn download_a_file_safely() {
    let before = |file| {
        format!("url=file://$PWD/a; digest=$(sha256sum <{file} | cut -c-64); trap 'cat app.tar.gz' EXIT")
    };
    follow(RECIPES, "Download a file", &before("a"), "").exits(0).prints("-: OK\nabc");
    follow(RECIPES, "Download a file", &before("b"), "").exits(1).prints("-: FAILED\n");
}

#[test]
fn move_an_archive_to_blake3() {
    let before = "md5sum archive/*/* >archive.md5";
    follow(RECIPES, "Move an archive", before, "b3sum archive/*/* | cmp - archive.b3").exits(0).prints("");
}

#[test]
fn keep_a_digest_beside_each_file() {
    follow(RECIPES, "Keep a digest", "", "b3sum -c -r archive | wc -l").exits(0).prints("40\n");
}

#[test]
fn keyed_sums() {
    follow(RECIPES, "Keyed", "", "! b3sum -c --status archive.mac").exits(0).prints("");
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

#[test]
fn find_duplicates() {
    follow(RECIPES, "Find dup", "cp a archive/first; cp a archive/second", "")
        .exits(0)
        .prints("@  archive/first\n@  archive/second\n");
}
