//! Damaged copies, read side by side, once. The draft gets what most of them have in each block, and what the
//! others have there is put aside for a search.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::search::{Versions, search};
use super::stretches::Stretches;
use crate::engine::OnBytes;
use crate::hashes::blake3::{Hasher, Mode, OutputReader};
use crate::storage::{SECTOR_LEN, Source, salvage};
use crate::sys::{Buffer, ReadAt, fill};

const WINDOW_LEN: usize = 256 << 10;
/// About ten seconds' worth. Sixteen stretches of two versions take a sixty-fourth of it.
const MOST_TRIES: u64 = 1 << 22;
/// So many take no time to speak of.
const QUICK_TRIES: u64 = 1 << 16;

pub struct Blend<'a> {
    draft: &'a File,
    /// For each copy, the windows in which it has something else than the draft, and where those are in `aside`.
    dissents: Vec<Vec<(Range<u64>, u64)>>,
    aside: &'a File,
    stretches: Stretches,
    /// The first byte that no copy could give.
    pub lost: Option<u64>,
}

/// One copy, at the window that is being compared.
struct Reading<'a> {
    source: &'a mut Source,
    len: u64,
    buffer: Buffer,
    filled: usize,
    unreadable: Vec<Range<usize>>,
    /// Where the part began that it now lacks, or has only zeros in.
    lacking_since: u64,
    dissents: bool,
}

impl<'a> Reading<'a> {
    fn new(source: &'a mut Source) -> Self {
        let (len, buffer) = (source.stat().len, Buffer::new(WINDOW_LEN));
        Self {
            source,
            len,
            buffer,
            filled: 0,
            unreadable: Vec::new(),
            lacking_since: u64::MAX,
            dissents: false,
        }
    }

    fn read_window(&mut self, start: u64) -> io::Result<()> {
        let room = &mut self.buffer[..self.len.saturating_sub(start).min(WINDOW_LEN as u64) as usize];
        self.filled = salvage(start, room, &mut self.unreadable, |offset, part| {
            self.source.seek(SeekFrom::Start(offset)).and_then(|_| fill(&mut *self.source, part))
        })?;
        self.dissents = false;
        Ok(())
    }

    fn has(&self, block: &Range<usize>) -> bool {
        block.end <= self.filled && !self.unreadable.iter().any(|bad| bad.contains(&block.start))
    }
}

impl<'a> Blend<'a> {
    /// `out` writes the draft, which gets the length of the longest copy. In a tie, the earlier copy wins.
    pub fn of(
        copies: &mut [Source],
        draft: &'a File,
        mut out: impl Write,
        aside: &'a File,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Self> {
        let mut readings: Vec<_> = copies.iter_mut().map(Reading::new).collect();
        let mut blend = Self {
            draft,
            dissents: vec![Vec::new(); readings.len()],
            aside,
            stretches: Stretches::default(),
            lost: None,
        };
        let (longest, mut voted) =
            (readings.iter().map(|reading| reading.len).max().unwrap_or(0), Buffer::new(WINDOW_LEN));
        for start in (0..longest).step_by(WINDOW_LEN) {
            let voted = &mut voted[..(longest - start).min(WINDOW_LEN as u64) as usize];
            readings.iter_mut().try_for_each(|reading| reading.read_window(start))?;
            let mut from = 0;
            while from < voted.len() {
                // A block ends where a copy does, so each has all of it or none.
                let ends = readings.iter().map(|reading| reading.filled).filter(|&end| end > from);
                let block =
                    from..ends.fold(voted.len().min((from + 1).next_multiple_of(SECTOR_LEN)), usize::min);
                from = block.end;
                blend.vote(&mut readings, start, block.clone(), &mut voted[block]);
            }
            out.write_all(voted)?;
            blend.put_aside(&readings, start..start + voted.len() as u64)?;
            on_bytes(voted.len() as u64);
        }
        Ok(blend)
    }

