//! Making a list.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::engine::{Engine, Function, Input, Outcome, Sink, Sum};
use crate::sys::{self, FileId};
use anyhow::{Context, Result, bail};

use crate::cli::b3sum::dialect::Plain;
use crate::cli::b3sum::operands::{Operand, Operands};
use crate::cli::b3sum::printer::{Printer, Record, Style};
use crate::cli::b3sum::settings::{Settings, Usage};
use crate::cli::b3sum::walk::{Found, Walker, passed_over_note};
use crate::cli::console::Console;
use crate::cli::output_file::OutputFile;
use crate::cli::progress::{Progress, Totals};

const PARTIAL: &str = ".partial";

#[derive(PartialEq)]
enum Origin {
    Named,
    Walked,
}

enum Note {
    Unreadable(PathBuf, io::Error),
    Failed(String),
}

pub fn run(settings: Settings, output: Option<PathBuf>, console: &mut Console) -> Result<bool> {
    if matches!(settings.style, Style::Raw) && settings.operands.given.len() > 1 {
        bail!(Plain("Only one filename can be provided when using --raw".into()));
    }
    if let Some(output) = &output {
        refuse_to_replace_an_input(&settings, output)?;
    }
    let (mut engine, mut functions) = settings.start(Some(settings.algorithm()), console)?;
    let function = functions.get(settings.algorithm(), settings.len())?;
    let operands = settings.operands.open(settings.dialect, &mut engine)?;
    let output = output.map(|path| {
        open_output(&path, &mut engine, console)
            .with_context(|| settings.dialect.quote(&path))
            .map(|file| (path, file))
    });
    let output = output.transpose()?;
    engine.mark_output(sys::stdout());
    let left = settings.enter_directory()?;
    console.progress = progress(&settings, left);

    let mut lines = Lines {
        printer: Printer { console, style: settings.style, threads: settings.engine.threads.clone() },
        settings: &settings,
        digest_of_nothing: settings.recipe.context.as_ref().map(|_| function.hash(&[])),
        replaces_output: output.as_ref().is_some_and(|(_, file)| file.is_staged()),
        failed: false,
    };
    let mut passed_over = 0;
    for operand in operands {
        match operand {
            Operand::Name(name) if settings.walker.excludes(&name) => {}
            Operand::Name(name) if settings.recursive && is_folder(&name) => {
                passed_over += push_folder(&settings.walker, &name, &function, &mut engine, &mut lines)?;
            }

            Operand::Name(name) => engine.push(&function, Input::operand(name), Origin::Named, &mut lines)?,
            Operand::Failed(message) => engine.push_note(Note::Failed(message), &mut lines)?,
            Operand::Stalled => {
                engine.drain(&mut lines)?;
                lines.printer.console.flush()?;
            }
        }
    }
    engine.drain(&mut lines)?;
    let failed = lines.failed;
    passed_over_note(passed_over).into_iter().for_each(|note| console.warn(note));
    match output {
        Some((path, file)) => commit(file, failed, console).with_context(|| settings.dialect.quote(&path)),
        None => Ok(!failed),
    }
}

fn is_folder(operand: &Path) -> bool {
    operand.as_os_str() != "-" && operand.is_dir()
}

/// Returns how many entries were passed over.
fn push_folder(
    walker: &Walker,
    folder: &Path,
    function: &Function,
    engine: &mut Engine<Origin, Note>,
    lines: &mut Lines<'_>,
) -> io::Result<u64> {
    let mut passed_over = 0;
    for found in walker.walk(folder) {
        match found {
            Found::File(path) => engine.push(function, Input::path(path), Origin::Walked, lines)?,
            Found::PassedOver => passed_over += 1,
            Found::Failed(path, error) => engine.push_note(Note::Unreadable(path, error), lines)?,
        }
    }
    Ok(passed_over)
}

fn refuse_to_replace_an_input(settings: &Settings, output: &Path) -> Result<()> {
    let Some(id) =
        output.is_file().then(|| FileId::at(output)).flatten().filter(|_| output.as_os_str() != "-")
    else {
        return Ok(());
    };
    let is_output = |folder: &Path, name: &Path| {
        Some(id)
            == if name.as_os_str() == "-" { FileId::of(sys::stdin()) } else { FileId::at(&folder.join(name)) }
    };
    let (here, folder) = (Path::new(""), settings.directory.as_deref().unwrap_or(Path::new("")));
    let what = match settings {
        Settings { key: Some(key), .. } if is_output(here, key.input.name()) => "the key",
        Settings { operands: Operands { from: Some((names, _)), .. }, .. } if is_output(here, names) => {
            "the file of names"
        }
        Settings { operands, .. } if operands.given.iter().any(|name| is_output(folder, name)) => "an input",
        _ => return Ok(()),
    };
    bail!(Usage(format!("the output {} is also {what}", settings.dialect.quote(output))))
}

