//! The compression functions of SHA-256 and SHA-512.

mod constants;
#[cfg(target_arch = "x86_64")]
mod one_message;
mod rounds;

use ::sha2::block_api::{compress256, compress512};

use self::constants::Sha2Word;
use super::backend::Backend;
use super::together::{Iterated, Message};
use super::word_lanes::{Wordwise, compress_lanes};
use super::work::Member;
#[cfg(target_arch = "x86_64")]
use crate::simd::{Cpu, ShaInstructions};
use crate::simd::{WordTask, Words};

#[derive(Clone, Copy, PartialEq)]
pub struct Chain<W>(pub [W; 8]);

impl<W: Sha2Word> Wordwise<8> for Chain<W> {
    type Word = W;

    fn words(&mut self) -> &mut [W; 8] {
        &mut self.0
    }

    #[inline(always)]
    fn compress_block<X: Words<Word = W>>(isa: X::Isa, chain: [X; 8], block: [X; 16]) -> [X; 8] {
        rounds::compress(isa, chain, block)
    }
}

struct InLanes<'m, 'a, W>(&'m mut [Message<'a, Chain<W>>], usize);

impl<W: Sha2Word> WordTask<W> for InLanes<'_, '_, W> {
    #[inline(always)]
    fn run<X: Words<Word = W>>(self, isa: X::Isa) {
        compress_lanes::<_, X, 8>(isa, self.0, self.1);
    }
}

/// A back end that is asked for by name has them only if its name is `sha`.
#[cfg(target_arch = "x86_64")]
fn sha_instructions(backend: Backend) -> Option<ShaInstructions> {
    ShaInstructions::detect().filter(|_| backend.races.is_some() || backend.cpu().is_for_sha_instructions())
}

impl Iterated for Chain<u32> {
    type Word = u32;
    const MEMBER: Member = Member::Sha256;

    fn compress(&mut self, _backend: Backend, blocks: &[u8]) {
        #[cfg(target_arch = "x86_64")]
        if sha_instructions(_backend).is_none() {
            return _backend.cpu().run_on_words(one_message::OneMessage { chain: &mut self.0, blocks });
        }
        compress256(&mut self.0, blocks.as_chunks().0);
    }

    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        #[cfg(target_arch = "x86_64")]
        if backend.cpu().is_for_sha_instructions() {
            return Self::compress_in_turn(backend, messages, len);
        }
        backend.cpu().run_on_words(InLanes(messages, len));
    }

    #[cfg(target_arch = "x86_64")]
    fn compress_in_turn(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        for pair in messages.chunks_mut(2) {
            match (pair, sha_instructions(backend)) {
                ([first, second], Some(sha)) => sha.compress_two(
                    [&mut first.chain.0, &mut second.chain.0],
                    [&first.blocks[..len], &second.blocks[..len]],
                    &constants::SHORT_CUBE_ROOTS,
                ),
                (pair, _) => pair.iter_mut().for_each(|one| one.chain.compress(backend, &one.blocks[..len])),
            }
        }
    }
}

impl Iterated for Chain<u64> {
    type Word = u64;
    const MEMBER: Member = Member::Sha512;

    fn compress(&mut self, _backend: Backend, blocks: &[u8]) {
        // A block or two would leave the lanes of the schedule empty.
        #[cfg(target_arch = "x86_64")]
        if _backend.cpu() != Cpu::PORTABLE && blocks.len() > 256 {
            return _backend.cpu().run_on_words(one_message::OneMessage { chain: &mut self.0, blocks });
        }
        compress512(&mut self.0, blocks.as_chunks().0);
    }

    fn compress_in_lanes(backend: Backend, messages: &mut [Message<'_, Self>], len: usize) {
        backend.cpu().run_on_words(InLanes(messages, len));
    }
}
