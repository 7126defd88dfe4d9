//! Signatures from `ssh-keygen -Y sign`.

use data_encoding::BASE64;
// The trait is RustCrypto's, which `ssh-key` implements but does not export.
use ed25519_dalek::Verifier;
use ssh_key::public::KeyData;
use ssh_key::sha2::{Digest, Sha256, Sha512};
use ssh_key::{HashAlg, LineEnding, PublicKey, SshSig};

use super::error::Refusal;
use super::limits::{FEWEST_KEY_BITS, MOST_TRIES};
use super::message::{self, Message};
use super::signer::Signer;
use super::text;

const BEGIN: &str = "-----BEGIN SSH SIGNATURE-----";
const END: &str = "-----END SSH SIGNATURE-----";
const LINE_LEN: usize = 70;
/// A signature for another purpose, such as a git commit, must not pass for that of a file.
const NAMESPACE: &str = "file";
/// `ssh-key` verifies no longer RSA key.
const MOST_RSA_BITS: usize = 4096;

/// A line with options before its key is not taken, as they may restrict the key.
pub fn parse_key(line: &[u8]) -> Option<PublicKey> {
    let mut words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let (algorithm, encoded) = (words.next()?, words.next()?);
    let bytes = BASE64.decode(encoded).ok()?;
    let mut key = PublicKey::from_bytes(&bytes).ok()?;
    key.set_comment(String::from_utf8_lossy(&words.collect::<Vec<_>>().join(&b' ')));
    (key.algorithm().as_str().as_bytes() == algorithm && key.to_bytes().ok()? == bytes).then_some(key)
}

pub fn is_signature(file: &[u8]) -> bool {
    text::split_at_line(file, BEGIN).is_some()
}

pub fn verify(keys: &[PublicKey], message: &mut dyn Message, file: &[u8]) -> Result<Signer, Refusal> {
    let mut refusal = None;
    let mut tries = 0;
    let mut rest = file;
    while let Some((_, block)) = text::split_at_line(rest, BEGIN) {
        let (encoded, after) = text::split_at_line(block, END).ok_or(Refusal::Malformed)?;
        rest = after;
        let signature = parse(encoded).ok_or(Refusal::Malformed)?;
        let Some(key) = keys.iter().find(|key| key.key_data() == signature.public_key()) else {
            refusal.get_or_insert_with(|| Refusal::UnknownKey(signer(signature.public_key(), "")));
            continue;
        };
        if tries == MOST_TRIES {
            return Err(Refusal::TooMany);
        }
        tries += 1;
        match verify_one(key, message, &signature) {
            outcome @ (Ok(_) | Err(Refusal::Io(_))) => return outcome,
            Err(why) => refusal = Some(why),
        }
    }
    Err(refusal.unwrap_or(Refusal::Malformed))
}

fn parse(encoded: &[u8]) -> Option<SshSig> {
    let encoded: Vec<u8> = text::lines(encoded).flatten().copied().collect();
    let wrapped = encoded.chunks(LINE_LEN).collect::<Vec<_>>().join(&b'\n');
    let clean = format!("{BEGIN}\n{}\n{END}\n", str::from_utf8(&wrapped).ok()?);
    let signature = SshSig::from_pem(&clean).ok()?;
    // The crate overlooks some wrong lengths that OpenSSH refuses.
    (signature.to_pem(LineEnding::LF).ok()? == clean).then_some(signature)
}

fn verify_one(key: &PublicKey, message: &mut dyn Message, signature: &SshSig) -> Result<Signer, Refusal> {
    let signer = signer(key.key_data(), key.comment());
    if signature.namespace() != NAMESPACE {
        return Err(Refusal::WrongNamespace(signature.namespace().chars().take(LINE_LEN).collect()));
    }
    check_usable(key.key_data(), &signer)?;
    let digest = match signature.hash_alg() {
        HashAlg::Sha256 => digest::<Sha256>(message)?,
        HashAlg::Sha512 => digest::<Sha512>(message)?,
        _ => return Err(Refusal::Malformed),
    };
    // The crate wants all of the message at once. What is signed ends with its digest, so ours is put there.
    let mut signed =
        SshSig::signed_data(NAMESPACE, signature.hash_alg(), b"").map_err(|_| Refusal::Malformed)?;
    signed.truncate(signed.len() - digest.len());
    signed.extend(digest);
    key.key_data().verify(&signed, signature.signature()).map_err(|_| Refusal::Changed)?;
    Ok(signer)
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

fn digest<Hasher: Digest>(message: &mut dyn Message) -> Result<Vec<u8>, Refusal> {
    let mut hasher = Hasher::new();
    message::stream(message, |piece| hasher.update(piece))?;
    Ok(hasher.finalize().to_vec())
}

fn signer(key: &KeyData, comment: &str) -> Signer {
    Signer::new("SSH", key.fingerprint(HashAlg::Sha256).to_string(), comment.as_bytes())
}
