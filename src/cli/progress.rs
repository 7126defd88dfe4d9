//! Bytes, files, rate and time left, on standard error.
//!
//! `indicatif` only words the numbers. Its bar needs the maths library, which every start would
//! then have to load.

use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use console::Term;
use indicatif::{HumanBytes, HumanCount, HumanDuration};

use super::flags::When;
use crate::storage::Input;
use crate::sys::{self, Blocking, Folder, Kind};
use crate::walk::Found;

const QUIET_START: Duration = Duration::from_secs(1);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 12;
const LINE_INTERVAL: Duration = Duration::from_secs(1);

/// All the work of a run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    pub bytes: u64,
    pub files: u64,
}

impl Totals {
    /// Counts an input. Returns `None` for a stream, whose length cannot be known.
    pub fn add(&mut self, input: &Input) -> Option<()> {
        self.files += 1;
        match input.stat(&Folder::default()) {
            Ok(stat) if stat.kind == Kind::File => self.bytes = self.bytes.saturating_add(stat.len),
            Ok(stat) if stat.kind != Kind::Folder => return None,
            _ => {}
        }
        Some(())
    }

    pub fn add_files(&mut self, walk: impl Iterator<Item = Found>) -> Option<()> {
        for found in walk {
            if let Found::File(path) = found {
                self.add(&Input::Path(path))?;
            }
        }
        Some(())
    }

    pub fn of_files(walk: impl Iterator<Item = Found>) -> Option<Self> {
        let mut totals = Self::default();
        totals.add_files(walk).map(|()| totals)
    }

    pub fn of(operands: &[Input]) -> Option<Self> {
        let mut totals = Self::default();
        for input in operands {
            totals.add(input)?;
        }
        Some(totals)
    }
}

type Estimate = Box<dyn FnOnce() -> Option<Totals> + Send>;

#[derive(Default)]
pub struct Progress(Option<Active>);

struct Active {
    when: When,
    start: Instant,
    next_draw: Instant,
    done: Totals,
    /// Counting costs a pass over the names, so it starts only when there is something to show.
    estimate: Option<Estimate>,
    totals: Arc<OnceLock<Totals>>,
    /// Without one, each report is a line of its own.
    terminal: Option<Term>,
    /// What is on the terminal now.
    shown: String,
}

impl Progress {
    pub fn start(when: When, estimate: impl FnOnce() -> Option<Totals> + Send + 'static) -> Self {
        let start = Instant::now();
        let next_draw = if when == When::Auto { start + QUIET_START } else { start };
        let active = || Active {
            when,
            start,
            next_draw,
            done: Totals::default(),
            estimate: Some(Box::new(estimate)),
            totals: Arc::default(),
            terminal: None,
            shown: String::new(),
        };
        Self((when != When::Never).then(active))
    }

    pub fn count_file(&mut self) {
        if let Some(active) = &mut self.0 {
            active.done.files += 1;
        }
    }

    pub fn update(&mut self, bytes: u64) {
        let Some(active) = &mut self.0 else { return };
        active.done.bytes = bytes;
        if Instant::now() >= active.next_draw {
            if active.appear() { active.draw() } else { self.0 = None }
        }
    }

    /// Runs `write` with the bar off the screen.
    pub fn hidden<T>(&self, write: impl FnOnce() -> T) -> T {
        let Some(Active { terminal: Some(terminal), shown, .. }) = &self.0 else { return write() };
        let _ = terminal.clear_line();
        let result = write();
        let _ = terminal.write_str(shown);
        result
    }

    pub fn finish(&mut self) {
        match self.0.take() {
            Some(Active { terminal: Some(terminal), .. }) => _ = terminal.clear_line(),
            Some(mut active) if active.when == When::Always && !Term::stderr().is_term() => active.draw(),
            _ => {}
        }
    }
}

impl Active {
    /// Sets up for the first report. Returns false if there is to be none.
    fn appear(&mut self) -> bool {
        let Some(estimate) = self.estimate.take() else { return true };
        let is_dumb = std::env::var_os("TERM").is_some_and(|kind| kind == "dumb");
        self.terminal = Some(Term::stderr()).filter(|terminal| terminal.is_term() && !is_dumb);
        if self.terminal.is_none() && self.when == When::Auto {
            return false;
        }
        let totals = self.totals.clone();
        // Without the thread there is no total, and the rest is still shown.
        let _ = std::thread::Builder::new().spawn(move || estimate().map(|found| totals.set(found)));
        true
    }

    fn draw(&mut self) {
        let report = self.report();
        let Some(terminal) = &self.terminal else {
            let _ = Blocking(sys::stderr()).write_all(format!("{report}\n").as_bytes());
            return self.next_draw = Instant::now() + LINE_INTERVAL;
        };
        let filled =
            |totals: &Totals| (self.done.bytes as f64 / totals.bytes as f64 * BAR_WIDTH as f64) as usize;
        let bar = self
            .totals
            .get()
            .map(|totals| format!("[{:BAR_WIDTH$}] ", "=".repeat(filled(totals).min(BAR_WIDTH))));
        // Filling the last column would move the cursor to the next row.
        let width = usize::from(terminal.size().1).saturating_sub(1);
        self.shown = format!("\r{:width$.width$}\r", bar.unwrap_or_default() + &report);
        let _ = terminal.write_str(&self.shown);
        self.next_draw = Instant::now() + BAR_INTERVAL;
    }

    fn report(&self) -> String {
        let Totals { bytes, files } = self.done;
        let rate = bytes as f64 / self.start.elapsed().as_secs_f64().max(1e-6);
        let (done, files, speed) = (HumanBytes(bytes), HumanCount(files), HumanBytes(rate as u64));
        let Some(totals) = self.totals.get() else { return format!("{done}, {files} files, {speed}/s") };
        let left = Duration::try_from_secs_f64(totals.bytes.saturating_sub(bytes) as f64 / rate);
        let left = left.map_or_else(|_| String::new(), |left| format!(", {:#} left", HumanDuration(left)));
        format!(
            "{done}/{}, {files}/{} files, {speed}/s{left}",
            HumanBytes(totals.bytes),
            HumanCount(totals.files)
        )
    }
}
