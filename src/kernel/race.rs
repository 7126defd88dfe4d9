//! Choosing between two kernels by timing both on real work.
//!
//! The two take turns, and each keeps its best time, as an interrupt or a page fault can only add to
//! one. A neighbour on the same core can hide the difference for a while, so long work gives them
//! further turns now and then.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use super::work::{Member, SHORTEST_TIMED_LEN, Work};
use crate::simd::{Cpu, MAX_LANES};

/// The usual kernel has the first turn, in which only long work is timed, so that a short input pays nothing.
const FIRST_TURNS: u32 = 9;
/// After those, each kernel has one in this many.
const TURNS_IN_A_REST: u32 = 128;
/// Only long work counts towards those, as threads would otherwise fight over the count.
const LONG_LEN: usize = 32 << 10;

pub const MEMBERS: [Member; 8] = {
    use Member::*;
    [Blake3, Blake2b, Blake2s, Blake256, Blake512, Sha256, Sha512, Md5]
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Usual,
    Rival,
}

pub struct Race {
    /// Less work than this is over too soon for the clock.
    shortest_len: usize,
    calls_in_a_turn: u32,
    calls: AtomicU32,
    /// For each runner, in nanoseconds for 64 KiB.
    best: [AtomicU32; 2],
    rival_leads: AtomicBool,
}

impl Race {
    const fn new(shortest_len: usize, calls_in_a_turn: u32) -> Self {
        let (calls, best) = (AtomicU32::new(0), [const { AtomicU32::new(u32::MAX) }; 2]);
        Self { shortest_len, calls_in_a_turn, calls, best, rival_leads: AtomicBool::new(false) }
    }

    #[inline]
    pub fn leader(&self) -> Runner {
        if self.rival_leads.load(Relaxed) { Runner::Rival } else { Runner::Usual }
    }

    /// The leader, if the usual kernel was timed for all of its lanes, and only some are now in use.
    pub fn leader_when_filled(&self, used: usize, lanes: usize) -> Option<Runner> {
        let [usual, rival] = self.best.each_ref().map(|best| u64::from(best.load(Relaxed)));
        let rival_leads = rival * (used as u64) < usual * lanes as u64;
        (self.has_result() && rival != 0).then_some(if rival_leads { Runner::Rival } else { Runner::Usual })
    }

    #[inline]
    pub fn has_result(&self) -> bool {
        self.calls.load(Relaxed) >= FIRST_TURNS * self.calls_in_a_turn
    }

    /// The runner that should be timed on the next `len` bytes, if any.
    #[inline]
    pub fn next_runner(&self, len: usize) -> Option<Runner> {
        if len < self.shortest_len || len < LONG_LEN && self.has_result() {
            return None;
        }
        let turn = self.calls.fetch_add(1, Relaxed) / self.calls_in_a_turn;
        let is_timed =
            if turn == 0 { len >= LONG_LEN } else { turn < FIRST_TURNS || turn % TURNS_IN_A_REST < 2 };
        is_timed.then_some(if turn.is_multiple_of(2) { Runner::Usual } else { Runner::Rival })
    }

    pub fn record(&self, runner: Runner, len: usize, time: Duration) {
        let pace = (time.as_nanos() << 16) / len as u128;
        self.best[runner as usize].fetch_min(pace.try_into().unwrap_or(u32::MAX), Relaxed);
        // A clock that is too coarse to see the work gives the rival no lead.
        let [usual, rival] = self.best.each_ref().map(|best| best.load(Relaxed));
        self.rival_leads.store(self.has_result() && 0 < rival && rival < usual, Relaxed);
    }
}

/// One for each kind of work.
pub struct Races {
    one_message: [Race; MEMBERS.len()],
    many_messages: [Race; MEMBERS.len()],
    /// Lanes against taking turns, for each power of two of lanes.
    lanes: [[Race; MAX_LANES.ilog2() as usize]; MEMBERS.len()],
    are_lanes_admitted: [OnceLock<bool>; MEMBERS.len()],
    chunks: Race,
    output: Race,
    /// The test that a rival must pass before it first runs, and its result for two groups and for scalar code.
    is_sound: fn(Cpu) -> bool,
    is_admitted: [OnceLock<bool>; 2],
}

