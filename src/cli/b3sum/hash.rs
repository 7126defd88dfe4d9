//! Making a list.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::failure::usage;
use super::operands::Next;
use super::printer::{Printer, Record};
use super::settings::Settings;
use super::walk_notes;
use crate::cli::console::Console;
use crate::cli::output::{Endangered, ListOutput};
use crate::cli::progress::{Progress, Totals};
use crate::engine::{Consumer, Hashed, Queue, Reply, Request};
use crate::function::FunctionSet;
use crate::storage::{Opener, Operand, ReadError};
use crate::sys::{self, Folder};
use crate::walk::Found;

#[derive(PartialEq)]
enum Origin {
    Named,
    Walked,
}

enum Note {
    Unwalked(PathBuf, io::Error),
    Failed(String),
}

pub fn run(settings: &Settings, output: Option<&Path>, console: &mut Console) -> Result<bool> {
    let list = output.map(|path| open_output(settings, path, console)).transpose()?;
    let (opener, mut functions) = settings.start(Some(settings.algorithm()), console)?;
    let functions = functions.get(settings.algorithm(), settings.len())?;
    let operands = settings.operands.open(settings.dialect, &opener)?;
    if let Some(list) = &list {
        opener.mark_output(list.file());
    }
    console.progress = progress(settings, settings.enter_directory()?);

    let mut queue = Queue::new(settings.hasher.clone(), opener.clone());
    let mut lines = Lines {
        printer: settings.printer(console),
        settings,
        opener,
        list,
        failed: false,
        has_hinted: false,
    };
    let mut passed_over = 0;
    for next in operands {
        match next {
            Next::Operand(operand) if is_excluded(settings, &operand) => {}
            Next::Operand(Operand::Path(folder)) if settings.recursive && folder.is_dir() => {
                passed_over += push_folder(&folder, &functions, &mut queue, &mut lines)?;
            }
            Next::Operand(operand) => {
                queue.push(Request::new(operand, &functions), Origin::Named, &mut lines)?
            }
            Next::Failed(message) => queue.push_note(Note::Failed(message), 0, &mut lines)?,
            Next::Stalled => queue.drain(&mut lines)?,
        }
    }
    queue.drain(&mut lines)?;

    let Lines { list, failed, .. } = lines;
    walk_notes::after_walking(&settings.walker, passed_over, console);
    if let Some((list, path)) = list.zip(output) {
        let has_lines = console.finish()?;
        commit(list, has_lines, failed, settings.len()).with_context(|| settings.dialect.quote(path))?;
    }
    Ok(!failed)
}

fn is_excluded(settings: &Settings, operand: &Operand) -> bool {
    settings.walker.exclusions.exclude(operand.name())
}

/// Returns how many entries were passed over.
fn push_folder(
    folder: &Path,
    functions: &FunctionSet,
    queue: &mut Queue<Origin, Note>,
    lines: &mut Lines<'_>,
) -> io::Result<u64> {
    let mut passed_over = 0;
    for found in lines.settings.walker.walk(folder) {
        match found {
            Found::File(path) => queue.push(Request::regular_file(path, functions), Origin::Walked, lines)?,
            Found::Link(_) | Found::Special => passed_over += 1,
            Found::Failed(path, error) => queue.push_note(Note::Unwalked(path, error), 0, lines)?,
        }
    }
    Ok(passed_over)
}

