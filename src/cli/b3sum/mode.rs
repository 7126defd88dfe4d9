//! The one place where a run's mode is chosen. A mode refuses the flags that it does not act on, so that none is
//! passed over in silence.

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::failure::Usage;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Hash,
    Sidecar,
    Tee,
    Expect,
    Dirhash,
    Manifest,
    ExpectDirhash,
    Check,
    Verify,
    Update,
    Diff,
    SelfTest,
    Benchmark,
}

impl Mode {
    const fn bit(self) -> Modes {
        1 << self as u32
    }
}

/// A set of the bits below.
type Modes = u32;

const HASH: Modes = Mode::Hash.bit();
const SIDECAR: Modes = Mode::Sidecar.bit();
const TEE: Modes = Mode::Tee.bit();
const EXPECT: Modes = Mode::Expect.bit();
const DIRHASH: Modes = Mode::Dirhash.bit();
const MANIFEST: Modes = Mode::Manifest.bit();
const EXPECT_DIRHASH: Modes = Mode::ExpectDirhash.bit();
const CHECK: Modes = Mode::Check.bit();
const VERIFY: Modes = Mode::Verify.bit();
const UPDATE: Modes = Mode::Update.bit();
const DIFF: Modes = Mode::Diff.bit();
const SELF_TEST: Modes = Mode::SelfTest.bit();
const BENCHMARK: Modes = Mode::Benchmark.bit();
const RECURSIVE: Modes = 1 << 16;
const CONVERT: Modes = 1 << 17;
const JSON: Modes = 1 << 18;
const RESTORE: Modes = 1 << 19;

/// A run is in the first of these whose flags are all given, or else it hashes.
const MODES: [(Mode, &[&str]); 12] = [
    (Mode::SelfTest, &["self_test"]),
    (Mode::Benchmark, &["benchmark"]),
    (Mode::Check, &["check"]),
    (Mode::Verify, &["verify"]),
    (Mode::Update, &["update"]),
    (Mode::Diff, &["diff"]),
    (Mode::ExpectDirhash, &["dirhash", "expect"]),
    (Mode::Manifest, &["dirhash", "manifest"]),
    (Mode::Dirhash, &["dirhash"]),
    (Mode::Expect, &["expect"]),
    (Mode::Tee, &["tee"]),
    (Mode::Sidecar, &["sidecar"]),
];

/// These give a use to more flags, in any mode that takes them.
const ADDITIONS: [(Modes, &[&str]); 4] =
    [(RECURSIVE, &["recursive"]), (CONVERT, &["convert"]), (JSON, &["json"]), (RESTORE, &["restore_from"])];

const DESCRIBING: Modes = DIRHASH | MANIFEST | EXPECT_DIRHASH;
const READING_FILES: Modes = HASH | SIDECAR | TEE | EXPECT | DESCRIBING | CHECK | VERIFY | UPDATE;
const PRINTING_DIGESTS: Modes = HASH | TEE | DIRHASH;
const WRITING_LINES: Modes = PRINTING_DIGESTS | SIDECAR | UPDATE;
const WALKING: Modes = RECURSIVE | DESCRIBING | CHECK | UPDATE | DIFF;
const JUDGING: Modes = EXPECT | EXPECT_DIRHASH | CHECK | VERIFY | UPDATE | DIFF;

