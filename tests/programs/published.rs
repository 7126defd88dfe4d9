//! The lists that the world publishes, and moving from them to BLAKE3.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Sandbox, noise};

fn shell(script: &str) -> crate::sandbox::Run {
    Sandbox::new().shell(script)
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_commands_agree_with_gnus_and_each_checks_the_others_lists(
        algorithm in select(&["sha256", "sha512", "md5", "sha1", "sha224", "sha384"]),
        flags in subsequence(&["-b", "--tag", "-z"], 0..=3),
        files in proptest::collection::vec(("[a-c *()=\\\\\n\r\t#é]{1,5}", 0..300_000usize), 1..5),
    ) {
        let sandbox = Sandbox::new();
        for (name, len) in files {
            sandbox.write(format!("t/{name}"), noise(len));
        }
        let (flags, ours, theirs) = (flags.join(" "), format!("b3sum -a {algorithm}"), format!("{algorithm}sum"));
        let script = format!(
            "set -e; cd t; {ours} {flags} -- * >../ours; {theirs} {flags} -- * | cmp - ../ours
            {theirs} {flags} -- * | {ours} -c {zero}; {ours} {lines} -- * | {theirs} -c --strict",
            zero = if flags.contains("-z") { "-z" } else { "" },
            lines = flags.replace("-z", ""),
        );
        sandbox.shell(&script).exits(0);
    }
}

#[test]
#[ignore = "needs Debian"]
fn the_lists_that_debian_installs_check_from_the_root() {
    shell("b3sum -C / -c /var/lib/dpkg/info/{hostname,grep}*.md5sums --ignore-missing | grep -c 'bin/[hg][a-z]*: OK'")
        .exits(0)
        .prints("2\n")
        .says("tampering");
}

#[test]
fn a_tag_comes_before_a_header_then_a_flag_then_the_name() {
    let lines = "{ sha224sum --tag a; b3sum -a blake2s b; echo '# SHA-384'; sha384sum key; echo '# sha512 hash'; sha512sum c; }";
    shell(&format!("cp a c; {lines} >x.sha256; b3sum -c x.sha256 -a blake2s"))
        .exits(0)
        .prints("a: OK\nb: OK\nkey: OK\nc: OK\n");
    shell("sha256sum a >SHA256SUMS; b3sum -c SHA256SUMS; b3sum -c SHA256SUMS -a blake3")
        .exits(1)
        .prints("a: OK\na: FAILED\n");
}

