//! The program under the names of GNU's tools. It is started directly, so these need a native build.
#![cfg(unix)]

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::sandbox::{Run, Sandbox};

pub fn named(name: &str, program: impl AsRef<std::ffi::OsStr>, sandbox: &Sandbox) -> assert_cmd::Command {
    let mut command = Command::new(program);
    command.arg0(name);
    sandbox.prepare(command)
}

fn run(name: &str, sandbox: &Sandbox, line: &str) -> Run {
    Run::of(named(name, env!("CARGO_BIN_EXE_b3sum"), sandbox).args(line.split(' ')))
}

fn b2sum(sandbox: &Sandbox, line: &str) -> Run {
    run("b2sum", sandbox, line)
}

#[test]
fn it_hashes_with_blake2b_and_counts_bits() {
    let sandbox = Sandbox::new();
    b2sum(&sandbox, "a").exits(0).prints(&format!("{}  a\n", blake2b_simd::blake2b(b"abc").to_hex()));
    b2sum(&sandbox, "--len=8 --tag a it's")
        .exits(1)
        .prints("BLAKE2b-8 (a) = 6b\n")
        .says_only("b2sum: \"it's\": No such file or directory\n");
    b2sum(&sandbox, "-l 7 a")
        .exits(1)
        .says_only("b2sum: invalid length: ‘7’\nb2sum: length is not a multiple of 8\n");
    b2sum(&sandbox, "-x")
        .exits(1)
        .says_only("b2sum: invalid option -- 'x'\nTry 'b2sum --help' for more information.\n");
    b2sum(&sandbox, "-a blake3 -l 256 a").exits(0).prints("@  a\n");
}

#[test]
fn it_checks_by_gnus_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "\u{feff}6b  a\njunk\n");
    b2sum(&sandbox, "-c list")
        .exits(0)
        .prints("a: OK\n")
        .says_only("b2sum: WARNING: 1 line is improperly formatted\n");
    b2sum(&sandbox, "-c --strict list").exits(1);
    sandbox.write("list", "6b  no pe\n6b  b\n");
    let warnings = "b2sum: WARNING: 1 listed file could not be read\nb2sum: WARNING: 1 computed checksum did NOT match\n";
    b2sum(&sandbox, "-c list").exits(1).prints("'no pe': FAILED open or read\nb: FAILED\n").says(warnings);
}

#[test]
fn it_drops_no_flag() {
    let sandbox = Sandbox::new();
    b2sum(&sandbox, "-l 16 -l 8 a").exits(0).prints("6b  a\n");
    b2sum(&sandbox, "a -o x -o y").exits(1).says("b2sum: --output takes one value");
    b2sum(&sandbox, "--diff a b --salt 00").exits(1).says("b2sum: --salt cannot be used with --diff");
}

#[test]
fn each_name_has_its_own_algorithm_and_no_other() {
    let starts = [
        ("md5sum", "900150983cd24fb0"),
        ("sha1sum", "a9993e364706816a"),
        ("sha224sum", "23097d223405d822"),
        ("sha256sum", "ba7816bf8f01cfea"),
        ("sha384sum", "cb00753f45a35e8b"),
        ("sha512sum", "ddaf35a193617aba"),
    ];
    let sandbox = Sandbox::new();
    for (name, start) in starts {
        let line = run(name, &sandbox, "a").exits(0).says_only("").text();
        assert!(line.starts_with(start), "{name}: {line}");
        run(name, sandbox.write("list", &line), "-c list").exits(0).prints("a: OK\n").says_only("");
        run(name, sandbox.write("list", &line[2..]), "-c list").exits(1).says("no properly formatted");
        run(name, &sandbox, "-l 8 a").exits(1).says(&format!("{name}: invalid option -- 'l'"));
        run(name, sandbox.write("list", sandbox.run("b3sum a").stdout), "-c list").exits(1);
    }
}

#[test]
fn under_posixly_correct_the_first_operand_ends_the_options() {
    let sandbox = Sandbox::new();
    let mut command = named("b2sum", env!("CARGO_BIN_EXE_b3sum"), sandbox.write("--tag", "abc"));
    Run::of(command.env("POSIXLY_CORRECT", "1").args(["-tl", "8", "a", "--tag"]))
        .exits(0)
        .prints("6b  a\n6b  --tag\n");
    run("sha1sum", &sandbox, "-wc a").exits(1).says("a: 1: improperly formatted SHA1 checksum line");
}
