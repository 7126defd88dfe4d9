//! Bringing an outboard up to date without hashing everything again.

use std::io::{self, Read, Seek, Write};
use std::ops::Range;

use super::encode::{Builder, Piece, checked};
use super::fault::Fault;
use super::layout::{HEADER_LEN, Kind::Outboard, Subtree};
use super::levels::{Context, Levels};
use super::options::Options;
use super::pipeline::Pipeline;
use super::plan::{BATCH_LEN, Plan, Step};
use super::source::Cursor;
use crate::hashes::blake3::Hash;
use crate::kernel::blake3::Cv;

/// Hashes the `changed` ranges of `content`, and any growth or shrinkage at its end, and returns
/// the new hash. The rest of the content is trusted to be what `tree` was made from. The tree is not:
/// each stored value that goes into the hash is held against the node or the leaf below it.
/// To trust neither, give the range `0..u64::MAX`.
///
/// While the number of leaves stays the same, `tree` is changed in place, and a call that was
/// stopped is completed by making it again. Otherwise the nodes move: `tree` is left alone, and the
/// new tree goes to what `new_tree` makes, which is returned for the caller to put in its place.
pub fn update<N: Write + Seek>(
    content: impl Read + Seek,
    tree: impl Read + Write + Seek,
    changed: &[Range<u64>],
    new_tree: impl FnOnce() -> io::Result<N>,
    options: &Options,
) -> io::Result<(Hash, Option<N>)> {
    let (mut content, group) = (Cursor::seekable(content), options.group);
    let context = Context::new(options, Outboard);
    let mut old = OldTree::open(Cursor::seekable(tree), context)?;
    let len = checked(content.len()?)?;
    if content.read_at(len, &mut [0])? != 0 {
        return Err(crate::storage::ChangeError::PastItsSize.into());
    }
    // With the last old byte goes the whole right edge, whose shape depends on the length.
    let tail = (len != old.root.len).then(|| len.min(old.root.len).saturating_sub(1)..len);
    // A damaged length can make a tree pass for one of another group, and only a leaf shows that.
    old.must_reach_a_leaf = tail.is_some();
    let mut plan = Plan::new(len, group, changed.iter().cloned().chain(tail));
    let nodes_move = Subtree::root(len).leaves(group) != old.root.leaves(group);
    let mut new = nodes_move.then(new_tree).transpose()?.map(Cursor::seekable);

    let (mut pipeline, mut builder) = (Pipeline::new(context, &options.threads), Builder::new(context));
    while let Some(piece) = pipeline.advance(|spares| Piece::read(plan.next(), &mut content, spares))? {
        match (piece.step, &mut new) {
            (Step::Skip(kept), Some(new)) => builder.add_value(old.copy(kept, &mut content, new)?, new)?,
            (Step::Skip(kept), None) => {
                builder.add_value(old.find(kept, &mut content)?.1, &mut old.cursor)?
            }
            (_, Some(new)) => builder.add(piece, new)?,
            (_, None) => builder.add(piece, &mut old.cursor)?,
        }
    }
    let hash = match &mut new {
        Some(new) => builder.finish(len, new)?,
        None => {
            if len != old.root.len {
                // The new length says that the end is done, so it must not reach the disk first.
                old.cursor.flush()?;
            }
            builder.finish(len, &mut old.cursor)?
        }
    };
    Ok((hash, new.map(Cursor::into_inner)))
}

struct OldTree<T> {
    cursor: Cursor<T>,
    root: Subtree,
    context: Context,
    must_reach_a_leaf: bool,
}

impl<T: Read + Seek> OldTree<T> {
    fn open(mut cursor: Cursor<T>, context: Context) -> io::Result<Self> {
        let root = Subtree::root(cursor.content_len()?);
        let (actual, expected) = (cursor.len()?, HEADER_LEN + root.encoded_len(context.group, Outboard));
        match actual.cmp(&expected) {
            std::cmp::Ordering::Less => Err(Fault::TreeCutShort { tree_offset: actual, offset: 0 }.into()),
            std::cmp::Ordering::Greater => Err(Fault::TreeAfterEnd { tree_offset: expected }.into()),
            std::cmp::Ordering::Equal => Ok(Self { cursor, root, context, must_reach_a_leaf: false }),
        }
    }

    fn read(&mut self, tree_offset: u64, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        if self.cursor.read_at(tree_offset, buffer)? < buffer.len() {
            Err(Fault::TreeCutShort { tree_offset, offset }.into())
        } else {
            Ok(())
        }
    }

    fn stored(&mut self, parent: Subtree) -> io::Result<[Cv; 2]> {
        let mut values = [[0; 32]; 2];
        self.read(parent.offset(Outboard), values.as_flattened_mut(), parent.start).map(|()| values)
    }

    /// Where an unchanged subtree of the new tree lies in this one, and its chaining value.
    fn find(&mut self, wanted: Subtree, content: &mut Cursor<impl Read>) -> io::Result<(Subtree, Cv)> {
        let mut parent = self.root;
        loop {
            let children =
                parent.children(self.context.group).expect("an unchanged subtree is in both trees");
            let side = usize::from(wanted.start >= children[1].start);
            if children[side].range() == wanted.range() {
                let (kept, value) = (children[side], self.stored(parent)?[side]);
                // The parents above may be half updated, but nothing ever changes this value, or what is below it.
                if !self.bears_out(kept, value, content)? {
                    let Subtree { start: offset, len, .. } = kept;
                    return Err(
                        Fault::Unconfirmed { tree_offset: parent.offset(Outboard), offset, len }.into()
                    );
                }
                return Ok((kept, value));
            }
            parent = children[side];
        }
    }

    /// Whether what lies below a node gives it this value.
    fn bears_out(&mut self, node: Subtree, value: Cv, content: &mut Cursor<impl Read>) -> io::Result<bool> {
        let Some([left, _]) = node.children(self.context.group) else {
            self.must_reach_a_leaf = false;
            let (mut leaf, mut levels) = (vec![0; node.len as usize], Levels::default());
            content.read_at(node.start, &mut leaf)?;
            levels.compute(&self.context, node.start, &leaf);
            return Ok(*levels.cv(node) == value);
        };
        let children = self.stored(node)?;
        Ok(self.context.parent_value(node, &children) == value
            && (!self.must_reach_a_leaf || self.bears_out(left, children[0], content)?))
    }

    /// Copies an unchanged subtree to its new place, and returns its chaining value.
    fn copy(
        &mut self,
        kept: Subtree,
        content: &mut Cursor<impl Read>,
        new: &mut Cursor<impl Write>,
    ) -> io::Result<Cv> {
        let (old, value) = self.find(kept, content)?;
        let len = kept.encoded_len(self.context.group, Outboard);
        let mut buffer = vec![0; len.min(BATCH_LEN) as usize];
        for done in (0..len).step_by(BATCH_LEN as usize) {
            buffer.truncate((len - done).min(BATCH_LEN) as usize);
            self.read(old.offset(Outboard) + done, &mut buffer, kept.start)?;
            new.write_at(kept.offset(Outboard) + done, &buffer)?;
        }
        Ok(value)
    }
}
