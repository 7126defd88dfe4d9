//! Sharing the leaves out among threads.

use rayon::prelude::*;

use super::ParallelHasher;
use crate::hashes::blake2::variant::Variant;
use crate::threads::Splittable;

impl<V: Variant> ParallelHasher<V> {
    /// Adds input on the threads of the current pool, each of which reads all of it for its own
    /// leaves. `None` if some could not be had.
    pub(crate) fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        let fair_share = Self::LEAVES.div_ceil(rayon::current_num_threads());
        let share_len =
            fair_share.max(self.params.backend.cpu().narrowest_lanes::<V::Word>()).next_power_of_two();
        let hash_share = |first| {
            let mut share = Box::new(self.clone());
            share.leaves = first..Self::LEAVES.min(first + share_len);
            input.lend(0..input.len(), &mut |bytes| _ = share.update(bytes)).map(|()| share)
        };
        let shares: Option<Vec<_>> =
            (0..Self::LEAVES).into_par_iter().step_by(share_len).map(hash_share).collect();
        for share in &shares? {
            self.chains[share.leaves.clone()].copy_from_slice(&share.chains[share.leaves.clone()]);
            self.position = share.position;
            self.buffer.clone_from(&share.buffer);
        }
        Some(())
    }
}
