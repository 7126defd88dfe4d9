//! An ECDSA signature is as good with -s as with s. For secp256k1, `k256` follows Bitcoin and takes only
//! the lower of the two, and so would refuse half of GnuPG's signatures and revocations.

use k256::FieldBytes;
use pgp::packet::Signature;
use pgp::types::{EcdsaPublicParams, KeyDetails, Mpi, PublicParams, SignatureBytes};

/// The signature in the form that can be verified with this key.
pub fn normalize(signature: Signature, key: &impl KeyDetails) -> Signature {
    match key.public_params() {
        PublicParams::ECDSA(EcdsaPublicParams::Secp256k1 { .. }) => {
            with_low_s(&signature).unwrap_or(signature)
        }
        _ => signature,
    }
}

fn with_low_s(signature: &Signature) -> Option<Signature> {
    let SignatureBytes::Mpis(numbers) = signature.signature()? else { return None };
    let [r, s] = &numbers[..] else { return None };
    let low = k256::ecdsa::Signature::from_scalars(padded(r)?, padded(s)?).ok()?.normalize_s()?;
    let numbers = SignatureBytes::Mpis(vec![r.clone(), Mpi::from_slice(&low.s().to_bytes())]);
    Signature::from_config(signature.config()?.clone(), signature.signed_hash_value()?, numbers).ok()
}

fn padded(number: &Mpi) -> Option<FieldBytes> {
    let mut bytes = FieldBytes::default();
    let start = bytes.len().checked_sub(number.len())?;
    bytes[start..].copy_from_slice(number.as_ref());
    Some(bytes)
}
