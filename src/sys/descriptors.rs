//! A table of descriptors for one thread alone.
//!
//! Threads that share a table take its lock for every open and close, and count references to the file in every
//! other call. With a table of its own a thread does neither, and its descriptors are consecutive, so that one call closes many.

use std::cell::Cell;
use std::fs::File;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// More would save little. A thread with a table of its own also has the whole limit on open files.
const CLOSED_AT_ONCE: u64 = 32;

static ARE_PRIVATE_TABLES_ALLOWED: AtomicBool = AtomicBool::new(false);

thread_local!(static HAS_PRIVATE_TABLE: Cell<bool> = const { Cell::new(false) });

/// Only a program can know that no code of its own, such as its allocator, needs its descriptors on every thread.
#[cfg_attr(windows, allow(dead_code))]
pub(super) fn allow_private_tables() {
    ARE_PRIVATE_TABLES_ALLOWED.store(true, Relaxed);
}

pub(super) fn has_private_table() -> bool {
    HAS_PRIVATE_TABLE.get()
}

/// Leaves the calling thread only the standard handles, where the system lets it. From then on, no open file
/// may pass between this thread and another.
pub fn make_table_private() {
    #[cfg(target_os = "linux")]
    if ARE_PRIVATE_TABLES_ALLOWED.load(Relaxed) {
        // SAFETY: the set is initialised before use. The descriptors are closed only in the thread's new table.
        unsafe {
            // A handler of signals writes to a pipe, which this thread will not have.
            let mut signals = std::mem::zeroed();
            libc::sigfillset(&mut signals);
            libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
            // Containers allow this, though they refuse `unshare`.
            let result = libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_UNSHARE);
            HAS_PRIVATE_TABLE.set(result == 0);
            // Each open file also counts a reference to the credentials. This changes none, but gives the thread a copy.
            libc::prctl(libc::PR_SET_KEEPCAPS, 0 as libc::c_ulong);
        }
    }
}

/// Closes files that were only read, many at once if the thread has a table of its own.
pub struct Closer {
    files: Vec<File>,
    most_files: usize,
}

impl Default for Closer {
    fn default() -> Self {
        let room =
            || super::limits::open_file_limit().map_or(CLOSED_AT_ONCE, |limit| CLOSED_AT_ONCE.min(limit / 4));
        Self { files: Vec::new(), most_files: if has_private_table() { room() as usize } else { 1 } }
    }
}

impl Closer {
    pub fn close(&mut self, file: File) {
        self.files.push(file);
        if self.files.len() >= self.most_files {
            self.close_all();
        }
    }

    fn close_all(&mut self) {
        #[cfg(target_os = "linux")]
        if self.files.len() > 1 {
            use std::os::fd::{AsRawFd, IntoRawFd};
            self.files.sort_unstable_by_key(File::as_raw_fd);
            let numbers = Vec::from_iter(self.files.drain(..).map(File::into_raw_fd));
            for range in numbers.chunk_by(|number, next| number + 1 == *next) {
                // SAFETY: every descriptor in the range is ours alone, and is not used again.
                unsafe { libc::syscall(libc::SYS_close_range, range[0], range[range.len() - 1], 0u32) };
            }
        }
        self.files.clear();
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        self.close_all();
    }
}
