//! The lines of a list that is kept up to date. They must all be of one algorithm.

use std::io;
use std::path::Path;

use super::index::Header;
use super::record::{Health, Record};
use super::refusal::{Refusal, Stop};
use crate::catalog::{
    Candidates, Claim, Claims, Confinement, Flaw, LengthRule, ListFile, Locator, Origin, Rules, Statement,
    sort_by_key,
};
use crate::function::{Algorithm, Recipe};
use crate::storage::{Input, Source};
use crate::sumlist::{Form, Format};
use crate::threads::Threads;

/// An entry, and its record if it has one.
#[derive(Debug, Clone)]
pub struct Kept {
    pub claim: Claim,
    pub record: Option<Record>,
    /// Which of the folders being updated it is in.
    pub folder: Option<u16>,
}

impl Kept {
    pub fn has(&self, health: Health) -> bool {
        self.record.is_some_and(|own| own.health == health)
    }

    pub fn name(&self) -> &[u8] {
        self.claim.name()
    }

    pub fn digest(&self) -> &[u8] {
        self.claim.digest()
    }
}

impl AsRef<Claim> for Kept {
    fn as_ref(&self) -> &Claim {
        &self.claim
    }
}

/// What the user asks for.
pub struct Wishes<'a> {
    pub list: &'a Path,
    pub rules: Rules,
    /// For a new list.
    pub format: Format,
}

pub struct Lines {
    /// Those that all the lines share.
    pub candidates: Candidates,
    pub digest_len: u64,
    pub form: Form,
    /// One for each name, in the order of their keys.
    pub entries: Vec<Kept>,
}

impl Lines {
    /// Without a source, the list is new. `indexed` is the header of its index, if it has one.
    pub fn read(
        source: Option<Source>,
        wishes: &Wishes<'_>,
        indexed: Option<&Header>,
        recipe: &Recipe,
        locator: &Locator,
        threads: &Threads,
    ) -> Result<Self, Stop> {
        let (mut origin, mut rules) = (Origin::new(Input::path(wishes.list), None), wishes.rules.clone());
        let algorithm = rules.chosen_algorithm.or(origin.named.first().copied()).unwrap_or(Algorithm::Blake3);
        let digest_len =
            if let LengthRule::Exactly(len) = rules.lengths { len } else { algorithm.default_len() };
        let mut lines = Self {
            candidates: Candidates::only(algorithm),
            digest_len,
            form: Form::default(),
            entries: Vec::new(),
        };
        let Some(mut source) = source else { return Ok(lines) };
        if wishes.format.zero && lacks_nuls(&mut source).map_err(|error| Flaw::Unreadable(error.into()))? {
            return Err(Refusal::LacksNuls.into());
        }
        // What was once asked for need not be asked for again.
        if let Some(header) =
            indexed.filter(|header| rules.chosen_algorithm.is_none_or(|own| own == header.algorithm))
        {
            origin.named.insert(0, header.algorithm);
            if rules.lengths == LengthRule::NotShort
                && header.sample.len() as u64 != header.algorithm.default_len()
            {
                rules.lengths = LengthRule::Exactly(header.sample.len() as u64);
            }
        }
        let confinement =
            rules.has_own_folder.then(|| Confinement { locator: locator.clone(), folder: "".into() });
        let mut claims =
            Claims::new(&origin, ListFile::new(source, rules.reader().keeping_form()), &rules, recipe);
        claims.visit(threads, |statement| match statement {
            Statement::Claim(_, claim) if confinement.as_ref().is_some_and(|own| own.is_left_by(&claim)) => {
                Err(Refusal::Outside(claim.path()).into())
            }
            Statement::Claim(line, claim) => {
                lines.add(claim, rules.chosen_algorithm).ok_or(Refusal::Mixed(line).into())
            }
            Statement::Covered(line) | Statement::Unprefixed(line, _) => Err(Refusal::Mixed(line).into()),
            Statement::Flaw(flaw) => Err(Stop::from(flaw)),
            Statement::Signed => Err(Refusal::Signed.into()),
            Statement::Stalled => Ok(()),
        })?;
        lines.form = claims.into_reader().take_form();
        if lines.form.is_foreign {
            return Err(Refusal::Foreign.into());
        }
        if let Some(own) = lines.form.header().filter(|own| lines.entries.is_empty() && !own.is_weak())
            && rules.chosen_algorithm.is_none()
            && origin.named.is_empty()
            && rules.lengths == LengthRule::NotShort
        {
            (lines.candidates, lines.digest_len) = (Candidates::only(own), own.default_len());
        }
        lines.candidates =
            indexed.map_or(lines.candidates, |header| lines.candidates.preferring(header.algorithm));
        lines.merge_repeats(locator)?;
        Ok(lines)
    }

    /// `None` if it cannot be of the same algorithm as the rest, and as was chosen.
    fn add(&mut self, claim: Claim, chosen: Option<Algorithm>) -> Option<()> {
        if self.entries.is_empty() {
            self.candidates = chosen.map_or(claim.candidates, Candidates::only);
            self.digest_len = claim.digest().len() as u64;
        }
        let has_their_length = claim.digest().len() as u64 == self.digest_len;
        self.candidates = self.candidates.shared_with(claim.candidates).filter(|_| has_their_length)?;
        self.entries.push(Kept { claim, record: None, folder: None });
        Some(())
    }

    fn merge_repeats(&mut self, locator: &Locator) -> Result<(), Refusal> {
        let mut contradiction = None;
        if sort_by_key(&mut self.entries, locator) {
            self.entries.dedup_by(|later, earlier| {
                let is_repeat = locator.key_of_name(later.name()) == locator.key_of_name(earlier.name());
                if is_repeat && later.digest() != earlier.digest() {
                    contradiction = Some(Refusal::Contradicts(later.name().into()));
                }
                is_repeat
            });
        }
        contradiction.map_or(Ok(()), Err)
    }
}

/// A longer line is malformed anyway.
fn lacks_nuls(source: &mut Source) -> io::Result<bool> {
    let start = source.peek(1 << 20)?;
    Ok(!start.is_empty() && !start.contains(&0))
}
