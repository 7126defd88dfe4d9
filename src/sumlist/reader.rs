//! The streaming reader, and what spans lines: headers, signatures and sidecars.

use std::collections::VecDeque;

use super::line::{self, Line};
use super::tag::Tag;
use super::text::Decoder;
use super::{Entry, Item, Problem, gnu, split};
use crate::Algorithm;

const LONGEST_LINE: usize = 1 << 20;
const BEGIN_MESSAGE: &[u8] = b"-----BEGIN PGP SIGNED MESSAGE-----";
const BEGIN_SIGNATURE: &[u8] = b"-----BEGIN PGP SIGNATURE-----";
const END_SIGNATURE: &[u8] = b"-----END PGP SIGNATURE-----";

/// Which lists a [`Reader`] accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Text in any form that checksum tools and editors write.
    Lines,
    /// The same entries, each ended by a NUL.
    Zero,
    /// Just what GNU `b2sum` reads, for this algorithm.
    Gnu(Algorithm),
    /// Only names, one to a line, in text saved in any way.
    Names,
    /// Only names, each ended by a NUL.
    ZeroNames,
}

/// Reads lists from bytes that arrive in any pieces, in bounded memory.
#[derive(Debug)]
pub struct Reader {
    syntax: Syntax,
    decoder: Decoder,
    text: Vec<u8>,
    /// How much of `text` has been read.
    read: usize,
    lines: u64,
    input: InputState,
    items: VecDeque<(u64, Item)>,
    part: Part,
    header: Option<Tag>,
    /// A digest on its own, while it is all that the list has said.
    sidecar: Option<(u64, Entry)>,
    has_spoken: bool,
    gnu_one_blank: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum InputState {
    Open,
    Ended,
    Undecodable(Problem),
    Done,
}

/// Where a line lies with respect to a clear-signed message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Part {
    NoSignature,
    Outside,
    ArmourHeaders,
    Body,
    Signature,
}

