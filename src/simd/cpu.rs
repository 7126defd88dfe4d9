//! The instruction sets as values, so that one can be chosen at run time.

use super::portable::Portable;
use super::rows::{Isa, Rows, Task, Word};

macro_rules! instruction_sets {
    ($($variant:ident($isa:ty) = $name:literal,)*) => {
        /// An instruction set that this CPU has.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Cpu {
            $($variant($isa),)*
            Portable(Portable),
        }

        impl Cpu {
            /// Every one that the CPU has, the fastest first.
            pub fn detect() -> impl Iterator<Item = Self> {
                let all = [$(<$isa>::detect().map(|isa| (Self::$variant(isa), isa.suits_this_core())),)* Some((Self::PORTABLE, true))];
                let those_that = move |suit| all.into_iter().flatten().filter(move |set| set.1 == suit).map(|set| set.0);
                those_that(true).chain(those_that(false))
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                    Self::Portable(_) => "portable",
                }
            }

            /// How many lanes the widest rows have.
            #[inline]
            pub fn lanes<W: Word>(self) -> usize {
                match self {
                    $(Self::$variant(_) => <$isa as Isa>::Wide::<W>::LANES,)*
                    Self::Portable(_) => 1,
                }
            }

            #[cfg(feature = "std")]
            pub fn narrowest_lanes<W: Word>(self) -> usize {
                match self {
                    $(Self::$variant(_) => <$isa as Isa>::Narrowest::<W>::LANES,)*
                    Self::Portable(_) => 1,
                }
            }

            /// Runs the task on the narrowest rows that have `lanes` lanes, or else on the widest.
            #[inline]
            pub fn run<W: Word>(self, lanes: usize, task: impl Task<W>) {
                match self {
                    $(Self::$variant(isa) => run_fitting(isa, lanes, task),)*
                    Self::Portable(isa) => run_fitting(isa, lanes, task),
                }
            }

            /// Runs the task on rows of one lane.
            #[inline]
            pub fn run_single<W: Word>(self, task: impl Task<W>) {
                match self {
                    $(Self::$variant(isa) => isa.enter::<W::Single<$isa>>(task),)*
                    Self::Portable(isa) => isa.enter::<W::Single<Portable>>(task),
                }
            }
        }
    };
}

cfg_select! {
    all(feature = "std", target_arch = "x86_64") => {
        use super::x86::{Avx2, Avx512, Sse41};
        instruction_sets! {
            Avx512(Avx512) = "avx512",
            Avx2(Avx2) = "avx2",
            Sse41(Sse41) = "sse41",
        }
    }
    all(feature = "std", target_arch = "aarch64", target_endian = "little") => {
        use super::arm::{Neon, NeonTwice, Sve2};
        instruction_sets! {
            Sve2(Sve2) = "sve2",
            NeonTwice(NeonTwice) = "neonx2",
            Neon(Neon) = "neon",
        }
    }
    _ => {
        instruction_sets! {}
    }
}

impl Cpu {
    pub const PORTABLE: Self = Self::Portable(Portable);
}

#[inline(always)]
fn run_fitting<I: Isa, W: Word>(isa: I, lanes: usize, task: impl Task<W>) {
    if lanes <= I::Narrowest::<W>::LANES {
        isa.enter::<I::Narrowest<W>>(task);
    } else if lanes <= I::Narrow::<W>::LANES {
        isa.enter::<I::Narrow<W>>(task);
    } else {
        isa.enter::<I::Wide<W>>(task);
    }
}
