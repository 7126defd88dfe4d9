//! Writing lines.

use std::borrow::Cow;

use data_encoding::BASE64;

use crate::function::{Algorithm, Lengths};

/// The parts of a line, and their order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `DIGEST  name`
    #[default]
    Plain,
    /// `DIGEST *name`
    Binary,
    /// `TAG (name) = DIGEST`
    Tagged,
    /// `DIGEST`
    Bare,
}

/// How a digest becomes text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Lower-case hex.
    #[default]
    Hex,
    /// Padded base64.
    Base64,
}

impl Encoding {
    /// Appends the text of `bytes`. A digest may be written in parts whose lengths are multiples of 3.
    pub fn append(self, bytes: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        if self == Self::Hex {
            out.resize(start + 2 * bytes.len(), 0);
            const_hex::encode_to_slice(bytes, &mut out[start..]).expect("there are two digits for each byte");
        } else {
            out.resize(start + BASE64.encode_len(bytes.len()), 0);
            BASE64.encode_mut(bytes, &mut out[start..]);
        }
    }
}

/// How lines are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Format {
    /// The parts of a line.
    pub layout: Layout,
    /// The digest's text.
    pub encoding: Encoding,
    /// Ends lines with a NUL, and leaves names unescaped.
    pub zero: bool,
}

impl Format {
    /// Appends a whole line.
    pub fn write_line(self, algorithm: Algorithm, digest: &[u8], name: &[u8], out: &mut Vec<u8>) {
        self.write_before_digest(algorithm, digest.len() as u64, name, out);
        self.encoding.append(digest, out);
        self.write_after_digest(name, out);
    }

    /// Appends the part of a line that comes before a digest of `len` bytes.
    pub fn write_before_digest(self, algorithm: Algorithm, len: u64, name: &[u8], out: &mut Vec<u8>) {
        if self.layout == Layout::Bare {
            return;
        }
        let name = self.written(name);
        if let Cow::Owned(_) = name {
            out.push(b'\\');
        }
        if self.layout == Layout::Tagged {
            out.extend_from_slice(algorithm.tag().as_bytes());
            if algorithm.lengths() == Lengths::Parameter && len != algorithm.default_len() {
                out.extend_from_slice(format!("-{}", 8 * len).as_bytes());
            }
            out.extend_from_slice(&[b" (", &name[..], b") = "].concat());
        }
    }

    /// Appends the rest of the line, and its end.
    pub fn write_after_digest(self, name: &[u8], out: &mut Vec<u8>) {
        if let Layout::Plain | Layout::Binary = self.layout {
            out.extend_from_slice(if self.layout == Layout::Plain { b"  " } else { b" *" });
            out.extend_from_slice(&self.written(name));
        }
        out.push(if self.zero { 0 } else { b'\n' });
    }

    fn written(self, name: &[u8]) -> Cow<'_, [u8]> {
        if self.zero { name.into() } else { escape(name) }
    }
}

pub fn needs_escape(name: &[u8]) -> bool {
    memchr::memchr3(b'\\', b'\n', b'\r', name).is_some()
}

/// A name with each backslash, LF and CR escaped. It is borrowed if it has none.
pub fn escape(name: &[u8]) -> Cow<'_, [u8]> {
    if !needs_escape(name) {
        return name.into();
    }
    let escaped = name.iter().flat_map(|byte| match byte {
        b'\\' => b"\\\\",
        b'\n' => b"\\n",
        b'\r' => b"\\r",
        _ => std::slice::from_ref(byte),
    });
    escaped.copied().collect()
}
