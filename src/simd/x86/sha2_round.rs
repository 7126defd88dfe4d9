//! One round of SHA-2 in ordinary registers, in assembly.
//!
//! Only the order of the instructions differs from the compiler's. This one, the best of some hundreds
//! that were timed on a Zen 3, takes 6.0 cycles there, and the usual ones 7.3.

use std::arch::asm;

use crate::simd::rows::Word;
use crate::simd::words::Sha2State;

/// `$size` picks the registers of 32 bits or of 64.
macro_rules! instruction {
    ($size:literal, $name:ident $first:ident $(, $other:ident)* $(; $bits:literal)?) => {
        concat!(stringify!($name), " {", stringify!($first), ":", $size, "}" $(, ", {", stringify!($other), ":", $size, "}")* $(, ", ", $bits)?)
    };
}

macro_rules! round {
    ($state:ident, $word:ty, $size:literal, [$a1:literal, $a2:literal, $a3:literal], [$e1:literal, $e2:literal, $e3:literal]) => {{
        let narrow = |word: W| word.into() as $word;
        let Sha2State { words: [a, b, c, d, e, f, g, h], b_xor_c } = $state;
        let (new_a, new_e, a_xor_b): ($word, $word, $word);
        asm!(
            instruction!($size, andn choice, e, g),
            instruction!($size, rorx part, e; $e2),
            instruction!($size, rorx sigma, e; $e1),
            instruction!($size, add h, choice),
            instruction!($size, mov a_xor_b, a),
            instruction!($size, mov choice, f),
            instruction!($size, xor sigma, part),
            instruction!($size, rorx part, e; $e3),
            instruction!($size, xor a_xor_b, b),
            instruction!($size, and choice, e),
            instruction!($size, and majority, a_xor_b),
            instruction!($size, add h, choice),
            instruction!($size, xor sigma, part),
            instruction!($size, add h, sigma),
            instruction!($size, rorx part, a; $a2),
            instruction!($size, xor majority, b),
            instruction!($size, rorx sigma, a; $a1),
            instruction!($size, xor sigma, part),
            instruction!($size, rorx part, a; $a3),
            instruction!($size, xor sigma, part),
            instruction!($size, add d, h),
            instruction!($size, add h, majority),
            instruction!($size, add h, sigma),
            a = in(reg) narrow(a), b = in(reg) narrow(b), d = inout(reg) narrow(d) => new_e,
            e = in(reg) narrow(e), f = in(reg) narrow(f), g = in(reg) narrow(g), h = inout(reg) narrow(h) => new_a,
            majority = inout(reg) narrow(b_xor_c) => _, a_xor_b = out(reg) a_xor_b,
            choice = out(reg) _, sigma = out(reg) _, part = out(reg) _,
            options(pure, nomem, nostack),
        );
        let word = |word: $word| W::truncate(word.into());
        Sha2State { words: [word(new_a), a, b, c, word(new_e), e, f, g], b_xor_c: word(a_xor_b) }
    }};
}

/// The round's input must have been added to the last word.
///
/// # Safety
/// The CPU must have BMI1 and BMI2.
#[inline(always)]
pub unsafe fn sha2_round<W: Word>(state: Sha2State<W>) -> Sha2State<W> {
    // SAFETY: the caller vouches for the instructions, which touch only their operands.
    unsafe {
        match W::BYTES {
            4 => round!(state, u32, "e", [2, 13, 22], [6, 11, 25]),
            _ => round!(state, u64, "r", [28, 34, 39], [14, 18, 41]),
        }
    }
}
