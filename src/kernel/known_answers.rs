//! The test that a back end must pass before it is chosen.
//!
//! Each word size hashes a small tree, a level at a time. The levels halve, so rows of every width
//! get a turn. Every lane has its own input, and each result is an input of the next level.

use super::backend::Backend;
use super::blake;
use super::blake2::{self, Blake2Word};
use super::blake3::{self, Cv};
use super::chain::Job;
use super::lanes::run_jobs;
use crate::simd::{Cpu, MAX_LANES, Word};

/// The lanes of 32 bits that the known answers take. They fill one group on any CPU.
const WIDTH: usize = 16;

const ANSWER_32: Cv = [
    0x76, 0xdb, 0x8d, 0xf0, 0x12, 0xec, 0x6b, 0x87, 0xf4, 0x51, 0x06, 0x7f, 0x9c, 0x70, 0x34, 0xda, 0xcb,
    0x62, 0xf4, 0x8a, 0xa9, 0x34, 0xab, 0xcf, 0xbe, 0x20, 0x67, 0x01, 0x58, 0x87, 0x85, 0x84,
];

const ANSWER_64: [u64; 8] = [
    0xd1b8e2422029b828,
    0x90b0110a344053d9,
    0xd690867a1bb84620,
    0x23287ff7e78d5110,
    0xfda842af9bd56b54,
    0xf1c725dd3299482f,
    0xb16b6dc797d2227d,
    0x036a0d18fbaef8e5,
];

pub fn hold_on(backend: Backend) -> bool {
    let (width, portable) = (backend.cpu().lanes::<u32>(), Backend::fixed(Cpu::PORTABLE));
    let trees =
        |backend, width| (blake3_tree(backend, width), blake512(backend, &blake2b_tree(backend, width / 2)));
    trees(backend, WIDTH) == (ANSWER_32, ANSWER_64)
        && (width <= WIDTH || trees(backend, width) == trees(portable, width))
        && (width == backend.cpu().group_lanes::<u32>()[0] || two_groups_agree_with_one(backend, width))
}

/// Chunks and output are what two groups mostly run. The counter's low word carries among the lanes.
#[inline(never)]
fn two_groups_agree_with_one(backend: Backend, width: usize) -> bool {
    const COUNTER: u64 = (1 << 32) - 3;
    let tree = blake3::Tree { backend, key: blake3::IV, flags: 0 };
    let chunks: [_; MAX_LANES] =
        core::array::from_fn(|lane| core::array::from_fn(|at| (lane + at + at / 251) as u8));
    let root = blake3::Node::from_job(backend, tree.chunk_job(&chunks[0][..64], 0));
    let results = |counter: u64, lanes: usize| {
        let (mut cvs, mut blocks) = ([[0; 32]; MAX_LANES], [[0; 64]; MAX_LANES]);
        for first in (0..width).step_by(lanes) {
            tree.chunks(&chunks[first..][..lanes], counter + first as u64, &mut cvs[first..]);
            root.root_output(counter + first as u64, &mut blocks[first..][..lanes]);
        }
        (cvs, blocks)
    };
    [0, COUNTER].into_iter().all(|counter| results(counter, width) == results(counter, width / 2))
}

fn input() -> [Cv; 2 * MAX_LANES] {
    core::array::from_fn(|i| core::array::from_fn(|j| (7 * i + j) as u8))
}

fn blake3_tree(backend: Backend, mut width: usize) -> Cv {
    let tree = blake3::Tree { backend, key: blake3::IV, flags: 0 };
    let mut level = input();
    while width > 0 {
        let children = level;
        tree.parents(&children.as_chunks().0[..width], &mut level);
        width /= 2;
    }
    level[0]
}

/// Each node is the plain BLAKE2b digest of one block, which holds two digests from below.
fn blake2b_tree(backend: Backend, mut width: usize) -> [u8; 64] {
    let mut chain = u64::IV;
    // The parameters: depth 1, fanout 1, no key, and 64 bytes of digest.
    chain[0] ^= 0x0101_0040;
    let mut level = input();
    while width > 0 {
        let children = level;
        let blocks = children.as_flattened().as_chunks::<128>().0;
        let mut jobs: [_; MAX_LANES / 2] = core::array::from_fn(|lane| Job {
            chain,
            position: blake2::Position::<u64>::start(false),
            input: &blocks[lane],
            ends: true,
        });
        run_jobs(backend, &mut jobs[..width], u64::BLOCK);
        for (job, digest) in jobs[..width].iter().zip(level.as_flattened_mut().chunks_mut(64)) {
            u64::write_all(&job.chain, digest);
        }
        width /= 2;
    }
    level.as_flattened().as_chunks().0[0]
}

/// BLAKE-512 has a kernel of its own, with other rotations.
fn blake512(backend: Backend, message: &[u8; 64]) -> [u64; 8] {
    const BITS: u128 = 512;
    let mut block = [0; 128];
    block[..64].copy_from_slice(message);
    // The padding is a one, zeros, a one, and the length.
    block[64] = 0x80;
    block[111] = 1;
    block[112..].copy_from_slice(&BITS.to_be_bytes());
    let mut chain = blake::Chain { words: u64::IV, salt: [0; 4], counter: BITS };
    chain.compress(backend, &block);
    chain.words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_for_32_bits_is_the_oracles() {
        use ::blake3::hazmat::{Mode, merge_subtrees_non_root};
        let mut level = input()[..2 * WIDTH].to_vec();
        while level.len() > 1 {
            level =
                level.chunks(2).map(|pair| merge_subtrees_non_root(&pair[0], &pair[1], Mode::Hash)).collect();
        }
        assert_eq!(level, [ANSWER_32]);
    }

    #[test]
    #[cfg(target_arch = "x86_64")] // The oracle has no BLAKE-512 elsewhere.
    fn the_answer_for_64_bits_is_the_oracles() {
        use blake_hash::{Blake512, Digest};
        let mut level = input()[..2 * WIDTH].concat();
        while level.len() > 64 {
            level = level.chunks(128).flat_map(|block| *blake2b_simd::blake2b(block).as_array()).collect();
        }
        assert_eq!(Blake512::digest(&level)[..], ANSWER_64.map(u64::to_be_bytes).concat());
    }

    #[test]
    fn the_trees_fill_the_widest_rows() {
        for backend in Backend::available() {
            let cpu = backend.cpu();
            assert!(
                cpu.group_lanes::<u32>()[0] <= WIDTH
                    && cpu.lanes::<u32>() <= MAX_LANES
                    && cpu.lanes::<u64>() <= MAX_LANES / 2
            );
        }
    }
}
