//! `--verify`, `--signed-by`, and lists as other programs write them.

use crate::sandbox::{A, Sandbox, WRONG};

/// SHA-256 and MD5 of the file `a`.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const MD5: &str = "900150983cd24fb0d6963f7d28e17f72";

#[test]
fn a_download_is_held_against_every_list_that_has_it_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("dl/app", "abc").write("dl/other", "xyz");
    sandbox.run("b3sum --verify dl/app").exits(1).prints("").says("has no list");
    sandbox.write("dl/SHA512SUMS", "<html>404</html>");
    sandbox.run("b3sum --verify dl/app").exits(1).says("looked in dl/SHA512SUMS");
    sandbox.write("dl/checksums.txt", format!("{SHA256}  dist/app\n{WRONG}  other\n{WRONG}  absent\n"));
    sandbox
        .run("b3sum --verify dl/app")
        .exits(0)
        .prints("dl/app: OK\n")
        .says("SHA-256 digest of dist/app in dl/checksums.txt");
    sandbox.run("b3sum --verify app -C dl --quiet").exits(0).prints("").says_only("");
    sandbox.run("b3sum --verify dl/other dl/absent dl/app").exits(1).prints("dl/other: FAILED\ndl/app: OK\n");
    for (list, content, status) in [
        ("app.b3", A.into(), 0),
        ("app.md5", format!("{MD5}  -"), 0),
        ("hashes.txt", format!("{MD5}  app"), 0),
        ("app.b3", WRONG.into(), 1),
        ("app.b3", String::new(), 1),
        ("app.b3", format!("{A}  another"), 1),
        ("B3SUMS", format!("{}  app", &A[..40]), 1),
        ("B3SUMS", format!("{}  app", &A[1..]), 1),
        ("B3SUMS", format!("BLAKE3 (app) = {}", &A[1..]), 1),
        ("B3SUMS", format!("{}  other", &A[1..]), 0),
        ("app.sha256", format!("SHA2-256(stdin)= {SHA256}"), 0),
        ("B3SUMS", format!("{A}  app\nGet app here.\nface app"), 0),
        ("SHA256SUMS", format!("SHA256(app)= zz{}", &SHA256[2..]), 1),
        ("B3SUMS", format!("{A}  x/app\n{WRONG}  y/app"), 1),
    ] {
        sandbox.write(format!("dl/{list}"), &content);
        let run = sandbox.run("b3sum --verify dl/app");
        assert_eq!(run.status, Some(status), "{list}: {content}: {}", run.stderr);
        assert!(status == 0 || run.stderr.contains(list), "{}", run.stderr);
        std::fs::remove_file(sandbox.path(format!("dl/{list}"))).unwrap();
    }
    sandbox.run("b3sum --verify -").exits(2);
    sandbox.run("b3sum --verify dl/checksums.txt").exits(1).says("it is a list");
    sandbox
        .write("SHA256SUMS", format!("{SHA256}  a\n{SHA256}  absent\n"))
        .run("b3sum -c SHA256SUMS")
        .exits(1)
        .says("add --ignore-missing");
}

#[test]
fn a_weak_line_verifies_a_download_only_if_it_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("checksums.txt", format!("{MD5}  a\n"));
    sandbox.run("b3sum --verify a").exits(1).says("-a md5");
    sandbox.run("b3sum --verify a -a md5").exits(0).says("tampering");
}

#[test]
fn a_sidecar_may_be_in_any_dress_but_holds_one_digest() {
    let grouped = |len, digest: &str| {
        Vec::from_iter(digest.as_bytes().chunks(len).map(String::from_utf8_lossy)).join(" ")
    };
    let (sandbox, upper) = (Sandbox::new(), SHA256.to_uppercase());
    for dress in [
        format!(
            "SHA256 hash of a:\r\n{}\r\nCertUtil: -hashfile command completed successfully.\r\n",
            grouped(2, SHA256)
        ),
        format!("\u{feff}\nAlgorithm  Hash  Path\n---------  ----  ----\nSHA256     {upper}  C:\\out\\a\n"),
        format!("a: {}\n   {}\n", grouped(8, &upper[..48]), grouped(8, &upper[48..])),
        format!("Hash : {}\n       {}\n", &SHA256[..40], &SHA256[40..]),
    ] {
        sandbox.write("a.sha256", &dress).write("b.sha256", &dress);
        sandbox.run("b3sum -c a.sha256").exits(0).prints("a: OK\n");
        sandbox.run("b3sum -c b.sha256").exits(1).prints("b: FAILED\n");
        sandbox.run("b3sum --update a.sha256 .").exits(1).says("--convert");
        for more in [format!("old: {WRONG}"), format!("cut: {}", &WRONG[1..]), "\0".into(), "x".repeat(4096)]
        {
            sandbox.write("a.sha256", format!("{dress}{more}\n")).run("b3sum -c a.sha256").exits(1);
        }
    }
}

