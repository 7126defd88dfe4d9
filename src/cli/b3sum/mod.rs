//! `b3sum`: prints and checks BLAKE3, BLAKE2 and BLAKE checksums.

mod args;
mod check;
mod dialect;
mod expect;
mod functions;
mod hash;
mod key;
mod list_file;
mod machine;
mod operands;
mod printer;
mod settings;
mod walk;

use std::ffi::OsString;

use anyhow::Result;

use crate::cli::b3sum::dialect::Dialect;
use crate::cli::b3sum::settings::{Mode, Settings};
use crate::cli::console::Console;

/// Runs the program, and returns its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let dialect = Dialect::of_program(arguments.first());
    let mut console = Console::new(dialect.program());
    match run(dialect, arguments, &mut console).and_then(|success| Ok(console.finish().map(|_| success)?)) {
        Ok(success) => u8::from(!success),
        Err(error) => {
            console.progress.finish();
            dialect.report(error, &mut console)
        }
    }
}

/// Returns whether all that was asked for was done. What was not has been reported.
fn run(dialect: Dialect, arguments: Vec<OsString>, console: &mut Console) -> Result<bool> {
    let (mode, settings) = Settings::resolve(dialect, dialect.parse(arguments)?)?;
    match mode {
        Mode::Hash { output } => hash::run(settings, output, console),
        Mode::Check(options) => check::run(settings, &options, console),
        Mode::Expect { digest, passthrough } => expect::run(settings, &digest, passthrough, console),
        Mode::SelfTest => machine::self_test(console),
        Mode::Benchmark => machine::benchmark(&settings, console),
    }
}
