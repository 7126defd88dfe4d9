//! AVX-512's rows for a few lanes, which take hardly longer than one lane does.

use std::arch::asm;
use std::arch::x86_64::*;
use std::marker::PhantomData;

use super::zmm::{HasAvx512, Zmm};
use crate::simd::register::{Register, word_by_word};
use crate::simd::rows::{Rows, Word};

/// One register that holds a whole row of each lane, lane after lane.
#[derive(Clone, Copy)]
pub struct Abreast<I, W>([Zmm<I>; 1], PhantomData<W>);

impl<I: HasAvx512, W: Word> Abreast<I, W> {
    const ROW_LEN: usize = 4 * W::BYTES;

    #[inline(always)]
    fn new(register: Zmm<I>) -> Self {
        Self([register], PhantomData)
    }

    /// Word `i` of each new row is word `places[i]` of the old. The optimiser finds the instruction.
    #[inline(always)]
    fn shuffle(self, places: [usize; 4]) -> Self {
        let (Zmm(rows, isa), units) = (self.0[0], W::BYTES / 4);
        let mut indices = [[0; 4]; 16];
        for (unit, index) in indices.iter_mut().enumerate() {
            let (lane, place) = (unit / units / 4, unit / units % 4);
            index[0] = ((4 * lane + places[place]) * units + unit % units) as u8;
        }
        let indices = Zmm::load(isa, |piece| &indices.as_flattened()[16 * piece..]);
        // SAFETY: `isa` proves the instruction.
        Self::new(Zmm(unsafe { _mm512_permutexvar_epi32(indices.0, rows) }, isa))
    }

    /// For each word, a row that is full of it.
    #[inline(always)]
    fn spread(self) -> [Self; 4] {
        // Seeing the loads, the optimiser would choose slower shuffles.
        let row = self.opaque();
        [row.shuffle([0; 4]), row.shuffle([1; 4]), row.shuffle([2; 4]), row.shuffle([3; 4])]
    }
}

impl<I: HasAvx512, W: Word> Rows for Abreast<I, W> {
    type Word = W;
    type Isa = I;
    /// Each word fills a row, so that picking takes only blends. Permutations would be fewer, but
    /// on Intel's cores an instruction of three cycles holds up those of one that share its port.
    type Block = [[Self; 4]; 4];
    const LANES: usize = 16 / W::BYTES;

    word_by_word!(W, 0);

    #[inline(always)]
    fn splat(isa: I, words: [W; 4]) -> Self {
        let mut row = [0; 32];
        W::write_all(&words, &mut row);
        Self::load(isa, |_| &row)
    }
    #[inline(always)]
    fn load<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> Self {
        Self::new(Zmm::load(
            isa,
            #[inline(always)]
            |piece| &lane(16 * piece / Self::ROW_LEN)[16 * piece % Self::ROW_LEN..],
        ))
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        let mut rows = [0; 64];
        self.0[0].store(&mut rows, 16);
        for (lane, row) in rows.chunks(Self::ROW_LEN).enumerate() {
            out[lane * stride..][..Self::ROW_LEN].copy_from_slice(row);
        }
    }
    #[inline(always)]
    fn load_block<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> Self::Block {
        let [a, b, c, d] = Self::load_rows(isa, lane);
        [a.spread(), b.spread(), c.spread(), d.spread()]
    }
    #[inline(always)]
    fn pick(_: I, block: &Self::Block, [a, b, c, d]: [usize; 4]) -> Self {
        let block = block.as_flattened();
        // SAFETY: the rows hold a proof of AVX-512.
        Self::new(unsafe { blend::<I, W>([block[a].0[0], block[b].0[0], block[c].0[0], block[d].0[0]]) })
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        self.shuffle([places, (places + 1) % 4, (places + 2) % 4, (places + 3) % 4])
    }
}

/// Takes each word of a row from the register that has its place in the array.
#[target_feature(enable = "avx512f")]
#[inline]
fn blend<I, W: Word>([a, b, c, d]: [Zmm<I>; 4]) -> Zmm<I> {
    // A mask has a bit for each four bytes.
    let (odd_words, high_halves): (u16, u16) =
        if W::BYTES == 4 { (0xaaaa, 0xcccc) } else { (0xcccc, 0xf0f0) };
    // LLVM refuses `_` for a 512-bit output.
    let (blended, _high): (__m512i, __m512i);
    // SAFETY: the assembly touches only its operands. Without `pure` it keeps its place, where the
    // compiler would make all of a block's rows at once, and spill them.
    unsafe {
        asm!(
            "vpblendmd {low}{{{odd_words}}}, {a}, {b}",
            "vpblendmd {high}{{{odd_words}}}, {c}, {d}",
            "vpblendmd {low}{{{high_halves}}}, {low}, {high}",
            a = in(zmm_reg) a.0, b = in(zmm_reg) b.0, c = in(zmm_reg) c.0, d = in(zmm_reg) d.0,
            odd_words = in(kreg) odd_words, high_halves = in(kreg) high_halves,
            low = out(zmm_reg) blended, high = out(zmm_reg) _high,
            options(nomem, nostack, preserves_flags),
        );
    }
    Zmm(blended, a.1)
}
