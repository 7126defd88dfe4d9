//! The algorithms of other people's lists. They come from the RustCrypto crates.

use sha2::Digest as _;

use super::algorithm::Algorithm;
use super::sum::Sum;

macro_rules! others {
    ($($name:ident($hasher:ty)),*) => {
        #[derive(Clone)]
        pub enum Other {
            $($name($hasher),)*
        }

        impl Other {
            pub fn new(algorithm: Algorithm) -> Option<Self> {
                match algorithm {
                    $(Algorithm::$name => Some(Self::$name(Default::default())),)*
                    _ => None,
                }
            }

            pub fn update(&mut self, input: &[u8]) {
                match self { $(Self::$name(hasher) => hasher.update(input),)* }
            }

            pub fn finish(&self) -> Sum {
                match self { $(Self::$name(hasher) => Sum::of_bytes(&hasher.clone().finalize()),)* }
            }
        }
    };
}

others! {
    Sha224(sha2::Sha224), Sha256(sha2::Sha256), Sha384(sha2::Sha384), Sha512(sha2::Sha512),
    Sha1(sha1::Sha1), Md5(md5::Md5)
}
