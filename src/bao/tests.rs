use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::hashes::blake3::{self, Hash};
use crate::testing::{cases, lengths, noise};
use crate::threads::Threads;

fn options(group_log: u8) -> Options {
    Options { group: Group::new(1024 << group_log).unwrap(), threads: Threads::new(2), backend: None }
}

fn encoded(content: &[u8], kind: Kind, options: &Options) -> Vec<u8> {
    let mut output = Cursor::new(Vec::new());
    assert_eq!(
        encode(content, content.len() as u64, &mut output, kind, options).unwrap(),
        blake3::hash(content)
    );
    output.into_inner()
}

/// What a decoder releases, and whether it then ends well.
fn drain(mut decoder: impl Read) -> (Vec<u8>, bool) {
    let mut released = Vec::new();
    let ended_well = decoder.read_to_end(&mut released).is_ok();
    (released, ended_well)
}

fn clipped<'a>(content: &'a [u8], range: &Range<u64>) -> &'a [u8] {
    &content[content.len().min(range.start as usize)..content.len().min(range.end as usize)]
}

fn damaged_ranges(content: &[u8], tree: &[u8], hash: Hash, options: &Options) -> io::Result<Vec<Range<u64>>> {
    let mut ranges = Vec::new();
    let found = verify(content, tree, hash, options, |range| {
        ranges.push(range);
        Ok(())
    });
    found.map(|()| ranges)
}

/// Mostly a few leaves, at times several batches, and rarely enough to start threads.
fn content_lengths() -> impl Strategy<Value = usize> {
    prop_oneof![12 => lengths(1024, 40), 3 => lengths(256 << 10, 3), 1 => lengths(256 << 10, 14)]
}

fn ranges() -> impl Strategy<Value = Range<u64>> {
    (lengths(1024, 44), prop_oneof![lengths(1024, 8), Just(1 << 30)])
        .prop_map(|(start, count)| start as u64..(start + count) as u64)
}

#[derive(Debug, Clone)]
enum Harm {
    Flip(Index, u8),
    Cut(Index),
    Append(u8),
    FalseLength(u64),
}

impl Harm {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            (any::<Index>(), 1..=255u8).prop_map(|(at, bits)| Self::Flip(at, bits)),
            any::<Index>().prop_map(Self::Cut),
            any::<u8>().prop_map(Self::Append),
            prop_oneof![lengths(1024, 44).prop_map(|len| len as u64), any::<u64>(), 0..1u64 << 62]
                .prop_map(Self::FalseLength),
        ]
    }

    fn done_to(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        match (self, bytes.len()) {
            (Self::Flip(at, bits), len @ 1..) => bytes[at.index(len)] ^= bits,
            (Self::Cut(at), len @ 1..) => bytes.truncate(at.index(len)),
            (Self::FalseLength(false_len), 8..) => bytes[..8].copy_from_slice(&false_len.to_le_bytes()),
            (Self::Append(byte), _) => bytes.push(*byte),
            _ => {}
        }
        bytes
    }
}

/// A tree whose writes stop after some number of bytes, even in the middle of one.
struct Failing<'a>(Cursor<&'a mut Vec<u8>>, usize);

impl Read for Failing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Failing<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Write for Failing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A disk does not tear the header, which lies within one sector.
        let len = if self.0.position() == 0 && self.1 < bytes.len() { 0 } else { bytes.len().min(self.1) };
        self.1 -= len;
        self.0.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn update_with_budget(
    content: &[u8],
    tree: &mut Vec<u8>,
    changed: &[Range<u64>],
    budget: usize,
    options: &Options,
) -> io::Result<Hash> {
    let mut new = Vec::new();
    let (hash, moved) = update(
        Cursor::new(content),
        Failing(Cursor::new(tree), budget),
        changed,
        || Ok(Failing(Cursor::new(&mut new), budget)),
        options,
    )?;
    if moved.is_some() {
        *tree = new;
    }
    Ok(hash)
}