#[test]
fn an_untagged_line_passes_under_any_of_its_candidates() {
    let algorithms = "--json | grep -o 'algorithm\":\"[a-z0-9]*' | cut -c13- | xargs";
    for name in ["SHA256SUMS", "checksums.txt", "MD5SUMS"] {
        shell(&format!(
            "{{ sha256sum a; b3sum b; b2sum key; sha512sum a; }} >{name}; b3sum -c {name} {algorithms}"
        ))
        .exits(0)
        .prints("sha256 blake3 blake2b sha512\n");
    }
    shell("{ echo '# md5'; b3sum -a blake2s a; } | b3sum -c -a blake2s").exits(0);
    // A file that differs is shown under the algorithm of those that matched.
    shell(&format!("sha256sum a b >sums; cp a b; b3sum -c sums {algorithms}")).prints("sha256 sha256\n");
    shell("sha256sum a | cut -c-64 >a.sha256.txt; b3sum -c a.sha256.txt").exits(0).prints("a: OK\n");
    shell("mkdir t; cp a t; b3sum -a sha256 --dirhash t >sums; b3sum -c sums && b3sum --dirhash t --expect $(cut -c-64 sums)")
        .exits(0);
    for input in ["a", "<a", "<(cat a)", "a --tee copy"] {
        shell(&format!("b3sum --expect $(sha256sum <a | cut -c-64) {input}")).exits(0);
        shell(&format!("b3sum --expect $(sha256sum <b | cut -c-64) {input}")).exits(1).says("by SHA-256");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_wrong_guess_costs_one_more_read_of_one_file() {
    let opens = |list: &str| {
        let files = "mkdir t; for n in $(seq 300); do echo $n >t/f$n; done";
        let trace =
            "strace -f -o trace -e trace=openat b3sum -c sums --status; grep -c '\"[t/]*f[0-9]*\"' trace";
        shell(&format!("{files}; {list} >sums; {trace}")).text().trim().parse::<u32>().unwrap()
    };
    let usual = opens("b3sum t/*");
    assert!((300..310).contains(&usual) && opens("sha512sum t/*") <= usual + 1);
    assert!(opens("sha512sum t/* | tr 0-9 1-90 | cut -c-130 | paste -d '' - <(ls t/*)") <= 2 * usual);
}

#[test]
fn a_new_list_has_the_algorithm_of_its_name() {
    shell("b3sum -a B2 a -o y.b2 && b2sum -c y.b2 --quiet").exits(0);
    shell("b3sum a b -o SHA512SUMS && sha512sum a b | cmp - SHA512SUMS").exits(0);
    shell("md5sum a b | b3sum -c -a md5 --convert new.sha256 -q && sha256sum a b | cmp - new.sha256")
        .exits(0);
    shell("b3sum a -a sha-1 -o x.sha256").exits(2).says("the name x.sha256 says SHA-256");
}

#[test]
fn a_lesser_line_is_passed_over_unless_it_is_asked_for() {
    let wrong_and_right = "(b3sum -a sha256 --tag b | sed 's/(b)/(a)/'; b3sum --tag a) | tee L >SHA256SUMS";
    shell(&format!("{wrong_and_right}; b3sum -c L && b3sum -c SHA256SUMS"))
        .exits(1)
        .prints("a: OK\na: FAILED\na: OK\n");
    let list = "{ md5sum --tag b | tr b a; sha256sum --tag a b; b3sum --tag b; } >list";
    shell(&format!("{list}; b3sum -c list"))
        .exits(0)
        .prints("a: OK\nb: OK\n")
        .says("passed over 2 of the lines");
    shell(&format!("{list}; b3sum -c list -a sha256")).exits(0).prints("a: OK\nb: OK\nb: OK\n");
    shell(&format!("{list}; b3sum -c list -a md5")).exits(1).prints("a: FAILED\na: OK\nb: OK\n");
}

#[test]
fn a_broken_algorithm_must_be_asked_for_and_a_key_is_never_bypassed() {
    for list in ["md5sum --tag a", "{ echo '# md5'; md5sum a; }", "md5sum a"] {
        shell(&format!("{list} | b3sum -c")).exits(1).prints("").says("use -a md5");
        shell(&format!("{list} | b3sum -c -a md5")).exits(0).says("not tampering");
    }
    shell("sha1sum --tag a >SHA256SUMS; b3sum -c SHA256SUMS --only a").exits(1).says("-a sha1");
    for list in ["sha256sum --tag a", "sha256sum a", "b3sum a"] {
        shell(&format!("{list} >SHA256SUMS; b3sum -c SHA256SUMS --key-file key")).exits(1);
    }
}

#[test]
fn a_hint_at_another_algorithm_is_proved() {
    for flags in ["-a blake2s", "-a blake2bp", "-a blake2b -l 20", "-a blake256"] {
        shell(&format!("b3sum {flags} a b >sums; b3sum -c sums")).exits(1).says(&format!("use {flags}\n"));
        shell(&format!("b3sum {flags} a b >sums; cp key a; b3sum -c sums")).exits(1).does_not_say("hint");
    }
}

#[test]
fn expect_takes_an_algorithm_with_the_digest() {
    let md5 = "900150983cd24fb0d6963f7d28e17f72";
    Sandbox::new().run(&format!("b3sum --expect MD5:{md5} a")).exits(0).prints("a: OK\n").says("tampering");
    for flags in
        [format!("--expect {md5}"), format!("--expect md4:{md5}"), format!("--expect md5:{md5} -a sha1")]
    {
        Sandbox::new().run(&format!("b3sum {flags} a")).exits(2);
    }
}

#[test]
fn a_file_gets_a_new_line_only_if_all_its_old_ones_verify() {
    let list = "{ sha256sum --tag a b; sha512sum --tag a | tr '(' '[' | sed 's/.a/(b/'; } >old";
    shell(&format!("{list}; b3sum -c old --convert new --status; cat new.partial; test ! -e new"))
        .exits(0)
        .prints("@  a\n");
    shell("{ sha256sum --tag a; sha512sum --tag a; } | b3sum -c --convert new --quiet && cat new")
        .exits(0)
        .prints("@  a\n");
    let keyed = "b3sum --key-file key";
    shell(&format!("{keyed} -a blake2b --tag a | {keyed} -c --convert new && {keyed} -c new")).exits(0);
}

#[test]
fn converting_destroys_no_input() {
    for (new, status) in [("old.md5", 2), ("b", 1)] {
        let script = format!(
            "md5sum a b >old.md5; b3sum -c old.md5 --convert {new} --quiet; echo $?; md5sum -c --quiet old.md5"
        );
        shell(&script).exits(0).prints(&format!("{status}\n"));
    }
    shell("b3sum a | b3sum -c --convert new --ignore-missing").exits(2);
}

#[test]
fn a_copy_appears_only_when_it_is_whole_and_right() {
    let sandbox = Sandbox::new();
    sandbox.pipe("abc", "b3sum --tee copy").exits(0).prints("@  -\n");
    sandbox.pipe("abd", "b3sum --tee copy --expect @").exits(1).prints("-: FAILED\n");
    sandbox.run("b3sum nope --tee copy").exits(1).says("nope: ");
    assert_eq!(sandbox.read("copy"), b"abc");
    for line in
        ["b3sum a --tee ./a", "b3sum --tee a <a", "b3sum a --key-file key --tee key", "b3sum a --tee -"]
    {
        sandbox.shell(line).exits(2);
    }
    sandbox.shell("b3sum a --tee /dev/full").exits(1).prints("").says("cannot write /dev/full");
    let direct = "b3sum --expect $(b3sum --no-names a) --status --tee /dev/fd/3 3>&1 >/dev/null";
    sandbox.shell(&format!("{direct} a; {direct} b")).exits(1).prints("abc");
}

#[test]
fn a_line_that_may_be_blake3_is_never_passed_over_unread() {
    let wrong = "b3sum b | sed 's/b$/a/'";
    shell(&format!("{{ b3sum --tag a; {wrong}; }} >SHA256SUMS; b3sum -c SHA256SUMS"))
        .exits(1)
        .prints("a: OK\na: FAILED\n");
    shell(&format!("{{ b3sum a; echo '# md5'; {wrong}; b3sum b; }} | b3sum -c")).exits(1);
    shell("{ b3sum a b; b3sum --tag a; } >SHA256SUMS; b3sum -c SHA256SUMS")
        .exits(0)
        .prints("a: OK\nb: OK\na: OK\n");
    shell("{ echo '# sha256'; sha256sum a b; b3sum --tag a b; } | b3sum -c")
        .exits(0)
        .prints("a: OK\nb: OK\n");
}

#[test]
fn every_entry_for_a_selected_file_must_match() {
    shell("mkdir d e; cp a d/x; cp b e/x; cp a x; { b3sum d/x; sha256sum --tag e/x; } | b3sum -c --only x")
        .exits(1);
    shell("b3sum a >one; sha256sum a >two; b3sum -c one two --only a").exits(0).prints("a: OK\na: OK\n");
    shell("b3sum a | tee B3SUMS >SHA256SUMS; b3sum -c B3SUMS SHA256SUMS --only a").exits(0).prints("a: OK\n");
    shell("b3sum a >B3SUMS; b3sum b | sed 's/b$/a/' >SHA256SUMS; b3sum -c B3SUMS SHA256SUMS --only a")
        .exits(1);
}

#[test]
fn a_conversion_that_fails_spares_a_file_named_as_its_partial_list() {
    for script in [
        "cp a new.partial; { md5sum --tag new.partial; sha256sum --tag b; } | b3sum -c --convert new",
        "sha256sum a b >SHA256SUMS; mv a new.partial; b3sum -c SHA256SUMS --audit . --convert new",
    ] {
        let sandbox = Sandbox::new();
        sandbox.shell(script).exits(1);
        assert_eq!(sandbox.read("new.partial"), b"abc");
    }
}

#[test]
fn a_file_named_dash_is_converted_as_a_file() {
    shell("cp a ./-; sha256sum <a >SHA256SUMS; b3sum -cr SHA256SUMS --convert new --quiet; cat new")
        .prints("@  ./-\n");
}

#[test]
fn a_search_for_lists_says_what_it_passed_over() {
    shell("mkdir d; ln -s a d/link; cp a d; b3sum a >d/B3SUMS; b3sum -cr d")
        .exits(0)
        .says("passed over 1 symbolic link");
}

#[test]
fn a_line_in_another_of_shasums_modes_is_malformed() {
    let sandbox = Sandbox::new();
    sandbox.write("t/a", "abc").write("t/x", "abc");
    for mark in ['U', '^'] {
        let list = format!("@  a\n@ {mark}x\n");
        sandbox.check(&list, "-C t --ignore-missing").exits(1).says("list:2: shasum");
        sandbox.shell("cp list t/B3SUMS; b3sum -c -r t --ignore-missing").exits(1).says(":2: shasum");
        sandbox.check(&format!("@  a\n@  {mark}x\n@ {mark}gone\n"), "-C t --ignore-missing").exits(0);
        sandbox.write(format!("t/{mark}x"), "abc").check(&list, "-C t").exits(0);
    }
}
