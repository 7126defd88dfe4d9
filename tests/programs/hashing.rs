use crate::sandbox::{KEY, Run, Sandbox, hex, noise};

#[test]
fn each_output_form() {
    let sandbox = Sandbox::new();
    let forms = [
        ("a", "@  a\n"),
        ("-", "@  -\n"),
        ("--tag a", "BLAKE3 (a) = @\n"),
        ("--tag --no-names a", "@\n"),
        ("-t -b a", "@ *a\n"),
        ("-b -t -z a a", "@  a\0@  a\0"),
        ("-l 9 -l 2 --seek 1 a", "37b3  a\n"),
        ("-l 9 --bits 16 a", "6437  a\n"),
        ("-l 0 a", "  a\n"),
        ("--seek 18446744073709551615 -l 1 a", "fa  a\n"),
        ("--base64 -l 4 a", "ZDezrA==  a\n"),
        ("--tag --raw -l 2 a", "d7"),
        ("--json a", "{\"path\":\"a\",\"algorithm\":\"blake3\",\"digest\":\"@\"}\n"),
    ];
    for (flags, expected) in forms {
        sandbox.pipe("abc", &format!("b3sum {flags}")).exits(0).prints(expected).says_only("");
    }
}

#[test]
fn long_output_is_the_oracles_in_every_encoding() {
    let sandbox = Sandbox::new();
    for len in [1025, 3 << 20, 5_000_001] {
        let mut expected = vec![0; len + 7];
        blake3::Hasher::new().update(b"abc").finalize_xof().fill(&mut expected);
        let (expected, run) =
            (&expected[7..], |flags| sandbox.run(&format!("b3sum --seek 7 -l {len} {flags} a")).exits(0));
        assert!(run("--raw").stdout == expected);
        assert!(run("--tag").text() == format!("BLAKE3 (a) = {}\n", hex(expected)));
        assert!(run("--base64").text() == format!("{}  a\n", data_encoding::BASE64.encode(expected)));
    }
}

#[test]
fn a_large_file_is_the_oracles_by_every_path() {
    let (sandbox, content) = (Sandbox::new(), noise(9_000_001));
    let expected = format!("{}\n", blake3::hash(&content));
    for flags in ["big", "--no-mmap big", "--num-threads 1 big", "--num-threads 1000000 big", "-"] {
        sandbox
            .write("big", &content)
            .pipe(if flags == "-" { &content[..] } else { &[] }, &format!("b3sum --no-names {flags}"))
            .exits(0)
            .prints(&expected);
    }
}

#[test]
fn a_bad_input_is_named_and_the_rest_still_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write("folder/x", "")
        .run("b3sum a nope folder  a")
        .exits(1)
        .prints("@  a\n@  a\n")
        .says("b3sum: nope: ")
        .says("b3sum: folder: ")
        .says("b3sum: : ");
    assert!(
        sandbox
            .run("b3sum --json nope")
            .exits(1)
            .text()
            .starts_with(r#"{"path":"nope","algorithm":"blake3","error":""#)
    );
}

#[test]
fn keys_come_from_stdin_or_a_file() {
    let sandbox = Sandbox::new();
    let expected = format!("{}\n", blake3::keyed_hash(KEY, b"abc"));
    sandbox.pipe(KEY, "b3sum --no-names --keyed a").exits(0).prints(&expected);
    sandbox.pipe(KEY, "b3sum --no-names --keyed --num-threads 1 a").exits(0).prints(&expected);
    sandbox.pipe("abc", "b3sum --no-names --key-file key").exits(0).prints(&expected);
    sandbox
        .write("hex", format!("\u{feff}{}\r\n", hex(KEY).to_uppercase().replacen("66", "66\n", 1)))
        .run("b3sum --no-names --key-file hex --key-format hex a")
        .exits(0)
        .prints(&expected);
    sandbox
        .run("b3sum --no-names --derive-key context a")
        .exits(0)
        .prints(&(hex(&blake3::derive_key("context", b"abc")) + "\n"))
        .says_only("");
    sandbox.run("b3sum --derive-key=").exits(0).says("context is empty").says("key material is empty");
}

