//! The algorithms that a digest may be of. It passes if the file has it under any of them.

use super::rules::{LengthRule, Rules, Unfit};
use crate::function::{Algorithm, Function, Recipe};

/// Those that people publish. Each is a candidate for a digest of its full length.
const COMMON: [Algorithm; 5] =
    [Algorithm::Sha224, Algorithm::Sha256, Algorithm::Sha384, Algorithm::Sha512, Algorithm::Blake2b];

/// One algorithm or more, of which one is the likeliest. It is packed, as millions may be held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(Rust, packed)]
pub struct Candidates {
    likeliest: Algorithm,
    /// A bit for each.
    all: u16,
}

const _: () = assert!(Algorithm::ALL.len() <= u16::BITS as usize);

/// All that a line's candidates depend on, besides its list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clues {
    /// That of its tag, or else of its header.
    pub algorithm: Option<Algorithm>,
    pub is_tagged: bool,
    pub len: u64,
}

impl Clues {
    /// What an untagged digest of this length is taken for, if nothing better fits.
    pub fn weak_by_length(self) -> Option<Algorithm> {
        [Algorithm::Md5, Algorithm::Sha1]
            .into_iter()
            .find(|weak| !self.is_tagged && weak.default_len() == self.len)
    }
}

impl Candidates {
    pub fn only(algorithm: Algorithm) -> Self {
        Self { likeliest: algorithm, all: 1 << algorithm as u16 }
    }

    /// Those of a digest that was given on its own.
    pub fn of_length(len: u64, rules: &Rules, recipe: &Recipe) -> Result<Self, Unfit> {
        Self::of(Clues { algorithm: None, is_tagged: false, len }, &[], rules, recipe)
    }

    /// The only place where a digest gets its algorithms. `named` are those that its list is said to have.
    pub(super) fn of(
        clues: Clues,
        named: &[Algorithm],
        rules: &Rules,
        recipe: &Recipe,
    ) -> Result<Self, Unfit> {
        let Clues { algorithm, is_tagged, len } = clues;
        let fit = |algorithm: Algorithm| {
            rules.lengths.check(algorithm, is_tagged, len)?;
            Function::new(algorithm, len, recipe).map_err(Unfit::Impossible)?;
            let is_asked_for = rules.chosen_algorithm == Some(algorithm)
                || named.contains(&algorithm) && !rules.must_be_signed;
            if algorithm.is_weak() && !is_asked_for {
                Err(Unfit::NotAskedFor(algorithm))
            } else {
                Ok(algorithm)
            }
        };
        let mut suggested = Vec::from_iter(algorithm);
        match rules.chosen_algorithm {
            _ if is_tagged => {}
            Some(chosen) => suggested.push(chosen),
            None => {
                suggested.extend(named.iter().chain(&[Algorithm::Blake3]));
                suggested.extend(COMMON.into_iter().filter(|common| common.default_len() == len));
            }
        }
        let fitting = suggested.iter().filter_map(|&algorithm| fit(algorithm).ok()).map(Self::only);
        if let Some(candidates) = fitting.reduce(|some, more| Self { all: some.all | more.all, ..some }) {
            return Ok(candidates);
        }
        let may_be_weak = rules.chosen_algorithm.is_none() && rules.lengths == LengthRule::NotShort;
        match clues.weak_by_length().filter(|_| may_be_weak).map(fit) {
            Some(Err(why @ Unfit::NotAskedFor(_))) => Err(why),
            _ => fit(suggested[0]).map(Self::only),
        }
    }

    pub fn likeliest(self) -> Algorithm {
        self.likeliest
    }

    pub fn contains(self, algorithm: Algorithm) -> bool {
        self.all & Self::only(algorithm).all != 0
    }

    /// All but the likeliest.
    pub fn others(self) -> impl Iterator<Item = Algorithm> + Clone {
        Algorithm::ALL.iter().copied().filter(move |&other| self.contains(other) && other != self.likeliest)
    }

    pub fn iter(self) -> impl Iterator<Item = Algorithm> + Clone {
        std::iter::once(self.likeliest).chain(self.others())
    }

    pub fn is_certain(self) -> bool {
        self.all.is_power_of_two()
    }

    /// The same, with this one the likeliest if it is among them.
    pub fn preferring(self, algorithm: Algorithm) -> Self {
        if self.contains(algorithm) { Self { likeliest: algorithm, ..self } } else { self }
    }

    pub fn shared_with(self, other: Self) -> Option<Self> {
        let likeliest = self.iter().find(|&algorithm| other.contains(algorithm))?;
        Some(Self { likeliest, all: self.all & other.all })
    }
}
