//! The command line as typed. Help, the man page and the completions all come from here.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use crate::function::Algorithm;
use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, Command, Parser, ValueEnum, ValueHint};

use super::mode::Mode;
use crate::cli::flags::When;

/// What a bare --accept-edits gives. No argument can hold a NUL.
pub const ALL_EDITS: &str = "\0";

const HASH: &str = "Hashing files";
const DOWNLOAD: &str = "Verifying a download";
const CHECK: &str = "Checking a list";
const UPKEEP: &str = "Guarding an archive";
const RESTORE: &str = "Getting files back";
const INPUT: &str = "Choosing files";
const OUTPUT: &str = "What is printed";
const KEYS: &str = "Keys";
const MACHINE: &str = "The machine";
const RARE: &str = "Rare parameters of the digest";

/// Print or check checksums: BLAKE3, and also SHA-2, BLAKE2, MD5 and more
///
/// The exit status is 0 only if everything asked for was read, verified and written.
#[derive(Debug, Default, PartialEq, Parser)]
#[command(name = "b3sum", version, args_override_self = true, max_term_width = 100)]
// Which modes take a flag is in `mode.rs`. The rules here hold in every mode.
#[command(groups = [
    ArgGroup::new("key").args(["keyed", "key_file"]).conflicts_with("derive_key"),
    ArgGroup::new("names").args(["files_from", "files0_from"]).conflicts_with("raw"),
    ArgGroup::new("inputs").args(["files", "recursive", "files_from", "files0_from", "update"]).multiple(true),
    ArgGroup::new("form").args(["tag", "raw", "no_names", "binary"]).multiple(true).conflicts_with("json"),
])]
pub struct Args {
    #[arg(skip)]
    pub mode: Mode,

    /// Files to hash, or lists to check; none, or -, is stdin
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    #[arg(value_parser = OsStringValueParser::new().map(PathBuf::from))]
    pub files: Vec<PathBuf>,

    /// blake3 (default), blake2b, sha256, or another
    ///
    /// The BLAKE family is blake3, blake2b, blake2s, blake2bp, blake2sp, blake224, blake256, blake384 and
    /// blake512. For other people's lists there are sha224, sha256, sha384, sha512, sha1, md5 and crc32. Letter
    /// case and a hyphen do not matter. A list is checked without this flag, unless its algorithm is rare or weak.
    /// Repeat it while hashing to get a tagged line for each algorithm, from one read.
    #[arg(short, long, value_name = "NAME", help_heading = HASH)]
    #[arg(hide_possible_values = true, value_parser = AlgorithmParser)]
    pub algorithm: Vec<Algorithm>,
    /// The digest's length in bytes
    #[arg(short, long, value_name = "LEN", help_heading = HASH, overrides_with = "bits")]
    pub length: Option<String>,
    /// Hash the files under each folder, in sorted order
    ///
    /// The order is that of `find DIR -type f | LC_ALL=C sort`. Symbolic links and special files are passed
    /// over and counted. With no FILE, the folder is the current one. With -c, find every list under each
    /// folder, by a name such as SHA256SUMS or FILE.b3, and check it from its own folder.
    #[arg(short, long, help_heading = HASH, conflicts_with = "raw")]
    pub recursive: bool,
    /// Write the list to FILE, but only on success
    ///
    /// A name such as SHA256SUMS chooses the algorithm. After any failure the old file stays. If only inputs failed,
    /// the lines that were made are kept as FILE.partial.
    #[arg(short, long, value_name = "FILE", help_heading = HASH)]
    pub output: Option<PathBuf>,
    /// Write each file's line to FILE.b3, beside it
    ///
    /// For another algorithm the ending is its name. A walk leaves out the files that are lists themselves.
    /// A sidecar that exists and disagrees is kept, and the run fails: remove it to accept the change.
    #[arg(long, help_heading = HASH, requires = "inputs")]
    pub sidecar: bool,
    /// Give each folder one digest
    ///
    /// It covers names, contents, links, empty folders and execute bits, but not times, owners or where the
    /// folder is. In a list, a name that ends in / is checked this way.
    #[arg(long, help_heading = HASH)]
    pub dirhash: bool,
    /// With --dirhash, print what the digest is of
    #[arg(long, help_heading = HASH)]
    pub manifest: bool,
    /// Copy the one input to FILE while it is hashed
    ///
    /// FILE appears only when it is complete and, with --expect, only if it verified.
    #[arg(long, value_name = "FILE", help_heading = HASH, conflicts_with = "passthrough")]
    pub tee: Option<PathBuf>,

