//! The hash function for each algorithm and length that a run meets.

use crate::Algorithm;
use crate::engine::{Function, FunctionError, Recipe};

/// A list could otherwise make the cache grow with every line.
const MOST_CACHED: usize = 64;

pub struct Functions {
    recipe: Recipe,
    cache: Vec<Function>,
}

impl Functions {
    pub fn new(recipe: Recipe) -> Self {
        Self { recipe, cache: Vec::new() }
    }

    /// Equal requests get clones of one function, which lets the engine hash their files together.
    pub fn get(&mut self, algorithm: Algorithm, len: u64) -> Result<Function, FunctionError> {
        if let Some(known) =
            self.cache.iter().find(|known| (known.algorithm(), known.digest_len()) == (algorithm, len))
        {
            return Ok(known.clone());
        }
        let function = Function::new(algorithm, len, &self.recipe)?;
        self.cache.truncate(MOST_CACHED - 1);
        self.cache.push(function.clone());
        Ok(function)
    }
}

/// Refuses a digest so short that it may have been cut, unless the user asked for that length.
pub fn required_len(algorithm: Algorithm, tagged: bool, len: u64, chosen: Option<u64>) -> Result<(), String> {
    // Only a BLAKE2 tag states a length, and a cut BLAKE3 digest would still verify.
    let shortest =
        if tagged && algorithm != Algorithm::Blake3 { 16 } else { algorithm.default_len().min(32) };
    match chosen {
        Some(chosen) if len != chosen => {
            Err(format!("Invalid hash length: the digest has {len} bytes, and {chosen} were asked for"))
        }
        None if len < shortest => Err(format!(
            "Invalid hash length: the digest has only {len} bytes; if that is meant, say so with -l {len}"
        )),
        _ => Ok(()),
    }
}
