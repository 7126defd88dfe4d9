//! A mapped part of a file that cannot kill the process.
//!
//! Touching a mapped page raises SIGBUS when the file has shrunk or the disk fails. Our handler
//! then maps zeros over the whole window and sets its flag, and the caller discards what it read.

#[cfg(unix)]
pub use guarded::Window;
#[cfg(not(unix))]
pub use unavailable::Window;

#[cfg(unix)]
mod guarded {
    use std::ffi::{c_int, c_void};
    use std::fs::File;
    use std::ops::Range;
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};
    use std::{mem, ptr};

    use memmap2::{Mmap, MmapOptions, UncheckedAdvice};

    /// Where one window lies, in a form that a signal handler may read.
    struct Slot {
        taken: AtomicBool,
        start: AtomicUsize,
        /// Set last and cleared first: while it is zero, the slot covers nothing.
        len: AtomicUsize,
        faulted: AtomicBool,
    }

    static SLOTS: [Slot; 16] = [const {
        Slot {
            taken: AtomicBool::new(false),
            start: AtomicUsize::new(0),
            len: AtomicUsize::new(0),
            faulted: AtomicBool::new(false),
        }
    }; 16];
    static PREVIOUS_HANDLER: OnceLock<Option<libc::sigaction>> = OnceLock::new();

    pub struct Window {
        map: Mmap,
        slot: &'static Slot,
    }

    impl Window {
        /// Maps part of the file, or returns `None` if it must be read instead.
        /// The first call installs the SIGBUS handler.
        pub fn map(file: &File, offset: u64, len: usize) -> Option<Self> {
            PREVIOUS_HANDLER.get_or_init(install_handler).as_ref()?;
            // SAFETY: another process may change these bytes under us. They are only hashed, as
            // data that no index or branch depends on, and callers discard the result if the
            // file changed. The handler deals with pages that vanish.
            let map = unsafe { MmapOptions::new().offset(offset).len(len).map(file) }.ok()?;
            // What is not yet cached is then read in 2 MiB pieces, however the threads' faults interleave.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            let slot = SLOTS.iter().find(|slot| !slot.taken.swap(true, SeqCst))?;
            let into_page = map.as_ptr().addr() % rustix::param::page_size();
            slot.faulted.store(false, SeqCst);
            slot.start.store(map.as_ptr().addr() - into_page, SeqCst);
            slot.len.store(len + into_page, SeqCst);
            Some(Self { map, slot })
        }

        /// Whether the last page is in memory, which suggests that the rest is. It may say so wrongly.
        pub fn seems_cached(&self) -> bool {
            let (last, mut residency) = (self.map.as_ptr().wrapping_add(self.map.len() - 1), 0);
            let page = last.wrapping_sub(last.addr() % rustix::param::page_size());
            // SAFETY: the page is in our mapping, and one page takes one byte of answer.
            unsafe { libc::mincore(page.cast_mut().cast(), 1, &mut residency) == 0 && residency & 1 == 1 }
        }

        /// Lends out some of the bytes, then drops their pages from our resident set.
        /// Returns false if any of the window was unreadable, and zeros may have stood in.
        pub fn read(&self, range: Range<usize>, consume: impl FnOnce(&[u8])) -> bool {
            unblock_sigbus();

            consume(&self.map[range.clone()]);
            // SAFETY: the mapping is read-only, so the pages come back the same if touched again.
            let _ = unsafe {
                self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len())
            };
            !self.slot.faulted.load(SeqCst)
        }
    }

    impl Drop for Window {
        fn drop(&mut self) {
            self.slot.len.store(0, SeqCst);
            self.slot.taken.store(false, SeqCst);
        }
    }

    fn install_handler() -> Option<libc::sigaction> {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature for SA_SIGINFO.
        unsafe {
            let (mut action, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
            action.sa_sigaction = on_sigbus as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            (libc::sigaction(libc::SIGBUS, &action, &mut previous) == 0).then_some(previous)
        }
    }

    /// A fault while the signal is blocked kills, and a mask is inherited from whoever started us.
    fn unblock_sigbus() {
        // SAFETY: the set is initialised before use, and the old mask is not asked for.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, libc::SIGBUS);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
        }
    }

    extern "C" fn on_sigbus(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the system passes a valid `siginfo_t`.
        let address = unsafe { (*info).si_addr().addr() };
        for slot in &SLOTS {
            let (len, start) = (slot.len.load(SeqCst), slot.start.load(SeqCst));
            if address.wrapping_sub(start) < len {
                slot.faulted.store(true, SeqCst);
                let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
                // SAFETY: the range is our own window, which the faulting thread has borrowed.
                if unsafe { libc::mmap(start as *mut c_void, len, libc::PROT_READ, flags, -1, 0) }
                    != libc::MAP_FAILED
                {
                    return;
                }
            }
        }
        pass_on(signal, info, context);
    }

    /// Gives a signal that is not ours the treatment that it would have had without us.
    fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        type Plain = extern "C" fn(c_int);
        type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        let previous = PREVIOUS_HANDLER.get().copied().flatten();
        // SAFETY: `sa_flags` says which signature the previous handler has, and both `signal`
        // and `raise` may be called from a handler.
        unsafe {
            match previous.map(|action| (action.sa_sigaction, action.sa_flags & libc::SA_SIGINFO)) {
                None | Some((libc::SIG_DFL | libc::SIG_IGN, _)) => {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
                Some((handler, 0)) => mem::transmute::<usize, Plain>(handler)(signal),
                Some((handler, _)) => mem::transmute::<usize, WithInfo>(handler)(signal, info, context),
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use std::io::Write;

        use super::*;

        #[test]
        fn a_window_over_a_truncated_file_reads_as_zeros_and_says_so() {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&[1; 1 << 18]).unwrap();
            let window = Window::map(&file, 100, 200_000).unwrap();
            assert!(window.read(0..200_000, |bytes| assert!(bytes.iter().all(|&byte| byte == 1))));
            file.set_len(0).unwrap();
            assert!(!window.read(70_000..200_000, |bytes| assert!(bytes.iter().all(|&byte| byte == 0))));
        }
    }
}

/// Where a failing page raises an exception that Rust cannot catch, files are always read.
#[cfg(not(unix))]
mod unavailable {
    pub enum Window {}

    impl Window {
        pub fn map(_: &std::fs::File, _: u64, _: usize) -> Option<Self> {
            None
        }

        pub fn seems_cached(&self) -> bool {
            match *self {}
        }

        pub fn read(&self, _: std::ops::Range<usize>, _: impl FnOnce(&[u8])) -> bool {
            match *self {}
        }
    }
}