    /// Check each FILE by the lists or signatures beside it
    ///
    /// The lists are found by their names, such as SHA256SUMS or FILE.sha256, or failing that by what they hold.
    /// With --signed-by, a signature of FILE itself counts too. All of it must agree. No other file is hashed.
    #[arg(long, help_heading = DOWNLOAD, requires = "inputs")]
    pub verify: bool,
    /// With --verify, the one FILE was published as NAME
    ///
    /// It is not needed for the changes that browsers and GitHub make, such as the (1) of a second download.
    #[arg(long = "as", id = "as", value_name = "NAME", help_heading = DOWNLOAD, value_hint = ValueHint::Other)]
    pub published_as: Option<PathBuf>,
    /// Require a signature by a public key in KEYS
    ///
    /// Repeatable. The keys may be of OpenPGP, minisign, signify or SSH, and KEYS may be a minisign key itself. The
    /// signature is in the list, or beside the list or the download, under a name such as FILE.sig. No other program, keyring or network is used.
    #[arg(long, value_name = "KEYS", help_heading = DOWNLOAD, value_hint = ValueHint::FilePath)]
    pub signed_by: Vec<PathBuf>,
    /// With --signed-by, FILE is a signature that lies elsewhere
    #[arg(long, value_name = "FILE", help_heading = DOWNLOAD, requires = "signed_by")]
    pub signature: Option<PathBuf>,
    /// Compare one input with DIGEST
    ///
    /// Paste it as it is shown: in hex or base64, as sha256:DIGEST or sha512-BASE64, or in groups.
    #[arg(long, value_name = "DIGEST", help_heading = DOWNLOAD, value_hint = ValueHint::Other)]
    pub expect: Option<OsString>,
    /// With --expect, copy the input to stdout once verified
    ///
    /// Not one byte is written before all of it has verified. Until then it is held in an unlinked file
    /// under TMPDIR. In a pipeline, use `set -o pipefail`, or the next command's exit status hides a failure.
    #[arg(long, help_heading = DOWNLOAD)]
    pub passthrough: bool,

    /// Read sum lists from the FILEs and check them
    #[arg(short, long, help_heading = CHECK)]
    pub check: bool,
    #[command(flatten)]
    pub checking: CheckFlags,
    /// Take this folder off the front of each name in a list
    ///
    /// With -C, a list of /home/u/photos/x or D:\photos\x can then check a copy. / and \ count alike. A name
    /// that is not in the folder fails.
    #[arg(long, value_name = "PREFIX", help_heading = CHECK, value_hint = ValueHint::DirPath)]
    pub strip_prefix: Option<PathBuf>,
    /// Print no results; the exit status tells
    #[arg(long, help_heading = CHECK)]
    pub status: bool,

    #[command(flatten)]
    pub updating: UpdateFlags,
    /// Say what an update or a restore would do, and write nothing
    #[arg(long, help_heading = UPKEEP)]
    pub dry_run: bool,
    /// Compare two folders, two lists, or one of each
    ///
    /// Two lists need no listed file. A folder stands for the list of its files, named from that folder.
    #[arg(long, help_heading = UPKEEP)]
    pub diff: bool,

    /// With -c, get failed files back from DIR
    ///
    /// Repeatable. A copy may be anywhere under DIR, and counts only if it has the listed digest. If every copy is damaged,
    /// they are combined. A file that the list's index shows to be edited is left, unless --only names it.
    /// The old file is always kept, as NAME.damaged.
    #[arg(long, value_name = "DIR", help_heading = RESTORE, value_hint = ValueHint::DirPath)]
    #[arg(conflicts_with_all = ["audit", "convert"])]
    pub restore_from: Vec<PathBuf>,