impl Races {
    pub const fn new(is_sound: fn(Cpu) -> bool) -> Self {
        Self {
            one_message: [const { Race::new(SHORTEST_TIMED_LEN, 16) }; _],
            many_messages: [const { Race::new(2 << 10, 16) }; _],
            lanes: [const { [const { Race::new(2 << 10, 4) }; _] }; _],
            are_lanes_admitted: [const { OnceLock::new() }; _],
            chunks: Race::new(16 << 10, 2),
            output: Race::new(16 << 10, 2),
            is_sound,
            is_admitted: [const { OnceLock::new() }; _],
        }
    }

    pub fn admits(&self, rival: Cpu) -> bool {
        *self.is_admitted[usize::from(rival == Cpu::PORTABLE)].get_or_init(|| (self.is_sound)(rival))
    }

    pub fn admits_lanes(&self, member: Member, are_sound: impl FnOnce() -> bool) -> bool {
        *self.are_lanes_admitted[member as usize].get_or_init(are_sound)
    }

    /// For two lanes or more.
    pub fn of_lanes(&self, member: Member, lanes: usize) -> &Race {
        &self.lanes[member as usize][lanes.ilog2() as usize - 1]
    }

    #[inline]
    pub fn of(&self, work: Work) -> &Race {
        match work {
            Work::OneMessage(member) => &self.one_message[member as usize],
            Work::ManyMessages(member) => &self.many_messages[member as usize],
            Work::Chunks => &self.chunks,
            Work::Output => &self.output,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes the calls, with a clock that gives the nanoseconds of each. Returns how many the rival ran.
    fn run(race: &Race, calls: u32, len: usize, clock: impl Fn(Runner, u32) -> u64) -> usize {
        let runs = (0..calls).map(|call| {
            let runner = race.next_runner(len);
            runner.inspect(|&runner| race.record(runner, len, Duration::from_nanos(clock(runner, call))));
            runner.unwrap_or(race.leader())
        });
        runs.filter(|&runner| runner == Runner::Rival).count()
    }

    #[test]
    fn the_faster_kernel_wins_though_most_of_its_calls_are_interrupted() {
        for faster in [Runner::Usual, Runner::Rival] {
            let (race, interrupt) = (Race::new(256, 16), |call: u32| u64::from(call % 7) * 50_000);
            run(
                &race,
                144,
                1024,
                |runner, call| if runner == faster { 1000 + interrupt(call) } else { 1100 },
            );
            assert_eq!(race.leader(), faster);
            let expected = if faster == Runner::Rival { 9000 } else { 0 };
            assert_eq!(run(&race, 9000, 1024, |_, _| unreachable!("the race is over")), expected);
        }
    }

    #[test]
    fn short_work_is_never_timed_and_a_blind_clock_changes_nothing() {
        for (calls, len) in [(16, 1024), (9000, 255)] {
            assert_eq!(run(&Race::new(256, 16), calls, len, |_, _| unreachable!("it is too short")), 0);
        }
        let race = Race::new(256, 16);
        run(&race, 999, 1024, |runner, _| if runner == Runner::Usual { 15_000_000 } else { 0 });
        assert_eq!(race.leader(), Runner::Usual);
    }

    #[test]
    fn lanes_lead_only_when_enough_of_them_are_in_use() {
        let race = Race::new(256, 4);
        assert_eq!(race.leader_when_filled(16, 16), None);
        run(&race, 36, 1024, |runner, _| [1000, 1500][runner as usize]);
        assert_eq!(
            [10, 11].map(|used| race.leader_when_filled(used, 16)),
            [Some(Runner::Rival), Some(Runner::Usual)]
        );
    }

    #[test]
    fn long_work_corrects_a_result_from_a_busy_spell_at_little_cost() {
        let race = Race::new(256, 2);
        assert!(run(&race, 2560, LONG_LEN, |runner, _| [9000, 9100][runner as usize]) < 30);
        assert!(run(&race, 2560, LONG_LEN, |runner, _| [8000, 6000][runner as usize]) > 2500);
    }
}
