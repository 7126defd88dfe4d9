//! Finding, among thousands of globs, the few that could match a name.
//!
//! Each glob is filed under its longest run of plain text, which any name that it matches must hold.

use std::cmp::Reverse;
use std::ops::Range;

pub struct GlobIndex<T> {
    /// All the globs, end to end, as there may be a million.
    bytes: Vec<u8>,
    /// In the order of their texts, and among equal texts the last one given first.
    globs: Vec<Filed<T>>,
    /// The globs whose texts have one place and one length.
    shelves: Vec<(Place, usize, Range<usize>)>,
}

/// Where in a name the text must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Anywhere,
    End,
    Start,
}

struct Filed<T> {
    glob: Range<u32>,
    place: Place,
    text: Range<u32>,
    value: T,
}

impl<T> Filed<T> {
    fn shelf(&self) -> (Place, usize) {
        (self.place, self.text.len())
    }
}

fn part<'a>(bytes: &'a [u8], range: &Range<u32>) -> &'a [u8] {
    &bytes[range.start as usize..range.end as usize]
}

impl<T> Default for GlobIndex<T> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<T> GlobIndex<T> {
    /// The globs must come to less than 4 GiB.
    pub fn new<'g>(given: impl IntoIterator<Item = (&'g [u8], T)>) -> Self {
        let (mut bytes, mut globs) = (Vec::new(), Vec::new());
        for (glob, value) in given {
            let (place, text) = longest_plain_text(glob);
            let at = |offset: usize| (bytes.len() + offset) as u32;
            globs.push(Filed {
                glob: at(0)..at(glob.len()),
                place,
                text: at(text.start)..at(text.end),
                value,
            });
            bytes.extend_from_slice(glob);
        }
        globs.sort_unstable_by_key(|filed| {
            (filed.shelf(), part(&bytes, &filed.text), Reverse(filed.glob.start))
        });
        let (mut shelves, mut start) = (Vec::new(), 0);
        for shelf in globs.chunk_by(|left, right| left.shelf() == right.shelf()) {
            let (place, len) = shelf[0].shelf();
            shelves.push((place, len, start..start + shelf.len()));
            start += shelf.len();
        }
        Self { bytes, globs, shelves }
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// Every glob that matches is among these, perhaps more than once.
    pub fn candidates<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = (&'a [u8], &'a T)> {
        self.shelves.iter().filter(|shelf| shelf.1 <= name.len()).flat_map(move |(place, len, globs)| {
            let (globs, last) = (&self.globs[globs.clone()], name.len() - len);
            let starts = match place {
                Place::Start => 0..=0,
                Place::End => last..=last,
                Place::Anywhere => 0..=last,
            };
            starts.flat_map(move |start| {
                let text = &name[start..start + len];
                let from_first =
                    &globs[globs.partition_point(|filed| part(&self.bytes, &filed.text) < text)..];
                from_first
                    .iter()
                    .take_while(move |filed| part(&self.bytes, &filed.text) == text)
                    .map(|filed| (part(&self.bytes, &filed.glob), &filed.value))
            })
        })
    }
}

fn longest_plain_text(glob: &[u8]) -> (Place, Range<usize>) {
    let first_bracket = memchr::memchr(b'[', glob).unwrap_or(glob.len());
    let (mut longest, mut start) = ((Place::Start, 0..0), 0);
    for run in glob.split(|byte| b"*?[]\\".contains(byte)) {
        let end = start + run.len();
        // `**/` may match nothing at all, not even its slash.
        let text = start + usize::from(start > 0 && run.starts_with(b"/"))..end;
        let place = match start {
            0 => Some(Place::Start),
            _ if end == glob.len() => Some(Place::End),
            // Later runs may be inside brackets.
            _ => (end <= first_bracket).then_some(Place::Anywhere),
        };
        if let Some(place) = place.filter(|_| text.len() > longest.1.len()) {
            longest = (place, text);
        }
        start = end + 1;
    }
    longest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_meets_only_the_globs_whose_text_it_holds() {
        let forms = |n| [format!("name{n}."), format!("out{n}.*"), format!("*.x{n}"), format!("*in{n}.*")];
        let globs: Vec<_> = (0..2000).flat_map(forms).collect();
        let index = GlobIndex::new(globs.iter().map(|glob| (glob.as_bytes(), ())));
        let mut met: Vec<_> = index.candidates(b"out7.in88.x999").map(|(glob, ())| glob).collect();
        met.sort_unstable();
        assert_eq!(met, [&b"*.x999"[..], b"*in88.*", b"out7.*"]);
    }
}
