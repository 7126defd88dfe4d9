//! The streaming reader: lines to items, with what spans lines, such as headers and sidecars.

use std::collections::VecDeque;

use super::form::Form;
use super::item::{Entry, Item, Problem};
use super::line::{self, Context, Line};
use super::signed::{Action, Envelope, why_not_prose};
use super::split::{Ending, LONGEST_LINE, Splitter};
use super::tag::Tag;
use super::text::Decoder;
use super::{dressed, formats, gnu};
use crate::function::Algorithm;

/// Where a NUL ends each line, this many empty lines are damage: an entry could lie under more.
const DAMAGING_ZEROS: u64 = 16;

/// Which lists a [`Reader`] accepts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Text in any form that checksum tools and editors write.
    #[default]
    Lines,
    /// The same entries, each ended by a NUL.
    Zero,
    /// Just what GNU's tool for this algorithm reads.
    Gnu(Algorithm),
    /// Only names, one to a line, in text saved in any way.
    Names,
    /// Only names, each ended by a NUL.
    ZeroNames,
}

/// Reads lists from bytes that arrive in any pieces, in bounded memory.
///
/// The items are the same however the bytes are cut. At the start of a list, lines that may be the
/// prose before a signed message give their items only once an entry or the end has come.
#[derive(Debug, Default)]
pub struct Reader {
    syntax: Syntax,
    context: Context,
    /// Nothing is read until it is known whether the list is short enough for that.
    may_be_dressed: bool,
    sidecar_name: Option<Vec<u8>>,
    form: Option<Form>,
    /// The text of each malformed line whose item has not been dealt with, if that is wanted.
    malformed: Option<VecDeque<(u64, Vec<u8>)>>,
    decoder: Decoder,
    splitter: Splitter,
    text: Vec<u8>,
    /// How much of `text` has been read.
    read: usize,
    lines: u64,
    input: InputState,
    items: VecDeque<(u64, Item)>,
    envelope: Envelope,
    header: Option<Tag>,
    /// A digest on its own, while it is all that the list has said.
    sidecar: Option<(u64, Entry)>,
    has_spoken: bool,
    /// Under [`Syntax::Zero`], the empty lines since the last with text.
    zeros: u64,
    gnu_one_blank: Option<bool>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum InputState {
    #[default]
    Open,
    Ended,
    Undecodable(Problem),
    Done,
}

impl Reader {
    /// A reader at the start of a list.
    pub fn new(syntax: Syntax) -> Self {
        let ending = match syntax {
            Syntax::Lines => Ending::OfEntry,
            Syntax::Names => Ending::OfName,
            Syntax::Zero | Syntax::ZeroNames => Ending::Byte(0),
            Syntax::Gnu(_) => Ending::Byte(b'\n'),
        };
        let decoder = if syntax == Syntax::ZeroNames { Decoder::Bytes } else { Decoder::default() };
        Self { syntax, decoder, splitter: Splitter::new(ending), ..Self::default() }
    }

    /// Remembers the comments, and how the first entry is written.
    pub(crate) fn keeping_form(self) -> Self {
        Self { form: Some(Form::default()), ..self }
    }

    pub(crate) fn take_form(&mut self) -> Form {
        self.form.take().unwrap_or_default()
    }

    /// Remembers each malformed line until it is taken.
    pub(crate) fn keeping_malformed(self) -> Self {
        Self { malformed: Some(VecDeque::new()), ..self }
    }

    pub(crate) fn take_malformed(&mut self, line: u64) -> Vec<u8> {
        let kept = self.malformed.as_mut().and_then(|kept| kept.pop_front_if(|(number, _)| *number == line));
        kept.map(|(_, text)| text).unwrap_or_default()
    }

    /// Whether the text around a signed `body` is more than prose, in the format that the body has.
    pub(crate) fn has_entries_outside(mut self, body: &[u8], outside: &[u8]) -> bool {
        let lines = |text| <[u8]>::split(text, |byte| b"\r\n".contains(byte));
        for line in lines(body) {
            if let Ok(Line::Columns(columns)) = formats::parse(line, &self.context) {
                self.context.columns = Some(columns);
            }
        }
        lines(outside).any(|line| why_not_prose(line, &self.context).is_some())
    }

