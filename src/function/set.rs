//! Several digests from one read of an input.

use std::sync::Arc;

use super::algorithm::Algorithm;
use super::prepared::Function;
use super::recipe::{FunctionError, Recipe};
use super::state::State;
use super::sum::Sum;
use crate::threads::{Absorb, Splittable};

/// One function or more, which all see the same bytes. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct FunctionSet(Arc<[Function]>);

impl FunctionSet {
    pub fn new(functions: impl IntoIterator<Item = Function>) -> Self {
        let functions: Arc<[Function]> = functions.into_iter().collect();
        assert!(!functions.is_empty(), "a set holds at least one function");
        Self(functions)
    }

    pub fn and(&self, last: &Function) -> Self {
        Self::new(self.0.iter().chain([last]).cloned())
    }

    pub fn first(&self) -> &Function {
        &self.0[0]
    }

    pub fn functions(&self) -> &[Function] {
        &self.0
    }

    /// Whether inputs for both sets can be hashed in one call.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether a lane takes a whole input, so that it needs many of them to stay full.
    pub fn has_lane_per_input(&self) -> bool {
        self.0.iter().any(Function::has_lane_per_input)
    }

    /// Whether any number of threads can work on one input.
    pub fn is_tree(&self) -> bool {
        matches!(&self.0[..], [function] if function.fresh().is_tree())
    }

    /// For each input, its digest under each function.
    pub fn hash_many(&self, inputs: &[&[u8]]) -> Vec<Vec<Sum>> {
        let mut all: Vec<_> = inputs.iter().map(|_| Vec::with_capacity(self.0.len())).collect();
        for function in self.functions() {
            for (sums, sum) in all.iter_mut().zip(function.hash_many(inputs)) {
                sums.push(sum);
            }
        }
        all
    }

    pub fn start(&self) -> Hashers<'_> {
        Hashers { set: self, states: self.0.iter().map(Function::start).collect() }
    }
}

impl From<Function> for FunctionSet {
    fn from(function: Function) -> Self {
        Self::new([function])
    }
}

/// A set of functions, part of the way through one input.
pub struct Hashers<'a> {
    set: &'a FunctionSet,
    states: Vec<State>,
}

impl Absorb for Hashers<'_> {
    fn update(&mut self, input: &[u8]) {
        for state in &mut self.states {
            state.update(input);
        }
    }

    /// Only a set of one function splits.
    fn split_unit(&self) -> Option<u64> {
        self.states[0].split_unit().filter(|_| self.states.len() == 1)
    }

    fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        self.states.iter_mut().try_for_each(|state| state.update_split(input))
    }
}

impl Hashers<'_> {
    pub fn finish(&self) -> Vec<Sum> {
        self.set.0.iter().zip(&self.states).map(|(function, state)| function.finish(state)).collect()
    }
}

/// The function of one recipe for each algorithm and length that a run meets.
#[derive(Clone)]
pub struct FunctionCache {
    recipe: Recipe,
    known: Vec<FunctionSet>,
}

impl FunctionCache {
    /// A list could otherwise make the cache grow with every line.
    const MOST_KNOWN: usize = 64;

    pub fn new(recipe: Recipe) -> Self {
        Self { recipe, known: Vec::new() }
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn get(&mut self, algorithm: Algorithm, len: u64) -> Result<FunctionSet, FunctionError> {
        self.get_all(&[algorithm], len)
    }

    /// Equal calls get clones of one set, which lets the engine hash their files together.
    pub fn get_all(&mut self, algorithms: &[Algorithm], len: u64) -> Result<FunctionSet, FunctionError> {
        let is_wanted = |set: &&FunctionSet| {
            set.first().digest_len() == len
                && set.0.iter().map(Function::algorithm).eq(algorithms.iter().copied())
        };
        if let Some(known) = self.known.iter().find(is_wanted) {
            return Ok(known.clone());
        }
        let functions = algorithms.iter().map(|&algorithm| Function::new(algorithm, len, &self.recipe));
        let set = FunctionSet::new(functions.collect::<Result<Vec<_>, _>>()?);
        self.known.truncate(Self::MOST_KNOWN - 1);
        self.known.push(set.clone());
        Ok(set)
    }
}
