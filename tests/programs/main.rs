//! The two programs, run as users run them.

#[cfg(target_os = "linux")]
mod agreement;
#[cfg(target_os = "linux")]
mod audits;
mod b3tree;
#[cfg(target_os = "linux")]
mod changes;
mod checking;
mod downloads;
#[cfg(target_os = "linux")]
mod failing_disk;
mod family;
#[cfg(target_os = "linux")]
mod faults;
mod flags;
#[cfg(target_os = "linux")]
mod folders;
mod gnu;
#[cfg(target_os = "linux")]
mod gnu_at_random;
#[cfg(target_os = "linux")]
mod guides;
mod hashing;
#[cfg(target_os = "linux")]
mod histories;
#[cfg(target_os = "linux")]
mod many_files;
#[cfg(target_os = "linux")]
mod mending;
#[cfg(target_os = "linux")]
mod messages;
#[cfg(target_os = "linux")]
mod nightly;
#[cfg(target_os = "linux")]
mod omissions;
#[cfg(target_os = "linux")]
mod outputs;
mod parts;
mod peers;
#[cfg(target_os = "linux")]
mod published;
mod publishers;
#[cfg(target_os = "linux")]
mod recipes;
#[cfg(target_os = "linux")]
mod restoring;
mod sandbox;
#[cfg(target_os = "linux")]
mod sidecars;
mod signify;
#[cfg(target_os = "linux")]
mod storage;
#[cfg(target_os = "linux")]
mod terminal;
mod trees;
#[cfg(target_os = "linux")]
mod upkeep;
#[cfg(target_os = "linux")]
mod verdicts;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod year;
