//! Why a signature or a file of keys does not count.

use std::io;

use super::limits::{FEWEST_KEY_BITS, LONGEST_ENVELOPE, LONGEST_KEYS, LONGEST_SIGNATURE};
use super::signer::Signer;

/// Why a file does not count as signed. A [`Signer`] in here is only the key that the signature names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// It is no signature of a document, or it is damaged.
    #[error("the signature is malformed, or is not a signature")]
    Malformed,
    /// It is of a scheme that cannot be verified here.
    #[error("unsupported signature: {0}")]
    OtherScheme(Scheme),
    /// None of the keys that were given made it.
    #[error("the signature is by another key: {0}")]
    UnknownKey(Signer),
    /// It is a known key's signature, and does not fit these bytes.
    #[error("bad signature: the file or its signature was changed after signing")]
    Changed,
    /// It is a minisign signature that does not fit its own trusted comment, whatever the data.
    #[error("bad signature: it does not fit its own trusted comment, so one of the two was altered: {0}")]
    Altered(Signer),
    /// It is an OpenPGP signature of text, and does not fit. The data has line ends that programs sign differently.
    #[error(
        "bad signature, or one that only gpg --verify can check: it is of text, and the file has a \
         line that ends in a NUL or a stray CR"
    )]
    NotText,
    /// The key or its subkey is revoked, whenever and for whatever reason.
    #[error("the signature is by a revoked key or subkey: {0}")]
    Revoked(Signer),
    /// The key or its subkey had expired at the signature's date.
    #[error("the signature is by a key or subkey that had expired when it signed: {0}")]
    KeyExpired(Signer),
    /// The signature's date is before its key's.
    #[error("the signature is older than its key: {0}")]
    OlderThanKey(Signer),
    /// The key or its subkey is for other uses.
    #[error("the signature is by a key or subkey that may not sign: {0}")]
    MayNotSign(Signer),
    /// Nothing that can be verified ties the key or its subkey to the certificate.
    #[error("the signature is by a key or subkey with no self-signature that can be verified: {0}")]
    Unbound(Signer),
    /// The key's algorithm or size cannot be verified here.
    #[error("the signature is by a key of an unsupported type or size: {0}")]
    Unsupported(Signer),
    /// The key or its subkey is RSA or DSA of this many bits, which is too few.
    #[error(
        "the signature is by a key or subkey of only {0} bits, where RSA and DSA need {FEWEST_KEY_BITS}: {1}"
    )]
    ShortKey(usize, Signer),
    /// The signature's own lifetime is over.
    #[error("the signature has expired")]
    Expired,
    /// It uses the hash of this name, which is MD5, SHA-1 or RIPEMD-160.
    #[error("the signature uses {0}, which is too weak")]
    WeakHash(&'static str),
    /// It is an OpenPGP signature with a hash that is shorter than its key needs.
    #[error("the signature uses a hash that is too short for its key")]
    ShortHash,
    /// It is an SSH signature for this other purpose.
    #[error("the SSH signature is for the namespace {0:?}, not \"file\"")]
    WrongNamespace(String),
    /// It is longer than [`LONGEST_SIGNATURE`].
    #[error("the signature is too long: the limit is {} MiB", LONGEST_SIGNATURE >> 20)]
    SignatureTooLong,
    /// The list must be held in memory, and is longer than [`LONGEST_ENVELOPE`].
    #[error("too long for this form of signature: the limit is {} MiB", LONGEST_ENVELOPE >> 20)]
    ListTooLong,
    /// So many signatures by known keys failed that the rest were not tried.
    #[error("too many bad signatures to try them all")]
    TooMany,
    /// The data could not be read.
    #[error("cannot read it to verify its signature: {0}")]
    Io(io::Error),
}

impl Refusal {
    /// Whether all that is known against the signature is that its key was not given.
    pub fn is_by_unknown_key(&self) -> bool {
        matches!(self, Self::UnknownKey(_))
    }
}

/// What was given as a detached signature, and needs another program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Scheme {
    /// A Sigstore bundle, or cosign's older one.
    #[error("it is a Sigstore bundle; check it with cosign verify-blob --bundle")]
    Sigstore,
    /// A bare ECDSA signature, in DER or in Base64.
    #[error(
        "it is a bare signature from cosign or OpenSSL; check it with cosign verify-blob or openssl dgst -verify"
    )]
    Cosign,
    /// An OpenPGP message that holds its data.
    #[error(
        "it is the output of gpg --sign, which holds the signed file; check and extract that with gpg --decrypt"
    )]
    GpgSigned,
    /// An encrypted OpenPGP message.
    #[error("it is the output of gpg --encrypt; open it with gpg --decrypt")]
    GpgEncrypted,
}

