//! Standard output and standard error, kept in order with each other and with the progress bar.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::builder::styling::Style;

use super::flags::{Verbosity, When};
use super::progress::Progress;
use crate::sys::{self, Blocking, Traffic};

const FLUSH_LEN: usize = 32 << 10;

pub struct Console {
    program: &'static str,
    output: Output,
    on_terminal: bool,
    is_colored: bool,
    /// Whole lines only, so that the bar is never drawn over part of one.
    buffer: Vec<u8>,
    /// From a flush whose caller could not take it.
    failure: Option<io::Error>,
    pub verbosity: Verbosity,
    pub progress: Progress,
}

impl Console {
    pub fn new(program: &'static str) -> Self {
        Self {
            program,
            output: Output::default(),
            on_terminal: sys::stdout().is_terminal(),
            is_colored: false,
            buffer: Vec::new(),
            failure: None,
            verbosity: Verbosity::Normal,
            progress: Progress::default(),
        }
    }

    /// Sends lines to a file in place of standard output. Errors will have its name.
    pub fn redirect(&mut self, name: String, file: Arc<File>) {
        self.on_terminal = file.is_terminal();
        self.output = Output { redirected: Some((name, file)), ..Output::default() };
    }

    pub fn set_color(&mut self, when: When) {
        self.is_colored =
            when == When::Always || when == When::Auto && self.on_terminal && terminal_takes_color();
    }

    /// Writes what `compose` appends, the last byte of which ends the line.
    pub fn line(&mut self, compose: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let start = self.buffer.len();
        compose(&mut self.buffer);
        if self.on_terminal
            && let Some(end) = self.buffer.pop()
        {
            let line = self.buffer.split_off(start);
            self.buffer.extend(without_controls(&line).bytes());
            self.buffer.push(end);
        }
        if self.buffer.len() >= FLUSH_LEN || self.failure.is_some() { self.flush() } else { Ok(()) }
    }

    /// Writes a line with one word in colour. The last byte of `after` ends it.
    pub fn line_with_word(
        &mut self,
        before: &[u8],
        word: &str,
        style: Style,
        after: &[u8],
    ) -> io::Result<()> {
        if self.on_terminal {
            self.buffer.extend(without_controls(before).bytes());
        } else {
            self.buffer.extend_from_slice(before);
        }
        if self.is_colored {
            self.buffer.extend(format!("{style}{word}{style:#}").bytes());
        } else {
            self.buffer.extend_from_slice(word.as_bytes());
        }
        self.line(|out| out.extend_from_slice(after))
    }

    /// Text as it is safe to send to the output.
    pub fn shown(&self, text: &[u8]) -> Vec<u8> {
        if self.on_terminal { without_controls(text).into() } else { text.into() }
    }

    /// The same for JSON, which has escapes of its own.
    pub fn shown_json(&self, json: String) -> String {
        if !self.on_terminal {
            return json;
        }
        let shown = |c: char| if is_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
        json.chars().map(shown).collect()
    }

    /// Lends out the output itself, for bytes that are no line or too many to hold.
    pub fn directly(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.flush()?;
        self.output.is_used = true;
        self.progress.hidden(|| write(&mut self.output))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if let Some(failure) = self.failure.take() {
            self.buffer.clear();
            return Err(failure);
        }
        if self.buffer.is_empty() {
            return Ok(());
        }
        self.output.is_used = true;
        let mut write = || self.output.write_all(&self.buffer);
        let written = if self.on_terminal { self.progress.hidden(write) } else { write() };
        self.buffer.clear();
        written
    }

    /// Shows what is finished, and how many bytes are done.
    pub fn waiting(&mut self, bytes: u64) {
        self.failure = self.flush().err();
        self.progress.update(bytes);
    }

    /// Says what could not be done. No flag hides this.
    pub fn error(&mut self, message: impl Display) {
        self.say(format!("{}: {message}", self.program));
    }

    /// Says that something is amiss, or what to do about it. `--status` hides this.
    pub fn warn(&mut self, message: impl Display) {
        if self.shows_warnings() {
            self.error(message);
        }
    }

    pub fn shows_warnings(&self) -> bool {
        self.verbosity > Verbosity::Status
    }

    /// Says something that does not stop all being well. `--quiet` hides this too.
    pub fn note(&mut self, message: impl Display) {
        if self.verbosity > Verbosity::Quiet {
            self.error(message);
        }
    }

    /// Writes a line on standard error. If that fails there is no one to tell.
    pub fn say(&mut self, line: impl Display) {
        self.failure = self.flush().err();
        // Even in a log, a name must not start a line that would pass for ours.
        let line = without_controls(line.to_string().as_bytes()) + "\n";
        let _ = self.progress.hidden(|| Blocking(sys::stderr()).write_all(line.as_bytes()));
    }

    /// Prints help or a usage error as clap has laid it out, and returns the exit status.
    pub fn print_usage(&mut self, usage: &clap::Error) -> io::Result<u8> {
        let text = usage.render();
        if usage.use_stderr() {
            // It quotes the command line, whose escape sequences could not be told from its colours.
            for line in text.to_string().lines() {
                self.say(line);
            }
            return Ok(2);
        }
        self.set_color(When::Auto);
        let text = if self.is_colored { text.ansi().to_string() } else { text.to_string() };
        self.directly(|out| out.write_all(text.as_bytes())).map(|()| 0)
    }

    /// Makes sure that all output has arrived, and says whether there was any.
    pub fn finish(&mut self) -> io::Result<bool> {
        self.progress.finish();
        self.flush()?;
        if self.output.is_used {
            sys::written::confirm(self.output.file()).map_err(|error| self.output.own_error(&error))?;
        }
        Ok(self.output.is_used)
    }
}

/// Ends the program quietly if the error is that the reader of its output has gone.
pub fn die_if_pipe_closed(error: &anyhow::Error) {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        sys::process::die_of_closed_pipe();
    }
}

fn terminal_takes_color() -> bool {
    let is_set_to =
        |name, test: fn(&std::ffi::OsStr) -> bool| std::env::var_os(name).is_some_and(|value| test(&value));
    // On Windows, asking also turns escape sequences on.
    (cfg!(unix) || console::Term::stdout().features().colors_supported())
        && !is_set_to("NO_COLOR", |value| !value.is_empty())
        && !is_set_to("TERM", |value| value == "dumb")
}

#[derive(Default)]
struct Output {
    redirected: Option<(String, Arc<File>)>,
    is_used: bool,
    traffic: Traffic,
}

impl Output {
    fn file(&self) -> &File {
        self.redirected.as_ref().map_or_else(|| sys::stdout(), |(_, file)| file)
    }

    /// Marks an error as the output's, as against an input's.
    fn own_error(&self, error: &io::Error) -> io::Error {
        let name = self.redirected.as_ref().map(|(name, _)| format!("{name}: ")).unwrap_or_default();
        io::Error::new(error.kind(), format!("{name}write error: {error}"))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut traffic = std::mem::take(&mut self.traffic);
        let len = Blocking(self.file()).write(bytes).map_err(|error| self.own_error(&error))?;
        traffic.count(self.file(), len);
        self.traffic = traffic;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a terminal would obey it. That includes the overrides of direction.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes control characters and stray bytes.
fn without_controls(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                _ if !is_control(character) => shown.push(character),
                '\0'..='\x7f' => shown.extend((character as u8).escape_ascii().map(char::from)),
                _ => shown.extend(character.escape_unicode()),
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
