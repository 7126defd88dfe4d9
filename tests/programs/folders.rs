//! `--dirhash` and `--gitignore`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::Sandbox;

const FOLDER: &str =
    "mkdir -p t/d t/e; cp a t/d/f; cp a t/d.sh; cp b t/e.txt; chmod +x t/d.sh; ln -s abc t/link";

#[test]
fn the_manifest_is_as_it_is_specified() {
    let manifest = include_bytes!("../fixtures/version-1.manifest");
    assert!(
        Sandbox::new().shell(&format!("{FOLDER}; b3sum --dirhash --manifest t/")).exits(0).stdout == manifest
    );
    let digest = blake3::hash(manifest);
    Sandbox::new()
        .shell(&format!("{FOLDER}; b3sum --dirhash t ./t/"))
        .exits(0)
        .prints(&format!("{digest}  t/\n{digest}  ./t/\n"));
}

#[test]
fn a_listed_folder_fails_on_any_change_but_of_times() {
    let changes = [
        ("touch t/d/f", 0),
        ("rmdir t/e", 1),
        ("chmod -x t/d.sh", 1),
        ("ln -sf x t/link", 1),
        ("mv t/d t/g", 1),
        ("mkfifo t/p", 1),
    ];
    for (change, status) in changes {
        Sandbox::new()
            .shell(&format!("{FOLDER}; b3sum --dirhash t -o list; {change}; b3sum -c list"))
            .exits(status);
    }
    Sandbox::new()
        .shell(&format!("{FOLDER}; b3sum --dirhash t >list; cp a t/d/x; b3sum -c list --exclude d/x"))
        .exits(0);
}

#[test]
fn what_cannot_be_described_gives_nothing() {
    for line in [
        "mkfifo t/z; b3sum --dirhash t",
        "mkfifo t/z; b3sum --dirhash --manifest t",
        "b3sum --dirhash t >t/z",
    ] {
        Sandbox::new().shell(&format!("{FOLDER}; {line}")).exits(1).prints("").says("t/z");
    }
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    #[ignore = "needs git"]
    fn gitignore_agrees_with_git(
        files in vec("([ab]/){0,3}(x|y|ab|x\\.o|#x|!y)", 1..14),
        rules in vec(("([ab]/){0,2}", vec("[!#]?/?((a|b|\\*|\\*\\*)/){0,2}(a|b|x|\\*|\\*\\*|\\?|\\*\\.o|[ax]\\*|\\[a-x\\]|\\\\#x|\\\\!y)/? ?\r?", 1..5)), 1..4),
    ) {
        let sandbox = Sandbox::new();
        for file in files {
            sandbox.write(format!("t/{file}"), "");
        }
        for (folder, rules) in rules {
            sandbox.write(format!("t/{folder}.gitignore"), rules.join("\n"));
        }
        let git = "git init -q; git ls-files --others --exclude-per-directory=.gitignore";
        let expected = sandbox.shell(&format!("cd t; {git}")).exits(0).text();
        sandbox.shell("b3sum -C t -r . --gitignore | cut -c69-").exits(0).prints(&expected);
    }
}
