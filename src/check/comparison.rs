//! The tally of a diff.

use super::tally::{Class, Tally};
use crate::catalog::diff::{self, Difference, Side};

pub fn compare<E>(
    old: Side,
    new: Side,
    mut show: impl FnMut(Difference<'_>) -> Result<(), E>,
) -> Result<Tally, E> {
    let mut tally = Tally::default();
    diff::compare(old, new, |difference| {
        tally.add(match difference {
            Difference::None => Class::Ok,
            Difference::Changed(_) => Class::Differs,
            Difference::Moved(..) => Class::Moved,
            Difference::New(_) => Class::New,
            Difference::Missing(_) => Class::Gone,
            Difference::Incomparable(..) => Class::Uncheckable,
        });
        show(difference)
    })?;
    Ok(tally)
}
