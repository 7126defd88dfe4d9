//! The rules of a key's validity, on the keys in `tests/fixtures/keys`.

use data_encoding::BASE64;
use pgp::types::Tag;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::packets::{self, Frame};
use crate::signature::testing::{LIST, assert_refused, fixture, keys, savings, verify};
use crate::signature::{Damage, KeyError, Keys, Refusal, Signer};
use crate::testing::cases;

const HASHES: [&str; 4] = ["sha256", "sha1", "ripemd160", "md5"];

fn key(name: &str) -> Vec<u8> {
    fixture(&format!("{name}.gpg"))
}

fn verdict(key_files: &[&[u8]], signature: &str) -> Result<Signer, Refusal> {
    verify(&keys(key_files), LIST, &fixture(&format!("{signature}.sig")))
}

fn own_verdict(name: &str) -> Result<Signer, Refusal> {
    verdict(&[&key(name)], name)
}

/// Its checksum is wrong, which must not matter.
fn armoured(packets: &[u8]) -> String {
    let lines: String = packets.chunks(48).map(|line| BASE64.encode(line) + "\n").collect();
    format!("-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{lines}=AAAA\n-----END PGP PUBLIC KEY BLOCK-----\n")
}

fn damage_in(file: impl Into<Vec<u8>>) -> Option<Damage> {
    match Keys::default().add(file.into()) {
        Err(KeyError::Damaged { damage, .. }) => Some(damage),
        _ => None,
    }
}

#[test]
fn a_key_counts_only_if_it_could_sign_at_the_time() {
    for name in ["good", "expired-since", "self-signed-sha1"] {
        assert!(own_verdict(name).unwrap().to_string().contains(name));
    }
    assert!(matches!(own_verdict("expired"), Err(Refusal::KeyExpired(_))));
    assert!(matches!(own_verdict("unbound"), Err(Refusal::Unbound(_))));
    assert!(matches!(own_verdict("may-not-sign"), Err(Refusal::MayNotSign(_))));
    assert!(matches!(verdict(&[&key("expired")], "good"), Err(Refusal::UnknownKey(_))));
}

#[test]
fn short_keys_and_weak_hashes_are_named() {
    for name in ["short-rsa", "short-dsa", "short-subkey", "short-primary"] {
        assert_refused(own_verdict(name), "only 1024 bits, where RSA and DSA need 2048");
    }
    assert_refused(verdict(&[&key("self-signed-sha1")], "sha1"), "SHA-1");
    assert_refused(verdict(&[&key("self-signed-sha1")], "ripemd160"), "RIPEMD-160");
}

#[test]
fn a_signature_of_text_takes_either_line_end_however_it_is_cut() {
    let (keys, signature) = (keys(&[&key("good")]), fixture("text.sig"));
    let crlf: Vec<u8> =
        LIST.iter().flat_map(|&byte| if byte == b'\n' { b"\r\n".to_vec() } else { vec![byte] }).collect();
    for text in [LIST, &crlf] {
        let mut verifier = keys.verifier(&signature).unwrap();
        text.chunks(1).for_each(|byte| verifier.update(byte));
        verifier.finish().unwrap();
    }
    assert!(matches!(verify(&keys, &LIST[1..], &signature), Err(Refusal::Changed)));
    assert!(matches!(verify(&keys, &[LIST, b"\r\r\n"].concat(), &signature), Err(Refusal::NotText)));
}

/// GnuPG makes neither version 6, whose signatures are salted, nor signatures with SHA-3.
#[test]
fn what_the_crate_signs_is_verified() {
    use pgp::composed::{DetachedSignature, KeyType, SecretKeyParamsBuilder};
    use pgp::crypto::hash::HashAlgorithm::{Sha3_256, Sha3_512, Sha512};
    use pgp::ser::Serialize;
    use pgp::types::{KeyVersion, Password};
    use rsa::rand_core::OsRng;

    let mut params = SecretKeyParamsBuilder::default();
    params.version(KeyVersion::V6).key_type(KeyType::Ed25519).can_sign(true);
    let secret = params.build().unwrap().generate(OsRng).unwrap();
    let keys = keys(&[&secret.to_public_key().to_bytes().unwrap()]);
    for hash in [Sha512, Sha3_256, Sha3_512] {
        let signature =
            DetachedSignature::sign_binary_data(OsRng, &secret.primary_key, &Password::empty(), hash, LIST);
        let signature = signature.unwrap().to_bytes().unwrap();
        verify(&keys, LIST, &signature).unwrap();
        assert_refused(verify(&keys, &LIST[1..], &signature), "changed");
    }
}

#[test]
fn one_good_signature_among_others_is_enough() {
    let keys = keys(&[&key("good"), &key("expired")]);
    let file = ["unbound", "expired", "good", "text"].map(|name| fixture(&format!("{name}.sig"))).concat();
    let with_one_crlf = [&LIST[..7], b"\r", &LIST[7..]].concat();
    assert_eq!(verify(&keys, &with_one_crlf, &file).unwrap().name(), Some("good"));
    assert!(matches!(verify(&keys, b"other", &file), Err(Refusal::Changed)));
}

