//! Cutting a slice out of a tree. There is no hash here, so nothing is verified.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::ops::Range;

use super::fault::Fault;
use super::layout::{Kind, PARENT_LEN, Subtree};
use super::options::Options;
use super::plan::{BATCH_LEN, Plan, Step};
use super::source::{Cursor, Source};

/// Writes the slice for `range` from a combined encoding.
///
/// It holds at least one leaf: the last, if the range starts at or past the end. A stream whose
/// `seek` says `NotSeekable` is read forward instead.
pub fn slice(
    encoding: impl Read + Seek,
    range: Range<u64>,
    output: impl Write,
    options: &Options,
) -> io::Result<()> {
    cut(
        Source::<_, io::Empty> {
            tree: Cursor::seekable(encoding),
            content: None,
            is_slice: false,
            passes_bad_sectors: false,
        },
        range,
        output,
        options,
    )
}

/// Like [`slice()`], from content and its outboard. The slice is the same.
pub fn slice_outboard(
    content: impl Read + Seek,
    tree: impl Read + Seek,
    range: Range<u64>,
    output: impl Write,
    options: &Options,
) -> io::Result<()> {
    cut(
        Source {
            tree: Cursor::seekable(tree),
            content: Some(Cursor::seekable(content)),
            is_slice: false,
            passes_bad_sectors: false,
        },
        range,
        output,
        options,
    )
}

fn cut(
    mut source: Source<impl Read, impl Read>,
    range: Range<u64>,
    output: impl Write,
    options: &Options,
) -> io::Result<()> {
    let (len, kind, group) = (source.tree.content_len()?, source.kind(), options.group);
    let mut output = BufWriter::with_capacity(BATCH_LEN as usize, output);
    let (mut nodes, mut content, mut mixed) = (Vec::new(), Vec::new(), Vec::new());
    output.write_all(&len.to_le_bytes())?;
    for step in Plan::for_slice(len, group, range) {
        let (subtree, nodes_len) = match step {
            Step::Skip(_) => continue,
            Step::Parent(parent) => (parent, PARENT_LEN),
            Step::Batch(batch) => (batch, batch.encoded_len(group, kind)),
        };
        nodes.resize(nodes_len as usize, 0);
        let read = source.tree.read_at(subtree.offset(kind), &mut nodes)?;
        if read < nodes.len() {
            return Err(Fault::TreeCutShort {
                tree_offset: subtree.offset(kind) + read as u64,
                offset: subtree.start,
            }
            .into());
        }
        let (Step::Batch(batch), Some(stream)) = (step, &mut source.content) else {
            output.write_all(&nodes)?;
            continue;
        };
        content.resize(batch.len as usize, 0);
        if stream.read_at(batch.start, &mut content)? < content.len() {
            return Err(Fault::DataCutShort { offset: batch.start }.into());
        }
        let place = |node: Subtree| (node.offset(Kind::Outboard) - batch.offset(Kind::Outboard)) as usize;
        mixed.clear();
        for node in batch.nodes(group) {
            match node.children(group) {
                Some(_) => mixed.extend_from_slice(&nodes[place(node)..][..PARENT_LEN as usize]),
                None => mixed.extend_from_slice(&content[node.range_in(batch)]),
            }
        }
        output.write_all(&mixed)?;
    }
    output.flush()
}
