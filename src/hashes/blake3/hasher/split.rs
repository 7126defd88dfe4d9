//! Hashing the subtrees of one input apart, on several threads or machines.

use std::ops::Range;

use super::Hasher;
use crate::hashes::blake3::mode::{CHUNK_LEN, Mode};
use crate::kernel::blake3::{Cv, Node};
use crate::threads::{InMemory, Splittable};

impl Hasher {
    /// Adds input on all the threads of rayon's current pool. That pays from a few hundred KiB on.
    ///
    /// ```
    /// # use b3sum::blake3::{self, Hasher};
    /// let input = vec![7; 5_000_000];
    /// let digest = Hasher::new().update(&input[..3]).update_rayon(&input[3..]).finalize();
    /// assert_eq!(digest, blake3::hash(&input));
    /// ```
    pub fn update_rayon(&mut self, input: &[u8]) -> &mut Self {
        self.update_split(&InMemory(input)).expect("a slice has all its bytes");
        self
    }

    /// A hasher for the subtree that starts at `offset` in some larger input.
    pub(crate) fn for_subtree(mode: Mode, offset: u64) -> Self {
        let mut hasher = Self::with_mode(mode);
        hasher.first_chunk = offset / CHUNK_LEN as u64;
        hasher
    }

    /// What the input so far gives its parent, if it is not the root.
    pub(crate) fn chaining_value(&self) -> Cv {
        self.top().cv()
    }

    /// The chaining values of the whole chunks so far, merged as far as they can be.
    pub(crate) fn into_complete_subtrees(mut self) -> Vec<Cv> {
        self.settle();
        self.stack.to_vec()
    }

    /// Like [`Self::update_rayon`]. `None` if some of the input could not be had, which spoils the hasher.
    pub(crate) fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        let (mut done, share_len) = (0, input.share_len());
        while done < input.len() {
            let rest = input.len() - done;
            // Up to the next multiple of a share, subtrees are too small for more than one thread.
            let alone = if rest <= share_len { rest } else { self.count().wrapping_neg() % share_len };
            if alone != 0 {
                input.lend(done..done + alone, &mut |bytes| _ = self.update(bytes))?;
                done += alone;
                continue;
            }
            let chunks = self.largest_subtree(rest);
            self.settle();
            let range = done..done + chunks * CHUNK_LEN as u64;
            done = range.end;
            self.push(self.split_node(input, range, self.first_chunk + self.chunks, share_len)?, chunks);
        }
        Some(())
    }

    /// The top of a complete subtree, whose first chunk has number `counter`. The two children of a
    /// parent share nothing, so they are hashed side by side, and so on down (the paper's section 5.2).
    fn split_node(
        &self,
        input: &impl Splittable,
        range: Range<u64>,
        counter: u64,
        share_len: u64,
    ) -> Option<Node> {
        let half = (range.end - range.start) / 2;
        if half < share_len {
            let mut share = Self::for_subtree(self.mode.clone(), counter * CHUNK_LEN as u64);
            input.lend(range, &mut |bytes| _ = share.update(bytes))?;
            return Some(share.top());
        }
        let middle = range.start + half;
        let (left, right) = rayon::join(
            || self.split_node(input, range.start..middle, counter, share_len),
            || self.split_node(input, middle..range.end, counter + half / CHUNK_LEN as u64, share_len),
        );
        Some(self.mode.parent_node(left?.cv(), right?.cv()))
    }
}
