//! Turns UTF-16 into UTF-8, and leaves other bytes as they are.

use encoding_rs::{DecoderResult, Encoding, UTF_8};

use super::item::Problem;

#[derive(Debug)]
pub enum Decoder {
    /// With the first byte, if that is all that has come.
    Starting(Vec<u8>),
    /// Names need not be text, so these are not decoded.
    Bytes,
    Utf16(encoding_rs::Decoder),
}

impl Default for Decoder {
    fn default() -> Self {
        Self::Starting(Vec::new())
    }
}

impl Decoder {
    /// Appends the text to `out`. `ended` says that no more input follows.
    pub fn decode(&mut self, input: &[u8], ended: bool, out: &mut Vec<u8>) -> Result<(), Problem> {
        match self {
            Self::Starting(start) if start.len() + input.len() < 2 && !ended => {
                start.extend_from_slice(input)
            }
            Self::Starting(start) => {
                let input = [start, input].concat();
                let marked = Encoding::for_bom(&input).filter(|&(encoding, _)| encoding != UTF_8);
                *self = marked.map_or(Self::Bytes, |(encoding, _)| Self::Utf16(encoding.new_decoder()));
                return self.decode(&input, ended, out);
            }
            Self::Bytes => out.extend_from_slice(input),
            Self::Utf16(decoder) => {
                let start = out.len();
                out.resize(start + decoder.max_utf8_buffer_length(input.len()).ok_or(Problem::Utf16)?, 0);
                let (result, _, len) =
                    decoder.decode_to_utf8_without_replacement(input, &mut out[start..], ended);
                out.truncate(start + len);
                return if result == DecoderResult::InputEmpty { Ok(()) } else { Err(Problem::Utf16) };
            }
        }
        Ok(())
    }
}
