//! `--restore-from`, `--diff` of folders, and bad sectors.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::failing_disk::FailingDisk;
use crate::sandbox::{A, Sandbox, hex, noise};

const SECTOR: usize = 4096;

struct Dice(blake3::OutputReader);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % limit
    }
}

/// The file itself, and then its copies. A missing one is `None`.
struct Scene {
    whole: Vec<u8>,
    is_blake3: bool,
    versions: Vec<Option<Vec<u8>>>,
    unreadable: Vec<(usize, Range<usize>)>,
}

impl Scene {
    /// Damage that is within the limits: each stretch is right in one version for BLAKE3, and else in most.
    fn new(dice: &mut Dice, has_bad_sectors: bool) -> Self {
        let (count, is_blake3) = (2 + dice.below(3), dice.below(3) != 0);
        let whole = noise([900, 5000, 70_000, 700_000][dice.below(4)] + dice.below(3000));
        let mut versions = vec![Some(whole.clone()); count];
        let (mut present, mut unreadable) = (Vec::from_iter(0..count), Vec::new());
        if count > 2 && dice.below(3) == 0 {
            versions[present.remove(dice.below(count))] = None;
        }
        // Votes and bad sectors go by blocks, so there each stretch has blocks of its own.
        let unit = if is_blake3 && !has_bad_sectors { 8 } else { SECTOR };
        let slot_len = whole.len().div_ceil(if present.len() == 2 { 16 } else { 7 }).next_multiple_of(unit);
        for slot in (0..whole.len()).step_by(slot_len).map(|start| start..whole.len().min(start + slot_len)) {
            let most = if is_blake3 { present.len() - 1 } else { (present.len() - 1) / 2 };
            present.rotate_left(dice.below(2));
            let start = slot.start + dice.below(slot.len());
            let longest = (slot.end - start).min([1, 100, 50_000][dice.below(3)]);
            let stretch = start..start + 1 + dice.below(longest) / 2;
            for &index in &present[..most.min(1 + dice.below(3))] {
                let version = versions[index].as_mut().unwrap();
                match dice.below(4) {
                    0 if slot.end == whole.len() => version.truncate(stretch.start),
                    1 if has_bad_sectors => unreadable.push((index, stretch.clone())),
                    2 => version[stretch.clone()].fill(0),
                    _ => version[stretch.clone()].iter_mut().for_each(|byte| *byte ^= 1 + index as u8),
                }
            }
        }
        Self { whole, is_blake3, versions, unreadable }
    }

    /// Returns the flags that restore it, from the folder `top`.
    fn write(&self, sandbox: &Sandbox, top: &str) -> String {
        let digest = if self.is_blake3 {
            blake3::hash(&self.whole).to_string()
        } else {
            hex(&<sha2::Sha256 as sha2::Digest>::digest(&self.whole))
        };
        sandbox.write(format!("{top}/list"), format!("{digest}  d/f\n"));
        for (index, version) in self.versions.iter().enumerate() {
            fs::create_dir_all(sandbox.path(format!("{top}/{index}"))).unwrap();
            version.iter().for_each(|content| _ = sandbox.write(format!("{top}/{index}/d/f"), content));
        }
        (1..self.versions.len())
            .fold("-c list -C 0".into(), |flags, index| format!("{flags} --restore-from {index}"))
    }

