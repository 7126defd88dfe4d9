//! The library's short cuts, as another crate sees them.

use std::fs;
use std::io::{self, Read, Write};

use b3sum::bao::{self, Fault, Kind};
use b3sum::blake2::{B, Params};
use b3sum::blake3::{self as ours, Hash, Hasher};
use b3sum::engine::{Engine, Function, Input, Recipe};
use b3sum::{Algorithm, CheckFailure, check_list};

fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

#[test]
fn a_file_is_hashed_in_one_call() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    assert_eq!(ours::hash_file(&path).unwrap_err().kind(), io::ErrorKind::NotFound);
    assert!(ours::hash_file(folder.path()).is_err());
    for len in [0, 1025, (5 << 20) + 1] {
        fs::write(&path, noise(len)).unwrap();
        assert_eq!(ours::hash_file(&path).unwrap(), *blake3::hash(&noise(len)).as_bytes());
    }
}

#[test]
fn a_file_that_changes_while_it_is_copied_has_no_digest() {
    struct Cutting(fs::File);
    impl Write for Cutting {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.set_len(100_000).map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (file, content, mut copy) = (tempfile::NamedTempFile::new().unwrap(), noise(200_000), Vec::new());
    fs::write(&file, &content).unwrap();
    let (engine, input) = (Engine::<(), ()>::new(Default::default()), Input::path(file.path()));
    let function = Function::new(Algorithm::Blake3, 32, &Recipe::default()).unwrap();
    let sum = engine.hash_and_copy(&function, &input, &mut copy, &mut |_| {}).unwrap();
    assert!(sum == *blake3::hash(&content).as_bytes() && copy == content);
    let error = engine.hash_and_copy(&function, &input, Cutting(file.reopen().unwrap()), &mut |_| {});
    assert!(error.unwrap_err().to_string().contains("changed"));
}

#[test]
fn a_hasher_keeps_its_mode_through_a_reset() {
    let (key, input) = ([7; 32], noise(200_000));
    for (mut hasher, mut oracle) in [
        (Hasher::new(), blake3::Hasher::new()),
        (Hasher::new_keyed(&key), blake3::Hasher::new_keyed(&key)),
        (Hasher::new_derive_key("context"), blake3::Hasher::new_derive_key("context")),
    ] {
        hasher.update(&input[..5000]).reset().update_reader(&input[..]).unwrap();
        assert_eq!(hasher.finalize(), *oracle.update(&input).finalize().as_bytes());
    }
}

#[test]
fn a_reader_may_be_interrupted_but_its_error_is_passed_on() {
    struct Once(Option<io::ErrorKind>);
    impl Read for Once {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0.take().map_or(Ok(0), |kind| Err(kind.into()))
        }
    }
    let with = |kind| b"a".chain(Once(Some(kind))).chain(&b"bc"[..]);
    let mut hasher = Hasher::new();
    assert_eq!(
        hasher.update_reader(with(io::ErrorKind::Interrupted)).unwrap().finalize(),
        ours::hash(b"abc")
    );
    assert!(hasher.reset().update_reader(with(io::ErrorKind::Other)).is_err());
    assert_eq!(hasher.finalize(), ours::hash(b"a"));
}

#[test]
fn hex_is_exactly_64_digits() {
    let hex = blake3::hash(b"abc").to_hex();
    assert_eq!(Hash::from_hex(hex.to_uppercase()).unwrap().to_hex(), hex);
    assert_eq!(Hash::from_bytes(*blake3::hash(b"abc").as_bytes()), ours::hash(b"abc"));
    for bad in
        [format!("0x{hex}"), format!("0x{}", &hex[2..]), format!("{hex}\n"), hex[1..].into(), String::new()]
    {
        assert!(Hash::from_hex(&bad).is_err() && bad.parse::<Hash>().is_err(), "{bad}");
    }
}

#[test]
fn every_kind_of_digest_prints_compares_and_gives_its_bytes() {
    macro_rules! assert_alike {
        ($digest_of:expr, $expected:expr) => {
            let (digest, expected): (_, &[u8]) = ($digest_of(b"abc"), $expected);
            let hex = data_encoding::HEXLOWER.encode(expected);
            assert_eq!(digest.as_bytes(), expected);
            assert_eq!(digest.to_hex().as_str(), hex);
            assert_eq!(format!("{digest:>300}"), format!("{hex:>300}"));
            assert!(digest == $digest_of(b"abc") && digest != $digest_of(b"abd"));
            assert!(digest == *expected && digest != expected[..31] && digest != [0; 32]);
        };
    }
    let mut long = [0; 100];
    blake3::Hasher::new().update(b"abc").finalize_xof().fill(&mut long);
    assert_alike!(ours::hash, &long[..32]);
    let blake2b = blake2b_simd::blake2b(b"abc");
    assert_alike!(|input| Params::<B>::new().hash(input), blake2b.as_bytes());
    for len in [32, 100] {
        let function = Function::new(Algorithm::Blake3, len, &Recipe::default()).unwrap();
        assert_alike!(|input| function.hash(input), &long[..len as usize]);
    }
}