#[test]
fn a_revocation_counts_whatever_its_hash_and_wherever_it_is() {
    let (good, other, loose) = (key("good"), key("expired"), key("revocation"));
    let names = HASHES.iter().flat_map(|hash| [format!("revoked-{hash}"), format!("subkey-revoked-{hash}")]);
    for new in names.map(|name| key(&name)).chain([loose.clone()]) {
        let joined = [&good[..], &other, &new].concat();
        for files in [&[&good[..], &new][..], &[&new, &good], &[&joined], &[&good, armoured(&new).as_bytes()]]
        {
            assert_refused(verdict(files, "good"), "revoked");
        }
    }
    verdict(&[&[key("expired-since"), loose].concat()], "expired-since").unwrap();
}

#[test]
fn prose_and_whole_keys_of_other_kinds_spoil_nothing() {
    // From `gpg --quick-gen-key NAME ed448`, with GnuPG 2.5.
    let version_5 = "9849056b361277160000003f032b657101c8c97c9989bcb3757368d5ab265f9fb1e308f4ccd6994562903d0e0f893268d3\
                     52376507db65fc158abaaaa27a18d9791d9671663ac99e36a700";
    let version_5 = const_hex::decode(version_5).unwrap();
    assert_eq!(Keys::default().add(version_5.clone()), Err(KeyError::Unreadable));
    let file = format!(
        "The PGP keys of the project.\n-----\n{}\n{}\u{feff}{}pub ed25519\n{}\n\
         -----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n",
        "0a".repeat(32),
        armoured(&version_5).trim_end(),
        armoured(&key("expired")),
        armoured(&key("good")).replacen("\n\n", "\nComment: a: b\n\n", 1),
        "Ab".repeat(32),
    );
    for file in savings(file.as_bytes()) {
        verdict(&[&file], "good").unwrap();
    }
    verdict(&[&[&version_5[..], &key("good"), b"\r\n"].concat()], "good").unwrap();
}

#[test]
fn damage_is_named() {
    let (good, revoked) = (armoured(&key("good")), key("revoked-sha256"));
    let block = armoured(&revoked);
    let middle = block.lines().skip(2).take(3).collect::<Vec<_>>().join("\n");
    for (harmed, damage) in [
        (block.replace("-----BEGIN", "----BEGIN"), Damage::NoBegin),
        (block[..20].into(), Damage::NoBegin),
        (middle, Damage::NoBegin),
        (block.replace("PUBLIC KEY BLOCK", "SIGNATURE"), Damage::NoBegin),
        (block.lines().flat_map(|line| ["> ", line, "\n"]).collect(), Damage::Quoted),
        (block.replace("\n\n", "\n"), Damage::NoBlankLine),
        (block.replace("\n\n", "\n\n!"), Damage::Base64),
        (block.replace("END", "End"), Damage::NoEnd),
        (armoured(&revoked[..100]), Damage::Framing),
    ] {
        assert_eq!(damage_in(good.clone() + &harmed), Some(damage), "{harmed}");
    }
    let message = Keys::default().add(format!("a\nb\n {block}").into()).unwrap_err().to_string();
    assert!(message.starts_with("line 3: a key block is indented"), "{message}");

    assert_eq!(damage_in([good.as_bytes(), &revoked].concat()), Some(Damage::Encoding));
    let utf_16 = &savings(good.as_bytes())[3];
    assert_eq!(damage_in([utf_16, block.as_bytes()].concat()), Some(Damage::Encoding));
    assert_eq!(damage_in([good.as_bytes(), utf_16].concat()), Some(Damage::Encoding));

    let revocation = packets::frames(&revoked).unwrap()[1].range.start;
    let flipped = |at: usize, bits: u8| [&revoked[..at], &[revoked[at] ^ bits], &revoked[at + 1..]].concat();
    assert_eq!(damage_in(flipped(4, 1)), Some(Damage::Key));
    assert_eq!(damage_in(flipped(revocation + 12, 1)), Some(Damage::Revocation));
    assert_eq!(damage_in(flipped(revocation + 2, 8)), Some(Damage::Signature));
    assert_eq!(damage_in(flipped(revocation + 3, 1)), Some(Damage::Revocation));
    assert_eq!(damage_in(b"\x98\x02\x04\x00"), Some(Damage::Key));
}

#[test]
fn many_user_ids_and_subkeys_take_linear_time() {
    let mut file = key("good");
    let subkey = file[packets::frames(&file).unwrap()[3].range.clone()].to_vec();
    for number in 0..100_000 {
        file.extend(b"\xb4\x06".iter().chain(format!("{number:06}").as_bytes()));
    }
    // Another date makes another subkey.
    for date in 0..5_000_u32 {
        file.extend([&subkey[..3], &date.to_be_bytes(), &subkey[7..]].concat());
    }
    verdict(&[&file], "good").unwrap();
}

