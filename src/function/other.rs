//! The algorithms of other people's lists.

use sha1::{Digest as _, Sha1};

use super::algorithm::Algorithm;
use super::sum::Sum;
use crate::hashes::others::{Md5, Sha256, Sha512};
use crate::hashes::together::Together;
use crate::kernel::Backend;

#[derive(Clone)]
pub enum Other {
    Sha256(Sha256),
    Sha512(Sha512),
    Sha1(Sha1),
    Md5(Md5),
    Crc32(crc32fast::Hasher),
}

impl Other {
    pub fn new(algorithm: Algorithm, backend: Backend) -> Option<Self> {
        let len = algorithm.default_len() as usize;
        Some(match algorithm {
            Algorithm::Sha224 | Algorithm::Sha256 => Self::Sha256(Sha256::new(len, backend)),
            Algorithm::Sha384 | Algorithm::Sha512 => Self::Sha512(Sha512::new(len, backend)),
            Algorithm::Sha1 => Self::Sha1(Sha1::new()),
            Algorithm::Md5 => Self::Md5(Md5::new(backend)),
            Algorithm::Crc32 => Self::Crc32(crc32fast::Hasher::new()),
            _ => return None,
        })
    }

    pub fn update(&mut self, input: &[u8]) {
        match self {
            Self::Sha256(hasher) => hasher.take(input).compress(),
            Self::Sha512(hasher) => hasher.take(input).compress(),
            Self::Sha1(hasher) => hasher.update(input),
            Self::Crc32(hasher) => hasher.update(input),
            Self::Md5(hasher) => hasher.take(input).compress(),
        }
    }

    pub fn update_with<'a>(&'a mut self, input: &'a [u8], others: &mut Together<'a>) {
        match self {
            Self::Sha256(hasher) => others.sha256.push(hasher.take(input)),
            Self::Sha512(hasher) => others.sha512.push(hasher.take(input)),
            Self::Md5(hasher) => others.md5.push(hasher.take(input)),
            alone => alone.update(input),
        }
    }

    pub fn lanes(&self) -> usize {
        match self {
            Self::Sha256(hasher) => hasher.lanes(),
            Self::Sha512(hasher) => hasher.lanes(),
            Self::Md5(hasher) => hasher.lanes(),
            _ => 1,
        }
    }

    pub fn finish(&self) -> Sum {
        match self {
            Self::Sha256(hasher) => Sum::whole(hasher.finalize()),
            Self::Sha512(hasher) => Sum::whole(hasher.finalize()),
            Self::Crc32(hasher) => Sum::of_bytes(&hasher.clone().finalize().to_be_bytes()),
            Self::Sha1(hasher) => Sum::of_bytes(&hasher.clone().finalize()),
            Self::Md5(hasher) => Sum::whole(hasher.finalize()),
        }
    }
}
