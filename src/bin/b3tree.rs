//! `b3tree`: verified streaming, finding and repairing damage, and incremental updates.
#![cfg_attr(not(test), no_main)]

b3sum::entry_point!(b3sum::cli, b3sum::cli::b3tree::main);
