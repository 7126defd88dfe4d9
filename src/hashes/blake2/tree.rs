//! The tree mode. Every level does the same job: it cuts a stream into nodes, and passes their
//! digests up as the next level's stream.

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::hasher::Hasher;
use super::many;
use super::params::{ParamError, Params, within};
use super::variant::Variant;
use crate::digest::Digest;
use crate::kernel::Scratch;
use crate::simd::Word;
use crate::threads::Splittable;

/// The nodes that are hashed in one call, which is also how many a level waits for.
const BATCH: usize = 64;
/// The most digests that a fork hands back.
const MAX_FORK_NODES: u64 = 256;
const WANTED_FORK_LEN: u64 = 1 << 20;

/// BLAKE2b's or BLAKE2s's tree mode.
///
/// An input of one leaf is its own root, unless the fanout is unlimited or the depth is 2: those
/// trees always have a root above the leaves.
///
/// Where the paper is silent: a lone last node gets a parent of its own; inner digests are full
/// length; every node has the same digest and key length parameters; and only leaves hash the key
/// block.
#[derive(Clone)]
pub struct TreeHasher<V: Variant> {
    params: Params<V>,
    fanout: u8,
    /// The highest level, whose one node takes any number of children.
    top: usize,
    leaf_len: u32,
    levels: Scratch<Level<V>>,
    /// In a fork, the level whose stream is kept for the hasher that it came from.
    kept: Option<usize>,
}

#[derive(Clone)]
struct Level<V: Variant> {
    /// Digests from below that wait for a batch to fill.
    waiting: Scratch<u8>,
    /// The newest node and the bytes in it. It may be the level's last, so it is still open.
    open: Option<(Hasher<V>, u64)>,
    closed: u64,
}

impl<V: Variant> TreeHasher<V> {
    /// A hasher with the length, key, salt and personalisation of `params`.
    ///
    /// The paper's generic tree has fanout 2, depth 255 and leaves of 4096 bytes. A `fanout` or
    /// `leaf_len` of 0 is unlimited. At `depth`, the root takes as many children as it must.
    pub fn new(params: &Params<V>, fanout: u8, depth: u8, leaf_len: u32) -> Result<Self, ParamError> {
        if fanout != 0 {
            within("fanout of a tree, unless it is 0 for unlimited,", fanout.into(), 2..=255)?;
        }
        within("depth of a tree", depth.into(), 2..=255)?;
        let top = if fanout == 0 { 1 } else { usize::from(depth) - 1 };
        Ok(Self {
            params: params.for_tree(fanout, depth, leaf_len),
            fanout,
            top,
            leaf_len,
            levels: Scratch::new(params.is_keyed()),
            kept: None,
        })
    }

    /// Adds input.
    pub fn update(&mut self, input: &[u8]) -> &mut Self {
        self.feed(0, input);
        self
    }

    /// The digest of the input so far. More may be added afterwards.
    pub fn finalize(&self) -> Digest {
        let mut tree = self.clone();
        // A tree that can only have two levels has both, however short the input.
        let lowest_root = usize::from(self.top == 1);
        for depth in 0.. {
            tree.flush(depth);
            let node = tree.level(depth).open.take().map_or_else(|| tree.start_node(depth), |(node, _)| node);
            if depth >= lowest_root && tree.levels[depth].closed == 0 {
                return self.params.digest(&node.final_chain(true));
            }
            tree.pass_up(depth, &node.final_chain(true));
        }
        unreachable!("the top level has one node")
    }

    /// The input for [`Self::update_split`] must be a multiple of this. `None` if there is one leaf.
    pub(crate) fn split_unit(&self) -> Option<u64> {
        self.fork_len(WANTED_FORK_LEN)
    }

