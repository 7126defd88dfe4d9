//! Any bytes read as an index without a panic, and what is read is written back the same.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| b3sum::cli::fuzz_index(data));