proptest! {
    #![proptest_config(cases(128))]

    #[test]
    fn encodings_and_slices_pass_both_ways_with_the_bao_crate(len in content_lengths(), range in ranges()) {
        let (content, options) = (noise(len), options(0));
        let ((their_encoding, their_hash), (their_tree, _)) = (::bao::encode::encode(&content), ::bao::encode::outboard(&content));
        let (hash, encoding) = (Hash::from(*their_hash.as_bytes()), encoded(&content, Kind::Combined, &options));
        prop_assert!(encoding == their_encoding && encoded(&content, Kind::Outboard, &options) == their_tree);
        prop_assert!(::bao::decode::decode(&encoding, &their_hash)? == content);
        prop_assert!(drain(Decoder::new(&their_encoding[..], hash, &options)) == (content.clone(), true));

        let their_slice = drain(::bao::encode::SliceExtractor::new(Cursor::new(&encoding), range.start, range.end - range.start)).0;
        let (mut from_encoding, mut from_outboard) = (Vec::new(), Vec::new());
        slice(Cursor::new(&encoding), range.clone(), &mut from_encoding, &options)?;
        slice_outboard(Cursor::new(&content), Cursor::new(&their_tree), range.clone(), &mut from_outboard, &options)?;
        prop_assert!(from_encoding == their_slice && from_outboard == their_slice);
        prop_assert!(drain(Decoder::slice(&their_slice[..], hash, range.clone(), &options)) == (clipped(&content, &range).to_vec(), true));
    }

    #[test]
    fn groups_match_the_bao_tree_crate_from_files_and_streams(len in content_lengths(), group_log in 0..=12u8) {
        let (content, options) = (noise(len), options(group_log));
        let theirs = bao_tree::io::outboard::PreOrderMemOutboard::create(&content, bao_tree::BlockSize::from_chunk_log(group_log));
        let tree = encoded(&content, Kind::Outboard, &options);
        prop_assert!(tree[8..] == theirs.data);
        for kind in [Kind::Combined, Kind::Outboard] {
            let mut streamed = Cursor::new(Vec::new());
            prop_assert_eq!(encode_stream(&content[..], Cursor::new(Vec::new()), &mut streamed, kind, &options)?, blake3::hash(&content));
            prop_assert!(streamed.into_inner() == encoded(&content, kind, &options));
        }
        let guessed = Options { group: Group::of_outboard(len as u64, tree.len() as u64).unwrap(), ..options };
        prop_assert!(drain(Decoder::outboard(&content[..], &tree[..], blake3::hash(&content), &guessed)) == (content, true));
    }

    #[test]
    fn seeks_land_anywhere(len in lengths(1024, 40), group_log in 0..3u8, seeks in vec((0..45_000u64, 0..3u8, 0..5000u64), 1..6)) {
        let (content, options) = (noise(len), options(group_log));
        let mut decoder = Decoder::new(Cursor::new(encoded(&content, Kind::Combined, &options)), blake3::hash(&content), &options);
        for (target, from, count) in seeks {
            let here = decoder.stream_position()? as i64;
            let to = [SeekFrom::Start(target), SeekFrom::Current(target as i64 - here), SeekFrom::End(target as i64 - len as i64)][usize::from(from)];
            prop_assert_eq!(decoder.seek(to)?, target);
            prop_assert!(drain(decoder.by_ref().take(count)) == (clipped(&content, &(target..target + count)).to_vec(), true));
        }
    }

    #[test]
    fn whatever_byte_of_a_tree_is_harmed_update_fails_or_is_right(
        (old_len, new_len) in (lengths(1024, 20), proptest::option::of(lengths(1024, 20))),
        (group_log, bit, edit) in (0..2u8, 0..8u8, any::<Index>()),
    ) {
        let mut content = noise(old_len);
        let whole = encoded(&content, Kind::Outboard, &options(group_log));
        content.resize(new_len.unwrap_or(old_len), 9);
        let edit = edit.index(content.len() + 1);
        content.get_mut(edit).into_iter().for_each(|byte| *byte ^= 1);
        let changed = [edit as u64..edit as u64 + 1, 0..0];
        for at in 0..whole.len() {
            let mut tree = whole.clone();
            tree[at] ^= 1 << bit;
            // As the program does, which is given no group.
            let claimed_len = u64::from_le_bytes(*tree.first_chunk().unwrap());
            let group = (claimed_len < 1 << 40).then(|| Group::of_outboard(claimed_len, tree.len() as u64)).flatten();
            let options = Options { group: group.unwrap_or_default(), ..options(group_log) };
            let updated = update_with_budget(&content, &mut tree, &changed, usize::MAX, &options);
            prop_assert!(updated.ok().is_none_or(|hash| hash == blake3::hash(&content)), "byte {}", at);
        }
    }

    #[test]
    fn update_equals_encode_however_it_is_stopped(
        (old_len, new_len) in (content_lengths(), proptest::option::of(content_lengths())),
        group_log in 0..3u8,
        edits in vec((any::<Index>(), 1..3000usize), 0..4),
        budgets in vec(0..700usize, 0..4),
    ) {
        let (mut content, options) = (noise(old_len), options(group_log));
        let mut tree = encoded(&content, Kind::Outboard, &options);
        content.resize(new_len.unwrap_or(old_len), 9);
        let changed: Vec<_> = edits.iter().map(|(at, count)| (at.index(old_len + 1), count)).map(|(start, count)| start as u64..(start + count) as u64).collect();
        for offset in changed.iter().cloned().flatten() {
            content.get_mut(offset as usize).into_iter().for_each(|byte| *byte = offset as u8);
        }
        for budget in budgets {
            let _ = update_with_budget(&content, &mut tree, &changed, budget, &options);
        }
        prop_assert_eq!(update_with_budget(&content, &mut tree, &changed, usize::MAX, &options)?, blake3::hash(&content));
        prop_assert!(tree == encoded(&content, Kind::Outboard, &options));
    }

    #[test]
    fn verify_finds_all_damage_and_repair_mends_what_the_copy_has(
        len in content_lengths().prop_map(|len| len + 1),
        group_log in 0..3u8,
        (flips, copy_flips) in (vec(any::<Index>(), 0..5), vec(any::<Index>(), 0..3)),
        (cut, surplus) in (proptest::option::of(any::<Index>()), 0..3usize),
    ) {
        let (good, options) = (noise(len), options(group_log));
        let (hash, tree, group) = (blake3::hash(&good), encoded(&good, Kind::Outboard, &options), options.group.bytes() as usize);
        let flipped = |flips: &[Index]| flips.iter().fold(good.clone(), |bytes, at| Harm::Flip(*at, 1).done_to(&bytes));
        let (mut bad, copy) = (flipped(&flips), flipped(&copy_flips));
        bad.resize(cut.map_or(len + surplus, |cut| cut.index(len)), 0);
        let differing = |files: &[&[u8]]| {
            let leaves = (0..len).step_by(group).map(|start| start..len.min(start + group));
            let leaves = leaves.filter(|leaf| files.iter().all(|file| file.get(leaf.clone()) != Some(&good[leaf.clone()])));
            let mut merged: Vec<Range<u64>> = Vec::new();
            for range in leaves.chain((bad.len() > len).then_some(len..bad.len())) {
                let start = merged.pop_if(|last| last.end == range.start as u64).map_or(range.start as u64, |last| last.start);
                merged.push(start..range.end as u64);
            }
            merged
        };
        prop_assert_eq!(damaged_ranges(&bad, &tree, hash, &options)?, differing(&[&bad]));

        let [mut file, tree_file] = [&bad, &tree].map(|bytes| tempfile::tempfile().and_then(|mut file| file.write_all(bytes).map(|()| file)).unwrap());
        let mut left = Vec::new();
        let repaired = repair(&file, &tree_file, Cursor::new(&copy), hash, &options, drop, |range| {
            left.push(range);
            Ok(())
        });
        file.rewind()?;
        let mended = drain(file).0;
        let is_all_wrong = differing(&[&bad]).first().is_some_and(|range| range.start == 0 && range.end >= len as u64);
        if is_all_wrong && !bad.is_empty() && (bad.len() != len || len > group) {
            prop_assert!(repaired.unwrap_err().downcast::<Fault>()? == Fault::AnotherFile && mended == bad);
            return Ok(());
        }
        repaired?;
        prop_assert_eq!(&left, &differing(&[&bad, &copy]));
        prop_assert_eq!(damaged_ranges(&mended, &tree, hash, &options)?, left);
        prop_assert!(mended.len() >= bad.len());
    }
}

