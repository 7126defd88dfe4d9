//! Many short inputs at once, with lanes filled across them.

use std::cmp::Reverse;
use std::iter::repeat_n;
use std::ops::Range;

use super::mode::Mode;
use super::output::OutputReader;
use crate::kernel::blake3::{BLOCK_LEN, CHUNK_LEN, Cv, Node, Tree, cv_bytes};
use crate::kernel::{Scratch, run_jobs};

impl Mode {
    /// The output for each of the inputs. Short inputs share lanes, so this beats one call for each.
    pub fn hash_many(&self, inputs: &[&[u8]]) -> Vec<OutputReader> {
        outputs(&self.tree, inputs)
    }
}

fn outputs(tree: &Tree, inputs: &[&[u8]]) -> Vec<OutputReader> {
    let group = CHUNK_LEN * tree.backend.cpu().lanes::<u32>();
    // Each input's newest level is a range of `cvs`. A lone chunk is a root, and has none.
    let mut cvs = Scratch::<Cv>::new(tree.is_secret());
    let mut levels: Vec<Range<usize>> = Vec::with_capacity(inputs.len());
    let mut leftovers = Scratch::new(tree.is_secret());
    let mut lone = Scratch::new(tree.is_secret());
    for input in inputs {
        let start = cvs.len();
        if input.len() <= CHUNK_LEN {
            let mut job = tree.chunk_job(input, 0);
            lone.push((Node::withhold(&mut job), job));
        } else {
            cvs.extend(repeat_n([0; 32], input.len().div_ceil(CHUNK_LEN)));
            let (grouped, rest) = input.split_at(input.len() - input.len() % group);
            tree.chunks(grouped.as_chunks().0, 0, &mut cvs[start..]);
            let numbered = (grouped.len() / CHUNK_LEN..cvs.len() - start).zip(rest.chunks(CHUNK_LEN));
            leftovers.extend(
                numbered.map(|(number, chunk)| (start + number, tree.chunk_job(chunk, number as u64))),
            );
        }
        levels.push(start..cvs.len());
    }

    let mut jobs: Vec<_> = leftovers.iter_mut().map(|(_, job)| job).collect();
    jobs.extend(lone.iter_mut().map(|(_, job)| job));
    jobs.sort_unstable_by_key(|job| Reverse(job.input.len()));
    run_jobs(tree.backend, jobs, BLOCK_LEN);
    for (index, job) in leftovers.iter() {
        cvs[*index] = cv_bytes(&job.chain);
    }

    reduce_to_pairs(tree, &mut cvs, &mut levels);
    let mut lone = lone.iter();
    let root = |level: Range<usize>| match cvs[level].first_chunk() {
        Some(children) => Node::from_job(tree.backend, tree.parent_job(children)),
        None => {
            let (last, job) = lone.next().expect("an input without a level is a lone chunk");
            Node::new(tree.backend, job, last)
        }
    };
    levels.into_iter().map(root).map(OutputReader::new).collect()
}

/// Raises all the levels together until none is longer than a root's two children.
fn reduce_to_pairs(tree: &Tree, cvs: &mut [Cv], levels: &mut [Range<usize>]) {
    let mut tall: Vec<_> = levels.iter_mut().collect();
    let mut pairs = Scratch::new(tree.is_secret());
    pairs.reserve(cvs.len() / 2);
    let mut parents = Scratch::collect(tree.is_secret(), repeat_n([0; 32], cvs.len() / 2));
    loop {
        tall.retain(|level| level.len() > 2);
        if tall.is_empty() {
            return;
        }
        pairs.clear();
        for level in &tall {
            pairs.extend_from_slice(cvs[level.start..level.end].as_chunks().0);
        }
        tree.parents(&pairs, &mut parents);
        let mut parents = &parents[..];
        for level in &mut tall {
            let own;
            (own, parents) = parents.split_at(level.len() / 2);
            // This place is part of the new level only if the last node is an odd one.
            cvs[level.start + own.len()] = cvs[level.end - 1];
            cvs[level.start..][..own.len()].copy_from_slice(own);
            level.end = level.start + level.len().div_ceil(2);
        }
    }
}