    /// Take the files to hash or check from DIR
    ///
    /// This holds for the names in a list too, but not for lists, keys, --output or --restore-from.
    #[arg(short = 'C', long, value_name = "DIR", help_heading = INPUT, value_hint = ValueHint::DirPath)]
    pub directory: Option<PathBuf>,
    /// Leave out names or paths that match; repeatable
    ///
    /// A file or folder is left out if its base name or its whole path matches. A glob has *, ? and [...],
    /// which stop at a slash, and **, which does not. On Windows write --exclude=GLOB, or it is
    /// expanded like any other argument. With -c, the entries that match are not checked.
    /// With --dirhash and --diff, a path starts inside the folder.
    #[arg(long, value_name = "GLOB", help_heading = INPUT)]
    pub exclude: Vec<String>,
    /// Leave out .git, and what .gitignore files ignore
    ///
    /// Only the .gitignore files in the walked folder and below are read. If one cannot be, or is over 16 MiB,
    /// its folder fails. The tree decides what is left out, so do not use this where tampering matters.
    #[arg(long, help_heading = INPUT)]
    pub gitignore: bool,
    /// Follow symbolic links inside folders
    #[arg(short = 'L', long, help_heading = INPUT)]
    pub follow: bool,
    /// Read more names from FILE, one to a line
    #[arg(long, value_name = "FILE", help_heading = INPUT)]
    pub files_from: Option<PathBuf>,
    /// Read more names from FILE, each ended by a NUL
    #[arg(long, value_name = "FILE", help_heading = INPUT)]
    pub files0_from: Option<PathBuf>,

    /// Print no OK lines, and no notes if all is well
    #[arg(short, long, help_heading = OUTPUT)]
    pub quiet: bool,
    /// Write BSD-style lines: BLAKE3 (FILE) = DIGEST
    #[arg(long, help_heading = OUTPUT)]
    pub tag: bool,
    /// Leave out the file names
    #[arg(long, help_heading = OUTPUT)]
    pub no_names: bool,
    /// Write one JSON object a line
    #[arg(long, help_heading = OUTPUT, conflicts_with_all = ["zero", "passthrough"])]
    pub json: bool,
    /// Write digests in base64
    #[arg(long, help_heading = OUTPUT, conflicts_with = "raw")]
    pub base64: bool,
    /// Write one input's digest as bytes
    #[arg(long, help_heading = OUTPUT)]
    pub raw: bool,
    /// End lines with NUL, and do not escape names
    #[arg(short, long, help_heading = OUTPUT, conflicts_with_all = ["raw", "passthrough"])]
    pub zero: bool,
    /// Mark names with *; files are read the same way
    #[arg(short, long, help_heading = OUTPUT, overrides_with = "text")]
    pub binary: bool,
    /// Do not mark names (default)
    #[arg(short, long, help_heading = OUTPUT)]
    pub text: bool,
    /// Show progress: auto (default), always or never
    ///
    /// It goes to stderr: bytes, files, rate and time left. With auto it is shown only on a terminal, after
    /// one second. The bare flag means always.
    #[arg(long, value_name = "WHEN", help_heading = OUTPUT, hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub progress: Option<When>,
    /// Colour verdicts: auto (default), always or never
    ///
    /// With auto they are coloured only on a terminal, and not if NO_COLOR is set. The bare flag means always.
    #[arg(long, value_name = "WHEN", help_heading = OUTPUT, hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub color: Option<When>,

    /// Use the keyed mode, and read the key from stdin
    ///
    /// A key is 32 bytes for BLAKE3, 1 to 64 for BLAKE2b and bp, and 1 to 32 for BLAKE2s and sp.
    #[arg(long, help_heading = KEYS, requires = "inputs")]
    pub keyed: bool,
    /// Use the keyed mode, and read the key from PATH
    #[arg(long, value_name = "PATH", help_heading = KEYS)]
    pub key_file: Option<PathBuf>,
    /// How the key is written: raw (default) or hex
    #[arg(long, value_name = "FORMAT", help_heading = KEYS, hide_possible_values = true, requires = "key")]
    pub key_format: Option<KeyFormat>,
    /// Use BLAKE3's key derivation mode with this context
    #[arg(long, value_name = "CONTEXT", help_heading = KEYS, value_hint = ValueHint::Other)]
    pub derive_key: Option<String>,