    /// Takes a line with a digest of `len` bytes for an entry and never for prose, however short.
    pub(crate) fn with_chosen_len(mut self, len: Option<u64>) -> Self {
        self.context.chosen_len = len;
        self
    }

    /// Also reads `name CRC32` lines, as suits a list that is named `.sfv`. Call it before feeding a list.
    pub fn expect_sfv(&mut self) {
        self.context.is_sfv = true;
        self.mark_as_foreign();
    }

    /// Also takes a short text with one digest among its words for an [`Item::Sidecar`], as suits a list
    /// that is named after a file. With a `name`, the text must say that it is about that file. Call it before feeding a list.
    pub fn expect_sidecar(&mut self, name: Option<&[u8]>) {
        self.sidecar_name = name.map(Vec::from);
        self.may_be_dressed = self.syntax == Syntax::Lines;
    }

    /// Reads lines as a BagIt manifest has them. That of a real bag is not ours to write.
    pub(crate) fn expect_manifest(&mut self, is_in_a_bag: bool) {
        self.context.is_manifest = self.syntax == Syntax::Lines;
        if is_in_a_bag {
            self.mark_as_foreign();
        }
    }

    pub(crate) fn is_manifest(&self) -> bool {
        self.context.is_manifest
    }

    fn mark_as_foreign(&mut self) {
        self.form.iter_mut().for_each(|form| form.is_foreign = true);
    }

    /// Goes on to another list. Under [`Syntax::Gnu`], all lists must separate names alike.
    pub fn restart(&mut self) {
        let context = Context { chosen_len: self.context.chosen_len, ..Context::default() };
        *self = Self { context, gnu_one_blank: self.gnu_one_blank, ..Self::new(self.syntax) };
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
    }

    /// The next item and its line number, or `None` if the bytes so far hold no more.
    pub fn next_item(&mut self) -> Option<(u64, Item)> {
        if self.may_be_dressed && self.text.len() < dressed::LONGEST {
            match self.input {
                InputState::Open => return None,
                InputState::Ended => self.take_dressed(),
                _ => {}
            }
        }
        self.may_be_dressed = false;
        while self.items.is_empty() && self.input != InputState::Done {
            let split = self.splitter.first_line(&self.text[self.read..], self.input == InputState::Ended);
            match (split, self.input) {
                (Some(split), _) if split.len > LONGEST_LINE => self.give_up(Problem::LongLine),
                (Some(split), _) => {
                    let text = std::mem::take(&mut self.text);
                    self.lines += 1;
                    self.take_line(&text[self.read..][..split.len]);
                    if split.lines > 1 {
                        self.lines += split.lines - 1;
                        self.take_line(b"");
                    }
                    self.text = text;
                    self.read += split.consumed;
                }
                (None, InputState::Undecodable(problem)) => self.give_up(problem),
                (None, InputState::Ended) => self.end(),
                (None, _) => break,
            }
        }
        self.items.pop_front()
    }

    fn take_dressed(&mut self) {
        if let Some(digest) = dressed::digest_in(&self.text, &self.context)
            && self.sidecar_name.as_ref().is_none_or(|name| dressed::is_about(&self.text, name))
            && let Item::Entry(entry) =
                self.entry(None, digest, self.sidecar_name.clone().unwrap_or_default(), false)
        {
            self.items.push_back((1, Item::Sidecar(entry)));
            self.input = InputState::Done;
            self.mark_as_foreign();
        }
    }

    fn give_up(&mut self, problem: Problem) {
        self.take_held();
        self.emit(self.lines + 1, Item::Broken(problem));
        self.input = InputState::Done;
    }

    fn end(&mut self) {
        if self.envelope.is_open() {
            return self.give_up(Problem::CutOff);
        }
        self.take_held();
        self.items.extend(self.sidecar.take().map(|(line, entry)| (line, Item::Sidecar(entry))));
        self.input = InputState::Done;
    }

