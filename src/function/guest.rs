//! The algorithms of other people's lists. They come from the RustCrypto crates.

use sha2::Digest as _;

use super::algorithm::Algorithm;
use super::sum::Sum;

#[derive(Clone)]
pub enum Guest {
    Sha224(sha2::Sha224),
    Sha256(sha2::Sha256),
    Sha384(sha2::Sha384),
    Sha512(sha2::Sha512),
    Sha1(sha1::Sha1),
    Md5(md5::Md5),
}

macro_rules! with_hasher {
    ($guest:expr, $hasher:ident => $action:expr) => {
        match $guest {
            Guest::Sha224($hasher) => $action,
            Guest::Sha256($hasher) => $action,
            Guest::Sha384($hasher) => $action,
            Guest::Sha512($hasher) => $action,
            Guest::Sha1($hasher) => $action,
            Guest::Md5($hasher) => $action,
        }
    };
}

impl Guest {
    pub fn new(algorithm: Algorithm) -> Option<Self> {
        Some(match algorithm {
            Algorithm::Sha224 => Self::Sha224(Default::default()),
            Algorithm::Sha256 => Self::Sha256(Default::default()),
            Algorithm::Sha384 => Self::Sha384(Default::default()),
            Algorithm::Sha512 => Self::Sha512(Default::default()),
            Algorithm::Sha1 => Self::Sha1(Default::default()),
            Algorithm::Md5 => Self::Md5(Default::default()),
            _ => return None,
        })
    }

    pub fn update(&mut self, input: &[u8]) {
        with_hasher!(self, hasher => hasher.update(input));
    }

    pub fn finish(&self) -> Sum {
        with_hasher!(self, hasher => Sum::of_bytes(&hasher.clone().finalize()))
    }
}
