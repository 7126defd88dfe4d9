//! SHA-256 on its own instructions, two messages at once.
//!
//! Each instruction waits for the last, and leaves the unit that runs it idle for up to half of the time.
//! A second message fills the gaps.

use std::arch::x86_64::*;

use super::xmm::load_piece;

/// Proof that the CPU has the instructions.
#[derive(Clone, Copy)]
pub struct ShaInstructions(());

impl ShaInstructions {
    #[inline]
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1")).then_some(Self(()))
    }

    /// Compresses as many whole blocks as both messages have.
    pub fn compress_two(self, chains: [&mut [u32; 8]; 2], blocks: [&[u8]; 2], constants: &[u32; 64]) {
        // SAFETY: `self` exists only where `detect` found the features.
        unsafe { compress_two(chains, blocks, constants) }
    }
}

#[target_feature(enable = "sha,sse4.1")]
fn compress_two(chains: [&mut [u32; 8]; 2], [first, second]: [&[u8]; 2], constants: &[u32; 64]) {
    let register = |[a, b, c, d]: [u32; 4]| _mm_setr_epi32(a as i32, b as i32, c as i32, d as i32);
    // The instructions want words A, B, E and F in one register, and C, D, G and H in the other.
    let mut states = [*chains[0], *chains[1]]
        .map(|[a, b, c, d, e, f, g, h]| [register([f, e, b, a]), register([h, g, d, c])]);
    let big_endian = register([0x0001_0203, 0x0405_0607, 0x0809_0a0b, 0x0c0d_0e0f]);
    for (first, second) in first.as_chunks::<64>().0.iter().zip(second.as_chunks::<64>().0) {
        let (before, blocks, mut schedules) = (states, [first, second], [[big_endian; 4]; 2]);
        macro_rules! four_rounds {
            ($($step:literal)*) => {$(
                for message in 0..2 {
                    let ([abef, cdgh], [oldest, second, third, newest]) = (&mut states[message], schedules[message]);
                    let words = match blocks[message].as_chunks::<16>().0.get($step) {
                        Some(bytes) => _mm_shuffle_epi8(load_piece(bytes), big_endian),
                        None => {
                            let sum = _mm_add_epi32(_mm_sha256msg1_epu32(oldest, second), _mm_alignr_epi8::<4>(newest, third));
                            _mm_sha256msg2_epu32(sum, newest)
                        }
                    };
                    schedules[message] = [second, third, newest, words];
                    let words = _mm_add_epi32(words, register(constants.as_chunks().0[$step]));
                    *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, words);
                    *abef = _mm_sha256rnds2_epu32(*abef, *cdgh, _mm_shuffle_epi32::<0x0e>(words));
                }
            )*};
        }
        four_rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for (state, before) in states.as_flattened_mut().iter_mut().zip(before.as_flattened()) {
            *state = _mm_add_epi32(*state, *before);
        }
    }
    for (chain, state) in chains.into_iter().zip(states) {
        // SAFETY: both are 32 bytes of plain numbers.
        let [f, e, b, a, h, g, d, c] = unsafe { std::mem::transmute::<[__m128i; 2], [u32; 8]>(state) };
        *chain = [a, b, c, d, e, f, g, h];
    }
}
