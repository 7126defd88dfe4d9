use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{A, KEY, Sandbox, WRONG, hex, noise};

#[test]
fn each_file_gets_its_line_and_the_failures_are_counted() {
    let sandbox = Sandbox::new();
    let list = "@  a\n@  b\nnot a line\n@  nope\n";
    let run = sandbox
        .check(list, "")
        .exits(1)
        .says("b3sum: list:3: Invalid check line format")
        .says("b3sum: WARNING: 3 computed checksums did NOT match\n");
    assert!(run.text().starts_with("a: OK\nb: FAILED\nnope: FAILED ("));
    sandbox.check(list, "--quiet --ignore-missing").exits(1).prints("b: FAILED\n");
    sandbox.check("@  a\n@  b\n", "--status").exits(1).prints("").says_only("");
    sandbox.check("@  a\n@  nope\n", "--ignore-missing --strict").exits(0).prints("a: OK\n").says_only("");
}

#[test]
fn a_run_that_verified_nothing_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("good", format!("{A}  a\n"));
    sandbox.check("# only this\n", "good").exits(1).prints("a: OK\n").says("list: no properly formatted");
    sandbox.check("@  nope\n", "--ignore-missing good").exits(1).says("list: no file was verified");
    sandbox.run("b3sum -c nope good").exits(1).prints("a: OK\n").says("b3sum: nope: ");
    sandbox.run("b3sum -c --files-from -").exits(1).says("no list");
    sandbox.pipe(format!("{A}  -\n"), "b3sum -c").exits(1);
}

#[test]
fn three_malformed_lines_from_stdin_read_as_upstreams() {
    let lines = [
        ("@  a\0", "Null character in path"),
        ("@  \u{fffd}", "Unicode replacement character in path"),
        ("\\@  \\q", "Invalid backslash escape"),
    ];
    for (line, message) in lines {
        let stderr = format!("b3sum: {message}\nb3sum: WARNING: 1 computed checksum did NOT match\n");
        Sandbox::new().pipe(line.replace('@', A), "b3sum -c").exits(1).prints("").says_only(&stderr);
        Sandbox::new()
            .pipe(line.replace('@', A), "b3sum -cw")
            .exits(1)
            .says(&format!("b3sum: -:1: {message}\n"));
    }
}

#[test]
fn a_short_digest_must_be_asked_for() {
    let (sandbox, short) = (Sandbox::new(), &A[..62]);
    for list in [format!("{short}  a"), format!("BLAKE3 (a) = {short}"), format!("BLAKE3-248 (a) = {short}")]
    {
        sandbox.check(&list, "").exits(1).prints("").says("-l 31");
        sandbox.check(&list, "-l 31").exits(0);
    }
    sandbox.check("@  a", "-l 31").exits(1).prints("");
    sandbox.check("  a", "-l 0").exits(1).prints("");
    for (len, status) in [(15, 1), (16, 0)] {
        sandbox
            .pipe(sandbox.run(&format!("b3sum -a blake2s --tag -l {len} a")).stdout, "b3sum -c")
            .exits(status);
    }
}

#[test]
fn with_a_key_no_line_is_checked_without_it() {
    let sandbox = Sandbox::new();
    sandbox.check(&format!("{}  a", blake3::keyed_hash(KEY, b"abc")), "--key-file key").exits(0);
    sandbox.check("@  a", "--key-file key").exits(1).prints("a: FAILED\n");
    sandbox
        .check(&sandbox.run("b3sum -a blake256 --tag a").text(), "--key-file key")
        .exits(1)
        .prints("")
        .says("no keyed mode");
    sandbox
        .check(&sandbox.run("b3sum -a blake2b --tag a").text(), "--derive-key c")
        .exits(1)
        .prints("")
        .says("no key derivation");
}

#[test]
fn a_name_is_respelled_only_if_there_is_no_such_file() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a", "abc").check("@  a \t\n@  d\\a \n", "").exits(0);
    if cfg!(unix) {
        sandbox.check("@  a \n@  d\\a\n", "").exits(0).prints("a: OK\nd/a: OK\n");
        sandbox.check("\\@  d\\\\a\n", "").exits(1);
        sandbox
            .write("a ", "other")
            .write("d\\a", "other")
            .check("@  a \n@  d\\a\n", "")
            .exits(1)
            .prints("a : FAILED\nd\\a: FAILED\n");
    }
}

