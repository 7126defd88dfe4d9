//! Nothing is dropped on the way to a pass.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, WRONG, hex};
use crate::signify::Key;

const MAKER: Key = Key(1);
const STRANGER: Key = Key(2);
const ARMOURED_KEY: &str = include_str!("../fixtures/keys/revoked.asc");

fn sha256(content: &str) -> String {
    hex(&Sha256::digest(content))
}

/// Lines about `app`, which has rotted from `abc` to `abd`, and about `other`, which is whole.
fn lines() -> impl Strategy<Value = String> {
    let (rotted, other) = (sha256("abd"), sha256("xyz"));
    let line = select(vec![
        format!("{rotted}  app"),
        format!("{rotted}  dist/app"),
        format!("SHA256 (app) = {rotted}"),
        format!("{}  app", blake3::hash(b"abd")),
        format!("BLAKE3 (app) = {}", blake3::hash(b"abd")),
        format!("BLAKE3 (app) = {}", &blake3::hash(b"abd").to_hex()[..8]),
        format!("{other}  other"),
        rotted,
        "# SHA256".into(),
        "Get app from our site.".into(),
        "untrusted comment: x".into(),
        "-----BEGIN PGP SIGNED MESSAGE-----".into(),
        "-----BEGIN PGP SIGNATURE-----".into(),
        "-----END PGP SIGNATURE-----".into(),
        "-----BEGIN SSH SIGNATURE-----".into(),
        String::new(),
    ]);
    vec(line, 0..4).prop_map(|lines| lines.into_iter().map(|line| line + "\n").collect())
}

fn mangled(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    (text, 0..8, any::<Index>()).prop_map(|(text, harm, place)| {
        let mut bytes = text.into_bytes();
        let at = place.index(bytes.len() + 1);
        match (harm, bytes.get_mut(at)) {
            (0, Some(byte)) => *byte ^= 1,
            (1, _) => bytes.truncate(at),
            _ => {}
        }
        bytes
    })
}

/// A file that someone has put beside the list, and perhaps a signature of it.
fn addition() -> impl Strategy<Value = (String, Vec<u8>, Option<Key>)> {
    let stem = select(&["checksums.txt", "checksums.txt", "SHA256SUMS", "app.sha256", "app", "notes"][..]);
    let ending = select(&["", "", ".asc", ".sig", ".asc.asc", ".sig.sig", ".gpg", ".txt", ".1"][..]);
    let signer = || proptest::option::of(select(&[MAKER, STRANGER][..]));
    let text = (lines(), signer()).prop_map(|(text, key)| key.map_or(text.clone(), |key| key.embed(&text)));
    ((stem, ending).prop_map(|(stem, ending)| format!("{stem}{ending}")), mangled(text), signer())
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_that_is_added_lets_a_failed_file_pass(
        is_embedded in any::<bool>(),
        around in (lines(), lines()),
        additions in vec(addition(), 0..5),
        more_keys in mangled(select(vec![String::new(), STRANGER.public(), ARMOURED_KEY.into()])),
    ) {
        let sandbox = Sandbox::new();
        for (name, content, signer) in &additions {
            sandbox.write(format!("d/{name}"), content).write("given", signer.unwrap_or(MAKER).sign(content));
            signer.inspect(|key| _ = sandbox.write(format!("d/{name}.sig"), key.sign(content)));
        }
        let text = format!("{}\nSHA256 (app) = {}\n{}  other\n{}", around.0, sha256("abc"), sha256("xyz"), around.1);
        let list = if is_embedded { "d/checksums.txt.sig" } else { "d/checksums.txt" };
        sandbox.write("d/checksums.txt.sig", MAKER.sign(&text));
        sandbox.write(list, if is_embedded { MAKER.embed(&text) } else { text.clone() });
        sandbox.write("d/app", "abd").write("d/other", "xyz");
        sandbox.write("keys", [MAKER.public().into_bytes(), more_keys].concat());

        // The one rule that lets it pass: a SHA-2 line yields to a BLAKE line of its own list.
        let is_covered = text.contains(&format!("BLAKE3 (app) = {}", blake3::hash(b"abd")));
        let modes = ["-c -r d".into(), "--verify d/app".into(), format!("-c {list} -C d"), format!("-c {list} --only d/app")];
        for mode in modes.iter().filter(|_| !is_covered) {
            for trust in ["", " --signed-by keys", " --signed-by keys --signature given"] {
                let run = sandbox.run(&format!("b3sum {mode}{trust}"));
                prop_assert_eq!(run.status, Some(1), "{}{}: {}", mode, trust, run.stderr);
            }
        }
    }
}

