//! An OpenPGP signature of text is of the text with CRLF at the end of each line.

/// The most input that is converted at once.
const PIECE_LEN: usize = 16 << 10;

pub struct LineEnds {
    /// The last two bytes of the input.
    last: [u8; 2],
    has_odd_end: bool,
    converted: Vec<u8>,
}

impl LineEnds {
    pub fn new() -> Self {
        Self { last: *b"\n\n", has_odd_end: false, converted: Vec::new() }
    }

    pub fn convert(&mut self, input: &[u8], mut take: impl FnMut(&[u8])) {
        for mut rest in input.chunks(PIECE_LEN) {
            self.converted.clear();
            while let Some(len) = memchr::memchr(b'\n', rest) {
                self.push(&rest[..len]);
                self.has_odd_end |= matches!(self.last, [_, 0] | [0 | b'\r', b'\r']);
                self.push(if self.last[1] == b'\r' { b"\n" } else { b"\r\n" });
                rest = &rest[len + 1..];
            }
            self.push(rest);
            take(&self.converted);
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.converted.extend_from_slice(bytes);
        match *bytes {
            [] => {}
            [only] => self.last = [self.last[1], only],
            [.., before, last] => self.last = [before, last],
        }
    }

    /// Whether a line ends in a NUL or a stray CR. GnuPG leaves those out of what it signs, and RFC 9580 does not.
    pub fn is_ambiguous(&self) -> bool {
        self.has_odd_end || matches!(self.last, [_, 0 | b'\r'])
    }
}
