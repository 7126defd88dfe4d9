//! Whole programs against their peers: alternating pairs of runs, and the median ratio of wall times.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use crate::inputs::{self, GIB};
use crate::{Filter, median, peer};

/// Pairs are run until there are this many, and they have taken this long.
const FEWEST_PAIRS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(3);

/// For the figures that have no peer.
const RUNS: usize = 15;

const SIGN: &str = "sh:set -e; export GNUPGHOME=$(mktemp -d)
    gpg -q --batch --passphrase '' --quick-generate-key maker ed25519 sign; gpg --export >key.gpg; gpg -b signed/big
    gpgconf --kill all; rm -r $GNUPGHOME; minisign -GW -p key.pub -s key.key; minisign -S -s key.key -m signed/big";
const CROWD: &str = "sh:set -e; mkdir crowded; cd crowded; seq 5000000 | split -l 500 -a 4
    yes 'the app is happy to apply an update' | head -c 500000000 >big.sha256
    echo release >app.tgz; sha256sum app.tgz >app-manifest.txt";

/// What a row needs before it runs.
#[derive(Clone, Copy, PartialEq)]
enum Input {
    JustWritten,
    ReadBack,
    /// Files of 2, 8 and 32 MiB, read back.
    Downloads,
    Album,
    Sparse,
    /// This file or folder, evicted before each run.
    Cold(&'static str),
    Tree,
    Kept,
    /// 30,000 folders of one file, in one folder.
    Folders,
    Tiny,
    Encoded,
    Records,
    /// An empty folder `new` for each run.
    Copied,
    TwoAlbums,
    /// Big, damaged afresh for each run, and two copies of it.
    Rotten,
    TenTimes,
    /// 10 GiB in the folder `signed`, with an OpenPGP and a minisign signature.
    Signed,
    /// A small download among 10,000 other files, of which one is 500 MB of text named like a list.
    Crowded,
}

use Input::*;

/// Name, input, our command and the peer's. See [`Bench::command`] for the notation.
#[rustfmt::skip]
const ROWS: &[(&str, Input, &str, &str)] = &[
    ("big, just written", JustWritten, "b3sum big", "peer:b3sum big"),
    ("big, read back", ReadBack, "b3sum big", "peer:b3sum big"),
    ("2 MiB", Downloads, "b3sum download2", "peer:b3sum download2"),
    ("8 MiB", Downloads, "b3sum download8", "peer:b3sum download8"),
    ("32 MiB", Downloads, "b3sum download32", "peer:b3sum download32"),
    ("big, one thread", ReadBack, "b3sum --num-threads 1 big", "peer:b3sum --num-threads 1 big"),
    ("big, one thread, AVX2", ReadBack, "b3sum AVX2 --num-threads 1 big", "peer:b3sum-avx2 --num-threads 1 big"),
    ("big, --no-mmap", ReadBack, "b3sum --no-mmap big", "peer:b3sum --no-mmap big"),
    ("big, redirected", ReadBack, "b3sum <big", "peer:b3sum <big"),
    ("big, piped", ReadBack, "b3sum cat:big", "peer:b3sum cat:big"),
    ("big, BLAKE2b", ReadBack, "b3sum -a blake2b big", "peer:b2sum big"),
    ("big, BLAKE2bp", ReadBack, "b3sum -a blake2bp big", "peer:b2sum big"),
    ("big, BLAKE2sp", ReadBack, "b3sum -a blake2sp big", "peer:b2sum big"),
    ("big, BLAKE2b --tree", ReadBack, "b3sum -a blake2b --tree big", "peer:b2sum big"),
    ("big, BLAKE2b against MD5", ReadBack, "b3sum -a blake2b big", "peer:openssl dgst -md5 big"),
    ("big, BLAKE2b against SHA-1", ReadBack, "b3sum -a blake2b big", "peer:openssl dgst -sha1 big"),
    ("big, BLAKE2b against SHA-256", ReadBack, "b3sum -a blake2b big", "peer:openssl dgst -sha256 big"),
    ("big, BLAKE2b against SHA-512", ReadBack, "b3sum -a blake2b big", "peer:openssl dgst -sha512 big"),
    ("b3tree encode --outboard", ReadBack, "b3tree encode big --outboard fresh", "peer:bao encode big --outboard=fresh"),
    ("b3tree decode", Encoded, "b3tree decode HASH encoding", "peer:bao decode HASH encoding"),
    ("b3tree update, one byte", Encoded, "b3tree update big --outboard outboard --range 500M:1", "b3tree encode big --outboard fresh"),
    ("b3tree part, against our b3sum", ReadBack, "b3tree part big --shard 1/1", "b3sum big"),
    ("big, SHA-256", ReadBack, "b3sum -a sha256 big", "peer:openssl dgst -sha256 big"),
    ("tree, SHA-256", Tree, "b3sum -a sha256 NAMES", "peer:openssl dgst -sha256 NAMES"),
    ("big, SHA-256, no SHA instructions", ReadBack, "b3sum NO-SHA -a sha256 big", "peer:openssl NO-SHA dgst -sha256 big"),
    ("big, SHA-512", ReadBack, "b3sum -a sha512 big", "peer:openssl dgst -sha512 big"),
    ("tree, SHA-256, no SHA instructions", Tree, "b3sum NO-SHA -a sha256 NAMES", "peer:openssl NO-SHA dgst -sha256 NAMES"),
    ("album, SHA-256", Album, "b3sum -a sha256 PHOTOS", "peer:openssl dgst -sha256 PHOTOS"),
    ("album, SHA-256, no SHA instructions", Album, "b3sum NO-SHA -a sha256 PHOTOS", "peer:openssl NO-SHA dgst -sha256 PHOTOS"),
    ("album, SHA-512", Album, "b3sum -a sha512 PHOTOS", "peer:openssl dgst -sha512 PHOTOS"),
    ("album, MD5", Album, "b3sum -a md5 PHOTOS", "peer:openssl dgst -md5 PHOTOS"),
    ("album, MD5 under a limit of 64 files, against none", Album, "sh:ulimit -n 64; exec \"$0\" -a md5 -r album", "sh:exec \"$0\" -a md5 -r album"),
    ("album, BLAKE2b", Album, "b3sum -a blake2b PHOTOS", "peer:b2sum PHOTOS"),
    ("album, against b3sums", Album, "b3sum PHOTOS", "peer:b3sums PHOTOS"),
    ("tree, hashed", Tree, "b3sum NAMES", "peer:b3sum NAMES"),
    ("tree, checked", Tree, "b3sum -c sums", "peer:b3sum -c sums"),
    ("tree, BLAKE2b", Tree, "b3sum -a blake2b NAMES", "peer:b2sum NAMES"),
    ("tree, -r against find, sort and xargs", Tree, "b3sum -r tree", "sh:find tree -type f -print0 | LC_ALL=C sort -z | xargs -0 \"$0\""),
    ("tree, --update against find", Kept, "b3sum --update kept tree --quiet", "peer:find tree -printf %s_%T@_%p\\n"),
    ("tree, --dirhash against our -r", Tree, "b3sum --dirhash tree", "b3sum -r tree"),
    ("tree, a verified copy", Copied, "b3sum -c sums -C new --restore-from .", "peers:cp -a tree new && sync -f new && cd new && \"$0\" -c ../sums"),
    ("album, --diff", TwoAlbums, "b3sum --diff album album2", "sh:diff -rq album album2"),
    ("big, combined, against our restore", Rotten, "b3sum -c big.b3 -C new --restore-from rotten", "b3sum -c big.b3 -C new --restore-from ."),
    ("10 GiB, signed with GnuPG", Signed, "b3sum -q --verify signed/big --signed-by key.gpg", "sh:gpgv -q --keyring ./key.gpg signed/big.sig signed/big 2>/dev/null"),
    ("10 GiB, signed with minisign", Signed, "b3sum -q --verify signed/big --signed-by key.pub", "sh:minisign -Vq -p key.pub -m signed/big"),
    ("a download among 10,000 files, against grep", Crowded, "b3sum -q --verify crowded/app.tgz", "sh:grep -rlF app.tgz crowded >found"),
    ("a 5-byte file", Tiny, "b3sum tiny", "peer:b3sum tiny"),
    ("256 MiB of output, raw", Tiny, "b3sum --raw -l 268435456 tiny", "peer:b3sum --raw -l 268435456 tiny"),
    ("64 MiB of output, as hex", Tiny, "b3sum -l 67108864 tiny", "peer:b3sum -l 67108864 tiny"),
    ("cold tree, against b3sums", Cold("tree"), "b3sum -r tree", "peer:b3sums NAMES"),
    ("cold tree, checked", Cold("tree"), "b3sum -c sums", "peer:b3sum -c sums"),
    ("cold album, against b3sums", Cold("album"), "b3sum -r album", "peer:b3sums PHOTOS"),
    ("cold album, SHA-256", Cold("album"), "b3sum -a sha256 -r album", "peer:openssl dgst -sha256 PHOTOS"),
    ("cold big", Cold("big"), "b3sum big", "peer:b3sum big"),
    ("cold sparse", Cold("sparse"), "b3sum sparse", "peer:b3sum sparse"),
];

/// Name, input and our command, of which the calling thread's share of the CPU time is measured.
const SERIAL_ROWS: &[(&str, Input, &str)] = &[
    ("tree, -r, the calling thread", Tree, "b3sum -r tree"),
    ("tree, checked, the calling thread", Tree, "b3sum -c sums"),
    ("tree, --update, the calling thread", Kept, "b3sum --update kept tree --quiet"),
];

/// Name, and our command on an input and on one ten times as large.
const SCALE_ROWS: &[(&str, Input, &str, &str)] = &[
    ("1 GiB, 10 GiB", TenTimes, "b3sum big", "b3sum big10"),
    ("20,000 files, 200,000", TenTimes, "b3sum -r tree", "b3sum -r tree10"),
    ("100,000 entries, a million", TenTimes, "b3sum -c --quiet sums5", "b3sum -c --quiet sums50"),
    ("Joining 10,000 records, 100,000", Records, "b3tree join records10000", "b3tree join records100000"),
    ("20,000 files, 200,000, cold", Cold("."), "b3sum -r tree", "b3sum -r tree10"),
];

pub fn run(filter: &Filter) -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let mut bench =
        Bench { folder: folder.path().into(), ready: Vec::new(), names: Vec::new(), hash: String::new() };
    let has_avx2 = b3sum::Backend::available().any(|backend| backend.name() == "avx2");
    let rows: Vec<_> = ROWS
        .iter()
        .filter(|row| filter.wants("programs", row.0) && (has_avx2 || !row.2.contains("AVX2")))
        .collect();
    if !rows.is_empty() {
        println!(
            "| Workload | Ours, ms | Peer, ms | Ratio | Our peak, MiB |\n| --- | --: | --: | --: | --: |"
        );
    }
    for &(name, input, ours, peer) in rows {
        bench.prepare(input)?;
        let peer = baseline().map_or(peer.into(), |_| format!("baseline {ours}"));
        let (our_time, peer_time, ratio) = bench.compare(ours, &peer, input)?;
        println!(
            "| {name} | {our_time:.2} | {peer_time:.2} | {ratio:.2} | {} |",
            bench.peak_mib(ours, input)?
        );
    }
    let rows = Vec::from_iter(SERIAL_ROWS.iter().filter(|row| filter.wants("programs", row.0)));
    if !rows.is_empty() {
        println!("\n| Workload | Share of the CPU time |\n| --- | --: |");
    }
    for &(name, input, ours) in rows {
        bench.prepare(input)?;
        let shares = (0..RUNS).map(|_| bench.share_of_calling_thread(ours)).collect::<Result<_>>()?;
        println!("| {name} | {:.1}% |", 100.0 * median(shares));
    }
    if filter.wants("programs", "30,000 folders") {
        bench.prepare(Folders)?;
        let times = (0..RUNS).map(|_| bench.time("b3sum -r folders", Folders, None));
        let mut times: Vec<_> = times.collect::<Result<_>>()?;
        times.sort_by(f64::total_cmp);
        println!("\n30,000 folders of one file take from {:.0} to {:.0} ms.", times[0], times[RUNS - 1]);
    }
    if filter.wants("scale", "") {
        println!(
            "\n| Inputs | ms | ms at ten times | Ratio | Peak, MiB | Peak at ten times |\n| --- | --: | --: | --: | --: | --: |"
        );
        for &(name, input, small, large) in SCALE_ROWS {
            bench.prepare(input)?;
            let (small_time, large_time, ratio) = bench.compare(small, large, input)?;
            println!(
                "| {name} | {small_time:.0} | {large_time:.0} | {ratio:.1} | {} | {} |",
                bench.peak_mib(small, input)?,
                bench.peak_mib(large, input)?
            );
        }
    }
    println!();
    Ok(())
}

