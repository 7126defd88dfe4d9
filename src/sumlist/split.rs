//! Finds where a line ends, at the same place however much of the text has arrived.

use memchr::{memchr, memchr2};

use super::formats;
use super::line::{Context, Line};

pub const LONGEST_LINE: usize = 1 << 20;
/// The longest line and a CRLF. Text past this never has a say in where a line ends.
const HORIZON: usize = LONGEST_LINE + 2;

/// What ends a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    Byte(u8),
    /// This and the next are LF, CRLF or CR alone.
    #[default]
    OfEntry,
    OfName,
}

#[derive(Debug, Default)]
pub struct Splitter {
    ending: Ending,
    /// How much text was too little to tell. Searching it again for each new byte would be quadratic.
    searched: usize,
}

impl Splitter {
    pub fn new(ending: Ending) -> Self {
        Self { ending, searched: 0 }
    }

    /// The first line, or `None` if more text is needed to tell; then call again with more.
    /// A line that is too long is cut short, but still longer than [`LONGEST_LINE`].
    pub fn first_line(&mut self, text: &[u8], ended: bool) -> Option<Split> {
        let text = &text[..text.len().min(HORIZON)];
        let ended = ended || text.len() == HORIZON;
        let is_worth_searching = ended || self.searched == 0 || self.may_end_in(&text[self.searched - 1..]);
        let split = match self.ending {
            _ if !is_worth_searching => None,
            Ending::Byte(terminator) => at_byte(text, terminator, ended),
            ending => at_any_line_end(text, ended, ending == Ending::OfEntry),
        };
        self.searched = if split.is_some() { 0 } else { text.len() };
        split
    }

    fn may_end_in(&self, text: &[u8]) -> bool {
        match self.ending {
            Ending::Byte(terminator) => memchr(terminator, text).is_some(),
            Ending::OfEntry | Ending::OfName => next_end(text, 0, false).is_some(),
        }
    }
}

/// The first line of some text.
pub struct Split {
    pub len: usize,
    /// The line and what ends it.
    pub consumed: usize,
    /// A run of lone CRs ends several lines, of which only the first has text.
    pub lines: u64,
}

fn whole(text: &[u8], ended: bool) -> Option<Split> {
    (ended && !text.is_empty()).then_some(Split { len: text.len(), consumed: text.len(), lines: 1 })
}

/// The first line that `terminator` ends, or `None` if more text is needed to tell.
fn at_byte(text: &[u8], terminator: u8, ended: bool) -> Option<Split> {
    memchr(terminator, text)
        .map(|len| Split { len, consumed: len + 1, lines: 1 })
        .or_else(|| whole(text, ended))
}

/// The same for LF, CRLF or CR alone.
///
/// Some tools write a CR in a name as it is. So a lone CR is kept if what follows it runs up to an
/// LF and, in a list of `entries`, is the rest of an entry and not one of its own.
fn at_any_line_end(text: &[u8], ended: bool, entries: bool) -> Option<Split> {
    let Some((len, consumed, by_lf)) = next_end(text, 0, ended) else { return whole(text, ended) };
    if by_lf {
        return Some(Split { len, consumed, lines: 1 });
    }
    let is_entry = |text| matches!(formats::parse(text, &Context::default()), Ok(Line::Named { .. }));
    match next_end(text, consumed, ended) {
        Some((next_len, next_consumed, true))
            if !entries || is_entry(&text[..next_len]) && !is_entry(&text[consumed..next_len]) =>
        {
            Some(Split { len: next_len, consumed: next_consumed, lines: 1 })
        }
        None if !ended => None,
        _ => Some(Split { len, consumed, lines: (consumed - len) as u64 }),
    }
}

/// The start and end of the next run of CRs or LF, and whether an LF closes it.
fn next_end(text: &[u8], from: usize, ended: bool) -> Option<(usize, usize, bool)> {
    let start = from + memchr2(b'\r', b'\n', &text[from..])?;
    let after_crs = start + text[start..].iter().take_while(|&&byte| byte == b'\r').count();
    match text.get(after_crs) {
        Some(b'\n') => Some((start, after_crs + 1, true)),
        None if !ended => None,
        _ => Some((start, after_crs, false)),
    }
}
