//! `b3tree`: verified streaming, finding and repairing damage, incremental updates, and hashing in parts.

mod args;
mod hash;
mod maintain;
mod named;
mod parts;
mod session;
mod stream;

use std::cell::RefCell;
use std::ffi::OsString;

use anyhow::Result;

use self::args::{Args, Command};
use self::session::Session;
use super::console::{Console, die_if_pipe_closed};

/// Runs the program, and returns its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let console = RefCell::new(Console::new("b3tree"));
    let outcome = run(arguments, &console);
    let mut console = console.into_inner();
    let finished = console.finish();
    let status = match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(success) => finished.map(|_| u8::from(!success)).map_err(Into::into),
        Err(Ok(usage)) => console.print_usage(&usage).map_err(Into::into),
        Err(Err(error)) => Err(error),
    };
    status.unwrap_or_else(|error| {
        die_if_pipe_closed(&error);
        console.error(format_args!("{error:#}"));
        1
    })
}

/// Returns whether all that was asked for was done. What was not has been reported.
fn run(arguments: Vec<OsString>, console: &RefCell<Console>) -> Result<bool> {
    let args = super::flags::parse::<Args>(&arguments)?;
    let session = &mut Session::new(&args, console)?;
    match args.command {
        Command::Hash { inputs } => return hash::run(session, inputs),
        Command::Encode(encode) => stream::encode(session, &encode)?,
        Command::Decode(decode) => stream::decode(session, &decode)?,
        Command::Slice(slice) => stream::slice(session, &slice)?,
        Command::DecodeSlice(slice) => stream::decode_slice(session, &slice)?,
        Command::Verify(verify) => return maintain::verify(session, &verify),
        Command::Repair(repair) => return maintain::repair(session, &repair),
        Command::Update(update) => maintain::update(session, &update)?,
        Command::Part(part) => parts::part(session, &part)?,
        Command::Join(join) => return parts::join(session, &join),
    }
    Ok(true)
}
