//! Checking. Every entry gives one verdict, what is left out is a verdict too, and their tally is the result.
//!
//! ```text
//! a list     -> Claims -> Selection -+-> Request -> Verdict::of -> Tally
//! a download -> its evidence --------+                          \-> Observer
//! ```
//!
//! Nothing here prints. The [`Observer`] is shown each verdict, and cannot change the result.

mod absent;
mod audit;
mod checker;
mod comparison;
#[cfg(feature = "cli")]
mod convert;
mod coverage;
#[cfg(feature = "signatures")]
pub mod download;
mod job;
mod judge;
mod observer;
mod omission;
mod one_call;
mod only;
mod restoration;
#[cfg(feature = "signatures")]
mod search;
#[cfg(feature = "signatures")]
pub mod signed;
mod tally;
mod trust;
mod verdict;

pub use audit::Audit;
pub use checker::Checker;
pub use comparison::compare;
#[cfg(feature = "cli")]
pub use convert::Conversion;
pub use job::{CheckJob, Policy, Subset, Task};
pub use observer::{List, Mender, Observer, Remark};
pub use omission::Omission;
pub use one_call::{CheckError, CheckFailure, check_list};
pub use restoration::{Restoration, Unrestored};
pub use tally::{Class, Tally};
pub use trust::{NotSigned, Trust, unless_changed};
pub use verdict::{Fault, Uncheckable, Verdict};
