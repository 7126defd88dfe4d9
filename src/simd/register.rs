//! What all the vector instruction sets share: how one is declared, its register, and a way to lay rows out in those.

use std::marker::PhantomData;

use super::rows::{Isa, Rows, Word};
use super::stage::Stage;

/// Defines the proof of some features, with its check and its way in. The braces hold its rows.
macro_rules! declare_set {
    ($name:ident needs $($feature:tt),+ by $is_detected:ident { $($rows:tt)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name(());

        impl $name {
            pub fn detect() -> Option<Self> {
                ($(std::arch::$is_detected!($feature))&&+).then_some(Self(()))
            }
        }

        impl Isa for $name {
            $($rows)*

            #[inline(always)]
            fn enter<R: Rows<Isa = Self>>(self, task: impl Task<R::Word>) {
                $(#[target_feature(enable = $feature)])+
                #[inline(never)]
                fn enabled<R: Rows>(isa: R::Isa, task: impl Task<R::Word>) {
                    $crate::simd::register::align_stack();
                    task.run::<R>(isa);
                }
                // SAFETY: `self` exists only where `detect` found the features.
                unsafe { enabled::<R>(self, task) }
            }
        }
    };
}
pub(super) use declare_set;

/// Makes the calling function align its frame, so that no spilled vector straddles cache lines.
/// Arm's vectors are no wider than its stack's alignment.
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code, reason = "only its place matters")] u8);
    if cfg!(target_arch = "x86_64") {
        core::hint::black_box(&mut Aligned(0));
    }
}

/// A vector register, seen as 16-byte pieces that each hold whole words.
pub trait Register: Copy {
    type Isa: Isa;
    const PIECES: usize;

    fn splat<W: Word>(isa: Self::Isa, word: W) -> Self;
    /// Reads 16 bytes for each piece.
    fn load<'a>(isa: Self::Isa, piece: impl Fn(usize) -> &'a [u8]) -> Self;
    /// Writes each piece at `piece * stride`.
    fn store(self, out: &mut [u8], stride: usize);
    fn add<W: Word>(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn rotate_right<W: Word>(self, bits: u32) -> Self;
    /// Within each piece, interleaves the words of the low halves, and those of the high halves.
    fn zip<W: Word>(self, other: Self) -> [Self; 2];
    fn opaque(self) -> Self;

    #[inline(always)]
    fn xor_rotate<W: Word>(self, other: Self, bits: u32) -> Self {
        self.xor(other).rotate_right::<W>(bits)
    }

    /// Reads four pieces at once, if that is how many it has.
    #[inline(always)]
    fn load_whole(_isa: Self::Isa, _pieces: &[[u8; 16]; 4]) -> Option<Self> {
        None
    }

    /// Writes the registers' pieces of one number side by side, at `piece * stride`.
    #[inline(always)]
    fn store_side_by_side<const N: usize>(registers: [Self; N], out: &mut [u8], stride: usize) {
        for (index, register) in registers.into_iter().enumerate() {
            register.store(&mut out[16 * index..], stride);
        }
    }

    /// See [`Rows::mix`].
    #[inline(always)]
    fn mix<W: Word>(_rows: [[Self; 4]; 4], _d_bits: u32, _b_bits: u32) -> Option<[[Self; 4]; 4]> {
        None
    }
}