#[test]
fn a_digest_is_taken_as_it_is_pasted() {
    let sandbox = Sandbox::new();
    let with_colons = Vec::from_iter(SHA256.as_bytes().chunks(2).map(String::from_utf8_lossy)).join(":");
    for digest in [
        "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=",
        &with_colons,
        &format!("SHA-256:{with_colons}"),
    ] {
        sandbox.run(&format!("b3sum --expect {digest} a")).exits(0);
        sandbox.run(&format!("b3sum --expect {digest} b")).exits(1);
    }
    // This is no name of an algorithm.
    sandbox.run(&format!("b3sum --expect b3{} a", &with_colons[2..])).exits(1).prints("a: FAILED\n");
    sandbox.run(&format!("b3sum --expect {SHA256}:{SHA256} a")).exits(2);
}

#[test]
fn other_programs_lists_are_read_and_never_rewritten() {
    let sandbox = Sandbox::new();
    sandbox.write("t/one, two", "abc").write("t/50%", "abc").write("#1 hit", "abc").write("bagit.txt", "");
    for (list, content, name) in [
        (
            "known",
            format!(
                "%%%% HASHDEEP-1.0\n%%%% size,md5,sha256,tiger,filename\n##\n3,{MD5},{SHA256},00,t/one, two\n"
            ),
            "t/one, two",
        ),
        ("x.sfv", "; b 00000000\r\n#1 hit 352441C2\r\n".into(), "#1 hit"),
        ("manifest-sha256.txt", format!("{SHA256} t/50%25\n"), "t/50%"),
        ("distinfo", format!("TIMESTAMP = 1\nSHA256 (a) = {SHA256}\nSIZE (a) = 3\n"), "a"),
    ] {
        sandbox
            .write(list, &content)
            .run(&format!("b3sum -c {list} --convert new"))
            .exits(0)
            .prints(&format!("{name}: OK\n"));
        assert_eq!(sandbox.read("new"), format!("{A}  {name}\n").as_bytes());
        sandbox.run(&format!("b3sum --update {list} t")).exits(1).says("--convert");
        assert_eq!(sandbox.read(list), content.as_bytes());
        sandbox.flip(name, 0);
        sandbox.run(&format!("b3sum -c {list}")).exits(1).prints(&format!("{name}: FAILED\n"));
    }
    sandbox.check("b 352441C2\n", "").exits(1).prints("");
    sandbox.run("b3sum a -o new.sfv").exits(2);
}

