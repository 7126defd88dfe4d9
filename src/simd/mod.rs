//! Vector arithmetic on a 4×4 state of words, for any number of states at once. Of the hashes it
//! knows only G's steps, so that an instruction set can order or fuse them.
//!
//! An algorithm is a [`Task`] written once over [`Rows`]. [`Cpu::run`] enters one function that has
//! the instruction set enabled, and everything below it must be `#[inline(always)]`: a helper left
//! out of line turns each intrinsic into a call. For that reason no closure holds an intrinsic.
#![allow(unsafe_code)]

// Finding out what the CPU has takes `std`.
#[cfg(all(feature = "std", target_arch = "aarch64", target_endian = "little"))]
mod arm;
mod cpu;
#[cfg(all(
    feature = "std",
    any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))
))]
mod pair;
mod portable;
#[cfg(all(
    feature = "std",
    any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))
))]
mod register;
mod rows;
mod stage;
#[cfg(all(
    feature = "other-algorithms",
    any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little"))
))]
mod vector_words;
#[cfg(feature = "other-algorithms")]
mod words;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod x86;

pub use cpu::Cpu;
pub use rows::{MAX_LANES, Rows, Task, Word};
pub use stage::Stage;
#[cfg(feature = "other-algorithms")]
pub use words::{TwoGroups, WordTask, Words};
#[cfg(all(feature = "other-algorithms", target_arch = "x86_64"))]
pub use {words::Plain, words::Sha2State, x86::sha::ShaInstructions};

/// Asks for the cache line at `offset` from the start of `bytes`, which may lie past their end.
#[inline(always)]
pub fn prefetch(bytes: &[u8], offset: usize) {
    let address = bytes.as_ptr().wrapping_add(offset);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
