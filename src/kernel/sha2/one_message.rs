//! One message of SHA-2 on a CPU that has no instructions for it.
//!
//! The rounds are one chain, but a block's schedule depends on that block alone. So the schedules of
//! consecutive blocks are made side by side in lanes, which leaves the ordinary registers only the rounds.

use std::hint::black_box;
use std::marker::PhantomData;

use super::constants::{CUBE_ROOTS, Sha2Word};
use super::rounds::{feed_forward, next_word, round};
use crate::kernel::word_lanes::{load_block, sixteen_times};
use crate::simd::{Plain, WordTask, Words};

pub struct OneMessage<'a, W> {
    pub chain: &'a mut [W; 8],
    pub blocks: &'a [u8],
}

/// The room for one round's input in every lane.
const ROW_LEN: usize = 64;

/// Sixteen rounds at a time. A lane starts a little way in, so there is room to spare at the end.
#[repr(align(64))]
struct Inputs([[u8; 16 * ROW_LEN]; CUBE_ROOTS.len() / 16 + 1]);

impl<W: Sha2Word> WordTask<W> for OneMessage<'_, W> {
    #[inline(always)]
    fn run<X: Words<Word = W>>(self, isa: X::Isa) {
        let mut chain = self.chain.map(|word| Plain::<W, X::Isa>(word, PhantomData));
        let mut inputs = Inputs([[0; _]; _]);
        for blocks in self.blocks.chunks(X::LANES * W::BLOCK) {
            let count = blocks.len() / W::BLOCK;
            let mut schedule: [X; 16] = load_block(
                isa,
                #[inline(always)]
                |lane| &blocks[lane.min(count - 1) * W::BLOCK..][..W::BLOCK],
            );
            for (turn, (inputs, constants)) in inputs.0.iter_mut().zip(W::K.as_chunks::<16>().0).enumerate() {
                sixteen_times!(index => {
                    schedule[index] = if turn == 0 { schedule[index].swap_bytes() } else { next_word(&schedule, index) };
                    schedule[index].add(X::splat(isa, constants[index])).write(&mut inputs[index * ROW_LEN..])
                });
            }
            for lane in 0..count.min(X::LANES) {
                let mut state = chain;
                let own = inputs.0.as_flattened()[lane * W::BYTES..].as_chunks::<{ 16 * ROW_LEN }>().0;
                for inputs in &own[..W::K.len() / 16] {
                    // Otherwise the address is kept in two registers, of which there are too few.
                    let inputs = black_box(inputs);
                    sixteen_times!(index => state = round(state, Plain::read(isa, &inputs[index * ROW_LEN..])));
                }
                chain = feed_forward(chain, state);
            }
        }
        *self.chain = chain.map(|word| word.0);
    }
}
