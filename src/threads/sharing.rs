//! Sharing work and descriptors out among threads. It is all arithmetic, so any machine can be modelled.

/// Descriptors left for the standard handles, a list, an output and a folder being walked.
const RESERVED_DESCRIPTORS: usize = 10;
/// A thread that reads small files holds one of them open, and its folder.
const DESCRIPTORS_PER_THREAD: usize = 2;
/// The C library reserves up to 128 MiB for a thread's heap. Under a limit, that starves the rest.
const ADDRESS_SPACE_PER_THREAD: u64 = 192 << 20;

/// Runs of names start short, so that a few files still spread over the threads, and grow to the longest.
const FIRST_RUN_LEN: usize = 32;
const RUN_GROWTH: usize = 32;
pub const LONGEST_RUN_LEN: usize = 256;

/// From this size on, a file that can be split is given all the threads, however many others wait.
pub const ALL_THREADS_LEN: u64 = 32 << 20;
/// A smaller share of a file does not repay waking a thread.
const LEN_PER_THREAD: u64 = 512 << 10;

/// What the process may use.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub open_files: usize,
    pub address_space: u64,
}

impl Limits {
    pub fn most_threads(self) -> usize {
        let by_memory = usize::try_from(self.address_space / ADDRESS_SPACE_PER_THREAD).unwrap_or(usize::MAX);
        (self.open_files.saturating_sub(RESERVED_DESCRIPTORS) / DESCRIPTORS_PER_THREAD).min(by_memory)
    }

    /// How many files each of so many workers may hold open, beside `threads` that read small files.
    pub fn files_for_each(self, workers: usize, threads: usize) -> usize {
        (self.open_files.saturating_sub(RESERVED_DESCRIPTORS + DESCRIPTORS_PER_THREAD * threads) / workers)
            .max(1)
    }
}

/// How many names the next run gets, after so many others. It grows only once each thread has had one.
pub fn run_len(earlier_runs: usize, threads: usize) -> usize {
    let rounds = (earlier_runs / threads).min(LONGEST_RUN_LEN);
    (FIRST_RUN_LEN + RUN_GROWTH * rounds).min(LONGEST_RUN_LEN)
}

/// How many of so many files to be restored a thread takes at a time: few enough that all threads finish together.
pub fn files_in_a_share(files: usize, threads: usize) -> usize {
    (files / (8 * threads)).max(1)
}

/// Whether a file that can be split is better off on one thread, as enough others are being worked on to fill the rest.
pub fn takes_one_thread(len: u64, files_at_once: usize, threads: usize) -> bool {
    len < ALL_THREADS_LEN && 2 * files_at_once > threads_for_one_file(len, threads)
}

pub fn threads_for_one_file(len: u64, threads: usize) -> usize {
    (len / LEN_PER_THREAD).clamp(1, threads as u64) as usize
}

/// Models of machines with 2 to 128 cores.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::raised_open_file_limit;

    const CORES: [usize; 8] = [2, 3, 4, 8, 16, 32, 64, 128];
    /// Those of MD5 on AVX-512, in two groups.
    const MOST_LANES: usize = 32;

    fn limits(open_files: usize) -> Limits {
        Limits { open_files, address_space: u64::MAX }
    }

    #[test]
    fn the_descriptors_are_all_shared_out_and_never_exceeded() {
        for (cores, open_files) in CORES.into_iter().flat_map(|cores| [(cores, 256), (cores, 1024)]) {
            let threads = cores.min(limits(open_files).most_threads());
            let each = limits(open_files).files_for_each(threads, threads);
            let used = RESERVED_DESCRIPTORS + threads * (DESCRIPTORS_PER_THREAD + each);
            assert!(
                used + threads > open_files && (used <= open_files || each == 1),
                "{cores}, {open_files}"
            );
        }
    }

    /// macOS starts with a soft limit of 256 and no hard one. Linux has 1,024 and 4,096, which systemd raises.
    #[test]
    fn lanes_are_full_and_every_core_has_a_thread_under_the_usual_limits() {
        for (soft, hard) in [(256, None), (256, Some(4096)), (1024, Some(4096)), (1024, Some(524_288))] {
            let limits = limits(raised_open_file_limit(soft, hard) as usize);
            for cores in CORES {
                // Each lane holds a file open, and 128 cores have 4,096 lanes.
                let lacking = if (cores, hard) == (128, Some(4096)) { 3 } else { 0 };
                assert!(limits.files_for_each(cores, cores) + lacking >= MOST_LANES, "{cores}, {hard:?}");
                assert!(limits.most_threads() >= 3 * cores);
            }
        }
    }

    #[test]
    fn a_restore_has_a_share_for_every_core() {
        for (cores, files) in CORES.into_iter().flat_map(|cores| (2..=1024).map(move |files| (cores, files)))
        {
            assert!(files / files_in_a_share(files, cores) >= files.min(8 * cores));
        }
    }

    #[test]
    fn a_few_names_reach_every_core_and_many_come_in_long_runs() {
        for cores in CORES {
            let lens = (0..).map(|earlier| run_len(earlier, cores));
            assert!(lens.clone().take(cores).sum::<usize>() <= FIRST_RUN_LEN * cores);
            assert!(lens.take_while(|&len| len < LONGEST_RUN_LEN).sum::<usize>() < 1000 * cores);
        }
    }

    #[test]
    fn however_many_large_files_there_are_half_the_cores_have_work() {
        for (cores, files) in CORES.into_iter().flat_map(|cores| (2..300).map(move |files| (cores, files))) {
            for len in [2 << 20, 8 << 20, 30 << 20, 1 << 30] {
                let in_one_file = threads_for_one_file(len, usize::MAX);
                let busy = if takes_one_thread(len, files, cores) { files } else { in_one_file };
                assert!(2 * busy >= cores.min(files.max(in_one_file)), "{files} of {len} on {cores}");
            }
        }
    }
}
