//! Finding the combination of versions that has a BLAKE3 digest. It reads and writes nothing itself.
//!
//! What lies outside the stretches is hashed once, and so is each version of each stretch. A try then costs only
//! the parents between the stretch that it changes and the root.

use std::io;
use std::ops::Range;

use crate::hashes::blake3::subtree::left_leaves;
use crate::hashes::blake3::{CHUNK_LEN, ChainingValue, Mode, OutputReader};

const CHUNK: u64 = CHUNK_LEN as u64;
/// How much is hashed at once.
const PIECE_LEN: u64 = 256 << 10;

/// A file, of which some stretches have several versions.
pub trait Versions {
    /// Fills the buffer from `offset` on, with this version of this stretch if one is given.
    fn read(&self, offset: u64, buffer: &mut [u8], version: Option<(usize, usize)>) -> io::Result<()>;
}

/// The stretches are in order and apart, each with its number of versions. Returns the version of each.
pub fn search(
    mode: &Mode,
    len: u64,
    stretches: &[(Range<u64>, usize)],
    file: &impl Versions,
    is_right: impl Fn(OutputReader) -> bool,
) -> io::Result<Option<Vec<usize>>> {
    let mut builder = Builder { mode, stretches, file, buffer: Vec::new() };
    let mut root = match halves(&(0..len)) {
        Some([left, right]) => Root::Parent([builder.node(left)?, builder.node(right)?]),
        None => Root::Chunk(builder.chunk(0..len)?),
    };
    let (mut choice, mut first_changed) = (vec![0; stretches.len()], 0);
    loop {
        let output = match &mut root {
            Root::Parent(children) => {
                let [left, right] =
                    children.each_mut().map(|child| child.value(mode, &choice, first_changed));
                mode.root(&left, &right)
            }
            Root::Chunk(chunk) => mode.hash_many(&[chunk.bytes(&choice)]).remove(0),
        };
        if is_right(output) {
            return Ok(Some(choice));
        }
        // It counts as an odometer does, so most tries change only the last stretch.
        let Some(changed) = (0..choice.len()).rfind(|&index| choice[index] + 1 < stretches[index].1) else {
            return Ok(None);
        };
        choice[changed] += 1;
        choice[changed + 1..].fill(0);
        first_changed = changed;
    }
}

enum Root {
    Parent([Node; 2]),
    Chunk(Chunk),
}

enum Node {
    /// It has one value for each version of the one stretch that it touches, or else just one.
    Known(Option<usize>, Vec<ChainingValue>),
    /// It touches several stretches, up to `last`. The value is that of the last try.
    Contested { last: usize, value: ChainingValue, parts: Parts },
}

enum Parts {
    Children(Box<[Node; 2]>),
    Chunk(Chunk),
}

struct Chunk {
    start: u64,
    bytes: Vec<u8>,
    patches: Vec<Patch>,
}

/// The part of a stretch that lies in a chunk.
struct Patch {
    stretch: usize,
    place: Range<usize>,
    versions: Vec<Vec<u8>>,
}

impl Chunk {
    fn bytes(&mut self, choice: &[usize]) -> &[u8] {
        for Patch { stretch, place, versions } in &self.patches {
            self.bytes[place.clone()].copy_from_slice(&versions[choice[*stretch]]);
        }
        &self.bytes
    }
}

impl Node {
    fn value(&mut self, mode: &Mode, choice: &[usize], first_changed: usize) -> ChainingValue {
        match self {
            Self::Known(stretch, values) => values[stretch.map_or(0, |stretch| choice[stretch])],
            Self::Contested { last, value, .. } if *last < first_changed => *value,
            Self::Contested { value, parts, .. } => {
                *value = match parts {
                    Parts::Children(children) => {
                        let [left, right] =
                            children.each_mut().map(|child| child.value(mode, choice, first_changed));
                        mode.parent(&left, &right)
                    }
                    Parts::Chunk(chunk) => subtree(mode, chunk.start, chunk.bytes(choice)),
                };
                *value
            }
        }
    }
}

struct Builder<'a, V> {
    mode: &'a Mode,
    stretches: &'a [(Range<u64>, usize)],
    file: &'a V,
    buffer: Vec<u8>,
}

