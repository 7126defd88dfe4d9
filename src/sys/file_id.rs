//! A file's identity.

/// Tells whether two names or handles lead to one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId {
    pub device: u64,
    /// Unique on the device. It is the inode's number wherever that is.
    pub(super) number: u64,
}

impl FileId {
    /// One disk can have several nodes, so it is known by its own number alone.
    #[cfg(unix)]
    pub fn of_block_device(device: u64) -> Self {
        Self { device, number: u64::MAX }
    }
}