#[test]
fn a_foreign_line_needs_one_of_ours_within_reach() {
    let sandbox = Sandbox::new();
    for (gap, status) in [(4095, 0), (4096, 1)] {
        let (foreign, filler) =
            (format!("SM3 (a) = {WRONG}\n"), format!("{}  b\n", blake3::hash(b"xyz")).repeat(gap));
        sandbox.check(&format!("{foreign}{filler}@  a\n"), "--quiet").exits(status);
        sandbox.check(&format!("@  a\n{filler}{foreign}"), "--quiet").exits(status);
    }
    sandbox.check(&format!("SM3 (b) = {WRONG}\n@  a\n"), "").exits(1).says("list:1: b: SM3");
    sandbox.check(&format!("MD5 (gone) = {}\n@  gone\n@  a\n", &WRONG[..32]), "--ignore-missing").exits(0);
}

#[test]
fn hints_name_the_plain_causes() {
    let sandbox = Sandbox::new();
    sandbox.check(&sandbox.run("b3sum -a blake2s a").text(), "").exits(1).says("-a blake2s");
    sandbox.check("@  dist/a", "").exits(1).says("--only a");
    sandbox.check("@  a\0@  a\0", "").exits(1).says("add -z");
    sandbox
        .run(&format!("b3sum --expect {} a", blake2s_simd::blake2s(b"abc").to_hex()))
        .exits(1)
        .says("-a blake2s");
    sandbox.check("@  a", "--key-file b --status").exits(1).says("key is 32 bytes, not 3");
    let download = sandbox
        .write("app.tgz", noise(500_000))
        .run("b3sum -c app.tgz")
        .exits(1)
        .says("app.tgz is no sum list");
    assert!(download.stderr.lines().count() < 30);
}

#[test]
fn only_picks_one_entry_or_fails() {
    let sandbox = Sandbox::new();
    sandbox.check(&format!("{WRONG}  old/a\n@  ./a\n{WRONG}  b\n"), "--only a").exits(0).prints("a: OK\n");
    sandbox.check("@ *dist\\a\r\n@  other/a\n", "--only a").exits(0).prints("a: OK\n");
    sandbox.check(&format!("@  new/a\n{WRONG}  old/a\n"), "--only a").exits(1).prints("").says("differ");
    sandbox.check("@  a\n", "--only a --only b").exits(1).prints("a: OK\n").says("b: no entry");
    assert!(!sandbox.check("@  a\nnot a line\n", "--only a").exits(1).stderr.contains("hint"));
    sandbox
        .write("empty", "")
        .check("@  a\n", "empty --only a")
        .exits(1)
        .says("empty: no properly formatted");
    assert!(
        sandbox
            .check("@  a\n", "--only b --json")
            .exits(1)
            .text()
            .contains(r#""path":"b","status":"failed""#)
    );
    sandbox.check(&format!("SM3 (a) = {WRONG}\n"), "--only a").exits(1).says("SM3");
}

#[test]
fn a_sidecar_names_the_file_beside_it_or_in_the_chosen_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("dl/x", "abc").write("dl/x.b3", A).run("b3sum -c dl/x.b3").exits(0).prints("dl/x: OK\n");
    sandbox.run("b3sum -C dl -c dl/x.b3").exits(0).prints("x: OK\n");
    if cfg!(unix) {
        sandbox.check("@    \n", "").exits(1).says("only blanks follow");
    }
}

#[test]
fn json_has_a_status_for_every_line() {
    let run = Sandbox::new().write("d/x", "").check("@  a\n@  b\n@  nope\n@  d\n?\n", "--json").exits(1);
    let objects: Vec<serde_json::Value> =
        run.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        objects.iter().map(|object| object["status"].as_str().unwrap()).collect::<Vec<_>>(),
        ["ok", "failed", "missing", "unreadable", "malformed"]
    );
    assert!(
        objects[0]["digest"] == A
            && objects[1]["expected"] == A
            && objects[1..].iter().all(|object| object["error"].is_string())
    );
}

#[test]
fn expect_compares_one_input() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("b3sum --expect \t{}\n a", A.to_uppercase()))
        .exits(0)
        .prints("a: OK\n")
        .says_only("");
    sandbox
        .pipe("abd", "b3sum --expect @")
        .exits(1)
        .prints("-: FAILED\n")
        .says(A)
        .says(&blake3::hash(b"abd").to_string());
    sandbox.run("b3sum --expect @ --status nope").exits(1).prints("");
    for digest in ["", "6437", &A[1..], "not-a-digest"] {
        sandbox.run(&format!("b3sum --expect={digest} a")).exits(2).says("digest");
    }
    sandbox.run("b3sum --expect 6437 -l 2 a").exits(0);
}

