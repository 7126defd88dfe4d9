//! Reading one file of keys. It is taken whole or not at all, as a damaged part may have been a revocation.

use memchr::memmem;

use super::error::{Damage, KeyError};
use super::limits::LONGEST_KEYS;
use super::openpgp::armour::{self, Part};
use super::openpgp::keybox;
use super::{foreign, minisign, openpgp, signify, ssh, text};

/// What is left of a BEGIN or END line of keys after most kinds of damage.
const MARK: &str = "KEY BLOCK--";
/// Armour has at least this many characters in a full line, and a minisign key has fewer.
const ARMOUR_WIDTH: usize = 60;

#[derive(Debug, Default)]
pub struct PublicKeys {
    pub openpgp: openpgp::Keyring,
    /// These serve for minisign too.
    pub signify: Vec<signify::Key>,
    pub ssh: Vec<ssh::Key>,
}

impl PublicKeys {
    pub fn read(file: Vec<u8>) -> Result<Self, KeyError> {
        if file.len() as u64 > LONGEST_KEYS {
            return Err(KeyError::TooLong);
        }
        let mut keys = Self::default();
        if keybox::is_keybox(&file) {
            keys.openpgp.add(keybox::packets(&file)?)?;
        } else if openpgp::is_binary(&file) {
            keys.openpgp.add(file)?;
        } else {
            let added = keys.add_text(&file);
            if keys.is_empty()
                && added != Err(KeyError::Secret)
                && let Some(other) = foreign::key(&text::decode(&file))
            {
                return Err(other);
            }
            added?;
        }
        match keys.is_empty() {
            true if keys.openpgp.has_unsupported_key() => Err(KeyError::Unreadable),
            true => Err(KeyError::NoKey),
            false => Ok(keys),
        }
    }

    pub fn append(&mut self, other: Self) {
        self.openpgp.append(other.openpgp);
        self.signify.extend(other.signify);
        self.ssh.extend(other.ssh);
    }

    fn is_empty(&self) -> bool {
        self.openpgp.is_empty() && self.signify.is_empty() && self.ssh.is_empty()
    }

    fn add_text(&mut self, raw: &[u8]) -> Result<(), KeyError> {
        let file = text::decode(raw);
        let (mut line, mut counted, mut is_all_text) = (1, 0, !loses_a_block(raw, &file));
        for (offset, part) in armour::parts(&file, armour::KEYS) {
            line += memchr::memchr_iter(b'\n', &file[counted..offset]).count() as u64;
            counted = offset;
            match part {
                Part::Text(text) => {
                    is_all_text &= !text.contains(&0);
                    self.add_lines(text, line)?;
                }
                Part::Block(packets) => {
                    let added = packets.map_err(KeyError::from).and_then(|packets| self.openpgp.add(packets));
                    added.map_err(|error| error.at_line(line))?;
                }
            }
        }
        if is_all_text || self.is_empty() { Ok(()) } else { Err(Damage::Encoding.into()) }
    }

    /// Reads what lies outside OpenPGP's blocks.
    fn add_lines(&mut self, text: &[u8], first_line: u64) -> Result<(), KeyError> {
        let (mut previous, mut is_in_other_block) = (&b""[..], false);
        for (number, line) in (first_line..).zip(text::lines(text).map(text::trim_start)) {
            if line.starts_with(b"----") {
                is_in_other_block = is_other_begin_line(line);
            }
            if is_secret_key(line) {
                return Err(KeyError::Secret);
            } else if text::contains(line, MARK) || !is_in_other_block && is_armour(line) {
                return Err(KeyError::from(Damage::NoBegin).at_line(number));
            } else if !is_in_other_block && signify::is_meant_as_key(previous, line) {
                self.signify.push(signify::Key::parse(line).ok_or(KeyError::BadLine(number))?);
            } else {
                self.ssh.extend(ssh::Key::parse(line, number)?);
            }
            previous = line;
        }
        Ok(())
    }
}

/// Whether a block is hidden by decoding, as one in UTF-8 is that was appended to a file in UTF-16.
fn loses_a_block(raw: &[u8], decoded: &[u8]) -> bool {
    let marks = |text: &[u8]| memmem::find_iter(text, MARK).count();
    let without_zeros = || raw.iter().copied().filter(|&byte| byte != 0).collect::<Vec<_>>();
    memchr::memchr(0, raw).is_some() && marks(&without_zeros()) > marks(decoded)
}

/// Whether it starts a block in PEM or the like, which can hold no revocation.
fn is_other_begin_line(line: &[u8]) -> bool {
    text::contains(line, "BEGIN ") && line.ends_with(b"----") && !text::contains(line, "PGP")
}

/// Whether it starts as a BEGIN line does, or is a full line of Base64. A digest in hex or with padding is not.
fn is_armour(line: &[u8]) -> bool {
    line.starts_with(b"-----B")
        || line.len() >= ARMOUR_WIDTH
            && line.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
            && line.iter().any(u8::is_ascii_uppercase)
            && line.iter().any(u8::is_ascii_lowercase)
}

fn is_secret_key(line: &[u8]) -> bool {
    const LABELS: [&[u8]; 3] = [b"PRIVATE KEY-----", b"PRIVATE KEY BLOCK-----", b"SECRET KEY BLOCK-----"];
    (line.starts_with(b"-----") && LABELS.iter().any(|label| line.ends_with(label)))
        || line.starts_with(b"PuTTY-User-Key-File-")
        || minisign::is_secret_key(line)
        || signify::is_secret_key(line)
}