#[test]
fn a_wrong_key_is_an_error_that_does_not_show_it() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("xyz", "b3sum --keyed a")
        .exits(1)
        .says_only("Error: expected 32 key bytes from stdin, found 3\n");
    sandbox
        .pipe([7; 33], "b3sum --keyed a")
        .exits(1)
        .says_only("Error: read more than 32 key bytes from stdin\n");
    sandbox
        .pipe(KEY, "b3sum --keyed -")
        .exits(1)
        .prints("")
        .says_only("b3sum: -: Cannot open `-` in keyed mode\n");
    sandbox.pipe(KEY, "b3sum --key-file -").exits(1).prints("");
    sandbox.pipe(KEY, "b3sum -c --keyed -").exits(1).says("keyed mode");
    sandbox.pipe("", "b3sum -a blake2b --keyed a").exits(1).says("found 0 key bytes");
    sandbox.write("hex", hex(KEY)).run("b3sum --key-file hex a").exits(1).says("--key-format hex");
    sandbox
        .run("b3sum --key-file b --key-format hex a")
        .exits(1)
        .says_only("Error: the key from b is not a whole number of bytes in hex\n");
}

#[test]
fn what_cannot_be_is_a_usage_error() {
    let sandbox = Sandbox::new();
    let lines = [
        "--nonsense",
        "--keyed",
        "--keyed --derive-key c a",
        "--key-format hex a",
        "-l x a",
        "--bits 12 a",
        "--seek 18446744073709551615 -l 2 a",
        "--status a",
        "-c --passthrough a",
        "--expect @ --only a a",
        "--expect @ -w a",
        "--self-test -r",
        "--self-test --key-file key",
        "--benchmark --json",
        "--strip-prefix t a",
        "--expect @ --files-from a",
        "--files-from a --files0-from a",
        "--key-file key --derive-key c a",
        "--keyed --key-file key a",
        "--json -z a",
        "--raw --base64 a",
        "-c --audit . --ignore-missing a",
        "-c --tag a",
        "-c -o out a",
        "-c -r -C . a",
        "--raw -r a",
        "--json --raw a",
        "--passthrough a",
        "--only a",
        "-L a",
        "--scrub .",
        "--update L --scrub=soon .",
        "--diff a",
        "--manifest .",
        "--dirhash -r .",
        "-r --exclude [ a",
        "--self-test a",
        "--expect @ a b",
        "-c --audit . --only a",
    ];
    for line in lines {
        sandbox.run(&format!("b3sum {line}")).exits(2).prints("").says("error:");
    }
    sandbox
        .run("b3sum --raw a a")
        .exits(1)
        .says_only("Error: Only one filename can be provided when using --raw\n");
    Run::of(sandbox.command("b3sum a").env("B3SUM_BACKEND", "nonsense")).exits(2).says("nonsense");
}

#[test]
fn every_back_end_passes_the_self_test_and_can_be_chosen() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("b3sum --self-test").exits(0).text();
    for backend in b3sum::Backend::available().map(b3sum::Backend::name) {
        assert!(report.contains(&format!("{backend}: OK")), "{report}");
        let table = Run::of(sandbox.command("b3sum --benchmark -a blake2s").env("B3SUM_BACKEND", backend))
            .exits(0)
            .text();
        assert_eq!(
            table
                .lines()
                .skip(1)
                .map(|row| row.split_whitespace().take(2).collect())
                .collect::<Vec<Vec<_>>>(),
            [["BLAKE2s", backend]]
        );
    }
}

#[test]
fn progress_goes_to_stderr_and_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.run("b3sum --progress a a").exits(0).prints("@  a\n@  a\n").says("6 B");
    sandbox.run("b3sum --progress=auto a").exits(0).says_only("");
}

#[cfg(target_os = "linux")]
#[test]
fn any_name_is_written_so_that_it_checks() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    let names: [&[u8]; 7] = [b"n\nl", b"c\r", b"b\\s", b" s ", b"*", b"x) = y", b"caf\xe9"];
    names.iter().for_each(|name| {
        _ = sandbox.write(std::path::Path::new("t").join(std::ffi::OsStr::from_bytes(name)), "abc")
    });
    sandbox.run("b3sum -C t n\nl b\\s").exits(0).prints("\\@  n\\nl\n\\@  b\\\\s\n");
    for (write, read) in [("-t", "-w"), ("-b", "-w"), ("--tag", "-w"), ("--base64", "-w"), ("-z", "-z")] {
        let checked = sandbox
            .pipe(sandbox.run(&format!("b3sum -r t {write}")).stdout, &format!("b3sum -c {read}"))
            .exits(0);
        assert_eq!(checked.text().matches(": OK").count(), names.len());
    }
    assert!(sandbox.run("b3sum -r t --json").text().contains(r#""path_base64":"dC9jYWbp""#));
}
