//! The claims of an audit that have no file, and recognising their content under other names.

use std::collections::BTreeMap;

use super::claim::Claim;
use super::compare::Comparison;
use super::locator::Locator;
use crate::function::{Function, FunctionSet, Lengths, Sum};

pub struct Absent {
    pub claims: Comparison<Claim>,
    /// Every function among the claims, by its algorithm's name and its length.
    functions: BTreeMap<(&'static str, u64), Function>,
}

impl Absent {
    pub fn new(locator: Locator) -> Self {
        Self { claims: Comparison::new(locator), functions: BTreeMap::new() }
    }

    pub fn add(&mut self, claim: Claim) {
        for function in claim.functions.functions() {
            self.functions
                .entry((function.algorithm().name(), function.digest_len()))
                .or_insert_with(|| function.clone());
        }
        self.claims.add(claim);
    }

    /// What a file must be hashed with, in one read, to be compared with every claim.
    pub fn functions(&self) -> Option<FunctionSet> {
        let mut needed: Vec<&Function> = Vec::new();
        for function in self.functions.values() {
            let algorithm = function.algorithm();
            needed.pop_if(|shorter| {
                shorter.algorithm() == algorithm && algorithm.lengths() == Lengths::Extendable
            });
            needed.push(function);
        }
        (!needed.is_empty()).then(|| FunctionSet::new(needed.into_iter().cloned()))
    }

    /// The claims of the first name that had the content which gave `sums` under [`Self::functions`].
    pub fn take_with_content(&mut self, functions: &FunctionSet, sums: &[Sum]) -> Option<Vec<Claim>> {
        for (function, sum) in functions.functions().iter().zip(sums) {
            let (algorithm, digest) = (function.algorithm(), sum.to_vec());
            let shortest = if algorithm.lengths() == Lengths::Extendable { 0 } else { sum.size() };
            for (&(_, len), _) in
                self.functions.range((algorithm.name(), shortest)..=(algorithm.name(), sum.size()))
            {
                if let Some(claims) = self.claims.take_with_digest(algorithm, &digest[..len as usize]) {
                    return Some(claims);
                }
            }
        }
        None
    }
}
