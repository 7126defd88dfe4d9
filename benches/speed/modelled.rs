//! Whole programs on a model of a spinning disk or a network share.
//!
//! `B3SUM_SLOW_STORAGE` names the model: a program that is run as `KIND FOLDER COMMAND...`, and prints
//! the seconds that the command took in a cold copy of the folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{Filter, inputs, median, peer};

/// The kind of storage, the input and the peer.
const ROWS: [(&str, &str, &str); 9] = [
    ("disk", "big", "cat"),
    ("disk", "album", "cat"),
    ("disk", "album, SHA-256", "cat"),
    ("disk", "tree", "b3sum"),
    ("aged", "tree", "b3sum"),
    ("share", "big", "b3sum"),
    ("share", "album", "b3sum"),
    ("share", "album, SHA-256", "cat"),
    ("share", "tree", "b3sum"),
];

pub fn run(filter: &Filter) -> Result<()> {
    let wanted =
        |row: &&(&str, &str, &str)| filter.wants("modelled", &format!("modelled {}, {}", row.0, row.1));
    let rows: Vec<_> = ROWS.iter().filter(wanted).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let model = std::env::var_os("B3SUM_SLOW_STORAGE").map(PathBuf::from).filter(|model| model.is_file());
    let Some(model) = model.filter(|_| rustix::process::geteuid().is_root()) else {
        println!("The modelled rows need root and B3SUM_SLOW_STORAGE, and were not run.\n");
        return Ok(());
    };
    let (top, ours) = (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, env!("CARGO_BIN_EXE_b3sum"));
    println!(
        "| Model | Peer | Peer, s | `-r`, s | Ratio | `-c`, s | Ratio |\n| --- | --- | --: | --: | --: | --: | --: |"
    );
    for (kind, input, peer_name) in rows {
        let (files, algorithm) = input.split_once(", ").unwrap_or((input, "BLAKE3"));
        let folder = top.path().join(input);
        let list = folder.with_extension(algorithm);
        if !folder.exists() {
            write_input(&folder.join("in"), files)?;
            ensure!(
                Command::new(ours)
                    .current_dir(&folder)
                    .args(["-r", "in", "-o"])
                    .arg(&list)
                    .status()?
                    .success()
            );
        }
        let time = |program: &Path, arguments: &str| {
            let script = format!("\"$0\" {arguments} >/dev/null");
            let output = Command::new(&model)
                .arg(kind)
                .arg(&folder)
                .args(["sh", "-c", &script])
                .args([program, &list])
                .output()?;
            ensure!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()?)
        };
        let our_time = |arguments| {
            (0..3)
                .map(|_| time(ours.as_ref(), &format!("-a {algorithm} {arguments}")))
                .collect::<Result<_>>()
                .map(median)
        };
        // The names come from the list, so that the peer is not charged for finding them.
        let peer_program = if *peer_name == "cat" { "cat".into() } else { peer(peer_name)? };
        let theirs = time(&peer_program, "$(cut -c67- \"$1\")")?;
        let (listing, checking) = (our_time("-r in")?, our_time("-c \"$1\"")?);
        println!(
            "| {kind}, {input} | `{peer_name}` | {theirs:.2} | {listing:.2} | {:.2} | {checking:.2} | {:.2} |",
            theirs / listing,
            theirs / checking
        );
    }
    println!();
    Ok(())
}

fn write_input(folder: &Path, input: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    Ok(match input {
        "big" => inputs::write_in_small_writes(&folder.join("big"), 300_000_000),
        "album" => inputs::write_album(folder, 60),
        _ => inputs::write_tree(folder, 3600),
    }?)
}
