//! `--diff`: two lists, two folders, or one of each, compared.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::args::Args;
use super::failure::usage;
use super::notes;
use super::results::{Finding, Results, Status, explain_flaw, note_on_signature};
use super::settings::Settings;
use crate::catalog::diff::{Difference, Side};
use crate::catalog::folder_side::{FolderReader, Other};
use crate::catalog::{Claim, Claims, ListFile, ListName, Origin, Rules, Statement};
use crate::check::{Tally, compare};
use crate::cli::console::Console;
use crate::cli::flags::When;
use crate::cli::progress::{Progress, Totals};
use crate::storage::{Input, Role};
use crate::sys::{FileId, Folder};
use crate::upkeep::side_files;
use crate::walk::Skipped;

#[inline(never)]
pub fn run(settings: &Settings, args: &Args, console: &mut Console) -> Result<Tally> {
    let [old, new] = &settings.operands.given[..] else {
        return Err(usage("--diff compares two lists or folders: OLD and NEW"));
    };
    let is_for_files = settings.key.is_some()
        || args.derive_key.is_some()
        || args.follow
        || args.gitignore
        || args.progress.is_some();
    if is_for_files && folder_of(old).or(folder_of(new)).is_none() {
        return Err(usage(
            "a key, -L, --gitignore or --progress cannot be used with --diff of two lists, which reads no file",
        ));
    }
    let (old_side, new_side) = read_sides(settings, [old, new], &settings.rules(args), console)?;
    let most_in_common = old_side.claims().zip(new_side.claims()).count() as u64;

    let describe = |list: &Input, claim: &Claim| {
        let is_known = claim.candidates.is_certain() || ListName::algorithm_of(list.name()).is_some();
        let (list, name) = (settings.dialect.quote_list(list), settings.dialect.quote_bytes(claim.name()));
        let kind = if is_known { claim.algorithm().title() } else { "untagged" };
        format!("{list} has a {}-byte {kind} digest for {name}", claim.digest().len())
    };
    let mut results = Results::new(settings, console);
    let tally = compare(old_side, new_side, |difference| {
        let (claim, status, moved_from) = match difference {
            Difference::None => return Ok(()),
            Difference::Changed(claim) => (claim, Status::Changed, None),
            Difference::Moved(before, claim) => (claim, Status::Moved, Some(before.name())),
            Difference::New(claim) => (claim, Status::New, None),
            Difference::Missing(claim) => (claim, Status::Missing, None),
            Difference::Incomparable(before, claim) => {
                bail!("{}, and {}, so they cannot be compared", describe(old, before), describe(new, claim))
            }
        };
        let (algorithm, digest) =
            (Some(claim.algorithm()), (status != Status::Missing).then(|| claim.digest().into()));
        Ok(results.print_finding(&Finding {
            algorithm,
            digest,
            moved_from,
            ..Finding::new(claim.name(), status)
        })?)
    })?;
    if tally.differ == most_in_common && tally.differ > 1 && folder_of(old).and(folder_of(new)).is_none() {
        console.warn("hint: no file is the same, so the lists may be of different algorithms or keys");
    }
    Ok(tally)
}

fn folder_of(side: &Input) -> Option<&Path> {
    side.as_path().filter(|path| path.is_dir())
}

