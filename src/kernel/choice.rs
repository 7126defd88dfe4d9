//! The choice of back end, made once and only after a known-answer test.

use super::backend::Backend;
use super::known_answers;
use crate::simd::Cpu;

impl Backend {
    /// The back end that hashers use unless told otherwise: the widest that gives the known answers.
    ///
    /// Some kernels win on one core and lose on the next. Of those, this one times both on the first long
    /// work that the process has, and from then on runs the faster.
    #[inline]
    pub fn best() -> Self {
        cfg_select! {
            feature = "std" => {
                use super::race::Races;
                static RACES: Races = Races::new(|rival| Backend::fixed(rival).gives_known_answers());
                static BEST: std::sync::OnceLock<Cpu> = std::sync::OnceLock::new();
                let first_sound = || Self::available().find(|backend| backend.gives_known_answers());
                Self::fixed(*BEST.get_or_init(|| first_sound().map_or(Cpu::PORTABLE, Self::cpu))).racing(&RACES)
            }
            _ => Self::fixed(Cpu::PORTABLE),
        }
    }

    /// Runs a compression at each of the back end's widths, with words of 32 and of 64 bits.
    /// It takes a few microseconds.
    pub fn gives_known_answers(self) -> bool {
        known_answers::hold_on(Self::fixed(self.cpu()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_gives_the_known_answers_and_the_widest_is_chosen() {
        for backend in Backend::available() {
            assert!(backend.gives_known_answers(), "{backend:?}");
        }
        assert_eq!(Backend::available().next(), Some(Backend::best()));
    }

    /// The kernels take turns in the middle of each of these.
    #[test]
    fn a_change_of_kernel_changes_no_digest() {
        use super::super::race::Races;
        use crate::hashes::{blake, blake2, blake3};
        let input: Vec<u8> = (0..700_001).map(|index| (index % 251) as u8).collect();
        let digests = |backend| {
            let (mut three, mut output) =
                (blake3::Hasher::with_mode(blake3::Mode::plain().with_backend(backend)), vec![0; 600_000]);
            input.chunks(32 << 10).chain(input.chunks(1 << 10)).for_each(|piece| _ = three.update(piece));
            let mut reader = three.finalize_xof();
            // The counter's low word carries half way.
            reader.set_position((64 << 32) - 300_000);
            output.chunks_mut(20_000).for_each(|piece| reader.fill(piece));
            let (b, s) = (
                blake2::Params::<blake2::B>::new().with_backend(backend),
                blake2::Params::<blake2::S>::new().with_backend(backend),
            );
            let mut all = vec![b.hash(&input), s.hash(&input)];
            let many: Vec<_> = (0..2400).map(|start| &input[start..][..1000 + start / 8]).collect();
            all.extend(b.hash_many(&many).into_iter().chain(s.hash_many(&many)));
            for size in [blake::Size::Bits256, blake::Size::Bits512] {
                all.push(blake::Hasher::new(size).with_backend(backend).update(&input).finalize());
            }
            (output, all)
        };
        let expected = digests(Backend::fixed(Cpu::PORTABLE));
        for backend in
            Backend::available().filter(|backend| !backend.name().ends_with("x2") && backend.name() != "sha")
        {
            let racing = backend.racing(Box::leak(Box::new(Races::new(|_| true))));
            assert!(digests(racing) == expected, "{backend:?}");
            let cpu = backend.cpu();
            let in_groups = cpu.in_two_groups().map_or(0, |two| if two.lanes::<u32>() > 16 { 3 } else { 4 });
            let races = 5 * cpu.in_ordinary_registers().iter().len() + in_groups;
            assert_eq!(racing.choices().count(), races, "{backend:?}");
        }
        let distrusting = Backend::best().racing(Box::leak(Box::new(Races::new(|_| false))));
        assert!(digests(distrusting) == expected);
        assert!(distrusting.choices().all(|(_, chosen)| chosen == distrusting));
    }

    fn widest_by_the_cpus_features() -> &'static str {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl") {
            return "avx512";
        } else if is_x86_feature_detected!("avx2") {
            return "avx2";
        } else if is_x86_feature_detected!("sse4.1") {
            return "sse41";
        }
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if std::arch::is_aarch64_feature_detected!("sve2") {
            return "sve2";
        } else if std::arch::is_aarch64_feature_detected!("neon") {
            return "neon";
        }
        "portable"
    }

    /// Runs on an emulated CPU name theirs, so that they cannot pass on a fallback. A machine that has
    /// no environment is told when it is compiled.
    #[test]
    fn the_back_end_that_is_expected_is_the_one_that_runs() {
        let (best, named) = (Backend::best().name(), std::env::var("B3SUM_EXPECT_BACKEND").ok());
        match named.as_deref().or(option_env!("B3SUM_EXPECT_BUILT_IN_BACKEND")) {
            Some(expected) => assert_eq!(best, expected),
            None => assert_eq!(best, widest_by_the_cpus_features()),
        }
    }
}
