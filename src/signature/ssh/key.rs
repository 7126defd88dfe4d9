//! A line with an SSH public key.

use data_encoding::BASE64;
use ssh_key::PublicKey;

/// A signature for another purpose, such as a git commit, must not pass for that of a file.
pub const NAMESPACE: &str = "file";

pub type Key = PublicKey;

/// A line with options before its key is not taken, as they may restrict the key.
pub fn parse_key(line: &[u8]) -> Option<Key> {
    let mut words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let (algorithm, encoded) = (words.next()?, words.next()?);
    let bytes = BASE64.decode(encoded).ok()?;
    let mut key = PublicKey::from_bytes(&bytes).ok()?;
    key.set_comment(String::from_utf8_lossy(&words.collect::<Vec<_>>().join(&b' ')));
    (key.algorithm().as_str().as_bytes() == algorithm && key.to_bytes().ok()? == bytes).then_some(key)
}
