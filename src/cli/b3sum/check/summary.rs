//! The counts that end a check.

use crate::check::Tally;
use crate::cli::b3sum::dialect::Dialect;
use crate::cli::console::Console;

const MOST_NAMES: usize = 20;

/// The first of the names that failed, which have long scrolled away by the end of a large check.
#[derive(Default)]
pub struct FailedNames {
    first: Vec<String>,
    more: u64,
}

impl FailedNames {
    pub fn add(&mut self, name: &[u8]) {
        if self.first.len() < MOST_NAMES {
            self.first.push(Dialect::B3sum.quote_bytes(name));
        } else {
            self.more += 1;
        }
    }
}

pub fn for_a_person(tally: &Tally, failed: &FailedNames, console: &mut Console) {
    for name in &failed.first {
        console.warn(format_args!("not ok: {name}"));
    }
    if failed.more != 0 {
        console.warn(format_args!("not ok: {} more", failed.more));
    }
    let others = [
        (tally.restored, "restored"),
        (tally.differ, if tally.differ == 1 { "differs" } else { "differ" }),
        (tally.missing + tally.gone, "missing"),
        (tally.unreadable, "unreadable"),
        (tally.malformed, "malformed"),
        (tally.uncheckable, "not checked"),
        (tally.new, "new"),
        (tally.moved, "moved"),
        (tally.faults, if tally.faults == 1 { "fault in a list" } else { "faults in lists" }),
    ];
    let mut counts = format!("{} ok", tally.ok);
    for (count, what) in others {
        if count != 0 {
            counts += &format!(", {count} {what}");
        }
    }
    console.warn(counts);
}

pub fn of_audit(tally: &Tally) -> String {
    let Tally { ok, new, moved, .. } = tally;
    let (failed, missing) = (tally.differ + tally.unreadable + tally.uncheckable, tally.missing + tally.gone);
    format!("audit: {ok} ok, {failed} failed, {missing} missing, {new} new, {moved} moved")
}
