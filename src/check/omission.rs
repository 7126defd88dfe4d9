//! Every way in which something may be left out of a check. Nothing is dropped without one of these reasons.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Omission {
    /// An entry that `--exclude` matches.
    Excluded,
    /// An entry that `--only` has set aside. Those that it has picked get their verdicts later.
    NotSelected,
    /// An entry whose file is missing, under `--ignore-missing`.
    Missing,
    /// A line whose file has a stronger claim in the same list.
    StrongerLine,
    /// A further entry for a file that an audit has just reported.
    SameName,
    /// A plain list whose text has been checked in its signed copy.
    SignedCopy,
    /// A detached signature that is named like a list, and holds no entry.
    Signature,
    /// A link or a special file that a walk has met.
    NotWalked,
    /// A file that an update need not read, going by its index.
    Unchanged,
    /// A file that an update leaves to the next run: the time is up, or the file is still being written.
    Postponed,
    /// Evidence on a download that none of the keys is said to have signed.
    NotSigned,
    /// A list or an entry that came with another download of the same name, going by their counters.
    OtherDownload,
    /// A line on a download in an algorithm that is weak, or that we lack.
    WeakLine,
}

/// What must have verified before an omission that relies on it may stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    /// Evidence that one of the keys has signed.
    Signed,
    /// Evidence that detects tampering.
    Strong,
}

impl Omission {
    pub(super) const COUNT: usize = Self::WeakLine as usize + 1;

    pub(super) fn needs(self) -> Option<Cover> {
        match self {
            Self::NotSigned => Some(Cover::Signed),
            Self::WeakLine => Some(Cover::Strong),
            _ => None,
        }
    }
}
