//! Who signed, and what.

use std::fmt::{self, Write};

/// Names and comments are chosen by strangers, and must not fill the screen.
const LONGEST_SHOWN: usize = 200;

/// A key, shown as its kind and id, and then any name and trusted comment in quotes.
/// That form is safe to print on a terminal. The text from its methods is not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signer {
    kind: &'static str,
    id: String,
    name: String,
    comment: Option<Box<Comment>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Comment {
    text: String,
    file_name: Option<Vec<u8>>,
}

impl Signer {
    pub(super) fn new(kind: &'static str, id: String, name: &[u8]) -> Self {
        Self { kind, id, name: String::from_utf8_lossy(name).into(), comment: None }
    }

    pub(super) fn with_trusted_comment(self, comment: &[u8]) -> Self {
        let file_name = comment.split(|&byte| byte == b'\t').find_map(|field| field.strip_prefix(b"file:"));
        let comment =
            Comment { text: String::from_utf8_lossy(comment).into(), file_name: file_name.map(Vec::from) };
        Self { comment: Some(Box::new(comment)), ..self }
    }

    /// One of `openpgp`, `minisign`, `signify` and `ssh`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// The fingerprint of an OpenPGP certificate or an SSH key, or the id of a minisign or signify key.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// An OpenPGP certificate's user id, or an SSH key's principals or comment.
    pub fn name(&self) -> Option<&str> {
        (!self.name.is_empty()).then_some(&self.name)
    }

    /// minisign's trusted comment, which was verified. Bytes that are not UTF-8 are replaced by U+FFFD.
    pub fn trusted_comment(&self) -> Option<&str> {
        Some(&self.comment.as_ref()?.text)
    }

    /// The `file:` field of the trusted comment: the name that the file had when it was signed.
    pub fn file_name(&self) -> Option<&[u8]> {
        self.comment.as_ref()?.file_name.as_deref()
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.kind {
            "openpgp" => "OpenPGP",
            "ssh" => "SSH",
            other => other,
        };
        write!(f, "{scheme} key {}", self.id)?;
        if let Some(name) = self.name() {
            write!(f, " {}", Quoted(name))?;
        }
        self.trusted_comment()
            .map_or(Ok(()), |comment| write!(f, ", with the trusted comment {}", Quoted(comment)))
    }
}

struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        f.write_char('"')?;
        for character in characters.by_ref().take(LONGEST_SHOWN) {
            match character {
                '\'' => f.write_char(character)?,
                // This also escapes the marks that turn text around.
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(if characters.next().is_some() { "\"..." } else { "\"" })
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
