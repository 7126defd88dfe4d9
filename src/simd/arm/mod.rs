//! The instruction sets of AArch64.

#[cfg(feature = "other-algorithms")]
mod bitwise;
mod neon;
mod sve2;

pub use neon::Neon;
pub use sve2::Sve2;
