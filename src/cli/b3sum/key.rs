//! Reading a key. It passes through no buffer but our own, and those are wiped.

use crate::Algorithm;
use crate::engine::{Engine, Input};
use crate::sys::{self, Blocking};
use anyhow::{Context, Result};
use data_encoding::HEXLOWER_PERMISSIVE;
use zeroize::Zeroizing;

use crate::cli::b3sum::args::KeyFormat;
use crate::cli::b3sum::dialect::Plain;

const LONGEST_KEY: usize = 64;
/// The longest key in hex, with room for blanks and a byte order mark.
const READ_LIMIT: usize = 256;

pub struct KeySource {
    pub input: Input,
    pub format: KeyFormat,
}

impl KeySource {
    /// Reads a key that suits `algorithm`, or with none, a key that some algorithm takes.
    pub fn read<T, N>(
        &self,
        engine: &mut Engine<T, N>,
        algorithm: Option<Algorithm>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        let (source, reason) = match self.input.is_stdin() {
            true => ("stdin".into(), "Cannot open `-` in keyed mode"),
            false => (
                self.input.name().display().to_string(),
                "the key is read from this stream, so it cannot be an input too",
            ),
        };
        let mut text = Zeroizing::new(vec![0; READ_LIMIT]);
        let len = engine.claim(&self.input, reason).and_then(|file| sys::fill(Blocking(&file), &mut text));
        text.truncate(len.with_context(|| format!("cannot read the key from {source}"))?);
        let key = match self.format {
            KeyFormat::Raw => text,
            KeyFormat::Hex => decode(&text).ok_or_else(|| {
                Plain(format!("the key from {source} is not a whole number of bytes in hex"))
            })?,
        };

        let longest = algorithm.map_or(LONGEST_KEY, |algorithm| algorithm.default_len() as usize);
        let problem = match key.len() {
            len if len > longest => format!("read more than {longest} key bytes from {source}"),
            len @ ..32 if algorithm == Some(Algorithm::Blake3) => {
                format!("expected 32 key bytes from {source}, found {len}")
            }
            0 => format!("expected a key from {source}, found 0 key bytes"),
            _ => return Ok(key),
        };
        // For stdin the message stays as scripts know it.
        let hint = match (self.format, self.input.is_stdin()) {
            (KeyFormat::Raw, false) if !key.is_empty() && decode(&key).is_some() => {
                " (it looks like hex: try --key-format hex)"
            }
            (KeyFormat::Raw, false) if key.ends_with(b"\n") => " (its final newline counts as a key byte)",
            _ => "",
        };
        Err(Plain(problem + hint).into())
    }
}

fn decode(text: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    // Tools such as xxd break the digits into lines.
    let mut digits = Zeroizing::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).to_vec());
    digits.retain(|byte| !byte.is_ascii_whitespace());
    let mut key = Zeroizing::new(vec![0; HEXLOWER_PERMISSIVE.decode_len(digits.len()).ok()?]);
    // At the limit, more may follow that was not read.
    (HEXLOWER_PERMISSIVE.decode_mut(&digits, &mut key).is_ok() && text.len() < READ_LIMIT).then_some(key)
}
