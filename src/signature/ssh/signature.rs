//! Signatures from `ssh-keygen -Y sign`.

use data_encoding::BASE64;
// The trait is RustCrypto's, which `ssh-key` implements but does not export.
use ed25519_dalek::Verifier as _;
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, HashAlg, PublicKey, SshSig};

use super::key::{Key, NAMESPACE};
use crate::signature::error::Refusal;
use crate::signature::hash::Hash;
use crate::signature::limits::FEWEST_KEY_BITS;
use crate::signature::signer::Signer;
use crate::signature::text;
use crate::signature::verifier::{Candidates, Check, Verifier};

const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const END: &str = "-----END SSH SIGNATURE-----";
const LINE_LEN: usize = 70;
/// A hardware key adds a byte of flags and a counter to its signature.
const TRAILER_LEN: usize = 5;
/// `ssh-key` verifies no longer RSA key.
const MOST_RSA_BITS: usize = 4096;

pub fn is_signature(file: &[u8]) -> bool {
    text::split_at_line(file, BEGIN).is_some()
}

pub fn verifier(keys: &[Key], file: &[u8]) -> Result<Verifier, Refusal> {
    let (mut candidates, mut rest) = (Candidates::default(), file);
    while let Some((_, block)) = text::split_at_line(rest, BEGIN) {
        let (encoded, after) = text::split_at_line(block, END).ok_or(Refusal::Malformed)?;
        rest = after;
        let signature = parse(encoded).ok_or(Refusal::Malformed)?;
        // A key may be on several lines, and any one of them may allow it.
        let lines = keys.iter().filter(|key| key.public.key_data() == signature.public_key());
        match lines.min_by_key(|key| !key.may_sign_files) {
            Some(key) => candidates.add(|| prepare(key, signature)),
            None => candidates.add_unknown(signer(signature.public_key(), "")),
        }
    }
    candidates.into_verifier()
}

fn parse(encoded: &[u8]) -> Option<SshSig> {
    let encoded: Vec<u8> = text::lines(encoded).flatten().copied().collect();
    let wrapped = encoded.chunks(LINE_LEN).collect::<Vec<_>>().join(&b'\n');
    let clean = format!("{BEGIN}\n{}\n{END}\n", str::from_utf8(&wrapped).ok()?);
    let signature = SshSig::from_pem(&clean).ok()?;
    // The crate overlooks some wrong lengths that OpenSSH refuses.
    (encode(&signature)? == BASE64.decode(&encoded).ok()?).then_some(signature)
}

/// The crate's encoder puts the flags and counter of an `ecdsa-sk` signature inside its value, not after it.
fn encode(signature: &SshSig) -> Option<Vec<u8>> {
    let string = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let (algorithm, bytes) = (signature.algorithm(), signature.signature_bytes());
    let is_hardware = matches!(algorithm, Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256);
    let (value, trailer) =
        bytes.split_at(bytes.len().checked_sub(if is_hardware { TRAILER_LEN } else { 0 })?);
    let fields = [
        &PublicKey::from(signature.public_key().clone()).to_bytes().ok()?,
        signature.namespace().as_bytes(),
        signature.reserved(),
        signature.hash_alg().as_str().as_bytes(),
        &[&string(algorithm.as_str().as_bytes()), &string(value), trailer].concat(),
    ];
    Some([&b"SSHSIG"[..], &SshSig::VERSION.to_be_bytes(), &fields.map(string).concat()].concat())
}

fn prepare(key: &Key, signature: SshSig) -> Result<(Signer, Check), Refusal> {
    let signer = signer(signature.public_key(), &key.name);
    if signature.namespace() != NAMESPACE {
        return Err(Refusal::WrongNamespace(signature.namespace().chars().take(LINE_LEN).collect()));
    }
    if !key.may_sign_files {
        return Err(Refusal::MayNotSign(signer));
    }
    check_usable(signature.public_key(), &signer)?;
    let algorithms = (signature.public_key().algorithm(), signature.algorithm());
    if algorithms.0 != algorithms.1 && !matches!(algorithms, (Algorithm::Rsa { .. }, Algorithm::Rsa { .. })) {
        return Err(Refusal::Malformed);
    }
    let digest_len = signature.hash_alg().digest_size();
    // The crate wants all of the data at once. What is signed ends with its digest, so ours is put there.
    let mut signed =
        SshSig::signed_data(NAMESPACE, signature.hash_alg(), b"").map_err(|_| Refusal::Malformed)?;
    signed.truncate(signed.len() - digest_len);
    let fits = Box::new(move |digest: &[u8]| {
        signature.public_key().verify(&[&signed, digest].concat(), signature.signature()).is_ok()
    });
    Ok((signer, Check::Digest { hashing: Hash::Sha2(digest_len).into(), suffix: Vec::new(), fits }))
}

fn check_usable(key: &KeyData, signer: &Signer) -> Result<(), Refusal> {
    let is_supported = match key {
        KeyData::Rsa(rsa) => match rsa::BigUint::from_bytes_be(rsa.n.as_bytes()).bits() {
            bits @ ..FEWEST_KEY_BITS => return Err(Refusal::ShortKey(bits, signer.clone())),
            bits => bits <= MOST_RSA_BITS,
        },
        _ => key.is_ed25519() || key.is_ecdsa() || key.is_sk_ed25519() || key.is_sk_ecdsa_p256(),
    };
    if is_supported { Ok(()) } else { Err(Refusal::Unsupported(signer.clone())) }
}

fn signer(key: &KeyData, name: &str) -> Signer {
    Signer::new("ssh", key.fingerprint(HashAlg::Sha256).to_string(), name.as_bytes())
}
