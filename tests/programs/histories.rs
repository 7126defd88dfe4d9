//! Random histories of an archive and its list, against a model that knows which files have rotted.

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
    /// To another folder, under the same base name.
    Move,
    Copy,
    Delete,
    Rot,
    LoseIndex,
    DamageIndex,
    Update(&'static str),
    /// An update that is killed at some call of this kind.
    Kill(&'static str),
}

use Event::*;

struct Model {
    sandbox: Sandbox,
    files: BTreeMap<String, Tracked>,
    /// Counts events. Every content, name and time is made from it, so none comes twice.
    clock: u64,
    /// The digests of rot that the list has no excuse to take.
    forbidden: BTreeSet<String>,
    ever_listed: BTreeSet<String>,
}

#[derive(Clone, Default)]
struct Tracked {
    /// A finished update has recorded its name, size, time and digest, and the index still has that.
    is_recorded: bool,
    /// The digest of its content, if it has rotted.
    rot: Option<String>,
    has_moved: bool,
}

impl Model {
    fn new() -> Self {
        let (files, forbidden, ever_listed) = Default::default();
        let mut model = Self { sandbox: Sandbox::new(), files, clock: 0, forbidden, ever_listed };
        // With nothing that verifies, an update without an index is refused.
        model.write("t/anchor");
        model
    }

    fn set_time(&self, name: &str) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000 + self.clock);
        File::options().write(true).open(self.sandbox.path(name)).unwrap().set_modified(time).unwrap();
    }

    fn write(&mut self, name: &str) {
        self.sandbox.write(name, format!("good {:04}", self.clock));
        self.set_time(name);
    }

    /// A user has accepted the file as it is, or the list cannot know better.
    fn forget(&mut self, name: &str) {
        if let Some(rot) = self.files.insert(name.into(), Tracked::default()).and_then(|file| file.rot) {
            self.forbidden.remove(&rot);
        }
    }

    fn apply(&mut self, event: Event, choice: Index) {
        self.clock += 1;
        let names: Vec<String> = self.files.keys().cloned().collect();
        let fresh = format!("t/{}/f{}", self.clock % 3, self.clock);
        let name = if names.is_empty() { &fresh } else { choice.get(&names) };
        let (path, file) = (self.sandbox.path(name), self.files.get(name).cloned());
        match (event, file) {
            (Update(flags), _) => self.update(flags),
            (Kill(call), _) => {
                let kill = format!("inject={call}:signal=KILL:when={}", 1 + choice.index(4));
                self.sandbox
                    .shell(&format!("strace -f -o /dev/null -e {kill} b3sum --update L t --prune --scrub"));
                self.check_list(false);
            }
            (LoseIndex | DamageIndex, _) => {
                let Ok(mut index) = fs::read(self.sandbox.path("L.index")) else { return };
                index.truncate(if let LoseIndex = event { 0 } else { choice.index(index.len() + 1) });
                self.sandbox.write("L.index", index);
                // The list's own time still guards the files that have kept their names.
                for name in &names {
                    let file = self.files.get_mut(name).unwrap();
                    file.is_recorded = false;
                    if file.has_moved {
                        self.forget(name);
                    }
                }
            }
            (Add, _) | (_, None) => {
                self.write(&fresh);
                self.forget(&fresh);
            }
            (Edit, _) => {
                self.write(name);
                self.files.insert(name.clone(), Tracked::default());
            }
            (Touch, _) => {
                self.set_time(name);
                self.forget(name);
            }
            (Move, Some(file)) => {
                let moved = format!("t/m{}/{}", self.clock, name.rsplit('/').next().unwrap());
                fs::create_dir(self.sandbox.path(&moved).parent().unwrap()).unwrap();
                fs::rename(path, self.sandbox.path(&moved)).unwrap();
                self.files.remove(name);
                self.files.insert(moved.clone(), Tracked { has_moved: true, ..file });
                if !file.is_recorded {
                    self.forget(&moved);
                }
            }
            (Copy, Some(file)) if file.rot.is_none() => {
                self.sandbox.write(&fresh, fs::read(path).unwrap());
                self.set_time(&fresh);
                self.forget(&fresh);
            }
            (Delete, _) => {
                fs::remove_file(path).unwrap();
                self.files.remove(name);
            }
            (Rot, Some(file)) if file.is_recorded => {
                let (time, content) =
                    (path.metadata().unwrap().modified().unwrap(), format!("rot! {:04}", self.clock));
                self.sandbox.write(name, &content);
                File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
                let rot = blake3::hash(content.as_bytes()).to_string();
                self.forbidden.insert(rot.clone());
                self.files.insert(name.clone(), Tracked { rot: Some(rot), ..file });
            }
            (Copy | Rot, _) => {}
        }
    }

    fn update(&mut self, flags: &str) {
        let run = self.sandbox.shell(&format!("b3sum --update L t {flags}"));
        assert!(matches!(run.status, Some(0 | 1)) && !run.stderr.contains("nothing was changed"), "{run:?}");
        for file in self.files.values_mut() {
            file.is_recorded = true;
            file.has_moved = false;
        }
        let is_thorough = flags.contains("--scrub");
        let has_rot = self.files.values().any(|file| file.rot.is_some());
        assert!(!(is_thorough && has_rot && run.status == Some(0)), "rot passed a scrub");
        self.check_list(is_thorough && run.status == Some(0));
    }

    fn check_list(&mut self, is_clean: bool) {
        let text = |name| fs::read_to_string(self.sandbox.path(name)).unwrap_or_default();
        let (list, history) = (text("L"), text("L.history"));
        self.ever_listed.extend(list.lines().map(|line| line[..64].to_owned()));
        assert!(self.forbidden.iter().all(|rot| !list.contains(rot)), "rot was blessed:\n{list}");
        assert!(
            self.ever_listed.iter().all(|digest| list.contains(digest) || history.contains(digest)),
            "a digest was lost"
        );
        if is_clean {
            self.sandbox.run("b3sum -r t").prints(&list);
        }
    }
}

fn live(kills: &[Event]) -> impl Strategy<Value = Vec<(Event, Index)>> + use<> {
    let updates = ["", "--prune", "--scrub", "--scrub --prune"].map(Update);
    let events = [Add, Add, Edit, Touch, Move, Move, Copy, Delete, Rot, Rot, Rot, LoseIndex, DamageIndex];
    vec((select([&events[..], &updates, &updates[1..], kills].concat()), any::<Index>()), 10..50)
}

fn play(history: Vec<(Event, Index)>) {
    let mut model = Model::new();
    for (event, choice) in history {
        model.apply(event, choice);
    }
    model.update("--scrub --prune");
}

proptest! {
    #![proptest_config(Config { cases: 32, max_shrink_iters: 60, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn rot_is_never_blessed_and_no_digest_is_lost(history in live(&[])) {
        play(history);
    }

    #[test]
    #[ignore = "needs strace"]
    fn nor_after_a_kill_at_any_write_sync_or_rename(
        history in live(&["write", "write", "fdatasync", "fdatasync", "fsync", "?renameat,?renameat2", "linkat"].map(Kill)),
    ) {
        play(history);
    }
}
