//! One side's claims against another's. No file is read here.

use std::collections::HashSet;

use super::claim::Claim;
use super::compare::{Comparison, Key};
use super::locator::Locator;
use super::spelling::has_others;
use super::statement::{Flaw, Statement};
use crate::function::Algorithm;

#[derive(Default)]
pub struct Side {
    claims: Comparison<Claim>,
    /// The algorithm that the name of its list says.
    named: Option<Algorithm>,
    pub is_signed: bool,
}

impl Side {
    pub fn read(statements: impl Iterator<Item = Statement>, named: Option<Algorithm>) -> Result<Self, Flaw> {
        let mut side = Self { named, ..Self::default() };
        for statement in statements {
            match statement {
                Statement::Claim(_, claim) | Statement::Unprefixed(_, claim) => side.claims.add(claim),
                Statement::Flaw(flaw) => return Err(flaw),
                Statement::Signed => side.is_signed = true,
                Statement::Covered(_) | Statement::Stalled => {}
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
    /// A file is the same on both sides.
    None,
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
    if let Some((first_old, first_new)) = old.claims().zip(new.claims()).next() {
        let have_no_common_kind = !old.claims().any(|claim| claim.is_comparable_with(first_new))
            && !new.claims().any(|claim| claim.is_comparable_with(first_old));
        let are_named_apart = old.named.zip(new.named).is_some_and(|(old, new)| old != new);
        if have_no_common_kind || are_named_apart && !share_a_digest(&old, &new) {
            return show(Difference::Incomparable(first_old, first_new));
        }
    }
    let (mut old, mut new, mut unmatched) = (old.claims, new.claims, Vec::new());
    while let Some(claims) = new.take_next() {
        match &old.take_like(&claims[0], Key::Name)[..] {
            [] => unmatched.extend(claims),
            before => show(difference(before, &claims))?,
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
            before => show(difference(before, claims))?,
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

fn share_a_digest(old: &Side, new: &Side) -> bool {
    let digests: HashSet<_> = old.claims().map(Claim::digest).collect();
    new.claims().any(|claim| digests.contains(claim.digest()))
}

/// Of one file's claims on each side, each that can be compared with any must have its equal.
fn difference<'a>(old: &'a [Claim], new: &'a [Claim]) -> Difference<'a> {
    let has_equal = |claim: &Claim, others: &[Claim]| {
        let mut comparable = others.iter().filter(|other| other.is_comparable_with(claim)).peekable();
        comparable.peek().is_some().then(|| comparable.any(|other| other.digest() == claim.digest()))
    };
    let (of_old, of_new) =
        (old.iter().map(|one| has_equal(one, new)), new.iter().map(|one| has_equal(one, old)));
    match of_old.chain(of_new).flatten().reduce(|all, next| all && next) {
        Some(true) => Difference::None,
        Some(false) => Difference::Changed(&new[0]),
        None => Difference::Incomparable(&old[0], &new[0]),
    }
}
