//! Lists that give several digests for each file. A line is passed over if one of a better
//! algorithm, not far away, has the same name.

use std::collections::{HashMap, VecDeque};

use super::planner::{Rank, Step};
use super::verdict::Verdict;
use crate::function::Standing;
use crate::hashes::blake3::Hash;

/// How many lines apart the two may be. This bounds what must be remembered.
const REACH: u64 = 4096;
/// That many of the longest paths fit. Past it, a line stops waiting, and must stand on its own.
const MOST_HELD_BYTES: usize = 20 << 20;

/// Steps leave in the order that they came, each once no later line can change it.
#[derive(Default)]
pub struct Mixed {
    held: VecDeque<Held>,
    held_bytes: usize,
    /// The latest lines that can answer for others. They are indexed only once a line needs them,
    /// as most lists have one algorithm. Names are known by their digests, as they may be long.
    unindexed: VecDeque<((Hash, Standing), u64)>,
    last_line_of: HashMap<(Hash, Standing), u64>,
}

struct Held {
    line: u64,
    step: Step,
    /// Its name, and the least standing that answers for it.
    yields_to: Option<(Hash, Standing)>,
}

impl Mixed {
    pub fn add(&mut self, line: u64, step: Step, rank: Option<Rank>) {
        if let Some(Rank { name, standing: Some(standing @ (Standing::Family | Standing::Sound)), .. }) = rank
        {
            if self.unindexed.len() as u64 > 2 * REACH {
                self.unindexed.pop_front();
            }
            self.unindexed.push_back(((name, standing), line));
        }
        let yields_to = rank.filter(|rank| !rank.is_asked_for).and_then(|rank| match rank.standing {
            Some(Standing::Family) => None,
            Some(Standing::Sound) | None => Some((rank.name, Standing::Family)),
            Some(Standing::Broken) => Some((rank.name, Standing::Sound)),
        });
        self.held_bytes += step.weight();
        self.held.push_back(Held { line, step, yields_to });
        // A line that came before it may be forgotten by the time that it leaves.
        self.pass_over_if_covered(self.held.len() - 1);
    }

    /// The oldest step, if nothing from `next_line` on can change it. Take them all before adding that line.
    pub fn next(&mut self, next_line: u64) -> Option<Step> {
        self.held.front()?;
        self.pass_over_if_covered(0);
        let is_full = self.held_bytes > MOST_HELD_BYTES;
        let is_final = |held: &mut Held| {
            held.yields_to.is_none() || next_line.saturating_sub(held.line) > REACH || is_full
        };
        let Held { step, .. } = self.held.pop_front_if(is_final)?;
        self.held_bytes -= step.weight();
        Some(step)
    }

    fn pass_over_if_covered(&mut self, index: usize) {
        let held = &mut self.held[index];
        let Some((name, least)) = held.yields_to else { return };
        if self.last_line_of.len() as u64 > 4 * REACH {
            self.last_line_of.retain(|_, line| *line + 2 * REACH >= held.line);
        }
        self.last_line_of.extend(self.unindexed.drain(..));
        let covers = |standing| {
            self.last_line_of.get(&(name, standing)).is_some_and(|line| line.abs_diff(held.line) <= REACH)
        };
        if covers(Standing::Family) || covers(least) {
            held.yields_to = None;
            match &mut held.step {
                Step::Check(claim, _) if claim.is_in_doubt() => claim.is_covered = true,
                step => {
                    self.held_bytes -= step.weight();
                    *step = Step::Decided(Verdict::PassedOver);
                }
            }
        }
    }
}
