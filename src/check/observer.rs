//! Whoever is shown what a check finds.

use std::io;
use std::path::{Path, PathBuf};

use super::restoration::Unrestored;
use super::tally::Tally;
use super::verdict::Verdict;
use crate::catalog::Claim;
use crate::engine::OnBytes;
use crate::signature::Signer;
use crate::storage::Input;
use crate::sys::{FileId, Folder, Stat};
use crate::walk::Skipped;

/// Is shown all that a check finds, in order.
pub trait Observer {
    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()>;

    fn list_starts(&mut self, _list: &List) {}

    /// One more verdict may follow, on the list as a whole.
    fn lines_end(&mut self, _list: &List) {}

    fn list_ends(&mut self, _list: &List) {}

    fn remark(&mut self, _remark: &Remark) {}

    /// See [`crate::engine::Sink::waiting`].
    fn waiting(&mut self, _bytes: u64) {}
}

/// May put a file right before its verdict is pronounced.
pub trait Mender {
    /// Names a file that the run itself reads, and so must not replace.
    fn spare(&mut self, file: Option<FileId>);

    /// Is told of each list that is a file, before any verdict on its entries. `path` is taken from `folder`.
    fn add_list(&mut self, folder: &Folder, path: &Path, list: &Stat);

    /// The verdict that now holds and, if that is a failure that it could not mend, why.
    /// `list` is the entry's, unless its file was selected by name.
    fn mend(
        &mut self,
        verdict: Verdict,
        list: Option<FileId>,
        on_bytes: OnBytes<'_>,
    ) -> (Verdict, Option<Unrestored>);

    /// Restores the first few of these missing files on all cores, as far as that is simple. It answers for at least one.
    /// Those without a verdict are left to [`Self::mend`].
    fn restore_together(&mut self, missing: &[&Claim], on_bytes: OnBytes<'_>) -> Vec<Option<Verdict>>;
}

/// What is worth knowing, and has no part in the result.
pub enum Remark {
    SignatureNotChecked,
    /// With the detached signatures that were read.
    SignedBy(Signer, Vec<FileId>),
    /// The list is a signed digest, and nothing signed says which file it is of.
    SignedWithoutName,
    /// The file that a sidecar is named after matches it, though its entry opens another.
    NamesakeMatches(PathBuf),
    /// Why the file of this name, which has just failed, was not restored.
    NotRestored(Vec<u8>, Unrestored),
    /// This file, which was selected, is held against the entry of the second name.
    ListedElsewhere(PathBuf, PathBuf),
    /// The next entry is read from standard input.
    ReadsStdin,
    /// An audit found a listed name to be a symbolic link.
    IsLink(PathBuf),
    NotWalked(Skipped),
    /// How many of the files that a search for lists has met are in none of them.
    Unlisted(u64),
}

/// One list so far. The files that were selected from all the lists count as one more.
pub struct List {
    pub input: Input,
    pub id: Option<FileId>,
    pub tally: Tally,
    /// Well-formed entries, whatever became of them.
    pub entries: u64,
    /// Its entries are only searched for the files that were selected.
    pub(super) is_searched: bool,
}

impl List {
    pub(super) fn new(input: Input, id: Option<FileId>, is_searched: bool) -> Self {
        Self { input, id, tally: Tally::default(), entries: 0, is_searched }
    }
}