    /// Nothing that was there is lost, nothing changes outside, and the name has the old content or the right one.
    fn assert_safe(&self, before: &Files, after: &Files, context: &str) {
        let outside = |files: &Files| {
            Vec::from_iter(files.clone().into_iter().filter(|(path, _)| !path.starts_with("0")))
        };
        assert!(outside(before) == outside(after), "{context}");
        let now = after.get(Path::new("0/d/f"));
        assert!(now.is_none() || now == self.versions[0].as_ref() || now == Some(&self.whole), "{context}");
        let is_kept = |old| {
            after.iter().any(|(path, content)| path.to_str().unwrap().starts_with("0/d/f") && content == old)
        };
        assert!(self.versions[0].as_ref().is_none_or(is_kept), "{context}");
    }
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files_under(top: &Path) -> Files {
    let (mut files, mut paths) = (Files::new(), vec![top.to_owned()]);
    while let Some(path) = paths.pop() {
        match path.read_dir() {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => _ = files.insert(path.strip_prefix(top).unwrap().into(), fs::read(&path).unwrap()),
        }
    }
    files
}

/// With a disk, parts of the files cannot be read. With kills, each run but the last ends at some call.
fn play(seeds: Range<u8>, sandbox: &Sandbox, disk: Option<&FailingDisk<'_>>, has_kills: bool) {
    let (mut combined, mut killed) = (0, 0);
    for seed in seeds {
        let mut dice = Dice(blake3::Hasher::new().update(&[seed]).finalize_xof());
        let (scene, top) = (Scene::new(&mut dice, disk.is_some()), format!("disk/{seed}"));
        let (flags, before) = (scene.write(sandbox, &top), files_under(&sandbox.path(&top)));
        for (index, range) in &scene.unreadable {
            disk.unwrap().spoil(&format!("{seed}/{index}/d/f"), range.clone());
        }
        let run = |start: &str, more| {
            sandbox.shell(&format!(
                "cd {}/{seed}; {start} b3sum {flags} {more}",
                if disk.is_some() { "failing" } else { "disk" }
            ))
        };
        let foretold = run("", "--dry-run").exits(0).text();
        assert!(files_under(&sandbox.path(&top)) == before, "seed {seed}");
        combined += usize::from(foretold.contains("combining"));
        for _ in 0..if has_kills { 3 } else { 0 } {
            let calls =
                ["write", "fsync,fdatasync", "linkat", "renameat,renameat2", "mkdirat,ftruncate,utimensat"]
                    [dice.below(5)];
            let strace =
                format!("strace -f -o /dev/null -e inject={calls}:signal=KILL:when={}", 1 + dice.below(3));
            killed += usize::from(run(&strace, "").status != Some(0));
            scene.assert_safe(&before, &files_under(&sandbox.path(&top)), &format!("seed {seed}: {strace}"));
        }
        let printed =
            run("", if disk.is_some() && seed % 2 == 0 { "--no-cache" } else { "" }).exits(0).text();
        assert!(has_kills || printed == foretold, "seed {seed}: {printed}");
        let after = files_under(&sandbox.path(&top));
        scene.assert_safe(&before, &after, &format!("seed {seed}"));
        assert!(after[Path::new("0/d/f")] == scene.whole, "seed {seed}");
    }
    assert!(combined > 5 && (killed > 10) == has_kills, "{combined} combined, {killed} killed");
}

#[test]
fn all_damage_within_the_limits_is_mended() {
    play(0..40, &Sandbox::new(), None, false);
}

#[test]
#[ignore = "needs strace"]
fn a_run_that_is_killed_loses_nothing_and_the_next_finishes_it() {
    play(40..70, &Sandbox::new(), None, true);
}

#[test]
#[ignore = "needs root, FUSE, python3-fusepy and strace"]
fn bad_sectors_are_only_more_damage() {
    let sandbox = Sandbox::new();
    play(70..95, &sandbox, Some(&FailingDisk::mount(&sandbox)), true);
}

#[test]
#[ignore = "needs root, FUSE and python3-fusepy"]
fn b3tree_goes_on_past_a_bad_sector() {
    for flags in ["", "--no-cache"] {
        let (sandbox, mut content) = (Sandbox::new(), noise(3 << 20));
        // Zeros in place of these would verify.
        content[1 << 20..][..SECTOR].fill(0);
        sandbox
            .write("disk/f", &content)
            .write("disk/copy", &content)
            .run("b3tree encode disk/f --outboard tree")
            .exits(0);
        sandbox.flip("disk/f", 2_500_000);
        let disk = FailingDisk::mount(&sandbox);
        for (name, start) in [("f", 8192), ("f", 1 << 20), ("copy", 8192), ("copy", 2 << 20)] {
            disk.spoil(name, start..start + 1);
        }
        let run = |command, more| {
            sandbox.shell(&format!(
                "b3tree {command} {} failing/f --outboard tree {flags} {more}",
                blake3::hash(&content)
            ))
        };
        run("verify", "").exits(1).prints("8192:4096\n1048576:4096\n2499584:1024\n");
        run("repair", "--from failing/copy").exits(1).prints("8192:4096\n");
        run("repair", "--from disk/copy").exits(0);
        run("verify", "").exits(0);
    }
}

#[test]
fn entries_that_contradict_each_other_never_both_pass() {
    for (own, first, second) in [("abc", "a", "b"), ("abc", "b", "a"), ("new", "a", "b")] {
        let sandbox = Sandbox::new();
        sandbox.write("f", own).write("one/f", "abc").write("two/f", "xyz");
        let list = format!("{{ b3sum {first}; b3sum {second}; }} | sed 's/  .$/  f/' >list");
        sandbox
            .shell(&format!("{list}; b3sum -c list --restore-from one --restore-from two"))
            .exits(1)
            .says("another entry");
    }
    let sandbox = Sandbox::new();
    sandbox.write("f", "rot").write("one/f", "abc").write("one/g", "abc").write("one/h", "abc");
    sandbox.shell("ln f g; for name in f g h ./f h; do b3sum -C one --tag $name; done >list").exits(0);
    let restored = "f: RESTORED from one\ng: RESTORED from one\nh: RESTORED from one\n./f: OK\nh: OK\n";
    sandbox.run("b3sum -c list --restore-from one").exits(0).prints(restored);
}

#[test]
fn nothing_is_written_outside_the_folder_or_over_what_is_no_file() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir -p w/folder out bk/in/{link,inner,new} bk/out").exits(0);
    sandbox.shell("ln -s ../out w/link; ln -s folder w/inner; ln -s ../out/x w/x").exits(0);
    for name in ["../out/x", "link/x", "x", "folder", "new/../../out/x", "link/../out/x"] {
        sandbox
            .shell(&format!(
                "cp a bk/in/{name}; echo '{A}  {name}' >list; cd w; b3sum -c ../list --restore-from ../bk/in"
            ))
            .exits(1);
        sandbox.shell("find out w -type f; ls w").prints("folder\ninner\nlink\nx\n");
    }
    sandbox.write("bk/in/inner/x", "abc").check("@  inner/x", "-C w --restore-from bk/in").exits(0);
    sandbox.check("@  a", "--restore-from unmounted").exits(1).says("unmounted");
}

