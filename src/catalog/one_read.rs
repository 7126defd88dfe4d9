//! The digests that several claims need, from one read of a file.

use super::claim::Claim;
use crate::engine::{Hashed, Request, SecondTry};
use crate::function::{Algorithm, Function, FunctionSet, Recipe, Sum};
use crate::storage::Input;

pub struct OneRead {
    /// Each algorithm and length once, sorted, in the order of the functions.
    kinds: Vec<(Algorithm, u64)>,
    pub functions: FunctionSet,
}

impl OneRead {
    /// Takes candidates of claims that were read with this recipe, each with its digest's length.
    pub fn new(kinds: impl Iterator<Item = (Algorithm, u64)>, recipe: &Recipe) -> Self {
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_unstable();
        kinds.dedup();
        let function =
            |&(algorithm, len)| Function::new(algorithm, len, recipe).expect("a candidate takes the recipe");
        Self { functions: FunctionSet::new(kinds.iter().map(function)), kinds }
    }

    /// Picks one out of the `sums` that the functions gave.
    pub fn pick<'s>(&self, sums: &'s [Sum], kind: (Algorithm, u64)) -> &'s Sum {
        &sums[self.kinds.partition_point(|&other| other < kind)]
    }
}

/// One request for several claims about one file. If the likeliest digests are not all right, the second try
/// has every candidate, so that all verdicts are still of one read.
pub struct JointRequest {
    first: OneRead,
    /// With the digests that the first must give, end to end.
    second: Option<(OneRead, Box<[u8]>)>,
}

impl JointRequest {
    /// There must be a claim.
    pub fn new(claims: &[Claim], recipe: &Recipe) -> Self {
        let all = claims.iter().flat_map(|claim| claim.candidates.iter().map(|one| kind(claim, one)));
        let all = OneRead::new(all, recipe);
        let mut expected =
            Vec::from_iter(claims.iter().map(|claim| (kind(claim, claim.algorithm()), claim.digest())));
        expected.sort_unstable();
        expected.dedup();
        let first = OneRead::new(expected.iter().map(|&(kind, _)| kind), recipe);
        // Two different digests cannot both be right under one algorithm.
        if first.kinds == all.kinds || first.kinds.len() < expected.len() {
            return Self { first: all, second: None };
        }
        Self {
            first,
            second: Some((all, expected.into_iter().flat_map(|(_, digest)| digest).copied().collect())),
        }
    }

    pub fn request(&self, input: Input) -> Request {
        let second_try = self.second.as_ref().map(|(all, expected)| SecondTry {
            expected: expected.clone(),
            functions: all.functions.clone(),
        });
        Request { second_try, ..Request::new(input, &self.first.functions) }
    }

    /// What the claim's own request would have got.
    pub fn answer_to(&self, claim: &Claim, hashed: &Hashed) -> Hashed {
        let (read, sums) = match &self.second {
            Some((all, _)) if !hashed.second_sums.is_empty() => (all, &hashed.second_sums),
            _ => (&self.first, &hashed.sums),
        };
        let pick = |algorithm| read.pick(sums, kind(claim, algorithm)).clone();
        let first = pick(claim.algorithm());
        let others = claim.candidates.others().filter(|_| !first.matches(claim.digest()));
        Hashed { second_sums: others.map(pick).collect(), sums: vec![first], ..*hashed }
    }
}

fn kind(claim: &Claim, algorithm: Algorithm) -> (Algorithm, u64) {
    (algorithm, claim.digest().len() as u64)
}
