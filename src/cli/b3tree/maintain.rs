//! The commands that look after a file with an outboard: verify, repair and update.

use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};

use super::args::{Repair, Update, Verify};
use super::named::{Named, with_name};
use super::session::{Session, claimed_len_and_size};
use crate::bao::{self, Cursor, Kind, Patient};
use crate::hashes::blake3::Hash;
use crate::storage::output::{OutputFile, Place, remove_drafts};
use crate::sys::{Change, Stat};

pub fn verify(session: &mut Session<'_>, Verify { hash, file }: &Verify) -> Result<bool> {
    let (mut input, mut tree) = (session.input(&file.input)?, session.input(&file.outboard)?);
    session.choose_group(&file.group, Some(&mut tree))?;
    session.refuse_overlap(Path::new("-"))?;
    session.watch(&mut input, u64::MAX);
    let damage = find_damage(session, &mut input, &mut tree, *hash)?;
    Ok(damage.sum_up(&input, "damaged", session))
}

fn find_damage(
    session: &Session<'_>,
    input: &mut Named<'_>,
    tree: &mut Named<'_>,
    hash: Hash,
) -> io::Result<Damage> {
    let (mut damage, mut is_second_read) = (Damage::default(), false);
    input.read_consistently(|input| {
        // What has been printed cannot be taken back, and a tree from a pipe cannot be had again.
        if std::mem::replace(&mut is_second_read, true)
            && (damage.ranges != 0 || tree.source.restart().is_err())
        {
            return Err(input.changed());
        }
        let (content, tree) = (cursor(input), cursor(tree));
        bao::verify_from(content, tree, hash, &session.options, |range| damage.print(range, session))
    })?;
    Ok(damage)
}

fn cursor<'f, 'a>(file: &'f mut Named<'a>) -> Cursor<&'f mut Named<'a>> {
    let (can_seek, mut cursor) = (file.can_seek(), Cursor::shared(file));
    if can_seek {
        cursor.allow_seeking();
    }
    cursor
}

pub fn repair(
    session: &mut Session<'_>,
    Repair { target: Verify { hash, file }, from }: &Repair,
) -> Result<bool> {
    let (mut tree, copy) = (session.input(&file.outboard)?, session.input(from)?);
    let mut target = session.in_place(&file.input)?;
    // It is read as any input is, apart from the handle that writes to it.
    let mut input = session.input(&file.input)?;
    ensure!(input.source.stat().id == target.source.stat().id, input.changed());
    session.choose_group(&file.group, Some(&mut tree))?;
    let purpose = format!("cannot repair {}", input.name);
    let cannot_repair = |error| with_name(&purpose, &error);
    if !tree.is_regular() {
        // The tree is read more than once.
        let mut spool = Named::temporary(None)?;
        let at_hand = input.source.stat().len;
        bao::spool_outboard(&mut tree, &mut spool, *hash, at_hand, &session.options)
            .map_err(cannot_repair)?;
        spool.rewind()?;
        tree = spool;
    }
    session.watch(&mut input, u64::MAX);

    let mut damage = Damage::default();
    let mut patient = Patient { content: target.source.file(), hash: *hash, mended: 0 };
    let repaired =
        patient.repair(&mut input, &mut tree, copy, &session.options, |range| damage.print(range, session));
    let mended = patient.mended;
    target.flush()?;
    session.console.borrow_mut().note(format_args!("{}: mended {mended} bytes", input.name));
    repaired.map_err(cannot_repair)?;

    let change = input.named(input.source.change())?;
    if mended == 0 && change == Change::Content {
        return Err(input.changed().into());
    }
    // Our own writes have moved its times, so only another read can show that no one else wrote.
    if damage.ranges == 0 && (mended != 0 || change != Change::None) {
        input.source.start_afresh().and(tree.source.restart())?;
        damage = find_damage(session, &mut input, &mut tree, *hash)?;
    }
    Ok(damage.sum_up(&input, "still damaged", session))
}

