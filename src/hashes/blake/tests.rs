//! Every back end against the `blake` crate.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::{cases, lengths, noise, pieces};

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn any_length_and_salt_in_any_pieces(
        (size, bits) in select(&[(Size::Bits224, 224), (Size::Bits256, 256), (Size::Bits384, 384), (Size::Bits512, 512)]),
        salt: [u8; 32],
        len in lengths(8, 50),
        splits in vec(lengths(64, 3), 0..4),
    ) {
        let (input, salt) = (noise(len), &salt[..size.salt_len()]);
        let mut expected = vec![0; bits / 8];
        let mut oracle = ::blake::Blake::new(bits as i32).unwrap();
        oracle.add_salt(salt).unwrap();
        oracle.update(&input);
        oracle.finalise(&mut expected);
        for backend in Backend::available() {
            let mut hasher = Hasher::with_salt(size, salt)?.with_backend(backend);
            for piece in pieces(&input, &splits) {
                hasher.update(piece);
            }
            prop_assert_eq!(hasher.finalize().as_bytes().to_vec(), expected.clone(), "{:?}", backend);
        }
    }
}

#[test]
fn a_salt_must_be_full_length() {
    let error = Hasher::with_salt(Size::Bits512, &[1; 16]).unwrap_err();
    assert_eq!(error.to_string(), "the salt must be 32 bytes, not 16");
}
