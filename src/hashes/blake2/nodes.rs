//! Running the jobs of nodes that start with the key block.

use super::variant::{NodeJob, Variant};
use crate::kernel::{Backend, Job};

/// The job for the key block alone. It is the last block of a node with no input.
#[inline]
pub fn key_job<'k, V: Variant>(job: &NodeJob<'_, V>, key_block: &'k [u8]) -> NodeJob<'k, V> {
    Job { chain: job.chain, position: job.position, input: key_block, ends: job.ends && job.input.is_empty() }
}

#[inline]
pub fn resume<V: Variant>(job: &mut NodeJob<'_, V>, after_key: &NodeJob<'_, V>) {
    (job.chain, job.position) = (after_key.chain, after_key.position);
    job.ends &= !job.input.is_empty();
}

/// Runs one node's key block, if there is one, and then its job.
#[inline(always)]
pub fn run_one<V: Variant>(backend: Backend, key_block: &[u8], job: &mut NodeJob<'_, V>) {
    if !key_block.is_empty() {
        let mut key = key_job::<V>(job, key_block);
        key.run(backend);
        resume::<V>(job, &key);
    }
    job.run(backend);
}