impl Reader {
    /// A reader at the start of a list.
    pub fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            decoder: if syntax == Syntax::ZeroNames { Decoder::bytes_only() } else { Decoder::default() },
            text: Vec::new(),
            read: 0,
            lines: 0,
            input: InputState::Open,
            items: VecDeque::new(),
            part: Part::NoSignature,
            header: None,
            sidecar: None,
            has_spoken: false,
            gnu_one_blank: None,
        }
    }

    /// Goes on to another list. Under [`Syntax::Gnu`], all lists must separate names alike.
    pub fn restart(&mut self) {
        *self = Self { gnu_one_blank: self.gnu_one_blank, ..Self::new(self.syntax) };
    }

    /// Adds bytes. Take the items out before adding more.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.decode(bytes, InputState::Open);
    }

    /// Says that the list has ended, which may bring out more items.
    pub fn finish(&mut self) {
        self.decode(&[], InputState::Ended);
    }

    fn decode(&mut self, bytes: &[u8], state: InputState) {
        if self.input != InputState::Open {
            return;
        }
        self.text.drain(..std::mem::take(&mut self.read));
        let decoded = self.decoder.decode(bytes, state == InputState::Ended, &mut self.text);
        self.input = decoded.map_or_else(InputState::Undecodable, |()| state);
        // Looking ahead keeps an entry that comes before the signed part from being reported OK.
        let starts_line = |at: usize| at > 0 && self.text[at - 1] == b'\n';
        if (self.syntax, self.part) == (Syntax::Lines, Part::NoSignature)
            && memchr::memmem::find_iter(&self.text, BEGIN_MESSAGE).any(starts_line)
        {
            self.part = Part::Outside;
        }
    }

    /// The next item and its line number, or `None` if the bytes so far hold no more.
    pub fn next_item(&mut self) -> Option<(u64, Item)> {
        while self.items.is_empty() && self.input != InputState::Done {
            let (rest, ended) = (&self.text[self.read..], self.input == InputState::Ended);
            let split = match self.syntax {
                Syntax::Lines => split::at_any_line_end(rest, ended, true),
                Syntax::Names => split::at_any_line_end(rest, ended, false),
                Syntax::Zero | Syntax::ZeroNames => split::at_byte(rest, 0, ended),
                Syntax::Gnu(_) => split::at_byte(rest, b'\n', ended),
            };
            match (split, self.input) {
                (Some(split), _) if split.len <= LONGEST_LINE => {
                    let text = std::mem::take(&mut self.text);
                    self.lines += 1;
                    self.take_line(&text[self.read..][..split.len]);
                    if split.lines > 1 {
                        self.lines += split.lines - 1;
                        self.take_line(b"");
                    }
                    (self.text, self.read) = (text, self.read + split.consumed);
                }
                // The two bytes are for a line's end that is still in doubt.
                (split, _) if split.is_some() || rest.len() > LONGEST_LINE + 2 => {
                    self.give_up(Problem::LongLine)
                }
                (_, InputState::Undecodable(problem)) => self.give_up(problem),
                (_, InputState::Ended) => self.end(),
                _ => break,
            }
        }
        self.items.pop_front()
    }

    fn give_up(&mut self, problem: Problem) {
        self.lines += 1;
        self.emit(Item::Broken(problem));
        self.input = InputState::Done;
    }

    fn end(&mut self) {
        if matches!(self.part, Part::ArmourHeaders | Part::Body | Part::Signature) {
            return self.give_up(Problem::CutOff);
        }
        self.items.extend(self.sidecar.take().map(|(line, entry)| (line, Item::Sidecar(entry))));
        self.input = InputState::Done;
    }

    fn emit(&mut self, item: Item) {
        self.items.extend(self.sidecar.take().map(|(line, _)| (line, Item::Malformed(Problem::NoName))));
        self.items.push_back((self.lines, item));
        self.has_spoken = true;
    }

    fn take_line(&mut self, text: &[u8]) {
        match self.syntax {
            Syntax::Gnu(algorithm) => {
                if let Some(item) = gnu::parse(text, algorithm, &mut self.gnu_one_blank) {
                    self.emit(item);
                }
            }
            Syntax::Zero => self.take_content(text),
            Syntax::Lines => self.take_armoured(text),
            Syntax::ZeroNames => self.emit(Item::Name(text.into())),
            Syntax::Names => match line::unescape(line::strip_boms(text), false) {
                Ok(name) if name.iter().all(line::is_blank) => {}
                name => self.emit(name.map_or_else(Item::Malformed, Item::Name)),
            },
        }
    }

    fn take_armoured(&mut self, text: &[u8]) {
        match (self.part, line::strip_boms(text).trim_ascii_end()) {
            (Part::NoSignature | Part::Outside, BEGIN_MESSAGE) => {
                if self.part == Part::NoSignature && self.has_spoken || self.sidecar.is_some() {
                    self.emit(Item::Malformed(Problem::Unsigned));
                }
                self.items.push_back((self.lines, Item::Signed));
                (self.part, self.header) = (Part::ArmourHeaders, None);
            }
            (Part::ArmourHeaders, b"") => self.part = Part::Body,
            (Part::Body, BEGIN_SIGNATURE) => self.part = Part::Signature,
            (Part::Signature, END_SIGNATURE) => self.part = Part::Outside,
            (Part::NoSignature, _) => self.take_content(text),
            // A signature does not cover blanks at the end of a line, so they are no part of a name.
            (Part::Body, signed) => self.take_content(signed.strip_prefix(b"- ").unwrap_or(signed)),
            _ => {
                // Words of prose can pass for a short digest.
                if matches!(line::parse(text), Ok(Line::Named { tag, digest, .. }) if tag.is_some() || digest.len() >= 16)
                {
                    self.emit(Item::Malformed(Problem::Unsigned));
                }
            }
        }
    }

    fn take_content(&mut self, text: &[u8]) {
        let item = match line::parse(text) {
            Ok(Line::Nothing) => return,
            Ok(Line::Header(tag)) => return self.header = Some(tag),
            Ok(Line::Bare(digest)) => match self.entry(None, digest, Vec::new(), false) {
                Item::Entry(entry) if !self.has_spoken && self.sidecar.is_none() => {
                    return self.sidecar = Some((self.lines, entry));
                }
                _ => Item::Malformed(Problem::NoName),
            },
            Ok(Line::Named { tag, digest, name, escaped }) => self.entry(tag, digest, name, escaped),
            Err(problem) => Item::Malformed(problem),
        };
        self.emit(item);
    }

    fn entry(&self, tag: Option<Tag>, digest: Vec<u8>, name: Vec<u8>, escaped: bool) -> Item {
        let algorithm = match tag.as_ref().or(self.header.as_ref()) {
            None => None,
            Some(Tag::Foreign(algorithm)) => return Item::Foreign { algorithm: algorithm.clone(), name },
            Some(Tag::Ours { bits: Some(bits), .. }) if *bits != 8 * digest.len() as u64 => {
                return Item::Malformed(Problem::TagLength);
            }
            Some(Tag::Ours { algorithm, .. }) => Some(*algorithm),
        };
        Item::Entry(Entry { algorithm, tagged: tag.is_some(), digest, name, escaped })
    }
}
