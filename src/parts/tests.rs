use std::ops::Range;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ::blake3::hazmat::{self, HasherExt, merge_subtrees_non_root, merge_subtrees_root};
use proptest::prelude::*;

use super::ranges::{check_range, subtree_starts};
use super::*;
use crate::kernel::Backend;
use crate::testing::{cases, lengths, noise, pieces};

fn record(file: &[u8], range: Range<usize>) -> Record {
    PartHasher::new(range.start as u64, file.len() as u64).unwrap().update(&file[range]).finalize().unwrap()
}

/// The oracle's values for the largest nodes inside `range`, found by going down from the root.
fn oracle(node: Range<u64>, range: &Range<u64>, content: &[u8], values: &mut Vec<[u8; 32]>) {
    if range.start <= node.start && node.end <= range.end {
        let bytes = &content[(node.start - range.start) as usize..(node.end - range.start) as usize];
        values.push(::blake3::Hasher::new().set_input_offset(node.start).update(bytes).finalize_non_root());
    } else if node.start < range.end && range.start < node.end {
        let middle = node.start + hazmat::left_subtree_len(node.end - node.start);
        oracle(node.start..middle, range, content, values);
        oracle(middle..node.end, range, content, values);
    }
}

fn file_lengths() -> impl Strategy<Value = usize> {
    let near_a_power = (10..21u32, 0..3usize).prop_map(|(bits, near)| (1 << bits) + near - 1);
    prop_oneof![lengths(1024, 2), lengths(1024, 70), near_a_power]
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_partition_in_any_order_joins_to_the_oracles_digest(
        len in file_lengths(),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..9),
        order in Just((0..10).collect::<Vec<usize>>()).prop_shuffle(),
        writes in prop::collection::vec(0..5000usize, 0..4),
    ) {
        let file = noise(len);
        let mut cuts: Vec<_> = cuts.iter().map(|cut| cut.index(len.max(1)) / 1024 * 1024).chain([0, len]).collect();
        cuts.sort_unstable();
        let mut records = Vec::new();
        for range in order.into_iter().filter_map(|index| Some(*cuts.get(index)?..*cuts.get(index + 1)?)) {
            let mut hasher = PartHasher::new(range.start as u64, len as u64)?;
            for piece in pieces(&file[range.clone()], &writes) {
                hasher.update_rayon(piece);
            }
            prop_assert_eq!(hasher.finalize()?, record(&file, range));
            records.push(hasher.finalize()?.to_string().parse::<Record>()?);
        }
        records.push(records[0].clone());
        prop_assert_eq!(*join(records)?.as_bytes(), *::blake3::hash(&file).as_bytes());
    }

    #[test]
    fn ranges_with_counters_past_32_bits_have_the_oracles_values(
        bits in 32..53u32,
        before in 0..40u64,
        len in lengths(1024, 80),
        ends_the_file: bool,
    ) {
        let start = ((1 << bits) - before) * 1024;
        let content = noise(if ends_the_file { len + 1 } else { len / 1024 * 1024 });
        let range = start..start + content.len() as u64;
        let file_len = if ends_the_file { range.end } else { range.end + 5000 };
        let mut expected = Vec::new();
        oracle(0..file_len, &range, &content, &mut expected);
        for backend in Backend::available() {
            let record = PartHasher::on_backend(start, file_len, backend)?.update(&content).finalize()?;
            prop_assert_eq!(&record.values[..], &expected[..]);
            prop_assert_eq!(record.to_string().parse(), Ok(record));
        }
    }

    #[test]
    fn shards_are_parts_of_about_one_size_that_make_up_the_file(
        file_len in (any::<u64>(), 0..64u32).prop_map(|(len, shift)| len >> shift),
        count in 1..200u64,
    ) {
        let mut covered = 0;
        for number in 1..=count {
            let range = shard(number, count, file_len).unwrap();
            prop_assert_eq!((range.start, check_range(&range, file_len)), (covered, Ok(())));
            prop_assert!((range.end - range.start).abs_diff(file_len / count) <= 2048 + file_len / count / 32);
            covered = range.end;
        }
        prop_assert_eq!((covered, shard(0, count, file_len), shard(count + 1, count, file_len)), (file_len, None, None));
    }
}

#[test]
fn a_huge_file_joins_as_the_oracle_merges_it() {
    let (half, file_len) = (1 << 62, (1 << 63) + 5);
    let part = |range, value| Record { range, file_len, time: None, values: [[value; 32]].into() };
    let left = merge_subtrees_non_root(&[1; 32], &[2; 32], hazmat::Mode::Hash);
    let digest = join([part(2 * half..file_len, 3), part(0..half, 1), part(half..2 * half, 2)]).unwrap();
    assert_eq!(digest.as_bytes(), merge_subtrees_root(&left, &[3; 32], hazmat::Mode::Hash).as_bytes());
}

