//! Turns UTF-16 into UTF-8, and leaves other bytes as they are.

use super::item::Problem;

#[derive(Debug, Default)]
pub struct Decoder {
    encoding: Option<Encoding>,
    /// Bytes that do not yet make a character, or tell the encoding.
    held: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
enum Encoding {
    Bytes,
    Utf16(fn([u8; 2]) -> u16),
}

impl Decoder {
    /// A decoder that takes nothing for a byte order mark.
    pub fn bytes_only() -> Self {
        Self { encoding: Some(Encoding::Bytes), held: Vec::new() }
    }

    /// Appends the text to `out`. `ended` says that no more input follows.
    pub fn decode(&mut self, input: &[u8], ended: bool, out: &mut Vec<u8>) -> Result<(), Problem> {
        if let Some(Encoding::Bytes) = self.encoding {
            out.extend_from_slice(input);
            return Ok(());
        }
        self.held.extend_from_slice(input);
        let encoding = match (self.encoding, &self.held[..]) {
            (Some(encoding), _) => encoding,
            // Two plain bytes settle it, so that a short first line is not held back.
            (None, [1..0xfe, 1..=0xff, ..]) => Encoding::Bytes,
            (None, held) if held.len() < 4 && !ended => return Ok(()),
            (None, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) => return Err(Problem::Utf32),
            (None, [0xff, 0xfe, ..]) => Encoding::Utf16(u16::from_le_bytes),
            (None, [0xfe, 0xff, ..]) => Encoding::Utf16(u16::from_be_bytes),
            (None, [b' '..=b'~', 0, b' '..=b'~', 0, ..] | [0, b' '..=b'~', 0, b' '..=b'~', ..]) => {
                return Err(Problem::UnmarkedUtf16);
            }
            (None, _) => Encoding::Bytes,
        };
        self.encoding = Some(encoding);
        let Encoding::Utf16(unit) = encoding else {
            out.append(&mut self.held);
            return Ok(());
        };

        let mut units = self.held.as_chunks().0;
        if let [before @ .., last] = units
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            units = before;
        }
        for character in char::decode_utf16(units.iter().copied().map(unit)) {
            out.extend_from_slice(character.map_err(|_| Problem::Utf16)?.encode_utf8(&mut [0; 4]).as_bytes());
        }
        self.held.drain(..2 * units.len());
        if ended && !self.held.is_empty() { Err(Problem::Utf16) } else { Ok(()) }
    }
}
