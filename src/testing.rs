//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// A seeded run of a property test.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

/// Repeatable bytes with no short period.
pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    ::blake3::Hasher::new().update(&len.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

/// Cuts `input` into pieces of these lengths, and a last one of what is left.
pub fn pieces<'a>(mut input: &'a [u8], lengths: &[usize]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    for &len in lengths {
        let piece;
        (piece, input) = input.split_at(len.min(input.len()));
        pieces.push(piece);
    }
    pieces.push(input);
    pieces
}

/// Lengths up to `units` of `unit` bytes, half of them within a byte of a boundary.
pub fn lengths(unit: usize, units: usize) -> impl proptest::strategy::Strategy<Value = usize> {
    use proptest::prelude::*;
    prop_oneof![
        0..=unit * units,
        (0..=units, 0..3usize).prop_map(move |(n, near)| (n * unit + near).saturating_sub(1))
    ]
}
