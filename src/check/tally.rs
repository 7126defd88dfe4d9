//! The count of verdicts, which alone decides whether a check has passed.

use super::policy::Policy;
use super::verdict::Verdict;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub ok: u64,
    pub restored: u64,
    pub differ: u64,
    pub missing: u64,
    pub unreadable: u64,
    pub malformed: u64,
    pub refused: u64,
    pub gone: u64,
    pub moved: u64,
    pub new: u64,
    pub faults: u64,
}

impl Tally {
    /// The files that have their listed digest now.
    pub fn verified(&self) -> u64 {
        self.ok + self.restored
    }

    pub fn add(&mut self, verdict: &Verdict) {
        let count = match verdict {
            Verdict::Ignored(_) | Verdict::PassedOver => return,
            Verdict::Ok(..) => &mut self.ok,
            Verdict::Restored(..) => &mut self.restored,
            Verdict::Differs(..) => &mut self.differ,
            Verdict::Missing(..) => &mut self.missing,
            Verdict::Unreadable(..) | Verdict::Unwalked(..) => &mut self.unreadable,
            Verdict::Malformed(..) => &mut self.malformed,
            Verdict::Refused(..) => &mut self.refused,
            Verdict::Gone(_) => &mut self.gone,
            Verdict::Moved(..) => &mut self.moved,
            Verdict::New(_) => &mut self.new,
            Verdict::Fault(_) => &mut self.faults,
        };
        *count += 1;
    }

    pub fn passes(&self, policy: &Policy) -> bool {
        // Every field is named, so that a new one cannot be forgotten.
        let Self { ok, restored, differ, missing, unreadable, malformed, refused, gone, moved, new, faults } =
            *self;
        let failures = differ + missing + unreadable + refused + gone + moved + new + faults;
        ok + restored > 0 && failures == 0 && (malformed == 0 || policy.allows_malformed)
    }
}