#[test]
fn a_file_comes_back_no_more_open_and_no_larger_than_its_copy() {
    let script = "mkdir -p new bk/private; cd bk; truncate -s 50M private/f
        chmod 700 private; chmod 440 private/f; b3sum private/f >../list
        cd ..; b3sum -c list -C new --restore-from bk --json | grep -o '\"status\":\"restored\"'
        cd new; stat -c %a private private/f; (($(stat -c %b private/f) < 2000))";
    Sandbox::new().shell(script).exits(0).prints("\"status\":\"restored\"\n700\n440\n");
}

#[test]
fn damage_that_touches_or_spans_zeros_is_told_apart() {
    let image = [&[&noise(100)[..], &[0; 100_000]].concat().repeat(20)[..], &noise(9000)].concat();
    for (whole, own, copys) in [
        (noise(20_000), SECTOR..2 * SECTOR, 2 * SECTOR..3 * SECTOR),
        (noise(20_000), 100..101, 101..102),
        (image, 0..1_950_000, 2_010_000..2_010_002),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("f", &whole).run("b3sum f -o list").exits(0);
        for (name, zeroed) in [("f", own), ("bk/f", copys)] {
            sandbox
                .write(name, [&whole[..zeroed.start], &vec![0; zeroed.len()], &whole[zeroed.end..]].concat());
        }
        sandbox
            .run("b3sum -c list --restore-from bk")
            .exits(0)
            .prints("f: RESTORED from bk by combining damaged copies\n");
    }
}

#[test]
fn the_reason_for_giving_up_is_that_of_the_lists_algorithm() {
    let sandbox = Sandbox::new();
    sandbox.write("f", noise(30_000)).write("bk/f", noise(30_000)).run("b3sum f -o SHA256SUMS").exits(0);
    sandbox.flip("f", 5);
    sandbox.flip("bk/f", 20_000);
    sandbox.run("b3sum -c SHA256SUMS --restore-from bk").exits(1).says("SHA-256");
}