#[test]
fn several_algorithms_come_from_one_read() {
    let sandbox = Sandbox::new();
    let lines = format!("CRC32 (-) = 352441c2\nBLAKE3 (-) = @\nMD5 (-) = {MD5}\n");
    sandbox.pipe("abc", "b3sum -a crc32 -a b3 -a md5 -a BLAKE3").exits(0).prints(&lines);
    for flags in ["-c", "--raw", "--sidecar", "--dirhash", "-l 16", "-o SHA256SUMS"] {
        sandbox.run(&format!("b3sum -a blake3 -a sha256 a {flags}")).exits(2);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_signature_or_file_of_keys_is_refused_under_a_cap_on_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("k.pub", "RWQf6LRCGA9i53mlYecO4IzT51TGPpvWucNSCh1CBM0QTaLn73Y7GFO3\n");
    for flags in ["huge", "/dev/zero", "k.pub --signature huge", "k.pub --signature /dev/zero", "k.pub"] {
        let script = format!(
            "b3sum a >L; truncate -s 1T huge L.sig; ulimit -v 400000; b3sum -c L --signed-by {flags}"
        );
        sandbox.shell(&script).exits(1).prints("").says("MiB");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs minisign and signify"]
fn only_a_signed_list_speaks_for_a_download() {
    let sandbox = Sandbox::new();
    let keys = "for k in k other; do minisign -GW -p $k.pub -s $k.key; done; signify-openbsd -Gn -p bsd.pub -s bsd.sec";
    sandbox.shell(&format!("{keys}; sha256sum a >SHA256SUMS; md5sum a >MD5SUMS")).exits(0);
    let verify = || sandbox.run("b3sum --verify a --signed-by k.pub");
    verify().exits(1).prints("").says("no signature");
    // Another project's list is in the same folder.
    sandbox
        .shell("minisign -Ss k.key -m SHA256SUMS; b3sum b >B3SUMS; minisign -Ss other.key -m B3SUMS")
        .exits(0);
    verify().exits(0).prints("a: OK\n").says("signed by").does_not_say("MD5SUMS");
    sandbox
        .shell("mkdir t; cp a SHA256SUMS* t; b3sum -C t -c t/SHA256SUMS --signed-by k.pub --audit .")
        .exits(0);
    sandbox.run("b3sum -c SHA256SUMS --signed-by k.pub --convert k.pub").exits(2);
    sandbox
        .run("b3sum -c SHA256SUMS --signed-by k.pub --convert SHA256SUMS.minisig")
        .exits(1)
        .says("also an input");
    sandbox.shell("minisign -Ss other.key -m MD5SUMS").exits(0);
    verify().exits(0);
    sandbox.shell("minisign -Ss k.key -m MD5SUMS; echo >>MD5SUMS").exits(0);
    verify().exits(1).prints("").says("MD5SUMS");
    // Nobody has signed a list's name, so it chooses neither a weak algorithm nor a file.
    sandbox.shell("rm SHA256SUMS*; minisign -Ss k.key -m MD5SUMS").exits(0);
    verify().exits(1).prints("").says("-a md5");
    for (name, status) in [("a", 0), ("old a", 1), ("b", 1)] {
        sandbox
            .write("a.sha256", format!("{name}: {SHA256}\n"))
            .shell("minisign -Ss k.key -m a.sha256")
            .exits(0);
        verify().exits(status);
    }

    sandbox.shell("rm -r t *SUMS* a.sha256*; minisign -Ss k.key -m a").exits(0);
    verify().exits(0).says("a.minisig");
    sandbox.shell("rm a.minisig").exits(0);
    sandbox.shell("sha256sum --tag a >SHA256; signify-openbsd -Se -s bsd.sec -m SHA256").exits(0);
    sandbox.run("b3sum --verify a --signed-by bsd.pub").exits(0).says("SHA256.sig");
    sandbox.run("b3sum -c SHA256 --signed-by bsd.pub").exits(1).says("SHA256.sig");
    sandbox.run("b3sum -c -r . --signed-by bsd.pub").exits(0).prints("./a: OK\n");
}

#[test]
fn a_bag_is_read_by_its_own_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("bag/data/p%q", "abc").write("bag/data/p%25q", "xyz").write("bag/data/as%25written", "abc");
    let xyz = "3608bca1e44ea6c4d268eb6db02260269892c0b42b86bbf1e77a6fa16c3c9282";
    let lines = format!("{SHA256}   data/p%25q\n{xyz} \tdata/p%2525q\n{SHA256} data/as%25written\n");
    sandbox.write("bag/manifest-sha256.txt", lines);
    sandbox.run("b3sum -c bag/manifest-sha256.txt -C bag --audit data").exits(0).says("3 ok");
    sandbox.run("b3sum --diff bag/manifest-sha256.txt bag").exits(0);
    // In any other list a name is what it says.
    sandbox.write("50%", "abc").check("@  50%25", "").exits(1);
}

#[test]
fn base64_may_have_the_alphabet_for_urls() {
    let (sandbox, digest) = (Sandbox::new(), "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0=");
    sandbox.check(&format!("{digest}  a\nSHA256 (a) = {digest}\n"), "").exits(0).prints("a: OK\na: OK\n");
    sandbox.run(&format!("b3sum --expect sha256-{digest} a")).exits(0);
    sandbox.check(&format!("{}  a\n", digest.replace('_', "/")), "").exits(1);
}