pub fn update(session: &mut Session<'_>, Update { file, ranges }: &Update) -> Result<()> {
    let mut input = session.input(&file.input)?;
    let mut tree = session.in_place(&file.outboard)?;
    ensure!(input.can_seek(), "{} must be a file or a disk, as only parts of it are read", input.name);
    ensure!(tree.is_regular(), "{} must be a regular file", tree.name);
    session.choose_group(&file.group, Some(&mut tree))?;
    session.watch(&mut input, u64::MAX);
    session.expect_whole_tree(&mut tree, Kind::Outboard)?;
    warn_of_idle_ranges(session, &input, claimed_len_and_size(&mut tree)?.map(|(len, _)| len), ranges);
    let everything = 0..u64::MAX;
    let ranges = if ranges.is_empty() { std::slice::from_ref(&everything) } else { ranges };

    Place::of(&file.outboard).iter().flatten().for_each(remove_drafts);
    let (name, mut replacement) = (tree.name.clone(), None);
    let hash = input.read_consistently(|input| {
        let new_tree = || {
            let output = OutputFile::create(&file.outboard).map_err(|error| with_name(&name, &error))?;
            if !output.is_staged() {
                return Err(io::Error::other(format!(
                    "{name}: the tree must be replaced, so give it by its name"
                )));
            }
            Named::writing_to(&name, replacement.insert(output))
        };
        tree.source.restart()?;
        bao::update(input, &mut tree, ranges, new_tree, &session.options).map(|(hash, _)| hash)
    })?;
    // Windows does not replace a file that is open.
    drop(tree);
    if let Some(new_tree) = replacement {
        put_on_disk(new_tree, &file.outboard).map_err(|error| with_name(&name, &error))?;
    }
    Ok(session.print(hash)?)
}

fn put_on_disk(new_tree: OutputFile, path: &Path) -> io::Result<()> {
    new_tree.commit()?;
    Place::of(path)?.map_or(Ok(()), |place| place.folder.sync())
}

fn warn_of_idle_ranges(
    session: &Session<'_>,
    input: &Named<'_>,
    old_len: Option<u64>,
    ranges: &[Range<u64>],
) {
    let (mut console, len) = (session.console.borrow_mut(), input.source.likely_len());
    for Range { start, end } in ranges {
        if start < end && Some(*start) >= len {
            console.warn(format_args!("warning: the range at {start} lies past the end of {}", input.name));
        }
    }
    if len == old_len && !ranges.is_empty() && ranges.iter().all(Range::is_empty) {
        console.warn("warning: the ranges are empty and the length is the same, so nothing was hashed");
    }
}

#[derive(Default)]
struct Damage {
    ranges: u64,
    bytes: u64,
    end: u64,
}

impl Damage {
    fn print(&mut self, Range { start, end }: Range<u64>, session: &Session<'_>) -> io::Result<()> {
        self.ranges += 1;
        self.bytes += end - start;
        self.end = end;
        session.print(format_args!("{start}:{}", end - start))
    }

    /// Returns whether there was none.
    fn sum_up(&self, input: &Named<'_>, what: &str, session: &Session<'_>) -> bool {
        let Self { ranges, bytes, end } = *self;
        if ranges != 0 {
            // The last leaf is what proves the length, and a lone leaf the hash.
            let doubt = match Stat::of(input.source.file()).map_or(0, |stat| stat.len) {
                len if end < len => "",
                _ if bytes == end => "; or else the hash, or the length in the tree, is wrong",
                _ => "; at the end, the length in the tree may be what is wrong",
            };
            let plural = if ranges == 1 { "" } else { "s" };
            session.console.borrow_mut().error(format_args!(
                "{}: the data is {what} in {ranges} range{plural}, {bytes} bytes in all{doubt}",
                input.name
            ));
        }
        ranges == 0
    }
}
