//! What stands in for `other` in a build without those algorithms.

use super::algorithm::Algorithm;
use super::sum::Sum;
use crate::hashes::together::Together;
use crate::kernel::Backend;

/// It has no values, so the arms that match it compile to nothing.
#[derive(Clone)]
pub enum Other {}

impl Other {
    pub fn new(_: Algorithm, _: Backend) -> Option<Self> {
        None
    }

    pub fn update(&mut self, _: &[u8]) {
        match *self {}
    }

    pub fn update_with(&mut self, _: &[u8], _: &mut Together<'_>) {
        match *self {}
    }

    pub fn lanes(&self) -> usize {
        match *self {}
    }

    pub fn finish(&self) -> Sum {
        match *self {}
    }
}
