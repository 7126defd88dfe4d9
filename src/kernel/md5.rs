//! MD5's compression function, in any number of lanes. RFC 1321 defines it.

use super::backend::Backend;
use super::together::{Iterated, Message};
use super::word_lanes::{Wordwise, compress_lanes, sixteen_times};
use super::work::Member;
use crate::simd::{Cpu, TwoGroups, WordTask, Words};

/// The fractions of the sines of 1 to 64, without their signs.
#[rustfmt::skip]
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];
/// For each round, how far its steps rotate to the left.
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
/// For each round, the first word of the block that it takes, and the distance to the next.
const ORDERS: [(usize, usize); 4] = [(0, 1), (1, 5), (5, 3), (0, 7)];

#[derive(Clone, Copy, PartialEq)]
pub struct Chain(pub [u32; 4]);

impl Wordwise<4> for Chain {
    type Word = u32;

    fn words(&mut self) -> &mut [u32; 4] {
        &mut self.0
    }

    #[inline(always)]
    fn compress_block<X: Words<Word = u32>>(isa: X::Isa, chain: [X; 4], block: [X; 16]) -> [X; 4] {
        let mut state = chain;
        sixteen_times!(index => state = step(isa, state, &block, 0, index));
        sixteen_times!(index => state = step(isa, state, &block, 1, index));
        sixteen_times!(index => state = step(isa, state, &block, 2, index));
        sixteen_times!(index => state = step(isa, state, &block, 3, index));
        [chain[0].add(state[0]), chain[1].add(state[1]), chain[2].add(state[2]), chain[3].add(state[3])]
    }
}

#[inline(always)]
fn step<X: Words<Word = u32>>(
    isa: X::Isa,
    [a, b, c, d]: [X; 4],
    block: &[X; 16],
    round: usize,
    index: usize,
) -> [X; 4] {
    let (first, distance) = ORDERS[round];
    let early = a.add(block[(first + distance * index) % 16]).add(X::splat(isa, SINES[16 * round + index]));
    // Word b is the last to be ready, so each function is written to need it as late as can be.
    let sum = match round {
        0 => early.opaque().add(d.xor(b.and(c.xor(d)))),
        1 => early.add(c.xor(c.and(d))).opaque().add(b.and(d)),
        2 => early.opaque().add(b.xor(c.xor(d))),
        _ => early.opaque().add(b.and(d).xor(c.xor(d).xor(X::splat(isa, u32::MAX)))),
    };
    [d, b.add(sum.rotate_right(32 - ROTATIONS[round][index % 4])), b, c]
}

struct InLanes<'m, 'a>(&'m mut [Message<'a, Chain>], usize);

impl WordTask<u32> for InLanes<'_, '_> {
    #[inline(always)]
    fn run<X: Words<Word = u32>>(self, isa: X::Isa) {
        if self.0.len() > X::LANES {
            compress_lanes::<_, TwoGroups<X>, 4>(isa, self.0, self.1);
        } else {
            compress_lanes::<_, X, 4>(isa, self.0, self.1);
        }
    }
}

impl Iterated for Chain {
    type Word = u32;
    const MEMBER: Member = Member::Md5;

    /// Every operation waits for the last, so a second group costs little on any core.
    fn lanes(cpu: Cpu) -> usize {
        2 * cpu.group_lanes::<u32>()[0]
    }

    fn compress(&mut self, _: Backend, blocks: &[u8]) {
        ::md5::block_api::compress(&mut self.0, blocks.as_chunks().0);
    }

    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        backend.cpu().run_on_words(InLanes(messages, len));
    }
}
