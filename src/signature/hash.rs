//! The hash of the signed data, taken as it streams past.

use pgp::crypto::hash::HashAlgorithm;
// The trait is RustCrypto's, which `pgp` uses but does not export.
use ssh_key::sha2::digest::DynDigest;

use crate::hashes::blake2::{self, B, Params};
use crate::hashes::others::{Sha256, Sha512};
use crate::kernel::Backend;

pub enum Hasher {
    Sha256(Sha256),
    Sha512(Sha512),
    Blake2b(blake2::Hasher<B>),
    Sha3(Box<dyn DynDigest + Send>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hash {
    /// With the length of its digest in bytes.
    Sha2(usize),
    Sha3(HashAlgorithm),
    Blake2b,
}

impl Hasher {
    pub fn new(hash: Hash) -> Option<Self> {
        Some(match hash {
            Hash::Sha2(len @ ..=32) => Self::Sha256(Sha256::new(len, Backend::best())),
            Hash::Sha2(len) => Self::Sha512(Sha512::new(len, Backend::best())),
            Hash::Sha3(algorithm) => Self::Sha3(algorithm.new_hasher().ok()?),
            Hash::Blake2b => Self::Blake2b(blake2::Hasher::new(&Params::new())),
        })
    }

    pub fn update(&mut self, input: &[u8]) {
        match self {
            Self::Sha256(hasher) => hasher.take(input).compress(),
            Self::Sha512(hasher) => hasher.take(input).compress(),
            Self::Blake2b(hasher) => _ = hasher.update(input),
            Self::Sha3(hasher) => hasher.update(input),
        }
    }

    /// The digest of all the input so far and then `suffix`, which is not kept.
    pub fn digest_with(&self, suffix: &[u8]) -> Vec<u8> {
        match self {
            Self::Sha256(hasher) => {
                let mut hasher = hasher.clone();
                hasher.take(suffix).compress();
                hasher.finalize().as_bytes().into()
            }
            Self::Sha512(hasher) => {
                let mut hasher = hasher.clone();
                hasher.take(suffix).compress();
                hasher.finalize().as_bytes().into()
            }
            Self::Blake2b(hasher) => hasher.clone().update(suffix).finalize().as_bytes().into(),
            Self::Sha3(hasher) => {
                let mut hasher = hasher.box_clone();
                hasher.update(suffix);
                hasher.finalize().into()
            }
        }
    }
}
