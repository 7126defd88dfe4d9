//! G and the round, which BLAKE, BLAKE2 and BLAKE3 share.

use super::work::Member;
use crate::simd::{Rows, Word};

/// What sets one member of the family's rounds apart from another's.
pub trait Rounds {
    type Word: Word;
    const MEMBER: Member;
    const ROTATIONS: [u32; 4];
    /// For each round, the order in which it takes the message's words.
    const SCHEDULE: &'static [[usize; 16]];
    /// BLAKE alone mixes constants into the message words.
    const CONSTANTS: Option<[Self::Word; 16]> = None;
}

/// Applies every round to the state.
#[inline(always)]
pub fn rounds<F: Rounds, R: Rows<Word = F::Word>>(isa: R::Isa, state: [R; 4], block: &R::Block) -> [R; 4] {
    rounds_with_chore::<F, R>(isa, state, block, |_| {})
}

/// Calls `chore` with each round's number after it, so that loads and stores hide behind arithmetic.
#[inline(always)]
pub fn rounds_with_chore<F: Rounds, R: Rows<Word = F::Word>>(
    isa: R::Isa,
    mut state: [R; 4],
    block: &R::Block,
    mut chore: impl FnMut(usize),
) -> [R; 4] {
    if cfg!(rounds_in_a_loop) {
        for (index, order) in F::SCHEDULE.iter().enumerate() {
            state = round::<F, R>(isa, state, block, order);
            chore(index);
        }
        return state;
    }
    // Unrolled, so that every index into the block is a constant.
    macro_rules! unrolled {
        ($($index:literal)*) => {$(
            if const { $index < F::SCHEDULE.len() } {
                state = round::<F, R>(isa, state, block, const { &F::SCHEDULE[$index % F::SCHEDULE.len()] });
                chore($index);
            }
        )*};
    }
    const { assert!(F::SCHEDULE.len() <= 16) };
    unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    state
}

#[inline(always)]
fn round<F: Rounds, R: Rows<Word = F::Word>>(
    isa: R::Isa,
    state: [R; 4],
    block: &R::Block,
    order: &[usize; 16],
) -> [R; 4] {
    let [a, b, c, d] = g::<F, R>(state, message::<F, R>(isa, block, order, [0, 1, 2, 3]));
    // Row b is the last to be ready, so the others move to meet it. That puts G number 7 first.
    let diagonals = [a.shift(3), b, c.shift(1), d.shift(2)];
    let [a, b, c, d] = g::<F, R>(diagonals, message::<F, R>(isa, block, order, [7, 4, 5, 6]));
    [a.shift(1), b, c.shift(3), d.shift(2)]
}

/// The first and the second message word of four G's.
#[inline(always)]
fn message<F: Rounds, R: Rows<Word = F::Word>>(
    isa: R::Isa,
    block: &R::Block,
    order: &[usize; 16],
    [p, q, r, s]: [usize; 4],
) -> [R; 2] {
    let x = [order[2 * p], order[2 * q], order[2 * r], order[2 * s]];
    let y = [order[2 * p + 1], order[2 * q + 1], order[2 * r + 1], order[2 * s + 1]];
    let (first, second) = (R::pick(isa, block, x), R::pick(isa, block, y));
    match &F::CONSTANTS {
        None => [first, second],
        Some(c) => [
            first.xor(R::splat(isa, [c[y[0]], c[y[1]], c[y[2]], c[y[3]]])),
            second.xor(R::splat(isa, [c[x[0]], c[x[1]], c[x[2]], c[x[3]]])),
        ],
    }
}

/// Four G's side by side.
#[inline(always)]
fn g<F: Rounds, R: Rows<Word = F::Word>>(state: [R; 4], [x, y]: [R; 2]) -> [R; 4] {
    let [first, second, third, fourth] = F::ROTATIONS;
    half_g(half_g(state, x, first, second), y, third, fourth)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn half_g<R: Rows>([a, b, c, d]: [R; 4], message: R, d_bits: u32, b_bits: u32) -> [R; 4] {
    // The message is added while b is still being computed.
    let a = a.add(message);
    if let Some(mixed) = R::mix([a, b, c, d], d_bits, b_bits) {
        return mixed;
    }
    let a = a.opaque().add(b);
    let d = d.xor_rotate(a, d_bits);
    let c = c.add(d);
    let b = b.xor_rotate(c, b_bits);
    [a, b, c, d]
}

/// The schedule of BLAKE and BLAKE2, which repeats after ten rounds.
pub const fn sigma<const ROUNDS: usize>() -> [[usize; 16]; ROUNDS] {
    const SIGMA: [[usize; 16]; 10] = [
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
        [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
        [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
        [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
        [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
        [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
        [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
        [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
        [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
    ];
    let mut schedule = [[0; 16]; ROUNDS];
    let mut round = 0;
    while round < ROUNDS {
        schedule[round] = SIGMA[round % 10];
        round += 1;
    }
    schedule
}
