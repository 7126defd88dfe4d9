//! BLAKE3's compression function, and its entries for consecutive chunks, parents and output.

use core::ops::Range;

use super::backend::Backend;
use super::chain::{Chained, Job, halves, splat_chain};
use super::round::{Rounds, rounds, rounds_with_chore};
use super::work::{Member, Work};
use crate::simd::{Cpu, MAX_LANES, Rows, Stage, Task, Word, prefetch};

pub const BLOCK_LEN: usize = 64;
pub const CHUNK_LEN: usize = 1024;

/// A longer run of nodes is cut up, so that a better kernel can take over.
const LONGEST_SPAN: usize = 4096;

pub const CHUNK_START: u32 = 1 << 0;
pub const CHUNK_END: u32 = 1 << 1;
pub const PARENT: u32 = 1 << 2;
pub const ROOT: u32 = 1 << 3;
pub const KEYED_HASH: u32 = 1 << 4;
pub const DERIVE_KEY_CONTEXT: u32 = 1 << 5;
pub const DERIVE_KEY_MATERIAL: u32 = 1 << 6;
const SECRET_MODES: u32 = KEYED_HASH | DERIVE_KEY_MATERIAL;

pub const IV: [u32; 8] =
    [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];

/// A chaining value, as the bytes that its parent takes in.
pub type Cv = [u8; 32];

/// The position in a chunk, or the description of a parent.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Position {
    /// The next block's flags. [`CHUNK_START`] is dropped after it.
    pub flags: u32,
    /// What the last block adds to them.
    pub last_flags: u32,
    /// Last, for the reason given at [`Job::position`].
    pub counter: u64,
}

impl Rounds for Position {
    type Word = u32;
    const MEMBER: Member = Member::Blake3;
    const ROTATIONS: [u32; 4] = [16, 12, 8, 7];
    const SCHEDULE: &'static [[usize; 16]] = &{
        const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
        let mut schedule = [[0; 16]; 7];
        let mut entry = 0;
        while entry < 7 * 16 {
            let (round, i) = (entry / 16, entry % 16);
            schedule[round][i] = if round == 0 { i } else { schedule[round - 1][PERMUTATION[i]] };
            entry += 1;
        }
        schedule
    };
}

impl Chained for Position {
    const STEP: u128 = 0;

    #[inline(always)]
    fn tweak(&self, len: usize, last: bool) -> [u32; 4] {
        tweak(self.counter, len, self.flags | if last { self.last_flags } else { 0 })
    }
    #[inline(always)]
    fn steady_blocks(&self) -> usize {
        if self.flags & CHUNK_START == 0 { usize::MAX } else { 1 }
    }
    #[inline(always)]
    fn advance(&mut self, _: usize) {
        self.flags &= !CHUNK_START;
    }
    #[inline(always)]
    fn compress<R: Rows<Word = u32>>(isa: R::Isa, chain: [R; 2], block: &R::Block, tweak: R) -> [R; 2] {
        let [a, b, c, d] = permute(isa, chain, block, tweak);
        [a.xor(c), b.xor(d)]
    }
}

#[inline(always)]
fn tweak(counter: u64, len: usize, flags: u32) -> [u32; 4] {
    [counter as u32, (counter >> 32) as u32, len as u32, flags]
}

#[inline(always)]
fn permute<R: Rows<Word = u32>>(isa: R::Isa, [a, b]: [R; 2], block: &R::Block, tweak: R) -> [R; 4] {
    rounds::<Position, R>(isa, [a, b, R::splat(isa, halves(IV)[0]), tweak], block)
}

/// What every node of one tree shares.
#[derive(Clone, Copy)]
pub struct Tree {
    pub backend: Backend,
    pub key: [u32; 8],
    pub flags: u32,
}

impl Tree {
    /// Whether this is a keyed hash or a key derivation.
    #[inline]
    pub fn is_secret(&self) -> bool {
        self.flags & SECRET_MODES != 0
    }