/// The files `d/a` and `d/b`, and the key `k.pub`. Also returns a list of the first, and one of both.
fn release() -> (Sandbox, String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("d/a", "abc").write("d/b", "xyz").write("k.pub", MAKER.public());
    let of_a = format!("{}  a\n", sha256("abc"));
    (sandbox, of_a.clone(), format!("{of_a}{}  b\n", sha256("xyz")))
}

#[test]
fn a_search_passes_over_a_plain_list_only_for_its_very_text() {
    let (sandbox, of_a, of_both) = release();
    let search = |flags: &str| sandbox.run(&format!("b3sum -c -r d --signed-by k.pub{flags}"));
    sandbox.write("d/SHA256SUMS", &of_a).write("d/SHA256SUMS.asc", MAKER.embed(&of_a));
    search("").exits(0).prints("d/a: OK\n").says("no list covers 1 of the files");
    search(" --exclude *.asc").exits(1).says("SHA256SUMS: it has no signature");
    sandbox.write("d/SHA256SUMS", &of_both).write("d/SHA256SUMS.sig", MAKER.sign(&of_both)).flip("d/b", 0);
    search("").exits(1).prints("d/a: OK\nd/b: FAILED\nd/a: OK\n");
}

#[test]
fn a_list_is_not_taken_for_a_signature_or_passed_over_as_a_fifo() {
    let (sandbox, of_a, _) = release();
    sandbox.write("d/SHA256SUMS", of_a);
    for name in ["SHA256SUMS.asc", "SHA256SUMS.sig", "SHA256SUMS.gpg"] {
        sandbox.write(format!("d/{name}"), "-----BEGIN PGP SIGNATURE-----\n").run("b3sum -c -r d").exits(0);
        sandbox.write(format!("d/{name}"), format!("{WRONG}  a\n-----BEGIN PGP SIGNATURE-----\n"));
        sandbox.run("b3sum -c -r d").exits(1);
        sandbox.run("b3sum --verify d/a").exits(1);
        sandbox.shell(&format!("rm d/{name}")).exits(0);
    }
    sandbox.shell("mkfifo d/B3SUMS; b3sum -c -r d").exits(1).says("no regular file");
    sandbox.run("b3sum --verify d/a").exits(1).says("B3SUMS");
}

#[test]
fn a_signature_that_is_named_hides_nothing_and_is_never_idle() {
    let (sandbox, of_a, of_both) = release();
    sandbox.write("d/SHA256SUMS", &of_a).write("far", MAKER.sign(&of_a)).write("idle", MAKER.sign(of_both));
    let verify =
        |signature| sandbox.run(&format!("b3sum --verify d/a --signed-by k.pub --signature {signature}"));
    verify("far").exits(0);
    sandbox.write("d/SHA256SUMS.sig", MAKER.sign(&of_a));
    verify("idle").exits(1).says("idle");
    sandbox.run("b3sum -c d/SHA256SUMS -C d --signed-by k.pub --signature idle").exits(1).says("idle");
    sandbox.write("d/checksums.txt", MAKER.embed(&format!("{WRONG}  a\n")));
    verify("far").exits(1).prints("d/a: FAILED\n");
}

#[test]
fn an_algorithm_that_is_asked_for_hides_no_other_list() {
    let (sandbox, of_a, _) = release();
    sandbox.write("d/SHA256SUMS", of_a).write("d/B3SUMS", format!("{WRONG}  a\n"));
    sandbox.run("b3sum --verify d/a -a sha256").exits(1).prints("d/a: FAILED\n");
}

#[test]
fn untagged_digests_of_two_algorithms_agree() {
    let (sandbox, of_a, _) = release();
    sandbox.write("d/checksums.txt", of_a).run("b3sum --verify d/a").exits(0).says("SHA-256");
    sandbox.write("d/hashes.txt", format!("{}  a\n", crate::sandbox::A));
    sandbox.run("b3sum --verify d/a").exits(0).says("SHA-256").says("BLAKE3");
}

#[test]
fn an_entry_of_any_format_after_the_signed_part_fails() {
    let sandbox = Sandbox::new();
    let signed = include_bytes!("../fixtures/keys/list.asc");
    sandbox.write("k", include_bytes!("../fixtures/keys/good.gpg"));
    sandbox.write("x.sfv", [&signed[..], b"b 00000000\n"].concat());
    sandbox.run("b3sum -c x.sfv --signed-by k").exits(1).prints("").says("outside");
}