/// Sends the console's lines to the file, unless it is one that the run is known to read.
fn open_output(settings: &Settings, path: &Path, console: &mut Console) -> Result<ListOutput> {
    let shown = settings.dialect.quote(path);
    let mut endangered = Endangered::by(path);
    if !endangered.is_empty() {
        let here = Folder::default();
        // If that fails, so will entering it.
        let directory = settings.directory.as_ref().and_then(|directory| here.hold(directory).ok());
        let key = settings.key.iter().map(|key| (&key.operand, &here, "the key"));
        let names = settings.operands.from.iter().map(|(file, _)| (file, &here, "the file of names"));
        let given = settings.operands.given.iter().filter(|operand| !is_excluded(settings, operand));
        let inputs = given.map(|operand| (operand, directory.as_ref().unwrap_or(&here), "an input"));
        for (operand, folder, what) in key.chain(names).chain(inputs) {
            if operand.stat(folder).is_ok_and(|stat| endangered.add_input(&stat)) {
                return Err(usage(format!("the output {shown} is also {what}")));
            }
        }
    }
    let list =
        ListOutput::create(path, endangered, settings.operands.from.is_none()).context(shown.clone())?;
    console.redirect(shown, list.file().clone());
    Ok(list)
}

fn commit(list: ListOutput, has_lines: bool, failed: bool, digest_len: u64) -> Result<()> {
    match (has_lines, failed) {
        (false, false) => bail!("no file was hashed, so nothing was written"),
        (false, true) => Ok(()),
        (true, true) if list.is_staged() => match list.commit_partial() {
            Some(partial) => {
                bail!("left as it was, as an input failed; the lines made are in {}", partial.display())
            }
            None => bail!("left as it was, as an input failed"),
        },
        (true, _) => Ok(list.commit(digest_len)?),
    }
}

/// `left` is the folder that a file of names is taken from.
fn progress(settings: &Settings, left: Arc<Folder>) -> Progress {
    let (operands, walker, recursive) =
        (settings.operands.clone(), settings.walker.clone(), settings.recursive);
    Progress::start(settings.progress, move || {
        let mut totals = Totals::default();
        for operand in operands.again(&left)? {
            match operand {
                Operand::Path(folder) if recursive && folder.is_dir() => {
                    totals.add_folder(&walker, &folder)?
                }
                _ => totals.add(&operand)?,
            }
        }
        Some(totals)
    })
}

struct Lines<'a> {
    printer: Printer<'a>,
    settings: &'a Settings,
    opener: Opener,
    list: Option<ListOutput>,
    failed: bool,
    has_hinted: bool,
}

impl Lines<'_> {
    fn print(&mut self, name: &Path, Hashed { sums, is_empty, .. }: Hashed) -> io::Result<()> {
        if is_empty && self.settings.recipe.context.is_some() {
            let name = self.settings.dialect.quote(name);
            let warning =
                format_args!("warning: {name}: the key material is empty, so the derived key is no secret");
            self.printer.console.warn(warning);
        }
        self.printer.sum(&sys::path_to_bytes(name), self.settings.algorithm(), &sums[0])
    }

    fn fail(&mut self, name: &Path, error: &dyn std::fmt::Display) -> io::Result<()> {
        let dialect = self.settings.dialect;
        let error = dialect.describe(error);
        self.failed = true;
        self.printer.console.error(format_args!("{}: {error}", dialect.quote(name)));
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
            self.printer.console.warn("hint: to hash each file in a folder, use -r");
        }
    }
}

impl Consumer<Origin, Note> for Lines<'_> {
    fn reply(&mut self, origin: Origin, Reply { operand, result }: Reply) -> io::Result<()> {
        self.printer.console.progress.count_file();
        let stat = result.as_ref().map(|hashed| hashed.stat).or_else(|_| operand.stat(&Folder::default()));
        let name = operand.name();
        if let Ok(stat) = &stat {
            let endangered = self.list.as_mut().map(|list| &mut list.endangered);
            if origin == Origin::Walked
                && (self.opener.is_output(stat.id)
                    || endangered.as_ref().is_some_and(|own| own.has_name(name, stat)))
            {
                return Ok(());
            }
            if endangered.is_some_and(|endangered| endangered.add_input(stat)) && origin == Origin::Named {
                return self.fail(name, &"this input is also the output");
            }
        }
        match result {
            Ok(hashed) => self.print(name, hashed),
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
