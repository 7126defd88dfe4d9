//! Several digests from one read of an input.

use std::sync::Arc;

use super::prepared::Function;
use super::state::State;
use super::sum::Sum;
use crate::hashes::together::Together;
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

    pub fn and(&self, more: &Self) -> Self {
        Self::new(self.0.iter().chain(more.functions()).cloned())
    }

    pub fn first(&self) -> &Function {
        &self.0[0]
    }

    pub fn functions(&self) -> &[Function] {
        &self.0
    }

    /// Whether inputs for both sets can be hashed in one call.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(other.functions()).all(|(own, other)| own.is_clone_of(other))
    }

    /// How many inputs it takes to fill the lanes.
    pub fn lanes(&self) -> usize {
        self.0.iter().map(|function| function.fresh().lanes()).fold(1, usize::max)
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

    pub fn start(&self) -> Hashers {
        Hashers { set: self.clone(), states: self.0.iter().map(Function::start).collect() }
    }
}

impl From<Function> for FunctionSet {
    fn from(function: Function) -> Self {
        Self::new([function])
    }
}

/// A set of functions, part of the way through one input.
pub struct Hashers {
    set: FunctionSet,
    states: Vec<State>,
}

impl Absorb for Hashers {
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

impl Hashers {
    /// Gives each its input. Those of one algorithm share lanes.
    pub fn update_together<'a>(all: impl IntoIterator<Item = (&'a mut Self, &'a [u8])>) {
        let mut together = Together::default();
        for (hashers, input) in all {
            hashers.states.iter_mut().for_each(|state| state.update_with(input, &mut together));
        }
        together.compress();
    }

    pub fn finish(&self) -> Vec<Sum> {
        self.set.0.iter().zip(&self.states).map(|(function, state)| function.finish(state)).collect()
    }
}
