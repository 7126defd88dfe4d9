//! The commands that `bao` has too: hash, encode, decode, slice and decode-slice.

use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::PathBuf;

use crate::Algorithm;
use crate::bao::{self, Decoder, Kind};
use crate::engine::{self, Engine, Function, Input, Recipe};
use crate::sumlist::Encoding;
use crate::sys;
use anyhow::Result;

use crate::cli::b3tree::args::{Decode, DecodeSlice, Encode, Extent, Slice};
use crate::cli::b3tree::files::Named;
use crate::cli::b3tree::session::Session;
use crate::cli::output_file::OutputFile;
use crate::cli::progress::{Progress, Totals};

/// Files that lie about their size are small, so below this the size is not relied on.
const TRUSTED_SIZE: u64 = 64 << 10;

pub fn hash(session: &mut Session<'_>, mut inputs: Vec<PathBuf>) -> Result<bool> {
    if inputs.is_empty() {
        inputs.push("-".into());
    }
    let (mut recipe, mut options) = (Recipe::default(), engine::Options::default());
    recipe.backend = session.options.backend;
    (options.threads, options.mmap) = (session.options.threads.clone(), true);

    let (function, mut engine) =
        (Function::new(Algorithm::Blake3, 32, &recipe)?, Engine::<(), ()>::new(options));
    engine.mark_output(sys::stdout());

    let (mut console, names, mut success) = (session.console.borrow_mut(), inputs.clone(), true);
    console.progress = Progress::start(session.progress, move || Totals::of(names));
    for input in &inputs {
        match engine.hash(&function, &Input::operand(input), &mut |bytes| console.waiting(bytes)) {
            Ok(sum) => console.line(|out| {
                Encoding::Hex.append(sum.read_at(0, &mut [0; 32]), out);
                if inputs.len() > 1 {
                    out.extend([b"  ", &sys::path_to_bytes(input)[..]].concat());
                }
                out.push(b'\n');
            })?,
            Err(error) => {
                success = false;
                console.warn(format_args!("{}: {error}", input.display()));
            }
        }
        console.progress.count_file();
        console.flush()?;
    }
    Ok(success)
}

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
    let hash = match input.remaining().filter(|&len| len > TRUSTED_SIZE) {
        Some(len) => bao::encode(&mut input, len, target, kind, &session.options),
        None => {
            bao::encode_stream(&mut input, Named::temporary(output.folder())?, target, kind, &session.options)
        }
    };
    input.expect_unchanged()?;
    let hash = hash?;
    if let Some(mut spool) = spool {
        spool.rewind()?;
        copy(BufReader::with_capacity(256 << 10, spool), &mut writer)?;
    }

    commit(output, &writer)?;
    if !OutputFile::is_stdout(path) {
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
    if let Some(tree) = tree {
        let mut decoder = Decoder::outboard(input, tree, args.hash, &session.options);
        decoder.set_range(extent.range())?;
        copy(decoder, &mut writer)?;
    } else {
        let mut decoder = Decoder::new(input, args.hash, &session.options);
        decoder.set_range(extent.range())?;
        copy(decoder, &mut writer)?;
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
    match tree {
        Some(tree) => bao::slice_outboard(input, tree, args.extent.range(), &mut writer, &session.options)?,
        None => bao::slice(input, args.extent.range(), &mut writer, &session.options)?,
    }
    commit(output, &writer)
}

pub fn decode_slice(session: &mut Session<'_>, args: &DecodeSlice) -> Result<()> {
    let (mut input, _) = session.input_and_tree(&args.streams.input, None, &args.streams.group)?;
    let (output, mut writer) = session.output(&args.streams.output)?;
    session.watch(&mut input, u64::MAX);
    copy(Decoder::slice(input, args.hash, args.extent.range(), &session.options), &mut writer)?;
    commit(output, &writer)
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
    Ok(writer.named(output.commit(""))?)
}
