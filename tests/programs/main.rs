//! The two programs, run as users run them.

mod b2sum;
mod b3tree;
mod checking;
mod family;
#[cfg(target_os = "linux")]
mod faults;
mod hashing;
mod peers;
#[cfg(target_os = "linux")]
mod recipes;
mod sandbox;
mod trees;
#[cfg(windows)]
mod windows;