/// The methods of [`Rows`] that treat every word alike, for rows that are these registers and a marker.
macro_rules! word_by_word {
    ($word:ty, $($register:literal)*) => {
        #[inline(always)]
        fn add(self, other: Self) -> Self {
            Self([$(self.0[$register].add::<$word>(other.0[$register])),*], PhantomData)
        }
        #[inline(always)]
        fn xor(self, other: Self) -> Self {
            Self([$(self.0[$register].xor(other.0[$register])),*], PhantomData)
        }
        #[inline(always)]
        fn xor_rotate(self, other: Self, bits: u32) -> Self {
            Self([$(self.0[$register].xor_rotate::<$word>(other.0[$register], bits)),*], PhantomData)
        }
        #[inline(always)]
        fn opaque(self) -> Self {
            Self([$(self.0[$register].opaque()),*], PhantomData)
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use word_by_word;

/// Maps the sixteen registers of a state. A closure could be left out of line.
macro_rules! each_register {
    ($x:ident in $rows:expr => $body:expr) => {
        each_register!($x in $rows => $body; 0 1 2 3)
    };
    ($x:ident in $rows:expr => $body:expr; $($row:literal)*) => {
        [$({
            let [a, b, c, d] = $rows[$row];
            [{ let $x = a; $body }, { let $x = b; $body }, { let $x = c; $body }, { let $x = d; $body }]
        }),*]
    };
}
pub(super) use each_register;

/// The byte shuffle that rotates each word of two pieces right by `bits`, a multiple of 8.
#[inline(always)]
pub fn rotation_shuffle<W: Word>(bits: u32) -> &'static [u8; 32] {
    const fn table(word: usize) -> [[u8; 32]; 8] {
        let mut table = [[0; 32]; 8];
        let mut entry = 0;
        while entry < 8 * 32 {
            let (bytes, i) = (entry / 32, entry % 16);
            table[bytes][entry % 32] = (i - i % word + (i + bytes) % word) as u8;
            entry += 1;
        }
        table
    }
    #[repr(align(32))]
    struct Aligned([[u8; 32]; 8]);
    &(const { &Aligned(table(W::BYTES)) }).0[bits as usize / 8]
}

/// A row as four registers, each holding one word of every lane. Shifting a row and picking
/// message words then cost nothing, and the price is a transposition on the way in and out.
#[derive(Clone, Copy)]
pub struct Transposed<V, W>(pub(super) [V; 4], PhantomData<W>);

macro_rules! each_word {
    ($i:ident => $register:expr) => {
        each_word!($i => $register; 0 1 2 3)
    };
    ($i:ident => $register:expr; $($index:literal)*) => {
        Self([$({ let $i = $index; $register }),*], PhantomData)
    };
}

impl<V: Register, W: Word> Transposed<V, W> {
    const WORDS_IN_PIECE: usize = 16 / W::BYTES;

    /// Turns lanes into words within each piece. It is its own inverse.
    #[inline(always)]
    fn transpose(self) -> Self {
        let [a, b, c, d] = self.0;
        let ([a, b], [c, d]) = (a.zip::<W>(b), c.zip::<W>(d));
        if W::BYTES == 8 {
            return Self([a, b, c, d], PhantomData);
        }
        let ([a, c], [b, d]) = (a.zip::<u64>(c), b.zip::<u64>(d));
        Self([a, c, b, d], PhantomData)
    }

    /// The lane, and the offset in its row, that the first piece of register `i` holds
    /// before transposition.
    #[inline(always)]
    fn origin(i: usize) -> (usize, usize) {
        (i % Self::WORDS_IN_PIECE, i / Self::WORDS_IN_PIECE * 16)
    }
}

impl<V: Register, W: Word> Rows for Transposed<V, W> {
    type Word = W;
    type Isa = V::Isa;
    type Block = [Self; 4];
    const LANES: usize = V::PIECES * Self::WORDS_IN_PIECE;

    word_by_word!(W, 0 1 2 3);

    #[inline(always)]
    fn splat(isa: V::Isa, words: [W; 4]) -> Self {
        each_word!(i => V::splat(isa, words[i]))
    }
    #[inline(always)]
    fn load<'a>(isa: V::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self {
        each_word!(i => {
            let (first, offset) = Self::origin(i);
            V::load(isa, #[inline(always)] |piece| &lane(first + piece * Self::WORDS_IN_PIECE)[offset..])
        })
        .transpose()
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        for (i, register) in self.transpose().0.into_iter().enumerate() {
            let (first, offset) = Self::origin(i);
            register.store(&mut out[first * stride + offset..], stride * Self::WORDS_IN_PIECE);
        }
    }
    #[inline(always)]
    fn store_lanes<const ROWS: usize>(mut rows: [Self; ROWS], out: &mut [u8]) {
        const { assert!(W::BYTES == 4, "a row of one lane must be one piece") };
        for row in &mut rows {
            *row = row.transpose();
        }
        for lane in 0..4 {
            let mut registers = [rows[0].0[lane]; ROWS];
            for (register, row) in registers.iter_mut().zip(&rows) {
                *register = row.0[lane];
            }
            V::store_side_by_side(registers, &mut out[lane * 16 * ROWS..], 64 * ROWS);
        }
    }
    #[inline(always)]
    fn load_block<'a>(isa: V::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        Self::load_rows(isa, lane)
    }
    #[inline(always)]
    fn load_staged(isa: V::Isa, Stage([a, b, c, d]): &Stage) -> Option<[Self; 4]> {
        Some([
            each_word!(i => V::load_whole(isa, &a[i])?).transpose(),
            each_word!(i => V::load_whole(isa, &b[i])?).transpose(),
            each_word!(i => V::load_whole(isa, &c[i])?).transpose(),
            each_word!(i => V::load_whole(isa, &d[i])?).transpose(),
        ])
    }
    #[inline(always)]
    fn pick(_: V::Isa, block: &[Self; 4], words: [usize; 4]) -> Self {
        each_word!(i => block[words[i] / 4].0[words[i] % 4])
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        each_word!(i => self.0[(i + places) % 4])
    }
    #[inline(always)]
    fn mix([a, b, c, d]: [Self; 4], d_bits: u32, b_bits: u32) -> Option<[Self; 4]> {
        let [a, b, c, d] = V::mix::<W>([a.0, b.0, c.0, d.0], d_bits, b_bits)?;
        Some([Self(a, PhantomData), Self(b, PhantomData), Self(c, PhantomData), Self(d, PhantomData)])
    }
}