    /// The job that turns a chunk into its chaining value.
    #[inline]
    pub fn chunk_job<'a>(&self, chunk: &'a [u8], counter: u64) -> Job<'a, Position> {
        let position = Position { counter, flags: self.flags | CHUNK_START, last_flags: CHUNK_END };
        Job { chain: self.key, position, input: chunk, ends: true }
    }

    /// The job that turns two children into their parent's chaining value.
    #[inline]
    pub fn parent_job<'a>(&self, children: &'a [Cv; 2]) -> Job<'a, Position> {
        let position = Position { counter: 0, flags: self.flags | PARENT, last_flags: 0 };
        Job { chain: self.key, position, input: children.as_flattened(), ends: true }
    }

    /// Runs a job in a single lane.
    #[inline]
    pub fn cv(&self, mut job: Job<'_, Position>) -> Cv {
        job.run(self.backend);
        cv_bytes(&job.chain)
    }

    /// The chaining values of consecutive whole chunks, the first of which has number `counter`.
    pub fn chunks(&self, chunks: &[[u8; CHUNK_LEN]], counter: u64, out: &mut [Cv]) {
        in_spans(self.backend, Work::Chunks, chunks.len(), CHUNK_LEN, |cpu, span| {
            let counter = counter + span.start as u64;
            match (&chunks[span.clone()], &mut out[span]) {
                ([chunk], [out]) => *out = self.cv(self.chunk_job(chunk, counter)),
                (chunks, out) => cpu.run(chunks.len(), Chunks { tree: self, chunks, counter, out }),
            }
        });
    }

    /// The chaining values of parents. They are too few to time, and go where the chunks go.
    pub fn parents(&self, children: &[[Cv; 2]], out: &mut [Cv]) {
        in_spans(self.backend, Work::Chunks, children.len(), 0, |cpu, span| {
            match (&children[span.clone()], &mut out[span]) {
                ([children], [out]) => *out = self.cv(self.parent_job(children)),
                (children, out) => cpu.run(children.len(), Parents { tree: self, children, out }),
            }
        });
    }
}

/// Splits `count` nodes, of `len` bytes each, into those that fill two groups of lanes, those that fill
/// one, and the rest.
#[inline]
fn in_spans(backend: Backend, work: Work, count: usize, len: usize, mut run: impl FnMut(Cpu, Range<usize>)) {
    let [in_one, in_two] = backend.cpu().group_lanes::<u32>().map(|lanes| count & !(lanes - 1));
    for start in (0..in_two).step_by(LONGEST_SPAN) {
        let span = start..in_two.min(start + LONGEST_SPAN);
        backend.run(work, span.len() * len, |cpu| run(cpu, span));
    }
    for span in [in_two..in_one, in_one..count].into_iter().filter(|span| !span.is_empty()) {
        run(backend.cpu(), span);
    }
}

#[inline(always)]
pub fn cv_bytes(words: &[u32; 8]) -> Cv {
    let mut bytes = [0; 32];
    u32::write_all(words, &mut bytes);
    bytes
}

/// Writes the lanes' rows one lane after another, for as many lanes as `out` has room.
#[inline(always)]
fn store_lanes<R: Rows<Word = u32>, const ROWS: usize>(rows: [R; ROWS], out: &mut [u8]) {
    let stride = 16 * ROWS;
    if out.len() == R::LANES * stride {
        R::store_lanes(rows, out);
    } else {
        let mut all = [[[0; 16]; ROWS]; MAX_LANES];
        let all = all.as_flattened_mut().as_flattened_mut();
        R::store_lanes(rows, all);
        out.copy_from_slice(&all[..out.len()]);
    }
}

/// One input for each lane. Spare lanes repeat the last.
#[inline(always)]
fn spread<R: Rows, T>(group: &[T]) -> [&T; MAX_LANES] {
    // The widest rows have no register to spare for each lane's address, and get only whole groups.
    let group = if R::LANES == MAX_LANES { &group[..MAX_LANES] } else { group };
    let mut lanes = [&group[0]; MAX_LANES];
    for (index, lane) in lanes[..R::LANES].iter_mut().enumerate() {
        *lane = &group[index.min(group.len() - 1)];
    }
    lanes
}

/// The tweaks of one group of lanes after another, whose counters are consecutive.
struct Tweaks<R> {
    /// Each lane's number, in the place of the counter.
    numbers: R,
    counter: u64,
    len: usize,
    flags: u32,
}

