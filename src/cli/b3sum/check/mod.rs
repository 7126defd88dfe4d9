//! Checking lists: entries go to the engine, and its results come back as verdicts.

mod audit;
mod foreign;
mod hints;
mod only;
mod report;
mod verdict;

use std::io;
use std::path::{Path, PathBuf};

use crate::engine::{Engine, Function, Input};
use crate::sumlist::{Entry, Item, Problem, Reader, Syntax};
use crate::sys;
use anyhow::Result;

pub use self::hints::TRY_BLAKE2B;
use self::only::Selection;
pub use self::report::Tally;
use self::report::{Listed, Malformed, Note, Report};
pub use self::verdict::{Status, Verdict};
use crate::cli::b3sum::functions::{Functions, required_len};
use crate::cli::b3sum::list_file::{Event, ListFile};
use crate::cli::b3sum::operands::{Operand, reread};
use crate::cli::b3sum::settings::Settings;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};

pub struct Options {
    pub syntax: Syntax,
    pub only: Vec<PathBuf>,
    pub audit: Option<PathBuf>,
    pub ignore_missing: bool,
    pub warn: bool,
    pub strict: bool,
}

pub fn run(settings: Settings, options: &Options, console: &mut Console) -> Result<bool> {
    let (mut engine, functions) = settings.start(settings.chosen_algorithm, console)?;
    let lists = settings.operands.open(settings.dialect, &mut engine)?;
    engine.mark_output(sys::stdout());
    let list_folder = settings.enter_directory()?.unwrap_or_default();
    console.progress = progress(&settings, options, list_folder.clone());
    let mut checker = Checker {
        settings: &settings,
        report: Report::new(&settings, options, console)?,
        engine,
        functions,
        list_folder,
        selection: Selection::new(&options.only),
    };

    let (mut reader, mut has_list) = (Reader::new(options.syntax), false);
    for operand in lists {
        match operand {
            Operand::Name(list) => (reader, has_list) = (checker.check_list(&list, reader)?, true),
            Operand::Failed(message) => checker.note(Note::Failed(message))?,
            Operand::Stalled => checker.catch_up()?,
        }
    }
    if !has_list {
        checker.note(Note::Failed("no list was given, so nothing was checked".into()))?;
    }
    checker.check_selected()?;
    let Checker { mut engine, mut report, .. } = checker;
    engine.drain(&mut report)?;
    Ok(report.finish()?)
}

struct Checker<'a> {
    settings: &'a Settings,
    report: Report<'a>,
    engine: Engine<Listed, Note>,
    functions: Functions,
    /// Where lists are taken from, which `-C` does not change.
    list_folder: PathBuf,
    selection: Option<Selection>,
}

