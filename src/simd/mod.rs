//! Vector arithmetic on a 4×4 state of words, for any number of states at once. Of the hashes it
//! knows only G's steps, so that an instruction set can order or fuse them.
//!
//! An algorithm is a [`Task`] written once over [`Rows`]. [`Cpu::run`] enters one function that has
//! the instruction set enabled, and everything below it must be `#[inline(always)]`: a helper left
//! out of line turns each intrinsic into a call. For that reason no closure holds an intrinsic.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod abreast;
#[cfg(target_arch = "x86_64")]
mod assembly;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod folded;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon_twice;
mod portable;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod register;
#[cfg(target_arch = "x86_64")]
mod sse41;
mod stage;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod sve2;
mod word;

pub use stage::Stage;
pub use word::Word;

/// The most lanes that any instruction set has.
pub const MAX_LANES: usize = 16;

/// One row (four words) of the state in each of `LANES` independent lanes.
pub trait Rows: Copy {
    type Word: Word;
    /// Proof that the CPU has the instructions. A value of `Self` can only be made from one.
    type Isa: Isa;
    /// Sixteen words of input in each lane.
    type Block;
    const LANES: usize;

    /// The same row in every lane.
    fn splat(isa: Self::Isa, words: [Self::Word; 4]) -> Self;
    /// Reads four little-endian words for each lane.
    fn load<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self;
    /// Writes each lane's four words, little-endian, at `lane * stride`.
    fn store(self, out: &mut [u8], stride: usize);
    /// Reads sixteen little-endian words for each lane.
    fn load_block<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self::Block;
    /// The row made of these four words of the block.
    fn pick(isa: Self::Isa, block: &Self::Block, words: [usize; 4]) -> Self;

    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `(self ^ other) >>> bits`.
    fn xor_rotate(self, other: Self, bits: u32) -> Self;
    /// Word `i` of the result is word `(i + places) % 4` of the row.
    fn shift(self, places: usize) -> Self;
    /// The same value, hidden from the optimiser so that it keeps the order of operations.
    fn opaque(self) -> Self;

    /// `a += b; d = (d ^ a) >>> d_bits; c += d; b = (b ^ c) >>> b_bits`, where an instruction set
    /// has a quicker way than the operations above.
    #[inline(always)]
    fn mix(_rows: [Self; 4], _d_bits: u32, _b_bits: u32) -> Option<[Self; 4]> {
        None
    }

    /// The block that was put on the stage, for the rows that gain by one.
    #[inline(always)]
    fn load_staged(_isa: Self::Isa, _stage: &Stage) -> Option<Self::Block> {
        None
    }

    /// A block as four rows.
    #[inline(always)]
    fn load_rows<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        let row = 4 * Self::Word::BYTES;
        [
            Self::load(
                isa,
                #[inline(always)]
                |i| lane(i),
            ),
            Self::load(
                isa,
                #[inline(always)]
                |i| &lane(i)[row..],
            ),
            Self::load(
                isa,
                #[inline(always)]
                |i| &lane(i)[2 * row..],
            ),
            Self::load(
                isa,
                #[inline(always)]
                |i| &lane(i)[3 * row..],
            ),
        ]
    }

    /// A different row in each lane.
    #[inline(always)]
    fn gather(isa: Self::Isa, lane: impl Fn(usize) -> [Self::Word; 4]) -> Self {
        let mut rows = [[0; 32]; MAX_LANES];
        for (index, row) in rows[..Self::LANES].iter_mut().enumerate() {
            Self::Word::write_all(&lane(index), row);
        }
        Self::load(isa, |lane| &rows[lane])
    }

    /// The inverse of [`Self::gather`].
    #[inline(always)]
    fn scatter(self, mut lane: impl FnMut(usize, [Self::Word; 4])) {
        let mut rows = [[0; 32]; MAX_LANES];
        self.store(rows.as_flattened_mut(), 32);
        for (index, row) in rows[..Self::LANES].iter().enumerate() {
            lane(index, Self::Word::read_all(row));
        }
    }
}

/// Work that is compiled once for each kind of [`Rows`]. `run` must be `#[inline(always)]`.
pub trait Task<W: Word> {
    fn run<R: Rows<Word = W>>(self, isa: R::Isa);
}