fn read_sides(
    settings: &Settings,
    [old, new]: [&Input; 2],
    rules: &Rules,
    console: &mut Console,
) -> Result<(Side, Side)> {
    let (opener, mut cache) = settings.start(settings.chosen_algorithm, console)?;
    let (recipe, walker) = (cache.recipe().clone(), settings.walker.clone());
    let folders: Vec<_> = [old, new].into_iter().filter_map(folder_of).map(Path::to_owned).collect();
    console.progress =
        Progress::start(if folders.is_empty() { When::Never } else { settings.progress }, move || {
            Totals::of_files(folders.iter().flat_map(|folder| walker.walk_for_comparison(folder)))
        });
    let reader =
        FolderReader { walker: &settings.walker, hasher: &settings.hasher, opener: &opener, recipe: &recipe };
    let mut sides = Sides { settings, rules, reader, console, bytes: 0, skipped: Skipped::default() };
    let both = match (folder_of(old), folder_of(new)) {
        (None, None) => match (sides.list(old), sides.list(new)) {
            (Err(error), Err(_)) if [old, new].iter().all(|side| side.name().is_file()) => {
                bail!("{error:#}; --diff takes folders and lists, and not two ordinary files")
            }
            (old, new) => (old?, new?),
        },
        (None, Some(folder)) => sides.list_and_folder(old, folder)?,
        (Some(folder), None) => sides.list_and_folder(new, folder).map(|(list, folder)| (folder, list))?,
        (Some(old), Some(new)) => {
            let is_one = FileId::at(old).is_some_and(|id| FileId::at(new) == Some(id));
            ensure!(
                !is_one,
                "{} and {} are one folder",
                settings.dialect.quote(old),
                settings.dialect.quote(new)
            );
            let functions = cache.get(settings.algorithm(), settings.len())?;
            (
                sides.folder(old, Other::Folder(functions.first()))?,
                sides.folder(new, Other::Folder(functions.first()))?,
            )
        }
    };
    notes::after_walking(settings, &sides.skipped, console);
    console.progress.finish();
    Ok(both)
}

struct Sides<'a> {
    settings: &'a Settings,
    rules: &'a Rules,
    reader: FolderReader<'a>,
    console: &'a mut Console,
    /// These two count the folders that have been read.
    bytes: u64,
    skipped: Skipped,
}

impl Sides<'_> {
    fn list(&mut self, list: &Input) -> Result<Side> {
        let Self { settings, rules, .. } = *self;
        let (shown, origin) = (settings.dialect.quote_list(list), Origin::new(list.clone(), None));
        let source = self.reader.opener.claim(&Folder::default(), list, Role::List).context(shown.clone())?;
        let (exclusions, mut excluded) = (&settings.walker.exclusions, 0_u64);
        let is_kept = |statement: &Statement| {
            let Statement::Claim(_, claim) = statement else { return true };
            let is_excluded = !exclusions.is_empty()
                && claim
                    .path()
                    .ancestors()
                    .any(|name| exclusions.exclude(name.strip_prefix(".").unwrap_or(name)));
            excluded += u64::from(is_excluded);
            !is_excluded
        };
        let claims = Claims::new(&origin, ListFile::new(source, rules.reader()), rules, self.reader.recipe);
        let side = Side::read(claims.filter(is_kept), origin.named.first().copied())
            .map_err(|flaw| anyhow!("{shown}{}", explain_flaw(&flaw, settings)))?;
        match (side.claims().next(), excluded) {
            (None, 0) => bail!("{shown}: no properly formatted checksum lines found"),
            (None, _) => bail!("{shown}: --exclude leaves out every entry"),
            (_, 0) => {}
            _ => self
                .console
                .note(format_args!("note: --exclude left out {excluded} of the entries in {shown}")),
        }
        if side.is_signed {
            self.console.warn(note_on_signature(&shown));
        }
        Ok(side)
    }

    fn folder(&mut self, folder: &Path, other: Other<'_>) -> Result<Side> {
        let before = self.bytes;
        let side = self.reader.read(folder, other, &mut self.skipped, &mut |bytes| {
            self.bytes = before + bytes;
            self.console.waiting(self.bytes);
        })?;
        ensure!(
            side.claims().next().is_some(),
            "{}: the folder has no files",
            self.settings.dialect.quote(folder)
        );
        Ok(side)
    }

    fn list_and_folder(&mut self, list: &Input, folder: &Path) -> Result<(Side, Side)> {
        let (here, listed) = (Folder::default(), self.list(list)?);
        let own_files = list
            .as_path()
            .into_iter()
            .flat_map(|list| side_files(&here, list).chain(FileId::at(list)))
            .collect();
        let found = self.folder(folder, Other::List(&listed, own_files))?;
        Ok((listed, found))
    }
}