#[test]
fn a_list_passes_only_if_every_entry_verifies() {
    let (lists, files) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(files.path().join("a"), "abc").unwrap();
    fs::write(files.path().join("b"), "xyz").unwrap();
    fs::write(lists.path().join("b"), "abc").unwrap();
    let check = |name: &str, list: &str| {
        fs::write(lists.path().join(name), list.replace('@', &blake3::hash(b"abc").to_hex())).unwrap();
        check_list(lists.path().join(name), files.path(), None)
    };
    assert_eq!(check("sums", "\u{feff}@  a\r\n# comment\r\nBLAKE3 (./a) = @").unwrap(), 2);
    assert_eq!(check("a.b3", "@\n").unwrap(), 1);
    assert!(matches!(check("b.b3", "@\n").unwrap_err().failures(), [CheckFailure::Differs(_)]));

    let error = check("sums", "@  a\n@  b\n@  -\nnonsense\n").unwrap_err();
    let [CheckFailure::Differs(differs), CheckFailure::Unreadable(_, cause), CheckFailure::Line(4)] =
        error.failures()
    else {
        panic!("{error:?}");
    };
    assert_eq!((differs, cause.kind()), (&files.path().join("b"), io::ErrorKind::NotFound));
    assert!(error.to_string().ends_with("has another digest (and 2 more)"));

    assert!(matches!(check("sums", "").unwrap_err().failures(), [CheckFailure::NothingVerified]));
    for outside in [lists.path(), &std::path::Path::new("..").join(lists.path().file_name().unwrap())] {
        let error = check("sums", &format!("@  a\n@  {}/b\n", outside.display())).unwrap_err();
        assert!(matches!(error.failures(), [CheckFailure::Outside(_)]), "{error}");
    }
    check("sums", &format!("{}  a\n", blake2s_simd::blake2s(b"abc").to_hex())).unwrap_err();
    assert_eq!(check_list(lists.path().join("sums"), files.path(), Some(Algorithm::Blake2s)).unwrap(), 1);
    let absent = check_list(lists.path().join("absent"), files.path(), None).unwrap_err();
    assert!(matches!(absent.failures(), [CheckFailure::Unreadable(..)]));
}

#[test]
fn only_intact_content_is_intact() {
    let (content, options, mut tree) = (noise(5000), bao::Options::default(), io::Cursor::new(Vec::new()));
    let hash = bao::encode(&content[..], 5000, &mut tree, Kind::Outboard, &options).unwrap();
    let ensure = |content: &[u8]| bao::ensure_intact(content, &tree.get_ref()[..], hash, &options);
    ensure(&content).unwrap();
    for damaged in [&[&content[..], b"x"].concat(), &content[..4999], &[&content[1..], b"x"].concat(), &[]] {
        assert!(ensure(damaged).unwrap_err().get_ref().unwrap().is::<Fault>());
    }
}

#[cfg(feature = "digest")]
#[test]
fn rust_cryptos_traits_give_the_standard_results() {
    use b3sum::rust_crypto::*;
    use hmac::digest::common::BlockSizeUser;
    use hmac::digest::{Digest, ExtendableOutput, FixedOutputReset};
    use hmac::{KeyInit, Mac, SimpleHmac};

    /// RFC 2104 and RFC 5869, written out over the oracle.
    fn agrees<D: Digest + FixedOutputReset + BlockSizeUser + Clone>(
        block: usize,
        oracle: impl Fn(&[u8]) -> Vec<u8>,
    ) {
        let hmac = |key: &[u8], message: &[u8]| {
            let pad = |with: u8| (0..block).map(|i| key.get(i).unwrap_or(&0) ^ with).collect::<Vec<_>>();
            oracle(&[pad(0x5c), oracle(&[&pad(0x36), message].concat())].concat())
        };
        let mut hasher = D::new_with_prefix(b"abc");
        assert_eq!(hasher.finalize_reset()[..], oracle(b"abc"));
        assert_eq!(hasher.finalize()[..], oracle(b""));
        let mac = SimpleHmac::<D>::new_from_slice(b"key").unwrap().chain_update(b"message");
        assert_eq!(mac.finalize().into_bytes()[..], hmac(b"key", b"message"));
        let mut key = [0; 16];
        hkdf::SimpleHkdf::<D>::new(Some(b"salt"), b"secret").expand(b"info", &mut key).unwrap();
        assert_eq!(key, hmac(&hmac(b"salt", b"secret"), b"info\x01")[..16]);
    }
    let blake = |bits: i32| {
        move |input: &[u8]| {
            let mut digest = vec![0; bits as usize / 8];
            blake::hash(bits, input, &mut digest).map(|()| digest).unwrap()
        }
    };
    agrees::<Hasher>(64, |input| blake3::hash(input).as_bytes().into());
    agrees::<Blake2b256>(128, |input| {
        blake2b_simd::Params::new().hash_length(32).hash(input).as_bytes().into()
    });
    agrees::<Blake2b512>(128, |input| blake2b_simd::blake2b(input).as_bytes().into());
    agrees::<Blake2s256>(64, |input| blake2s_simd::blake2s(input).as_bytes().into());
    agrees::<Blake224>(64, blake(224));
    agrees::<Blake256>(64, blake(256));
    agrees::<Blake384>(128, blake(384));
    agrees::<Blake512>(128, blake(512));

    let mut long = [0; 100];
    Hasher::digest_xof(b"", &mut long);
    assert_eq!(long[..], noise(100));
}

#[test]
fn a_file_has_a_digest_in_every_algorithm_or_a_typed_error() {
    use b3sum::{Algorithm, FileError, digest_file};
    let folder = tempfile::tempdir().unwrap();
    let (path, content) = (folder.path().join("f"), vec![7; 3 << 20]);
    let missing = digest_file(&path, Algorithm::Blake3);
    assert!(matches!(missing, Err(FileError::Io(error)) if error.kind() == io::ErrorKind::NotFound));
    std::fs::write(&path, &content).unwrap();
    assert_eq!(digest_file(&path, Algorithm::Blake3).unwrap(), *blake3::hash(&content).as_bytes());
    match digest_file(&path, Algorithm::Sha256) {
        Ok(sum) => assert_eq!(sum.as_bytes(), &<sha2::Sha256 as sha2::Digest>::digest(&content)[..]),
        Err(error) => assert!(matches!(error, FileError::Function(_)) && !cfg!(feature = "other-algorithms")),
    }
}
