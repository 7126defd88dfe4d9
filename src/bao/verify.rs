//! Finding all the damage in a file, and mending it from another copy.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::checker::Checker;
use super::decode::Decoder;
use super::fault::Fault;
use super::layout::Group;
use super::options::Options;
use super::source::{Bookmark, Cursor, Source};
use crate::hashes::blake3::Hash;
use crate::storage::{CachedUntilBad, is_bad_sector};
use crate::sys::ReadAt;

/// Succeeds only if all of `content` has the hash, by its outboard `tree`. It stops at the first
/// damage, with an error that holds the [`Fault`].
///
/// ```
/// use b3sum::bao::{self, Kind, Options};
///
/// let (mut content, mut tree, options) = (vec![7; 5000], std::io::Cursor::new(Vec::new()), Options::default());
/// let hash = bao::encode(&content[..], 5000, &mut tree, Kind::Outboard, &options)?;
/// bao::ensure_intact(&content[..], &tree.get_ref()[..], hash, &options)?;
/// content[3000] = 8;
/// assert!(bao::ensure_intact(&content[..], &tree.get_ref()[..], hash, &options).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn ensure_intact(content: impl Read, tree: impl Read, hash: Hash, options: &Options) -> io::Result<()> {
    let mut decoder = Decoder::outboard(content, tree, hash, options);
    while let len @ 1.. = decoder.fill_buf()?.len() {
        decoder.consume(len);
    }
    Ok(())
}

/// Reports every damaged range of `content` in one pass: in order, merged, and as whole leaves.
/// A missing or surplus tail is such a range. **Damaged content also gives `Ok`**: it has the hash
/// only if no range was reported as well. For a plain yes or no, use [`ensure_intact`].
///
/// Where the tree is at fault, the content under that part cannot be checked. The rest still is,
/// and then the error says how much was not.
pub fn verify(
    content: impl Read,
    tree: impl Read,
    hash: Hash,
    options: &Options,
    damaged: impl FnMut(Range<u64>) -> io::Result<()>,
) -> io::Result<()> {
    verify_from(Cursor::new(content), Cursor::new(tree), hash, options, damaged)
}

pub(crate) fn verify_from(
    content: Cursor<impl Read>,
    tree: Cursor<impl Read>,
    hash: Hash,
    options: &Options,
    damaged: impl FnMut(Range<u64>) -> io::Result<()>,
) -> io::Result<()> {
    let mut checker = past_damage(content, tree, hash, options);
    let (mut ranges, mut tree_fault) = (Merger { pending: 0..0, report: damaged }, None);
    let (mut places, mut len, mut first_unchecked) = (0, 0, None);
    checker.start(0..u64::MAX)?;
    while let Some(checked) = checker.advance()? {
        for (range, fault) in &checked.faults {
            if is_of_content(fault) && !range.is_empty() {
                ranges.add(range.clone())?;
                continue;
            }
            (places, len) = (places + 1, len + (range.end - range.start));
            let offset = *first_unchecked.get_or_insert(range.start);
            tree_fault = Some(if places == 1 { *fault } else { Fault::TreeInPlaces { places, offset, len } });
        }
    }
    // Under a faulty tree, the length may be false.
    if let (None, len, Some(content)) = (tree_fault, checker.claimed_len()?, &mut checker.source.content) {
        ranges.add(len..len + content.count_from(len)?)?;
    }
    ranges.flush()?;
    tree_fault.map_or_else(|| checker.expect_tree_to_end(), |fault| Err(fault.into()))
}

fn past_damage<T: Read, C: Read>(
    content: Cursor<C>,
    tree: Cursor<T>,
    hash: Hash,
    options: &Options,
) -> Checker<T, C> {
    Checker::new(
        Source { tree, content: Some(content), is_slice: false, passes_bad_sectors: true },
        hash,
        options,
    )
}

fn is_of_content(fault: &Fault) -> bool {
    matches!(
        fault,
        Fault::Data { .. } | Fault::LastLeaf { .. } | Fault::DataCutShort { .. } | Fault::OnlyLeaf
    )
}

/// Whether the first `len` bytes are at least half wrong, and no leaf is right but those of one repeated byte,
/// which unrelated files share. It stops at the first other leaf that is right.
fn is_another_file(mut checker: Checker<impl Read, impl Read>, len: u64, group: Group) -> io::Result<bool> {
    let (mut right, mut wrong) = (0, 0);
    checker.start(0..len)?;
    while let Some(checked) = checker.advance()? {
        let of_content = checked.faults.iter().filter(|(_, fault)| is_of_content(fault));
        wrong += of_content.map(|(range, _)| range.end - range.start).sum::<u64>();
        let start = checked.subtree.start;
        for range in checked.sound_ranges() {
            right += range.end - range.start;
            let mut leaves = checked.content[(range.start - start) as usize..(range.end - start) as usize]
                .chunks(group.bytes() as usize);
            if leaves.any(|leaf| leaf.iter().any(|&byte| byte != leaf[0])) {
                return Ok(false);
            }
        }
    }
    Ok(wrong != 0 && wrong >= right)
}

