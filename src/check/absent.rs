//! The claims of an audit that have no file, and recognising their content under other names.

use std::collections::BTreeSet;

use crate::catalog::{Candidates, Claim, Comparison};
use crate::function::{Algorithm, FunctionCache, FunctionSet, Lengths, Sum};

#[derive(Default)]
pub struct Absent {
    pub claims: Comparison<Claim>,
    /// Each algorithm and length that the claims may have.
    kinds: BTreeSet<(Algorithm, u64)>,
    /// What a file must be hashed with, in one read, to be compared with them all.
    functions: Option<FunctionSet>,
}

impl Absent {
    /// What new files must be hashed with, if any claim is absent. `matched` tells the algorithms that other
    /// claims with the same candidates proved to have.
    pub fn choose_functions(
        &mut self,
        matched: impl Fn(Candidates) -> Option<Algorithm>,
        cache: &mut FunctionCache,
    ) -> Option<FunctionSet> {
        let Self { claims, kinds, .. } = self;
        for claim in claims.iter() {
            let likely = matched(claim.candidates).map_or(claim.candidates, Candidates::only);
            kinds.extend(likely.iter().map(|algorithm| (algorithm, claim.digest().len() as u64)));
        }
        let mut needed: Vec<(Algorithm, u64)> = Vec::new();
        for &(algorithm, len) in &*kinds {
            needed.pop_if(|(shorter, _)| *shorter == algorithm && algorithm.lengths() == Lengths::Extendable);
            needed.push((algorithm, len));
        }
        let functions = needed.into_iter().filter_map(|(algorithm, len)| cache.get(algorithm, len).ok());
        self.functions = functions.reduce(|all, next| all.and(&next));
        self.functions.clone()
    }

    /// The claims of the first name that had the content which gave `sums` under [`Self::functions`].
    pub fn take_with_content(&mut self, sums: &[Sum]) -> Option<Vec<Claim>> {
        for (function, sum) in self.functions.as_ref()?.functions().iter().zip(sums) {
            let (algorithm, digest) = (function.algorithm(), sum.to_vec());
            let shortest = if algorithm.lengths() == Lengths::Extendable { 0 } else { sum.size() };
            for &(_, len) in self.kinds.range((algorithm, shortest)..=(algorithm, sum.size())) {
                let by = Candidates::only(algorithm);
                if let Some(mut claim) = self.claims.take_with_digest(&digest[..len as usize], by) {
                    claim.candidates = by;
                    return Some(self.claims.with_namesakes(claim));
                }
            }
        }
        None
    }
}
