//! How much memory and work a stranger's file may ask for, and how short a key may be.

/// The most bytes that a detached signature may have.
pub const LONGEST_SIGNATURE: u64 = 1 << 20;

/// The most bytes that one file of keys may have.
pub const LONGEST_KEYS: u64 = 64 << 20;

/// The most bytes that a list may have if it holds its own signature.
pub const LONGEST_ENVELOPE: u64 = 16 << 20;

/// The most signatures by known keys that are tried in one file, as each may have to hash all of the data.
pub const MOST_TRIES: usize = 16;

/// The fewest bits that an RSA or DSA key may have.
pub const FEWEST_KEY_BITS: usize = 2048;
