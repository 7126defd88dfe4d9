//! Reading a key. It passes through no buffer but our own, and those are wiped.

use anyhow::{Context, Result};
use zeroize::Zeroizing;

use super::args::KeyFormat;
use super::failure::Plain;
use crate::function::Algorithm;
use crate::storage::{Input, Opener, ReadError, Role, read_consistently};
use crate::sys::{self, Folder};

const LONGEST_KEY: usize = 64;
/// The longest key in hex, with room for blanks and a byte order mark.
const READ_LIMIT: usize = 256;

pub struct KeySource {
    pub input: Input,
    pub format: KeyFormat,
}

impl KeySource {
    /// Reads a key that suits `algorithm`, or with none, a key that some algorithm takes.
    pub fn read(&self, opener: &Opener, algorithm: Option<Algorithm>) -> Result<Zeroizing<Vec<u8>>> {
        let source = self.input.as_path().map_or("stdin".into(), |path| path.display().to_string());
        let text = self.read_text(opener).with_context(|| format!("cannot read the key from {source}"))?;
        let key = match self.format {
            KeyFormat::Raw => text,
            KeyFormat::Hex => decode(&text).ok_or_else(|| {
                Plain(format!("the key from {source} is not a whole number of bytes in hex"))
            })?,
        };

        let (shortest, longest) = algorithm.map_or(1..=LONGEST_KEY, Algorithm::key_lens).into_inner();
        let problem = match key.len() {
            len if len > longest => format!("read more than {longest} key bytes from {source}"),
            len if len >= shortest => return Ok(key),
            len if shortest == longest => format!("expected {shortest} key bytes from {source}, found {len}"),
            len => format!("expected a key from {source}, found {len} key bytes"),
        };
        // For stdin the message stays as scripts know it.
        let hint = match (self.format, self.input == Input::Stdin) {
            (KeyFormat::Raw, false) if !key.is_empty() && decode(&key).is_some() => {
                " (it looks like hex: try --key-format hex)"
            }
            (KeyFormat::Raw, false) if key.ends_with(b"\n") => " (its final newline counts as a key byte)",
            _ => "",
        };
        Err(Plain(problem + hint).into())
    }

    fn read_text(&self, opener: &Opener) -> Result<Zeroizing<Vec<u8>>, ReadError> {
        let role = if self.input == Input::Stdin { Role::KeyOnStdin } else { Role::Key };
        let mut source = opener.claim(&Folder::default(), &self.input, role)?;
        let mut text = Zeroizing::new(vec![0; READ_LIMIT]);
        let len = read_consistently(&mut source, |source| sys::fill(source, &mut text))?;
        text.truncate(len);
        Ok(text)
    }
}

fn decode(text: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    // Tools such as xxd break the digits into lines.
    let mut digits = Zeroizing::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).to_vec());
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let mut key = Zeroizing::new(vec![0; digits.len() / 2]);
    // At the limit, more may follow that was not read.
    (const_hex::decode_to_slice(&digits, &mut key).is_ok() && text.len() < READ_LIMIT).then_some(key)
}
