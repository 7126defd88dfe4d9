//! `b3sum`: prints and checks checksums.

mod args;
mod check;
mod copy;
mod dialect;
mod diff;
mod dirhash;
mod failure;
mod hash;
mod job;
mod json;
mod key;
mod list_output;
mod machine;
mod mode;
mod notes;
mod one_input;
mod operands;
mod printer;
mod results;
mod settings;
mod short_help;
mod signers;
mod update;
mod verify;

use std::ffi::OsString;

use anyhow::Result;

use self::dialect::Dialect;
use self::settings::Settings;
use super::console::Console;

/// Runs the program, and returns its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let dialect = Dialect::of_program(arguments.first());
    let mut console = Console::new(dialect.program());
    match run(dialect, arguments, &mut console) {
        Ok(success) => u8::from(!success),
        Err(error) => {
            console.progress.finish();
            dialect.report(error, &mut console)
        }
    }
}

/// Returns whether all that was asked for was done. What was not has been reported.
fn run(dialect: Dialect, arguments: Vec<OsString>, console: &mut Console) -> Result<bool> {
    let mut args = dialect.parse(arguments)?;
    let settings = Settings::resolve(dialect, &mut args)?;
    console.verbosity = settings.verbosity;
    console.set_color(settings.color);
    let success = job::run(&settings, &args, console)?;
    console.finish()?;
    Ok(success)
}