    /// A copy that lacks the block has no vote, and is given the result.
    fn vote(&mut self, readings: &mut [Reading<'_>], window: u64, block: Range<usize>, voted: &mut [u8]) {
        let start = window + block.start as u64;
        let versions: Vec<_> = readings
            .iter()
            .filter(|reading| reading.has(&block))
            .map(|reading| &reading.buffer[block.clone()])
            .collect();
        let is_unanimous = versions.windows(2).all(|pair| pair[0] == pair[1]);
        let votes = |version: &&&[u8]| {
            if is_unanimous { 1 } else { versions.iter().filter(|other| other == version).count() }
        };
        match versions.iter().rev().max_by_key(votes) {
            Some(winner) => voted.copy_from_slice(winner),
            None => {
                voted.fill(0);
                self.lost.get_or_insert(start);
            }
        }
        let lacking_since = |readings: &[Reading<'_>]| {
            readings.iter().map(|reading| reading.lacking_since).min().unwrap_or(u64::MAX)
        };
        let before = lacking_since(readings);
        for reading in readings.iter_mut() {
            let has_it = reading.has(&block);
            let own = &mut reading.buffer[block.clone()];
            let is_lacking = !has_it || own.iter().all(|&byte| byte == 0);
            reading.lacking_since = if is_lacking { reading.lacking_since.min(start) } else { u64::MAX };
            if has_it {
                reading.dissents |= !is_unanimous && own != voted;
            } else {
                own.copy_from_slice(voted);
            }
        }
        if is_unanimous || self.stretches.are_too_many {
            return;
        }
        // The gap before the first difference lies mostly in the blocks before this.
        let after = lacking_since(readings);
        let mut since = before.min(after);
        for (index, byte) in block.zip(&*voted) {
            if readings.iter().any(|reading| reading.buffer[index] != *byte) {
                self.stretches.add(window + index as u64, std::mem::replace(&mut since, after));
            }
        }
    }

    fn put_aside(&mut self, readings: &[Reading<'_>], window: Range<u64>) -> io::Result<()> {
        for (reading, dissents) in readings.iter().zip(&mut self.dissents) {
            if reading.dissents && !self.stretches.are_too_many {
                dissents.push((window.clone(), self.aside.stream_position()?));
                self.aside.write_all(&reading.buffer[..(window.end - window.start) as usize])?;
            }
        }
        Ok(())
    }

    /// Looks for the first `len` bytes that are right, and makes the draft those. `None` if there are too many
    /// combinations to try.
    pub fn search(
        &self,
        mode: &Mode,
        len: u64,
        is_right: impl Fn(OutputReader) -> bool,
    ) -> io::Result<Option<bool>> {
        if self.stretches.are_too_many {
            return Ok(None);
        }
        // Most damage lies far apart, and then the fewest stretches do, in the fewest tries.
        let (mut finest, mut coarsest) = (self.stretches.clone(), self.stretches.clone());
        while coarsest.join_nearest() {}
        let coarse = self.choices(&coarsest, len)?;
        if coarse.tries() > MOST_TRIES {
            return Ok(None);
        }
        if coarse.settle(mode, len, &is_right)? {
            return Ok(Some(true));
        }
        // The finest cut that can be afforded has every combination of the others, but a quick one goes first.
        let (mut cuts, mut budget) = (Vec::new(), MOST_TRIES);
        while finest.within(len).count() > coarse.stretches.len() {
            let cut = self.choices(&finest, len)?;
            let tries = cut.tries();
            if tries <= budget {
                cuts.push(cut);
                budget = QUICK_TRIES;
            }
            if tries <= QUICK_TRIES {
                break;
            }
            finest.join_nearest();
        }
        for cut in cuts.iter().rev() {
            if cut.settle(mode, len, &is_right)? {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    fn choices(&self, stretches: &Stretches, len: u64) -> io::Result<Choices<'_>> {
        let mut choices = Choices { blend: self, stretches: Vec::new() };
        for range in stretches.within(len) {
            let (mut copies, mut seen) = (Vec::new(), Vec::new());
            for copy in 0..self.dissents.len() {
                let mut hasher = Hasher::new();
                self.each_piece(copy, &range, |_, piece| hasher.write_all(piece))?;
                if !seen.contains(&hasher.finalize()) {
                    seen.push(hasher.finalize());
                    copies.push(copy);
                }
            }
            choices.stretches.push((range, copies));
        }
        Ok(choices)
    }

    fn each_piece(
        &self,
        copy: usize,
        range: &Range<u64>,
        mut take: impl FnMut(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut buffer = vec![0; (range.end - range.start).min(WINDOW_LEN as u64) as usize];
        for start in range.clone().step_by(WINDOW_LEN) {
            let piece = &mut buffer[..(range.end - start).min(WINDOW_LEN as u64) as usize];
            ReadAt { file: self.draft, offset: start }.read_exact(piece)?;
            self.overlay(copy, start, piece).and_then(|()| take(start, piece))?;
        }
        Ok(())
    }

    /// Makes the draft's bytes from `offset` on into those of a copy.
    fn overlay(&self, copy: usize, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let (dissents, end) = (&self.dissents[copy], offset + bytes.len() as u64);
        let first = dissents.partition_point(|(window, _)| window.end <= offset);
        for (window, place) in dissents[first..].iter().take_while(|(window, _)| window.start < end) {
            let (from, to) = (window.start.max(offset), window.end.min(end));
            let room = &mut bytes[(from - offset) as usize..(to - offset) as usize];
            ReadAt { file: self.aside, offset: place + from - window.start }.read_exact(room)?;
        }
        Ok(())
    }
}

/// Stretches, each with one copy for each of its versions.
struct Choices<'a> {
    blend: &'a Blend<'a>,
    stretches: Vec<(Range<u64>, Vec<usize>)>,
}

impl Choices<'_> {
    fn tries(&self) -> u64 {
        self.stretches.iter().fold(1, |tries, (_, copies)| tries.saturating_mul(copies.len() as u64))
    }

    fn settle(&self, mode: &Mode, len: u64, is_right: impl Fn(OutputReader) -> bool) -> io::Result<bool> {
        let counted: Vec<_> =
            self.stretches.iter().map(|(range, copies)| (range.clone(), copies.len())).collect();
        let Some(choice) = search(mode, len, &counted, self, is_right)? else { return Ok(false) };
        for ((range, copies), version) in self.stretches.iter().zip(choice) {
            self.blend.each_piece(copies[version], range, |start, piece| {
                write_at(self.blend.draft, start, piece)
            })?;
        }
        Ok(true)
    }
}

impl Versions for Choices<'_> {
    fn read(&self, offset: u64, buffer: &mut [u8], version: Option<(usize, usize)>) -> io::Result<()> {
        ReadAt { file: self.blend.draft, offset }.read_exact(buffer)?;
        let Some((stretch, version)) = version else { return Ok(()) };
        let (range, copies) = &self.stretches[stretch];
        let (from, to) = (range.start.max(offset), range.end.min(offset + buffer.len() as u64));
        self.blend.overlay(
            copies[version],
            from,
            &mut buffer[(from - offset) as usize..(to - offset) as usize],
        )
    }
}

fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes))
}