proptest! {
    #![proptest_config(cases(1500))]

    #[test]
    fn whatever_the_harm_only_true_bytes_come_out(len in lengths(1024, 40), group_log in 0..3u8, harm in Harm::any(), range in ranges()) {
        let (content, options) = (noise(len), options(group_log));
        let (hash, encoding, tree) = (blake3::hash(&content), encoded(&content, Kind::Combined, &options), encoded(&content, Kind::Outboard, &options));
        let (bad_encoding, bad_tree, bad_content) = (harm.done_to(&encoding), harm.done_to(&tree), harm.done_to(&content));
        let wholes = [
            (drain(Decoder::new(&bad_encoding[..], hash, &options)), bad_encoding == encoding),
            (drain(Decoder::outboard(&content[..], &bad_tree[..], hash, &options)), bad_tree == tree),
            (drain(Decoder::outboard(&bad_content[..], &tree[..], hash, &options)), bad_content == content),
        ];
        for ((released, ended_well), unharmed) in wholes {
            prop_assert!(content.starts_with(&released) && ended_well == unharmed && (!ended_well || released == content));
        }
        prop_assert_eq!(damaged_ranges(&content, &bad_tree, hash, &options).is_ok_and(|ranges| ranges.is_empty()), bad_tree == tree);

        let mut part = Vec::new();
        slice(Cursor::new(&encoding), range.clone(), &mut part, &options)?;
        let mut ranged = Decoder::new(Cursor::new(&bad_encoding), hash, &options);
        ranged.set_range(range.clone())?;
        for (released, ended_well) in [drain(&mut ranged), drain(Decoder::slice(&harm.done_to(&part)[..], hash, range.clone(), &options))] {
            let asked = clipped(&content, &range);
            prop_assert!(asked.starts_with(&released) && (!ended_well || released == asked));
        }
        prop_assert!(ranged.seek(SeekFrom::End(0)).ok().is_none_or(|end| end == len as u64));
    }
}

