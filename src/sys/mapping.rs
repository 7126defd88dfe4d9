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
        /// Odd while `start` and `len` describe a window. They change only while it is even.
        generation: AtomicUsize,
        start: AtomicUsize,
        len: AtomicUsize,
        faulted: AtomicBool,
    }

    impl Slot {
        const fn new() -> Self {
            Self {
                taken: AtomicBool::new(false),
                generation: AtomicUsize::new(0),
                start: AtomicUsize::new(0),
                len: AtomicUsize::new(0),
                faulted: AtomicBool::new(false),
            }
        }

        /// Makes the slot cover these addresses, unless it is taken.
        fn claim(&self, addresses: &Range<usize>) -> bool {
            if self.taken.swap(true, SeqCst) {
                return false;
            }
            self.faulted.store(false, SeqCst);
            self.start.store(addresses.start, SeqCst);
            self.len.store(addresses.len(), SeqCst);
            self.generation.fetch_add(1, SeqCst);
            true
        }

        fn release(&self) {
            self.generation.fetch_add(1, SeqCst);
            self.taken.store(false, SeqCst);
        }

        /// What the slot covers. One that changes hands meanwhile could give the start of one
        /// window and the length of another, so it covers nothing. It cannot be the faulting
        /// thread's, which has borrowed its window.
        fn addresses(&self) -> Option<Range<usize>> {
            let generation = self.generation.load(SeqCst);
            let start = self.start.load(SeqCst);
            let len = self.len.load(SeqCst);
            let is_steady = generation % 2 == 1 && self.generation.load(SeqCst) == generation;
            is_steady.then(|| start..start + len)
        }
    }

    static SLOTS: [Slot; 256] = [const { Slot::new() }; 256];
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
            let first = map.as_ptr().addr();
            let addresses = first - first % rustix::param::page_size()..first + len;
            let slot = SLOTS.iter().find(|slot| slot.claim(&addresses))?;
            Some(Self { map, slot })
        }

        /// Lends out some of the bytes. Returns false if any of the window was unreadable, and zeros
        /// may have stood in.
        pub fn read(&self, range: Range<usize>, consume: impl FnOnce(&[u8])) -> bool {
            unblock_sigbus();
            consume(&self.map[range]);
            !self.slot.faulted.load(SeqCst)
        }

        /// Drops these pages from our resident set.
        pub fn release(&self, range: Range<usize>) {
            // SAFETY: the mapping is read-only, so the pages come back the same if touched again.
            let _ = unsafe {
                self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, range.start, range.len())
            };
        }
    }

    impl Drop for Window {
        fn drop(&mut self) {
            self.slot.release();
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
        if !replace_with_zeros(&SLOTS, address) {
            pass_on(signal, info, context);
        }
    }

    /// Maps zeros over the window that holds `address`. Returns false if none does, or that fails.
    fn replace_with_zeros(slots: &[Slot], address: usize) -> bool {
        for slot in slots {
            let Some(window) = slot.addresses().filter(|window| window.contains(&address)) else { continue };
            slot.faulted.store(true, SeqCst);
            // The interrupted code may be about to read it.
            let errno = errno::errno();
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: the range is our own window, which the faulting thread has borrowed.
            let zeros = unsafe {
                libc::mmap(window.start as *mut c_void, window.len(), libc::PROT_READ, flags, -1, 0)
            };
            errno::set_errno(errno);
            return zeros != libc::MAP_FAILED;
        }
        false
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

        fn file_of_ones() -> File {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&[1; 1 << 18]).unwrap();
            file
        }

        #[test]
        fn a_window_over_a_truncated_file_reads_as_zeros_and_says_so() {
            let file = file_of_ones();
            let window = Window::map(&file, 100, 200_000).unwrap();
            assert!(window.read(0..200_000, |bytes| assert!(bytes.iter().all(|&byte| byte == 1))));
            file.set_len(0).unwrap();
            assert!(!window.read(70_000..200_000, |bytes| assert!(bytes.iter().all(|&byte| byte == 0))));
        }

        /// Only the handler puts zeros in place of the ones, so they show that the signal came.
        #[test]
        fn a_fault_in_a_thread_that_blocks_sigbus_does_not_kill() {
            let file = file_of_ones();
            let window = Window::map(&file, 0, 100).unwrap();
            file.set_len(0).unwrap();
            let reader = std::thread::spawn(move || {
                // SAFETY: the set is initialised before use, and the old mask is not asked for.
                unsafe {
                    let mut set = mem::zeroed();
                    libc::sigemptyset(&mut set);
                    libc::sigaddset(&mut set, libc::SIGBUS);
                    assert_eq!(libc::pthread_sigmask(libc::SIG_BLOCK, &set, ptr::null_mut()), 0);
                }
                window.read(0..100, |bytes| assert_eq!(bytes, [0; 100]))
            });
            assert!(!reader.join().unwrap());
        }

        #[test]
        fn many_windows_are_open_at_once_and_only_the_one_that_faults_is_lost() {
            let (whole, cut) = (file_of_ones(), file_of_ones());
            let others: Vec<_> = (0..100).map(|_| Window::map(&whole, 0, 100).unwrap()).collect();
            let window = Window::map(&cut, 0, 100).unwrap();
            cut.set_len(0).unwrap();
            assert!(!window.read(0..100, |bytes| assert_eq!(bytes, [0; 100])));
            for other in others {
                assert!(other.read(0..100, |bytes| assert_eq!(bytes, [1; 100])));
            }
        }

        #[test]
        fn a_slot_that_changes_hands_never_mixes_two_windows() {
            let (slot, done) = (Slot::new(), AtomicBool::new(false));
            let windows = [1000..1010, 5000..9000];
            let mixed = std::thread::scope(|scope| {
                scope.spawn(|| {
                    for window in windows.iter().cycle().take(4_000_000) {
                        slot.claim(window);
                        slot.release();
                    }
                    done.store(true, SeqCst);
                });
                while !done.load(SeqCst) {
                    if let Some(seen) = slot.addresses().filter(|seen| !windows.contains(seen)) {
                        return Some(seen);
                    }
                }
                None
            });
            assert_eq!(mixed, None);
        }

        #[test]
        fn the_handler_keeps_errno() {
            // No page starts at an odd address, so mapping fails.
            let slots = [Slot::new()];
            slots[0].claim(&(1..2));
            errno::set_errno(errno::Errno(libc::EXDEV));
            assert!(!replace_with_zeros(&slots, 1));
            assert_eq!(errno::errno().0, libc::EXDEV);
            assert!(slots[0].faulted.load(SeqCst));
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

        pub fn release(&self, _: std::ops::Range<usize>) {}

        pub fn read(&self, _: std::ops::Range<usize>, _: impl FnOnce(&[u8])) -> bool {
            match *self {}
        }
    }
}
