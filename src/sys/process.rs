//! A program's start and end, without the parts of Rust's runtime that hide failures.
//!
//! That runtime ignores SIGPIPE, opens `/dev/null` on closed standard handles, and aborts when
//! memory runs out. Going without it also shortens start-up.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{OsString, c_char, c_int};
use std::io::{self, Write};

/// Makes `$run`, a `fn(Vec<OsString>) -> u8`, the entry point of a `#![no_main]` program. `$home` is
/// where that finds [`start`] and [`ExitWhenFull`].
#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($home:path, $run:path) => {
        use $home as home;

        // Loading the shared form of the unwinder would take a twentieth of a short run.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[link(name = "gcc_eh", kind = "static")]
        unsafe extern "C" {}

        #[global_allocator]
        static ALLOCATOR: home::ExitWhenFull = home::ExitWhenFull;

        #[cfg_attr(not(test), unsafe(export_name = "main"))]
        #[cfg_attr(test, allow(dead_code, reason = "the test harness has its own `main`"))]
        extern "C" fn entry_point(
            count: std::ffi::c_int,
            arguments: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            // SAFETY: these are the arguments that the C runtime gave to `main`.
            $run(unsafe { home::start(count, arguments) }).into()
        }
    };
}

/// Keeps large blocks out of the heap, where a long table that has grown or shrunk would leave a hole.
/// Otherwise glibc puts them there from the time that it has freed one.
pub fn map_large_blocks() {
    // SAFETY: it only sets limits, under the allocator's own lock.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}

/// Gives the system the free pages of every thread's heap. What one thread has allocated, no other can use again.
pub fn return_free_memory() {
    // SAFETY: it takes the allocator's own locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Prepares the process, and returns its arguments.
///
/// # Safety
/// The arguments must be those of C's `main`.
#[cfg(unix)]
pub unsafe fn start(count: c_int, arguments: *const *const c_char) -> Vec<OsString> {
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: plain system calls, made before there is a second thread or an open file.
    unsafe {
        // A file size limit then gives a write error like any other.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        for handle in 0..=2 {
            // A file opened later must not land on a closed handle. The stand-in can be neither
            // read nor written, even when reopened as /dev/stdin.
            #[cfg(target_os = "linux")]
            const UNUSABLE: c_int = libc::O_PATH;
            #[cfg(not(target_os = "linux"))]
            const UNUSABLE: c_int = libc::O_RDONLY;
            if libc::fcntl(handle, libc::F_GETFD) == -1 && libc::open(c"/".as_ptr(), UNUSABLE) != handle {
                libc::_exit(1);
            }
        }
    }
    raise_open_file_limit();
    super::descriptors::allow_private_tables();
    // SAFETY: the caller vouches for `count` C strings.
    let argument = |index| unsafe { std::ffi::CStr::from_ptr(*arguments.add(index)) };
    (0..count as usize).map(|index| std::ffi::OsStr::from_bytes(argument(index).to_bytes()).into()).collect()
}

/// Each vector lane of each core reads a file of its own. The soft limit is low only for the sake of `select`.
#[cfg(unix)]
fn raise_open_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    if let Rlimit { current: Some(soft), maximum } = getrlimit(Resource::Nofile)
        && let raised = super::limits::raised_open_file_limit(soft, maximum)
        && raised != soft
    {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum });
    }
}

/// Returns the arguments, with the globs expanded that the shell leaves alone here.
///
/// # Safety
/// None is needed; the signature is that of the Unix version.
#[cfg(windows)]
pub unsafe fn start(_: c_int, _: *const *const c_char) -> Vec<OsString> {
    wild::args_os().collect()
}

/// Ends the process as a write to a closed pipe does, even if SIGPIPE is ignored.
pub fn die_of_closed_pipe() {
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(libc::SIGPIPE);
}

/// Has `clean_up` run on a thread of its own before a signal ends the process. What it returns is
/// held until then. If the thread cannot start, signals act as they did.
#[cfg(unix)]
pub fn before_fatal_signal<T: 'static>(clean_up: fn() -> T) {
    use libc::{
        SIGALRM, SIGHUP, SIGINT, SIGPIPE, SIGPROF, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU,
    };
    let fatal =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF];
    let (ready, wait_until_ready) = std::sync::mpsc::channel::<()>();
    let _ = std::thread::Builder::new().spawn(move || {
        let signals = signal_hook::iterator::Signals::new(fatal.into_iter().filter(|&one| !is_ignored(one)));
        drop(ready);
        if let Ok(mut signals) = signals
            && let Some(signal) = signals.forever().next()
        {
            let _held = clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    let _ = wait_until_ready.recv();
}

#[cfg(windows)]
pub fn before_fatal_signal<T: 'static>(_: fn() -> T) {}

/// As SIGHUP is under `nohup`.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// The system's allocator, but running out of memory is an ordinary failure.
#[derive(Debug)]
pub struct ExitWhenFull;

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        let _ = io::stderr().write_all(b"fatal: out of memory\n");
        #[cfg(unix)]
        // SAFETY: ends the process at once; exit handlers might allocate.
        unsafe {
            libc::_exit(1)
        };
        #[cfg(windows)]
        std::process::exit(1);
    }
    memory
}

// SAFETY: every call is passed to `System` unchanged.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
