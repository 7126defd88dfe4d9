//! Many messages of a hash that cannot split one: a lane for each, where that is faster than taking turns.
//!
//! Lanes take as long however few of them are in use. So the two ways are timed on the real input, and
//! their times tell from how many messages on the lanes win.

use std::time::Instant;

use super::backend::Backend;
use super::race::{Races, Runner};
use super::work::Member;
use crate::simd::{Cpu, MAX_LANES, Word};

/// How much of each message is timed at once.
const TIMED_LEN: usize = 1 << 10;

/// The state of a hash that takes one block after another.
pub trait Iterated: Copy + PartialEq {
    type Word: Word;
    const MEMBER: Member;

    /// How many messages can have a lane at once.
    fn lanes(cpu: Cpu) -> usize {
        cpu.group_lanes::<Self::Word>()[0]
    }

    /// Compresses whole blocks of one message.
    fn compress(&mut self, backend: Backend, blocks: &[u8]);

    /// Compresses the first `len` bytes of each message's blocks, and leaves `blocks` as it is.
    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize);

    /// The same, by the fastest code for one message.
    fn compress_in_turn(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        for message in messages {
            message.chain.compress(backend, &message.blocks[..len]);
        }
    }
}

/// Whole blocks that are still to be compressed.
pub struct Message<'a, F> {
    pub chain: &'a mut F,
    pub blocks: &'a [u8],
    pub backend: Backend,
}

impl<F: Iterated> Message<'_, F> {
    #[inline]
    pub fn compress(self) {
        if !self.blocks.is_empty() {
            self.chain.compress(self.backend, self.blocks);
        }
    }
}

/// Compresses all of every message, on the first one's back end. A lane is refilled as its message ends.
pub fn compress_together<F: Iterated>(mut waiting: Vec<Message<'_, F>>) {
    let Some(backend) = waiting.first().map(|message| message.backend) else { return };
    // The longest start first, so that the lanes stay full for as long as they can.
    waiting.retain(|message| !message.blocks.is_empty());
    waiting.sort_unstable_by_key(|message| message.blocks.len());
    let lanes = F::lanes(backend.cpu());
    let mut active = Vec::with_capacity(lanes);
    loop {
        active.extend(waiting.drain(waiting.len().saturating_sub(lanes - active.len())..));
        let Some(len) = active.iter().map(|message| message.blocks.len()).min() else { return };
        match backend.races {
            _ if active.len() == 1 => active.drain(..).for_each(Message::compress),
            Some(races) => advance_by_race(backend, races, &mut active, len),
            None => advance(backend, likely_faster::<F>(backend, active.len()), &mut active, len),
        }
        active.retain(|message| !message.blocks.is_empty());
    }
}

fn likely_faster<F: Iterated>(backend: Backend, messages: usize) -> Runner {
    if 3 * messages > F::lanes(backend.cpu()) { Runner::Usual } else { Runner::Rival }
}

/// The usual kernel is the lanes, and its rival takes the messages in turn.
fn advance<F: Iterated>(backend: Backend, runner: Runner, messages: &mut [Message<'_, F>], len: usize) {
    match runner {
        Runner::Usual => F::compress_in_lanes(backend, messages, len),
        Runner::Rival => F::compress_in_turn(backend, messages, len),
    }
    for message in messages {
        message.blocks = &message.blocks[len..];
    }
}

fn advance_by_race<F: Iterated>(
    backend: Backend,
    races: &Races,
    messages: &mut [Message<'_, F>],
    mut len: usize,
) {
    if !races.admits_lanes(F::MEMBER, || agrees_with_one_message(backend, *messages[0].chain)) {
        for message in messages {
            message.chain.compress(backend, std::mem::take(&mut message.blocks));
        }
        return;
    }
    // Rows have a power of two of lanes, so all counts that round up to one take as long in them.
    let (count, lanes) = (messages.len(), messages.len().next_power_of_two());
    let race = races.of_lanes(F::MEMBER, lanes);
    while let Some(runner) = race.next_runner(count * len) {
        let (piece, start) = (len.min(TIMED_LEN), Instant::now());
        advance(backend, runner, messages, piece);
        race.record(runner, piece * if runner == Runner::Usual { lanes } else { count }, start.elapsed());
        len -= piece;
    }
    if len != 0 {
        let faster = race.leader_when_filled(count, lanes);
        advance(backend, faster.unwrap_or_else(|| likely_faster::<F>(backend, count)), messages, len);
    }
}

/// The test that both ways must pass before either first runs. Every lane has its own input.
#[cold]
pub(super) fn agrees_with_one_message<F: Iterated>(backend: Backend, start: F) -> bool {
    let (lanes, len) = (F::lanes(backend.cpu()), 2 * F::Word::BLOCK);
    let input: Vec<u8> = (0..lanes + len).map(|index| (index * index / 3) as u8).collect();
    let mut expected = [start; MAX_LANES];
    for (lane, chain) in expected[..lanes].iter_mut().enumerate() {
        chain.compress(backend, &input[lane..][..len]);
    }
    let agrees = |count: usize, runner| {
        let mut chains = [start; MAX_LANES];
        let message = |(lane, chain)| Message { chain, blocks: &input[lane..], backend };
        advance(
            backend,
            runner,
            &mut Vec::from_iter(chains[..count].iter_mut().enumerate().map(message)),
            len,
        );
        chains[..count] == expected[..count]
    };
    agrees(lanes, Runner::Usual)
        && agrees(lanes.div_ceil(2), Runner::Usual)
        && agrees(lanes.min(3), Runner::Rival)
}