#[test]
fn the_longest_record_is_under_8_kib() {
    let (range, file_len) = (1024..u64::MAX - 1023, u64::MAX);
    let values = subtree_starts(range.clone(), file_len).map(|_| [0; 32]).collect();
    let record = Record { range, file_len, time: Some(i128::MIN), values };
    assert!(record.values.len() == 106 && record.to_string().len() < 8192);
    assert_eq!(record.to_string().parse(), Ok(record));
    assert_eq!(shard(3, 3, u64::MAX).unwrap().end, u64::MAX);
}

#[test]
fn a_range_that_is_no_set_of_whole_chunks_is_refused() {
    let hash = |start, len, file_len| PartHasher::new(start, file_len)?.update(&noise(len)).finalize();
    assert_eq!(hash(100, 1024, 9000), Err(RangeError::StartsInChunk(100)));
    assert_eq!(hash(1024, 1000, 9000), Err(RangeError::EndsInChunk(2024)));
    assert_eq!(hash(8192, 0, 8192), Err(RangeError::StartsPastEnd(8192)));
    assert_eq!(hash(8192, 1024, 9000), Err(RangeError::RunsPastEnd(9000)));
    assert_eq!(hash(0, 1, 0), Err(RangeError::RunsPastEnd(0)));
}

#[test]
fn every_misfit_is_named() {
    let (file, other) = (noise(9000), vec![0; 9000]);
    let misfits = |records: &[Record]| join(records.to_vec()).unwrap_err().misfits().to_vec();
    let [first, second, third] = [0..3072, 3072..6144, 6144..9000].map(|range| record(&file, range));
    let all_and = |extra| misfits(&[first.clone(), second.clone(), third.clone(), extra]);
    assert_eq!(misfits(&[]), [Misfit::NoRecords]);
    assert_eq!(misfits(&[record(&file, 1024..1024)]), [Misfit::Gap(0..9000)]);
    assert_eq!(misfits(std::slice::from_ref(&second)), [Misfit::Gap(0..3072), Misfit::Gap(6144..9000)]);
    assert_eq!(all_and(record(&file, 1024..2048)), [Misfit::Overlap(0..3072, 1024..2048)]);
    assert_eq!(all_and(record(&other, 3072..6144)), [Misfit::Conflict(3072..6144)]);
    assert_eq!(all_and(record(&file, 0..9000)).len(), 3);
    assert_eq!(
        all_and(record(&file[..8000], 0..0)),
        [Misfit::OtherLen { range: 0..0, file_len: 8000, usual_len: 9000 }]
    );
    let empty = record(&[], 0..0);
    assert_eq!(
        misfits(&[Record { values: [[0; 32]].into(), ..empty.clone() }, empty]),
        [Misfit::Conflict(0..0)]
    );
}

#[test]
fn a_line_that_is_changed_or_cut_anywhere_is_refused() {
    let timeless = record(&noise(9000), 1024..4096);
    for line in [timeless.to_string(), timeless.clone().with_time(SystemTime::now()).to_string()] {
        for place in 0..line.len() {
            let mut changed = line.clone();
            changed.replace_range(place..=place, if &line[place..=place] == "1" { "2" } else { "1" });
            assert!(
                changed.parse::<Record>().is_err() && line[..place].parse::<Record>().is_err(),
                "{place}"
            );
        }
    }
    let later = timeless.to_string().replacen(" 1 ", " 3 ", 1);
    assert_eq!(later.parse::<Record>(), Err(ParseRecordError::UnknownVersion(3)));
}

#[test]
fn times_may_differ_by_a_rounding_of_two_seconds_and_no_more() {
    let (file, second) = (noise(9000), Duration::from_secs(1));
    let at = |range, time| record(&file, range).with_time(time).to_string().parse::<Record>().unwrap();
    let (early, late) = (UNIX_EPOCH - second, UNIX_EPOCH + second);
    let agreeing = [at(0..3072, early), at(0..3072, late), record(&file, 0..3072), at(3072..9000, late)];
    assert_eq!(join(agreeing).unwrap(), crate::hashes::blake3::hash(&file));

    let [before, after] = [3, 4].map(|ticks| late + Duration::from_nanos(ticks * 4_000_007));
    assert!(join([at(0..3072, before), at(3072..9000, after)]).is_err());

    let too_late = late + Duration::from_micros(1);
    for witness in [0..0, 3072..9000] {
        let records = [at(0..3072, early), record(&file, 3072..9000), at(witness, too_late)];
        assert_eq!(join(records.clone()).unwrap_err().misfits(), [Misfit::OtherTime(0..3072)]);
        assert!(join(records.map(Record::without_time)).is_ok());
    }
}

#[test]
fn a_record_with_a_sound_check_must_still_describe_a_part() {
    for (range, count) in [(0..2048, 2), (0..2048, 0), (0..9000, 2), (5..1024, 1), (0..10240, 2)] {
        let line =
            Record { range, file_len: 9000, time: None, values: vec![[0; 32]; count].into() }.to_string();
        assert_eq!(line.parse::<Record>(), Err(ParseRecordError::Damaged), "{line}");
    }
}
