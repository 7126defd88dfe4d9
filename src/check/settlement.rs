//! Lines that may be of either of two algorithms. The first of a section that matches settles
//! which, for the rest of it.

use super::claim::{Claim, Section};
use super::verdict::Unfit;
use crate::engine::Hashed;
use crate::function::{Algorithm, Standing};

/// Sections come one after another, so only the last is remembered.
#[derive(Debug, Default)]
pub struct Settlement(Option<(Section, Algorithm)>);

impl Settlement {
    pub fn of(&self, claim: &Claim) -> Option<Algorithm> {
        self.0.filter(|&(section, _)| Some(section) == claim.section).map(|(_, algorithm)| algorithm)
    }

    /// Whether the claim is now known to be one that another line answers for.
    pub fn passes_over(&self, claim: &Claim) -> bool {
        claim.is_covered && self.of(claim).is_some_and(|settled| settled.standing() != Standing::Family)
    }

    /// Leaves the claim with the one function that counts, and puts its digest first.
    pub fn apply(&mut self, claim: &mut Claim, hashed: &mut Hashed) -> Result<(), Unfit> {
        let (Some(section), functions) = (claim.section, claim.functions.functions()) else { return Ok(()) };
        let index = match self.of(claim) {
            Some(settled) => functions
                .iter()
                .position(|function| function.algorithm() == settled)
                .ok_or(Unfit::NotAsSettled(settled))?,
            None => {
                let mut sums = hashed.sums[..functions.len()].iter();
                let Some(index) = sums.position(|sum| sum.matches(&claim.digest)) else { return Ok(()) };
                self.0 = Some((section, functions[index].algorithm()));
                index
            }
        };
        if functions.len() > 1 {
            hashed.sums.swap(0, index);
            claim.functions = functions[index].clone().into();
        }
        Ok(())
    }
}
