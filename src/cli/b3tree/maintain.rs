//! The commands that look after a file with an outboard: verify, repair and update.

use std::io;
use std::ops::Range;
use std::path::Path;

use crate::bao::{self, Kind};
use crate::sys;
use anyhow::{Result, ensure};

use crate::cli::b3tree::args::{Repair, Update, Verify};
use crate::cli::b3tree::files::{Named, with_name};
use crate::cli::b3tree::session::Session;
use crate::cli::output_file::OutputFile;

pub fn verify(session: &mut Session<'_>, Verify { hash, file }: &Verify) -> Result<bool> {
    let (mut input, mut tree) = (session.input(&file.input)?, session.input(&file.outboard)?);
    session.choose_group(&file.group, Some(&mut tree))?;
    session.refuse_overlap(Path::new("-"))?;
    session.watch(&mut input, u64::MAX);
    let mut damage = Damage::default();
    bao::verify(&mut input, tree, *hash, &session.options, |range| damage.print(range, session))?;
    input.expect_unchanged()?;
    Ok(damage.sum_up(&input, "damaged", session))
}

pub fn repair(
    session: &mut Session<'_>,
    Repair { target: Verify { hash, file }, from }: &Repair,
) -> Result<bool> {
    let (mut tree, copy) = (session.input(&file.outboard)?, session.input(from)?);
    let mut input = session.in_place(&file.input)?;
    session.choose_group(&file.group, Some(&mut tree))?;
    if !tree.is_regular() || io::Seek::stream_position(&mut tree)? != 0 {
        // The tree is read more than once, from its file's start.
        let mut spool = Named::temporary(None)?;
        io::copy(&mut tree, &mut spool)?;
        tree = spool;
    }
    session.watch(&mut input, u64::MAX);
    let (mut damage, progress) = (Damage::default(), |bytes| session.console.borrow_mut().waiting(bytes));
    let repaired = bao::repair(&input.file, &tree.file, copy, *hash, &session.options, progress, |range| {
        damage.print(range, session)
    });
    input.named(input.file.sync_data())?;
    repaired.map_err(|error| with_name(&format!("cannot repair {}", input.name), &error))?;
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
    let len = input.remaining().unwrap_or(u64::MAX);
    for Range { start, .. } in ranges.iter().filter(|range| range.start >= len && !range.is_empty()) {
        session
            .console
            .borrow_mut()
            .warn(format_args!("warning: the range at {start} lies past the end of {}", input.name));
    }

    let (name, mut replacement) = (tree.name.clone(), None);
    let new_tree = || {
        let output = OutputFile::create(&file.outboard).map_err(|error| with_name(&name, &error))?;
        Ok(Named::new(&name, replacement.insert(output).file().clone()))
    };
    let (hash, _) = bao::update(&mut input, &mut tree, ranges, new_tree, &session.options)?;
    input.expect_unchanged()?;
    let confirmed = sys::process::confirm_writes(&tree.file);
    // Windows does not replace a file that is open.
    drop(tree);
    replacement.map_or(confirmed, |output| output.commit("")).map_err(|error| with_name(&name, &error))?;
    Ok(session.print(hash)?)
}

#[derive(Default)]
struct Damage {
    ranges: u64,
    bytes: u64,
    end: u64,
}

impl Damage {
    fn print(&mut self, Range { start, end }: Range<u64>, session: &Session<'_>) -> io::Result<()> {
        (self.ranges, self.bytes) = (self.ranges + 1, self.bytes + (end - start));
        self.end = end;
        session.print(format_args!("{start}:{}", end - start))
    }

    /// Returns whether there was none.
    fn sum_up(&self, input: &Named<'_>, what: &str, session: &Session<'_>) -> bool {
        let Self { ranges, bytes, end } = *self;
        if ranges != 0 {
            // The last leaf is what proves the length, and a lone leaf the hash.
            let doubt = match input.file.metadata().map_or(0, |metadata| metadata.len()) {
                len if end < len => "",
                _ if bytes == end => "; or else the hash, or the length in the tree, is wrong",
                _ => "; at the end, the length in the tree may be what is wrong",
            };
            let plural = if ranges == 1 { "" } else { "s" };
            session.console.borrow_mut().warn(format_args!(
                "{}: the data is {what} in {ranges} range{plural}, {bytes} bytes in all{doubt}",
                input.name
            ));
        }
        ranges == 0
    }
}
