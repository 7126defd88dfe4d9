//! Checking content against a tree, and the tree against a hash. It goes on past damage.

use std::io::{self, Read};
use std::ops::Range;

use constant_time_eq::constant_time_eq_32;

use super::fault::Fault;
use super::layout::{HEADER_LEN, Kind, PARENT_LEN, Subtree};
use super::levels::{Context, Levels};
use super::options::Options;
use super::pipeline::{Job, Pipeline};
use super::plan::{BATCH_LEN, Plan, Step};
use super::source::Source;
use crate::hashes::blake3::Hash;
use crate::kernel::blake3::Cv;
use crate::storage::{LaterRead, salvage};
use crate::sys::Buffer;

/// Batches start this small, so that a short read after a seek is cheap, and then double.
const FIRST_BATCH_LEN: u64 = 16 << 10;

/// A stretch of content, which is verified except where it has faults.
#[derive(Default)]
pub struct Checked {
    pub subtree: Subtree,
    /// In order. A fault that leaves the whole stretch unchecked comes with no content.
    pub faults: Vec<(Range<u64>, Fault)>,
    pub content: Buffer,
    /// The subtree's stretch of the tree's stream: where it starts, and as much of it as there was.
    tree_offset: u64,
    encoded: Buffer,
    /// How much of `content` a separate stream had.
    content_read: usize,
    /// The parts of `content` that could not be read, if that is no error.
    unreadable: Option<Vec<Range<usize>>>,
    /// Of `encoded` and of `content`.
    later_reads: [Option<LaterRead>; 2],
    /// What the parent vouches for. `None` if there is nothing left to check.
    expected: Option<Cv>,
    /// Where the header says that the content ends.
    claimed_len: u64,
    levels: Levels,
}

pub struct Checker<T, C> {
    pub source: Source<T, C>,
    hash: Hash,
    options: Options,
    /// As the header claims. It is true only if the last leaf verifies.
    len: Option<u64>,
    walk: Option<(Walk, Pipeline<Checked>)>,
}

struct Walk {
    context: Context,
    plan: Plan,
    claimed_len: u64,
    /// For each subtree still to come, the value that its verified parent gave. The next is last.
    expected: Vec<Cv>,
}

impl<T: Read, C: Read> Checker<T, C> {
    pub fn new(source: Source<T, C>, hash: Hash, options: &Options) -> Self {
        Self { source, hash, options: options.clone(), len: None, walk: None }
    }

    pub fn claimed_len(&mut self) -> io::Result<u64> {
        if self.len.is_none() {
            self.len = Some(self.source.tree.content_len()?);
        }
        Ok(self.len.unwrap_or_default())
    }

    /// Starts on the leaves that a slice of this range would have.
    pub fn start(&mut self, range: Range<u64>) -> io::Result<()> {
        let context = Context::new(&self.options, self.source.kind());
        let claimed_len = self.claimed_len()?;
        let mut plan = Plan::for_slice(claimed_len, context.group, range);
        plan.batch_len = FIRST_BATCH_LEN;
        let walk = Walk { context, plan, claimed_len, expected: vec![self.hash.into()] };
        self.walk = Some((walk, Pipeline::new(context, &self.options.threads)));
        Ok(())
    }

    pub fn advance(&mut self) -> io::Result<Option<&Checked>> {
        let Some((walk, pipeline)) = &mut self.walk else { return Ok(None) };
        pipeline.advance(|spares| walk.read_next(&mut self.source, spares))
    }

    /// What `advance` last returned.
    pub fn current(&self) -> Option<&Checked> {
        self.walk.as_ref().map(|(_, pipeline)| pipeline.current())
    }

    /// Fails if the tree's stream goes on after the last node, which must have been read.
    pub fn expect_tree_to_end(&mut self) -> io::Result<()> {
        let (root, kind) = (Subtree::root(self.claimed_len()?), self.source.kind());
        let tree_offset = if self.source.is_slice {
            self.source.tree_position()
        } else {
            HEADER_LEN + root.encoded_len(self.options.group, kind)
        };
        if self.source.tree.read_at(tree_offset, &mut [0])? == 0 {
            Ok(())
        } else {
            Err(Fault::TreeAfterEnd { tree_offset }.into())
        }
    }
}

