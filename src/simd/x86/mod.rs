//! The instruction sets of x86-64, their three sizes of register, and the ways that rows lie in those.

mod abreast;
mod assembly;
#[cfg(feature = "other-algorithms")]
mod bitwise;
mod common;
mod folded;
mod sets;
#[cfg(feature = "other-algorithms")]
pub mod sha;
#[cfg(feature = "other-algorithms")]
mod sha2_round;
mod whole_row;
mod xmm;
mod ymm;
mod zmm;

pub use sets::{Avx2, Avx512, Sse41};