/// Why a file of keys was not taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// It is longer than [`LONGEST_KEYS`].
    #[error("too long for a file of keys: the limit is {} MiB", LONGEST_KEYS >> 20)]
    TooLong,
    /// It holds a secret key.
    #[error("this is a secret key: give the public key instead")]
    Secret,
    /// Its only public keys are OpenPGP keys of a version other than 4 and 6.
    #[error("the OpenPGP key is of an unsupported type, such as GnuPG's Ed448")]
    Unreadable,
    /// Some of it is cut or mangled.
    #[error(
        "{}{damage}; get a whole copy, as the damaged part may have revoked a key",
        line.map(|line| format!("line {line}: ")).unwrap_or_default()
    )]
    Damaged {
        /// What is wrong.
        damage: Damage,
        /// In a text file, the line or the first line of the block, counted from 1.
        line: Option<u64>,
    },
    /// The line with this number is meant to be a minisign, signify or SSH key, and is none.
    #[error("line {0}: the minisign, signify or SSH key is cut or mangled, or of an unsupported type")]
    BadLine(u64),
    /// The line with this number has something before its SSH key that is not obeyed here, and may restrict it.
    #[error(
        "line {0}: only principals and namespaces=\"...\" may stand before an SSH key; for other \
         options, use ssh-keygen -Y verify"
    )]
    SshOption(u64),
    /// It is a bare public key in PEM, as cosign's and OpenSSL's are.
    #[error(
        "this is a PEM public key, as cosign and OpenSSL use; check its signatures with cosign \
         verify-blob --key or openssl dgst -verify"
    )]
    Pem,
    /// It is an X.509 certificate.
    #[error(
        "this is an X.509 certificate, in PEM or DER; check its signatures with cosign verify-blob or openssl"
    )]
    X509,
    /// It is HTML, with no key that can be read.
    #[error("this is a web page, not a key; download the key's raw file")]
    WebPage,
    /// It holds no public key.
    #[error("no OpenPGP, minisign, signify or SSH public key found")]
    NoKey,
}

impl KeyError {
    pub(super) fn at_line(self, line: u64) -> Self {
        match self {
            Self::Damaged { damage, .. } => Self::Damaged { damage, line: Some(line) },
            other => other,
        }
    }
}

impl From<Damage> for KeyError {
    fn from(damage: Damage) -> Self {
        Self::Damaged { damage, line: None }
    }
}

/// How a file of OpenPGP keys is cut or mangled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// There is armour, or a piece of a BEGIN or END line, outside every block of keys.
    #[error("there is armoured text with no BEGIN PGP PUBLIC KEY BLOCK line before it")]
    NoBegin,
    /// A BEGIN line has other text on it.
    #[error("a key block is indented or quoted")]
    Quoted,
    /// No blank line ends a block's headers.
    #[error("a key block lacks the blank line after its BEGIN line and headers")]
    NoBlankLine,
    /// A block is not Base64.
    #[error("a key block has invalid Base64")]
    Base64,
    /// A block's END line is missing or mangled.
    #[error("a key block has no proper END line")]
    NoEnd,
    /// Text is joined to binary data, or to text in another encoding.
    #[error("keys in text are mixed with binary data, or with text in another encoding")]
    Encoding,
    /// A record in GnuPG's `pubring.kbx` has a wrong length or type.
    #[error("a record in the GnuPG keybox is cut or mangled")]
    Keybox,
    /// A packet's header or length cannot be right.
    #[error("an OpenPGP packet is cut short, or has a broken header")]
    Framing,
    /// A packet, or a type of signature, does not belong where it is.
    #[error("an OpenPGP packet is no part of a public key")]
    Misplaced,
    /// A key or user id cannot be parsed, and no signature shows it to be whole.
    #[error("an OpenPGP key or user id is mangled")]
    Key,
    /// A signature cannot be parsed.
    #[error("a signature on an OpenPGP key is mangled")]
    Signature,
    /// A revocation is not about what it follows, so one of the two was changed.
    #[error("a revocation does not fit the key or user id that it follows")]
    Revocation,
}
