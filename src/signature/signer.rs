//! Who signed, and what.

use std::fmt::{self, Write};

/// Names are chosen by strangers, and must not fill the screen.
const LONGEST_NAME: usize = 200;

/// A key, shown as its kind, its id, and its name if it has one. It is safe to print on a terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signer {
    kind: &'static str,
    id: String,
    name: String,
}

impl Signer {
    pub(super) fn new(kind: &'static str, id: String, name: &[u8]) -> Self {
        Self { kind, id, name: String::from_utf8_lossy(name).chars().take(LONGEST_NAME).collect() }
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} key {}", self.kind, self.id)?;
        if self.name.is_empty() {
            return Ok(());
        }
        f.write_str(" (")?;
        for character in self.name.chars() {
            match character {
                '\'' | '"' => f.write_char(character)?,
                // This also escapes the marks that turn text around.
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(")")
    }
}

/// A list that held its own signature, which was good.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opened {
    /// Who signed it.
    pub signer: Signer,
    /// The text that was signed. In a clear-signed list, dash escapes are undone, and each line ends with
    /// a line feed and no blanks, as the signature covers neither those nor the kind of line ending.
    pub body: Vec<u8>,
    /// All the text before and after the signed message. Anyone may have written it.
    pub outside: Vec<u8>,
    /// The line of the list at which the body starts, counted from 1.
    pub first_line: u64,
}
