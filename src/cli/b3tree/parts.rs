//! The commands that hash one file in parts: part and join.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::args::{Join, Part};
use super::named::Named;
use super::session::Session;
use crate::catalog::{Event, ListFile};
use crate::kernel::Backend;
use crate::parts::{self, Misfit, ParseRecordError, PartHasher, Record, check_range};
use crate::sumlist::{Item, Problem, Reader, Syntax};

pub fn part(session: &mut Session<'_>, args: &Part) -> Result<()> {
    let mut input = session.input(&args.input)?;
    session.refuse_overlap(Path::new("-"))?;
    let record = hash_part(session, args, &mut input).context(input.name)?;
    Ok(session.print(record)?)
}

fn hash_part(session: &Session<'_>, args: &Part, input: &mut Named<'_>) -> Result<Record> {
    if let Some((offset, file_len)) = args.offset.zip(args.size) {
        // A wrong size is better found before a terabyte has been read.
        check_range(&(offset..offset.saturating_add(input.trusted_len().unwrap_or(0))), file_len)?;
        input.source.narrow(0..(file_len - offset).saturating_add(1))?;
        return Ok(hash(session, input, offset, file_len)?.finalize()?);
    }
    let Some(file_len) = input.source.likely_len() else {
        bail!("--shard and --range need a file or a disk; for a stream, give --offset and --size");
    };
    let range = match (args.shard, &args.range) {
        (Some((number, count)), _) => parts::shard(number, count, file_len),
        (None, range) => range.as_ref().map(|range| range.start..range.end.min(file_len)),
    };
    let range = range.expect("clap requires one of them, and has checked the shard's number");
    check_range(&range, file_len)?;
    // Asking for one byte past the end shows a size that is a lie.
    input.source.narrow(range.start..range.end + u64::from(range.end == file_len))?;
    let record = hash(session, input, range.start, file_len)?.finalize().ok();
    let record = record.filter(|record| record.range() == range).with_context(|| {
        format!("its content does not have the length that its size gives, {file_len} bytes")
    })?;
    let (seconds, nanoseconds) = input.source.stat().modified;
    Ok(record.with_nanoseconds(i128::from(seconds) * 1_000_000_000 + i128::from(nanoseconds)))
}

/// Hashes all of the input, as the bytes from `start` on.
fn hash(session: &Session<'_>, input: &mut Named<'_>, start: u64, file_len: u64) -> Result<PartHasher> {
    let fresh =
        PartHasher::on_backend(start, file_len, session.options.backend.unwrap_or_else(Backend::best))?;
    session.start_progress(input, u64::MAX);
    let mut done = 0;
    let (hasher, _) = session.file_hasher().absorb(&mut input.source, &|| fresh.clone(), &mut |bytes| {
        done += bytes;
        session.console.borrow_mut().waiting(done);
    })?;
    Ok(hasher)
}

pub fn join(session: &mut Session<'_>, Join { names, ignore_times }: &Join) -> Result<bool> {
    let (mut records, mut is_sound) = (Vec::new(), true);
    let console = session.console;
    let mut report = |message: String| {
        console.borrow_mut().error(message);
        is_sound = false;
    };
    for name in names {
        match session.input(name) {
            Ok(input) => read_records(input, &mut records, &mut report),
            Err(error) => report(format!("{error:#}")),
        }
    }
    session.refuse_overlap(Path::new("-"))?;
    if *ignore_times {
        records = records.into_iter().map(Record::without_time).collect();
    }
    // After a damaged line the others are still joined, as the gap tells which range it had.
    match parts::join(records) {
        Ok(hash) if is_sound => session.print(hash).map(|()| true).map_err(Into::into),
        Ok(_) => Ok(false),
        Err(error) => {
            for misfit in error.misfits() {
                console.borrow_mut().error(misfit);
            }
            if matches!(error.misfits(), [Misfit::OtherTime(_), ..]) {
                console.borrow_mut().warn(
                    "hint: replace those records with new ones; or, if the parts are from copies that only lost their times, use --ignore-times",
                );
            }
            Ok(false)
        }
    }
}

fn read_records(input: Named<'_>, records: &mut Vec<Record>, report: &mut impl FnMut(String)) {
    /// More lines than this that are no records are some other file, which is not read to its end.
    const MOST_STRAYS: usize = 10;
    let (name, mut strays) = (input.name, 0);
    for event in ListFile::new(input.source, Reader::new(Syntax::Names)) {
        let (line, parsed) = match event {
            Event::Item(_, Item::Name(text)) if text.trim_ascii_start().starts_with(b"#") => continue,
            Event::Item(line, Item::Name(text)) => (line, String::from_utf8_lossy(&text).parse()),
            Event::Item(line, Item::Broken(problem)) if problem != Problem::LongLine => {
                return report(format!("{name}:{line}: {problem}"));
            }
            Event::Item(line, _) => (line, Err(ParseRecordError::NoRecord)),
            Event::Failed(error) => return report(format!("{name}: {error}")),
            Event::Stalled => continue,
        };
        match parsed {
            Ok(record) => records.push(record),
            Err(ParseRecordError::NoRecord) if strays == MOST_STRAYS => {
                return report(format!("{name}: too many lines are no records, so the rest is not read"));
            }
            Err(error) => {
                strays += usize::from(error == ParseRecordError::NoRecord);
                report(format!("{name}:{line}: {error}"));
            }
        }
    }
}
