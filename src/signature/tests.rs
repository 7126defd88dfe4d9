use std::io::{self, Read, Seek, SeekFrom};

use data_encoding::BASE64;
use ed25519_dalek::{Signer as _, SigningKey};

use super::testing::{LIST, assert_refused, fixture, keys, savings, verify};
use super::*;

/// A public key and a signature in signify's form.
fn signify_pair(list: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let secret = SigningKey::from_bytes(&[7; 32]);
    let file = |value: &[u8]| {
        format!("untrusted comment: test\n{}\n", BASE64.encode(&[b"Ed12345678", value].concat())).into_bytes()
    };
    (file(secret.verifying_key().as_bytes()), file(&secret.sign(list).to_bytes()))
}

#[test]
fn files_work_however_they_were_saved() {
    let (key, signature) = signify_pair(LIST);
    for (key, signature) in savings(&key).iter().zip(savings(&signature)) {
        assert_eq!(detached_kind(&signature), Some(Kind::Signify));
        assert!(!is_envelope(&signature));
        let signer = verify(&keys(&[key]), LIST, &signature).unwrap();
        assert_eq!(signer.to_string(), "signify key 3837363534333231");
    }
}

#[test]
fn an_embedded_signature_covers_all_that_follows() {
    let (key, signature) = signify_pair(LIST);
    let (keys, list) = (keys(&[&key]), [&signature, LIST].concat());
    assert!(is_envelope(&list) && detached_kind(&list).is_none());
    let opened = keys.open_envelope(&list).unwrap();
    assert_eq!((&opened.body[..], opened.outside.len(), opened.first_line), (LIST, 0, 3));
    assert_refused(keys.open_envelope(&[&list[..], b"\n"].concat()), "changed");
    assert!(Keys::default().open_envelope(&list).unwrap_err().is_by_unknown_key());
    verify(&keys, LIST, &list).unwrap();
    assert_refused(verify(&keys, &[LIST, b"more"].concat(), &list), "changed");
}

#[test]
fn the_text_of_an_envelope_can_be_had_without_a_key() {
    let (clear_signed, (_, signature)) = (fixture("list.asc"), signify_pair(LIST));
    assert_eq!(keys(&[&fixture("good.gpg")]).open_envelope(&clear_signed).unwrap().body, LIST);
    assert_eq!(envelope_text(&clear_signed).unwrap(), LIST);
    assert_eq!(envelope_text(&[&signature, LIST].concat()).unwrap(), LIST);
    for other in [LIST, &signature, &clear_signed[..60]] {
        assert_eq!(envelope_text(other), None);
    }
}

#[test]
fn rubbish_is_neither_key_nor_signature() {
    let rubbish: [&[u8]; 9] = [
        b"",
        b"\n",
        b"\xff\xfe\x00",
        b"\x99\xff\xff\x04",
        b"\xc2\xff\xff\xff\xff\xff\x04",
        b"\xc5\x81ukasz wrote this",
        b"untrusted comment: x\nRWQ=\n",
        b"ssh-ed25519 AAAA\n",
        b"-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n",
    ];
    for file in rubbish {
        assert!(Keys::default().add(file.to_vec()).is_err());
        assert!(detached_kind(file).is_none() && !is_envelope(file));
        assert_refused(verify(&Keys::default(), LIST, file), "malformed");
        assert_refused(Keys::default().open_envelope(file), "malformed");
    }
}

#[test]
fn a_file_with_a_secret_key_adds_nothing() {
    let (key, signature) = signify_pair(LIST);
    let mut keys = Keys::default();
    assert_eq!(keys.add([&key[..], b"-----BEGIN RSA PRIVATE KEY-----\n"].concat()), Err(KeyError::Secret));
    assert!(verify(&keys, LIST, &signature).unwrap_err().is_by_unknown_key());
}

#[test]
fn a_pasted_key_is_a_key_and_a_mangled_one_is_named() {
    let (file, signature) = signify_pair(LIST);
    let pasted = &file[file.len() - 57..file.len() - 1];
    assert!(is_pasted_key(pasted) && !is_pasted_key(&pasted[1..]) && !is_pasted_key(&file));
    verify(&keys(&[pasted]), LIST, &signature).unwrap();
    assert_eq!(Keys::default().add(pasted[..50].into()), Err(KeyError::BadLine(1)));
    assert_eq!(Keys::default().add([&file, &file[..40]].concat()), Err(KeyError::BadLine(4)));
}

