//! One side's claims against another's. No file is read here.

use super::claim::Claim;
use super::compare::{Comparison, Key};
use super::locator::Locator;
use super::spelling::has_others;
use super::statement::{Flaw, Statement};

#[derive(Default)]
pub struct Side {
    claims: Comparison<Claim>,
    pub is_signed: bool,
}

impl Side {
    pub fn read(statements: impl Iterator<Item = Statement>) -> Result<Self, Flaw> {
        let mut side = Self::default();
        for statement in statements {
            match statement {
                Statement::Claim(_, claim) | Statement::Unprefixed(_, claim) => side.claims.add(claim),
                Statement::Flaw(flaw) => return Err(flaw),
                Statement::Signed => side.is_signed = true,
                Statement::PassedOver(_) | Statement::Stalled => {}
            }
        }
        Ok(side)
    }

    pub(super) fn add(&mut self, claim: Claim) {
        self.claims.add(claim);
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter()
    }
}

/// Where there are two claims, the old one is first.
pub enum Difference<'a> {
    Changed(&'a Claim),
    Moved(&'a Claim, &'a Claim),
    New(&'a Claim),
    Missing(&'a Claim),
    /// These two are of different algorithms or lengths, so nothing can be said of their files.
    Incomparable(&'a Claim, &'a Claim),
}

pub fn compare<E>(
    old: Side,
    new: Side,
    mut show: impl FnMut(Difference<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut old, mut new, mut unmatched) = (old.claims, new.claims, Vec::new());
    if let Some((first_old, first_new)) = old.iter().next().zip(new.iter().next())
        && !old.iter().any(|claim| claim.is_comparable_with(first_new))
        && !new.iter().any(|claim| claim.is_comparable_with(first_old))
    {
        return show(Difference::Incomparable(first_old, first_new));
    }
    while let Some(claims) = new.take_next() {
        match &old.take_like(&claims[0], Key::Name)[..] {
            [] => unmatched.extend(claims),
            before => difference(before, &claims).map_or(Ok(()), &mut show)?,
        }
    }
    // A name as it is written has the first right to an entry.
    let tries_spellings = old.iter().chain(&unmatched).any(|claim| has_others(claim.name()));
    let (locator, mut nameless) = (Locator::default(), Vec::new());
    drop(new);
    for claims in unmatched
        .chunk_by(|left, right| locator.key_of_name(left.name()) == locator.key_of_name(right.name()))
    {
        match &(if tries_spellings { old.take_like(&claims[0], Key::Spelling) } else { Vec::new() })[..] {
            [] => nameless.push(claims),
            before => difference(before, claims).map_or(Ok(()), &mut show)?,
        }
    }
    for claims in nameless {
        match claims.iter().find_map(|claim| old.take_with_digest(claim.digest(), claim.candidates)) {
            Some(before) => show(Difference::Moved(&old.with_namesakes(before)[0], &claims[0]))?,
            None => show(Difference::New(&claims[0]))?,
        }
    }
    while let Some(before) = old.take_next() {
        show(Difference::Missing(&before[0]))?;
    }
    Ok(())
}

/// Of one file's claims on each side, each that can be compared with any must have its equal.
fn difference<'a>(old: &'a [Claim], new: &'a [Claim]) -> Option<Difference<'a>> {
    let has_equal = |claim: &Claim, others: &[Claim]| {
        let mut comparable = others.iter().filter(|other| other.is_comparable_with(claim)).peekable();
        comparable.peek().is_some().then(|| comparable.any(|other| other.digest() == claim.digest()))
    };
    let (of_old, of_new) =
        (old.iter().map(|one| has_equal(one, new)), new.iter().map(|one| has_equal(one, old)));
    match of_old.chain(of_new).flatten().reduce(|all, next| all && next) {
        Some(true) => None,
        Some(false) => Some(Difference::Changed(&new[0])),
        None => Some(Difference::Incomparable(&old[0], &new[0])),
    }
}
