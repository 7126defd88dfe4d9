//! `--verify`: a file against all the evidence in its folder.
//!
//! A [`search`] of the folder gives each file its leads: entries in lists, and signatures of the file itself.
//! Then each file is [`read`] once for all of them, and gets a tally of its own.

mod evidence;
mod gather;
mod job;
mod lists;
mod mention;
mod one_call;
mod read;
mod renamed;
mod search;
mod signatures;

pub use evidence::{Download, Evidence, Obstacle};
pub use job::{DownloadObserver, VerifyJob};
pub use one_call::{VerifyError, VerifyOptions, verify_download};
