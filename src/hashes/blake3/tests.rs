//! Every back end against the `blake3` crate.

use std::io::{Read, Seek, SeekFrom};

use ::blake3::hazmat::HasherExt;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::kernel::Backend;
use crate::testing::{cases, lengths, noise, pieces};

/// One mode on each back end, and the oracle's hasher for it.
fn modes(choice: u8) -> (Vec<Mode>, ::blake3::Hasher) {
    let key = [choice; KEY_LEN];
    let context = "b3sum 2026 tests ".repeat(choice.into());
    let (mode, oracle) = match choice % 3 {
        0 => (Mode::plain(), ::blake3::Hasher::new()),
        1 => (Mode::keyed(&key), ::blake3::Hasher::new_keyed(&key)),
        _ => (Mode::derive_key(&context), ::blake3::Hasher::new_derive_key(&context)),
    };
    (Backend::available().map(|backend| mode.clone().with_backend(backend)).collect(), oracle)
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn any_length_in_any_pieces(
        choice: u8,
        len in prop_oneof![4 => lengths(64, 20), 4 => lengths(1024, 40), 1 => lengths(128 << 10, 9)],
        splits in vec(lengths(1024, 20), 0..6),
    ) {
        let (input, (modes, mut oracle)) = (noise(len), modes(choice));
        let expected = Hash::from(*oracle.update(&input).finalize().as_bytes());
        for mode in modes {
            prop_assert_eq!(mode.hash(&input), expected, "{:?}", mode);
            let mut hasher = Hasher::with_mode(mode.clone());
            for piece in pieces(&input, &splits) {
                hasher.update(piece).finalize();
            }
            prop_assert_eq!((hasher.finalize(), hasher.count()), (expected, len as u64), "{:?}", mode);
        }
    }

    #[test]
    fn output_from_any_position(
        choice: u8,
        input_len in 0..3000usize,
        start in prop_oneof![0..300u64, (64u64 << 32) - 2000..64 << 32, u64::MAX - 20_000..u64::MAX - 10_000],
        reads in vec(lengths(64, 36), 1..4),
    ) {
        let (input, (modes, mut oracle)) = (noise(input_len), modes(choice));
        let mut expected = vec![0; reads.iter().sum()];
        let mut oracle = oracle.update(&input).finalize_xof();
        oracle.set_position(start);
        oracle.fill(&mut expected);
        for mode in modes {
            let mut output = Hasher::with_mode(mode.clone()).update(&input).finalize_xof();
            output.seek(SeekFrom::Start(start))?;
            let mut actual = Vec::new();
            for &len in &reads {
                let mut piece = vec![0; len];
                output.read_exact(&mut piece)?;
                actual.extend(piece);
            }
            prop_assert_eq!(&actual, &expected, "{:?}", mode);
        }
    }

    #[test]
    fn subtrees_and_chunks_around_the_counters_carry(choice: u8, len in lengths(1024, 32), before in 0..40u64) {
        let (input, (modes, oracle)) = (noise(len.clamp(1, 32 << 10)), modes(choice));
        let expected = |counter: u64, input: &[u8]| oracle.clone().set_input_offset(counter * 1024).update(input).finalize_non_root();
        for mode in modes {
            for counter in [(1 << 32) - 32, 1 << 32, 1 << 53] {
                prop_assert_eq!(mode.subtree(counter * 1024, &input)?, expected(counter, &input));
            }
            // No subtree straddles the carry, but a group of lanes may.
            let first = (1 << 32) - before;
            let mut cvs = vec![[0; 32]; input.len().div_ceil(CHUNK_LEN)];
            subtree::chunk_level(&mode.tree, &input, first, &mut cvs);
            for ((counter, chunk), cv) in (first..).zip(input.chunks(CHUNK_LEN)).zip(cvs) {
                prop_assert_eq!(cv, expected(counter, chunk), "{:?}", mode);
            }
        }
    }

    #[test]
    fn many_inputs_at_once(choice: u8, lens in vec(prop_oneof![lengths(64, 17), lengths(1024, 20)], 0..24)) {
        let (all, (modes, oracle)) = (noise(lens.iter().sum()), modes(choice));
        let inputs = pieces(&all, &lens);
        let expected: Vec<Hash> = inputs.iter().map(|input| (*oracle.clone().update(input).finalize().as_bytes()).into()).collect();
        for mode in modes {
            let actual: Vec<Hash> = mode.hash_many(&inputs).iter().map(OutputReader::hash).collect();
            prop_assert_eq!(&actual, &expected, "{:?}", mode);
        }
    }
}

#[test]
fn the_free_functions_are_the_three_modes() {
    assert_eq!(hash(b"abc").to_string(), ::blake3::hash(b"abc").to_string());
    assert_eq!(keyed_hash(&[7; 32], b"abc").as_bytes(), ::blake3::keyed_hash(&[7; 32], b"abc").as_bytes());
    assert_eq!(derive_key("context", b"abc"), ::blake3::derive_key("context", b"abc"));
}

#[test]
fn what_is_no_subtree_is_refused() {
    for (offset, len) in [(0, 0), (1, 1), (1024, 1025), (2048, 4096)] {
        assert!(Mode::plain().subtree(offset, &noise(len)).is_err(), "{len} at {offset}");
    }
}

#[test]
fn output_ends_at_two_to_the_64() {
    let mut output = Hasher::new().update(b"abc").finalize_xof();
    let mut last = [0; 200];
    output.set_position(u64::MAX);
    assert_eq!(output.read(&mut last).unwrap(), 0);
    assert!(output.seek(SeekFrom::Current(1)).is_err());
    output.fill(&mut last);
    assert_eq!(last[0], 0xfa);
}

#[test]
fn a_hash_is_parsed_from_exactly_64_digits() {
    let text = hash(b"").to_string();
    assert_eq!(text.to_uppercase().parse(), Ok(hash(b"")));
    for bad in [&text[1..], &text[2..], &format!("{text}00"), &text.replace('a', "g")] {
        assert_eq!(bad.parse::<Hash>(), Err(ParseHashError));
    }
}

#[test]
fn debug_shows_no_secret() {
    let mut hasher = Hasher::with_mode(Mode::keyed(&[7; 32]));
    assert_eq!(format!("{:?}", hasher.update(b"abc")), "Hasher { .. }");
    assert_eq!(format!("{:?}", hasher.finalize_xof()), "OutputReader { position: 0, .. }");
}

#[test]
fn the_stateful_object_is_the_papers_construction() {
    let mut object = StatefulHash::init(b"label");
    object.absorb(b"a").absorb(b"b").ratchet().absorb(b"c");
    let (mut actual, mut expected) = ([0; 100], [0; 164]);
    object.squeeze(&mut actual);
    let ratcheted = ::blake3::keyed_hash(::blake3::hash(b"label").as_bytes(), b"ab");
    ::blake3::Hasher::new_keyed(ratcheted.as_bytes()).update(b"c").finalize_xof().fill(&mut expected);
    assert_eq!(actual, expected[64..]);
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn update_rayon_takes_any_slice_at_any_point(lens in proptest::collection::vec(lengths(128 << 10, 11), 1..4)) {
        let (input, mut hasher) = (noise(lens.iter().sum()), Hasher::with_mode(Mode::keyed(&[7; 32])));
        for piece in pieces(&input, &lens) {
            hasher.update_rayon(piece);
        }
        prop_assert_eq!(*hasher.finalize().as_bytes(), *::blake3::keyed_hash(&[7; 32], &input).as_bytes());
        prop_assert_eq!(hasher.count(), input.len() as u64);
    }
}
