//! Signatures from `ssh-keygen -Y sign`.

// The trait is RustCrypto's, which `ssh-key` implements but does not export.
use ed25519_dalek::Verifier as _;
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, HashAlg, LineEnding, SshSig};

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
        match keys.iter().find(|key| key.key_data() == signature.public_key()) {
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
    (signature.to_pem(LineEnding::LF).ok()? == clean).then_some(signature)
}

fn prepare(key: &Key, signature: SshSig) -> Result<(Signer, Check), Refusal> {
    let signer = signer(signature.public_key(), key.comment());
    if signature.namespace() != NAMESPACE {
        return Err(Refusal::WrongNamespace(signature.namespace().chars().take(LINE_LEN).collect()));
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

fn signer(key: &KeyData, comment: &str) -> Signer {
    Signer::new("ssh", key.fingerprint(HashAlg::Sha256).to_string(), comment.as_bytes())
}
