//! `--diff`: two lists compared.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::results::{Finding, Results, Status, explain_flaw, note_on_signature};
use super::settings::Settings;
use crate::catalog::diff::{self, Difference, Side};
use crate::catalog::{Claim, Claims, ListFile, Origin, Rules};
use crate::cli::console::Console;
use crate::storage::{Input, Opener, Role};
use crate::sys::Folder;

pub struct Options {
    pub old: Input,
    pub new: Input,
    pub rules: Rules,
}

#[inline(never)]
pub fn run(
    settings: &Settings,
    Options { old, new, rules }: &Options,
    console: &mut Console,
) -> Result<bool> {
    let opener = Opener::default();
    let mut read = |list: &Input| {
        let (shown, origin) = (settings.dialect.quote_list(list), Origin::new(list.clone(), None));
        let source = opener.claim(&Folder::default(), list, Role::List).context(shown.clone())?;
        let side =
            Side::read(Claims::new(&origin, ListFile::new(source, rules.reader()), rules, &settings.recipe))
                .map_err(|flaw| anyhow!("{shown}{}", explain_flaw(&flaw, settings)))?;
        ensure!(side.claims().next().is_some(), "{shown}: no properly formatted checksum lines found");
        if side.is_signed {
            console.warn(note_on_signature(&shown));
        }
        Ok(side)
    };
    let (old_side, new_side) = (read(old)?, read(new)?);
    let most_in_common = old_side.claims().zip(new_side.claims()).count();

    let describe = |list, claim: &Claim| {
        let (list, name) = (settings.dialect.quote_list(list), settings.dialect.quote_bytes(claim.name()));
        let kind = if claim.candidates.is_certain() { claim.algorithm().title() } else { "untagged" };
        format!("{list} has a {}-byte {kind} digest for {name}", claim.digest().len())
    };
    let (mut results, mut are_same, mut changed) = (Results::new(settings, console), true, 0);
    diff::compare(old_side, new_side, |difference| {
        let (claim, status, moved_from) = match difference {
            Difference::Changed(claim) => (claim, Status::Changed, None),
            Difference::Moved(before, claim) => (claim, Status::Moved, Some(before.name())),
            Difference::New(claim) => (claim, Status::New, None),
            Difference::Missing(claim) => (claim, Status::Missing, None),
            Difference::Incomparable(before, claim) => {
                bail!("{}, and {}, so they cannot be compared", describe(old, before), describe(new, claim))
            }
        };
        are_same = false;
        changed += usize::from(status == Status::Changed);
        let (algorithm, digest) =
            (Some(claim.algorithm()), (status != Status::Missing).then(|| claim.digest().into()));
        Ok(results.print_finding(&Finding {
            algorithm,
            digest,
            moved_from,
            ..Finding::new(claim.name(), status)
        })?)
    })?;
    if changed == most_in_common && changed > 1 {
        console.warn("hint: no file is the same, so the lists may be of different algorithms or keys");
    }
    Ok(are_same)
}