impl Walk {
    /// Checks parents up to the next batch, and reads that; or returns a parent's fault.
    fn read_next(
        &mut self,
        source: &mut Source<impl Read, impl Read>,
        spares: &mut Vec<Checked>,
    ) -> io::Result<Option<Checked>> {
        while let Some((step, expected)) = self.plan.next().zip(self.expected.pop()) {
            match step {
                Step::Skip(_) => {}
                Step::Parent(parent) => {
                    let (tree_offset, mut children) = (source.offset(parent), [[0; 32]; 2]);
                    let (buffer, mut unreadable) =
                        (children.as_flattened_mut(), source.passes_bad_sectors.then(Vec::new));
                    let read =
                        source.tree.read_past_damage(tree_offset, buffer, None, unreadable.as_mut())?;
                    let stored = (read == size_of_val(&children))
                        .then(|| self.context.parent_value(parent, &children));
                    if let Some(fault) = parent_fault(parent, tree_offset, stored, &expected) {
                        self.plan.skip_children();
                        return Ok(Some(Checked {
                            subtree: parent,
                            faults: vec![(parent.range(), fault)],
                            ..Checked::default()
                        }));
                    }
                    self.expected.extend([children[1], children[0]]);
                }
                Step::Batch(batch) => {
                    let expected = Some(expected);
                    self.plan.batch_len = (2 * self.plan.batch_len).min(BATCH_LEN);
                    let mut job = Checked {
                        subtree: batch,
                        tree_offset: source.offset(batch),
                        expected,
                        claimed_len: self.claimed_len,
                        ..spares.pop().unwrap_or_default()
                    };
                    job.read(source, &self.context)?;
                    return Ok(Some(job));
                }
            }
        }
        Ok(None)
    }
}

/// `stored` is the value of the parent as the tree has it, unless the tree ends before it.
fn parent_fault(parent: Subtree, tree_offset: u64, stored: Option<Cv>, expected: &Cv) -> Option<Fault> {
    match stored {
        None => Some(Fault::TreeCutShort { tree_offset, offset: parent.start }),
        Some(stored) if constant_time_eq_32(&stored, expected) => None,
        Some(_) if parent.is_root() => Some(Fault::Root),
        Some(_) => Some(Fault::Tree { tree_offset, offset: parent.start, len: parent.len }),
    }
}

impl Checked {
    fn read(&mut self, source: &mut Source<impl Read, impl Read>, context: &Context) -> io::Result<()> {
        self.encoded.resize(self.subtree.encoded_len(context.group, context.kind) as usize);
        let [of_tree, of_content] = &mut self.later_reads;
        // The zeros that stand in for a bad sector of the tree fit no parent.
        let passes = source.passes_bad_sectors;
        let read = source.tree.read_past_damage(
            self.tree_offset,
            &mut self.encoded,
            Some(of_tree),
            passes.then_some(&mut Vec::new()),
        )?;
        self.encoded.resize(read);
        self.content.resize(self.subtree.len as usize);
        self.unreadable = passes.then(Vec::new);
        if let Some(content) = &mut source.content {
            self.content_read = content.read_past_damage(
                self.subtree.start,
                &mut self.content,
                Some(of_content),
                self.unreadable.as_mut(),
            )?;
        }
        Ok(())
    }

