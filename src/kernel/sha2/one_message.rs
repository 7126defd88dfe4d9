//! One message of SHA-2 on a CPU that has no instructions for it.
//!
//! The rounds are one chain, but a block's schedule depends on that block alone. So the schedules of
//! consecutive blocks are made side by side in lanes, which leaves the ordinary registers only the rounds.
//! Those of one group of blocks are made during the rounds of the group before.

use std::hint::black_box;

use super::constants::{CUBE_ROOTS, Sha2Word};
use super::rounds::{next_word, round};
use crate::kernel::word_lanes::{load_block, sixteen_times};
use crate::simd::{Plain, Sha2State, Word, WordTask, Words, prefetch};

pub struct OneMessage<'a, W> {
    pub chain: &'a mut [W; 8],
    pub blocks: &'a [u8],
}

/// The room for one round's input in every lane.
const ROW_LEN: usize = 64;
const MOST_ROUNDS: usize = CUBE_ROOTS.len();

/// A row for each round. A lane starts a little way in, so there is room to spare at the end.
#[repr(align(64))]
struct Inputs([u8; (MOST_ROUNDS + 1) * ROW_LEN]);

/// The schedules of a group of blocks, one in each lane.
struct Schedules<X>([X; MOST_ROUNDS]);

impl<X: Words<Word: Sha2Word>> Schedules<X> {
    /// Makes the first sixteen words. Spare lanes repeat the last block.
    #[inline(always)]
    fn start(&mut self, isa: X::Isa, blocks: &[u8], inputs: &mut Inputs) {
        let last = blocks.len() / X::Word::BLOCK - 1;
        let words: [X; 16] = load_block(
            isa,
            #[inline(always)]
            |lane| &blocks[lane.min(last) * X::Word::BLOCK..][..X::Word::BLOCK],
        );
        sixteen_times!(round => {
            self.0[round] = words[round].swap_bytes();
            self.0[round].add(X::splat(isa, X::Word::K[round])).write(&mut inputs.0[round * ROW_LEN..])
        });
    }

    /// Makes the words for `count` later rounds.
    #[inline(always)]
    fn extend(&mut self, isa: X::Isa, first_round: usize, count: usize, inputs: &mut Inputs) {
        // Cut to length here, they need no further bounds check.
        let (words, constants) =
            (&mut self.0[first_round - 16..][..16 + count], &X::Word::K[first_round..][..count]);
        let inputs = &mut inputs.0[first_round * ROW_LEN..][..count * ROW_LEN];
        for step in 0..count {
            let word = next_word(words[step..].first_chunk().expect("sixteen come before"), 0);
            words[16 + step] = word;
            word.add(X::splat(isa, constants[step])).write(&mut inputs[step * ROW_LEN..]);
        }
    }
}

impl<W: Sha2Word> WordTask<W> for OneMessage<'_, W> {
    #[inline(always)]
    fn run<X: Words<Word = W>>(self, isa: X::Isa) {
        let (mut inputs, mut next_inputs) = (&mut Inputs([0; _]), &mut Inputs([0; _]));
        let mut schedules = Schedules([X::splat(isa, W::ZERO); _]);
        let (mut chain, mut groups) = (*self.chain, self.blocks.chunks(X::LANES * W::BLOCK).peekable());
        let Some(first) = groups.peek() else { return };
        schedules.start(isa, first, inputs);
        schedules.extend(isa, 16, W::K.len() - 16, inputs);
        while let Some(group) = groups.next() {
            let mut scheduled = W::K.len();
            if let Some(next) = groups.peek() {
                schedules.start(isa, next, next_inputs);
                scheduled = 16;
            }
            for lane in 0..(group.len() / W::BLOCK).min(X::LANES) {
                for line in 0..W::BLOCK / 64 {
                    prefetch(group, (2 * X::LANES + lane) * W::BLOCK + 64 * line);
                }
                let mut state = Sha2State { words: chain, b_xor_c: chain[1] ^ chain[2] };
                let own = inputs.0[lane * W::BYTES..].as_chunks::<{ 16 * ROW_LEN }>().0;
                for inputs in &own[..W::K.len() / 16] {
                    // A few words of the next schedules, which the vector units make during the rounds.
                    if (16..=W::K.len() - 16 / X::LANES).contains(&scheduled) {
                        schedules.extend(isa, scheduled, 16 / X::LANES, next_inputs);
                        scheduled += 16 / X::LANES;
                    }
                    // Otherwise the address is kept in two registers, of which there are too few.
                    let inputs = black_box(inputs);
                    sixteen_times!(index => state = one_round::<X>(isa, state, W::read(&inputs[index * ROW_LEN..])));
                }
                for (word, added) in chain.iter_mut().zip(state.words) {
                    *word = word.wrapping_add(added);
                }
            }
            (inputs, next_inputs) = (next_inputs, inputs);
        }
        *self.chain = chain;
    }
}

#[inline(always)]
fn one_round<X: Words<Word: Sha2Word>>(
    isa: X::Isa,
    mut state: Sha2State<X::Word>,
    input: X::Word,
) -> Sha2State<X::Word> {
    state.words[7] = state.words[7].wrapping_add(input);
    if let Some(state) = X::sha2_round(isa, state) {
        return state;
    }
    let plain = |word| Plain::splat(isa, word);
    let words = round(state.words.map(plain), plain(X::Word::ZERO)).map(|word| word.0);
    Sha2State { words, b_xor_c: words[1] ^ words[2] }
}
