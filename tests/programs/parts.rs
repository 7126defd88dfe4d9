//! `b3tree part` and `b3tree join`.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use crate::sandbox::{Sandbox, noise};

const LEN: usize = 9_000_001;
/// Written by release 0.2.0.
const TIMELESS_RECORDS: &str = include_str!("../fixtures/version-1.records");
const RECORDS: &str = include_str!("../fixtures/version-2.records");

fn with_file() -> (Sandbox, String) {
    let (sandbox, file) = (Sandbox::new(), noise(LEN));
    sandbox.write("f", &file);
    set_time(&sandbox, 1_600_000_000_500);
    (sandbox, format!("{}\n", blake3::hash(&file)))
}

fn set_time(sandbox: &Sandbox, milliseconds: u64) {
    let file = File::options().write(true).open(sandbox.path("f")).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_millis(milliseconds)).unwrap();
}

#[test]
fn shards_add_up_to_the_digest_however_they_are_read() {
    for len in [0, 1, 1024, 1025, LEN] {
        let (sandbox, file) = (Sandbox::new(), noise(len));
        sandbox.write("f", &file);
        for flags in ["", " --num-threads 1", " --no-cache"] {
            let part =
                |number| sandbox.run(&format!("b3tree part f --shard {number}/3{flags}")).exits(0).stdout;
            let records = [part(3), part(1), part(2)].concat();
            sandbox.pipe(records, "b3tree join").exits(0).prints(&format!("{}\n", blake3::hash(&file)));
        }
    }
}

#[test]
fn the_format_is_stable_and_its_first_version_is_still_read() {
    let (sandbox, digest) = with_file();
    let part = |number| sandbox.run(&format!("b3tree part f --shard {number}/3")).exits(0).text();
    assert_eq!([part(1), part(2), part(3)].concat(), RECORDS);
    let mixed = TIMELESS_RECORDS.split_once('\n').unwrap().1.to_owned() + &part(1) + &part(2);
    for records in [RECORDS, TIMELESS_RECORDS, &mixed] {
        sandbox.pipe(records, "b3tree join").exits(0).prints(&digest);
    }
}

#[test]
fn parts_of_two_states_of_a_file_do_not_join() {
    let (sandbox, digest) = with_file();
    let first = sandbox.run("b3tree part f --range 0:1M").exits(0).text();
    set_time(&sandbox, 1_600_000_003_000);
    let records = first + &sandbox.run("b3tree part f --range 1M:1G").exits(0).text();
    sandbox.pipe(&records, "b3tree join").exits(1).prints("").says("0:1048576").says("--ignore-times");
    sandbox.pipe(&records, "b3tree join --ignore-times").exits(0).prints(&digest);
}

#[test]
fn records_are_read_as_people_save_them() {
    let (sandbox, digest) = with_file();
    let utf16 = format!("\u{feff}{RECORDS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        RECORDS.replace('\n', "\r\n"),
        RECORDS.replace('\n', " \n\n\u{feff}"),
        RECORDS.replace(' ', "\t"),
        format!("# disk 1\n{}", RECORDS.trim_end()),
    ];
    for saved in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        sandbox.pipe(saved, "b3tree join").exits(0).prints(&digest);
    }
}

#[test]
fn a_piece_gives_the_record_of_its_range_without_a_time() {
    let ((sandbox, _), file) = (with_file(), noise(LEN));
    for (start, end) in [(1024, 5 << 20), (3 << 20, LEN), (0, LEN)] {
        let timed = sandbox.run(&format!("b3tree part f --range {start}:{}", end - start)).exits(0).text();
        let record = format!("{}\n", timed.parse::<b3sum::parts::Record>().unwrap().without_time());
        let flags = format!("--offset {start} --size {LEN}");
        sandbox.pipe(&file[start..end], &format!("b3tree part {flags}")).exits(0).prints(&record);
        sandbox.write("piece", &file[start..end]).run(&format!("b3tree part piece {flags}")).prints(&record);
    }
}

#[test]
fn what_is_no_part_is_refused_with_the_reason() {
    let (sandbox, _) = with_file();
    for (arguments, status, reason) in [
        ("f --range 100:1K", 1, "starts at 100"),
        ("f --range 0:1000", 1, "ends at 1000"),
        ("f --range 9M:1K", 1, "starts past the end"),
        ("f --offset 1K --size 9000001", 1, "runs past the end"),
        ("a --offset 0 --size 2", 1, "runs past the end"),
        ("a --offset 0 --size 4", 1, "ends at 3"),
        ("--shard 1/2", 1, "give --offset and --size"),
        ("f --shard 0/2", 2, "K from 1 to N"),
        ("f --shard 1/2 --size 5", 2, "cannot be used with"),
        ("f --offset 0", 2, "--size"),
        ("f", 2, "--shard"),
    ] {
        sandbox.run(&format!("b3tree part {arguments}")).exits(status).prints("").says(reason);
    }
}

#[test]
fn a_damaged_line_or_a_missing_file_gives_no_digest_and_names_the_range() {
    let sandbox = Sandbox::new();
    let second = RECORDS.lines().nth(1).unwrap();
    let range = second.split(' ').nth(2).unwrap();
    sandbox.write("all", RECORDS).write("cut", RECORDS.replace(second, &second[..100]));
    let run = sandbox.run("b3tree join cut").exits(1).prints("");
    run.says("cut:2: this record is damaged").says(&format!("no record covers the range {range}\n"));
    for other in ["cut", "absent", "a"] {
        sandbox.run(&format!("b3tree join all {other}")).exits(1).prints("").says(other);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_size_that_is_a_lie_or_an_endless_stream_gives_no_record() {
    Sandbox::new().run("b3tree part /proc/version --shard 1/1").exits(1).prints("").says("its size");
    Sandbox::new().run("b3tree part /dev/zero --offset 0 --size 5M").exits(1).says("runs past the end");
    let script = "b3tree part a --shard 1/1 >whole; b3tree join < <(cat whole; yes)";
    Sandbox::new().shell(script).exits(1).prints("").says("the rest is not read");
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_range_is_read_and_a_change_meanwhile_gives_no_record() {
    Sandbox::new()
        .shell("truncate -s 8T big; b3tree part big --range 4T:8M | cut -d' ' -f3")
        .prints("4398046511104:8388608\n");
    let script = format!(
        "truncate -s 400G big; b3tree part big --shard 1/2 & pid=$!; {}; echo >>big; wait $pid",
        crate::sandbox::ONCE_READING
    );
    Sandbox::new().shell(&script).exits(1).prints("").says("big: the file changed");
}
