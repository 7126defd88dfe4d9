//! What an update says of each file.

use std::io;
use std::time::Duration;

use crate::check::{Class, Omission};

/// What has become of a file.
pub enum Change<'a> {
    Same,
    New,
    MovedFrom(&'a [u8]),
    /// It looks edited, and the list still has this digest.
    Edited(&'a [u8]),
    /// The list now has its new digest.
    Accepted,
    /// It should have this digest.
    Failed(&'a [u8]),
    Unreadable(&'a dyn std::fmt::Display),
    Missing,
    Removed,
    /// It is left to the next run, as the time is up, or it is still being written.
    Postponed,
}

impl Change<'_> {
    pub fn class(&self) -> Class {
        match self {
            Self::Same => Class::Ok,
            Self::New | Self::MovedFrom(_) | Self::Accepted | Self::Removed => Class::Recorded,
            Self::Edited(_) | Self::Failed(_) => Class::Differs,
            Self::Unreadable(_) => Class::Unreadable,
            Self::Missing => Class::Gone,
            Self::Postponed => Class::Omitted(Omission::Postponed),
        }
    }
}

/// Is shown each change, and cannot alter the result.
pub trait UpdateObserver {
    /// `digest` is the one that the file has, if it was read.
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()>;

    /// An earlier run was ended in this file, which has now gone unread for over twice the age of the scrub.
    fn overdue(&mut self, name: &[u8], waited: Duration);

    /// See [`crate::engine::Sink::waiting`].
    fn waiting(&mut self, bytes: u64);
}
