//! For random lists, trees, flags and cuts in the list's bytes, exit 0 means that every entry had a
//! good verdict. The model here knows what each line deserves, and shares nothing with the program.

use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixDatagram;
use std::process::Command;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Sandbox, WRONG};

#[derive(Debug, Clone, Copy, PartialEq)]
enum OnDisk {
    Intact,
    Rotted,
    Gone,
    Renamed,
    Folder,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Line {
    Plain,
    Tagged,
    Dotted,
    /// With a blank after the name, and a backslash in it.
    Misspelt,
    /// Through a folder that does not exist.
    Astray,
    WrongDigest,
    CutDigest,
    Foreign,
    Comment,
    Junk,
}

use Line::*;
use OnDisk::*;

const FILES: usize = 3;

fn text_of(line: Line, file: usize) -> String {
    let digest = blake3::hash(&[file as u8]).to_string();
    match line {
        Plain => format!("{digest}  t/{file}"),
        Tagged => format!("BLAKE3 (t/{file}) = {digest}"),
        Dotted => format!("{digest} *./t//{file}"),
        Misspelt => format!("{digest}  t\\{file} "),
        Astray => format!("{digest}  t/none/../{file}"),
        WrongDigest => format!("{WRONG}  t/{file}"),
        CutDigest => format!("{}  t/{file}", &digest[..48]),
        Foreign => format!("SM3 (t/{file}) = {digest}"),
        Comment => "# a comment".into(),
        Junk => "some words".into(),
    }
}

/// The JSON statuses that the entries deserve, but for those that are passed over.
fn model(disk: &[OnDisk], lines: &[(Line, usize)], flags: &[&str]) -> Vec<&'static str> {
    let has = |kinds: &[Line], file| lines.iter().any(|line| kinds.contains(&line.0) && line.1 == file);
    let is_audit = flags.contains(&"--audit=t");
    let mut statuses = Vec::new();
    for &(line, file) in lines {
        let is_spoken_for = is_audit && has(&[Plain, Tagged, Dotted, Astray, WrongDigest], file);
        statuses.push(match (line, disk[file]) {
            (Comment, _) => continue,
            (Foreign, _) if has(&[Plain, Tagged, WrongDigest], file) => continue,
            (Foreign | CutDigest | Junk, _) => "malformed",
            (Astray, _) | (_, Gone | Renamed) if flags.contains(&"--ignore-missing") => continue,
            (Astray, _) | (_, Gone | Renamed) => "missing",
            (Misspelt, _) if is_spoken_for => "missing",
            (_, Folder) => "unreadable",
            (WrongDigest, _) | (_, Rotted) => "failed",
            (_, Intact) => "ok",
        });
    }
    for (file, &state) in disk.iter().enumerate().filter(|_| is_audit) {
        let is_listed = has(&[Plain, Tagged, Dotted, Misspelt, WrongDigest], file);
        if state == Renamed || matches!(state, Intact | Rotted) && !is_listed {
            statuses.push("new");
        }
    }
    statuses
}

/// Each read of the list gives exactly one piece, as from a pipe that pauses after it.
fn check(sandbox: &Sandbox, list: &str, piece_len: usize, flags: &[&str]) -> (Option<i32>, String) {
    let (writer, reader) = UnixDatagram::pair().unwrap();
    let pieces: Vec<Vec<u8>> = list.as_bytes().chunks(piece_len).map(Vec::from).chain([Vec::new()]).collect();
    let sender = std::thread::spawn(move || pieces.iter().all(|piece| writer.send(piece).is_ok()));
    let output = Command::new(env!("CARGO_BIN_EXE_b3sum"))
        .current_dir(sandbox.path(""))
        .arg("-c")
        .args(flags)
        .stdin(OwnedFd::from(reader))
        .output()
        .unwrap();
    assert!(sender.join().unwrap());
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn mostly<T: Clone + std::fmt::Debug + 'static>(good: &[T], bad: &[T]) -> impl Strategy<Value = T> + use<T> {
    prop_oneof![7 => select(good.to_vec()), 1 => select(bad.to_vec())]
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn exit_0_means_that_every_entry_had_a_good_verdict(
        disk in vec(mostly(&[Intact], &[Rotted, Gone, Renamed, Folder]), FILES),
        lines in vec(
            (mostly(&[Plain, Plain, Tagged, Dotted, Misspelt, Comment], &[Astray, WrongDigest, CutDigest, Foreign, Junk]), 0..FILES),
            0..9,
        ),
        line_end in select(&["\n", "\r\n", "\r"]),
        scope in select(&["-w", "--ignore-missing", "--audit=t", "--audit=t"]),
        others in subsequence(&["--quiet", "--status", "--strict", "--num-threads=1", "-C."], 0..3),
        piece_len in 1..200usize,
    ) {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.path("t")).unwrap();
        for (file, state) in disk.iter().enumerate() {
            match state {
                Intact => _ = sandbox.write(format!("t/{file}"), [file as u8]),
                Rotted => _ = sandbox.write(format!("t/{file}"), "rot"),
                Renamed => _ = sandbox.write(format!("t/new{file}"), [file as u8]),
                Folder => fs::create_dir(sandbox.path(format!("t/{file}"))).unwrap(),
                Gone => {}
            }
        }
        let list: String = lines.iter().map(|&(line, file)| text_of(line, file) + line_end).collect();
        let mut deserved = model(&disk, &lines, &[scope]);
        let status = i32::from(deserved.is_empty() || deserved.iter().any(|&status| status != "ok"));

        prop_assert_eq!(check(&sandbox, &list, piece_len, &[&others[..], &[scope]].concat()).0, Some(status));
        let (whole, cut) = (check(&sandbox, &list, 9999, &[scope, "--json"]), check(&sandbox, &list, piece_len, &[scope, "--json"]));
        prop_assert_eq!(&whole, &cut);
        prop_assert_eq!(whole.0, Some(status));

        let records = whole.1.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let of_entries = records.filter(|record| record["path"] != "-" || record["line"].is_u64());
        let mut given: Vec<String> = of_entries.map(|record| record["status"].as_str().unwrap().into()).collect();
        // An audit joins the entries of one missing name, and pairs them with new files.
        if scope == "--audit=t" {
            given.retain(|status| !["missing", "new", "moved"].contains(&&**status));
            deserved.retain(|status| !["missing", "new"].contains(status));
        }
        given.sort();
        deserved.sort();
        prop_assert_eq!(given, deserved);
    }
}
