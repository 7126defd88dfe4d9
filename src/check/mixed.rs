//! Lists that give several digests for each file. A line of another algorithm is passed over if one
//! of ours, not far away, has the same name.

use std::collections::{HashMap, VecDeque};

use super::verdict::{Malformed, Verdict};
use crate::blake3::{self, Hash};

/// How many lines apart the two may be. This bounds what must be remembered.
const REACH: u64 = 4096;
const LONGEST_SHOWN_NAME: usize = 1024;

/// Names are remembered by their digests, as each may be a megabyte long.
#[derive(Default)]
pub struct Mixed {
    /// Our latest lines. They are indexed only once a foreign line comes, as most lists have none.
    unindexed: VecDeque<(Hash, u64)>,
    last_line_of: HashMap<Hash, u64>,
    waiting: VecDeque<Foreign>,
}

struct Foreign {
    name: Hash,
    line: u64,
    why: Malformed,
}

impl Mixed {
    pub fn add_ours(&mut self, line: u64, name: &[u8]) {
        if self.unindexed.len() as u64 > REACH {
            self.unindexed.pop_front();
        }
        self.unindexed.push_back((blake3::hash(name), line));
    }

    /// Returns the line's verdict, unless that must wait for later lines.
    pub fn add_foreign(&mut self, line: u64, algorithm: String, name: &[u8]) -> Option<Verdict> {
        let why = Malformed::Foreign { algorithm, name: name[..name.len().min(LONGEST_SHOWN_NAME)].into() };
        let foreign = Foreign { name: blake3::hash(name), line, why };
        if self.is_covered(&foreign) {
            return Some(Verdict::PassedOver);
        }
        self.waiting.push_back(foreign);
        None
    }

    /// The verdict on a line that `line` cannot reach. Take them all before adding that line.
    pub fn next_out_of_reach(&mut self, line: u64) -> Option<Verdict> {
        let foreign = self.waiting.pop_front_if(|foreign| line - foreign.line > REACH)?;
        Some(if self.is_covered(&foreign) {
            Verdict::PassedOver
        } else {
            Verdict::Malformed(foreign.line, foreign.why)
        })
    }

    fn is_covered(&mut self, foreign: &Foreign) -> bool {
        if self.last_line_of.len() as u64 > 4 * REACH {
            self.last_line_of.retain(|_, line| *line + 2 * REACH >= foreign.line);
        }
        self.last_line_of.extend(self.unindexed.drain(..));
        self.last_line_of.get(&foreign.name).is_some_and(|line| line.abs_diff(foreign.line) <= REACH)
    }
}