/// Overwrites the damaged leaves of `content` with those of `copy` that verify, and reports what is
/// still damaged as [`verify`] does. It reads only those ranges of the copy, and never truncates. A bad
/// sector is only more damage. Content that is not empty, and of which no leaf verifies but some of one repeated byte, is refused as
/// [`Fault::AnotherFile`], unless it is a single leaf of the right length.
///
/// `progress` is told how far the search has come. The caller should sync the file afterwards.
pub fn repair(
    content: &File,
    tree: &File,
    copy: impl Read + Seek,
    hash: Hash,
    options: &Options,
    progress: impl FnMut(u64),
    still_damaged: impl FnMut(Range<u64>) -> io::Result<()>,
) -> io::Result<()> {
    let search = Watched::new(content, progress);
    Patient { content, hash, mended: 0 }.repair(
        search,
        Watched::new(tree, drop),
        copy,
        options,
        still_damaged,
    )
}

/// A file that is being repaired.
pub(crate) struct Patient<'a> {
    pub content: &'a File,
    pub hash: Hash,
    /// The bytes written so far.
    pub mended: u64,
}

impl Patient<'_> {
    /// See [`repair`]. `search` reads the content from its start.
    pub fn repair(
        &mut self,
        mut search: impl Read + Seek,
        mut tree: impl Read + Seek,
        copy: impl Read + Seek,
        options: &Options,
        still_damaged: impl FnMut(Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        let Self { content, hash, .. } = *self;
        let (offset, tree) = (tree.stream_position()?, RefCell::new(tree));
        let tree_from_start = || Bookmark { stream: &tree, offset };
        let mut copy =
            past_damage(Cursor::seekable(copy), Cursor::seekable(tree_from_start()), hash, options);
        let (len, mut ranges) = (copy.claimed_len()?, Merger { pending: 0..0, report: still_damaged });
        // Mending a missing tail makes the file longer, which the search must not take for its own.
        let old_len = ReadAt { file: content, offset: 0 }.seek(SeekFrom::End(0))?;
        if old_len != 0 && !(old_len == len && len <= options.group.bytes()) {
            let own = past_damage(
                Cursor::seekable(&mut search),
                Cursor::seekable(tree_from_start()),
                hash,
                options,
            );
            if is_another_file(own, old_len, options.group)? {
                return Err(Fault::AnotherFile.into());
            }
            search.rewind()?;
        }
        let (search, tree) = (Cursor::seekable(search.take(old_len)), Cursor::seekable(tree_from_start()));
        let searched = verify_from(search, tree, hash, options, |damaged| {
            if damaged.start < len {
                copy.start(damaged.clone())?;
                self.mend(&mut copy, &mut ranges)?;
            }
            ranges.add(damaged.start.max(len)..damaged.end)
        });
        ranges.flush().and(searched)
    }

    fn mend(
        &mut self,
        copy: &mut Checker<impl Read, impl Read>,
        still_damaged: &mut Merger<impl FnMut(Range<u64>) -> io::Result<()>>,
    ) -> io::Result<()> {
        while let Some(checked) = copy.advance()? {
            let Range { start, end } = checked.subtree.range();
            let mut good_from = start;
            for bad in checked.faults.iter().map(|(range, _)| range.clone()).chain(std::iter::once(end..end))
            {
                if good_from < bad.start {
                    let good = &checked.content[(good_from - start) as usize..(bad.start - start) as usize];
                    self.content.seek(SeekFrom::Start(good_from))?;
                    match self.content.write_all(good) {
                        Ok(()) => self.mended += bad.start - good_from,
                        Err(error) if is_bad_sector(&error) => still_damaged.add(good_from..bad.start)?,
                        Err(error) => return Err(error),
                    }
                }
                good_from = bad.end;
                still_damaged.add(bad)?;
            }
        }
        Ok(())
    }
}

/// Joins ranges that touch.
struct Merger<F> {
    pending: Range<u64>,
    report: F,
}

impl<F: FnMut(Range<u64>) -> io::Result<()>> Merger<F> {
    fn add(&mut self, range: Range<u64>) -> io::Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        if range.start != self.pending.end {
            self.flush()?;
            self.pending.start = range.start;
        }
        self.pending.end = range.end;
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        let range = std::mem::take(&mut self.pending);
        if range.is_empty() { Ok(()) } else { (self.report)(range) }
    }
}

/// Reads a file without moving its own position, and tells how far it has come.
struct Watched<'a, F> {
    place: ReadAt<'a>,
    reader: CachedUntilBad,
    progress: F,
}

impl<'a, F: FnMut(u64)> Watched<'a, F> {
    fn new(file: &'a File, progress: F) -> Self {
        Self { place: ReadAt { file, offset: 0 }, reader: CachedUntilBad::default(), progress }
    }
}

impl<F: FnMut(u64)> Read for Watched<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.progress)(self.place.offset);
        let len = self.reader.read_at(self.place.file, self.place.offset, buffer)?;
        self.place.offset += len as u64;
        Ok(len)
    }
}

impl<F> Seek for Watched<'_, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.place.seek(to)
    }
}