impl<R: Rows<Word = u32>> Tweaks<R> {
    #[inline(always)]
    fn new(isa: R::Isa, counter: u64, len: usize, flags: u32) -> Self {
        Self { numbers: R::gather(isa, |lane| [lane as u32, 0, 0, 0]), counter, len, flags }
    }

    #[inline(always)]
    fn next(&mut self, isa: R::Isa) -> R {
        let Self { numbers, counter, len, flags } = *self;
        self.counter += R::LANES as u64;
        if R::LANES > 1 && (counter as u32).checked_add(R::LANES as u32).is_some() {
            numbers.add(R::splat(isa, tweak(counter, len, flags)))
        } else {
            R::gather(isa, |lane| tweak(counter + lane as u64, len, flags))
        }
    }
}

struct Chunks<'a> {
    tree: &'a Tree,
    chunks: &'a [[u8; CHUNK_LEN]],
    counter: u64,
    out: &'a mut [Cv],
}

impl Task<u32> for Chunks<'_> {
    #[inline(always)]
    fn run<R: Rows<Word = u32>>(self, isa: R::Isa) {
        const BLOCKS: usize = CHUNK_LEN / BLOCK_LEN;
        let Self { tree, chunks, counter, out } = self;
        let mut tweaks = Tweaks::<R>::new(isa, counter, BLOCK_LEN, tree.flags);
        // The hardware does not foresee this order, so the next group is asked for. After a short
        // input there may be no page, and asking for one that is absent is slow.
        let ahead = if chunks.len() >= 128 { R::LANES * CHUNK_LEN } else { 0 };
        let (iv, mut stage) = (R::splat(isa, halves(IV)[0]), Stage::default());
        stage.keep(R::LANES);
        for (group, out) in chunks.chunks(R::LANES).zip(out.chunks_mut(R::LANES)) {
            let lanes = spread::<R, _>(group);
            let tweaks = tweaks.next(isa);
            let mut chain = splat_chain::<R>(isa, tree.key);
            let block_of = |lane: usize, index: usize| &lanes[lane][index * BLOCK_LEN..][..BLOCK_LEN];
            for lane in 0..R::LANES {
                stage.put(R::LANES, lane, block_of(lane, 0));
            }
            for index in 0..BLOCKS {
                let block = match R::load_staged(isa, &stage) {
                    Some(block) => block,
                    None => R::load_block(
                        isa,
                        #[inline(always)]
                        |lane| block_of(lane, index),
                    ),
                };
                let flags = u32::from(index == 0) * CHUNK_START + u32::from(index == BLOCKS - 1) * CHUNK_END;
                let state = [chain[0], chain[1], iv, tweaks.xor(R::splat(isa, [0, 0, 0, flags]))];
                let [a, b, c, d] = rounds_with_chore::<Position, R>(
                    isa,
                    state,
                    &block,
                    #[inline(always)]
                    |round| {
                        // Early, so that the stores are done when the next block is loaded.
                        let share = R::LANES.div_ceil(6).max(3);
                        for lane in share * round..R::LANES.min(share * (round + 1)) {
                            stage.put(R::LANES, lane, block_of(lane, (index + 1) % BLOCKS));
                            prefetch(lanes[0], ahead + (R::LANES * index + lane) * BLOCK_LEN);
                        }
                    },
                );
                chain = [a.xor(c), b.xor(d)];
            }
            store_lanes(chain, out.as_flattened_mut());
        }
    }
}

struct Parents<'a> {
    tree: &'a Tree,
    children: &'a [[Cv; 2]],
    out: &'a mut [Cv],
}

impl Task<u32> for Parents<'_> {
    #[inline(always)]
    fn run<R: Rows<Word = u32>>(self, isa: R::Isa) {
        let Self { tree, children, out } = self;
        for (group, out) in children.chunks(R::LANES).zip(out.chunks_mut(R::LANES)) {
            let lanes = spread::<R, _>(group);
            let block = R::load_block(
                isa,
                #[inline(always)]
                |lane| lanes[lane].as_flattened(),
            );
            let tweak = R::splat(isa, tweak(0, BLOCK_LEN, tree.flags | PARENT));
            let chain = Position::compress(isa, splat_chain::<R>(isa, tree.key), &block, tweak);
            store_lanes(chain, out.as_flattened_mut());
        }
    }
}

