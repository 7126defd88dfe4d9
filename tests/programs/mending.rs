//! A restore finds a copy wherever it is, and harms nothing.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::failing_disk::FailingDisk;
use crate::sandbox::{Run, Sandbox, noise};

/// `rot FILE` changes a file, but not its time.
const TOOLS: &str =
    "rot() { touch -r $1 time; printf X 1<>$1; touch -r time $1; }; old() { touch -d $1-01-01 \"${@:2}\"; }";

/// Runs a script after `t/1` to `t/3` have been listed in `L`, and copied to `bk/t`.
fn backed_up(script: &str) -> Run {
    Sandbox::new().shell(&format!(
        "{TOOLS}; mkdir t bk; for n in 1 2 3; do echo file $n >t/$n; done; old 2020 t/*
        b3sum --update L t -q; cp -a t bk; {script}"
    ))
}

#[test]
fn an_edit_is_rolled_back_only_by_its_name() {
    let edits = "rot t/1; echo work >t/2";
    for only in ["", "--only t", "--only ."] {
        backed_up(&format!("{edits}; b3sum -qc L --restore-from bk {only}; echo $?; cat t/2"))
            .prints("t/1: RESTORED from bk\nt/2: CHANGED\n1\nwork\n");
    }
    backed_up(&format!("{edits}; b3sum -qc L --restore-from bk --only t/2"))
        .exits(0)
        .prints("t/2: RESTORED from bk\n");
    backed_up("mv t/1 t/0; mv t/2 t/1; mv t/0 t/2; b3sum -qc L --restore-from bk")
        .prints("t/1: CHANGED\nt/2: CHANGED\n");
    backed_up(
        "rot t/1; b3sum --update L --status; old 2021 t/1; b3sum -qc L --restore-from bk; date -r t/1 +%Y",
    )
    .prints("t/1: RESTORED from bk\n2020\n");
}

#[test]
fn a_kept_list_is_not_restored_into_another_folder_by_mistake() {
    let elsewhere = |flags| {
        backed_up(&format!(
            "rot t/1; cp L* bk; mkdir home; cd home; b3sum -qc {flags} --restore-from ../bk; echo $?; ls"
        ))
    };
    elsewhere("../L").prints("1\n").says("or -C . to make a copy here");
    elsewhere("../L -C ..").prints("t/1: RESTORED from ../bk\n0\n");
    for on_purpose in ["../L -C .", "../bk/L"] {
        assert!(elsewhere(on_purpose).text().ends_with("t/3: RESTORED from ../bk\n0\nt\n"), "{on_purpose}");
    }
}

#[test]
fn the_hint_to_restore_works_for_absolute_names() {
    let script = "top=$PWD; mkdir home; cd home; b3sum --update $top/M $top/t -q; rot $top/t/1
        hint=$(b3sum --update $top/M --scrub 2>&1 | grep -o -- '-c .* --restore-from'); b3sum $hint ../bk --status; cat ../t/1";
    backed_up(script).prints("file 1\n");
}

#[test]
fn a_folder_selects_the_entries_under_it() {
    backed_up("cp -a t t2; b3sum -r t t2 >M; rm t/2; b3sum -c M --only t2/ --only t/1")
        .exits(0)
        .prints("t2/1: OK\nt2/2: OK\nt2/3: OK\nt/1: OK\n");
    backed_up("rm t/2; b3sum -qc L --only t").exits(1);
    backed_up("mkdir u; b3sum -qc L --only t --only u").exits(1);
    backed_up("md5sum --tag a | sed 's,(a),(t/a),' >>L; cp a t; b3sum -qc L --only t").exits(1);
}

