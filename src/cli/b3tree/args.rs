//! The command line. Help, the man page and the completions all come from here.

use std::ops::Range;
use std::path::PathBuf;

use crate::bao::Group;
use crate::hashes::blake3::Hash;
use clap::error::ErrorKind;
use clap::{ArgGroup, CommandFactory, Parser, Subcommand};

use crate::cli::flags::When;

/// Verified streaming, damage repair, and hashing in parts or after edits, with BLAKE3's tree
///
/// HASH is the file's ordinary BLAKE3 digest. A file named - is stdin or stdout. Sizes take K, M, G and T,
/// which are powers of 1024.
#[derive(Debug, Parser)]
#[command(name = "b3tree", version, args_override_self = true, max_term_width = 100)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Show progress: auto (default), always or never
    #[arg(long, global = true, value_name = "WHEN", hide_possible_values = true, display_order = 100)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub progress: Option<When>,
    /// Read from the device, and leave the page cache as it was
    ///
    /// Pending writes go to the device first, so a copy just made to a USB stick is checked on the stick.
    #[arg(long, global = true, display_order = 100)]
    pub no_cache: bool,
    /// Write nothing on stderr if all is well
    #[arg(long, global = true, display_order = 100)]
    pub quiet: bool,
    /// The most threads to use (default: one for each core)
    #[arg(long, global = true, value_name = "NUM", display_order = 100)]
    pub num_threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the hash of each input
    Hash {
        /// Files to hash; none is stdin
        #[arg(value_name = "INPUT")]
        inputs: Vec<PathBuf>,
    },
    /// Write a file's tree, with or without its content, and print its hash
    Encode(Encode),
    /// Write content out, each part only after it has verified
    Decode(Decode),
    /// Cut out what is needed to verify one range
    Slice(Slice),
    /// Verify a slice and write its range out
    DecodeSlice(DecodeSlice),
    /// Print every damaged range of a file, as START:COUNT
    Verify(Verify),
    /// Mend a file's damaged ranges from another copy
    ///
    /// The copy may be damaged elsewhere. Only what verifies is written, and the file is never truncated.
    /// What is still damaged is printed, as START:COUNT. A file that was mended is then verified again.
    Repair(Repair),
    /// Update a tree after edits, and print the new hash
    ///
    /// With no --range, the whole file is hashed. With any, only those ranges are, and any growth or
    /// shrinkage at the end: the rest of the file is trusted to be unchanged.
    /// INPUT is never written. After an interruption, the same command completes the update.
    Update(Update),
    /// Hash one range of a file, and print a record of it for join
    ///
    /// A range starts at a multiple of 1K, and ends at one or at the end of the file. Only the range is
    /// read. The record is one line, and holds no content.
    Part(Part),
    /// Print the hash of a file from the records of all its parts
    ///
    /// The order does not matter, nor do exact repeats. A range that is missing is named, so that only it
    /// need be hashed again. Records whose modification times differ by more than rounding are of two
    /// states of the file, and are refused.
    Join(Join),
}

#[derive(Debug, clap::Args)]
pub struct GroupFlag {
    /// The size of a leaf: a power of two from 1K to 4M
    ///
    /// The tree costs 64 bytes a leaf. By default, an outboard in a regular file has the smallest group
    /// that fits its size, and anything else has 1K.
    #[arg(long = "group", value_name = "SIZE", value_parser = group)]
    pub size: Option<Group>,
}

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("destination").required(true).args(["output", "outboard"]))]
#[command(override_usage = "b3tree encode [OPTIONS] <INPUT> (<OUTPUT> | --outboard <TREE>)")]
pub struct Encode {
    /// The content
    pub input: PathBuf,
    /// Where to write content and tree together
    pub output: Option<PathBuf>,
    /// Where to write the tree alone
    #[arg(long, value_name = "TREE")]
    pub outboard: Option<PathBuf>,
    #[command(flatten)]
    pub group: GroupFlag,
}

#[derive(Debug, clap::Args)]
pub struct Streams {
    /// What to read
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// Where to write; a regular file appears only when it is complete
    #[arg(default_value = "-")]
    pub output: PathBuf,
    #[command(flatten)]
    pub group: GroupFlag,
}

#[derive(Debug, clap::Args)]
pub struct Decode {
    /// The hash of the whole content
    pub hash: Hash,
    #[command(flatten)]
    pub streams: Streams,
    /// The tree, if INPUT is the content alone
    #[arg(long, value_name = "TREE")]
    pub outboard: Option<PathBuf>,
    /// The first byte to write
    #[arg(long, value_name = "N", value_parser = size)]
    pub start: Option<u64>,
    /// The most bytes to write
    #[arg(long, value_name = "N", value_parser = size)]
    pub count: Option<u64>,
}

