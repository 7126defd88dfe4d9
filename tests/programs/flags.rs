//! No flag is dropped: each is acted on, or refused.

use crate::sandbox::{A, Sandbox, WRONG};

#[test]
fn two_values_for_a_flag_that_takes_one_are_refused() {
    let sandbox = Sandbox::new();
    for (line, flag) in [
        ("b3sum -c a -C x -C .", "--directory"),
        (&format!("b3sum --expect {WRONG} --expect @ a"), "--expect"),
        ("b3sum a --tee x --tee y", "--tee"),
        ("b3sum a -ox --output=y", "--output"),
        ("b3sum --files-from a --files-from b", "--files-from"),
        ("b3sum -c a --audit x --audit .", "--audit"),
        ("b3sum --key-file a --key-file key a", "--key-file"),
        ("b3tree encode a --outboard x --outboard y", "--outboard"),
        ("b3tree part a --shard 1/2 --shard 2/2", "--shard"),
    ] {
        sandbox.run(line).exits(2).prints("").says(&format!("{flag} takes one value"));
    }
    assert_eq!(sandbox.names(), ["a", "b", "key"]);
}

#[test]
fn a_flag_may_be_repeated_where_nothing_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.run("b3sum -C . -C . -a blake3 -a BLAKE3 a").exits(0).prints("@  a\n");
    sandbox.run("b3tree encode a --outboard x --outboard x --num-threads 1 --num-threads 2").exits(0);
    let last_wins = "-l 1 -l 2 --seek 9 --seek 1 --num-threads 1 --num-threads 2 --progress --progress=never";
    sandbox.run(&format!("b3sum {last_wins} --no-names --no-names a")).prints(&format!("{}\n", &A[2..6]));
    assert_eq!(sandbox.run("b3sum --derive-key x --derive-key y a"), sandbox.run("b3sum --derive-key y a"));
}

#[test]
fn a_mode_refuses_the_flags_that_it_has_no_use_for() {
    let sandbox = Sandbox::new();
    for (mode, flags) in [
        ("-c a", "--base64,--text,--tee x,--sidecar,--dirhash,--diff,--prune"),
        ("--expect @ a", "--base64,--text,--follow,--output x,--strip-prefix x"),
        ("--tee x a", "--status,--gitignore,--sidecar"),
        ("--sidecar a", "--zero,--json,--output x,--status"),
        ("--dirhash .", "--files-from a,--tee x,--status"),
        ("--dirhash --manifest .", "--text,--base64,--json"),
        ("--update x .", "--no-names,--output y,--ignore-missing,--tee y"),
        ("--diff a b", "--seek 1,--salt 00,--tree,--base64,--progress"),
        ("--self-test", "--algorithm md5,--length 1,--directory .,--tag,--derive-key c,--benchmark"),
        ("--benchmark", "--num-threads 2,--length 1,--tree,--no-cache,--zero,--tee x"),
    ] {
        for flag in flags.split(',') {
            let refusal = format!("{} cannot be used with", flag.split(' ').next().unwrap());
            sandbox.run(&format!("b3sum {mode} {flag}")).exits(2).prints("").says(&refusal);
        }
    }
    sandbox
        .run("b3sum -L a")
        .exits(2)
        .says("--follow needs --recursive or --check or --update or --diff or --dirhash\n");
    assert_eq!(sandbox.names(), ["a", "b", "key"]);
}

#[test]
fn one_flag_can_give_a_use_to_another() {
    let sandbox = Sandbox::new();
    assert!(sandbox.check("@  a\n", "--json --base64").exits(0).text().contains("ZDezrDhG"));
    sandbox.check("@  a\n", "--convert new --base64").exits(0);
    assert!(sandbox.read("new").starts_with(b"ZDezrDhG"));
}

#[test]
fn a_quiet_self_test_prints_only_failures() {
    Sandbox::new().run("b3sum --self-test --quiet").exits(0).prints("");
}

#[test]
fn a_check_passes_over_what_is_excluded() {
    let sandbox = Sandbox::new();
    sandbox.write("t/u/a", "abc").write("t/u/cache/x", "changed");
    let list = "@  t/u/a\n@  t/u/cache/x\n";
    for flags in ["--exclude x", "--exclude cache", "--exclude cache --exclude t --audit t/u"] {
        sandbox.check(list, flags).exits(0).prints("t/u/a: OK\n").says("left 1 of the entries unchecked");
    }
    sandbox.check(list, "--exclude t --quiet").exits(1).says("left 2 of the entries unchecked");
}
