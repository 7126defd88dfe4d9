//! `--update`: setting it up, and saying why it is refused.

mod report;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use self::report::Report;
use super::args::{ALL_EDITS, Args, UpdateFlags};
use super::dialect::{Dialect, for_shell};
use super::failure::usage;
use super::list_output::{refuse_known_inputs, warn_of_outdated};
use super::notes;
use super::printer::Style;
use super::results::explain_flaw;
use super::settings::{Settings, algorithm_of_new_list};
use crate::catalog::{Disk, Locator, Top};
use crate::check::Tally;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::sumlist::Format;
use crate::sys::{self, Stat};
use crate::upkeep::index::LONGEST_DIGEST;
use crate::upkeep::{
    Consent, Files, KeptList, Refusal, Scope, Stop, Survey, Trial, Update, Wishes, original, rival,
};
use crate::walk::{Exclusions, Walker};

#[inline(never)]
pub fn run(settings: &Settings, folders: &[PathBuf], args: &Args, console: &mut Console) -> Result<Tally> {
    let UpdateFlags { update, scrub, time_limit, accept_edits, accept, prune } = &args.updating;
    let (path, deadline) = (
        update.as_ref().expect("the flag chose the mode"),
        time_limit.and_then(|limit| Instant::now().checked_add(limit)),
    );
    let (blanket, globs): (Vec<_>, Vec<_>) = accept_edits.iter().cloned().partition(|glob| glob == ALL_EDITS);
    let edit_globs = Exclusions::new(&globs).map_err(|error| usage(format!("--accept-edits={error}")))?;
    let shown = settings.dialect.quote(path);
    let explain = |stop| match stop {
        Stop::Refused(why) => anyhow!("{shown}{}", explain_refusal(&why, path, settings)),
        Stop::Failed(error) => error.into(),
    };
    let endangered = refuse_known_inputs(settings, path, settings.directory.as_deref())?;
    crate::sys::process::map_large_blocks();
    let mut files = Files::lock(path, args.dry_run).map_err(explain)?;
    let remembered = files.scope(&settings.walker.threads).map_err(explain)?;
    let (opener, mut cache) = settings.start(settings.chosen_algorithm, console)?;
    let (start, is_bare) = (std::env::current_dir().ok(), folders.is_empty());
    let (mut tops, locator) = enter_tops(settings, folders, &remembered, &files.home)?;
    if let Some(other) =
        (is_bare && settings.directory.is_none()).then(|| original(path, &files.home, &tops)).flatten()
    {
        return Err(explain(Refusal::CopyOf(other).into()));
    }
    if let Some(other) = (!files.has_list()).then(|| rival(path, &tops)).flatten() {
        return Err(explain(Refusal::Rival(other).into()));
    }
    let vanished =
        Vec::from_iter(tops.extract_if(.., |top| is_bare && matches!(top.path.try_exists(), Ok(false))));
    if tops.is_empty() {
        let why = vanished.first().map_or(Refusal::NoFolders, |top| Refusal::Unmounted(top.path.clone()));
        return Err(explain(why.into()));
    }
    tops.iter()
        .filter(|top| !top.is_excluded())
        .try_for_each(|top| expect_folder(settings, &args.updating, &top.path))?;

    let side_files = files.side_files();
    let is_own = |path: &Path, stat: &Stat| {
        endangered.has_name(path, stat)
            || stat.id.is_some_and(|id| side_files.contains(&id))
            || opener.is_output(stat.id)
    };
    let disk = Disk { tops: &tops, threads: &settings.walker.threads, mends_names: true, is_own: &is_own };
    let format = match settings.style {
        Style::Lines(format) => format,
        style => Format { encoding: style.encoding(), ..Format::default() },
    };
    let wishes = Wishes { list: path, rules: settings.rules(args), format };
    let trial = Trial { disk: &disk, hasher: &settings.hasher, opener: &opener };
    let consent = &Consent::new(!blanket.is_empty(), edit_globs, *prune, accept, locator.clone());
    let (list, mut survey) = disk.walking(|walks| -> Result<_> {
        let mut list = KeptList::load(&mut files, &wishes, &trial, &mut cache, locator).map_err(explain)?;
        if list.is_empty() {
            algorithm_of_new_list(path, settings.chosen_algorithm)?;
        }
        warn_about(&list, &files, settings, console);
        let survey = Survey::of(&mut list, &disk, walks, *scrub, *prune);
        Ok((list, survey))
    })?;
    if is_bare {
        expect_all_guarded(&list, &tops, &vanished, console).map_err(|why| explain(why.into()))?;
    }
    for name in &survey.kept_by_restore {
        console.warn(notes::on_leftover(&settings.dialect.quote_bytes(name)));
    }
    let (work, skipped) = (survey.work, std::mem::take(&mut survey.skipped));
    console.progress =
        Progress::start(settings.progress, move || Some(Totals { files: work.0, bytes: work.1 }));

    let mut report = Report::new(settings, list.algorithm, console);
    let update = Update {
        tops: &tops,
        are_tops_given: !is_bare,
        remembered: &remembered,
        consent,
        scrub: *scrub,
        deadline,
        hasher: &settings.hasher,
        opener: &opener,
    };
    let summary = update.run(list, survey, &mut files, &mut report).map_err(explain)?;
    if files.has_replaced_list {
        warn_of_outdated(settings, endangered.signatures(), report.console());
    }
    notes::after_walking(settings, &skipped, report.console());
    let base = folder_to_restore_in(&tops).filter(|base| Some(base) != start.as_ref());
    report.sum_up(&summary, path, base.as_deref(), scrub.is_some());
    Ok(summary.tally)
}

