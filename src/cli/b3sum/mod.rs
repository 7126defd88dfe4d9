//! `b3sum`: prints and checks checksums.

mod args;
mod check;
mod copy;
mod dialect;
mod diff;
mod dirhash;
mod failure;
mod flag_table;
mod hash;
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
use self::mode::Mode;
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
    // The other modes are kept out of line. Their stack would cost every start several page faults.
    let success = match Mode::resolve(&settings, args)? {
        Mode::Hash(destination) => hash::run(&settings, &destination, console),
        Mode::Check(options) => check::run(&settings, &options, console),
        Mode::Verify(files, rules) => verify::run(&settings, &files, &rules, console),
        Mode::OneInput { expected, copy_to } => one_input::run(&settings, expected, &copy_to, console),
        Mode::Update(options) => update::run(&settings, &options, console),
        Mode::Diff(options) => diff::run(&settings, &options, console),
        Mode::Dirhash(options) => dirhash::run(&settings, &options, console),
        Mode::SelfTest => machine::self_test(console),
        Mode::Benchmark => machine::benchmark(&settings, console),
    }?;
    console.finish()?;
    Ok(success)
}