#[test]
fn a_fault_says_what_is_wrong_and_where() {
    let (content, options) = (noise(5000), options(0));
    let (hash, encoding) = (blake3::hash(&content), encoded(&content, Kind::Combined, &options));
    let fault = |encoding: &[u8], hash| {
        let mut decoder = Decoder::new(encoding, hash, &options);
        let mut fault = || io::copy(&mut decoder, &mut io::sink()).unwrap_err().downcast::<Fault>().unwrap();
        let first = fault();
        assert_eq!(fault(), first);
        first
    };
    let flipped = |at: usize| [&encoding[..at], &[!encoding[at]], &encoding[at + 1..]].concat();
    assert_eq!(fault(&encoding, blake3::hash(b"")), Fault::Root);
    assert_eq!(fault(&flipped(72), hash), Fault::Tree { tree_offset: 72, offset: 0, len: 4096 });
    assert_eq!(fault(&flipped(1300), hash), Fault::Data { offset: 1024, len: 1024 });
    assert_eq!(fault(&flipped(5200), hash), Fault::LastLeaf { offset: 4096, len: 904 });
    assert_eq!(fault(&encoding[..1300], hash), Fault::DataCutShort { offset: 1024 });
    assert_eq!(
        fault(&[&encoding[..], &[0]].concat(), hash),
        Fault::TreeAfterEnd { tree_offset: encoding.len() as u64 }
    );
    assert_eq!(fault(&[0; 8], hash), Fault::OnlyLeaf);
    assert_eq!(fault(&[0xff; 11], hash), Fault::Length(u64::MAX));
}

#[test]
fn a_damaged_tree_stops_update_and_verify_says_how_much_it_hides() {
    let (content, options) = (noise(16 << 10), options(0));
    let mut tree = encoded(&content, Kind::Outboard, &options);
    tree[8 + 2 * 64] ^= 1;
    tree[8 + 8 * 64] ^= 1;
    let fault = |error: io::Error| error.downcast::<Fault>().unwrap();
    let hidden = fault(damaged_ranges(&content, &tree, blake3::hash(&content), &options).unwrap_err());
    assert_eq!(hidden, Fault::TreeInPlaces { places: 2, offset: 0, len: 12 << 10 });
    let stopped = fault(update_with_budget(&content, &mut tree, &[], usize::MAX, &options).unwrap_err());
    assert_eq!(stopped, Fault::Unconfirmed { tree_offset: 8, offset: 8 << 10, len: 8 << 10 });
}

#[test]
fn update_reads_only_what_changed() {
    let (mut content, options) = (noise(100_000), options(0));
    let mut tree = encoded(&content, Kind::Outboard, &options);
    content[50_000] ^= 1;
    let expected = blake3::hash(&content);
    content[..49_152].fill(0);
    content[51_200..].fill(0);
    assert_eq!(
        update_with_budget(&content, &mut tree, &[50_000..50_001, 0..0], 8 + 7 * 64, &options).unwrap(),
        expected
    );
}

#[test]
fn content_of_another_length_than_stated_is_refused() {
    for stated in [4999, 5001] {
        assert!(
            encode(&noise(5000)[..], stated, Cursor::new(Vec::new()), Kind::Outboard, &options(0)).is_err()
        );
    }
}