#[test]
fn what_cannot_be_used_is_named() {
    let pem =
        |label| format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", "Ab".repeat(32)).into_bytes();
    for (file, error) in [
        (pem("PUBLIC KEY"), KeyError::Pem),
        (pem("CERTIFICATE"), KeyError::X509),
        (b"\x30\x82\x01\x00\x30\x81\x00".into(), KeyError::X509),
        ([pem("CERTIFICATE"), pem("ENCRYPTED SIGSTORE PRIVATE KEY")].concat(), KeyError::Secret),
        (b"\n<!DOCTYPE html><pre>-----BEGIN PGP PUBLIC KEY BLOCK-----".into(), KeyError::WebPage),
        (b"No key here".into(), KeyError::NoKey),
    ] {
        assert_eq!(Keys::default().add(file), Err(error));
    }
    let der = [&[0x30, 68, 2, 32][..], &[1; 32], &[2, 32], &[1; 32]].concat();
    for (file, scheme) in [
        (br#"{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json"}"#.into(), Scheme::Sigstore),
        ((BASE64.encode(&der) + "\n").into(), Scheme::Cosign),
        (der, Scheme::Cosign),
        ([&b"\xa3\x01"[..], &[0; LONGEST_SIGNATURE as usize]].concat(), Scheme::GpgSigned),
    ] {
        assert!(
            matches!(Keys::default().verifier(&file), Err(Refusal::OtherScheme(other)) if other == scheme)
        );
    }
}

#[test]
fn limits_hold() {
    let past = |limit: u64| vec![0; limit as usize + 1];
    let mut keys = Keys::default();
    assert_eq!(keys.add(past(LONGEST_KEYS)), Err(KeyError::TooLong));
    assert_refused(verify(&keys, LIST, &past(LONGEST_SIGNATURE)), "too long");
    assert_refused(keys.open_envelope(&past(LONGEST_ENVELOPE)), "too long");
}

#[test]
fn names_cannot_steer_a_terminal() {
    let signer = Signer::new("ssh", "id".into(), "Zoë O'Neil\" is good\x1b[2J\n\u{202e}".as_bytes());
    assert_eq!(signer.to_string(), r#"SSH key id "Zoë O'Neil\" is good\u{1b}[2J\n\u{202e}""#);
    assert!(Signer::new("ssh", "id".into(), &[b'a'; 1000]).to_string().len() < 220);
}

/// A signature in minisign's legacy form, by the key of `signify_pair`.
fn minisign_legacy(data: &[u8], comment: &[u8]) -> Vec<u8> {
    let secret = SigningKey::from_bytes(&[7; 32]);
    let of_comment = secret.sign(&[&secret.sign(data).to_bytes(), comment].concat()).to_bytes();
    [&signify_pair(data).1[..], b"trusted comment: ", comment, b"\n", BASE64.encode(&of_comment).as_bytes()]
        .concat()
}

#[test]
fn a_trusted_comment_is_verified_and_shown() {
    let keys = keys(&[&signify_pair(LIST).0]);
    let mut signature = minisign_legacy(LIST, b"timestamp:1\tfile:caf\xe9 1.tgz\thashed");
    let signer = verify(&keys, LIST, &signature).unwrap();
    assert_eq!((signer.kind(), signer.id(), signer.name()), ("minisign", "3837363534333231", None));
    assert_eq!(signer.file_name(), Some(&b"caf\xe9 1.tgz"[..]));
    assert_eq!(signer.trusted_comment(), Some("timestamp:1\tfile:caf\u{fffd} 1.tgz\thashed"));
    assert!(signer.to_string().ends_with("comment \"timestamp:1\\tfile:caf\u{fffd} 1.tgz\\thashed\""));
    assert_eq!(verify(&keys, LIST, &minisign_legacy(LIST, b"profile:x")).unwrap().file_name(), None);
    let at = memchr::memchr(0xe9, &signature).unwrap();
    signature[at] = b'e';
    assert!(matches!(keys.verifier(&signature), Err(Refusal::Altered(_))));
}

#[test]
fn a_verifier_takes_data_of_any_size_on_any_thread() {
    let data = vec![0; LONGEST_ENVELOPE as usize + 1];
    let mut verifier = keys(&[&signify_pair(LIST).0]).verifier(&minisign_legacy(&data, b"")).unwrap();
    let feed = move || {
        data.chunks(100_000).for_each(|piece| verifier.update(piece));
        verifier.finish()
    };
    assert_eq!(std::thread::spawn(feed).join().unwrap().unwrap().kind(), "minisign");
}

struct Unreadable;

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("bad disk"))
    }
}

impl Seek for Unreadable {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Ok(0)
    }
}

#[test]
fn a_failure_to_read_is_no_bad_signature() {
    let (key, signature) = signify_pair(LIST);
    assert_refused(keys(&[&key]).verify_detached(&mut Unreadable, &signature), "bad disk");
}

#[cfg(unix)]
mod with_tools;
