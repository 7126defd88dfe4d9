//! `--update`: setting it up, and saying why it is refused.

mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use self::report::Report;
use super::args::{Args, UpdateFlags};
use super::dialect::for_shell;
use super::failure::usage;
use super::list_output::{refuse_known_inputs, warn_of_outdated};
use super::notes;
use super::printer::Style;
use super::results::explain_flaw;
use super::settings::{Settings, algorithm_of_new_list};
use crate::catalog::Disk;
use crate::check::Tally;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::sumlist::Format;
use crate::sys::{self, Stat};
use crate::upkeep::index::LONGEST_DIGEST;
use crate::upkeep::{Consent, Files, KeptList, Refusal, Stop, Survey, Trial, Update, Wishes};

#[inline(never)]
pub fn run(settings: &Settings, folders: &[PathBuf], args: &Args, console: &mut Console) -> Result<Tally> {
    let UpdateFlags { update, scrub, accept_edits, accept, prune } = &args.updating;
    let path = update.as_ref().expect("the flag chose the mode");
    let shown = settings.dialect.quote(path);
    let explain = |stop| match stop {
        Stop::Refused(why) => anyhow!("{shown}{}", explain_refusal(&why, settings)),
        Stop::Failed(error) => error.into(),
    };
    let endangered = refuse_known_inputs(settings, path, settings.directory.as_deref())?;
    let mut files = Files::lock(path, args.dry_run).map_err(explain)?;
    let (opener, mut cache) = settings.start(settings.chosen_algorithm, console)?;
    let (_, locator) = settings.enter_directory_with_locator()?;
    for folder in folders.iter().filter(|folder| !settings.walker.exclusions.exclude_named(folder)) {
        let is_age = folder.to_str().is_some_and(|text| humantime::parse_duration(text).is_ok());
        if scrub.is_some() && is_age && !folder.exists() {
            return Err(usage(format!(
                "there is no folder {0}; to give an age, write --scrub={0}",
                folder.display()
            )));
        }
        folder.read_dir().with_context(|| settings.dialect.quote(folder))?;
    }
    let side_files = files.side_files();
    let is_own = |path: &Path, stat: &Stat| {
        endangered.has_name(path, stat)
            || stat.id.is_some_and(|id| side_files.contains(&id))
            || opener.is_output(stat.id)
    };
    let disk = Disk { folders, walker: &settings.walker, mends_names: true, is_own: &is_own };
    let format = match settings.style {
        Style::Lines(format) => format,
        style => Format { encoding: style.encoding(), ..Format::default() },
    };
    let wishes = Wishes { list: path, rules: settings.rules(args), format };
    let trial = Trial { disk: &disk, hasher: &settings.hasher, opener: &opener };
    let mut list = KeptList::load(&mut files, &wishes, &trial, &mut cache, locator).map_err(explain)?;
    if list.is_empty() {
        algorithm_of_new_list(path, settings.chosen_algorithm)?;
    }
    if list.algorithm.is_weak() {
        console.note(notes::on_weak(list.algorithm));
    }
    if list.is_index_damaged {
        let (index, effect) =
            (settings.dialect.quote(&files.index_path()), "the files that it has forgotten are read again");
        console.warn(format_args!("warning: {index} is damaged or cut short; {effect}"));
    }
    let mut survey = Survey::of(&mut list, &disk, *scrub);
    for name in &survey.kept_by_restore {
        let name = settings.dialect.quote_bytes(name);
        console.warn(format_args!(
            "warning: {name} was left by a restore, and is not listed; remove or rename it"
        ));
    }
    let work = survey.work;
    let skipped = std::mem::take(&mut survey.skipped);
    console.progress =
        Progress::start(settings.progress, move || Some(Totals { files: work.0, bytes: work.1 }));

    let mut report = Report::new(settings, list.algorithm, console);
    let consent = Consent { edits: *accept_edits, names: accept, prune: *prune };
    let update = Update { disk: &disk, consent, hasher: &settings.hasher, opener: &opener };
    let (tally, idle_names) = update.run(list, survey, &mut files, &mut report).map_err(explain)?;
    for name in &idle_names {
        let name = settings.dialect.quote(name);
        report.console().error(format_args!(
            "--accept {name}: the folders being updated have no entry of that name, or under it"
        ));
    }
    if files.has_replaced_list {
        warn_of_outdated(settings, endangered.signatures(), report.console());
    }
    notes::after_walking(settings, &skipped, report.console());
    report.sum_up(&tally);
    Ok(tally)
}

/// What follows the list's name.
fn explain_refusal(refusal: &Refusal, settings: &Settings) -> String {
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
                "every file that it lists under {} is missing, as if a disk were not mounted",
                quote(folder)
            )
        }
        Refusal::NoEntryHasAFile => {
            "none of its files exists from here; run this from its own folder, or use -C".into()
        }
        Refusal::Renamed(old, new) => {
            let (old, new) = (for_shell(&sys::path_to_bytes(&Path::new(".").join(old))), quote(new));
            format!(
                "its files were in {old}, which seems to be {new} now; to follow that, run mkdir {old}, \
                 and then this command with {old} added; remove it once none of its files is MISSING"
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