/// A node with everything done but its last compression, which depends on whether it is the root.
#[derive(Clone, Copy)]
pub struct Node {
    backend: Backend,
    chain: [u32; 8],
    block: [u8; BLOCK_LEN],
    len: usize,
    counter: u64,
    flags: u32,
}

impl Node {
    /// Takes the last block off a job. Run what is left, then give the job to [`Self::new`].
    #[inline]
    pub fn withhold<'a>(job: &mut Job<'a, Position>) -> &'a [u8] {
        let last;
        (job.input, last) = job.input.split_at(job.input.len().saturating_sub(1) / BLOCK_LEN * BLOCK_LEN);
        job.ends = false;
        last
    }

    #[inline]
    pub fn new(backend: Backend, job: &Job<'_, Position>, last: &[u8]) -> Self {
        let Position { counter, flags, last_flags } = job.position;
        let mut block = [0; BLOCK_LEN];
        block[..last.len()].copy_from_slice(last);
        Self { backend, chain: job.chain, block, len: last.len(), counter, flags: flags | last_flags }
    }

    /// Runs all of a job but its last block.
    #[inline]
    pub fn from_job(backend: Backend, mut job: Job<'_, Position>) -> Self {
        let last = Self::withhold(&mut job);
        job.run(backend);
        Self::new(backend, &job, last)
    }

    /// Whether the node belongs to a keyed hash or a key derivation.
    #[inline]
    pub fn is_secret(&self) -> bool {
        self.flags & SECRET_MODES != 0
    }

    /// The chaining value of a node that is not the root.
    #[inline]
    pub fn cv(&self) -> Cv {
        self.first_half(self.counter, self.flags)
    }

    /// The first 32 bytes of a root's output.
    #[inline]
    pub fn root_hash(&self) -> Cv {
        self.first_half(0, self.flags | ROOT)
    }

    #[inline]
    fn first_half(&self, counter: u64, flags: u32) -> Cv {
        let mut out = [[0; BLOCK_LEN]];
        self.output_block(counter, flags, &mut out);
        out[0].as_chunks().0[0]
    }

    /// A root's output, from block number `counter` on.
    pub fn root_output(&self, counter: u64, out: &mut [[u8; BLOCK_LEN]]) {
        let flags = self.flags | ROOT;
        in_spans(self.backend, Work::Output, out.len(), BLOCK_LEN, |cpu, span| {
            match (counter + span.start as u64, &mut out[span]) {
                (counter, out @ [_]) => self.output_block(counter, flags, out),
                (counter, out) => cpu.run(out.len(), Output { node: self, counter, flags, out }),
            }
        });
    }

    #[inline]
    fn output_block(&self, counter: u64, flags: u32, out: &mut [[u8; BLOCK_LEN]]) {
        let cpu = self.backend.leader(Work::OneMessage(Member::Blake3));
        cpu.run_single(Output { node: self, counter, flags, out });
    }
}

struct Output<'a> {
    node: &'a Node,
    counter: u64,
    flags: u32,
    out: &'a mut [[u8; BLOCK_LEN]],
}

impl Task<u32> for Output<'_> {
    #[inline(always)]
    fn run<R: Rows<Word = u32>>(self, isa: R::Isa) {
        let Self { node, counter, flags, out } = self;
        let mut tweaks = Tweaks::<R>::new(isa, counter, node.len, flags);
        let block = R::load_block(isa, |_| &node.block);
        let [low, high] = splat_chain::<R>(isa, node.chain);
        for out in out.chunks_mut(R::LANES) {
            let [a, b, c, d] = permute(isa, [low, high], &block, tweaks.next(isa));
            store_lanes([a.xor(c), b.xor(d), c.xor(low), d.xor(high)], out.as_flattened_mut());
        }
    }
}

impl zeroize::Zeroize for Node {
    #[inline]
    fn zeroize(&mut self) {
        self.chain.zeroize();
        self.block.zeroize();
    }
}
