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
#[cfg(feature = "cli")]
mod download;
mod judge;
mod one_call;
mod only;
mod policy;
mod restoration;
#[cfg(feature = "cli")]
mod search;
#[cfg(feature = "signatures")]
mod signed;
mod sink;
mod tally;
mod verdict;

#[cfg(feature = "signatures")]
pub use one_call::check_signed_list;
pub use one_call::{CheckError, CheckFailure, check_list};
#[cfg(feature = "cli")]
pub use {
    audit::Audit,
    checker::Checker,
    convert::Conversion,
    download::{Download, Downloads, Obstacle, Witness},
    policy::Policy,
    restoration::{Restoration, Unrestored},
    search::detached_signature,
    signed::{Trust, read_at_most, signature_paths},
    sink::{List, Mender, Remark, Sink},
    tally::Tally,
    verdict::{Fault, Refusal, Verdict},
};
