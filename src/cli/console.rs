//! Standard output and standard error, kept in order with each other and with the progress bar.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use crate::sys::{self, Blocking};

use super::progress::Progress;

const FLUSH_LEN: usize = 32 << 10;

/// Marks an error as the output's, as against an input's.
#[derive(Debug, thiserror::Error)]
#[error("write error: {0}")]
struct WriteError(io::Error);

fn write_error(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), WriteError(error))
}

pub struct Console {
    program: &'static str,
    /// In place of standard output.
    redirected: Option<Arc<File>>,
    on_terminal: bool,
    /// Whole lines only, so that the bar is never drawn over part of one.
    buffer: Vec<u8>,
    has_written: bool,
    /// From a flush whose caller could not take it.
    failure: Option<io::Error>,
    pub progress: Progress,
}

impl Console {
    pub fn new(program: &'static str) -> Self {
        let on_terminal = sys::stdout().is_terminal();
        Self {
            program,
            redirected: None,
            on_terminal,
            buffer: Vec::new(),
            has_written: false,
            failure: None,
            progress: Progress::default(),
        }
    }

    pub fn redirect(&mut self, file: Arc<File>) {
        self.on_terminal = file.is_terminal();
        self.redirected = Some(file);
    }

    fn file(&self) -> &File {
        self.redirected.as_deref().unwrap_or_else(|| sys::stdout())
    }

    /// Writes what `compose` appends, the last byte of which ends the line.
    pub fn line(&mut self, compose: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let start = self.buffer.len();
        compose(&mut self.buffer);
        if self.on_terminal
            && let Some(end) = self.buffer.pop()
        {
            let line = self.buffer.split_off(start);
            self.buffer.extend(self.shown(&line));
            self.buffer.push(end);
        }
        if self.buffer.len() >= FLUSH_LEN || self.failure.is_some() { self.flush() } else { Ok(()) }
    }

    /// Text as it is safe to send to the output.
    pub fn shown(&self, text: &[u8]) -> Vec<u8> {
        if self.on_terminal { without_controls(text).into() } else { text.into() }
    }

    /// Lends out the output itself, for bytes that are no line or too many to hold.
    pub fn directly(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.flush()?;
        self.has_written = true;
        self.progress.hidden(|| write(&mut Output(self.file())))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if let Some(failure) = self.failure.take() {
            self.buffer.clear();
            return Err(failure);
        }
        if self.buffer.is_empty() {
            return Ok(());
        }
        self.has_written = true;
        let write = || Output(self.file()).write_all(&self.buffer);
        let written = if self.on_terminal { self.progress.hidden(write) } else { write() };
        self.buffer.clear();
        written
    }

    /// Shows what is finished, and how many bytes are done.
    pub fn waiting(&mut self, bytes: u64) {
        self.failure = self.flush().err();
        self.progress.update(bytes);
    }

    /// Writes a line on standard error, after the program's name.
    pub fn warn(&mut self, message: impl Display) {
        self.say(format!("{}: {message}", self.program));
    }

    /// Writes a line on standard error. If that fails there is no one to tell.
    pub fn say(&mut self, line: impl Display) {
        self.failure = self.flush().err();
        let line = line.to_string();
        let line = if sys::stderr().is_terminal() { without_controls(line.as_bytes()) } else { line } + "\n";
        let _ = self.progress.hidden(|| Blocking(sys::stderr()).write_all(line.as_bytes()));
    }

    /// Prints help or a usage error as clap has laid it out, and returns the exit status.
    pub fn print_usage(&mut self, usage: &clap::Error) -> io::Result<u8> {
        let text = usage.render();
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) || cfg!(windows);
        let styled = |file: &File| {
            if file.is_terminal() && !plain { text.ansi().to_string() } else { text.to_string() }
        };
        if usage.use_stderr() {
            let _ = Blocking(sys::stderr()).write_all(styled(sys::stderr()).as_bytes());
            return Ok(2);
        }
        self.directly(|out| out.write_all(styled(sys::stdout()).as_bytes())).map(|()| 0)
    }

    /// Makes sure that all output has arrived, and says whether there was any.
    pub fn finish(&mut self) -> io::Result<bool> {
        self.progress.finish();
        self.flush()?;
        if self.has_written {
            sys::process::confirm_writes(self.file()).map_err(write_error)?;
        }
        Ok(self.has_written)
    }
}

struct Output<'a>(&'a File);

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Blocking(self.0).write(bytes).map_err(write_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Escapes what a terminal would obey: control characters, stray bytes, and direction overrides.
fn without_controls(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\0'..'\x20' | '\x7f' => shown.extend((character as u8).escape_ascii().map(char::from)),
                '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    shown.extend(character.escape_unicode())
                }
                _ => shown.push(character),
            }
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_is_sent_no_control() {
        let name = ["é\x1b[2J\n\x7f\u{9b}\u{202e}\\".as_bytes(), b"\x9b"].concat();
        assert_eq!(super::without_controls(&name), r"é\x1b[2J\n\x7f\u{9b}\u{202e}\\x9b");
    }
}
