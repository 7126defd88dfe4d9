//! Finding a file's name in text that cannot be read as an entry.

use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;

use crate::catalog::spelling::{dot_for_blank, plainest};
use crate::storage::{Input, Opener, ReadError};

const PIECE_LEN: usize = 64 << 10;
/// Prose seldom has this many in a row.
const HEX_DIGITS: usize = 16;
const SHORTEST_DIGEST: usize = 32;

/// Whether a line has what may be a damaged digest: a run of hex digits, or the end of a tagged line.
pub fn has_digest(line: &[u8]) -> bool {
    // A log of the download has its address, in which such runs are common.
    let words = line
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.starts_with(b"https://") && !word.starts_with(b"http://"));
    words.flat_map(|word| word.split(|byte| !byte.is_ascii_hexdigit())).any(|run| run.len() >= HEX_DIGITS)
        || [&b") = "[..], b")= ", b"=  ", b"= *"]
            .iter()
            .any(|mark| memchr::memmem::find(line, mark).is_some())
}

/// Whether a small file has a word that could be a strong digest, in hex or in base64.
pub fn may_have_digest(file: &Path) -> Result<bool, ReadError> {
    let mut text = Vec::new();
    Opener::default().open_regular(&Input::path(file))?.read_to_end(&mut text)?;
    let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte);
    Ok(is_utf16(&text) || text.split(ends_word).any(|word| word.len() >= SHORTEST_DIGEST))
}

/// Whether a line has the name, and not just as a part of a longer one.
pub fn has_name(line: &[u8], name: &Path) -> bool {
    let (line, name) =
        (plainest(line, false), plainest(name.file_name().unwrap_or_default().as_encoded_bytes(), false));
    let continues_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    memchr::memmem::find_iter(&dotted(&line), &dotted(&name)).any(|at| {
        let after = &line[at + name.len()..];
        !line[..at].last().is_some_and(|byte| continues_name(byte) || *byte == b'.')
            && !after.strip_prefix(b".").unwrap_or(after).first().is_some_and(continues_name)
    })
}

fn dotted(text: &[u8]) -> Vec<u8> {
    text.iter().copied().map(dot_for_blank).collect()
}

/// Whether a file starts as text does.
pub fn is_text(file: &Path) -> Result<bool, ReadError> {
    let mut start = Vec::with_capacity(512);
    Opener::default().open_regular(&Input::path(file))?.take(512).read_to_end(&mut start)?;
    Ok(is_utf16(&start) || !start.contains(&0))
}

fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Whether a file may have one of the names, in any spelling. Searching is many times as fast as parsing.
pub fn may_have_any<'a>(
    file: &Path,
    names: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<bool, ReadError> {
    let needles = Vec::from_iter(names.into_iter().map(|name| Needle::of(name)));
    let overlap = needles.iter().map(|needle| needle.finder.needle().len() + 1).max().unwrap_or(0);
    let mut source = Opener::default().open_regular(&Input::path(file))?;
    let mut text = Vec::with_capacity(PIECE_LEN + overlap);
    while source.by_ref().take(PIECE_LEN as u64).read_to_end(&mut text)? != 0 {
        text.iter_mut().for_each(|byte| *byte = dot_for_blank(*byte));
        if is_utf16(&text) || needles.iter().any(|needle| needle.is_in(&text)) {
            return Ok(true);
        }
        text.drain(..text.len().saturating_sub(overlap));
    }
    source.expect_unchanged().map(|()| false)
}

/// The longest part of a name that every spelling has.
struct Needle {
    finder: Finder<'static>,
    is_whole_name: bool,
}

impl Needle {
    fn of(name: &Path) -> Self {
        let name = dotted(&plainest(name.file_name().unwrap_or_default().as_encoded_bytes(), false));
        let parts = name.split(|byte| !byte.is_ascii() || b"%\r\n".contains(byte));
        let longest = parts.max_by_key(|part| part.len()).unwrap_or_default();
        Self { finder: Finder::new(longest).into_owned(), is_whole_name: longest.len() == name.len() }
    }

    fn is_in(&self, text: &[u8]) -> bool {
        let is_in_word = |at: usize| {
            let around = [at.checked_sub(1), Some(at + self.finder.needle().len())];
            around.into_iter().flatten().any(|at| text.get(at).is_some_and(u8::is_ascii_alphanumeric))
        };
        self.finder.find_iter(text).any(|at| !self.is_whole_name || !is_in_word(at))
    }
}
