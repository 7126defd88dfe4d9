//! Random histories of an archive and its list, against a model that knows what has happened to each file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::Sandbox;

#[derive(Debug, Clone, Copy)]
enum Event {
    Add,
    Edit,
    Touch,
    Empty,
    Rot,
    Copy,
    Delete,
    /// To another folder, under the same base name.
    Move,
    Rename,
    Swap,
    /// The file takes the place of another, which is renamed, and a new one takes its own.
    Rotate,
    /// The next three happen to every file, as in a copy of the archive.
    LoseTimes,
    RoundTimes,
    ShiftTimes,
    LoseIndex,
    DamageIndex,
    /// The next two are undone once an update has been tried.
    EmptyList,
    Unmount,
    Update(&'static str),
    AcceptOne,
    /// A scrub that is killed at some call of this kind.
    Kill(&'static str),
    /// The clock of later updates is off by this much.
    Clock(&'static str),
}

use Event::*;

#[derive(Clone, Default)]
struct Tracked {
    /// The digest that it was last given on purpose.
    good: String,
    /// The index has that digest with the file's present time, under this name or an earlier one.
    is_recorded: bool,
    /// An update has shown it as FAILED, and the index has not been lost since.
    has_failed: bool,
}

#[derive(Default)]
struct Listing {
    text: String,
    /// Each name's digest.
    digests: BTreeMap<String, String>,
}

struct Model {
    sandbox: Sandbox,
    files: BTreeMap<String, Tracked>,
    /// Every content, name and time is made from this, so none comes twice.
    ticks: u64,
    /// What goes before each update's command.
    wrong_clock: String,
    is_clock_trusted: bool,
    list: Listing,
    ever_listed: BTreeSet<String>,
}

impl Model {
    fn new() -> Self {
        let (files, wrong_clock, list, ever_listed) = Default::default();
        let mut model = Self {
            sandbox: Sandbox::new(),
            files,
            ticks: 0,
            wrong_clock,
            is_clock_trusted: true,
            list,
            ever_listed,
        };
        // Without these an update would often be refused, rightly. Nothing ever happens to them.
        for anchor in ["t/anchor", "u/anchor"] {
            model.write(anchor);
        }
        model.files.clear();
        model.update("");
        model
    }

    fn time_of(&self, name: &str) -> SystemTime {
        self.sandbox.path(name).metadata().unwrap().modified().unwrap()
    }

    fn set_time(&self, name: &str, time: SystemTime) {
        File::options().write(true).open(self.sandbox.path(name)).unwrap().set_modified(time).unwrap();
    }

    fn next_time(&mut self) -> SystemTime {
        self.ticks += 1;
        SystemTime::UNIX_EPOCH + Duration::from_millis(1_600_000_000_000 + 1_001_300 * self.ticks)
    }

    fn next_name(&mut self) -> String {
        self.ticks += 1;
        format!("{}/f{}", ["t", "t/sub", "u"][self.ticks as usize % 3], self.ticks)
    }

    fn digest_of(&self, name: &str) -> String {
        blake3::hash(&self.sandbox.read(name)).to_string()
    }

    fn write(&mut self, name: &str) {
        let time = self.next_time();
        self.sandbox.write(name, format!("good {:04}", self.ticks));
        self.set_time(name, time);
        self.files.insert(name.into(), Tracked { good: self.digest_of(name), ..Tracked::default() });
    }

    fn retime(&mut self, name: &str, time: SystemTime) {
        self.set_time(name, time);
        self.files.get_mut(name).unwrap().is_recorded = false;
    }

    fn rename(&mut self, from: &str, to: &str) {
        fs::create_dir_all(self.sandbox.path(to).parent().unwrap()).unwrap();
        fs::rename(self.sandbox.path(from), self.sandbox.path(to)).unwrap();
        let file = self.files.remove(from).unwrap();
        self.files.insert(to.into(), file);
    }

    fn apply(&mut self, event: Event, choices: [Index; 2]) {
        let (names, fresh): (Vec<String>, _) = (self.files.keys().cloned().collect(), self.next_name());
        if names.is_empty() {
            return self.write(&fresh);
        }
        let [name, other] = choices.map(|choice| choice.get(&names));
        println!("{event:?} {name} {other} {fresh}");
        match event {
            Add => self.write(&fresh),
            Edit => self.write(name),
            Touch | Empty => {
                if let Empty = event {
                    self.sandbox.write(name, "");
                    self.files.get_mut(name).unwrap().has_failed = false;
                }
                let time = self.next_time();
                self.retime(name, time);
            }
            Rot if self.digest_of(name) == self.files[name].good && !self.sandbox.read(name).is_empty() => {
                let time = self.time_of(name);
                self.sandbox.write(name, format!("rot! {:04}", self.ticks));
                self.set_time(name, time);
                self.files.get_mut(name).unwrap().has_failed = false;
            }
            Copy if self.files[name].has_failed || self.digest_of(name) == self.files[name].good => {
                let (time, content) = (self.next_time(), self.sandbox.read(name));
                let has_failed = self.files[name].has_failed && !content.is_empty();
                self.sandbox.write(&fresh, content);
                self.files.insert(fresh.clone(), Tracked { has_failed, ..self.files[name].clone() });
                self.retime(&fresh, time);
            }
            Delete => {
                fs::remove_file(self.sandbox.path(name)).unwrap();
                self.files.remove(name);
            }
            Move => self.rename(name, &format!("t/m{}/{}", self.ticks, name.rsplit('/').next().unwrap())),
            Rename => self.rename(name, &fresh),
            Swap | Rotate if name != other => {
                self.rename(other, &fresh);
                self.rename(name, other);
                if let Swap = event { self.rename(&fresh, name) } else { self.write(name) }
            }
            Rot | Copy | Swap | Rotate => {}
            LoseTimes | RoundTimes | ShiftTimes => {
                for name in &names {
                    let since = self.time_of(name).duration_since(SystemTime::UNIX_EPOCH).unwrap();
                    let time = match event {
                        LoseTimes => self.next_time(),
                        RoundTimes => {
                            SystemTime::UNIX_EPOCH + Duration::from_secs(since.as_secs().next_multiple_of(2))
                        }
                        _ => self.time_of(name) + Duration::from_secs(3600),
                    };
                    self.retime(name, time);
                }
            }
            LoseIndex | DamageIndex => {
                let mut index = self.sandbox.read("L.index");
                index.truncate(if let LoseIndex = event { 0 } else { choices[0].index(index.len() + 1) });
                self.sandbox.write("L.index", index);
                for file in self.files.values_mut() {
                    (file.is_recorded, file.has_failed) = (false, false);
                }
            }
            EmptyList if self.files.values().any(|file| file.is_recorded) => {
                self.refuse("mv L away; : >L", "mv away L")
            }
            EmptyList => {}
            Unmount => self.refuse("mv u away; mkdir u; : >u/.mounted", "rm -r u; mv away u"),
            Update(flags) => self.update(flags),
            AcceptOne => self.update(&format!("--accept {name}")),
            Kill(call) => {
                let kill = format!("inject={call}:signal=KILL:when={}", 1 + choices[0].index(5));
                self.run(&format!("strace -f -o /dev/null -e {kill}"), "--scrub");
            }
            Clock(offset) => {
                self.wrong_clock = format!("NO_FAKE_STAT=1 faketime -f {offset}");
                self.is_clock_trusted = false;
            }
        }
    }

    /// No flag gets an update past this mishap.
    fn refuse(&mut self, mishap: &str, remedy: &str) {
        // A copy in the other folder would rightly pass for a file that has moved.
        let has_copies =
            self.files.values().map(|file| &file.good).collect::<BTreeSet<_>>().len() < self.files.len();
        let has_moves = self.files.iter().any(|(name, file)| self.list.digests.get(name) != Some(&file.good));
        if mishap.contains("mkdir") && (has_copies || has_moves) {
            return;
        }
        let update = "b3sum --update L t u --prune --accept-edits --accept t >/dev/null";
        let script = format!(
            "{mishap}; before=$(b3sum L); {update}; echo $?; [[ $before == $(b3sum L) ]] && {{ {remedy}; }}"
        );
        self.sandbox.shell(&script).exits(0).prints("1\n").says("nothing was changed");
    }

    fn update(&mut self, flags: &str) {
        let has_passed = self.run(&self.wrong_clock.clone(), flags);
        // Rot here moves the change time, so with a right clock every file that differs is read.
        if has_passed && (self.is_clock_trusted || flags.contains("--scrub")) {
            self.sandbox.run("b3sum -r t u").prints(&self.list.text);
        }
    }

    /// Runs an update, holds it to the invariants, and returns whether it passed.
    fn run(&mut self, launcher: &str, flags: &str) -> bool {
        let run = self.sandbox.shell(&format!("{launcher} b3sum --update L t u {flags}"));
        // A history is too slow to shrink, so a failure shows all of it.
        println!("{launcher} update {flags}\n{}{}", run.text(), run.stderr);
        let has_ended = matches!(run.status, Some(0 | 1));
        assert!((has_ended || launcher.contains("KILL")) && !run.stderr.contains("nothing was changed"));
        let text = |name| fs::read_to_string(self.sandbox.path(name)).unwrap_or_default();
        let (list, history) = (text("L"), text("L.history"));
        let digests = list.lines().map(|line| (line[66..].to_owned(), line[..64].to_owned())).collect();
        let before = std::mem::replace(&mut self.list, Listing { text: list, digests });

        if !flags.contains("--accept") && !flags.contains("--prune") {
            assert!(before.digests.values().all(|digest| self.list.text.contains(digest)), "a digest left");
        }
        let is_kept = |digest: &String| self.list.text.contains(digest) || history.contains(digest);
        assert!(self.ever_listed.iter().all(is_kept), "a digest is lost for good");

        for (name, mut file) in self.files.clone() {
            let (digest, listed) = (self.digest_of(&name), self.list.digests.get(&name));
            let is_shown_failed = run.text().lines().any(|line| line == format!("{name}: FAILED"));
            assert!(!(is_shown_failed && run.status == Some(0)));
            if listed == Some(&digest) {
                // If a good copy has been put in its place, nothing shows that the file ever moved.
                let is_replaced = before.digests.iter().any(|(name, listed)| {
                    *listed == file.good && self.files.contains_key(name) && self.digest_of(name) == *listed
                });
                let is_guarded = file.has_failed || file.is_recorded && digest != file.good && !is_replaced;
                let has_excuse = flags.contains("--accept ") || self.ever_listed.contains(&digest);
                assert!(!is_guarded || has_excuse, "{name} entered unasked, under `{flags}`");
                file =
                    Tracked { good: digest, is_recorded: has_ended || file.is_recorded, has_failed: false };
            } else {
                // Content that was listed once is no rot, wherever it has been put.
                file.has_failed |= is_shown_failed && !self.ever_listed.contains(&digest);
                file.is_recorded &= listed == Some(&file.good) || self.list.text == before.text;
            }
            self.files.insert(name, file);
        }
        self.ever_listed.extend(self.list.digests.values().cloned());
        run.status == Some(0)
    }
}

fn live(more: &[Event]) -> impl Strategy<Value = Vec<(Event, [Index; 2])>> + use<> {
    let updates =
        ["", "", "", "--prune", "--scrub", "--accept-edits", "--accept-edits --prune --scrub"].map(Update);
    let changes = [
        Add, Add, Add, Edit, Touch, Empty, Rot, Rot, Rot, Rot, Copy, Delete, Move, Rename, Rename, Swap,
        Rotate,
    ];
    let mishaps = [LoseTimes, RoundTimes, ShiftTimes, LoseIndex, DamageIndex, EmptyList, Unmount, AcceptOne];
    let events = [&updates[..], &updates, &changes, &changes, &mishaps, more].concat();
    vec((select(events), any::<[Index; 2]>()), 20..80)
}

fn play(history: Vec<(Event, [Index; 2])>) {
    let mut model = Model::new();
    for (event, choices) in history {
        model.apply(event, choices);
    }
    model.update("--scrub --prune --accept-edits");
    model.update("--scrub --prune --accept t --accept u");
    model.sandbox.run("b3sum -r t u").prints(&model.list.text);
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(48) })]

    #[test]
    fn rot_is_never_accepted_and_no_digest_is_lost(history in live(&[])) {
        play(history);
    }

    #[test]
    #[ignore = "needs strace"]
    fn nor_after_a_kill_at_any_write_sync_or_rename(
        history in live(&["write", "write", "write", "fdatasync", "fdatasync", "fsync", "?renameat,?renameat2", "linkat"].map(Kill)),
    ) {
        play(history);
    }

    #[test]
    #[ignore = "needs faketime"]
    fn nor_when_the_clock_is_wrong(history in live(&["+2d", "+9y", "-1d", "-20y", "+0"].map(Clock))) {
        play(history);
    }
}
