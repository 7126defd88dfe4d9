//! How a list was written, for whoever will write it again.

use super::line::{self, Line};
use super::tag::Tag;
use super::write::{Encoding, Format, Layout};
use crate::function::Algorithm;

#[derive(Debug, Default)]
pub struct Form {
    /// Each with the tag that it holds, if it is a header.
    comments: Vec<(Vec<u8>, Option<Tag>)>,
    /// That of the first entry.
    pub format: Option<Format>,
    /// It is in a format that we read, but do not write.
    pub is_foreign: bool,
}

impl Form {
    /// Takes a line that is not blank, and what it was read as.
    pub(super) fn observe(&mut self, text: &[u8], parsed: &Line) {
        let text = line::strip_boms(text).trim_ascii_start();
        let mut keep = |tag| self.comments.push((text.into(), tag));
        match parsed {
            Line::Nothing if !text.is_empty() => keep(None),
            Line::Aside | Line::Columns(_) => self.is_foreign = true,
            Line::Header(tag) => keep(Some(tag.clone())),
            Line::Named { tag, digest, .. } if self.format.is_none() => {
                let is_hex =
                    memchr::memmem::find(&text.to_ascii_lowercase(), const_hex::encode(digest).as_bytes())
                        .is_some();
                let after_digest = line::first_blank(text).and_then(|blank| text.get(blank + 1));
                let layout = match (tag, after_digest) {
                    (Some(_), _) => Layout::Tagged,
                    (None, Some(b'*')) => Layout::Binary,
                    (None, _) => Layout::Plain,
                };
                self.format = Some(Format {
                    layout,
                    encoding: if is_hex { Encoding::Hex } else { Encoding::Base64 },
                    zero: false,
                });
            }
            _ => {}
        }
    }
}

impl Form {
    /// The algorithm of the last header.
    pub fn header(&self) -> Option<Algorithm> {
        let last = self.comments.iter().rev().find_map(|(_, tag)| tag.as_ref())?;
        if let Tag::Ours { algorithm, bits: None } = *last { Some(algorithm) } else { None }
    }

    /// The comments, as they can stand above all the lines. A header of another algorithm would change their meaning.
    pub fn comments_for(&self, own: Algorithm) -> Vec<Vec<u8>> {
        let harmless = |(text, tag): &(Vec<u8>, Option<Tag>)| match tag {
            Some(Tag::Ours { algorithm, .. }) if *algorithm == own => text.clone(),
            Some(_) => [b"#", &text[..]].concat(),
            None => text.clone(),
        };
        self.comments.iter().map(harmless).collect()
    }
}
