//! Which lines count in a list that may be clear-signed, or have signify's embedded signature.
//!
//! Prose may come before a signed message, and is then ignored. In a plain list the same lines are
//! errors. Only later lines tell which it is, so what may be prose is held back until an entry, a
//! signed message or the end settles it.

use super::formats;
use super::item::Problem;
use super::line::{self, Context, Line};

const BEGIN_MESSAGE: &[u8] = b"-----BEGIN PGP SIGNED MESSAGE-----";
const BEGIN_SIGNATURE: &[u8] = b"-----BEGIN PGP SIGNATURE-----";
const END_SIGNATURE: &[u8] = b"-----END PGP SIGNATURE-----";
pub const SIGNIFY_COMMENT: &[u8] = b"untrusted comment: ";
/// The algorithm, the key's number and the signature.
const SIGNIFY_SIGNATURE_LEN: usize = 2 + 8 + 64;

/// With more prose than this at its start, a list is taken for a plain one.
const MOST_HELD_LINES: usize = 4096;
const MOST_HELD_BYTES: usize = 1 << 20;
/// Words of prose can pass for a digest that is shorter.
const SHORTEST_DIGEST: usize = 16;

#[derive(Debug, Default)]
pub struct Envelope {
    part: Part,
    held: Vec<(u64, Vec<u8>)>,
    held_bytes: usize,
}

/// Where a line lies with respect to a clear-signed message.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Part {
    /// Neither an entry nor a signed message has come.
    #[default]
    Undecided,
    Plain,
    ArmourHeaders,
    Body,
    Signature,
    After,
    /// All that follows this line is signed.
    SignifySignature,
}

/// What to do with a line.
pub enum Action<'a> {
    Skip,
    /// Read the lines that [`Envelope::release`] gives, and then this text.
    Read(&'a [u8]),
    Refuse(Problem),
    /// A signed message begins. Lines that were read before it are not signed.
    Begin {
        after_unsigned: bool,
    },
}

impl Envelope {
    /// Takes the next line.
    pub fn take<'a>(&mut self, number: u64, text: &'a [u8], context: &Context) -> Action<'a> {
        // A signature does not cover blanks at the end of a line, so they are no part of a name.
        let trimmed = line::strip_boms(text).trim_ascii_end();
        match (self.part, trimmed) {
            (Part::Undecided | Part::Plain | Part::After, BEGIN_MESSAGE) => {
                let after_unsigned = self.part == Part::Plain;
                *self = Self { part: Part::ArmourHeaders, ..Self::default() };
                Action::Begin { after_unsigned }
            }
            (Part::Undecided, _) if number == 1 && trimmed.starts_with(SIGNIFY_COMMENT) => {
                self.enter(Part::SignifySignature)
            }
            (Part::SignifySignature, _) => {
                self.part = Part::Plain;
                let is_signature =
                    line::decode_digest(trimmed).is_ok_and(|bytes| bytes.len() == SIGNIFY_SIGNATURE_LEN);
                if is_signature {
                    Action::Begin { after_unsigned: false }
                } else {
                    Action::Refuse(Problem::Form)
                }
            }
            (Part::ArmourHeaders, b"") => self.enter(Part::Body),
            (Part::Body, BEGIN_SIGNATURE) => self.enter(Part::Signature),
            (Part::Signature, END_SIGNATURE) => self.enter(Part::After),
            (Part::Undecided, _) => self.hold_if_prose(number, text, context),
            (Part::Plain, _) => Action::Read(text),
            (Part::Body, _) => Action::Read(trimmed.strip_prefix(b"- ").unwrap_or(trimmed)),
            (Part::ArmourHeaders | Part::Signature | Part::After, _) => {
                why_not_prose(text, context).map_or(Action::Skip, Action::Refuse)
            }
        }
    }

    /// The lines held back, with their numbers, now that no signed message came to excuse them.
    pub fn release(&mut self) -> Vec<(u64, Vec<u8>)> {
        std::mem::take(&mut self.held)
    }

    /// Whether a list that ends here is cut off.
    pub fn is_open(&self) -> bool {
        matches!(self.part, Part::ArmourHeaders | Part::Body | Part::Signature)
    }

    fn enter(&mut self, part: Part) -> Action<'static> {
        self.part = part;
        Action::Skip
    }

    fn hold_if_prose<'a>(&mut self, number: u64, text: &'a [u8], context: &Context) -> Action<'a> {
        let fits = self.held.len() < MOST_HELD_LINES && self.held_bytes + text.len() <= MOST_HELD_BYTES;
        // A comment settles nothing, however many there are.
        if text.trim_ascii().is_empty() || !fits && matches!(formats::parse(text, context), Ok(Line::Nothing))
        {
            return Action::Skip;
        }
        if !fits || why_not_prose(text, context).is_some() {
            self.part = Part::Plain;
            return Action::Read(text);
        }
        self.held.push((number, text.to_vec()));
        self.held_bytes += text.len();
        Action::Skip
    }
}

/// Why a line outside the signed body may not be ignored.
pub fn why_not_prose(text: &[u8], context: &Context) -> Option<Problem> {
    // Damage leaves zeros, and there may have been entries under them.
    if text.contains(&0) {
        return Some(Problem::Nul);
    }
    let is_entry = match formats::parse(text, context).ok()? {
        Line::Named { tag, digest, .. } => {
            tag.is_some()
                || digest.len() >= SHORTEST_DIGEST
                || context.chosen_len == Some(digest.len() as u64)
        }
        other => matches!(other, Line::Columns(_)),
    };
    is_entry.then_some(Problem::Unsigned)
}