#[test]
fn what_the_run_itself_uses_is_never_replaced() {
    let sandbox = Sandbox::new();
    for (name, command) in [("list", ""), ("log", ">log"), ("bk/f", ""), ("fifo", ""), ("a/f", "--dry-run")] {
        sandbox.write(format!("bk/{name}"), "abc").write("list", format!("{A}  {name}\n"));
        sandbox
            .shell(&format!("mkfifo fifo; b3sum -c list --restore-from bk {command}"))
            .exits(1)
            .says("not restored");
    }
    sandbox
        .write("bk/key", "abc")
        .shell("b3sum --key-file key -C bk key >list; b3sum --key-file key -c list --restore-from bk")
        .exits(1);
    let private = "cp b f; chmod 600 f; cp a bk/f; chmod 755 bk/f; b3sum -C bk f >list
        b3sum -qc list --restore-from bk; stat -c %a f";
    sandbox.shell(private).exits(0).prints("f: RESTORED from bk\n600\n");
}

#[test]
fn an_update_never_lists_what_a_restore_has_kept() {
    let sandbox = Sandbox::new();
    let rot = "mkdir t; cp a t; touch -d 2020-01-01 t/a; b3sum --update list t; cp -a t bk; cp b t/a; touch -r bk/a t/a";
    // This backup is a copy of the folder, and does not hold it.
    sandbox.shell(&format!("{rot}; b3sum -c list --restore-from bk")).exits(0);
    sandbox
        .run("b3sum --update list t --scrub")
        .exits(0)
        .prints("")
        .says("t/a.damaged was left by a restore");
    assert_eq!(sandbox.read("list"), format!("{A}  t/a\n").as_bytes());
}

#[test]
fn a_keyed_digest_of_any_length_guides_the_search() {
    let (sandbox, flags) = (Sandbox::new(), "--key-file key -l 100 --seek 7");
    sandbox
        .write("f", noise(9000))
        .write("bk/f", noise(9000))
        .run(&format!("b3sum f -o list {flags}"))
        .exits(0);
    sandbox.flip("f", 100);
    sandbox.flip("bk/f", 102);
    sandbox
        .run(&format!("b3sum -c list --restore-from bk {flags}"))
        .exits(0)
        .prints("f: RESTORED from bk by combining damaged copies\n");
}

#[test]
fn a_folder_is_compared_in_the_algorithm_of_the_list() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir p; cp a b p; ln -s a p/link; cp -a p q").exits(0);
    sandbox.shell("cd p; { sha256sum a; b3sum b; md5sum --tag b; } >sums.md5").exits(0);
    sandbox.run("b3sum --diff p/sums.md5 p").exits(0).prints("");
    sandbox.shell("mv p/sums.md5 .; b3sum --diff p q && b3sum --diff q sums.md5").exits(0).prints("");
    sandbox.shell("b3sum -C p a b link | b3sum --diff - q").exits(0);
    sandbox.shell("mv q/a q/c; echo >>q/b; rm q/link; printf a >q/link").exits(0);
    sandbox.run("b3sum --diff sums.md5 q").exits(1).prints("b: CHANGED\nc: MOVED from a\nlink: NEW\n");
    sandbox.run("b3sum --diff p q").exits(1).prints("b: CHANGED\nlink: CHANGED\nc: MOVED from a\n");
    sandbox.shell("mkdir e f; b3sum --diff e f").exits(1).says("no files");
    sandbox.run("b3sum --diff p ./p/").exits(1).says("one folder");
}

#[test]
fn a_glob_leaves_the_same_names_out_of_both_sides() {
    let sandbox = Sandbox::new();
    sandbox.write("p/kept", "1").write("p/logs/today", "2").write("q/kept", "1").write("q/logs/today", "3");
    sandbox.shell("b3sum -C p -r . >dotted; b3sum -C p kept logs/today >plain").exits(0);
    for old in ["p", "dotted", "plain"] {
        let diff = |glob: &str| sandbox.run(&format!("b3sum --diff {old} q --progress --exclude {glob}"));
        for glob in ["logs", "today", "logs/today", "./logs", "./logs/*"] {
            diff(glob).exits(0).prints("").does_not_say("matched nothing");
        }
        for glob in ["q/logs", "./today", "*/kept"] {
            diff(glob).exits(1).prints("logs/today: CHANGED\n").says("matched nothing");
        }
    }
    sandbox.run("b3sum --diff plain q --exclude logs").exits(0).says("left out 1 of the entries in plain");
    sandbox.run("b3sum --diff plain q --exclude *").exits(1).says("plain: --exclude leaves out every entry");
}