/// A restore writes only under its own folder, so for absolute names that must be one above them all.
fn folder_to_restore_in(tops: &[Top]) -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let holds_all = |folder: &&Path| tops.iter().all(|top| top.path.starts_with(folder));
    if tops.iter().any(|top| top.path.is_relative()) || holds_all(&here.as_path()) {
        return Some(here);
    }
    tops.first()?.path.ancestors().skip(1).find(holds_all).map(Path::to_owned)
}

fn warn_about(list: &KeptList, files: &Files, settings: &Settings, console: &mut Console) {
    if list.algorithm.is_weak() {
        console.note(notes::on_weak(list.algorithm));
    }
    if list.is_index_damaged {
        let (index, effect) =
            (settings.dialect.quote(&files.index_path()), "the files that it has forgotten are read again");
        console.warn(format_args!("warning: {index} is damaged or cut short; {effect}"));
    }
}

/// Goes to where the names start. With no folders given, they are those of the index, and any filters add to theirs.
fn enter_tops(
    settings: &Settings,
    folders: &[PathBuf],
    remembered: &Scope,
    home: &Path,
) -> Result<(Vec<Top>, Locator)> {
    let given = &settings.walker;
    if folders.is_empty()
        && settings.directory.is_none()
        && remembered.tops.iter().any(|top| top.path.is_relative())
    {
        let base = home.join(&remembered.base);
        std::env::set_current_dir(&base).with_context(|| settings.dialect.quote(&base))?;
    }
    let with_given_filters = |Top { path, walker }: &Top| Top {
        path: path.clone(),
        walker: Walker {
            follow: walker.follow || given.follow,
            obeys_gitignore: walker.obeys_gitignore || given.obeys_gitignore,
            exclusions: given.exclusions.and(&walker.exclusions),
            threads: given.threads.clone(),
        },
    };
    let tops = match folders {
        [] => remembered.tops.iter().map(with_given_filters).collect(),
        _ => folders.iter().map(|path| Top { path: path.clone(), walker: given.clone() }).collect(),
    };
    Ok((tops, settings.enter_directory_with_locator()?.1))
}

/// A run without folders is taken to guard the whole list. One that is gone is forgotten only once it has no entries.
fn expect_all_guarded(
    list: &KeptList,
    tops: &[Top],
    vanished: &[Top],
    console: &mut Console,
) -> Result<(), Refusal> {
    let (mut count, mut first) = (0, None);
    for name in list.outside(&Vec::from_iter(tops.iter().map(|top| top.path.as_path()))) {
        if let Some(top) = vanished.iter().find(|top| name.starts_with(&top.path)) {
            return Err(Refusal::Unmounted(top.path.clone()));
        }
        count += 1;
        first.get_or_insert(name);
    }
    if let Some(first) = first.map(|name| Dialect::B3sum.quote(&name)) {
        console.warn(format_args!(
            "warning: the remembered folders leave {count} of the entries unchecked, such as {first}; name their folders once, after LIST"
        ));
    }
    Ok(())
}

