//! Any text is read as records of parts, and joined, without a panic. What is read is written back the same.
#![no_main]

use b3sum::parts::{self, Record};

/// The fuzzer could never guess a line's check.
fn sealed(line: &str) -> String {
    format!("{line} {:.32}", b3sum::blake3::hash(line.as_bytes()))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut records = Vec::new();
    for line in text.lines() {
        // A `@` stands for a chaining value.
        let fields = line.replace('@', &format!(" {:064}", 0));
        let [timeless, timed] = [1, 2].map(|version| sealed(&format!("b3tree-part {version} {fields}")));
        for record in [line, &timeless, &timed].into_iter().filter_map(|line| line.parse::<Record>().ok()) {
            assert_eq!(record.to_string().parse().as_ref(), Ok(&record));
            assert!(record.to_string().len() < 8192 && record.range().end <= record.file_len());
            records.push(record);
        }
    }
    let mut ranges: Vec<_> = records.iter().map(|record| (record.range(), record.file_len())).collect();
    if parts::join(records).is_ok() {
        ranges.sort_by_key(|(range, _)| (range.start, range.end));
        ranges.dedup();
        assert_eq!(ranges.iter().map(|(range, _)| range.end - range.start).sum::<u64>(), ranges[0].1);
    }
});
