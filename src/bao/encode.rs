//! Building a tree.

use std::io::{self, Read, Seek, Write};

use super::layout::{Kind, MAX_CONTENT_LEN, Subtree};
use super::levels::{Context, Levels};
use super::options::Options;
use super::pipeline::{Job, Pipeline};
use super::plan::{BATCH_LEN, Plan, Step};
use super::source::Cursor;
use crate::hashes::blake3::Hash;
use crate::kernel::blake3::Cv;
use crate::storage::LaterRead;
use crate::sys::Buffer;

/// Writes the tree of content that is `len` bytes long, and returns its hash.
///
/// A parent comes before the content that it depends on, so the output must be able to seek.
pub fn encode(
    content: impl Read,
    len: u64,
    output: impl Write + Seek,
    kind: Kind,
    options: &Options,
) -> io::Result<Hash> {
    encode_from(Cursor::new(content), len, output, kind, options)
}

pub(crate) fn encode_from(
    mut content: Cursor<impl Read>,
    len: u64,
    output: impl Write + Seek,
    kind: Kind,
    options: &Options,
) -> io::Result<Hash> {
    let (context, mut output) = (Context::new(options, kind), Cursor::seekable(output));
    let mut plan = Plan::new(checked(len)?, options.group, std::iter::once(0..len));
    let (mut pipeline, mut builder) = (Pipeline::new(context, &options.threads), Builder::new(context));
    while let Some(piece) = pipeline.advance(|spares| Piece::read(plan.next(), &mut content, spares))? {
        builder.add(piece, &mut output)?;
    }
    if content.read_at(len, &mut [0])? != 0 {
        return Err(changed_length());
    }
    builder.finish(len, &mut output)
}

/// Like [`encode`], for content of unknown length. Where the nodes go is known only at the end,
/// so they wait in `scratch`, which grows about as large as the output.
pub fn encode_stream(
    content: impl Read,
    scratch: impl Read + Write + Seek,
    output: impl Write + Seek,
    kind: Kind,
    options: &Options,
) -> io::Result<Hash> {
    let (mut content, mut scratch, mut output) =
        (Cursor::new(content), Cursor::seekable(scratch), Cursor::seekable(output));
    let (context, batch_len) = (Context::new(options, kind), BATCH_LEN.max(options.group.bytes()));
    let (mut len, mut has_ended) = (0, false);
    let mut read_batch = |spares: &mut Vec<Piece>| {
        if has_ended {
            return Ok(None);
        }
        let mut piece = spares.pop().unwrap_or_default();
        piece.content.resize(batch_len as usize);
        let read = content.read_at(len, &mut piece.content)?;
        piece.content.resize(read);
        piece.step = Step::Batch(Subtree { start: len, len: read as u64, parents_before: 0 });
        (len, has_ended) = (len + read as u64, (read as u64) < batch_len);
        Ok((read != 0 || len == 0).then_some(piece))
    };
    let (mut pipeline, mut offset) = (Pipeline::new(context, &options.threads), 0);
    while let Some(piece) = pipeline.advance(&mut read_batch)? {
        for part in [piece.values.as_flattened(), &piece.encoded] {
            scratch.write_at(offset, part)?;
            offset += part.len() as u64;
        }
    }

    let (mut builder, mut piece, mut offset) = (Builder::new(context), Piece::default(), 0);
    for step in Plan::new(checked(len)?, options.group, std::iter::once(0..len)) {
        piece.step = step;
        if let Step::Batch(subtree) = step {
            piece.encoded.resize(subtree.encoded_len(options.group, kind) as usize, 0);
            for part in [piece.values.as_flattened_mut(), &mut piece.encoded] {
                if scratch.read_at(offset, part)? < part.len() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                offset += part.len() as u64;
            }
        }
        builder.add(&piece, &mut output)?;
    }
    builder.finish(len, &mut output)
}