#[rustfmt::skip]
const FLAGS: &[(Modes, &[&str])] = &[
    (Modes::MAX,                              &["quiet"]),
    (READING_FILES | DIFF | BENCHMARK,        &["algorithm"]),
    (READING_FILES | DIFF,                    &["files", "length", "bits", "color"]),
    (READING_FILES | DIFF,                    &["num_threads", "no_mmap", "no_cache"]),
    (READING_FILES,                           &["directory", "seek", "salt", "personal"]),
    (READING_FILES | DIFF,                    &["progress", "keyed", "key_file", "key_format", "derive_key"]),
    (READING_FILES,                           &["tree", "fanout", "depth", "leaf_size"]),
    (HASH | SIDECAR | CHECK | UPDATE,         &["recursive"]),
    (HASH | SIDECAR | CHECK,                  &["files_from", "files0_from"]),
    (WALKING,                                 &["follow", "exclude", "gitignore"]),
    (HASH | DIRHASH | MANIFEST,               &["output"]),
    (PRINTING_DIGESTS,                        &["raw"]),
    (PRINTING_DIGESTS | SIDECAR,              &["no_names"]),
    (PRINTING_DIGESTS | JUDGING,              &["json"]),
    (PRINTING_DIGESTS | JUDGING | MANIFEST,   &["zero"]),
    (WRITING_LINES,                           &["tag", "binary", "text"]),
    (WRITING_LINES | CONVERT | JSON,          &["base64"]),
    (JUDGING,                                 &["status"]),
    (SIDECAR,                                 &["sidecar"]),
    (TEE | EXPECT,                            &["tee"]),
    (EXPECT,                                  &["passthrough"]),
    (EXPECT | EXPECT_DIRHASH,                 &["expect"]),
    (DESCRIBING,                              &["dirhash"]),
    (MANIFEST,                                &["manifest"]),
    (CHECK,                                   &["check", "only", "audit", "convert", "restore_from"]),
    (CHECK,                                   &["ignore_missing", "warn", "strict"]),
    (VERIFY,                                  &["verify", "as"]),
    (CHECK | VERIFY,                          &["signed_by", "signature"]),
    (CHECK | DIFF,                            &["strip_prefix"]),
    (UPDATE,                                  &["update", "scrub", "time_limit", "accept_edits", "accept", "prune"]),
    (UPDATE | RESTORE,                        &["dry_run"]),
    (DIFF,                                    &["diff"]),
    (SELF_TEST,                               &["self_test"]),
    (BENCHMARK,                               &["benchmark"]),
];

pub fn choose(matches: &ArgMatches) -> Result<Mode, Usage> {
    let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
    let chosen = MODES.iter().find(|(_, ids)| ids.iter().all(is_given));
    let mode = chosen.map_or(Mode::Hash, |chosen| chosen.0);
    let additions = ADDITIONS.iter().filter(|(_, ids)| ids.iter().all(is_given));
    let active = additions.fold(mode.bit(), |active, addition| active | addition.0);
    for (modes, ids) in FLAGS.iter().filter(|(modes, _)| modes & active == 0) {
        let Some(&id) = ids.iter().find(|id| is_given(id)) else { continue };
        let flag = if id == "files" { "a FILE".into() } else { as_typed(&[id]) };
        return Err(Usage(match chosen {
            Some((_, chosen_by)) => format!("{flag} cannot be used with {}", as_typed(chosen_by)),
            None => format!("{flag} needs {}", ways_into(*modes).join(" or ")),
        }));
    }
    Ok(mode)
}

/// The flags that choose these modes, less any that only vary another of them.
fn ways_into(modes: Modes) -> Vec<String> {
    let all = || ADDITIONS.into_iter().chain(MODES.map(|(mode, ids)| (mode.bit(), ids)));
    let ways = || all().filter(|way| way.0 & modes != 0).map(|way| way.1);
    let varies_another =
        |ids: &[&str]| ways().any(|other| other != ids && other.iter().all(|id| ids.contains(id)));
    ways().filter(|ids| !varies_another(ids)).map(as_typed).collect()
}

fn as_typed(ids: &[&str]) -> String {
    ids.iter().map(|id| format!("--{}", id.replace('_', "-"))).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::b3sum::args::Args;

    #[test]
    fn every_flag_is_in_one_row() {
        let command = Args::command();
        let mut flags: Vec<_> = command.get_arguments().map(|arg| arg.get_id().as_str()).collect();
        let mut in_rows: Vec<_> = FLAGS.iter().flat_map(|row| row.1).copied().collect();
        flags.sort_unstable();
        in_rows.sort_unstable();
        assert_eq!(flags, in_rows);
    }
}
