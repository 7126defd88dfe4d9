//! Lists that give several digests for each file. A line is passed over if one of a better
//! algorithm, not far away, has the same name.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use super::candidates::{Candidates, Clues};
use super::statement::Statement;
use crate::function::{Algorithm, Lengths, Strength};

/// How many lines apart the two may be. This bounds what must be remembered.
const REACH: u64 = 4096;
/// That many of the longest paths fit. Past it, a line stops waiting, and must stand on its own.
const MOST_HELD_BYTES: usize = 20 << 20;

/// A name may be long, so it is known by 128 bits of a hash whose key no list can know.
type NameKey = [u64; 2];

fn key_of(name: &[u8]) -> NameKey {
    static KEYS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    KEYS.each_ref().map(|keys| keys.hash_one(name))
}

/// How a line stands among others of the same name.
#[derive(Debug, Clone, Copy)]
pub struct Rank {
    name: NameKey,
    /// `None` if the line cannot be checked.
    strength: Option<Strength>,
    /// The least strength that answers for it.
    yields_to: Option<Strength>,
}

impl Rank {
    pub fn of_entry(
        name: &[u8],
        clues: Clues,
        candidates: Option<&Candidates>,
        is_asked_for: impl Fn(Algorithm) -> bool,
    ) -> Self {
        let has_its_length =
            |stated: &Algorithm| stated.lengths() != Lengths::Fixed || stated.default_len() == clues.len;
        let is_only_weak = candidates.is_none_or(|candidates| candidates.iter().all(Algorithm::is_weak));
        // With neither tag nor header it may be of any strength, and so gives way to none.
        let counted_as =
            clues.algorithm.filter(has_its_length).or(clues.weak_by_length().filter(|_| is_only_weak));
        let yields_to = match counted_as.filter(|&own| !is_asked_for(own)).map(Algorithm::strength) {
            Some(Strength::Weakest) => Some(Strength::Weak),
            Some(Strength::Weak) => Some(Strength::Sha2),
            Some(Strength::Sha2) => Some(Strength::Blake),
            Some(Strength::Blake) | None => None,
        };
        // It may be SHA-2 itself, so it answers for no SHA-2 line.
        let at_most_sha2 = |candidates: &Candidates| candidates.likeliest().strength().min(Strength::Sha2);
        let strength =
            candidates.map(|candidates| counted_as.map_or(at_most_sha2(candidates), Algorithm::strength));
        Self { name: key_of(name), strength, yields_to }
    }

    /// For a line that will not be checked after all.
    pub fn covering_nothing(self) -> Self {
        Self { strength: None, ..self }
    }

    pub fn of_foreign(name: &[u8]) -> Self {
        Self { name: key_of(name), strength: None, yields_to: Some(Strength::Sha2) }
    }
}

/// Statements leave in the order that they came, each once no later line can change it.
#[derive(Default)]
pub struct Mixed {
    held: VecDeque<Held>,
    held_bytes: usize,
    /// The latest lines that can answer for others. They are indexed only once a line needs them,
    /// as most lists have one algorithm.
    unindexed: VecDeque<((NameKey, Strength), u64)>,
    last_line_of: HashMap<(NameKey, Strength), u64>,
}

struct Held {
    line: u64,
    statement: Statement,
    /// Its name, and the least strength that answers for it.
    yields_to: Option<(NameKey, Strength)>,
}

impl Mixed {
    pub fn add(&mut self, line: u64, statement: Statement, rank: Option<Rank>) {
        if let Some(Rank { name, strength: Some(strength), .. }) = rank {
            if self.unindexed.len() as u64 > 2 * REACH {
                self.unindexed.pop_front();
            }
            self.unindexed.push_back(((name, strength), line));
        }
        let yields_to = rank.and_then(|rank| Some((rank.name, rank.yields_to?)));
        self.held_bytes += statement.weight();
        self.held.push_back(Held { line, statement, yields_to });
        // A line that came before it may be forgotten by the time that it leaves.
        self.pass_over_if_covered(self.held.len() - 1);
    }

    /// The oldest statement, if nothing from `next_line` on can change it. Take them all before adding that line.
    pub fn next(&mut self, next_line: u64) -> Option<Statement> {
        self.held.front()?;
        self.pass_over_if_covered(0);
        let is_full = self.held_bytes > MOST_HELD_BYTES;
        let is_final = |held: &mut Held| {
            held.yields_to.is_none() || next_line.saturating_sub(held.line) > REACH || is_full
        };
        let Held { statement, .. } = self.held.pop_front_if(is_final)?;
        self.held_bytes -= statement.weight();
        Some(statement)
    }

    fn pass_over_if_covered(&mut self, index: usize) {
        let held = &mut self.held[index];
        let Some((name, least)) = held.yields_to else { return };
        if self.last_line_of.len() as u64 > 4 * REACH {
            self.last_line_of.retain(|_, line| *line + 2 * REACH >= held.line);
        }
        self.last_line_of.extend(self.unindexed.drain(..));
        let covers = |strength| {
            let is_near = |&line: &u64| line.abs_diff(held.line) <= REACH;
            strength >= least && self.last_line_of.get(&(name, strength)).is_some_and(is_near)
        };
        if [Strength::Blake, Strength::Sha2, Strength::Weak].into_iter().any(covers) {
            self.held_bytes -= held.statement.weight();
            (held.statement, held.yields_to) = (Statement::Covered(held.line), None);
        }
    }
}