    /// Read from the device, and leave the page cache as it was
    ///
    /// Pending writes go to the device first, so a copy just made to a USB stick is checked on the stick.
    #[arg(long, help_heading = MACHINE)]
    pub no_cache: bool,
    /// The most threads to use (default: one for each core)
    ///
    /// By default there are more while files come from a device or a network, as those mostly wait. RAYON_NUM_THREADS, if set, changes
    /// the default. 0 is the default.
    #[arg(long, value_name = "NUM", help_heading = MACHINE)]
    pub num_threads: Option<usize>,
    /// Read files; never map them into memory
    #[arg(long, help_heading = MACHINE)]
    pub no_mmap: bool,
    /// Test each back end against known answers
    #[arg(long, help_heading = MACHINE)]
    pub self_test: bool,
    /// Measure each algorithm and back end
    #[arg(long, help_heading = MACHINE)]
    pub benchmark: bool,

    /// The digest's length in bits
    #[arg(long, value_name = "N", help_heading = RARE)]
    pub bits: Option<u64>,
    /// Start the digest at this byte of BLAKE3's output
    ///
    /// It is no offset into the input, all of which is hashed.
    #[arg(long, value_name = "N", help_heading = RARE)]
    pub seek: Option<u64>,
    /// The salt; for BLAKE2 it is padded with zeros
    #[arg(long, value_name = "HEX", help_heading = RARE, value_parser = hex)]
    pub salt: Option<Box<[u8]>>,
    /// BLAKE2's personalisation, padded with zeros
    #[arg(long, value_name = "HEX", help_heading = RARE, value_parser = hex)]
    pub personal: Option<Box<[u8]>>,
    /// Use the tree mode of BLAKE2b or BLAKE2s
    #[arg(long, help_heading = RARE)]
    pub tree: bool,
    /// The tree's fanout (default 2; 0 is unlimited)
    #[arg(long, value_name = "N", help_heading = RARE, requires = "tree")]
    pub fanout: Option<u8>,
    /// The tree's greatest depth (default 255)
    #[arg(long, value_name = "N", help_heading = RARE, requires = "tree")]
    pub depth: Option<u8>,
    /// The bytes in a leaf (default 4096; 0 is unlimited)
    #[arg(long, value_name = "N", help_heading = RARE, requires = "tree")]
    pub leaf_size: Option<u32>,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct CheckFlags {
    /// With -c, pass over files that do not exist
    #[arg(long, help_heading = CHECK)]
    pub ignore_missing: bool,
    /// Check only this file or folder; repeatable
    ///
    /// A file's entry is the one of that name or, if there is none, the one with the same last path component.
    #[arg(long, value_name = "NAME", help_heading = CHECK)]
    pub only: Vec<PathBuf>,
    /// Also report missing, new and moved files under DIR
    ///
    /// With -C, DIR is taken from that folder.
    #[arg(long, value_name = "DIR", help_heading = CHECK, value_hint = ValueHint::DirPath)]
    #[arg(conflicts_with_all = ["only", "ignore_missing"])]
    pub audit: Option<PathBuf>,
    /// Write a new line to NEW for each file that verifies
    ///
    /// The new lines are BLAKE3, unless NEW's name says otherwise. Both digests come from one read of the file. If anything fails, the lines are in NEW.partial.
    #[arg(long, value_name = "NEW", help_heading = CHECK)]
    #[arg(conflicts_with_all = ["only", "ignore_missing"])]
    pub convert: Option<PathBuf>,
    /// Report every malformed line, with its place
    #[arg(short, long, help_heading = CHECK)]
    pub warn: bool,
    /// Fail on malformed lines (b3sum always does)
    #[arg(long, help_heading = CHECK)]
    pub strict: bool,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct UpdateFlags {
    /// Make LIST, or add what is new or has moved
    ///
    /// Only what is new or changed is read. A file that differs fails the run and keeps its digest, until you
    /// accept it. With no folder named, it goes on as before, from anywhere: LIST.index remembers the folders and
    /// their filters. LIST.history gets each line that is replaced or dropped.
    #[arg(long, value_name = "LIST", help_heading = UPKEEP)]
    pub update: Option<PathBuf>,
    /// With --update, also reread files, to find rot
    ///
    /// With an AGE, such as 12h or 30d, only those last read before then. They are read from the device, the
    /// longest unread first.
    #[arg(long, value_name = "AGE", help_heading = UPKEEP)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "0s", value_parser = humantime::parse_duration)]
    pub scrub: Option<Duration>,
    /// With --update, start no file after this time
    ///
    /// For example 2h. The files in hand are finished, and the next run goes on from there.
    #[arg(long, value_name = "DURATION", help_heading = UPKEEP, value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,
    /// Take the new digests of files that look edited; repeatable
    ///
    /// These are the files shown as CHANGED. With a GLOB, such as '*.xmp', only those that match it. Without one,
    /// it takes none if it and --prune would take over 20 entries, and over a tenth of the list.
    #[arg(long, value_name = "GLOB", help_heading = UPKEEP)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = ALL_EDITS)]
    pub accept_edits: Vec<String>,
    /// Take this file, or folder, as it is now; repeatable
    ///
    /// It is the only way to give a FAILED file a new digest. No limit holds for what it names.
    #[arg(long, value_name = "NAME", help_heading = UPKEEP, value_hint = ValueHint::AnyPath)]
    pub accept: Vec<PathBuf>,
    /// Drop the entries of files that are gone
    #[arg(long, help_heading = UPKEEP)]
    pub prune: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum KeyFormat {
    #[default]
    Raw,
    Hex,
}

impl Args {
    /// Parses with `parser`, but keeps from it the names at the end, which can only be operands.
    /// Building the parser takes longer than hashing a small file, and each name adds to that.
    pub fn parse_with<E>(
        mut arguments: Vec<OsString>,
        parser: impl FnOnce(Vec<OsString>) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let is_option =
            |argument: &OsString| argument != "-" && argument.as_encoded_bytes().starts_with(b"-");
        let last_option = arguments.iter().skip(1).rposition(is_option);
        // An option may take the next argument as its value, and another may need an operand.
        let names = arguments.split_off(last_option.map_or(1, |index| index + 4).min(arguments.len()));
        let mut args = if last_option.is_some() { parser(arguments)? } else { Self::default() };
        args.files.extend(names.into_iter().map(PathBuf::from));
        Ok(args)
    }
}

/// Takes an algorithm in any spelling, and offers the usual ones for completion.
#[derive(Clone)]
struct AlgorithmParser;

impl TypedValueParser for AlgorithmParser {
    type Value = Algorithm;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Algorithm, clap::Error> {
        let known = value.to_str().and_then(Algorithm::from_name);
        let refusal = || PossibleValuesParser::new(algorithm_names()).parse_ref(command, arg, value).err();
        known.ok_or_else(|| refusal().expect("every usual name is known"))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(algorithm_names().map(PossibleValue::new)))
    }
}

fn algorithm_names() -> impl Iterator<Item = &'static str> {
    Algorithm::ALL.iter().map(|algorithm| algorithm.name())
}

fn hex(text: &str) -> Result<Box<[u8]>, &'static str> {
    const_hex::decode(text).map(Vec::into).map_err(|_| "expected an even number of hex digits")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_parser() {
        for line in [
            "b3sum",
            "b3sum a - ",
            "b3sum a -c",
            "b3sum a -l 3 b c",
            "b3sum -l3 a b",
            "b3sum --progress a b",
            "b3sum -- -a b c",
        ] {
            let arguments: Vec<OsString> = line.split(' ').map(OsString::from).collect();
            assert_eq!(
                Args::parse_with(arguments.clone(), Args::try_parse_from).unwrap(),
                Args::parse_from(arguments)
            );
        }
    }

    #[test]
    fn the_man_page_and_completions_are_current() {
        crate::cli::generated::assert_current(Args::command(), include_str!("manual.roff"));
    }
}
