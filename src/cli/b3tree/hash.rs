//! `hash`: the digest of each input, in the lines that `bao` writes.

use std::io;
use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::engine::{Engine, Outcome, Request, Sink};
use crate::storage::Input;
use crate::sumlist::Encoding;
use crate::sys;

pub fn run(session: &mut Session<'_>, names: Vec<PathBuf>) -> Result<bool> {
    let mut inputs: Vec<_> = names.into_iter().map(Input::operand).collect();
    if inputs.is_empty() {
        inputs.push(Input::Stdin);
    }
    let functions = session.blake3()?.into();
    session.opener.mark_output(sys::stdout());
    let mut engine = Engine::with(session.file_hasher(), session.opener.clone());

    let (console, counted) = (&mut *session.console.borrow_mut(), inputs.clone());
    console.progress = Progress::start(session.progress, move || Totals::of(&counted));
    let mut lines = Lines { console, with_names: inputs.len() > 1, all_hashed: true };
    for input in inputs {
        engine.request(Request::new(input, &functions), (), &mut lines)?;
    }
    engine.drain(&mut lines)?;
    Ok(lines.all_hashed)
}

struct Lines<'a> {
    console: &'a mut Console,
    with_names: bool,
    all_hashed: bool,
}

impl Sink<(), ()> for Lines<'_> {
    fn hashed(&mut self, (): (), Outcome { input, result }: Outcome) -> io::Result<()> {
        self.console.progress.count_file();
        match result {
            Ok(hashed) => self.console.line(|out| {
                Encoding::Hex.append(&hashed.sums[0].to_vec(), out);
                if self.with_names {
                    out.extend([b"  ", &sys::path_to_bytes(input.name())[..]].concat());
                }
                out.push(b'\n');
            }),
            Err(error) => {
                self.all_hashed = false;
                self.console.error(format_args!("{}: {error}", input.name().display()));
                Ok(())
            }
        }
    }

    fn note(&mut self, (): ()) -> io::Result<()> {
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.console.waiting(bytes);
    }
}
