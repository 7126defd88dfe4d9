//! What one list says of the downloads in its folder.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::evidence::Obstacle;
use super::mention;
use crate::catalog::{Claim, Claims, Flaw, ListName, Malformed, Statement};
use crate::check::only::{Selection, last_component};
use crate::check::verdict::Uncheckable;
use crate::sumlist::Problem;
use crate::sys;

/// The names that are looked for. Each download is known by its place among them.
pub struct Wanted<'a> {
    pub names: Vec<&'a Path>,
    by_last_component: HashMap<Vec<u8>, Vec<usize>>,
}

impl<'a> Wanted<'a> {
    pub fn new(names: Vec<&'a Path>) -> Self {
        let mut by_last_component = HashMap::<_, Vec<_>>::new();
        for (place, name) in names.iter().enumerate() {
            by_last_component
                .entry(last_component(&sys::path_to_bytes(name), false))
                .or_default()
                .push(place);
        }
        Self { names, by_last_component }
    }

    /// The downloads that a listed name could stand for.
    pub fn like(&self, name: &[u8], is_escaped: bool) -> &[usize] {
        self.by_last_component.get(&last_component(name, is_escaped)).map_or(&[], Vec::as_slice)
    }
}

/// What a list has for one download.
pub enum Listed {
    Entries(Vec<Claim>),
    /// Only a line in an algorithm that is weak, or that we lack.
    WeakLine(Obstacle),
    Obstacle(Obstacle),
}

/// Gathers the lines about the downloads. Prose does not matter, nor what is wrong with other files' lines.
pub struct Gathered<'a> {
    wanted: &'a Wanted<'a>,
    list: &'a Path,
    name: &'a ListName,
    /// For each download that the list speaks of.
    selections: BTreeMap<usize, Selection>,
    damaged_lines: BTreeMap<usize, Arc<Flaw>>,
    /// The first flaw of the list as a whole.
    flaw: Option<Arc<Flaw>>,
    pub holds_signature: bool,
}

impl<'a> Gathered<'a> {
    pub fn new(wanted: &'a Wanted<'a>, list: &'a Path, name: &'a ListName) -> Self {
        let (selections, damaged_lines, flaw, holds_signature) = Default::default();
        let mut gathered = Self { wanted, list, name, selections, damaged_lines, flaw, holds_signature };
        for &place in name.named_after.iter().flat_map(|file| wanted.like(&sys::path_to_bytes(file), false)) {
            gathered.selection(place);
        }
        gathered
    }

    pub fn is_named_after_one(&self) -> bool {
        !self.selections.is_empty()
    }

    fn selection(&mut self, place: usize) -> &mut Selection {
        self.selections.entry(place).or_insert_with(|| Selection::new(&[self.wanted.names[place].into()]))
    }

    pub fn take_all(&mut self, claims: Claims<'_>) {
        for statement in claims {
            match statement {
                Statement::Claim(_, claim) => self.take_claim(claim),
                Statement::Flaw(flaw) => self.take_flaw(flaw),
                Statement::Signed => self.holds_signature = true,
                // A covered line has the name of a claim, and no prefix is taken off.
                Statement::Covered(_) | Statement::Unprefixed(..) | Statement::Stalled => {}
            }
        }
    }

    fn take_claim(&mut self, claim: Claim) {
        // A sidecar that was made from a pipe.
        let namesake = self.name.named_after.as_ref().filter(|_| matches!(claim.name(), b"-" | b"stdin"));
        let claim = namesake.map(|file| claim.about(&sys::path_to_bytes(file))).unwrap_or(claim);
        for &place in self.wanted.like(claim.name(), claim.is_escaped()) {
            self.selection(place).offer(&claim);
        }
    }

    pub fn take_flaw(&mut self, flaw: Flaw) {
        let (all, flaw) = (self.wanted.names.iter().enumerate(), Arc::new(flaw));
        let named_in = |text: &[u8]| all.clone().filter(|(_, name)| mention::has_name(text, name)).collect();
        let concerned: Vec<_> = match &*flaw {
            Flaw::Malformed(_, Malformed::Unfit { name, digest, why }) => {
                // Where the name says a strong algorithm, an untagged digest that looks weak is a cut one.
                let may_be_cut = !digest.is_empty() && self.name.algorithm.is_some_and(|own| !own.is_weak());
                if why.is_of_other_algorithm() && !may_be_cut {
                    let places = self.wanted.like(name, false);
                    return places.iter().for_each(|&place| self.selection(place).offer_unfit(name, why));
                }
                // A short word of prose can pass for a digest.
                let is_prose = (1..8).contains(&digest.len()) && !mention::has_digest(name);
                if is_prose { Vec::new() } else { named_in(name) }
            }
            Flaw::Malformed(_, Malformed::Unparsed(problem, text)) => {
                if *problem == Problem::Unsigned {
                    self.flaw.get_or_insert_with(|| flaw.clone());
                }
                if mention::has_digest(text) { named_in(text) } else { Vec::new() }
            }
            Flaw::Malformed(..) => Vec::new(),
            // What could not be read may have an entry.
            Flaw::Broken(..) | Flaw::Unreadable(_) => {
                self.flaw = Some(flaw.clone());
                let may_be_there =
                    |(_, name): &(_, &&Path)| !matches!(mention::may_have_any(self.list, &[name]), Ok(false));
                all.filter(may_be_there).collect()
            }
        };
        for (place, _) in concerned {
            self.selection(place);
            self.damaged_lines.entry(place).or_insert_with(|| flaw.clone());
        }
    }

    /// For each download that the list speaks of, or is named after.
    pub fn listed(&self) -> impl Iterator<Item = (usize, Listed)> {
        self.selections.iter().map(|(&place, selection)| {
            let flaw = self.damaged_lines.get(&place).or(self.flaw.as_ref());
            let listed = match (flaw, selection.entries_for(self.wanted.names[place])) {
                (Some(flaw), _) => Listed::Obstacle(Obstacle::Flawed(flaw.clone())),
                (None, Ok(entries)) => Listed::Entries(entries.into()),
                (None, Err(why @ Uncheckable::Unfit(_))) => Listed::WeakLine(Obstacle::Uncheckable(why)),
                (None, Err(why)) => Listed::Obstacle(Obstacle::Uncheckable(why)),
            };
            (place, listed)
        })
    }
}
