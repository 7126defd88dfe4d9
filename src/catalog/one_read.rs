//! The digests that several claims need, from one read of a file.

use crate::function::{Algorithm, Function, FunctionSet, Recipe, Sum};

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
