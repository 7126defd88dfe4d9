//! The instruction sets of AArch64.

mod neon;
mod neon_twice;
mod sve2;

pub use neon::Neon;
pub use neon_twice::NeonTwice;
pub use sve2::Sve2;
