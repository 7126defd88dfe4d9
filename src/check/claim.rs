//! What one entry asserts.

use super::compare::Compared;
use crate::function::{Algorithm, Function, FunctionSet};
use crate::sumlist::escape;

/// That the file of this name has this digest, by this function.
#[derive(Debug, Clone)]
pub struct Claim {
    pub line: u64,
    pub name: Vec<u8>,
    /// Whether the list has the name in its escaped form, as results then do.
    pub is_escaped: bool,
    pub digest: Vec<u8>,
    /// One, unless the section has yet to settle between two.
    pub functions: FunctionSet,
    pub section: Option<Section>,
    /// Whether the list says which algorithm it is.
    pub states_algorithm: bool,
    /// A line of the BLAKE family answers for this one, unless this proves to be of that family too.
    pub is_covered: bool,
}

/// The lines that take their algorithm from one bare header, or from their list's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Section {
    pub list: u64,
    /// 0 for the name.
    pub header_line: u64,
}

impl Claim {
    /// Whether it may be of either of two algorithms.
    pub fn is_in_doubt(&self) -> bool {
        self.functions.functions().len() > 1
    }

    /// A claim that no list makes.
    pub fn new(name: Vec<u8>, digest: Vec<u8>, functions: FunctionSet) -> Self {
        Self {
            line: 0,
            is_escaped: escape(&name) != name,
            name,
            digest,
            functions,
            section: None,
            states_algorithm: false,
            is_covered: false,
        }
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

impl Compared for Claim {
    fn name(&self) -> &[u8] {
        &self.name
    }

    fn digest(&self) -> &[u8] {
        &self.digest
    }

    fn may_be(&self, algorithm: Algorithm) -> bool {
        self.functions.functions().iter().any(|function| function.algorithm() == algorithm)
    }
}
