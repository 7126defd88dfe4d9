//! Lines of other algorithms, which pass only if a line of ours nearby verifies the same file.

use std::collections::{HashMap, VecDeque};

/// How many lines apart the two may be. This bounds the names that must be remembered.
const REACH: u64 = 4096;

pub struct Foreign {
    pub line: u64,
    pub algorithm: String,
    pub name: Vec<u8>,
}

#[derive(Default)]
pub struct ForeignLines {
    /// Names verified lately. They are indexed only once a foreign line comes, as most lists have none.
    unindexed: VecDeque<(u64, Vec<u8>)>,
    last_verified: HashMap<Vec<u8>, u64>,
    /// Foreign lines that no earlier line has made up for.
    waiting: VecDeque<Foreign>,
}

impl ForeignLines {
    pub fn verified(&mut self, line: u64, name: Vec<u8>) {
        if self.unindexed.len() as u64 > REACH {
            self.unindexed.pop_front();
        }
        self.unindexed.push_back((line, name));
    }

    pub fn add(&mut self, foreign: Foreign) {
        if !self.is_covered(&foreign) {
            self.waiting.push_back(foreign);
        }
    }

    /// The next line that fails. Call it until it has none, before taking in anything from `line`.
    pub fn expired(&mut self, line: u64) -> Option<Foreign> {
        loop {
            let foreign = self.waiting.pop_front_if(|foreign| line.saturating_sub(foreign.line) > REACH)?;
            if !self.is_covered(&foreign) {
                return Some(foreign);
            }
        }
    }

    fn is_covered(&mut self, foreign: &Foreign) -> bool {
        if self.last_verified.len() as u64 > 4 * REACH {
            self.last_verified.retain(|_, line| *line + 2 * REACH >= foreign.line);
        }
        self.last_verified.extend(self.unindexed.drain(..).map(|(line, name)| (name, line)));
        self.last_verified.get(&foreign.name).is_some_and(|line| line.abs_diff(foreign.line) <= REACH)
    }
}
