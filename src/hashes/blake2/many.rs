//! Many nodes at once, with lanes filled across them.

use std::cmp::Reverse;

use super::nodes::{key_job, resume};
use super::params::Params;
use super::variant::{NodeJob, Variant};
use crate::digest::Digest;
use crate::kernel::{Backend, Scratch, run_jobs};
use crate::simd::Word;

impl<V: Variant> Params<V> {
    /// The digest of each input. They share lanes, so this beats one call for each.
    pub fn hash_many(&self, inputs: &[&[u8]]) -> Vec<Digest> {
        let mut jobs = Scratch::collect(self.is_keyed(), inputs.iter().map(|input| self.job(input)));
        let mut longest_first: Vec<_> = jobs.iter_mut().collect();
        longest_first.sort_unstable_by_key(|job| Reverse(job.input.len()));
        run_all::<V>(self.backend, self.key_block(), &mut longest_first);
        jobs.iter().map(|job| self.digest(&job.chain)).collect()
    }
}

/// Runs each node's key block, if there is one, and then its job.
pub fn run_all<V: Variant>(backend: Backend, key_block: &[u8], jobs: &mut [&mut NodeJob<'_, V>]) {
    if !key_block.is_empty() {
        let mut keys = Scratch::collect(true, jobs.iter().map(|job| key_job::<V>(job, key_block)));
        run_jobs(backend, keys.iter_mut(), V::Word::BLOCK);
        for (job, key) in jobs.iter_mut().zip(keys.iter()) {
            resume::<V>(job, key);
        }
    }
    run_jobs(backend, jobs.iter_mut().map(|job| &mut **job), V::Word::BLOCK);
}