/// The folder of another build of our programs, such as the last release. It then takes the place of every peer.
fn baseline() -> Option<PathBuf> {
    std::env::var_os("B3SUM_BASELINE").map(PathBuf::from)
}

struct Bench {
    folder: PathBuf,
    ready: Vec<Input>,
    names: Vec<String>,
    hash: String,
}

impl Bench {
    fn prepare(&mut self, input: Input) -> Result<()> {
        if self.ready.contains(&input) {
            return Ok(());
        }
        let path = |name: &str| self.folder.join(name);
        let big = path("big");
        match input {
            JustWritten => inputs::write_in_small_writes(&big, GIB)?,
            Downloads => {
                for mib in [2, 8, 32] {
                    inputs::write_in_small_writes(&path(&format!("download{mib}")), mib << 20)?;
                    inputs::read_back(&path(&format!("download{mib}")))?;
                }
            }
            Folders => inputs::write_folders(&path("folders"), 30_000)?,
            Album => inputs::write_album(&path("album"), 200)?,
            Sparse => File::create(path("sparse"))?.set_len(8 * GIB)?,
            Cold("tree") => self.prepare(Tree)?,
            Cold("album") => self.prepare(Album)?,
            Cold("sparse") => self.prepare(Sparse)?,
            Cold(".") => self.prepare(TenTimes)?,
            Cold(_) => self.prepare(JustWritten)?,
            ReadBack => self.prepare(JustWritten).and_then(|()| Ok(inputs::read_back(&big)?))?,
            Encoded => {
                self.prepare(ReadBack)?;
                self.output_of("b3tree encode big encoding")?;
                self.hash = self.output_of("b3tree encode big --outboard outboard")?.trim().into();
                rustix::fs::sync();
            }
            Tree => {
                inputs::write_tree(&path("tree"), 20_000)?;
                // A file that was written a moment ago takes a second stat.
                std::thread::sleep(Duration::from_secs(4));
                let sums = self.output_of("b3sum -r tree")?;
                fs::write(path("sums"), &sums)?;
                self.names = sums.lines().map(|line| line[66..].into()).collect();
            }
            Kept => self
                .prepare(Tree)
                .and_then(|()| self.output_of("b3sum --update kept tree --quiet").map(drop))?,
            Records => {
                for count in [10_000, 100_000] {
                    inputs::write_records(&path(&format!("records{count}")), count)?;
                }
            }
            Copied => self.prepare(Tree)?,
            TwoAlbums => self
                .prepare(Album)
                .and_then(|()| self.output_of("sh:cp -r album album2 && sync").map(drop))?,
            Rotten => {
                self.prepare(ReadBack)?;
                self.output_of("b3sum big -o big.b3")?;
                inputs::copy_with_rot(&big, &self.folder.join("rotten"), 0)?;
            }
            Signed => {
                fs::create_dir(path("signed"))?;
                inputs::write_in_small_writes(&path("signed/big"), 10 * GIB)?;
                inputs::read_back(&path("signed/big"))?;
                self.output_of(SIGN)?;
            }
            Crowded => self.output_of(CROWD).map(drop)?,
            Tiny => fs::write(path("tiny"), "hello")?,
            TenTimes => {
                inputs::write_in_small_writes(&path("big10"), 10 * GIB)?;
                inputs::read_back(&path("big10"))?;
                inputs::write_tree(&path("tree10"), 200_000)?;
                self.prepare(ReadBack).and_then(|()| self.prepare(Tree))?;
                let sums = fs::read(self.folder.join("sums"))?;
                [5, 50].iter().try_for_each(|&times| {
                    fs::write(self.folder.join(format!("sums{times}")), sums.repeat(times))
                })?;
            }
        }
        self.ready.push(input);
        Ok(())
    }

