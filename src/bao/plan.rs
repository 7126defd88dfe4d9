//! The walk through a tree that reaches some ranges of its content.

use std::ops::Range;

use super::layout::{Group, Subtree};

/// Content is hashed in subtrees of up to this size, or in single leaves if those are larger.
pub const BATCH_LEN: u64 = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Just this node; steps for its children follow.
    Parent(Subtree),
    /// A subtree, all of whose leaves are wanted.
    Batch(Subtree),
    /// A subtree, none of whose leaves is wanted. It is never the root.
    Skip(Subtree),
}

impl Default for Step {
    fn default() -> Self {
        Self::Skip(Subtree::default())
    }
}

/// The steps, in pre-order.
pub struct Plan {
    group: Group,
    to_visit: Vec<Subtree>,
    /// Whole leaves, apart from each other, the last first.
    wanted: Vec<Range<u64>>,
    pub batch_len: u64,
}

impl Plan {
    pub fn new(len: u64, group: Group, ranges: impl IntoIterator<Item = Range<u64>>) -> Self {
        let clipped =
            ranges.into_iter().map(|range| range.start..range.end.min(len)).filter(|range| !range.is_empty());
        let mut wanted: Vec<_> = clipped
            .map(|range| range.start - range.start % group.bytes()..range.end.next_multiple_of(group.bytes()))
            .collect();
        wanted.sort_unstable_by_key(|range| range.start);
        wanted.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        wanted.reverse();
        Self { group, to_visit: vec![Subtree::root(len)], wanted, batch_len: BATCH_LEN }
    }

    /// The plan for a slice. It has at least one leaf: the last, if the range starts past the end.
    pub fn for_slice(len: u64, group: Group, range: Range<u64>) -> Self {
        let start = range.start.min(len.saturating_sub(1));
        Self::new(len, group, std::iter::once(start..range.end.max(start + 1)))
    }

    /// Leaves out what lies under the parent that was the last step.
    pub fn skip_children(&mut self) {
        self.to_visit.truncate(self.to_visit.len() - 2);
    }
}

impl Iterator for Plan {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let subtree = self.to_visit.pop()?;
        let Range { start, end } = subtree.range();
        while self.wanted.pop_if(|range| range.end <= start).is_some() {}
        let overlap = self.wanted.last().filter(|range| range.start < end);
        let is_batch = overlap.is_some_and(|range| range.start <= start && end <= range.end)
            && subtree.len <= self.batch_len;
        Some(match subtree.children(self.group) {
            _ if overlap.is_none() && !subtree.is_root() => Step::Skip(subtree),
            Some([left, right]) if !is_batch => {
                self.to_visit.extend([right, left]);
                Step::Parent(subtree)
            }
            _ => Step::Batch(subtree),
        })
    }
}