    fn emit(&mut self, number: u64, item: Item) {
        self.items.extend(self.sidecar.take().map(|(line, _)| (line, Item::Malformed(Problem::NoName))));
        self.items.push_back((number, item));
        self.has_spoken = true;
    }

    fn take_line(&mut self, text: &[u8]) {
        let number = self.lines;
        match self.syntax {
            Syntax::Gnu(algorithm) => {
                if let Some(item) = gnu::parse(text, algorithm, &mut self.gnu_one_blank) {
                    self.emit(number, item);
                }
            }
            Syntax::Zero => {
                self.zeros = if text.is_empty() { self.zeros + 1 } else { 0 };
                if self.zeros == DAMAGING_ZEROS {
                    self.emit(number, Item::Malformed(Problem::Nul));
                }
                self.take_content(number, text);
            }
            Syntax::Lines => self.take_enveloped(number, text),
            Syntax::ZeroNames => self.emit(number, Item::Name(text.into())),
            Syntax::Names => match line::unescape(line::strip_boms(text), false) {
                Ok(name) if name.iter().all(line::is_blank) => {}
                name => self.emit(number, name.map_or_else(Item::Malformed, Item::Name)),
            },
        }
    }

    fn take_enveloped(&mut self, number: u64, text: &[u8]) {
        match self.envelope.take(number, text, &self.context) {
            Action::Skip => {}
            Action::Read(content) => {
                self.take_held();
                self.take_content(number, content);
            }
            Action::Refuse(problem) => self.emit_for_text(number, Item::Malformed(problem), text),
            Action::Begin { after_unsigned } => {
                if after_unsigned {
                    self.emit(number, Item::Malformed(Problem::Unsigned));
                }
                self.items.push_back((number, Item::Signed));
                self.header = None;
            }
        }
    }

    fn take_held(&mut self) {
        for (number, text) in self.envelope.release() {
            self.take_content(number, &text);
        }
    }

    fn take_content(&mut self, number: u64, text: &[u8]) {
        let parsed = formats::parse(text, &self.context);
        if let (Some(form), Ok(parsed)) = (&mut self.form, &parsed) {
            form.observe(text, parsed);
        }
        let item = match parsed {
            Ok(Line::Nothing | Line::Aside) => return,
            Ok(Line::Columns(columns)) => return self.context.columns = Some(columns),
            Ok(Line::Header(tag)) => return self.header = Some(tag),
            Ok(Line::Bare(digest)) => match self.entry(None, digest, Vec::new(), false) {
                Item::Entry(entry) if !self.has_spoken && self.sidecar.is_none() => {
                    return self.sidecar = Some((number, entry));
                }
                _ => Item::Malformed(Problem::NoName),
            },
            Ok(Line::Named { tag, digest, name, escaped, may_have_mode }) => {
                match self.entry(tag, digest, name, escaped) {
                    Item::Entry(entry) => Item::Entry(Entry { may_have_mode, ..entry }),
                    other => other,
                }
            }
            Err(problem) => Item::Malformed(problem),
        };
        self.emit_for_text(number, item, text);
    }

    fn emit_for_text(&mut self, number: u64, item: Item, text: &[u8]) {
        if let (Some(kept), Item::Malformed(_)) = (&mut self.malformed, &item) {
            kept.push_back((number, text.into()));
        }
        self.emit(number, item);
    }

    fn entry(&self, tag: Option<Tag>, digest: Vec<u8>, name: Vec<u8>, escaped: bool) -> Item {
        let tagged = tag.is_some();
        let algorithm = match tag.as_ref().or(self.header.as_ref()) {
            Some(&Tag::Ours { algorithm, bits })
                if bits.is_none_or(|bits| bits == 8 * digest.len() as u64) =>
            {
                Some(algorithm)
            }
            Some(Tag::Ours { .. }) if tagged => return Item::Malformed(Problem::TagLength),
            Some(Tag::Foreign(algorithm)) => return Item::Foreign { algorithm: algorithm.clone(), name },
            _ => None,
        };
        Item::Entry(Entry { algorithm, tagged, digest, name, escaped, may_have_mode: false })
    }
}
