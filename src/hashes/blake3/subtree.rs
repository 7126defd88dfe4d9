//! The tree's shape, and hashing a subtree a whole level at a time.

use crate::kernel::Job;
use crate::kernel::blake3::{CHUNK_LEN, Cv, Node, Position, ROOT, Tree};

/// Of a parent's `leaves`, how many lie under its left child: the largest power of two below.
pub fn left_leaves(leaves: u64) -> u64 {
    1 << (leaves - 1).ilog2()
}

/// The top node of the subtree over `input`, whose first chunk has number `counter`.
pub fn node(tree: &Tree, input: &[u8], counter: u64) -> Node {
    with_top_job(tree, input, counter, |job| Node::from_job(tree.backend, job))
}

/// The chaining value of a subtree that is not the root.
pub fn cv(tree: &Tree, input: &[u8], counter: u64) -> Cv {
    with_top_job(tree, input, counter, |job| tree.cv(job))
}

/// The default-length digest of a whole input.
#[inline]
pub fn root_hash(tree: &Tree, input: &[u8]) -> Cv {
    with_top_job(
        tree,
        input,
        0,
        #[inline(always)]
        |mut job| {
            job.position.last_flags |= ROOT;
            tree.cv(job)
        },
    )
}

#[inline]
fn with_top_job<T>(
    tree: &Tree,
    input: &[u8],
    counter: u64,
    finish: impl FnOnce(Job<'_, Position>) -> T,
) -> T {
    if input.len() <= CHUNK_LEN {
        finish(tree.chunk_job(input, counter))
    } else {
        finish(tree.parent_job(&children(tree, input, counter)))
    }
}

/// The children of the top node over more than one chunk.
fn children(tree: &Tree, input: &[u8], counter: u64) -> [Cv; 2] {
    // Several sizes, so that a short input does not pay to clear a long buffer. A microcontroller
    // has a small stack, and no lanes to fill.
    let has_stack = cfg!(feature = "std");
    match input.len().div_ceil(CHUNK_LEN) {
        ..=16 => by_levels::<16>(tree, input, counter),
        17..=128 if has_stack => by_levels::<128>(tree, input, counter),
        129..=512 if has_stack => by_levels::<512>(tree, input, counter),
        chunks => {
            let left_chunks = left_leaves(chunks as u64);
            let (left, right) = input.split_at(left_chunks as usize * CHUNK_LEN);
            [cv(tree, left, counter), cv(tree, right, counter + left_chunks)]
        }
    }
}

#[inline(never)]
fn by_levels<const MAX_CHUNKS: usize>(tree: &Tree, input: &[u8], counter: u64) -> [Cv; 2] {
    // As one array of two, they may be filled by copying a third, which costs a tenth of the speed.
    let (mut level, mut above) = (&mut [[0; 32]; MAX_CHUNKS], &mut [[0; 32]; MAX_CHUNKS]);
    let mut count = input.len().div_ceil(CHUNK_LEN);
    chunk_level(tree, input, counter, &mut level[..count]);
    while count > 2 {
        parent_level(tree, &level[..count], &mut above[..count.div_ceil(2)]);
        count = count.div_ceil(2);
        (level, above) = (above, level);
    }
    [level[0], level[1]]
}

/// Fills `out` with the chaining value of each chunk of `input`, the last of which may be short.
pub fn chunk_level(tree: &Tree, input: &[u8], counter: u64, out: &mut [Cv]) {
    let (whole, short) = input.as_chunks();
    tree.chunks(whole, counter, out);
    if !short.is_empty() {
        out[whole.len()] = tree.cv(tree.chunk_job(short, counter + whole.len() as u64));
    }
}

/// Fills `out` with the level above. Pairing from the left, and passing an odd last node up
/// unchanged, gives exactly the tree that [`left_leaves`] describes.
pub fn parent_level(tree: &Tree, level: &[Cv], out: &mut [Cv]) {
    let (pairs, odd) = level.as_chunks();
    tree.parents(pairs, out);
    if let [odd] = odd {
        out[pairs.len()] = *odd;
    }
}
