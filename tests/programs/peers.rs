//! The same commands through our programs and through those that they stand in for.
#![cfg(target_os = "linux")]

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::gnu::named;
use crate::sandbox::{KEY, Run, Sandbox, noise};

pub fn peer(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("B3SUM_PEERS").expect("B3SUM_PEERS is not set")).join(name)
}

#[test]
#[ignore = "needs B3SUM_PEERS=$(benches/install-peers)"]
fn upstream_b3sum_agrees_and_each_checks_the_others_lists() {
    let sandbox = Sandbox::new();
    let names = ["a", "big", "n\nl", "c\r", "b\\s", " s ", "*", "写真"];
    names[1..]
        .iter()
        .for_each(|name| _ = sandbox.write(name, noise(if *name == "big" { 5_000_001 } else { 9 })));
    let both = |arguments: &[&str], stdin: &[u8]| {
        let theirs = Run::of(sandbox.prepare(Command::new(peer("b3sum"))).args(arguments).write_stdin(stdin));
        let mut ours = Run::of(sandbox.command("b3sum").args(arguments).write_stdin(stdin));
        ours.stderr =
            ours.stderr.split_inclusive('\n').filter(|line| !line.starts_with("b3sum: hint: ")).collect();
        assert_eq!(ours, theirs, "{arguments:?}");
        theirs
    };
    for flags in [
        "--no-mmap",
        "--tag",
        "--no-names",
        "-l 100 --seek 70",
        "--keyed",
        "--derive-key c",
        "--raw",
        "nope .",
    ] {
        both(&[&flags.split(' ').collect::<Vec<_>>()[..], &names].concat(), KEY);
    }
    let lists = ["--no-mmap", "--tag"].map(|form| both(&[&[form], &names[..]].concat(), b"").stdout).concat();
    both(&["-c"], &lists).exits(0);
    std::fs::remove_file(sandbox.write("n\nl", "changed").path("big")).unwrap();
    both(&["-c"], &lists).exits(1);
    both(&["-c", "--quiet"], &lists).exits(1);
}

#[test]
#[ignore = "needs B3SUM_PEERS=$(benches/install-peers)"]
fn bao_writes_the_same_bytes() {
    let (sandbox, content) = (Sandbox::new(), noise(3_000_001));
    let hash = blake3::hash(&content);
    sandbox.write("f", &content).run("b3tree encode f enc").exits(0);
    sandbox
        .write("part", sandbox.run("b3tree slice 5000 9000 enc").stdout)
        .run("b3tree encode f --outboard tree")
        .exits(0);
    let lines = [
        "hash f",
        "hash f a",
        "decode HASH enc",
        "decode HASH f --outboard=tree --start=1025 --count=70000",
        "decode HASH enc --start=9000000",
        "slice 5000 9000 f --outboard=tree",
        "slice 9000000 0 enc",
        "decode-slice HASH 5000 9000 part",
    ];
    let bao = |line: &str| Run::of(sandbox.prepare(Command::new(peer("bao"))).args(line.split(' '))).exits(0);
    for line in lines.map(|line| line.replace("HASH", &hash.to_string())) {
        assert!(sandbox.run(&format!("b3tree {line}")) == bao(&line), "{line}");
    }
    bao("encode f their-enc");
    bao("encode f --outboard=their-tree");
    assert!(
        sandbox.read("enc") == sandbox.read("their-enc")
            && sandbox.read("tree") == sandbox.read("their-tree")
    );
}