/// A value that lacks its `=` is taken for a folder.
fn expect_folder(settings: &Settings, flags: &UpdateFlags, folder: &Path) -> Result<()> {
    let (text, shown) = (folder.to_string_lossy(), settings.dialect.quote(folder));
    match folder.read_dir() {
        Err(_) if flags.scrub.is_some() && humantime::parse_duration(&text).is_ok() => {
            Err(usage(format!("there is no folder {shown}; to give an age, write --scrub={shown}")))
        }
        Err(_) if !flags.accept_edits.is_empty() && text.contains('*') => {
            Err(usage(format!("there is no folder {shown}; to give a glob, write --accept-edits={shown}")))
        }
        listing => listing.map(drop).context(shown),
    }
}

/// What follows the list's name.
fn explain_refusal(refusal: &Refusal, list: &Path, settings: &Settings) -> String {
    let quote = |path| settings.dialect.quote(path);
    let why = match refusal {
        Refusal::Flawed(flaw) => return format!("{}; nothing was changed", explain_flaw(flaw, settings)),
        Refusal::Mixed(line) => {
            let why = "this line has another algorithm or length than the rest, or than was asked for";
            return format!(":{line}: {why}; nothing was changed");
        }
        Refusal::MixedAt(name) => {
            format!("the line for {} has another algorithm than the rest", settings.dialect.quote_bytes(name))
        }
        Refusal::Outside(name) => format!("{} is outside the folder given to -C", quote(name)),
        Refusal::NoRegularFile => "it is no regular file, so it cannot be replaced by a rename".into(),
        Refusal::AnotherIsRunning => "another update of this list is running".into(),
        Refusal::NotOurs(path) => {
            format!("b3sum did not write {}, and needs that name; move it away", quote(path))
        }
        Refusal::LaterVersion(index) => format!("{} was made by a later version of b3sum", quote(index)),
        Refusal::NoFolders => "no index remembers its folders, so name them this once, after LIST".into(),
        Refusal::Rival(other) => format!(
            "there is no such list, and a second one would record any rot as good; to go on with the first, run b3sum --update {}",
            for_shell(&sys::path_to_bytes(other))
        ),
        Refusal::CopyOf(other) => format!(
            "it is a copy of {}, and its names lead to that list's files; to check a copy, use -c with -C and --strip-prefix",
            quote(other)
        ),
        Refusal::Emptied(index) => format!(
            "it is empty or gone, though it had entries; put it back, or remove {} to start afresh",
            quote(index)
        ),
        Refusal::Signed => "it is signed, and an update would break the signature".into(),
        Refusal::Foreign => "b3sum reads this format, but does not write it; \
                             make a list that it can update with -c --convert NEW"
            .into(),
        Refusal::LacksNuls => "its lines do not end in NUL; leave out -z".into(),
        Refusal::Contradicts(name) => {
            format!("it has two digests for {}", settings.dialect.quote_bytes(name))
        }
        Refusal::Impossible(error) => error.to_string(),
        Refusal::LongDigests => format!("--update takes digests of at most {LONGEST_DIGEST} bytes"),
        Refusal::OtherFunction(algorithm) => {
            format!(
                "its index was made with {algorithm}, and the list or this run has another algorithm, length or key"
            )
        }
        Refusal::Unmounted(folder) => {
            format!(
                "every file that it lists under {} is missing, as if a disk were not mounted; \
                 if it was renamed, name the new folder after the list",
                quote(folder)
            )
        }
        Refusal::NoEntryHasAFile => format!(
            "none of its files exists from here; run b3sum --update {} with no folder, or else from its own folder, or use -C",
            for_shell(&sys::path_to_bytes(list))
        ),
        Refusal::Renamed(old, new) => {
            let (old, new) = (for_shell(&sys::path_to_bytes(&Path::new(".").join(old))), quote(new));
            format!(
                "its files were in {old}, which seems to be {new} now; to follow that, run mkdir {old}, \
                 and then this command with {old} added; once no file is MISSING, run rmdir {old}"
            )
        }
        Refusal::NothingVerified => {
            "no file has its listed digest, as if that were of another algorithm or key; -c may tell which"
                .into()
        }
        Refusal::NothingToList => "no file was hashed".into(),
    };
    format!(": {why}; nothing was changed")
}
