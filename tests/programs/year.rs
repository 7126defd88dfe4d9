//! A year of a photographer's archive under the nightly command that the guide recommends.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::sandbox::{Run, Sandbox};

const NIGHTLY: &str = "--scrub=30d --time-limit 2h --accept-edits='*.xmp' -q";
const HOUR: Duration = Duration::from_secs(3600);

struct Archive {
    sandbox: Sandbox,
    random: TestRng,
    day: u32,
    /// The folder that holds the list and `photos`.
    disk: String,
    /// What each file should hold.
    files: BTreeMap<String, String>,
    /// Every name and content is made from this, so none comes twice.
    serial: u32,
}

impl Archive {
    fn new() -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[31; 32]);
        let (sandbox, disk) = (Sandbox::new(), "nas0".into());
        let mut archive = Self { sandbox, random, day: 0, disk, files: BTreeMap::new(), serial: 0 };
        (0..12).for_each(|_| archive.import());
        archive.sandbox.shell("cd nas0; b3sum --update photos.b3 photos -q").exits(0);
        archive
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn any(&mut self, ending: &str) -> String {
        let names = Vec::from_iter(self.files.keys().filter(|name| name.ends_with(ending)).cloned());
        names[self.below(names.len())].clone()
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.disk)
    }

    fn afternoon(&self) -> SystemTime {
        SystemTime::now() + 24 * HOUR * self.day - 8 * HOUR
    }

    fn time_of(&self, name: &str) -> SystemTime {
        self.sandbox.path(self.path(name)).metadata().unwrap().modified().unwrap()
    }

    fn put(&self, name: &str, content: &str, time: SystemTime) {
        self.sandbox.write(self.path(name), content);
        File::options()
            .write(true)
            .open(self.sandbox.path(self.path(name)))
            .unwrap()
            .set_modified(time)
            .unwrap();
    }

    fn write(&mut self, name: &str) {
        self.serial += 1;
        let padding = ".".repeat(self.below(40));
        let content = format!("picture {}{padding}", self.serial);
        self.put(name, &content, self.afternoon() + Duration::from_secs(self.serial.into()));
        self.files.insert(name.into(), content);
    }

    fn import(&mut self) {
        let shoot = self.serial;
        for frame in 0..8 {
            self.write(&format!("photos/{shoot}/IMG_{frame}.raw"));
            self.write(&format!("photos/{shoot}/IMG_{frame}.xmp"));
        }
    }

    /// From another folder than the list's, as cron would. The change times stay behind, so rot moves none that counts.
    fn update(&self, launcher: &str, flags: &str) -> Run {
        let (day, list) = (self.day, self.path("photos.b3"));
        let run = self.sandbox.shell(&format!(
            "{{ NO_FAKE_STAT=1 faketime -f +{day}d sh -c \"{launcher} b3sum --update {list} {flags} >mail 2>&1\"; }} 2>/dev/null
            status=$?; cat mail; exit $status"
        ));
        println!("day {day}: {launcher} {flags}\n{}", run.text());
        run
    }

    fn night(&mut self, launcher: &str) -> Run {
        let run = self.update(launcher, NIGHTLY);
        self.day += 1;
        run
    }

    fn healthy_night(&mut self) {
        if self.below(6) == 0 {
            let call = ["openat", "write", "fdatasync"][self.below(3)];
            let when = 1 + self.below(if call == "openat" { 40 } else { 3 });
            self.night(&format!("exec strace -f -o /dev/null -e inject={call}:signal=TERM:when={when}"))
                .prints("");
        }
        self.night("").exits(0).prints("");
        self.assert_list_is_right();
    }

    fn assert_list_is_right(&self) {
        let list = fs::read_to_string(self.sandbox.path(self.path("photos.b3"))).unwrap();
        let listed = BTreeMap::from_iter(list.lines().map(|line| (&line[66..], line[..64].to_owned())));
        let digests = self
            .files
            .iter()
            .map(|(name, content)| (&name[..], blake3::hash(content.as_bytes()).to_string()));
        assert!(listed == digests.collect(), "day {}", self.day);
    }

    /// The file is still being written as the night begins, under its own name or under one as rsync gives it.
    fn import_through_the_night(&mut self) {
        let name = format!("photos/clips/{}.mov", self.serial);
        let partial =
            [name.clone(), format!("photos/clips/.{}.mov.x7Qp", self.serial)][self.below(2)].clone();
        self.put(&partial, "pic", self.afternoon());
        let touch = format!("touch -d now {}", self.path(&partial));
        self.night(&format!(
            "{touch}; (for i in 1 2 3 4 5 6; do sleep 0.5; {touch}; done) & trap wait EXIT;"
        ))
        .exits(0)
        .prints("");
        fs::remove_file(self.sandbox.path(self.path(&partial))).unwrap();
        self.write(&name);
        // rsync gives it the time that it had on the card.
        self.put(&name, &self.files[&name], self.afternoon() - 100 * HOUR);
    }

    fn cull(&mut self) {
        for _ in 0..3 {
            let name = self.any(".raw");
            fs::remove_file(self.sandbox.path(self.path(&name))).unwrap();
            self.files.remove(&name);
        }
        // Nothing but its owner can tell a cull from a loss.
        self.update("", "--prune -q").exits(0).prints("");
    }

    fn rename_shoot(&mut self) {
        let old = self.any(".raw").rsplit_once('/').unwrap().0.to_owned();
        let new = format!("{old} (day {})", self.day);
        fs::rename(self.sandbox.path(self.path(&old)), self.sandbox.path(self.path(&new))).unwrap();
        let renamed =
            |(name, content): (String, _)| (name.replace(&format!("{old}/"), &format!("{new}/")), content);
        self.files = std::mem::take(&mut self.files).into_iter().map(renamed).collect();
    }

    fn move_to_new_disk(&mut self, keeps_times: bool) {
        let new = format!("nas{}", self.day);
        self.sandbox.shell(&format!("cp -a {0} {new}; rm -r {0}", self.disk)).exits(0);
        self.disk = new;
        if !keeps_times {
            self.files.iter().for_each(|(name, content)| self.put(name, content, self.afternoon()));
        }
    }

    /// Rot is told within the scrub's age, and on each night from then on.
    fn rot(&mut self, in_a_copy: bool) {
        let ending = [".raw", ".xmp"][self.below(2)];
        let name = self.any(ending);
        if in_a_copy {
            self.move_to_new_disk(false);
        }
        let (good, time) = (self.files[&name].clone(), self.time_of(&name));
        self.put(&name, &good.replace('p', "q"), time);
        let mut nights = (0..=31).map(|_| self.night(""));
        let first = nights.find(|run| !run.text().is_empty()).expect("the rot is reported");
        for run in [first, self.night("")] {
            assert!(run.text().starts_with(&format!("{name}: FAILED\nb3sum: ")));
            run.exits(1);
        }
        self.assert_list_is_right();
        self.put(&name, &good, time);
    }

    fn unmount(&mut self) {
        let shoot = self.path(self.files.keys().next().unwrap().rsplit_once('/').unwrap().0);
        self.sandbox.shell(&format!("mv '{shoot}' away; mkdir '{shoot}'")).exits(0);
        assert!(self.night("").exits(1).text().contains(": MISSING"));
        self.assert_list_is_right();
        self.sandbox.shell(&format!("mv -T away '{shoot}'")).exits(0);
    }

    /// Not even the blanket flags take what this does.
    fn disaster(&mut self, script: &str, verdict: &str) {
        self.sandbox.shell(&format!("cd {}; cp -a photos ../backup; {script}", self.disk)).exits(0);
        for run in [self.night(""), self.update("", "--accept-edits --prune -q")] {
            assert!(run.text().matches(verdict).count() > self.files.len() / 10);
            run.exits(1);
            self.assert_list_is_right();
        }
        self.sandbox.shell(&format!("rm -r {0}; mv backup {0}", self.path("photos"))).exits(0);
    }
}

