//! The count of verdicts. In every mode that checks, it alone decides whether the run has passed.

use super::omission::{Cover, Omission};

/// All that the tally needs to know of a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Ok,
    Restored,
    /// An update has brought its list into line with the disk.
    Recorded,
    Differs,
    Missing,
    Unreadable,
    Malformed,
    Uncheckable,
    Gone,
    Moved,
    New,
    Fault,
    Omitted(Omission),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub ok: u64,
    pub restored: u64,
    pub recorded: u64,
    pub differ: u64,
    pub missing: u64,
    pub unreadable: u64,
    pub malformed: u64,
    pub uncheckable: u64,
    pub gone: u64,
    pub moved: u64,
    pub new: u64,
    pub faults: u64,
    omitted: [u64; Omission::COUNT],
    /// A bit for each [`Cover`] that an omission relies on, and for each that has verified.
    covers_needed: u8,
    covers_verified: u8,
    allows_malformed: bool,
}

impl Tally {
    /// GNU's tools let a list pass with malformed lines.
    pub fn new(allows_malformed: bool) -> Self {
        Self { allows_malformed, ..Self::default() }
    }

    pub fn add(&mut self, class: Class) {
        self.add_many(class, 1);
    }

    pub fn add_many(&mut self, class: Class, count: u64) {
        *match class {
            Class::Ok => &mut self.ok,
            Class::Restored => &mut self.restored,
            Class::Recorded => &mut self.recorded,
            Class::Differs => &mut self.differ,
            Class::Missing => &mut self.missing,
            Class::Unreadable => &mut self.unreadable,
            Class::Malformed => &mut self.malformed,
            Class::Uncheckable => &mut self.uncheckable,
            Class::Gone => &mut self.gone,
            Class::Moved => &mut self.moved,
            Class::New => &mut self.new,
            Class::Fault => &mut self.faults,
            Class::Omitted(why) => {
                self.covers_needed |= why.needs().map_or(0, bit);
                &mut self.omitted[why as usize]
            }
        } += count;
    }

    pub(super) fn add_cover(&mut self, cover: Cover) {
        self.covers_verified |= bit(cover);
    }

    /// Whether what the omission relies on has verified.
    pub(super) fn covers(&self, omission: Omission) -> bool {
        omission.needs().is_none_or(|cover| self.covers_verified & bit(cover) != 0)
    }

    pub fn omitted(&self, why: Omission) -> u64 {
        self.omitted[why as usize]
    }

    /// The files that have their listed digest now.
    pub fn verified(&self) -> u64 {
        self.ok + self.restored
    }

    pub fn passes(&self) -> bool {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            ok,
            restored,
            recorded,
            differ,
            missing,
            unreadable,
            malformed,
            uncheckable,
            gone,
            moved,
            new,
            faults,
            omitted: _,
            covers_needed,
            covers_verified,
            allows_malformed,
        } = *self;
        let failures = differ + missing + unreadable + uncheckable + gone + moved + new + faults;
        ok + restored + recorded > 0
            && failures == 0
            && (malformed == 0 || allows_malformed)
            && covers_needed & !covers_verified == 0
    }
}

fn bit(cover: Cover) -> u8 {
    1 << cover as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_omission_is_no_pass_and_is_held_until_its_cover_has_verified() {
        let mut tally = Tally::default();
        tally.add(Class::Omitted(Omission::Excluded));
        assert!(!tally.passes());
        tally.add(Class::Ok);
        assert!(tally.passes());
        tally.add(Class::Omitted(Omission::NotSigned));
        tally.add_cover(Cover::Strong);
        assert!(!tally.passes());
        tally.add_cover(Cover::Signed);
        assert!(tally.passes());
    }
}