pub(super) fn checked(len: u64) -> io::Result<u64> {
    if len <= MAX_CONTENT_LEN { Ok(len) } else { Err(io::ErrorKind::FileTooLarge.into()) }
}

fn changed_length() -> io::Error {
    crate::storage::ChangeError::Length.into()
}

/// A step of the plan and, for a batch, its part of the encoding.
#[derive(Default)]
pub(super) struct Piece {
    pub step: Step,
    content: Buffer,
    later_read: Option<LaterRead>,
    levels: Levels,
    encoded: Vec<u8>,
    /// The batch's chaining value, and the hash that it has if it turns out to be the root.
    values: [Cv; 2],
}

impl Piece {
    pub fn read(
        step: Option<Step>,
        content: &mut Cursor<impl Read>,
        spares: &mut Vec<Self>,
    ) -> io::Result<Option<Self>> {
        let Some(step @ Step::Batch(subtree)) = step else {
            return Ok(step.map(|step| Self { step, ..Self::default() }));
        };
        let mut piece = Self { step, ..spares.pop().unwrap_or_default() };
        piece.content.resize(subtree.len as usize);
        if content.read_now_or_later(subtree.start, &mut piece.content, &mut piece.later_read)?
            < piece.content.len()
        {
            return Err(changed_length());
        }
        Ok(Some(piece))
    }
}

impl Job for Piece {
    fn weight(&self) -> u64 {
        self.content.len() as u64
    }

    fn run(&mut self, context: &Context) -> io::Result<()> {
        let Self { step: Step::Batch(batch), content, later_read, levels, encoded, values } = self else {
            return Ok(());
        };
        if let Some(mut read) = later_read.take() {
            read(0, content)?;
        }
        levels.compute(context, batch.start, content);
        if batch.len != 0 {
            values[0] = *levels.cv(*batch);
        }
        if batch.start == 0 {
            values[1] = levels.root_hash(context, content);
        }
        encoded.clear();
        for node in batch.nodes(context.group) {
            if let Some([left, right]) = node.children(context.group) {
                encoded.extend_from_slice(levels.cv(left));
                encoded.extend_from_slice(levels.cv(right));
            } else if context.kind == Kind::Combined {
                encoded.extend_from_slice(&content[node.range_in(*batch)]);
            }
        }
        Ok(())
    }
}

/// Writes batches in their places, and each parent above them once its children are known.
pub(super) struct Builder {
    context: Context,
    /// Parents that wait for a child, and the left one if that has come.
    open: Vec<(Subtree, Option<Cv>)>,
    hash: Cv,
}

impl Builder {
    pub fn new(context: Context) -> Self {
        Self { context, open: Vec::new(), hash: [0; 32] }
    }

    pub fn add(&mut self, piece: &Piece, output: &mut Cursor<impl Write>) -> io::Result<()> {
        match piece.step {
            Step::Parent(parent) => self.open.push((parent, None)),
            Step::Batch(batch) => {
                output.write_at(batch.offset(self.context.kind), &piece.encoded)?;
                self.add_value(piece.values[usize::from(batch.is_root())], output)?;
            }
            Step::Skip(_) => {}
        }
        Ok(())
    }

    /// Takes the value of the next subtree.
    pub fn add_value(&mut self, mut value: Cv, output: &mut Cursor<impl Write>) -> io::Result<()> {
        while let Some((parent, left)) = self.open.pop() {
            let Some(left) = left else {
                self.open.push((parent, Some(value)));
                return Ok(());
            };
            output.write_at(parent.offset(self.context.kind), [left, value].as_flattened())?;
            value = self.context.parent_value(parent, &[left, value]);
        }
        self.hash = value;
        Ok(())
    }

    /// The length goes in last, so that an update cut short still sees the old one.
    pub fn finish(self, len: u64, output: &mut Cursor<impl Write>) -> io::Result<Hash> {
        output.write_at(0, &len.to_le_bytes())?;
        output.flush()?;
        Ok(self.hash.into())
    }
}
