//! `--dirhash` and `--gitignore`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Sandbox, hex, noise};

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

#[test]
fn a_folder_whose_rules_cannot_be_read_is_not_listed() {
    let script =
        "mkdir -p t/u; cp a t; cp a t/u/secret; truncate -s 1T t/u/.gitignore; b3sum -r t --gitignore";
    Sandbox::new().shell(script).exits(1).prints("@  t/a\n").says("t/u: .gitignore: it is over 16 MiB");
}

#[test]
#[ignore = "needs git"]
fn gitignore_agrees_with_git_on_odd_patterns() {
    const NAMES: &str = "a/a,a/b/a,a/b/b,a/ ,ab/b,ab/a/b,b,ba,A, ,\t,b ,$b,!,#,\\,b\\,*,[,],[b,-,^,é,\x0c,\r";
    const PIECES: &str = "a,b,ab,/,/,*,*,**,?,[,],!,^,-,\\, ,\t,$,#,\r,\0,\x0c,é,\u{feff},[a-b],[!a],[]],[b-a],[a-],\
        [\\]],[/],[[:,:],[[:space:]],[[:blank:]],[[:punct:]],[[:upper:]],[[:nope:]]";
    let (sandbox, pieces) = (Sandbox::new(), Vec::from_iter(PIECES.split(',')));
    let generated = noise(2000);
    let generated = generated.chunks(5).map(|dice| {
        let piece = |&die: &u8| pieces[usize::from(die) % pieces.len()];
        dice[1..=1 + usize::from(dice[0]) % 4].iter().map(piece).collect::<String>()
    });
    // Releases of git disagree on `**` after plain text, as in `a**/b`.
    let patterns: Vec<_> = pieces.iter().map(|&piece| piece.into()).chain(generated).collect();
    let is_settled = |pattern: &&String| pattern.split('/').all(|part| part == "**" || !part.ends_with("**"));
    for (index, pattern) in patterns.iter().filter(is_settled).enumerate() {
        let rules = if index % 4 == 3 { format!("*\n!*/\n!{pattern}") } else { pattern.clone() };
        sandbox.write(format!("t/{index} {}/.gitignore", hex(pattern.as_bytes())), rules);
        for name in NAMES.split(',') {
            sandbox.write(format!("t/{index} {}/{name}", hex(pattern.as_bytes())), "");
        }
    }
    let script = "cd t; git init -q; diff -a <(b3sum -rz . --gitignore | cut -z -c69- | tr '\\0' '\\n') \
        <(git ls-files -z --others --exclude-per-directory=.gitignore | tr '\\0' '\\n')";
    sandbox.shell(script).prints("").says_only("").exits(0);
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
