//! The commands that write a stream, as `bao`'s do: encode, decode, slice and decode-slice.

use std::io::{self, BufRead, BufReader, Seek, Write};

use anyhow::{Result, anyhow};

use super::args::{Decode, DecodeSlice, Encode, Extent, Slice};
use super::named::Named;
use super::session::Session;
use crate::bao::{self, Cursor, Decoder, Fault, Kind};
use crate::storage::output::{OutputFile, is_stdout};
use crate::sys::Change;

pub fn encode(session: &mut Session<'_>, args: &Encode) -> Result<()> {
    let (path, kind) = match (&args.outboard, &args.output) {
        (Some(tree), _) => (tree, Kind::Outboard),
        (None, output) => (output.as_ref().expect("clap requires one of the two"), Kind::Combined),
    };
    let (mut input, _) = session.input_and_tree(&args.input, None, &args.group)?;
    let (output, mut writer) = session.output(path)?;
    session.watch(&mut input, u64::MAX);

    // Parents are filled in afterwards, which only a file of our own allows.
    let mut spool = (!output.is_staged()).then(|| Named::temporary(None)).transpose()?;
    let target = spool.as_mut().unwrap_or(&mut writer);
    let hash = input.read_consistently(|input| {
        target.rewind()?;
        match input.trusted_len() {
            Some(len) => bao::encode_from(Cursor::shared(input), len, &mut *target, kind, &session.options),
            None => {
                let scratch = Named::temporary(output.folder())?;
                bao::encode_stream(input, scratch, &mut *target, kind, &session.options)
            }
        }
    })?;
    if let Some(mut spool) = spool {
        spool.rewind()?;
        copy(BufReader::with_capacity(256 << 10, spool), &mut writer)?;
    }

    commit(output, &writer)?;
    if !is_stdout(path) {
        session.print(hash)?;
    }
    Ok(())
}

pub fn decode(session: &mut Session<'_>, args: &Decode) -> Result<()> {
    let (mut input, tree) =
        session.input_and_tree(&args.streams.input, args.outboard.as_deref(), &args.streams.group)?;
    let (output, mut writer) = session.output(&args.streams.output)?;
    let extent = Extent { start: args.start.unwrap_or(0), count: args.count.unwrap_or(u64::MAX) };
    session.watch(&mut input, extent.count);
    let knows_group = args.streams.group.size.is_some() || tree.as_ref().is_some_and(Named::is_regular);
    if let Some(tree) = tree {
        let mut decoder = Decoder::outboard(input, tree, args.hash, &session.options).sharing_reads();
        decoder.set_range(extent.range())?;
        release(decoder, &mut writer, knows_group)?;
    } else {
        let mut decoder = Decoder::new(input, args.hash, &session.options).sharing_reads();
        decoder.set_range(extent.range())?;
        release(decoder, &mut writer, knows_group)?;
    }
    commit(output, &writer)
}

pub fn slice(session: &mut Session<'_>, args: &Slice) -> Result<()> {
    let (mut input, mut tree) =
        session.input_and_tree(&args.streams.input, args.outboard.as_deref(), &args.streams.group)?;
    match &mut tree {
        Some(tree) => session.expect_whole_tree(tree, Kind::Outboard)?,
        None => session.expect_whole_tree(&mut input, Kind::Combined)?,
    }
    let (output, mut writer) = session.output(&args.streams.output)?;
    session.watch(&mut input, args.extent.count);
    let (range, options) = (args.extent.range(), &session.options);
    match &mut tree {
        Some(tree) => bao::slice_outboard(&mut input, tree, range, &mut writer, options)?,
        None => bao::slice(&mut input, range, &mut writer, options)?,
    }
    // A write in disguise is left for whoever decodes the slice to find.
    for read in [Some(&input), tree.as_ref()].into_iter().flatten() {
        if read.named(read.source.change())? == Change::Content {
            return Err(read.changed().into());
        }
    }
    commit(output, &writer)
}

pub fn decode_slice(session: &mut Session<'_>, args: &DecodeSlice) -> Result<()> {
    let (mut input, _) = session.input_and_tree(&args.streams.input, None, &args.streams.group)?;
    let (output, mut writer) = session.output(&args.streams.output)?;
    session.watch(&mut input, u64::MAX);
    let decoder = Decoder::slice(input, args.hash, args.extent.range(), &session.options);
    release(decoder, &mut writer, args.streams.group.size.is_some())?;
    commit(output, &writer)
}

/// Copies what verifies. A wrong group size shows as a fault before the first byte.
fn release(mut decoder: impl BufRead, writer: &mut Named<'_>, knows_group: bool) -> Result<()> {
    match decoder.fill_buf() {
        Ok(_) => Ok(copy(decoder, writer)?),
        Err(error) if !knows_group && error.get_ref().is_some_and(|cause| cause.is::<Fault>()) => {
            Err(anyhow!("{error}; if it was encoded with --group, give that flag here too"))
        }
        Err(error) => Err(error.into()),
    }
}

/// Writes straight from the reader's buffer, which `io::copy` would copy once more.
fn copy(mut reader: impl BufRead, writer: &mut impl Write) -> io::Result<()> {
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let len = bytes.len();
        writer.write_all(bytes)?;
        reader.consume(len);
    }
    Ok(())
}

fn commit(output: OutputFile, writer: &Named<'_>) -> Result<()> {
    Ok(writer.named(output.commit())?)
}
