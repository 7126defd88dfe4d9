//! Checking lists. Every entry gives one verdict, and the tally of the verdicts is the result.
//!
//! ```text
//! ListFile -> Planner -> Mixed, Selection -> Queue -> Judge -> Tally
//!   items      claims     which are checked   digests  verdicts   \-> Observer
//! ```
//!
//! Nothing here prints. The [`Observer`] is shown each verdict, and cannot change the result.

mod absent;
mod audit;
mod checker;
mod claim;
mod compare;
mod confinement;
mod judge;
mod list_file;
mod locator;
mod mixed;
mod namesake;
mod one_call;
mod only;
mod planner;
mod policy;
mod settlement;
mod spelling;
mod tally;
mod verdict;

pub use audit::Audit;
pub use checker::Checker;
pub use claim::Claim;
pub use compare::{Compared, Comparison, Listed};
pub use confinement::Confinement;
pub use judge::{List, Observer, Remark};
pub use list_file::{Event, Flaw, ListFile};
pub use locator::Locator;
pub use one_call::{CheckError, CheckFailure, check_list};
pub use policy::{LengthRule, Policy};
pub use spelling::{plainest, respell, strip_prefix, without_trailing_blanks};
pub use tally::Tally;
pub use verdict::{Fault, Malformed, Refusal, Unfit, Verdict};
