//! Each hash in process, on one thread, against the best-known crate for it.

use std::hint::black_box;
use std::time::Instant;

use b3sum::blake::{self, Size};
use b3sum::blake2::{B, ParallelHasher, Params, S};
use blake_hash::Digest;

use crate::{Filter, median};

const SIZES: [(usize, &str); 5] =
    [(64, "64 B"), (1 << 10, "1 KiB"), (4 << 10, "4 KiB"), (16 << 10, "16 KiB"), (1 << 20, "1 MiB")];
const ROUNDS: usize = 101;

pub type Hash = fn(&[u8]);

/// A [`Hash`] whose result the optimiser must compute.
#[macro_export]
macro_rules! hash {
    ($input:ident => $digest:expr) => {
        |$input| _ = std::hint::black_box($digest)
    };
}

const ROWS: [(&str, Hash, Hash); 7] = [
    ("BLAKE3, against `blake3`", hash!(x => b3sum::blake3::hash(x)), hash!(x => blake3::hash(x))),
    (
        "BLAKE2b, against `blake2b_simd`",
        hash!(x => Params::<B>::new().hash(x)),
        hash!(x => blake2b_simd::blake2b(x)),
    ),
    (
        "BLAKE2s, against `blake2s_simd`",
        hash!(x => Params::<S>::new().hash(x)),
        hash!(x => blake2s_simd::blake2s(x)),
    ),
    (
        "BLAKE2bp, against `blake2b_simd`",
        hash!(x => ParallelHasher::<B>::hash(&Params::new(), x)),
        hash!(x => blake2b_simd::blake2bp::blake2bp(x)),
    ),
    (
        "BLAKE2sp, against `blake2s_simd`",
        hash!(x => ParallelHasher::<S>::hash(&Params::new(), x)),
        hash!(x => blake2s_simd::blake2sp::blake2sp(x)),
    ),
    (
        "BLAKE-256, against `blake-hash`",
        hash!(x => blake::Hasher::new(Size::Bits256).update(x).finalize()),
        hash!(x => blake_hash::Blake256::digest(x)),
    ),
    (
        "BLAKE-512, against `blake-hash`",
        hash!(x => blake::Hasher::new(Size::Bits512).update(x).finalize()),
        hash!(x => blake_hash::Blake512::digest(x)),
    ),
];

/// The bytes a second of each function, in each of many short rounds that take turns.
pub fn rates<const N: usize>(functions: [Hash; N], len: usize) -> Vec<[f64; N]> {
    let (input, calls) = (vec![0x5a; len], (1 << 20) / (len + 256) + 1);
    let rate = |function: Hash| {
        let start = Instant::now();
        (0..calls).for_each(|_| function(black_box(&input)));
        (calls * len) as f64 / start.elapsed().as_secs_f64()
    };
    (0..ROUNDS).map(|_| functions.map(rate)).collect()
}

pub fn run(filter: &Filter) {
    let rows: Vec<_> = ROWS.iter().filter(|row| filter.wants("library", row.0)).collect();
    if !rows.is_empty() {
        println!(
            "| Ratio (our GB/s) | {} |\n| --- |{}",
            SIZES.map(|size| size.1).join(" | "),
            " --: |".repeat(SIZES.len())
        );
    }
    for &(name, ours, peer) in rows {
        let cell = |(len, _)| {
            let rounds = rates([ours, peer], len);
            let ratio = median(rounds.iter().map(|[ours, peer]| ours / peer).collect());
            format!("{ratio:.2} ({:.2})", median(rounds.iter().map(|[ours, _]| ours / 1e9).collect()))
        };
        println!("| {name} | {} |", SIZES.map(cell).join(" | "));
    }
    println!();
}
