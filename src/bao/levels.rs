//! Every chaining value of a batch, computed a level at a time in lanes.

use super::layout::{Group, Kind, Subtree};
use super::options::Options;
use crate::hashes::blake3::subtree::{chunk_level, parent_level, root_hash};
use crate::hashes::blake3::{CHUNK_LEN, Mode};
use crate::kernel::blake3::{Cv, Node, Tree};

/// What a worker needs to know besides its batch.
#[derive(Clone, Copy)]
pub struct Context {
    tree: Tree,
    pub group: Group,
    pub kind: Kind,
}

impl Context {
    pub fn new(options: &Options, kind: Kind) -> Self {
        let mut tree = Mode::plain().tree;
        tree.backend = options.backend.unwrap_or(tree.backend);
        Self { tree, group: options.group, kind }
    }

    /// What `parent` must match: its chaining value, or for the root, the hash.
    pub fn parent_value(&self, parent: Subtree, children: &[Cv; 2]) -> Cv {
        let node = Node::from_job(self.tree.backend, self.tree.parent_job(children));
        if parent.is_root() { node.root_hash() } else { node.cv() }
    }
}

#[derive(Default)]
pub struct Levels {
    first_chunk: u64,
    /// The chunks' values, and then each level above.
    cvs: Vec<Cv>,
    level_starts: Vec<usize>,
}

impl Levels {
    /// Hashes the content at offset `start`.
    pub fn compute(&mut self, context: &Context, start: u64, content: &[u8]) {
        let mut count = content.len().div_ceil(CHUNK_LEN);
        self.first_chunk = start / CHUNK_LEN as u64;
        // Each level may round up by one.
        self.cvs.resize(2 * count + usize::BITS as usize, [0; 32]);
        chunk_level(&context.tree, content, self.first_chunk, &mut self.cvs[..count]);
        self.level_starts.clear();
        self.level_starts.push(0);
        let mut level_start = 0;
        while count > 1 {
            let (level, above) = self.cvs[level_start..].split_at_mut(count);
            parent_level(&context.tree, level, above);
            (level_start, count) = (level_start + count, count.div_ceil(2));
            self.level_starts.push(level_start);
        }
    }

    /// The chaining value of any subtree of the batch that is not empty.
    #[inline]
    pub fn cv(&self, subtree: Subtree) -> &Cv {
        let level = subtree.len.div_ceil(CHUNK_LEN as u64).next_power_of_two().ilog2();
        &self.cvs[self.level_starts[level as usize]
            + ((subtree.start / CHUNK_LEN as u64 - self.first_chunk) >> level) as usize]
    }

    /// The hash, if the batch is all the content.
    pub fn root_hash(&self, context: &Context, content: &[u8]) -> Cv {
        let root = Subtree::root(content.len() as u64);
        match root.children(Group::default()) {
            Some(children) => context.parent_value(root, &children.map(|child| *self.cv(child))),
            None => root_hash(&context.tree, content),
        }
    }
}
