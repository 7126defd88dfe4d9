//! A lane for each of many messages in BLAKE2 or BLAKE.

use arrayvec::ArrayVec;

use super::backend::Backend;
use super::blake::{self, BlakeWord};
use super::blake2::{self, Blake2Word};
use super::chain::{MAX_BLOCK, halves};
use super::lanes::{MOST_LANES, run_jobs};
use super::round::Rounds;
use super::together::{Iterated, Message};
use super::work::Member;
use crate::simd::{Cpu, Rows, Task};

impl<W: Blake2Word> Iterated for blake2::Chain<W> {
    type Word = W;
    const MEMBER: Member = blake2::Position::<W>::MEMBER;

    fn lanes(cpu: Cpu) -> usize {
        cpu.group_lanes::<W>()[1].min(MOST_LANES)
    }

    fn compress(&mut self, backend: Backend, blocks: &[u8]) {
        Self::compress(self, backend, blocks);
    }

    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        let mut jobs: ArrayVec<_, MOST_LANES> =
            messages.iter().map(|message| message.chain.job(&message.blocks[..len], false)).collect();
        run_jobs(backend, &mut jobs, W::BLOCK);
        for (message, job) in messages.iter_mut().zip(&jobs) {
            *message.chain = Self::of(job);
        }
    }
}

impl<W: BlakeWord> Iterated for blake::Chain<W> {
    type Word = W;
    const MEMBER: Member = <Self as Rounds>::MEMBER;

    fn compress(&mut self, backend: Backend, blocks: &[u8]) {
        Self::compress(self, backend, blocks);
    }

    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        backend.cpu().run_wide(InLanes { messages, len });
    }
}

struct InLanes<'m, 'a, W> {
    messages: &'m mut [Message<'a, blake::Chain<W>>],
    len: usize,
}

impl<W: BlakeWord> Task<W> for InLanes<'_, '_, W> {
    #[inline(always)]
    fn run<R: Rows<Word = W>>(self, isa: R::Isa) {
        let Self { messages, len } = self;
        assert!(messages.len() <= R::LANES && R::LANES > 1, "each of several messages has a lane");
        // Spare lanes repeat the last one's work.
        let lane = |index: usize| &messages[index.min(messages.len() - 1)];
        let half = |index, half: usize| halves(lane(index).chain.words)[half];
        let mut rows = [R::gather(isa, |i| half(i, 0)), R::gather(isa, |i| half(i, 1))];
        let (salt, mut swapped) = (R::gather(isa, |i| lane(i).chain.salt), [[0; MAX_BLOCK]; MOST_LANES]);
        for start in (0..len).step_by(W::BLOCK) {
            for (message, swapped) in messages.iter().zip(&mut swapped) {
                blake::swap_words::<W>(&message.blocks[start..], swapped);
            }
            let counter = R::gather(isa, |i| blake::counter_row(lane(i).chain.counter + 8 * start as u128));
            rows = blake::compress_block(isa, rows, salt, counter, &R::load_block(isa, |i| &swapped[i]));
        }
        for (half, rows) in rows.into_iter().enumerate() {
            rows.scatter(|index, words| {
                if let Some(message) = messages.get_mut(index) {
                    message.chain.words.as_chunks_mut().0[half] = words;
                }
            });
        }
        for message in messages {
            message.chain.counter += 8 * len as u128;
        }
    }
}