#[test]
#[ignore = "needs faketime and strace"]
fn healthy_nights_are_silent_and_all_damage_is_told() {
    assert!(include_str!("../../docs/archives.md").contains(NIGHTLY));
    let mut archive = Archive::new();
    let mut occasions = 0..;
    while archive.day < 365 {
        match archive.below(12) {
            0 => archive.import(),
            1..=4 => (0..5).for_each(|_| {
                let sidecar = archive.any(".xmp");
                archive.write(&sidecar);
            }),
            5 => archive.cull(),
            6 => archive.rename_shoot(),
            7 | 8 => match occasions.next().unwrap() % 10 {
                0 | 5 => archive.import_through_the_night(),
                1 | 6 => archive.rot(false),
                2 => archive.move_to_new_disk(true),
                3 => {
                    let rewrite =
                        format!("echo $RANDOM >>\"$f\"; touch -d '{} days' \"$f\"", archive.day - 1);
                    archive.disaster(&format!("for f in photos/*/*.raw; do {rewrite}; done"), ": CHANGED");
                }
                4 => archive.move_to_new_disk(false),
                7 => archive.disaster("rm photos/*/*[1-6].raw", ": MISSING"),
                8 => archive.rot(true),
                _ => archive.unmount(),
            },
            _ => {}
        }
        archive.healthy_night();
    }
    assert!(occasions.start >= 10, "the year has had each of them");
}
