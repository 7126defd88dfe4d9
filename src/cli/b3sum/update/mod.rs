//! `--update`: setting it up, and saying what it does.

mod files;
mod report;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::files::Files;
use self::report::Report;
use super::failure::usage;
use super::list_output::refuse_known_inputs;
use super::printer::Style;
use super::results::explain_flaw;
use super::settings::Settings;
use super::walk_notes;
use crate::check::Locator;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::{FunctionCache, FunctionSet};
use crate::sumlist::{Format, algorithm_of_list};
use crate::sys::Stat;
use crate::upkeep::index::{Header, LONGEST_DIGEST};
use crate::upkeep::side_paths;
use crate::upkeep::{self, KeptList, Refusal, Scope, Survey, Unkeepable, Update, Wishes};

pub struct Options {
    pub list: PathBuf,
    pub folders: Vec<PathBuf>,
    /// Files that were last read longer ago than this are read again.
    pub scrub: Option<Duration>,
    pub accepts_edits: bool,
    pub accepted: Vec<PathBuf>,
    pub prune: bool,
    pub is_dry_run: bool,
}

#[inline(never)]
pub fn run(settings: &Settings, options: &Options, console: &mut Console) -> Result<bool> {
    let shown = settings.dialect.quote(&options.list);
    let endangered = refuse_known_inputs(settings, &options.list, settings.directory.as_deref())?;
    for path in side_paths(&options.list) {
        refuse_known_inputs(settings, &path, settings.directory.as_deref())?;
    }
    let mut files = Files::lock(&options.list, options.is_dry_run)?;
    let (opener, mut cache) = settings.start(settings.chosen_algorithm, console)?;
    let (_, locator) = settings.enter_directory_with_locator()?;
    for folder in &options.folders {
        folder.read_dir().with_context(|| settings.dialect.quote(folder))?;
    }
    let (mut list, functions) = load(settings, &options.list, &mut files, &mut cache, locator)?;

    let side_files = files.side_files();
    let is_own = |path: &Path, stat: &Stat| {
        endangered.has_name(path, stat)
            || stat.id.is_some_and(|id| side_files.contains(&id))
            || opener.is_output(stat.id)
    };
    let age = |age: Duration| upkeep::now().saturating_sub(age.as_nanos().try_into().unwrap_or(i64::MAX));
    let scope = Scope {
        folders: &options.folders,
        walker: &settings.walker,
        is_own: &is_own,
        scrub_before: options.scrub.map(age),
    };
    let (survey, departed) = Survey::of(&mut list, &scope);
    let (unread, passed_over, work) = (survey.unread, survey.passed_over, survey.work());
    console.progress =
        Progress::start(settings.progress, move || Some(Totals { files: work.0, bytes: work.1 }));

    let mut report = Report::new(settings, list.algorithm, files, console);
    let mut update = Update::new(list, survey, &departed, functions, settings.hasher.clone(), &mut report);
    if let Err(refusal) = update.apply(&opener, options.prune)? {
        update.witness.files.discard_work();
        bail!("{shown}: {}; nothing was changed", explain_refusal(&refusal, settings, options));
    }
    ensure!(!update.list.is_empty(), "{shown}: no file was hashed, so nothing was written");
    // A scrub may be cut short night after night, so the list does not wait for it.
    commit(&mut update)?;
    update.scrub(&opener)?;
    commit(&mut update)?;

    drop(update);
    walk_notes::after_walking(&settings.walker, passed_over, report.console());
    Ok(report.sum_up(unread))
}

/// Reads the list and its index, and finds the function that they were made with.
fn load(
    settings: &Settings,
    path: &Path,
    files: &mut Files,
    cache: &mut FunctionCache,
    locator: Locator,
) -> Result<(KeptList, FunctionSet)> {
    let (shown, source, index) = (settings.dialect.quote(path), files.open_list()?, files.open_index()?);
    let wishes = Wishes {
        chosen_algorithm: settings.chosen_algorithm,
        named_algorithm: algorithm_of_list(path),
        chosen_len: settings.chosen_len,
        format: match settings.style {
            Style::Lines(format) => format,
            style => Format { encoding: style.encoding(), ..Format::default() },
        },
    };
    let refuse = |why| anyhow!("{shown}{}; nothing was changed", explain_unkeepable(&why, settings));
    let indexed = index.as_ref().map(|index| &index.header).filter(|_| source.is_some());
    let mut list = KeptList::read(source, &wishes, indexed, locator).map_err(refuse)?;
    if let Some((chosen, named)) = wishes.chosen_algorithm.zip(wishes.named_algorithm)
        && chosen != named
        && list.is_empty()
    {
        return Err(usage(format!("-a asks for {chosen}, and the name {shown} says {named}")));
    }
    ensure!(
        list.digest_len <= LONGEST_DIGEST,
        "{shown}: --update takes digests of at most {LONGEST_DIGEST} bytes"
    );
    let functions = cache.get(list.algorithm, list.digest_len).context(shown.clone())?;
    let header = Header::of(functions.first());
    let sound_len = index.map(|index| list.take_records(index, &header)).transpose().map_err(refuse)?;
    files.start_journal(header, sound_len.unwrap_or(0));
    Ok((list, functions))
}

fn commit(update: &mut Update<'_, Report<'_>>) -> Result<()> {
    update.witness.files.expect_work_saved()?;
    if update.witness.files.is_dry_run {
        return Ok(());
    }
    if update.has_history() {
        update.witness.files.add_history(update.list.line_end(), |out| update.write_history(out))?;
    }
    if update.is_list_stale {
        update.witness.files.replace_list(|out| update.list.write(out))?;
    }
    if update.is_index_stale() {
        update.witness.files.replace_index(|header, out| update.list.write_index(header, out))?;
    }
    update.mark_written();
    Ok(())
}

fn explain_refusal(refusal: &Refusal, settings: &Settings, options: &Options) -> String {
    match refusal {
        Refusal::FolderIsEmpty(folder) => {
            let folder = settings.dialect.quote(&options.folders[*folder]);
            format!("every file that it lists under {folder} is missing, as if a disk were not mounted")
        }
        Refusal::NoEntryHasAFile => {
            "none of its files exists from here; run this from its own folder, or use -C".into()
        }
        Refusal::NothingVerified => {
            "no file has its listed digest, as if that were of another algorithm or key; -c may tell which"
                .into()
        }
    }
}

fn explain_unkeepable(why: &Unkeepable, settings: &Settings) -> String {
    match why {
        Unkeepable::Flawed(flaw) => explain_flaw(flaw, settings),
        Unkeepable::Signed => ": it is signed, and an update would break the signature".into(),
        Unkeepable::LacksNuls => ": its lines do not end in NUL; leave out -z".into(),
        Unkeepable::Mixed(line) => {
            format!(":{line}: this line has another algorithm or length than the rest, or than was asked for")
        }
        Unkeepable::Contradicts(name) => {
            format!(": it has two digests for {}", settings.dialect.quote_bytes(name))
        }
        Unkeepable::OtherFunction(algorithm) => {
            format!(
                ": its index was made with {algorithm}, and this run has another algorithm, length or key"
            )
        }
    }
}