#[test]
fn a_copy_is_known_by_its_content() {
    backed_up("mkdir bk/lost+found; mv bk/t/1 bk/lost+found/#12; mv bk/t/2 bk/t/1; rm t/1; rot t/2; b3sum -qc L --restore-from bk")
        .exits(0)
        .prints("t/1: RESTORED from bk\nt/2: RESTORED from bk\n");
    let elsewhere = "mv bk/t bk/u; printf Y | dd of=bk/u/1 bs=1 seek=3 conv=notrunc status=none";
    backed_up(&format!("{elsewhere}; rot t/1; b3sum -qc L --restore-from bk"))
        .prints("t/1: RESTORED from bk by combining damaged copies\n");
    backed_up("b3sum -l 15 t/1 >M; mv bk/t/1 bk/t/x; rot t/1; b3sum -l 15 -qc M --restore-from bk").exits(1);
}

#[test]
#[ignore = "needs strace"]
fn a_backup_is_walked_once_and_each_file_hashed_once() {
    let renamed =
        "for n in {10..39}; do echo $n >t/$n; done; old 2020 t/*; b3sum --update L -q; rm -r bk/t; mv t bk/u
        for name in bk/u/*; do mv $name $name.old; done";
    let count = "grep -c 'bk/u\"' calls; grep -o 'bk/u/[0-9]*.old' calls | sort | uniq -c | sort -n | tail -1 | tr -s ' ' | cut -d' ' -f2";
    // Once to hash it, and once to copy it. The folder is also the model for the new one.
    backed_up(&format!(
        "{renamed}; strace -f -o calls -e openat,open b3sum -c L --restore-from bk --status && {{ {count}; }}"
    ))
    .exits(0)
    .prints("2\n2\n");
}

#[test]
fn a_draft_that_was_left_behind_is_never_listed_and_is_cleared() {
    let draft = "t/.b3sum-draft-0123456789abcdef";
    backed_up(&format!("cp a {draft}; old 2020 {draft}; b3sum --update L -q && b3sum -r t | cmp - L"))
        .exits(0)
        .says(draft);
    backed_up(&format!("cp a {draft}; b3sum -qc L --restore-from bk; ls -A t")).prints("1\n2\n3\n");
    backed_up(&format!("flock -s {draft} b3sum -qc L --restore-from bk; ls {draft}")).exits(0);
}

#[test]
fn a_folder_that_nobody_may_write_comes_back_so() {
    backed_up("chmod 555 bk/t; rm -r t; b3sum -c L --restore-from bk --status; stat -c %a t; ls t; chmod 755 t bk/t")
        .prints("555\n1\n2\n3\n");
}

#[test]
#[ignore = "needs root, exfatprogs and exfat-fuse"]
fn two_names_for_one_file_are_never_both_right() {
    for before in [":", "cp a m/f", "cp b m/f", "cp key m/f"] {
        let script = format!(
            "truncate -s 8M image; mkfs.exfat image >/dev/null; disk=$(losetup -f --show image); mkdir m bk
            mount.exfat-fuse $disk m >/dev/null; trap 'umount m; losetup -d $disk' EXIT
            cp a bk/F; cp b bk/f; b3sum -C bk F f >L; {before}; b3sum -c L -C m --restore-from bk"
        );
        assert_eq!(Sandbox::new().shell(&script).exits(1).text().matches("FAILED").count(), 1, "{before}");
    }
}

/// Who tries to read, as `setpriv` takes it. The first also restores.
const READERS: [&str; 4] = [
    "--reuid 61 --regid 61 --groups 71",
    "--reuid 62 --regid 71 --clear-groups",
    "--reuid 63 --regid 72 --clear-groups",
    "--reuid 64 --regid 64 --clear-groups",
];

fn readable_by(sandbox: &Sandbox, reader: &str) -> BTreeSet<String> {
    let script = format!("setpriv {reader} cat w/t/*/*");
    sandbox.shell(&script).text().lines().map(String::from).collect()
}

