//! The input of many hashers, gathered so that those of one kind can share lanes.

use crate::kernel::{Message, blake, blake2, compress_together};

macro_rules! kinds {
    ($($(#[$gate:meta])? $name:ident: $chain:ty,)*) => {
        /// The hashers that have put input here are right again only after [`Self::compress`].
        #[derive(Default)]
        pub struct Together<'a> {
            $($(#[$gate])? pub $name: Vec<Message<'a, $chain>>,)*
        }

        impl Together<'_> {
            pub fn compress(self) {
                $($(#[$gate])? compress_together(self.$name);)*
            }
        }
    };
}

kinds! {
    blake2b: blake2::Chain<u64>,
    blake2s: blake2::Chain<u32>,
    blake256: blake::Chain<u32>,
    blake512: blake::Chain<u64>,
    #[cfg(feature = "other-algorithms")] sha256: crate::kernel::sha2::Chain<u32>,
    #[cfg(feature = "other-algorithms")] sha512: crate::kernel::sha2::Chain<u64>,
    #[cfg(feature = "other-algorithms")] md5: crate::kernel::md5::Chain,
}
