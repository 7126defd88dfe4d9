//! Our hashers under RustCrypto's traits, for crates such as `hmac` and `hkdf`. It needs the
//! `digest` feature.
//!
//! [`blake3::Hasher`] has the traits itself. The others choose their length at run time, so each
//! usual length has a type here. BLAKE2 and BLAKE3 treat their last block differently, which rules
//! out `Hmac` and `Hkdf`: use `SimpleHmac` and `SimpleHkdf`, which give the standard results.
//!
//! ```
//! use hmac::{KeyInit, Mac, SimpleHmac};
//!
//! let mut mac = SimpleHmac::<b3sum::rust_crypto::Blake2s256>::new_from_slice(b"key").unwrap();
//! mac.update(b"The quick brown fox jumps over the lazy dog");
//! assert_eq!(mac.finalize().into_bytes()[..4], [0xf9, 0x32, 0x15, 0xbb]);
//!
//! let mut key = [0; 42];
//! hkdf::SimpleHkdf::<b3sum::blake3::Hasher>::new(None, b"secret").expand(b"purpose", &mut key).unwrap();
//! ```

use ::digest::common::BlockSizeUser;
use ::digest::consts::{U28, U32, U48, U64, U128};
use ::digest::{
    ExtendableOutput, FixedOutput, FixedOutputReset, HashMarker, Output, OutputSizeUser, Reset, Update,
    XofReader,
};

use crate::hashes::blake::{self, Size};
use crate::hashes::blake2::{self, B, Params, S};
use crate::hashes::blake3;

/// The traits that follow from a type's own `update`, `finalize` and `reset`.
macro_rules! fixed_output {
    ($type:ty, $output:ty, $block:ty, $this:ident => $hasher:expr, $reset:expr) => {
        impl HashMarker for $type {}

        impl OutputSizeUser for $type {
            type OutputSize = $output;
        }

        impl BlockSizeUser for $type {
            type BlockSize = $block;
        }

        impl Update for $type {
            fn update(&mut self, input: &[u8]) {
                let $this = self;
                $hasher.update(input);
            }
        }

        impl Reset for $type {
            fn reset(&mut self) {
                let $this = self;
                $reset;
            }
        }

        impl FixedOutput for $type {
            fn finalize_into(mut self, out: &mut Output<Self>) {
                self.finalize_into_reset(out);
            }
        }

        impl FixedOutputReset for $type {
            fn finalize_into_reset(&mut self, out: &mut Output<Self>) {
                let $this = &*self;
                out.copy_from_slice($hasher.finalize().as_bytes());
                Reset::reset(self);
            }
        }
    };
}

macro_rules! wrappers {
    ($($title:literal, $name:ident($inner:ty), $output:ty, $block:ty, $new:expr;)*) => {$(
        #[doc = $title]
        #[derive(Debug, Clone)]
        pub struct $name($inner);

        impl Default for $name {
            fn default() -> Self {
                Self($new)
            }
        }

        fixed_output!($name, $output, $block, this => this.0, *this = Self::default());
    )*};
}

wrappers! {
    "BLAKE2b with 32 bytes of output.", Blake2b256(blake2::Hasher<B>), U32, U128, blake2b(32);
    "BLAKE2b with 64 bytes of output.", Blake2b512(blake2::Hasher<B>), U64, U128, blake2b(64);
    "BLAKE2s with 32 bytes of output.", Blake2s256(blake2::Hasher<S>), U32, U64, blake2::Hasher::new(&Params::new());
    "BLAKE-224.", Blake224(blake::Hasher), U28, U64, blake::Hasher::new(Size::Bits224);
    "BLAKE-256.", Blake256(blake::Hasher), U32, U64, blake::Hasher::new(Size::Bits256);
    "BLAKE-384.", Blake384(blake::Hasher), U48, U128, blake::Hasher::new(Size::Bits384);
    "BLAKE-512.", Blake512(blake::Hasher), U64, U128, blake::Hasher::new(Size::Bits512);
}

fn blake2b(len: usize) -> blake2::Hasher<B> {
    blake2::Hasher::new(&Params::new().digest_len(len).expect("the length is at most 64"))
}

fixed_output!(blake3::Hasher, U32, U64, this => this, this.reset());

impl ExtendableOutput for blake3::Hasher {
    type Reader = blake3::OutputReader;

    fn finalize_xof(self) -> Self::Reader {
        Self::finalize_xof(&self)
    }
}

impl XofReader for blake3::OutputReader {
    fn read(&mut self, out: &mut [u8]) {
        self.fill(out);
    }
}