#[test]
#[ignore = "needs root, setfacl and a file system with ACLs"]
fn nobody_gains_a_right_and_no_edit_leaves_its_name() {
    let (mut restored, mut edits_kept) = (0, 0);
    for seed in 0..30 {
        let (sandbox, mut random) = (Sandbox::new(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        let mut pick = |choices: &[&'static str]| choices[random.next_u32() as usize % choices.len()];
        let mut setup =
            format!("{TOOLS}; set -e; chmod 755 .; cp $(command -v b3sum) tool; mkdir -p w/t/{{a,b,c}} bk");
        let (folders, files) = (["a", "b", "c"], ["a/1", "a/2", "b/3", "b/4", "c/5", "c/6"]);
        for name in files.iter().chain(&folders) {
            let is_file = name.contains('/');
            let mode = if is_file {
                pick(&["644", "640", "600", "604", "444"])
            } else {
                pick(&["755", "750", "705", "700"])
            };
            let acl = pick(&["", "", "-m u:64:-", "-m u:64:rx", "-m g:72:-"]);
            let owner = pick(&["61:61", "61:71", "61:72", "62:71"]);
            setup += &format!(
                "\nn=w/t/{name}; [[ -d $n ]] || echo file {name} >$n; old 2020 $n; chown {owner} $n; chmod {mode} $n"
            );
            setup += &format!("; [[ -z '{acl}' ]] || setfacl {acl} $n");
        }
        sandbox
            .shell(&format!("{setup}; chown 61 w w/t; cp -a w/t bk; cd w; b3sum --update L t -q"))
            .exits(0);
        let before = READERS.map(|reader| readable_by(&sandbox, reader));

        let renamed = pick(&["mv t/a t/z; b3sum --update L -q", ":"]);
        let (mut harm, mut edited) =
            (format!("{TOOLS}; cd w; {renamed}; setfacl -dm u:64:rx t t/*"), Vec::new());
        for name in files.map(|name| if renamed == ":" { name.into() } else { name.replace("a/", "z/") }) {
            let event = pick(&["rot", "rm", "echo work >", ":"]);
            harm += &format!("; {event} t/{name}");
            edited.extend(event.contains("work").then_some(name));
        }
        if !edited.iter().any(|name| name.starts_with("b/")) {
            harm += "; rm -r t/b";
        }
        sandbox.shell(&harm).exits(0);

        let is_root = seed % 2 == 0;
        let user = if is_root { String::new() } else { format!("setpriv {}", READERS[0]) };
        let run = sandbox.shell(&format!("cd w; {user} ../tool -c L --restore-from ../bk"));
        restored += run.text().matches("RESTORED").count();
        assert!(!is_root || (run.status == Some(0)) == edited.is_empty(), "seed {seed}: {}", run.stderr);
        for name in edited {
            assert_eq!(sandbox.read(&format!("w/t/{name}")), b"work\n", "seed {seed}");
            edits_kept += 1;
        }
        for (reader, before) in READERS.iter().zip(before) {
            let mut after = readable_by(&sandbox, reader);
            after.retain(|line| line.starts_with("file"));
            assert!(after.is_subset(&before), "seed {seed}: {reader} can read {after:?}");
            assert!(
                run.status != Some(0) || !is_root || after == before,
                "seed {seed}: {reader} has lost a right"
            );
        }
    }
    assert!(restored > 50 && edits_kept > 20, "{restored} restored, {edits_kept} edits");
}

/// A file on FUSE fails only where it is bad, but a real file system loses a whole folio of its cache.
#[test]
#[ignore = "needs root, FUSE, python3-fusepy, loop devices and e2fsprogs"]
fn under_a_real_file_system_a_bad_sector_costs_only_itself() {
    let (sandbox, content) = (Sandbox::new(), noise(12 << 20));
    let mut copy = content.clone();
    copy[(9 << 20) + 8192] ^= 1;
    sandbox
        .write("files/f", &content)
        .write("files/g", &content)
        .write("bk/f", copy)
        .write("whole", &content);
    let image = "b3sum -C files f >L; b3tree encode whole --outboard files/tree; mkdir disk m; mkfs.ext4 -q -b 4096 -d files disk/image 96M";
    sandbox.shell(image).exits(0);
    let disk = FailingDisk::mount(&sandbox);
    for (name, offset) in [("f", 9 << 20), ("g", 9 << 20), ("tree", 40960)] {
        let block = sandbox.shell(&format!("debugfs -R 'bmap {name} {}' disk/image", offset / 4096)).text();
        let start = 4096 * block.trim().parse::<usize>().unwrap();
        disk.spoil("image", start..start + 1);
    }
    let hash = blake3::hash(&content);
    let run = |command: &str| {
        sandbox.shell(&format!(
            "mount -o loop failing/image m; trap 'umount m' EXIT
            for name in f g tree; do dd if=m/$name of=/dev/null bs=1M conv=noerror; done 2>/dev/null; {command}"
        ))
    };
    sandbox.run("b3tree encode whole --outboard tree").exits(0);
    run(&format!("b3tree verify {hash} m/g --outboard tree")).exits(1).prints("9437184:4096\n");
    // What lies under the tree's bad sector cannot be checked, but all the rest is mended.
    run(&format!("b3tree repair {hash} m/g --outboard m/tree --from whole; cmp m/g whole"))
        .exits(0)
        .says("cannot be checked");
    run("b3sum -c L -C m --restore-from bk && cmp m/f whole")
        .exits(0)
        .prints("f: RESTORED from bk by combining damaged copies\n");
}

#[test]
fn a_repair_does_not_write_over_another_file() {
    let sandbox = Sandbox::new();
    for (len, other, status) in [
        (100_000, "seq 900", 1),
        (100_000, ":", 0),
        (100_000, "head -c 1500 f", 0),
        (900, "head -c 900 /dev/zero", 0),
        (900, "echo", 1),
    ] {
        sandbox.write("f", noise(len));
        let repair = "b3tree repair $(b3tree encode f --outboard tree) g --outboard tree --from f";
        let expected = if status == 0 { "f" } else { "before" };
        sandbox
            .shell(&format!("{other} >g; cp g before; {repair}; echo $?; cmp g {expected}"))
            .exits(0)
            .prints(&format!("{status}\n"));
    }
}

#[test]
fn shared_zeros_do_not_make_another_file_the_same() {
    let sandbox = Sandbox::new();
    sandbox
        .write("f", [vec![0; 2048], noise(60_000)].concat())
        .write("g", [vec![0; 2048], vec![1; 60_000]].concat());
    let repair = "b3tree repair $(b3tree encode f --outboard tree) g --outboard tree --from f";
    sandbox.shell(repair).exits(1).says("another file");
    sandbox.write("f", vec![0; 60_000]).write("g", vec![0; 60_000]).flip("g", 5);
    sandbox.shell(repair).exits(0);
}

#[test]
fn rights_come_from_the_file_itself_and_not_from_a_twin() {
    let twins = "cp -p t/1 t/0; chmod 644 t/0; chmod 600 t/1; b3sum --update L -q; cp -a t bk";
    for loss in ["rot bk/t/1; rm t/1", "mv bk/t bk/u; rm t/0 t/1"] {
        backed_up(&format!("{twins}; {loss}; b3sum -c L --restore-from bk --status; stat -c %a t/0 t/1"))
            .prints("644\n600\n");
    }
    let private = "mkdir -m 700 t/p; mv t/1 t/p; b3sum --update L -q; rm -r t/p";
    backed_up(&format!("{private}; b3sum -c L --restore-from bk --status; stat -c %a t/p")).prints("700\n");
}

#[test]
fn no_doubt_about_an_edit_is_settled_by_rolling_it_back() {
    for before in
        ["echo work >t/1; : >L.index", "rot t/1; b3sum --update L --status; echo work >t/1", "echo work >t/1"]
    {
        let lists = if before.contains("L.index") || before.contains("rot") { "L" } else { "L copy" };
        backed_up(&format!(
            "cp L copy; {before}; b3sum -c {lists} --restore-from bk --status; echo $?; cat t/1"
        ))
        .prints("1\nwork\n");
    }
}
