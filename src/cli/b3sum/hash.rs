//! Making a list.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::args::Args;
use super::json::Record;
use super::mode::Mode;
use super::operands::Next;
use super::printer::{Printer, Style};
use super::settings::Settings;
use super::{list_output, notes};
use crate::catalog::{NewList, sidecar};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::engine::{Engine, Hashed, Outcome, Request, Sink};
use crate::function::FunctionSet;
use crate::storage::output::is_draft;
use crate::storage::{Input, Opener, ReadError};
use crate::sumlist::Format;
use crate::sys::{self, Folder};
use crate::walk::{Found, Skipped};

#[derive(PartialEq)]
enum Origin {
    Named,
    Walked,
}

enum Note {
    Unwalked(PathBuf, io::Error),
    Failed(String),
}

/// Where the lines go.
pub enum Destination {
    Stdout,
    File(PathBuf),
    Sidecars(Format),
}

impl Destination {
    pub fn of(settings: &Settings, args: &Args) -> Self {
        match (args.mode, settings.style) {
            (Mode::Sidecar, Style::Lines(format)) => Self::Sidecars(format),
            _ => args.output.clone().map_or(Self::Stdout, Self::File),
        }
    }
}

pub fn run(settings: &Settings, destination: &Destination, console: &mut Console) -> Result<bool> {
    let output = if let Destination::File(path) = destination { Some(path) } else { None };
    let list =
        output.map(|path| list_output::create(settings, path, settings.directory.as_deref())).transpose()?;
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let mut functions = cache.get(settings.algorithm(), settings.len())?;
    for &algorithm in &settings.more_algorithms {
        functions = functions.and(&cache.get(algorithm, settings.len_of(algorithm))?);
    }
    let operands = settings.operands.open(settings.dialect, &opener)?;
    if let Some((list, path)) = list.as_ref().zip(output) {
        opener.mark_output(list.file());
        console.redirect(settings.dialect.quote(path), list.file().clone());
    }
    console.progress = progress(settings, settings.enter_directory()?);

    let mut engine = Engine::with(settings.hasher.clone(), opener.clone());
    let mut lines = Lines {
        printer: settings.printer(console),
        settings,
        destination,
        opener,
        list,
        failed: false,
        has_hinted: false,
    };
    let walked = settings.operands.given.iter().filter(|_| settings.recursive);
    let mut skipped = Skipped::among(walked.filter_map(Input::as_path));
    for next in operands {
        match next {
            Next::Input(input) if settings.walker.exclusions.exclude_named(input.name()) => {}
            Next::Input(Input::Path(folder)) if settings.recursive && folder.is_dir() => {
                push_folder(&folder, &functions, &mut engine, &mut lines, &mut skipped)?;
            }
            Next::Input(input) => {
                engine.request(Request::new(input, &functions), Origin::Named, &mut lines)?
            }
            Next::Failed(message) => engine.push_note(Note::Failed(message), &mut lines)?,
            Next::Stalled => engine.drain(&mut lines)?,
        }
    }
    engine.drain(&mut lines)?;

    let Lines { list, failed, .. } = lines;
    notes::after_walking(settings, &skipped, console);
    if let Some((list, path)) = list.zip(output) {
        let has_lines = console.finish()?;
        list_output::commit(settings, list, has_lines, failed, console)
            .with_context(|| settings.dialect.quote(path))?;
    }
    Ok(!failed)
}

fn push_folder(
    folder: &Path,
    functions: &FunctionSet,
    engine: &mut Engine<Origin, Note>,
    lines: &mut Lines<'_>,
    skipped: &mut Skipped,
) -> io::Result<()> {
    lines.settings.walker.walk(folder).visit(|found| {
        match found {
            Found::File(path)
                if matches!(lines.destination, Destination::Sidecars(_)) && sidecar::is_list(&path) => {}
            Found::File(path) if is_draft(path.as_os_str().as_encoded_bytes()) => {
                lines.printer.console.warn(notes::on_leftover(&lines.settings.dialect.quote(&path)))
            }
            Found::File(path) => {
                engine.request(Request::regular_file(path, functions), Origin::Walked, lines)?
            }
            Found::Link(path) => skipped.add_link(path, folder),
            Found::Special(_) => skipped.harmless += 1,
            Found::EmptyFolder(_) => {}
            Found::Failed(path, error) => engine.push_note(Note::Unwalked(path, error), lines)?,
        }
        Ok(())
    })
}