    /// The first word is our program, perhaps after `baseline`, or `peer:` and a peer's, or `sh:` and a script in which `$0`
    /// is our b3sum, or with `peers:` the BLAKE3 team's. `<FILE` redirects stdin, and `cat:FILE` pipes into it from the child returned.
    fn command(&self, line: &str) -> Result<(Command, Option<Child>)> {
        let (b3sum, line) = match baseline().zip(line.strip_prefix("baseline ")) {
            Some((folder, line)) => (folder.join("b3sum"), line),
            None => (env!("CARGO_BIN_EXE_b3sum").into(), line),
        };
        let mut words = line.split(' ');
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(match program.split_once(':') {
            Some(("peer", name)) => peer(name)?,
            Some(_) => "sh".into(),
            None => b3sum.with_file_name(program),
        });
        // Cargo's library path would make every program's start-up search more folders.
        command.current_dir(&self.folder).stdout(Stdio::null()).env_remove("LD_LIBRARY_PATH");
        if let Some((kind @ ("sh" | "peers"), script)) = line.split_once(':') {
            command.args(["-c", script]).arg(if kind == "sh" { b3sum } else { peer("b3sum")? });
            return Ok((command, None));
        }
        let mut cat = None;
        for word in words {
            match (word, word.strip_prefix('<'), word.strip_prefix("cat:")) {
                ("NAMES", ..) => command.args(&self.names),
                ("PHOTOS", ..) => command.args((0..200).map(|index| format!("album/{index:03}"))),
                ("AVX2", ..) => command.env("B3SUM_BACKEND", "avx2"),
                ("NO-SHA", ..) => command
                    .env("B3SUM_BACKEND", b3sum::Backend::best().name())
                    .env("OPENSSL_ia32cap", ":~0x20000000"),
                ("HASH", ..) => command.arg(&self.hash),
                (_, Some(file), _) => command.stdin(File::open(self.folder.join(file))?),
                (_, _, Some(file)) => {
                    let child = cat.insert(
                        Command::new("cat").arg(self.folder.join(file)).stdout(Stdio::piped()).spawn()?,
                    );
                    command.stdin(child.stdout.take().context("cat has no pipe")?)
                }
                _ => command.arg(word),
            };
        }
        Ok((command, cat))
    }

