//! Messages into lanes of [`Words`], and their chaining values out again.

use super::together::Message;
use crate::simd::{MAX_LANES, Word, Words};

/// Repeats the statement for sixteen rounds, so that every index into a block is a constant.
macro_rules! sixteen_times {
    ($index:ident => $body:expr) => {
        if cfg!(rounds_in_a_loop) {
            for $index in 0..16 {
                $body;
            }
        } else {
            sixteen_times!($index => $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
    };
    ($index:ident => $body:expr; $($value:literal)*) => {
        $({ let $index = $value; $body; })*
    };
}
pub(super) use sixteen_times;

/// A compression function over a chaining value of `N` words.
pub trait Wordwise<const N: usize> {
    type Word: Word;

    fn words(&mut self) -> &mut [Self::Word; N];
    /// Takes the block's words as little-endian. Must be `#[inline(always)]`.
    fn compress_block<X: Words<Word = Self::Word>>(isa: X::Isa, chain: [X; N], block: [X; 16]) -> [X; N];
}

/// Compresses the first `len` bytes of each message. Spare lanes repeat the last one's work.
#[inline(always)]
pub fn compress_lanes<F: Wordwise<N>, X: Words<Word = F::Word>, const N: usize>(
    isa: X::Isa,
    messages: &mut [Message<'_, F>],
    len: usize,
) {
    assert!(messages.len() <= X::LANES, "each message has a lane");
    let (mut inputs, mut side_by_side) = ([&messages[0].blocks[..len]; MAX_LANES], [[0; 4 * MAX_LANES]; N]);
    for (lane, input) in inputs[..X::LANES].iter_mut().enumerate() {
        let message = &mut messages[lane.min(messages.len() - 1)];
        *input = &message.blocks[..len];
        for (bytes, word) in side_by_side.iter_mut().zip(message.chain.words()) {
            word.write(&mut bytes[lane * F::Word::BYTES..]);
        }
    }
    let mut chain = [X::splat(isa, F::Word::ZERO); N];
    for (words, bytes) in chain.iter_mut().zip(&side_by_side) {
        *words = X::read(isa, bytes);
    }
    for block in 0..len / F::Word::BLOCK {
        let start = block * F::Word::BLOCK;
        // Saying the length again lets one bounds check serve all lanes.
        let block = load_block(
            isa,
            #[inline(always)]
            |lane| &inputs[lane][..len][start..][..F::Word::BLOCK],
        );
        chain = F::compress_block(isa, chain, block);
    }
    for (words, bytes) in chain.into_iter().zip(&mut side_by_side) {
        words.write(bytes);
    }
    for (lane, message) in messages.iter_mut().enumerate() {
        for (bytes, word) in side_by_side.iter().zip(message.chain.words()) {
            *word = F::Word::read(&bytes[lane * F::Word::BYTES..]);
        }
    }
}

/// Reads sixteen little-endian words for each lane.
#[inline(always)]
pub fn load_block<'a, X: Words>(isa: X::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [X; 16] {
    let mut block = [X::splat(isa, X::Word::ZERO); 16];
    macro_rules! quarters {
        ($($quarter:literal)*) => {$(
            block.as_chunks_mut().0[$quarter] = X::load(isa, #[inline(always)] |i| &lane(i)[$quarter * 4 * X::Word::BYTES..]);
        )*};
    }
    quarters!(0 1 2 3);
    block
}

#[cfg(test)]
mod tests {
    use crate::kernel::together::agrees_with_one_message as agrees;
    use crate::kernel::{Backend, blake, md5, sha2};

    #[test]
    fn the_lanes_of_every_back_end_agree_with_one_message() {
        for backend in
            Backend::available().chain([Backend::best()]).filter(|backend| backend.name() != "portable")
        {
            let (narrow, wide) = ([1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 3, 4, 5, 6, 7, 8]);
            assert!(agrees(backend, sha2::Chain::<u32>(narrow)) && agrees(backend, sha2::Chain::<u64>(wide)));
            assert!(agrees(backend, md5::Chain([1, 2, 3, 4])), "{backend:?}");
            // The counter's low word carries.
            assert!(agrees(backend, blake::Chain { words: narrow, salt: [9; 4], counter: (1 << 32) - 512 }));
            assert!(agrees(backend, blake::Chain { words: wide, salt: [9; 4], counter: (1 << 64) - 1024 }));
        }
    }
}