fn open_output(
    path: &Path,
    engine: &mut Engine<Origin, Note>,
    console: &mut Console,
) -> io::Result<OutputFile> {
    let output = OutputFile::create(path)?;
    engine.mark_output(output.file());
    let mut partial = path.to_owned();
    partial.as_mut_os_string().push(PARTIAL);
    for old in [path, &partial].into_iter().filter(|old| output.is_staged() && old.is_file()) {
        File::open(old).iter().for_each(|old| engine.mark_output(old));
    }
    console.redirect(output.file().clone());
    Ok(output)
}

fn commit(output: OutputFile, failed: bool, console: &mut Console) -> Result<bool> {
    match (console.finish()?, failed) {
        (false, false) => bail!("no file was hashed, so nothing was written"),
        (false, true) => {}
        (true, false) => output.commit("")?,
        (true, true) if output.is_staged() => {
            output.commit(PARTIAL)?;
            bail!(
                "left as it was, as an input failed; the lines made are beside it, with .partial added to the name"
            );
        }
        (true, true) => {}
    }
    Ok(!failed)
}

/// `left` is the folder that a file of names is taken from, where `-C` has left it.
fn progress(settings: &Settings, left: Option<PathBuf>) -> Progress {
    let (mut operands, walker, recursive) =
        (settings.operands.clone(), settings.walker.clone(), settings.recursive);
    if let (Some((names, _)), Some(left)) = (&mut operands.from, left) {
        *names = left.join(&names);
    }
    Progress::start(settings.progress, move || {
        let mut totals = Totals::default();
        for name in operands.again()? {
            if !(recursive && is_folder(&name)) {
                totals.add(&name)?;
                continue;
            }
            for found in walker.walk(&name) {
                if let Found::File(path) = found {
                    totals.add(&path)?;
                }
            }
        }
        Some(totals)
    })
}

struct Lines<'a> {
    printer: Printer<'a>,
    settings: &'a Settings,
    /// Recognises an empty input, where that deserves a warning.
    digest_of_nothing: Option<Sum>,
    replaces_output: bool,
    failed: bool,
}

impl Lines<'_> {
    fn fail(&mut self, name: &Path, error: &io::Error) -> io::Result<()> {
        let (dialect, algorithm) = (self.settings.dialect, Some(self.settings.algorithm()));
        let error = dialect.describe(error);
        self.failed = true;
        self.printer.console.warn(format_args!("{}: {error}", dialect.quote(name)));
        self.printer.json(&Record {
            path: &sys::path_to_bytes(name),
            algorithm,
            error: Some(&error),
            ..Record::default()
        })
    }
}

impl Sink<Origin, Note> for Lines<'_> {
    fn hashed(&mut self, origin: Origin, Outcome { input, sum, is_output, .. }: Outcome) -> io::Result<()> {
        self.printer.console.progress.count_file();
        let sum = match sum {
            Ok(_) if is_output && origin == Origin::Walked => return Ok(()),
            Ok(_) if is_output && self.replaces_output => {
                return self.fail(input.name(), &io::Error::other("this input is also the output"));
            }
            Ok(sum) => sum,
            Err(error) => return self.fail(input.name(), &error),
        };
        if self.digest_of_nothing.as_ref().is_some_and(|nothing| {
            sum.size() >= 8 && nothing.read_at(0, &mut [0; 32]) == sum.read_at(0, &mut [0; 32])
        }) {
            let name = self.settings.dialect.quote(input.name());
            self.printer.console.warn(format_args!(
                "warning: {name}: the key material is empty, so the derived key is no secret"
            ));
        }
        self.printer.sum(&sys::path_to_bytes(input.name()), self.settings.algorithm(), &sum)
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        match note {
            Note::Unreadable(name, error) => self.fail(&name, &error),
            Note::Failed(message) => {
                self.failed = true;
                self.printer.console.warn(message);
                Ok(())
            }
        }
    }

    fn waiting(&mut self, bytes: u64) {
        self.printer.console.waiting(bytes);
    }
}
