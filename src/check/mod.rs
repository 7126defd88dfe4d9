//! Checking lists. Every entry gives one verdict, and the tally of the verdicts is the result.
//!
//! ```text
//! Claims -> Selection -> Engine -> Judge -> Tally
//!           which ones   digests   verdicts \-> Sink
//! ```
//!
//! Nothing here prints. The [`Sink`] is shown each verdict, and cannot change the result.

mod absent;
mod audit;
mod checker;
#[cfg(feature = "cli")]
mod convert;
mod judge;
mod one_call;
mod only;
mod policy;
#[cfg(feature = "cli")]
mod search;
mod sink;
mod tally;
mod verdict;

pub use one_call::{CheckError, CheckFailure, check_list};
#[cfg(feature = "cli")]
pub use {
    audit::Audit,
    checker::Checker,
    convert::Conversion,
    policy::Policy,
    sink::{List, Remark, Sink},
    tally::Tally,
    verdict::{Fault, Refusal, Verdict},
};