    fn output_of(&self, line: &str) -> Result<String> {
        let output = self.command(line)?.0.stdout(Stdio::piped()).output()?;
        ensure!(output.status.success(), "{line} failed");
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Milliseconds for one run. `while_running` is called until the program ends, if there is one.
    fn time(&self, line: &str, input: Input, mut while_running: Option<&mut dyn FnMut(u32)>) -> Result<f64> {
        let _ = fs::remove_file(self.folder.join("fresh"));
        if let Cold(name) = input {
            inputs::evict(&self.folder.join(name))?;
        }
        if let Copied | Rotten = input {
            self.output_of("sh:rm -rf new && mkdir new")?;
            if input == Rotten {
                inputs::copy_with_rot(&self.folder.join("big"), &self.folder.join("new"), 1)?;
            }
            rustix::fs::sync();
        }
        let (mut command, cat) = self.command(line)?;
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {line}"))?;
        while let (Some(watch), None) = (&mut while_running, child.try_wait()?) {
            watch(child.id());
        }
        ensure!(child.wait()?.success(), "{line} failed");
        let elapsed = start.elapsed();
        cat.map(|mut cat| cat.wait()).transpose()?;
        Ok(elapsed.as_secs_f64() * 1e3)
    }

    /// No more cores can help than the inverse of this.
    fn share_of_calling_thread(&self, line: &str) -> Result<f64> {
        let mut child = self.command(line)?.0.spawn()?;
        // Until it is reaped, the system still has its times: the first thread's in nanoseconds, and all of theirs in ticks.
        waitid(WaitId::Pid(Pid::from_child(&child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
        let fields = |file: &str| -> Result<Vec<f64>> {
            let text = fs::read_to_string(format!("/proc/{}/{file}", child.id()))?;
            Ok(text.split(' ').map(|field| field.parse().unwrap_or(f64::NAN)).collect())
        };
        let (own_seconds, stat) = (fields("schedstat")?[0] / 1e9, fields("stat")?);
        ensure!(child.wait()?.success(), "{line} failed");
        Ok(own_seconds * rustix::param::clock_ticks_per_second() as f64 / (stat[13] + stat[14]))
    }

    /// The median time of each command, and the median ratio of the second's to the first's.
    fn compare(&self, first: &str, second: &str, input: Input) -> Result<(f64, f64, f64)> {
        let time = |line| self.time(line, input, None);
        time(first)?;
        let (start, mut pairs) = (Instant::now(), Vec::new());
        while pairs.len() < FEWEST_PAIRS || start.elapsed() < LEAST_TIME {
            pairs.push((time(first)?, time(second)?));
        }
        let median_of = |value: fn(&(f64, f64)) -> f64| median(pairs.iter().map(value).collect());
        Ok((median_of(|pair| pair.0), median_of(|pair| pair.1), median_of(|pair| pair.1 / pair.0)))
    }

    /// The last peak resident size seen in a run of its own, mapped pages included.
    fn peak_mib(&self, line: &str, input: Input) -> Result<String> {
        let mut peak = None;
        let mut watch = |process| {
            let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
            peak = status
                .lines()
                .find_map(|line| {
                    line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok()
                })
                .or(peak);
        };
        self.time(line, input, Some(&mut watch))?;
        Ok(peak.map_or("not seen".into(), |kib| kib.div_ceil(1024).to_string()))
    }
}
