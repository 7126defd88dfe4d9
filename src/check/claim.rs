//! What one entry asserts.

use crate::function::{Function, FunctionSet};
use crate::sumlist::escape;

/// That the file of this name has this digest, by this function.
#[derive(Debug, Clone)]
pub struct Claim {
    pub line: u64,
    pub name: Vec<u8>,
    /// Whether the list has the name in its escaped form, as results then do.
    pub is_escaped: bool,
    pub digest: Vec<u8>,
    pub functions: FunctionSet,
    /// Whether the list says which algorithm it is.
    pub states_algorithm: bool,
}

impl Claim {
    /// A claim that no list makes.
    pub fn new(name: Vec<u8>, digest: Vec<u8>, functions: FunctionSet) -> Self {
        Self { line: 0, is_escaped: escape(&name) != name, name, digest, functions, states_algorithm: false }
    }

    /// The same of another file.
    pub fn about(self, name: Vec<u8>) -> Self {
        Self { is_escaped: escape(&name) != name, name, ..self }
    }

    pub fn function(&self) -> &Function {
        self.functions.first()
    }

    /// Whether the two digests could be equal for one file.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        self.function().algorithm() == other.function().algorithm() && self.digest.len() == other.digest.len()
    }
}