impl Checker<'_> {
    fn note(&mut self, note: Note) -> io::Result<()> {
        self.engine.push_note(note, &mut self.report)
    }

    fn catch_up(&mut self) -> io::Result<()> {
        self.engine.drain(&mut self.report)?;
        self.report.flush()
    }

    /// Returns the reader, ready for the next list.
    fn check_list(&mut self, list: &Path, reader: Reader) -> io::Result<Reader> {
        self.note(Note::Start(list.into()))?;
        let input = Input::operand(in_folder(&self.list_folder, list));
        // Opening a FIFO waits for its writer.
        if !input.name().is_file() {
            self.catch_up()?;
        }
        let file = match self
            .engine
            .claim(&input, "the list is read from this stream, so it cannot be an input too")
        {
            Ok(file) => file,
            Err(error) => return self.note(Note::Unopened(error)).map(|()| reader),
        };
        self.report.own_file(&file);
        let mut events = ListFile::new(file, reader);
        for event in &mut events {
            match event {
                Event::Item(line, item) => self.take(list, line, item)?,
                Event::Stalled => self.catch_up()?,
                Event::Failed(error) => self.note(Note::Unreadable(error))?,
            }
        }
        self.note(Note::End)?;
        events.reader.restart();
        Ok(events.reader)
    }

    fn take(&mut self, list: &Path, line: u64, item: Item) -> io::Result<()> {
        let from_stdin = list.as_os_str() == "-";
        let entry = match item {
            Item::Entry(entry) if self.settings.dialect.is_gnu() && from_stdin && entry.name == b"-" => Err(Problem::Form.into()),
            Item::Entry(entry) if !self.settings.dialect.is_gnu() && is_stray_blanks(&entry.name) => {
                Err(Malformed::Other("Invalid check line format: only blanks follow the digest".into()))
            }
            Item::Entry(entry) => Ok(entry),
            Item::Sidecar(mut entry) if list.extension().is_some() => {
                // Under `-C` the list's own folder says nothing of where the file is.
                let beside = list.with_extension("");
                let name = beside.file_name().filter(|_| self.settings.directory.is_some()).map_or(&*beside, Path::new);
                entry.name = sys::path_to_bytes(name).into();
                entry.escaped = verdict::needs_escape(&entry.name);
                Ok(entry)
            }
            Item::Sidecar(_) => Err(Malformed::Other("Invalid check line format: a digest with no file name; use --expect, or name the list FILE.b3".into())),
            Item::Foreign { algorithm, name } => match &mut self.selection {
                Some(selection) => {
                    selection.offer_foreign(&name, &algorithm);
 return self.note(Note::Searched);
                }
                None => return self.note(Note::Foreign { line, algorithm, name }),
            },
            Item::Signed => return self.note(Note::Signed),
            Item::Broken(problem) => return self.note(Note::Broken(line, problem)),
            Item::Malformed(problem) => Err(problem.into()),
            _ => Err(Problem::Form.into()),
        };
        match (entry.and_then(|entry| self.resolve(line, entry)), &mut self.selection) {
            (Err(malformed), _) => self.note(Note::Malformed(line, malformed)),
            (Ok((listed, _)), Some(selection)) => {
                selection.offer(listed);
                self.note(Note::Searched)
            }
            (Ok((listed, input)), None) => self.push(listed, input),
        }
    }

    fn push(&mut self, listed: Listed, input: Input) -> io::Result<()> {
        self.engine.push(&listed.function.clone(), input, listed, &mut self.report)
    }

    fn resolve(&mut self, line: u64, entry: Entry) -> Result<(Listed, Input), Malformed> {
        let function = self.function_for(&entry).map_err(Malformed::Other)?;
        let path = |name: &[u8]| sys::path_from_bytes(name.into());
        let mut input = Input::operand(
            path(&entry.name).ok_or_else(|| Malformed::Other("the name is not UTF-8".into()))?,
        );
        if !self.settings.dialect.is_gnu() {
            input = other_spellings(&entry.name, entry.escaped)
                .iter()
                .filter_map(|name| path(name))
                .fold(input, Input::or_else);
        }
        Ok((Listed { line, entry, function }, input))
    }

    fn function_for(&mut self, entry: &Entry) -> Result<Function, String> {
        let (algorithm, len) =
            (entry.algorithm.unwrap_or(self.settings.algorithm()), entry.digest.len() as u64);
        if !self.settings.dialect.is_gnu() {
            required_len(algorithm, entry.tagged, len, self.settings.chosen_len)?;
        }
        self.functions.get(algorithm, len).map_err(|error| error.to_string())
    }

    fn check_selected(&mut self) -> io::Result<()> {
        let Some(selection) = self.selection.take() else { return Ok(()) };
        self.note(Note::Selected)?;
        for (name, entries) in selection.resolve() {
            match entries {
                Ok(entries) => {
                    entries.into_iter().try_for_each(|listed| self.push(listed, Input::operand(&name)))?
                }
                Err(why) => self.note(Note::Unlisted(name, why))?,
            }
        }
        self.note(Note::End)
    }
}

fn is_stray_blanks(name: &[u8]) -> bool {
    name.iter().all(|&byte| byte == b' ')
        && sys::path_from_bytes(name.into()).is_none_or(|path| !path.exists())
}

fn in_folder(folder: &Path, list: &Path) -> PathBuf {
    if list.as_os_str() == "-" || list.as_os_str().is_empty() { list.into() } else { folder.join(list) }
}

/// What to try if no file has the name as written: without the blanks that an editor left after
/// it, and as a path from Windows.
fn other_spellings(name: &[u8], escaped: bool) -> Vec<Vec<u8>> {
    let trimmed = &name
        [..name.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(name.len(), |last| last + 1)];
    let mut spellings = Vec::from_iter((trimmed != name).then(|| trimmed.to_vec()));
    if !escaped && name.contains(&b'\\') {
        let with_slashes =
            |name: &[u8]| name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
        spellings.extend([with_slashes(name), with_slashes(trimmed)]);
    }
    spellings
}

fn progress(settings: &Settings, options: &Options, list_folder: PathBuf) -> Progress {
    let (lists, only, syntax) = (settings.operands.clone(), options.only.clone(), options.syntax);
    Progress::start(settings.progress, move || {
        let mut totals = Totals::of(&only)?;
        for list in lists.again()?.filter(|_| only.is_empty()) {
            for item in reread(&in_folder(&list_folder, &list), syntax)? {
                match item {
                    Item::Entry(entry) => totals.add(&sys::path_from_bytes(entry.name)?)?,
                    Item::Sidecar(_) => totals.add(&list.with_extension(""))?,
                    _ => {}
                }
            }
        }
        Some(totals)
    })
}
