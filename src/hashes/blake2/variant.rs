//! The two sizes of word.

/// Chooses BLAKE2b: 64-bit words, and digests and keys of up to 64 bytes.
#[derive(Debug, Clone, Copy)]
pub enum B {}

/// Chooses BLAKE2s: 32-bit words, and digests and keys of up to 32 bytes.
#[derive(Debug, Clone, Copy)]
pub enum S {}

/// [`B`] or [`S`].
pub trait Variant: sealed::HasWord + Copy + Send + Sync + 'static {
    /// The longest digest, and the longest key, in bytes.
    const MAX_LEN: usize;
}

impl Variant for B {
    const MAX_LEN: usize = 64;
}

impl Variant for S {
    const MAX_LEN: usize = 32;
}

mod sealed {
    pub trait HasWord {
        type Word: crate::kernel::blake2::Blake2Word;
    }

    impl HasWord for super::B {
        type Word = u64;
    }

    impl HasWord for super::S {
        type Word = u32;
    }
}

pub(super) type NodeJob<'a, V> =
    crate::kernel::Job<'a, crate::kernel::blake2::Position<<V as sealed::HasWord>::Word>>;
