//! The settings of an operation on a tree.

use super::layout::Group;
use crate::kernel::Backend;
use crate::threads::Threads;

/// What all operations on a tree share.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The size of a leaf. It must be the one that the tree was made with.
    pub group: Group,
    /// The threads to use.
    pub threads: Threads,
    /// A back end in place of [`Backend::best`].
    pub backend: Option<Backend>,
}