#[test]
#[ignore = "needs B3SUM_PEERS=$(benches/install-peers), with GNU b2sum 9.11"]
fn gnu_b2sum_gives_the_same_stdout_stderr_and_status() {
    let sandbox = Sandbox::new();
    assert!(Run::of(named("b2sum", peer("b2sum"), &sandbox).arg("--version")).text().contains("9.11"));
    let both = |arguments: &[OsString], stdin: &[u8], locale: &str| {
        let run = |program: &Path| {
            Run::of(
                named("b2sum", program, &sandbox).args(arguments).env("LC_ALL", locale).write_stdin(stdin),
            )
        };
        let theirs = run(&peer("b2sum"));
        assert_eq!(
            run(Path::new(env!("CARGO_BIN_EXE_b3sum"))),
            theirs,
            "{arguments:?} on {}",
            stdin.escape_ascii()
        );
        theirs
    };
    let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();

    let flags = [
        "-b",
        "-t",
        "--tag",
        "-z",
        "-c",
        "-w",
        "--quiet",
        "--status",
        "--strict",
        "--ignore-missing",
        "-l256",
    ];
    for (first, second) in flags.iter().flat_map(|first| flags.map(|second| (first, second))) {
        both(&words(&format!("{first} {second} a - nope")), b"abc", "C.UTF-8");
    }
    let odd_flags = [
        "--nonsense=1",
        "-x",
        "-bx",
        "-l",
        "--length",
        "--check=1",
        "--t",
        "--st",
        "--b a",
        "--len 8 a",
        "a -- -b",
        ". ",
        "-c .",
        "-c nope",
    ];
    let lengths = [
        "0",
        "7",
        "8",
        "+8",
        "\t8",
        "016",
        "512",
        "513",
        "520",
        "-8",
        "-0",
        "x",
        "",
        "é",
        "1K",
        "0x10",
        "99999999999999999999999",
    ];
    for line in odd_flags.map(String::from).into_iter().chain(lengths.map(|length| format!("-l {length} a")))
    {
        ["C", "C.UTF-8"].iter().for_each(|locale| _ = both(&words(&line), b"", locale));
    }

    let bytes = (1..128).filter(|&byte| byte != b'/').map(|byte| vec![byte]).chain([
        b"\xff".into(),
        "é".into(),
        "\u{85}".into(),
    ]);
    let names = bytes.flat_map(|odd| {
        [
            [&odd[..], b"x"].concat(),
            [b"x", &odd[..]].concat(),
            [b"it's", &odd[..]].concat(),
            [&odd[..], b"'s"].concat(),
        ]
    });
    let names: Vec<OsString> = [b"--".to_vec()].into_iter().chain(names).map(OsString::from_vec).collect();
    ["C", "C.UTF-8"].iter().for_each(|locale| _ = both(&names, b"", locale));
    names[1..].iter().for_each(|name| _ = sandbox.write(OsStr::from_bytes(name.as_bytes()), "abc"));
    for form in ["-t", "-b", "--tag", "-z"] {
        let list = both(&[&words(form), &names[..]].concat(), b"", "C.UTF-8").stdout;
        if form != "-z" {
            both(&words("-c"), &list, "C.UTF-8").exits(0);
        }
    }

    let lists = [
        "",
        "x\n",
        "6b  a\n",
        "6B *a\r\n",
        " \t6b\ta",
        "6b a\n6b  a\n",
        "6b  a\n6b a\n",
        "6b  \n",
        "6b \n",
        "6b\n",
        "6b  a \n",
        "6b  a\r\r\n",
        "#c\n\n\r\n #c\n;c\n \n6b  a\n",
        "\\6b  a\\q\n",
        "6b  -\n",
        "6b  nope\n",
        "6b  b\n",
        "6b  a/b\n6b  .\n",
        "6b  nope\n6b  b\n6b  b\nx\ny\n6b  a\n",
        "BLAKE2b-8 (a) = 6b\nBLAKE2b-8(a)=6b\nBLAKE2b (a) = 6b\nblake2b-8 (a) = 6b\nBLAKE2b-8  (a) = 6b\nBLAKE2b-8 (a) = 6b \nBLAKE2b-8 () = 6b\n",
    ];
    for list in lists {
        for flags in [
            "",
            " -w",
            " --strict",
            " --quiet",
            " --status",
            " --ignore-missing",
            " -w --status",
            " --status -w",
            " -l 16",
        ] {
            sandbox.write("the list", list);
            both(&words(&format!("-c{flags}")), list.as_bytes(), "C.UTF-8");
            both(&[words(&format!("-c{flags}")), vec!["the list".into(); 2]].concat(), b"", "C.UTF-8");
        }
    }
}