    /// Adds input on all the threads of the current pool. Only such input may have come before it,
    /// and other input must follow. `None` if some could not be had.
    pub(crate) fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        let len = self.split_unit()?;
        let offset = self.level(0).closed * u64::from(self.leaf_len);
        let hash_fork = |index| {
            let mut fork = self.fork(offset + index * len, WANTED_FORK_LEN);
            input.lend(index * len..(index + 1) * len, &mut |bytes| _ = fork.update(bytes))?;
            fork.finish_fork();
            Some(fork)
        };
        let forks: Option<Vec<_>> = (0..input.len() / len).into_par_iter().map(hash_fork).collect();
        for fork in &forks? {
            self.join(fork);
        }
        Some(())
    }

    /// How long a fork's input is, given that about `wanted` bytes would suit.
    pub(super) fn fork_len(&self, wanted: u64) -> Option<u64> {
        let span = self.fork_level(wanted)?.1;
        Some(span * (wanted / span).clamp(1, MAX_FORK_NODES))
    }

    /// The level whose stream a fork keeps, and the input under each digest in that stream.
    fn fork_level(&self, wanted: u64) -> Option<(usize, u64)> {
        let (mut level, mut span) = (1, u64::from(self.leaf_len));
        while level < self.top && span * u64::from(self.fanout) <= wanted / 8 {
            (level, span) = (level + 1, span * u64::from(self.fanout));
        }
        (span != 0).then_some((level, span))
    }

    /// A hasher for the [`Self::fork_len`] bytes at `offset`, which must not be the input's last.
    pub(super) fn fork(&self, offset: u64, wanted: u64) -> Self {
        let kept = self.fork_level(wanted).map(|(level, _)| level);
        let levels = Scratch::new(self.params.is_keyed());
        let mut fork = Self { params: self.params.clone(), levels, kept, ..*self };
        let mut closed = offset / u64::from(self.leaf_len.max(1));
        for depth in 0..kept.unwrap_or(0) {
            fork.level(depth).closed = closed;
            closed /= u64::from(self.fanout.max(1));
        }
        fork
    }

    /// Closes a fork's nodes. This is the rest of its work, so its own thread should do it.
    pub(super) fn finish_fork(&mut self) {
        for depth in 0..self.kept.unwrap_or(0) {
            self.flush(depth);
            self.close(depth);
        }
    }

    /// Takes in the finished fork that comes next. Only forks may have come before it.
    pub(super) fn join(&mut self, fork: &Self) {
        let Some(kept) = fork.kept else { return };
        for depth in 0..kept {
            self.level(depth).closed = fork.levels[depth].closed;
        }
        self.queue(kept, &fork.levels[kept].waiting);
    }

    fn level(&mut self, depth: usize) -> &mut Level<V> {
        while self.levels.len() <= depth {
            self.levels.push(Level { waiting: Scratch::new(self.params.is_keyed()), open: None, closed: 0 });
        }
        &mut self.levels[depth]
    }

    /// The most bytes in a node of this level.
    fn node_len(&self, depth: usize) -> u64 {
        match depth {
            0 if self.leaf_len != 0 => self.leaf_len.into(),
            _ if depth == 0 || depth == self.top => u64::MAX,
            _ => u64::from(self.fanout) * V::MAX_LEN as u64,
        }
    }

    fn key_block(&self, depth: usize) -> &[u8] {
        if depth == 0 { self.params.key_block() } else { &[] }
    }

    fn start_node(&self, depth: usize) -> Hasher<V> {
        let job = self.params.job_at(depth as u8, self.levels[depth].closed, &[]);
        Hasher::resume(&self.params, &job, self.key_block(depth))
    }

    fn feed(&mut self, depth: usize, mut input: &[u8]) {
        let node_len = self.node_len(depth);
        while !input.is_empty() {
            let taken;
            match &mut self.level(depth).open {
                Some((_, len)) if *len == node_len => self.close(depth),
                Some((node, len)) => {
                    (taken, input) = input.split_at((node_len - *len).min(input.len() as u64) as usize);
                    node.update(taken);
                    *len += taken.len() as u64;
                }
                None if input.len() as u64 <= node_len => {
                    self.levels[depth].open = Some((self.start_node(depth), 0))
                }
                None => {
                    (taken, input) =
                        input.split_at(input.len().min((node_len as usize).saturating_mul(BATCH)));
                    self.feed_batch(depth, taken, node_len as usize);
                }
            }
        }
    }

    /// Hashes nodes in lanes. The last stays open, with all but its newest block compressed.
    fn feed_batch(&mut self, depth: usize, input: &[u8], node_len: usize) {
        let first = self.levels[depth].closed;
        let job = |(index, node)| self.params.job_at(depth as u8, first + index as u64, node);
        let mut jobs = Scratch::collect(self.params.is_keyed(), input.chunks(node_len).enumerate().map(job));
        let last = jobs.len() - 1;
        let node = jobs[last].input;
        let (compressed, pending) = node.split_at((node.len() - 1) / V::Word::BLOCK * V::Word::BLOCK);
        (jobs[last].input, jobs[last].ends) = (compressed, false);
        many::run_all::<V>(
            self.params.backend,
            self.key_block(depth),
            &mut jobs.iter_mut().collect::<Vec<_>>(),
        );
        for job in &jobs[..last] {
            self.pass_up(depth, &job.chain);
        }
        self.levels[depth].open =
            Some((Hasher::resume(&self.params, &jobs[last], pending), node.len() as u64));
    }

    /// Closes the open node, now known not to be its level's last.
    fn close(&mut self, depth: usize) {
        if let Some((node, _)) = self.levels[depth].open.take() {
            self.pass_up(depth, &node.final_chain(false));
        }
    }

    fn pass_up(&mut self, depth: usize, chain: &[V::Word; 8]) {
        self.levels[depth].closed += 1;
        self.queue(depth + 1, Digest::from_words(chain, V::MAX_LEN).as_bytes());
    }

    fn queue(&mut self, depth: usize, digests: &[u8]) {
        let batch_len = BATCH * V::MAX_LEN * usize::from(self.fanout).clamp(2, 16);
        self.level(depth).waiting.extend_from_slice(digests);
        if self.levels[depth].waiting.len() >= batch_len && self.kept != Some(depth) {
            self.flush(depth);
        }
    }

    fn flush(&mut self, depth: usize) {
        let empty = Scratch::new(self.params.is_keyed());
        let mut waiting = std::mem::replace(&mut self.level(depth).waiting, empty);
        self.feed(depth, &waiting);
        waiting.clear();
        self.levels[depth].waiting = waiting;
    }
}

hasher_traits!(TreeHasher<V: Variant>);