/// `left` is the folder that a file of names is taken from.
fn progress(settings: &Settings, left: Arc<Folder>) -> Progress {
    let (operands, walker, recursive) =
        (settings.operands.clone(), settings.walker.clone(), settings.recursive);
    Progress::start(settings.progress, move || {
        let mut totals = Totals::default();
        for input in operands.again(&left)? {
            match input {
                Input::Path(folder) if recursive && folder.is_dir() => {
                    totals.add_files(walker.walk(&folder))?
                }
                _ => totals.add(&input)?,
            }
        }
        Some(totals)
    })
}

struct Lines<'a> {
    printer: Printer<'a>,
    settings: &'a Settings,
    destination: &'a Destination,
    opener: Opener,
    list: Option<NewList>,
    failed: bool,
    has_hinted: bool,
}

impl Lines<'_> {
    fn print(&mut self, input: &Input, hashed: &Hashed) -> io::Result<()> {
        let (name, algorithm) = (input.name(), self.settings.algorithm());
        if hashed.is_empty && self.settings.recipe.context.is_some() {
            let name = self.settings.dialect.quote(name);
            let warning =
                format_args!("warning: {name}: the key material is empty, so the derived key is no secret");
            self.printer.console.warn(warning);
        }
        match self.destination {
            Destination::Sidecars(format) => {
                sidecar::write(input, hashed, algorithm, *format).or_else(|error| self.fail(name, &error))
            }
            _ => std::iter::once(&algorithm)
                .chain(&self.settings.more_algorithms)
                .zip(&hashed.sums)
                .try_for_each(|(&algorithm, sum)| {
                    self.printer.sum(&sys::path_to_bytes(name), algorithm, sum)
                }),
        }
    }

    fn fail(&mut self, name: &Path, error: &dyn std::fmt::Display) -> io::Result<()> {
        let dialect = self.settings.dialect;
        let error = dialect.describe(error);
        self.failed = true;
        let shown = if self.settings.recursive { dialect.quote(name) } else { dialect.quote_operand(name) };
        self.printer.console.error(format_args!("{shown}: {error}"));
        let record = Record::about(&sys::path_to_bytes(name));
        self.printer.json(
            Record { algorithm: Some(self.settings.algorithm().name()), error: Some(error), ..record },
            None,
        )
    }

    fn hint_at_folders(&mut self, error: &ReadError) {
        let is_folder =
            matches!(error, ReadError::Read(error) if error.kind() == io::ErrorKind::IsADirectory);
        if is_folder && self.settings.dialect.gives_hints() && !std::mem::replace(&mut self.has_hinted, true)
        {
            self.printer
                .console
                .warn("hint: to hash each file in a folder, use -r; for one digest of it all, use --dirhash");
        }
    }
}

impl Sink<Origin, Note> for Lines<'_> {
    fn hashed(&mut self, origin: Origin, Outcome { input, result }: Outcome) -> io::Result<()> {
        self.printer.console.progress.count_file();
        let stat = result.as_ref().map(|hashed| hashed.stat).or_else(|_| input.stat(&Folder::default()));
        let name = input.name();
        if let Ok(stat) = &stat {
            let endangered = self.list.as_mut().map(|list| &mut list.endangered);
            if origin == Origin::Walked
                && (self.opener.is_output(stat.id)
                    || endangered.as_ref().is_some_and(|own| own.has_name(name, stat)))
            {
                return Ok(());
            }
            if endangered.is_some_and(|endangered| endangered.add_input(stat.id)) && origin == Origin::Named {
                return self.fail(name, &"this input is also the output");
            }
        }
        match result {
            Ok(hashed) => self.print(&input, &hashed),
            Err(error) => self.fail(name, &error).map(|()| self.hint_at_folders(&error)),
        }
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        match note {
            Note::Unwalked(name, error) => self.fail(&name, &error),
            Note::Failed(message) => {
                self.failed = true;
                self.printer.console.error(message);
                Ok(())
            }
        }
    }

    fn waiting(&mut self, bytes: u64) {
        self.printer.console.waiting(bytes);
    }
}
