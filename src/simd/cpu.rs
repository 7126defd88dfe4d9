//! The instruction sets as values, so that one can be chosen at run time.

use super::portable::Portable;
use super::rows::{Isa, Rows, Task, Word};

/// An instruction set that this CPU has, and the widest rows to use on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cpu {
    set: Set,
    variant: Variant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variant {
    Plain,
    TwoGroups,
    /// SSE4.1, but SHA-256 runs on its own instructions.
    Sha,
}

macro_rules! instruction_sets {
    ($($isa:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Set {
            $($isa($isa),)*
            Portable(Portable),
        }

        /// Evaluates the expression with `$isa` as the proof of the CPU's set.
        macro_rules! with_isa {
            ($cpu:expr, $proof:ident => $action:expr) => {
                match $cpu.set {
                    $(Set::$isa($proof) => $action,)*
                    Set::Portable($proof) => $action,
                }
            };
        }

        impl Cpu {
            /// Every one that the CPU has, the widest sets first.
            pub fn detect() -> impl Iterator<Item = Self> {
                let sets = [$($isa::detect().map(Set::$isa),)* Some(Set::Portable(Portable))].into_iter().flatten();
                let plain = sets.map(|set| Self { set, variant: Variant::Plain });
                plain.flat_map(|cpu| [Some(cpu), cpu.in_two_groups(), cpu.with_sha_instructions()]).flatten()
            }

            pub fn name(self) -> &'static str {
                match (self.set, self.variant) {
                    (_, Variant::Sha) => "sha",
                    $((Set::$isa(_), Variant::Plain) => $name,)*
                    $((Set::$isa(_), Variant::TwoGroups) => concat!($name, "x2"),)*
                    (Set::Portable(_), _) => "portable",
                }
            }
        }
    };
}

cfg_select! {
    all(feature = "std", target_arch = "x86_64") => {
        use super::x86::{Avx2, Avx512, Sse41};
        instruction_sets! { Avx512 = "avx512", Avx2 = "avx2", Sse41 = "sse41", }
    }
    all(feature = "std", target_arch = "aarch64", target_endian = "little") => {
        use super::arm::{Neon, Sve2};
        instruction_sets! { Sve2 = "sve2", Neon = "neon", }
    }
    _ => {
        instruction_sets! {}
    }
}

// It uses `with_isa`, so it must come after that.
#[cfg(feature = "other-algorithms")]
mod on_words;

impl Cpu {
    pub const PORTABLE: Self = Self { set: Set::Portable(Portable), variant: Variant::Plain };

    /// The same with two groups of lanes, if the set has such rows.
    #[inline]
    pub fn in_two_groups(self) -> Option<Self> {
        let [.., wide, twice] = self.widths::<u32>();
        (twice > wide).then_some(Self { variant: Variant::TwoGroups, ..self })
    }

    fn with_sha_instructions(self) -> Option<Self> {
        let has_them = cfg_select! {
            all(feature = "other-algorithms", target_arch = "x86_64") => {
                matches!(self.set, Set::Sse41(_)) && super::x86::sha::ShaInstructions::detect().is_some()
            }
            _ => false,
        };
        has_them.then_some(Self { variant: Variant::Sha, ..self })
    }

    /// The one that keeps a single lane in ordinary registers, if this one does not. Arm's sets all do.
    #[inline]
    pub fn in_ordinary_registers(self) -> Option<Self> {
        (cfg!(target_arch = "x86_64") && self != Self::PORTABLE).then_some(Self::PORTABLE)
    }

    /// How many lanes one group has, and how many the widest rows that the set has.
    #[inline]
    pub fn group_lanes<W: Word>(self) -> [usize; 2] {
        let [_, wide, twice] = self.widths::<W>();
        [wide, twice]
    }

    /// How many lanes the widest rows have.
    #[inline]
    pub fn lanes<W: Word>(self) -> usize {
        let [.., wide, twice] = self.widths::<W>();
        if self.variant == Variant::TwoGroups { twice } else { wide }
    }

    pub fn narrowest_lanes<W: Word>(self) -> usize {
        self.widths::<W>()[0]
    }

    #[inline]
    fn widths<W: Word>(self) -> [usize; 3] {
        fn of<I: Isa, W: Word>(_: I) -> [usize; 3] {
            [I::Narrowest::<W>::LANES, I::Wide::<W>::LANES, I::Twice::<W>::LANES]
        }
        with_isa!(self, isa => of::<_, W>(isa))
    }

    /// Runs the task on the narrowest rows that have `lanes` lanes, or else on the widest.
    #[inline]
    pub fn run<W: Word>(self, lanes: usize, task: impl Task<W>) {
        with_isa!(self, isa => run_fitting(isa, lanes.min(self.lanes::<W>()), task));
    }

    /// Runs the task on one group of the widest rows.
    pub fn run_wide<W: Word>(self, task: impl Task<W>) {
        fn run<I: Isa, W: Word>(isa: I, task: impl Task<W>) {
            isa.enter::<I::Wide<W>>(task);
        }
        with_isa!(self, isa => run(isa, task));
    }

    /// Runs the task on rows of one lane.
    #[inline]
    pub fn run_single<W: Word>(self, task: impl Task<W>) {
        with_isa!(self, isa => run_single(isa, task));
    }
}

#[inline(always)]
fn run_single<I: Isa, W: Word>(isa: I, task: impl Task<W>) {
    isa.enter::<W::Single<I>>(task);
}

#[inline(always)]
fn run_fitting<I: Isa, W: Word>(isa: I, lanes: usize, task: impl Task<W>) {
    if lanes <= I::Narrowest::<W>::LANES {
        isa.enter::<I::Narrowest<W>>(task);
    } else if lanes <= I::Narrow::<W>::LANES {
        isa.enter::<I::Narrow<W>>(task);
    } else if lanes <= I::Wide::<W>::LANES {
        isa.enter::<I::Wide<W>>(task);
    } else {
        isa.enter::<I::Twice<W>>(task);
    }
}