fn passes(file: &[u8]) -> bool {
    let mut keys = Keys::default();
    keys.add(file.to_vec()).is_ok() && verify(&keys, LIST, &fixture("good.sig")).is_ok()
}

#[test]
fn no_flipped_bit_unrevokes_a_key() {
    let old = key("good");
    for name in ["revoked-sha1", "subkey-revoked-sha1", "revocation"] {
        let mut file = [&old[..], &key(name)].concat();
        for (at, bit) in (old.len()..file.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            file[at] ^= 1 << bit;
            assert!(!passes(&file), "bit {bit} of byte {at}, with {name}");
            file[at] ^= 1 << bit;
        }
    }
}

#[test]
fn no_other_tag_or_type_unrevokes_a_key() {
    let old = key("good");
    for name in ["revoked-sha256", "subkey-revoked-sha256", "revocation"] {
        let whole = [&old[..], &key(name)].concat();
        let frames = packets::frames(&whole).unwrap();
        let revocation = frames.iter().find(|frame| matches!(frame.body, [4, 0x20 | 0x28, ..])).unwrap();
        let (start, end) = (revocation.range.start, revocation.range.end);
        for (at, byte) in [start, end - revocation.body.len() + 1]
            .into_iter()
            .flat_map(|at| (0..=255).map(move |byte| (at, byte)))
        {
            let mut file = whole.clone();
            file[at] = byte;
            assert!(!passes(&file), "{byte:#x} at {at}, with {name}");
        }
    }
}

#[derive(Debug, Clone, Copy)]
enum Harm {
    FlipBit(u8),
    CutEnd,
    DropBytes(usize),
    DropLine,
    RepeatLine,
    IndentLine,
}

impl Harm {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            (0..8_u8).prop_map(Self::FlipBit),
            (1..200_usize).prop_map(Self::DropBytes),
            select(&[Self::CutEnd, Self::DropLine, Self::RepeatLine, Self::IndentLine]),
        ]
    }

    fn apply(self, file: &[u8], at: usize) -> Vec<u8> {
        let start = memchr::memrchr(b'\n', &file[..at]).map_or(0, |newline| newline + 1);
        let end = memchr::memchr(b'\n', &file[at..]).map_or(file.len(), |len| at + len + 1);
        match self {
            Self::FlipBit(bit) => [&file[..at], &[file[at] ^ 1 << bit], &file[at + 1..]].concat(),
            Self::CutEnd => file[..at].into(),
            Self::DropBytes(len) => [&file[..at], file.get(at + len..).unwrap_or_default()].concat(),
            Self::DropLine => [&file[..start], &file[end..]].concat(),
            Self::RepeatLine => [&file[..end], &file[start..]].concat(),
            Self::IndentLine => [&file[..start], b"  ", &file[start..]].concat(),
        }
    }
}

/// Whether `harmed` has only some of the packets of `whole`. One that is no key may have another's last bytes.
fn lacks_whole_packets(harmed: &[u8], whole: &[u8]) -> bool {
    let outline = |frame: &Frame| match frame.tag() {
        Tag::PublicKey | Tag::PublicSubkey => (frame.tag(), frame.body.to_vec()),
        tag => (tag, frame.body.len().to_be_bytes().to_vec()),
    };
    let frames = packets::frames(whole).unwrap();
    let mut all = frames.iter().map(outline);
    packets::frames(harmed).is_ok_and(|left| {
        left.len() < frames.len() && left.iter().map(outline).all(|packet| all.any(|other| other == packet))
    })
}

proptest! {
    #![proptest_config(cases(3000))]

    /// Three things cannot be detected:
    /// - The clean removal of whole packets or blocks, which leaves a file that could have been published so.
    ///   Scraps of its BEGIN and END lines may remain of a block, such as five dashes, which may be prose.
    /// - The removal of just as many bytes, starting inside the signature or user id before those packets.
    /// - Damage that by chance, one time in 65,536, keeps the two bytes of its hash that a signature shows.
    #[test]
    fn no_harm_unrevokes_a_key(
        name in select(&["revoked-sha256", "revoked-md5", "subkey-revoked-sha256", "subkey-revoked-sha1", "revocation"]),
        is_armoured: bool,
        old_is_first: bool,
        harm in Harm::any(),
        at: Index,
    ) {
        let form = |name| if is_armoured { armoured(&key(name)).into_bytes() } else { key(name) };
        let (old, new) = (form("good"), form(name));
        let file = if old_is_first { [&old[..], &new] } else { [&new[..], &old] }.concat();
        let harmed = harm.apply(&file, at.index(file.len()));
        let is_clean_removal = if is_armoured {
            let old = old.trim_ascii_end();
            harmed.strip_prefix(old).is_some_and(|left| b"\n-----".starts_with(left))
        } else {
            lacks_whole_packets(&harmed, &file)
        };
        prop_assert!(is_clean_removal || !passes(&harmed));
    }
}
