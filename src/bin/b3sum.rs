//! `b3sum`: prints and checks checksums.
#![cfg_attr(not(test), no_main)]

b3sum::entry_point!(b3sum::cli, b3sum::cli::b3sum::main);
