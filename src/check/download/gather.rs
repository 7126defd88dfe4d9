//! What one list says of the downloads in its folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::Obstacle;
use super::lists::List;
use super::mention;
use crate::catalog::{Claim, Claims, Flaw, Malformed, Statement, spelling};
use crate::check::only::{Selection, loosest_key};
use crate::check::verdict::Uncheckable;
use crate::sumlist::Problem;
use crate::sys;

/// No common algorithm has more bytes.
const LONGEST_DIGEST: usize = 64;

/// The names that each download may have in a list. A download is known by its place here.
pub struct Wanted {
    pub names: Vec<Vec<PathBuf>>,
    by_key: HashMap<Vec<u8>, Vec<usize>>,
}

impl Wanted {
    pub fn new(names: Vec<Vec<PathBuf>>) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (place, names) in names.iter().enumerate() {
            for name in names {
                by_key.entry(loosest_key(&sys::path_to_bytes(name), false)).or_default().push(place);
            }
        }
        Self { names, by_key }
    }

    /// The downloads that a listed name could stand for.
    fn like(&self, name: &[u8], is_escaped: bool) -> &[usize] {
        self.by_key.get(&loosest_key(name, is_escaped)).map_or(&[], Vec::as_slice)
    }

    pub fn has_subject_of(&self, list: &List) -> bool {
        !self.subjects_of(list).is_empty()
    }

    fn subjects_of(&self, list: &List) -> &[usize] {
        list.subject.as_ref().map_or(&[], |subject| self.like(&sys::path_to_bytes(subject), false))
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
    wanted: &'a Wanted,
    list: &'a List,
    /// For each download that the list speaks of.
    selections: BTreeMap<usize, Selection>,
    damaged_lines: BTreeMap<usize, Arc<Flaw>>,
    /// The first flaw of the list as a whole.
    flaw: Option<Arc<Flaw>>,
    pub holds_signature: bool,
}

impl<'a> Gathered<'a> {
    pub fn new(wanted: &'a Wanted, list: &'a List) -> Self {
        let (selections, damaged_lines, flaw, holds_signature) = Default::default();
        let mut gathered = Self { wanted, list, selections, damaged_lines, flaw, holds_signature };
        // A list that is named after a download must have its digest.
        for &place in wanted.subjects_of(list).iter().filter(|_| list.is_named) {
            gathered.selection(place);
        }
        gathered
    }

    fn selection(&mut self, place: usize) -> &mut Selection {
        self.selections.entry(place).or_insert_with(|| Selection::of_download(&self.wanted.names[place]))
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
        // A certificate or a token may be one line of base64, too.
        if claim.is_nameless() && !self.list.is_named && claim.digest().len() > LONGEST_DIGEST {
            return;
        }
        for &place in self.wanted.like(claim.name(), claim.is_escaped()) {
            if !are_in_different_folders(&claim, &self.wanted.names[place][0]) {
                self.selection(place).offer(&claim);
            }
        }
    }

    pub fn take_flaw(&mut self, flaw: Flaw) {
        let (all, flaw) = (self.wanted.names.iter().enumerate(), Arc::new(flaw));
        let named_in = |text: &[u8]| {
            let is_named =
                |(_, names): &(_, &Vec<PathBuf>)| names.iter().any(|name| mention::has_name(text, name));
            all.clone().filter(is_named).map(|(place, _)| place).collect()
        };
        let concerned: Vec<_> = match &*flaw {
            Flaw::Malformed(_, Malformed::Unfit { name, digest, why }) => {
                // Where the name says a strong algorithm, an untagged digest that looks weak is a cut one.
                let may_be_cut = !digest.is_empty() && self.list.algorithm.is_some_and(|own| !own.is_weak());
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
            Flaw::Malformed(_, Malformed::SignedFor(_)) => self.wanted.subjects_of(self.list).into(),
            Flaw::Malformed(..) => Vec::new(),
            // What could not be read may have an entry.
            Flaw::Broken(..) | Flaw::Unreadable(_) => {
                self.flaw = Some(flaw.clone());
                let may_be_there = |(_, names): &(_, &Vec<PathBuf>)| {
                    !matches!(mention::may_have_any(&self.list.path, *names), Ok(false))
                };
                all.filter(may_be_there).map(|(place, _)| place).collect()
            }
        };
        for place in concerned {
            self.selection(place);
            self.damaged_lines.entry(place).or_insert_with(|| flaw.clone());
        }
    }

    /// For each download that the list speaks of or is named after: whether it has the very name, with any
    /// counter, and what it has.
    pub fn listed(&self) -> impl Iterator<Item = (usize, bool, Listed)> {
        self.selections.iter().map(|(&place, selection)| {
            let found = self.wanted.names[place].iter().map(|name| selection.entries_for(name)).enumerate();
            let mut found = found.filter(|(_, entries)| !matches!(entries, Err(Uncheckable::NoEntry)));
            let (rank, entries) = found.next().unwrap_or((0, Err(Uncheckable::NoEntry)));
            let listed = match (self.damaged_lines.get(&place).or(self.flaw.as_ref()), entries) {
                (Some(flaw), _) => Listed::Obstacle(Obstacle::Flawed(flaw.clone())),
                (None, Ok(entries)) => Listed::Entries(entries.into()),
                (None, Err(why @ Uncheckable::Unfit(_))) => Listed::WeakLine(Obstacle::Uncheckable(why)),
                (None, Err(why)) => Listed::Obstacle(Obstacle::Uncheckable(why)),
            };
            (place, rank == 0, listed)
        })
    }
}

/// The entry of `arm/tool` is not that of a file which was published as `x64/tool`.
fn are_in_different_folders(entry: &Claim, published: &Path) -> bool {
    let entry =
        sys::path_from_bytes(spelling::plainest(entry.name(), entry.is_escaped())).unwrap_or_default();
    let folder =
        |path: &Path| path.parent().map(|folder| folder.strip_prefix(".").unwrap_or(folder).to_owned());
    folder(&entry).zip(folder(published)).is_some_and(|(own, other)| {
        own.file_name().and(other.file_name()).is_some() && !own.ends_with(&other) && !other.ends_with(&own)
    })
}