#[derive(Debug, clap::Args)]
pub struct Extent {
    /// The range's first byte
    #[arg(value_parser = size)]
    pub start: u64,
    /// The range's length
    #[arg(value_parser = size)]
    pub count: u64,
}

impl Extent {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start.saturating_add(self.count)
    }
}

#[derive(Debug, clap::Args)]
pub struct Slice {
    #[command(flatten)]
    pub extent: Extent,
    #[command(flatten)]
    pub streams: Streams,
    /// The tree, if INPUT is the content alone
    #[arg(long, value_name = "TREE")]
    pub outboard: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct DecodeSlice {
    /// The hash of the whole content
    pub hash: Hash,
    #[command(flatten)]
    pub extent: Extent,
    #[command(flatten)]
    pub streams: Streams,
}

#[derive(Debug, clap::Args)]
pub struct WithTree {
    /// The content
    pub input: PathBuf,
    /// Its tree
    #[arg(long, value_name = "TREE")]
    pub outboard: PathBuf,
    #[command(flatten)]
    pub group: GroupFlag,
}

#[derive(Debug, clap::Args)]
pub struct Verify {
    /// The hash that the content should have
    pub hash: Hash,
    #[command(flatten)]
    pub file: WithTree,
}

#[derive(Debug, clap::Args)]
pub struct Repair {
    #[command(flatten)]
    pub target: Verify,
    /// Another copy of the content
    #[arg(long, value_name = "COPY")]
    pub from: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct Update {
    #[command(flatten)]
    pub file: WithTree,
    /// Hash only this range, and trust the rest; repeatable. 0:0 says that only the end changed
    #[arg(long = "range", value_name = "START:COUNT", value_parser = range)]
    pub ranges: Vec<Range<u64>>,
}

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("which").required(true).args(["shard", "range", "offset"]))]
pub struct Part {
    /// The whole file or, with --offset, one piece of it
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// The K-th of N ranges of about the same size, from 1
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(u64, u64)>,
    /// This range, clipped to the end of the file
    #[arg(long, value_name = "START:COUNT", value_parser = range)]
    pub range: Option<Range<u64>>,
    /// Where in the whole file the piece starts
    #[arg(long, value_name = "START", value_parser = size, requires = "size")]
    pub offset: Option<u64>,
    /// The size of the whole file that the piece is from
    #[arg(long, value_name = "N", value_parser = size, conflicts_with_all = ["shard", "range"])]
    pub size: Option<u64>,
}

#[derive(Debug, clap::Args)]
pub struct Join {
    /// Files of records
    #[arg(value_name = "RECORDS", default_value = "-")]
    pub names: Vec<PathBuf>,
    /// Join records whose times differ, as those from copies that lost their times do
    #[arg(long)]
    pub ignore_times: bool,
}

pub fn usage(message: impl std::fmt::Display) -> anyhow::Error {
    Args::command().error(ErrorKind::ArgumentConflict, message).into()
}

fn size(text: &str) -> Result<u64, &'static str> {
    let unit = text.chars().last().and_then(|last| "KMGT".find(last.to_ascii_uppercase()));
    let (digits, factor) = unit.map_or((text, 1), |unit| (&text[..text.len() - 1], 1024 << (10 * unit)));
    let size = digits.parse().ok().and_then(|number: u64| number.checked_mul(factor));
    size.ok_or("expected a whole number of bytes below 2^64, perhaps with K, M, G or T")
}

fn group(text: &str) -> Result<Group, &'static str> {
    Group::new(size(text)?).ok_or("expected a power of two from 1K to 4M")
}

fn range(text: &str) -> Result<Range<u64>, &'static str> {
    let (start, count) = text.split_once(':').ok_or("expected START:COUNT")?;
    Ok(Extent { start: size(start)?, count: size(count)? }.range())
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let numbers =
        text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
    numbers.filter(|&(number, count)| (1..=count).contains(&number)).ok_or("expected K/N, with K from 1 to N")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_binary_units() {
        assert_eq!(
            ["7", "2k", "3M", "1G", "5T"].map(size),
            [Ok(7), Ok(2048), Ok(3 << 20), Ok(1 << 30), Ok(5 << 40)]
        );
        assert!(["", "K", "-1", "1.5K", "1KB", "é", "16777216T"].map(size).iter().all(Result::is_err));
    }

    #[test]
    fn the_man_page_and_completions_are_current() {
        crate::cli::generated::assert_current(Args::command(), include_str!("manual.roff"));
    }
}