    /// The parts that have verified, in order.
    pub fn sound_ranges(&self) -> impl Iterator<Item = Range<u64>> {
        let Range { start, end } = self.subtree.range();
        let starts = std::iter::once(start).chain(self.faults.iter().map(|(range, _)| range.end));
        let ends = self.faults.iter().map(|(range, _)| range.start).chain([end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty())
    }

    /// Where a node starts in `encoded`.
    fn place(&self, node: Subtree, kind: Kind) -> usize {
        (node.offset(kind) - self.subtree.offset(kind)) as usize
    }

    /// Copies the leaves out from between the parents, as lanes need them side by side.
    fn gather_content(&mut self, context: &Context) {
        self.content_read = 0;
        let batch = self.subtree;
        for leaf in batch.nodes(context.group).filter(|node| node.children(context.group).is_none()) {
            let place = self.place(leaf, Kind::Combined);
            let Some(bytes) = self.encoded.get(place..place + leaf.len as usize) else { break };
            self.content[leaf.range_in(batch)].copy_from_slice(bytes);
            self.content_read = leaf.range_in(batch).end;
        }
    }

    /// What the content that was read makes of a node.
    fn computed(&self, node: Subtree, context: &Context) -> Cv {
        if node.is_root() { self.levels.root_hash(context, &self.content) } else { *self.levels.cv(node) }
    }

    fn is_unreadable(&self, leaf: Subtree) -> bool {
        let leaf = leaf.range_in(self.subtree);
        self.unreadable.iter().flatten().any(|bad| bad.start < leaf.end && leaf.start < bad.end)
    }

    fn check(&mut self, node: Subtree, expected: &Cv, context: &Context) {
        let Some(children) = node.children(context.group) else {
            let fault = match node {
                _ if node.range_in(self.subtree).end > self.content_read => {
                    Fault::DataCutShort { offset: node.start }
                }
                // The zeros in its place may be what belongs there.
                _ if self.is_unreadable(node) => Fault::Data { offset: node.start, len: node.len },
                _ if constant_time_eq_32(&self.computed(node, context), expected) => return,
                _ if node.is_root() => Fault::OnlyLeaf,
                Subtree { start, len, .. } if start + len == self.claimed_len => {
                    Fault::LastLeaf { offset: start, len }
                }
                Subtree { start, len, .. } => Fault::Data { offset: start, len },
            };
            return self.faults.push((node.range(), fault));
        };
        let place = self.place(node, context.kind);
        let stored = self
            .encoded
            .get(place..place + PARENT_LEN as usize)
            .and_then(|bytes| bytes.as_chunks().0.first_chunk::<2>())
            .copied();
        // Where the tree agrees with the content, the lanes have hashed this parent already.
        let value = |stored: [Cv; 2]| match children.map(|child| self.levels.cv(child)) == stored.each_ref() {
            true => self.computed(node, context),
            false => context.parent_value(node, &stored),
        };
        match (parent_fault(node, self.tree_offset + place as u64, stored.map(value), expected), stored) {
            (Some(fault), _) => self.faults.push((node.range(), fault)),
            (None, stored) => children
                .into_iter()
                .zip(stored.iter().flatten())
                .for_each(|(child, value)| self.check(child, value, context)),
        }
    }
}

impl Job for Checked {
    fn weight(&self) -> u64 {
        self.content.len() as u64
    }

    fn run(&mut self, context: &Context) -> io::Result<()> {
        let Some(expected) = self.expected.take() else { return Ok(()) };
        let ([of_tree, of_content], start) = (std::mem::take(&mut self.later_reads), self.subtree.start);
        finish_read(of_tree, self.tree_offset, &mut self.encoded, self.unreadable.clone().as_mut())?;
        finish_read(of_content, start, &mut self.content, self.unreadable.as_mut())?;
        if context.kind == Kind::Combined {
            self.gather_content(context);
        }
        self.levels.compute(context, self.subtree.start, &self.content);
        self.faults.clear();
        self.check(self.subtree, &expected, context);
        Ok(())
    }
}

/// Does a read that was put off. With `unreadable`, a bad sector is no error.
fn finish_read(
    read: Option<LaterRead>,
    start: u64,
    buffer: &mut [u8],
    unreadable: Option<&mut Vec<Range<usize>>>,
) -> io::Result<()> {
    match (read, unreadable) {
        (None, _) => Ok(()),
        (Some(mut read), None) => read(0, buffer),
        (Some(mut read), Some(unreadable)) => {
            salvage(start, buffer, unreadable, |offset, part| read(offset - start, part).map(|()| part.len()))
                .map(drop)
        }
    }
}
