//! The choice of back end, made once and only after a known-answer test.

use super::backend::Backend;
use super::known_answers;

impl Backend {
    /// The fastest back end that gives the known answers. Hashers use it unless told otherwise.
    #[inline]
    pub fn best() -> Self {
        cfg_select! {
            feature = "std" => {
                static BEST: std::sync::OnceLock<Backend> = std::sync::OnceLock::new();
                *BEST.get_or_init(|| {
                    Self::available().find(|backend| backend.gives_known_answers()).unwrap_or(Self::PORTABLE)
                })
            }
            _ => Self::PORTABLE,
        }
    }

    /// Runs a compression at each of the back end's widths, with words of 32 and of 64 bits.
    /// It takes a few microseconds.
    pub fn gives_known_answers(self) -> bool {
        known_answers::hold_on(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_gives_the_known_answers_and_the_fastest_is_chosen() {
        for backend in Backend::available() {
            assert!(backend.gives_known_answers(), "{backend:?}");
        }
        assert_eq!(Backend::available().next(), Some(Backend::best()));
    }

    fn fastest_by_the_cpus_features() -> &'static str {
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
            None => assert_eq!(best.replace("neonx2", "neon"), fastest_by_the_cpus_features()),
        }
    }
}