#[test]
fn a_new_list_leaves_out_the_signatures_of_the_old_one() {
    let (sandbox, ..) = release();
    sandbox.write("d/B3SUMS.sig", MAKER.sign("old")).write("d/B3SUMS.gpg", "no signature");
    sandbox.run("b3sum -C d -r . -o d/B3SUMS -q").exits(0).says("d/B3SUMS.sig is of the old list");
    sandbox.shell("cut -c67- d/B3SUMS").prints("./B3SUMS.gpg\n./a\n./b\n");
}

#[test]
fn a_folders_digest_is_not_written_into_it() {
    let (sandbox, ..) = release();
    for flags in ["d -o d/NEW", ". -C d -o d/NEW", "d --manifest -o d/NEW"] {
        sandbox.run(&format!("b3sum --dirhash {flags}")).exits(1).says("output is in the folder");
    }
    sandbox.shell("b3sum --dirhash d -o d/NEW --exclude NEW && b3sum -c d/NEW --exclude NEW").exits(0);
}

#[test]
fn a_diff_tells_two_algorithms_from_a_change_and_knows_a_listed_folder() {
    let (sandbox, of_a, _) = release();
    sandbox
        .write("SHA256SUMS", of_a)
        .shell("b3sum a >B3SUMS; mkdir top; mv d top; b3sum -C top --dirhash d >L")
        .exits(0);
    sandbox.run("b3sum --diff SHA256SUMS B3SUMS").exits(1).prints("").says("SHA-256").says("BLAKE3");
    sandbox.run("b3sum --diff L top").exits(0);
    sandbox.write("top/d/c", "").run("b3sum --diff L top").exits(1).prints("d/: CHANGED\n");
    sandbox.run("b3sum --diff a b").exits(1).says("folders and lists");
}

#[test]
fn a_hint_never_leads_from_the_copy_to_the_original() {
    let (sandbox, ..) = release();
    sandbox.shell("cp -a d copy; b3sum -r d -o L").exits(0);
    sandbox.flip("copy/a", 0);
    sandbox.run("b3sum -c L -C copy").exits(1).says("--strip-prefix d").does_not_say("-C");
    sandbox.run("b3sum -c L -C copy --strip-prefix d").exits(1).prints("a: FAILED\nb: OK\n");
}

#[test]
fn the_copy_of_a_list_is_not_new_to_the_audit_of_a_copy() {
    let (sandbox, ..) = release();
    sandbox.shell("touch -d 2020-01-01 d/*; b3sum -C d --update d/L . -q; cp -a d copy").exits(0);
    sandbox.run("b3sum -c d/L -C copy --audit . -q").exits(0);
    sandbox.write("copy/L", "a letter").run("b3sum -c d/L -C copy --audit . -q").exits(1);
}

#[test]
fn a_weak_line_is_ignored_only_if_its_file_is_missing() {
    let (sandbox, md5) = (Sandbox::new(), &WRONG[32..]);
    sandbox.check(&format!("@  a\nMD5 (gone) = {md5}\n"), "--ignore-missing").exits(0);
    sandbox.check(&format!("@  a\nMD5 (b) = {md5}\n"), "--ignore-missing").exits(1);
}

#[test]
fn a_signature_shows_that_a_list_is_lost_or_damaged() {
    let (sandbox, of_a, _) = release();
    sandbox.write("d/SHA256SUMS", MAKER.embed(&of_a)).write("d/u/B3SUMS.sig", MAKER.sign("a list"));
    sandbox.run("b3sum -c -r d").exits(1).says("d/u/B3SUMS.sig: the list");
    sandbox.run("b3sum --verify d/a --signed-by k.pub").exits(0);
    sandbox
        .write("d/checksums.txt.asc", format!("Hash: SHA256\n\n{WRONG}  a\n-----BEGIN PGP SIGNATURE-----\n"));
    sandbox.run("b3sum --verify d/a --signed-by k.pub").exits(1).says("checksums.txt.asc");
}

#[test]
fn a_file_that_is_picked_stays_in_the_copy() {
    let (sandbox, of_a, _) = release();
    sandbox.write("L", of_a).run("b3sum -c L -C d --only ../a").exits(1).says("outside");
    sandbox.run("b3sum -c L -C d --only a").exits(0);
}

#[test]
fn two_names_of_a_manifest_never_mean_one_file() {
    let sandbox = Sandbox::new();
    sandbox.write("t/a%25b", "abc").write("t/a%b", "abc").run("b3sum -r t -o manifest-sha256.txt").exits(0);
    sandbox.write("t/a%25b", "abd").run("b3sum -c manifest-sha256.txt").exits(1).says("rename it");
}
