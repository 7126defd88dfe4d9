//! The limits that the process runs under.

use std::io;

pub fn is_out_of_descriptors(_error: &io::Error) -> bool {
    #[cfg(unix)]
    return matches!(_error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE));
    #[cfg(windows)]
    return false;
}

pub fn open_file_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(windows)]
    return None;
}

/// The soft limit that the programs give themselves.
#[cfg_attr(windows, allow(dead_code))]
pub fn raised_open_file_limit(soft: u64, hard: Option<u64>) -> u64 {
    // macOS refuses more, whatever its hard limit says.
    const ENOUGH: u64 = 10240;
    soft.max(hard.map_or(ENOUGH, |hard| hard.min(ENOUGH)))
}

pub fn address_space_limit() -> Option<u64> {
    #[cfg(all(unix, not(target_os = "openbsd")))]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(any(windows, target_os = "openbsd"))]
    return None;
}
