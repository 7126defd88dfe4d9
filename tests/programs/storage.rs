//! Holes, the page cache, and disks that fail.

use crate::sandbox::{Sandbox, noise};

/// Mounts a new ext4 file system at `m`, over the file `img`.
const DISK: &str = "mke2fs -q -t ext4 img 64M >/dev/null; device img; mkdir m; mount $D m
    cached() { fincore --bytes --noheadings --output RES \"$@\" | awk '{ sum += $1 } END { print sum }'; }
    evict() { sync -f m; for f in \"$@\"; do dd if=$f iflag=nocache count=0 status=none; done; }";

#[test]
#[ignore = "needs root"]
fn holes_are_neither_allocated_nor_cached_by_any_reader() {
    let readers =
        ["b3sum", "b3sum --no-mmap", "b3sum -a blake2b", "b3sum a", "b3tree encode --outboard tree"];
    for reader in readers {
        let script = format!(
            "{DISK}; mkdir ram; mount -t tmpfs none ram; truncate -s 200K m/small; truncate -s 50M m/large ram/large
            for f in m/small m/large ram/large; do {reader} $f >/dev/null; done; cached m/small m/large; du ram/large"
        );
        Sandbox::new().shell_as_root(&script).exits(0).prints("0\n0\tram/large\n");
    }
}

#[test]
#[ignore = "needs root"]
fn no_cache_reads_the_disk_and_leaves_the_cache_as_it_was() {
    let sandbox = Sandbox::new();
    // The kernel may drop a few pages of its own accord.
    let script = format!(
        "{DISK}; cp a f m/; hash=$(b3tree encode m/f --outboard tree); b3sum m/a m/f >list; sync -f m; before=$(cached m/a m/f)
        printf X | dd of=img bs=1 conv=notrunc status=none seek=$(grep -abo 'a needle' img | cut -d: -f1)
        b3sum -c list; b3sum -c list --no-cache; b3tree verify $hash m/f --outboard tree --no-cache
        echo $(($(cached m/a m/f) < before / 2)); evict m/a m/f; b3sum --no-cache -r m >/dev/null; cached m/a m/f"
    );
    let run = sandbox.write("f", [b"a needle", &noise(5_000_000)[..]].concat()).shell_as_root(&script);
    run.prints("m/a: OK\nm/f: OK\nm/a: OK\nm/f: FAILED\n0:1024\n0\n0\n");
}

/// ext4 that takes direct reads and serves them from the cache. `decay` changes the disk behind its back.
const JOURNALLED: &str = "umount m; mount -o data=journal $D m
    decay() { sync -f m; for at in $(grep -abo 'a needle' img | cut -d: -f1); do
        printf X | dd of=img bs=1 conv=notrunc status=none seek=$at; done; }";

#[test]
#[ignore = "needs root"]
fn no_cache_reads_the_disk_where_direct_reads_come_from_the_cache() {
    for (reader, files, damage) in [
        ("b3sum -c list", "m/f m/small", "m/f: FAILED\nm/small: FAILED\n"),
        ("b3sum -c list --only m/small", "m/small", "m/small: FAILED\n"),
        ("b3tree verify $hash m/f --outboard tree", "m/f", "0:1024\n"),
    ] {
        let script = format!(
            "{DISK}; {JOURNALLED}; cp f m/; head -c 99 f >m/small; hash=$(b3tree encode f --outboard tree)
            b3sum m/f m/small >list; decay; b3sum -c list --quiet; {reader} --no-cache; cached {files}"
        );
        let run =
            Sandbox::new().write("f", [b"a needle", &noise(2_000_000)[..]].concat()).shell_as_root(&script);
        run.prints(&format!("{damage}0\n"));
    }
}

#[test]
#[ignore = "needs root"]
fn no_cache_leaves_neither_a_tree_nor_a_mended_file_in_the_cache() {
    for command in ["repair $hash m/f --from f", "update m/f --range 0:1"] {
        let script = format!(
            "{DISK}; cp f m/; hash=$(b3tree encode f --outboard m/tree); echo x 1<>m/f; evict m/f m/tree
            b3tree {command} --outboard m/tree --no-cache >/dev/null && cached m/f m/tree"
        );
        Sandbox::new().write("f", noise(2_000_000)).shell_as_root(&script).exits(0).prints("0\n");
    }
}

#[test]
#[ignore = "needs root"]
fn an_updated_tree_survives_a_power_cut() {
    // A copy of the image has only what has reached the disk.
    for edit in ["echo x 1<>f", "cat a b >>f", "head -c 5000 /dev/zero >>f"] {
        let script = format!(
            "{DISK}; b3tree encode f --outboard m/tree >/dev/null; sync -f m; {edit}
            hash=$(b3tree update f --outboard m/tree --range 0:2); cp img after
            device after; mkdir n; mount $D n; b3tree verify $hash f --outboard n/tree"
        );
        Sandbox::new().write("f", noise(50_000)).shell_as_root(&script).exits(0);
    }
}

#[test]
#[ignore = "needs root"]
fn a_failing_disk_gives_the_same_errors_however_it_is_read() {
    // A few files are swept, and many are measured first.
    for (count, flags) in [(1, ""), (1, "--no-mmap"), (1, "--no-cache"), (20, ""), (20, "--num-threads 1")] {
        let script = format!(
            "{DISK}; for n in $(seq {count}); do cp a m/small$n; cp f m/large$n; done; b3sum a m/[ls][am]* >list
            evict m/[ls][am]*; truncate -s 0 img; losetup --set-capacity $D
            b3sum -c list {flags} | sed 's/[0-9]*:/:/' | sort | uniq -c | tr -s ' '"
        );
        let error = "FAILED (Input/output error (os error 5))";
        let run = Sandbox::new().write("f", noise(2_200_000)).shell_as_root(&script);
        run.exits(1).prints(&format!(" 1 a: OK\n {count} m/large: {error}\n {count} m/small: {error}\n"));
    }
}

#[test]
fn a_shared_standard_input_is_left_past_what_was_read() {
    let script = "b3tree encode f encoded >/dev/null
        left=$({ b3tree decode $(b3sum --no-names f) --count 1000000 >/dev/null; wc -c; } <encoded)
        test $left -le $(($(wc -c <encoded) - 1000000))";
    Sandbox::new().write("f", noise(4_000_000)).shell(script).exits(0);
}
