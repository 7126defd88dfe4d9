//! Running work on the kernel that has proved faster for it, and timing both until one has.

use std::time::Instant;

use super::backend::Backend;
use super::race::{Race, Races, Runner};
use super::work::{Member, Work};
use crate::simd::Cpu;

/// How much of one message is timed at once.
const PIECE_LEN: usize = 1 << 10;

impl Backend {
    #[inline]
    pub(super) fn racing(mut self, races: &'static Races) -> Self {
        self.races = Some(races);
        self
    }

    /// Does some work, of which `len` bytes would show a kernel's speed.
    #[inline]
    pub(super) fn run(self, work: Work, len: usize, run: impl FnOnce(Cpu)) {
        match self.next_runner(work, len) {
            Some(turn) => self.time(work, turn, len, run),
            None => run(self.leader(work)),
        }
    }

    /// `compress` takes the next bytes of a message of `len`, at most as many as it is told.
    #[inline]
    pub(super) fn run_one_message(
        self,
        member: Member,
        mut len: usize,
        mut compress: impl FnMut(Cpu, usize),
    ) {
        let work = Work::OneMessage(member);
        while let Some(turn) = self.next_runner(work, len) {
            let piece = len.min(PIECE_LEN);
            self.time(work, turn, piece, |cpu| compress(cpu, piece));
            len -= piece;
        }
        compress(self.leader(work), usize::MAX);
    }

    /// The one whose lanes the work should be ready to fill.
    #[inline]
    pub(super) fn widest(self, work: Work) -> Cpu {
        match self.race(work) {
            Some((race, rival)) if !race.has_result() => rival,
            _ => self.leader(work),
        }
    }

    /// Each kind of work that has been timed, and the back end whose kernel won.
    pub(crate) fn choices(self) -> impl Iterator<Item = (Work, Self)> {
        let messages = [Work::OneMessage, Work::ManyMessages].map(|work| super::race::MEMBERS.map(work));
        let all = messages.into_iter().flatten().chain([Work::Chunks, Work::Output]);
        all.filter(move |&work| self.race(work).is_some_and(|(race, _)| race.has_result()))
            .map(move |work| (work, Self::fixed(self.leader(work))))
    }

    /// With the rival of this back end's own kernel, if it has one.
    #[inline]
    fn race(self, work: Work) -> Option<(&'static Race, Cpu)> {
        let (races, cpu) = (self.races?, self.cpu());
        let rival =
            if let Work::OneMessage(_) = work { cpu.in_ordinary_registers() } else { cpu.in_two_groups() };
        Some((races.of(work), rival?))
    }

    #[inline]
    fn next_runner(self, work: Work, len: usize) -> Option<(&'static Race, Runner)> {
        let (race, _) = self.race(work)?;
        Some((race, race.next_runner(len)?))
    }

    #[inline]
    pub(super) fn leader(self, work: Work) -> Cpu {
        self.race(work)
            .filter(|(race, _)| race.leader() == Runner::Rival)
            .map_or(self.cpu(), |(_, rival)| rival)
    }

    /// A rival that fails its test never runs, and so never leads.
    #[cold]
    #[inline(never)]
    fn time(self, work: Work, (race, runner): (&Race, Runner), len: usize, run: impl FnOnce(Cpu)) {
        let cpu = match self.race(work).filter(|_| runner == Runner::Rival) {
            Some((_, rival)) if self.races.is_some_and(|races| races.admits(rival)) => rival,
            Some(_) => return run(self.cpu()),
            None => self.cpu(),
        };
        let start = Instant::now();
        run(cpu);
        race.record(runner, len, start.elapsed());
    }
}
