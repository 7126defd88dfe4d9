//! The files that the programs are timed on, and their place in the page cache.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use b3sum::blake3::{Hasher, OutputReader};
use b3sum::parts::{self, PartHasher};
use rustix::fs::{Advice, fadvise};

pub const GIB: u64 = 1 << 30;

fn random(seed: &str) -> OutputReader {
    Hasher::new().update(seed.as_bytes()).finalize_xof()
}

/// Writes random bytes 4 KiB at a time, which leaves the page cache in small pieces.
pub fn write_in_small_writes(path: &Path, len: u64) -> io::Result<()> {
    let _ = fs::remove_file(path);
    let (mut file, mut random, mut page) = (File::create(path)?, random("big"), [0; 4096]);
    for _ in 0..len / 4096 {
        random.fill(&mut page);
        file.write_all(&page)?;
    }
    // Otherwise the disk would be written while we time.
    file.sync_all()
}

/// Evicts the content of a file, or of all under a folder. Names and inodes stay cached.
pub fn evict(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| evict(&entry?.path()));
    }
    Ok(fadvise(File::open(path)?, 0, None, Advice::DontNeed)?)
}

pub fn read_back(path: &Path) -> io::Result<()> {
    evict(path)?;
    io::copy(&mut io::BufReader::with_capacity(128 << 10, File::open(path)?), &mut io::sink()).map(drop)
}

/// Files in folders of a hundred, with log-normal sizes: mu 8.3, sigma 1.4, and at most 1 MiB.
pub fn write_tree(root: &Path, files: usize) -> io::Result<()> {
    let (mut sizes, mut contents) = (random("sizes"), random("contents"));
    let mut uniform = || {
        let mut bytes = [0; 4];
        sizes.fill(&mut bytes);
        (f64::from(u32::from_le_bytes(bytes)) + 0.5) / 2f64.powi(32)
    };
    for index in 0..files {
        let normal = (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos();
        let mut content = vec![0; ((8.3 + 1.4 * normal).exp() as usize).min(1 << 20)];
        contents.fill(&mut content);
        let folder = root.join(format!("{:03}", index / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{:02}", index % 100)), content)?;
    }
    rustix::fs::sync();
    Ok(())
}

pub fn write_folders(root: &Path, count: usize) -> io::Result<()> {
    for folder in (0..count).map(|index| root.join(index.to_string())) {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("file"), "content")?;
    }
    rustix::fs::sync();
    Ok(())
}

/// Copies big into a folder, with eight sectors zeroed. Those for `turn` 0 lie between those for 1.
pub fn copy_with_rot(big: &Path, folder: &Path, turn: u64) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(big, folder.join("big"))?;
    let copy = File::options().write(true).open(folder.join("big"))?;
    (0..8).try_for_each(|place| copy.write_all_at(&[0; 4096], (2 * place + turn) * (GIB / 17 / 4096 * 4096)))
}

/// Files of 1 to 7 MiB, each written at once.
pub fn write_album(folder: &Path, files: usize) -> io::Result<()> {
    let (mut random, mut bytes) = (random("album"), [0; 4]);
    fs::create_dir_all(folder)?;
    for index in 0..files {
        random.fill(&mut bytes);
        let mut content = vec![0; (1 << 20) + u32::from_le_bytes(bytes) as usize % (6 << 20)];
        random.fill(&mut content);
        fs::write(folder.join(format!("{index:03}")), content)?;
    }
    rustix::fs::sync();
    Ok(())
}

/// The records of a file of zeros in `count` shards of about 100 KB, the last first.
pub fn write_records(path: &Path, count: u64) -> anyhow::Result<()> {
    let (file_len, zeros, mut lines) = (count * 100_000, vec![0; 200_000], Vec::new());
    for range in (1..=count).rev().filter_map(|number| parts::shard(number, count, file_len)) {
        let mut hasher = PartHasher::new(range.start, file_len)?;
        writeln!(lines, "{}", hasher.update(&zeros[..(range.end - range.start) as usize]).finalize()?)?;
    }
    Ok(fs::write(path, lines)?)
}