impl<V: Versions> Builder<'_, V> {
    fn touched(&self, range: &Range<u64>) -> Range<usize> {
        let before = self.stretches.partition_point(|(stretch, _)| stretch.end <= range.start);
        before..self.stretches.partition_point(|(stretch, _)| stretch.start < range.end).max(before)
    }

    fn node(&mut self, range: Range<u64>) -> io::Result<Node> {
        let mut touched = self.touched(&range);
        if touched.len() < 2 {
            return Ok(Node::Known(touched.next(), self.values(range)?));
        }
        let parts = match halves(&range) {
            Some([left, right]) => Parts::Children(Box::new([self.node(left)?, self.node(right)?])),
            None => Parts::Chunk(self.chunk(range)?),
        };
        Ok(Node::Contested { last: touched.end - 1, value: [0; 32], parts })
    }

    /// For a subtree that touches at most one stretch.
    fn values(&mut self, range: Range<u64>) -> io::Result<Vec<ChainingValue>> {
        let stretch = self.touched(&range).next();
        let versions = 0..stretch.map_or(1, |stretch| self.stretches[stretch].1);
        if let Some([left, right]) = halves(&range).filter(|_| range.end - range.start > PIECE_LEN) {
            let (left, right) = (self.values(left)?, self.values(right)?);
            return Ok(versions
                .map(|version| self.mode.parent(&left[version % left.len()], &right[version % right.len()]))
                .collect());
        }
        self.buffer.resize((range.end - range.start) as usize, 0);
        let value = |version| {
            self.file.read(range.start, &mut self.buffer, stretch.map(|stretch| (stretch, version)))?;
            Ok(subtree(self.mode, range.start, &self.buffer))
        };
        versions.map(value).collect()
    }

    fn chunk(&self, range: Range<u64>) -> io::Result<Chunk> {
        let read = |part: Range<u64>, version| {
            let mut bytes = vec![0; (part.end - part.start) as usize];
            self.file.read(part.start, &mut bytes, version).map(|()| bytes)
        };
        let patch = |stretch: usize| {
            let (whole, count) = &self.stretches[stretch];
            let part = whole.start.max(range.start)..whole.end.min(range.end);
            let versions = (0..*count)
                .map(|version| read(part.clone(), Some((stretch, version))))
                .collect::<io::Result<_>>()?;
            Ok(Patch {
                stretch,
                place: (part.start - range.start) as usize..(part.end - range.start) as usize,
                versions,
            })
        };
        Ok(Chunk {
            start: range.start,
            bytes: read(range.clone(), None)?,
            patches: self.touched(&range).map(patch).collect::<io::Result<_>>()?,
        })
    }
}

/// The children of a subtree, unless it is a chunk.
fn halves(&Range { start, end }: &Range<u64>) -> Option<[Range<u64>; 2]> {
    let middle = (end - start > CHUNK).then(|| start + left_leaves((end - start).div_ceil(CHUNK)) * CHUNK)?;
    Some([start..middle, middle..end])
}

fn subtree(mode: &Mode, offset: u64, bytes: &[u8]) -> ChainingValue {
    mode.subtree(offset, bytes).expect("halving gives only subtrees")
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{cases, lengths, noise};

    /// In each stretch, all versions but one have its bytes changed.
    struct Spoilt(Vec<u8>, Vec<(Range<u64>, usize)>);

    impl Versions for Spoilt {
        fn read(&self, offset: u64, buffer: &mut [u8], version: Option<(usize, usize)>) -> io::Result<()> {
            buffer.copy_from_slice(&self.0[offset as usize..][..buffer.len()]);
            for (index, (range, right)) in self.1.iter().enumerate() {
                let change = version
                    .filter(|&(stretch, _)| stretch == index)
                    .map_or(9, |(_, version)| (version ^ right) as u8);
                for at in range.start.max(offset)..range.end.min(offset + buffer.len() as u64) {
                    buffer[(at - offset) as usize] ^= change;
                }
            }
            Ok(())
        }
    }

    proptest! {
        #![proptest_config(cases(60))]

        #[test]
        fn the_right_version_of_each_stretch_is_found(
            len in prop_oneof![lengths(1024, 3), lengths(1024, 600)],
            ends in btree_set(prop_oneof![0..4000u64, 0..600_000u64], 0..12),
            rights in vec(0..3usize, 6),
        ) {
            let ends: Vec<_> = ends.into_iter().filter(|&end| end <= len as u64).collect();
            let file = Spoilt(noise(len), ends.as_chunks().0.iter().map(|&[start, end]| start..end).zip(rights).collect());
            let (stretches, rights): (Vec<_>, Vec<_>) = file.1.iter().map(|(range, right)| ((range.clone(), 3), *right)).unzip();
            let found = |digest: [u8; 32]| search(&Mode::plain(), len as u64, &stretches, &file, |output| output.hash() == digest).unwrap();
            prop_assert_eq!(found(*::blake3::hash(&file.0).as_bytes()), Some(rights));
            prop_assert_eq!(found([0; 32]), None);
        }
    }
}