#[test]
fn passthrough_releases_all_or_nothing() {
    let (sandbox, content) = (Sandbox::new(), noise(5_000_000));
    let line = format!("b3sum --passthrough --expect {}", blake3::hash(&content));
    assert!(sandbox.pipe(&content, &line).exits(0).says_only("").stdout == content);
    sandbox.pipe(&content[1..], &line).exits(1).prints("").says("FAILED");
}

/// Each holds the entry for `b`, whose digest is `$`, among entries that are right.
const FORMS: [&str; 11] = [
    "@  a~$  b~",
    "$ *b~@ *a",
    "  $\tb  ~# comment~@ a",
    "BLAKE3 (a) = @~blake3-256(b)= $~",
    "\\$  b~@  a~",
    "@  a~\u{feff}$  b~",
    "%  b~$  b~%  b~",
    "SM3 (b) = @~$  b~@  a",
    "# SHA512 HASH~@@  b~# BLAKE3 HASH~$  b~",
    "-----BEGIN PGP SIGNED MESSAGE-----~Hash: SHA256~~@  a~- $  b~-----BEGIN PGP SIGNATURE-----~~AAAA~-----END PGP SIGNATURE-----~",
    "$~",
];

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_wrong_digest_never_exits_0_in_any_form(
        form in select(&FORMS),
        (line_end, text_form) in (select(&["\n", "\r\n", "\r"]), 0..3),
        (bit, digest_form) in (any::<Index>(), 0..3),
        flag in select(&["-c", "--quiet", "--status", "--ignore-missing", "--json", "--only=b"]),
    ) {
        let (sandbox, right) = (Sandbox::new(), *blake3::hash(b"xyz").as_bytes());
        let mut wrong = right;
        wrong[bit.index(32)] ^= 1 << bit.index(8);
        for (digest, status) in [(right, 0), (wrong, 1)] {
            let digest = [hex(&digest), hex(&digest).to_uppercase(), data_encoding::BASE64.encode(&digest)][digest_form as usize].clone();
            let text = form.replace('~', line_end).replace('@', A).replace('%', &hex(&right)).replace('$', &digest);
            let list = match text_form {
                0 => text.into_bytes(),
                1 => format!("\u{feff}{text}").into_bytes(),
                _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            };
            sandbox.write("b.b3", list).run(&format!("b3sum -c b.b3 {flag}")).exits(status);
        }
    }
}

#[test]
fn a_prefix_is_taken_off_every_name_and_one_without_it_fails() {
    let sandbox = Sandbox::new();
    sandbox
        .check("@  /home/u/a\n@ *\\home\\u\\a\r\n", "--strip-prefix /home/u/")
        .exits(0)
        .prints("a: OK\na: OK\n");
    sandbox
        .check("@  t/a\n@  a\n", "--strip-prefix t")
        .exits(1)
        .prints("a: OK\n")
        .says("a: the name is not in");
    sandbox.write("-", "abc").check("@  t/-\n", "--strip-prefix t").exits(0);
}

#[test]
fn accents_are_tried_in_the_other_normal_form_for_each_component() {
    let sandbox = Sandbox::new();
    let list = "@  cafe\u{301}/noël\n";
    sandbox.write("café/noe\u{308}l", "abc").check(list, "").exits(0);
    sandbox.check(list, "--only café/noe\u{308}l").exits(0);
    sandbox.write("café/noe\u{308}l", "abd").check(&format!("{list}@  a\n"), "--ignore-missing").exits(1);
}

#[test]
fn only_prefers_the_name_as_written() {
    Sandbox::new().check(&format!("{WRONG}  a \n@  a\n"), "--only a").exits(0).prints("a: OK\n");
}

#[test]
fn a_tagged_line_that_disagrees_does_not_yield_to_an_untagged_one() {
    let (sandbox, wrong) = (Sandbox::new(), crate::sandbox::WRONG);
    sandbox.check(&format!("SHA256 (a) = {wrong}\n@  a\n"), "").exits(1).prints("a: FAILED\na: OK\n");
    sandbox.check(&format!("MD5 (a) = {}\n@  a\n", &wrong[32..]), "").exits(0).prints("a: OK\n");
}
