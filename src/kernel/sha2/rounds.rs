//! SHA-2's message schedule and round, for either word and any number of lanes.

use super::constants::Sha2Word;
use crate::kernel::word_lanes::sixteen_times;
use crate::simd::Words;

#[inline(always)]
pub fn compress<X: Words<Word: Sha2Word>>(isa: X::Isa, chain: [X; 8], mut schedule: [X; 16]) -> [X; 8] {
    let (mut state, constants) = (chain, X::Word::K.as_chunks::<16>().0);
    sixteen_times!(index => {
        schedule[index] = schedule[index].swap_bytes();
        state = round(state, schedule[index].add(X::splat(isa, constants[0][index])))
    });
    for constants in &constants[1..] {
        sixteen_times!(index => {
            schedule[index] = next_word(&schedule, index);
            state = round(state, schedule[index].add(X::splat(isa, constants[index])))
        });
    }
    feed_forward(chain, state)
}

/// The word that takes the place of the oldest of the last sixteen, which is at `index`.
#[inline(always)]
pub fn next_word<X: Words<Word: Sha2Word>>(last: &[X; 16], index: usize) -> X {
    let [first, second] = X::Word::SMALL_SIGMAS;
    let sum = last[index].add(small_sigma(last[(index + 1) % 16], first)).add(last[(index + 9) % 16]);
    sum.add(small_sigma(last[(index + 14) % 16], second))
}

/// `input` is the sum of the round's constant and its word of the schedule.
#[inline(always)]
pub fn round<X: Words<Word: Sha2Word>>([a, b, c, d, e, f, g, h]: [X; 8], input: X) -> [X; 8] {
    let [first, second] = X::Word::BIG_SIGMAS;
    let (choice, majority) = (g.xor(e.and(f.xor(g))), b.xor(a.xor(b).and(b.xor(c))));
    // What is ready first is added first.
    let sum = h.add(input).opaque().add(choice).opaque().add(big_sigma(e, second));
    [sum.add(majority).opaque().add(big_sigma(a, first)), a, b, c, d.add(sum), e, f, g]
}

#[inline(always)]
fn feed_forward<X: Words>(mut chain: [X; 8], state: [X; 8]) -> [X; 8] {
    for (word, added) in chain.iter_mut().zip(state) {
        *word = word.add(added);
    }
    chain
}

#[inline(always)]
fn big_sigma<X: Words>(x: X, [p, q, r]: [u32; 3]) -> X {
    x.rotate_right(p).xor(x.rotate_right(q)).xor(x.rotate_right(r))
}

#[inline(always)]
fn small_sigma<X: Words>(x: X, [p, q, r]: [u32; 3]) -> X {
    x.rotate_right(p).xor(x.rotate_right(q)).xor(x.shift_right(r))
}
