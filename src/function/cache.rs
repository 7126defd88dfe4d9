//! Making each function once.

use super::algorithm::Algorithm;
use super::prepared::Function;
use super::recipe::{FunctionError, Recipe};
use super::set::FunctionSet;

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
                && set.functions().iter().map(Function::algorithm).eq(algorithms.iter().copied())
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
