//! What a check is asked to do. Flags and dialect are resolved into this once.

use std::path::PathBuf;

use super::audit::Audit;
use super::observer::Mender;
use super::trust::Trust;
use crate::catalog::{Locator, Rules};
use crate::function::FunctionSet;
use crate::sys::FileId;
use crate::walk::Walker;

/// How lists are judged. The default is that of `b3sum -c` with no other flag.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub rules: Rules,
    /// Whether a list can pass with malformed lines.
    pub allows_malformed: bool,
    /// For an audit, a search for lists, and the entries that are folders.
    pub walker: Walker,
}

pub struct CheckJob<'a> {
    pub policy: &'a Policy,
    pub task: Task<'a>,
    /// With this, a list counts only if it is signed.
    pub trust: Option<&'a dyn Trust>,
    pub locator: Locator,
    /// No name may lead out of this folder, which is empty for the current one.
    pub confined_to: Option<PathBuf>,
}

/// An audit and a conversion answer for every entry, so they take no [`Subset`].
pub enum Task<'a> {
    Check(Subset<'a>),
    Restore(Subset<'a>, &'a mut dyn Mender),
    Audit(Audit),
    /// Each file is hashed with these too, in the same read. Their digests come last in its verdict.
    Convert(FunctionSet, Option<Audit>),
}

/// The entries that are checked. The default is all of them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Subset<'a> {
    /// If there are any, only these files are checked.
    pub only: &'a [PathBuf],
    pub ignores_missing: bool,
}

impl<'a> Task<'a> {
    pub(super) fn subset(&self) -> Subset<'a> {
        match self {
            Self::Check(subset) | Self::Restore(subset, _) => *subset,
            Self::Audit(_) | Self::Convert(..) => Subset::default(),
        }
    }

    pub(super) fn audit(&self) -> Option<&Audit> {
        if let Self::Audit(audit) | Self::Convert(_, Some(audit)) = self { Some(audit) } else { None }
    }

    pub(super) fn audit_mut(&mut self) -> Option<&mut Audit> {
        if let Self::Audit(audit) | Self::Convert(_, Some(audit)) = self { Some(audit) } else { None }
    }

    /// Names a file that the run itself reads. It is not new to an audit, and no restore may replace it.
    pub(super) fn add_own_file(&mut self, id: Option<FileId>) {
        match self {
            Self::Restore(_, mender) => mender.spare(id),
            Self::Audit(audit) | Self::Convert(_, Some(audit)) => audit.add_own_file(id),
            Self::Check(_) | Self::Convert(_, None) => {}
        }
    }
}