/// An instruction set. A value of the type proves that the CPU has it.
pub trait Isa: Copy {
    /// The quickest rows for a single lane of each word size.
    type Single32: Rows<Word = u32, Isa = Self>;
    type Single64: Rows<Word = u64, Isa = Self>;
    /// Rows for work that would leave most of the widest ones empty. Most sets have one such kind.
    type Narrowest<W: Word>: Rows<Word = W, Isa = Self>;
    type Narrow<W: Word>: Rows<Word = W, Isa = Self>;
    type Wide<W: Word>: Rows<Word = W, Isa = Self>;

    /// Runs the task with this instruction set enabled.
    fn enter<R: Rows<Isa = Self>>(self, task: impl Task<R::Word>);
}

/// An instruction set that this CPU has, chosen at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cpu {
    Portable(portable::Portable),
    #[cfg(target_arch = "x86_64")]
    Sse41(sse41::Sse41),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(neon::Neon),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    NeonTwice(neon_twice::NeonTwice),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Sve2(sve2::Sve2),
}

macro_rules! with_isa {
    ($cpu:expr, $isa:ident => $body:expr) => {
        match $cpu {
            Cpu::Portable($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            Cpu::Sse41($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512($isa) => $body,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Cpu::Neon($isa) => $body,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Cpu::NeonTwice($isa) => $body,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Cpu::Sve2($isa) => $body,
        }
    };
}

impl Cpu {
    pub const PORTABLE: Self = Self::Portable(portable::Portable);

    /// Every instruction set that the CPU has, the fastest first.
    pub fn detect() -> impl Iterator<Item = Self> {
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        let is_wide = neon_twice::NeonTwice::suits_this_core();
        [
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            sse41::Sse41::detect().map(Self::Sse41),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            sve2::Sve2::detect().map(Self::Sve2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            neon_twice::NeonTwice::detect().filter(|_| is_wide).map(Self::NeonTwice),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            neon::Neon::detect().map(Self::Neon),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            neon_twice::NeonTwice::detect().filter(|_| !is_wide).map(Self::NeonTwice),
            Some(Self::PORTABLE),
        ]
        .into_iter()
        .flatten()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Sse41(_) => "sse41",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon(_) => "neon",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::NeonTwice(_) => "neonx2",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Sve2(_) => "sve2",
        }
    }

    /// How many lanes the widest rows have.
    #[inline]
    pub fn lanes<W: Word>(self) -> usize {
        fn widest<I: Isa, W: Word>(_: I) -> usize {
            I::Wide::<W>::LANES
        }
        with_isa!(self, isa => widest::<_, W>(isa))
    }

    pub fn narrowest_lanes<W: Word>(self) -> usize {
        fn narrowest<I: Isa, W: Word>(_: I) -> usize {
            I::Narrowest::<W>::LANES
        }
        with_isa!(self, isa => narrowest::<_, W>(isa))
    }

    /// Runs the task on the narrowest rows that have `lanes` lanes, or else on the widest.
    #[inline]
    pub fn run<W: Word>(self, lanes: usize, task: impl Task<W>) {
        #[inline(always)]
        fn fitting<I: Isa, W: Word>(isa: I, lanes: usize, task: impl Task<W>) {
            if lanes <= I::Narrowest::<W>::LANES {
                isa.enter::<I::Narrowest<W>>(task);
            } else if lanes <= I::Narrow::<W>::LANES {
                isa.enter::<I::Narrow<W>>(task);
            } else {
                isa.enter::<I::Wide<W>>(task);
            }
        }
        with_isa!(self, isa => fitting(isa, lanes, task));
    }

    /// Runs the task on rows of one lane.
    #[inline]
    pub fn run_single<W: Word>(self, task: impl Task<W>) {
        #[inline(always)]
        fn single<I: Isa, W: Word>(isa: I, task: impl Task<W>) {
            isa.enter::<W::Single<I>>(task);
        }
        with_isa!(self, isa => single(isa, task));
    }
}

/// Asks for the cache line at `offset` from the start of `bytes`, which may lie past their end.
#[inline(always)]
pub fn prefetch(bytes: &[u8], offset: usize) {
    let address = bytes.as_ptr().wrapping_add(offset);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Makes the calling function align its frame, so that no spilled vector straddles cache lines.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn align_stack() {
    #[repr(align(64))]
    struct Aligned(#[allow(dead_code)] u8);
    core::hint::black_box(&mut Aligned(0));
}
