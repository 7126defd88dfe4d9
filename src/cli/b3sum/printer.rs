//! Digests on the output: as lines, as JSON or as bytes, and of any length.

use std::io::{self, Write};

use super::json::Record;
use crate::cli::console::Console;
use crate::function::{Algorithm, Sum};
use crate::sumlist::{Encoding, Format};
use crate::threads::Threads;

/// Digests up to this length go through the console's buffer.
const SHORT_LEN: usize = 1024;
/// A multiple of the 3 bytes that base64 groups, and of the output that fills all lanes.
const PART_LEN: usize = 96 << 10;
/// The parts that one thread makes between meetings with the other.
const PARTS_PER_TURN: u64 = 16;

#[derive(Clone, Copy)]
pub enum Style {
    Lines(Format),
    Json(Encoding),
    Raw,
}

impl Style {
    pub fn encoding(self) -> Encoding {
        match self {
            Self::Lines(Format { encoding, .. }) | Self::Json(encoding) => encoding,
            Self::Raw => Encoding::Hex,
        }
    }
}

pub struct Printer<'a> {
    pub console: &'a mut Console,
    pub style: Style,
    pub threads: Threads,
}

impl Printer<'_> {
    pub fn sum(&mut self, name: &[u8], algorithm: Algorithm, sum: &Sum) -> io::Result<()> {
        match self.style {
            Style::Lines(format) => self.around_digest(
                |out| format.write_before_digest(algorithm, sum.size(), name, out),
                (sum, format.encoding),
                |out| format.write_after_digest(name, out),
            ),
            Style::Json(_) => {
                self.json(Record { algorithm: Some(algorithm.name()), ..Record::about(name) }, Some(sum))
            }
            Style::Raw => self.console.directly(|out| write_long(sum, None, &self.threads, out)),
        }
    }

    /// Writes the record if the style is JSON.
    pub fn json(&mut self, record: Record, digest: Option<&Sum>) -> io::Result<()> {
        let Style::Json(encoding) = self.style else { return Ok(()) };
        let mut object = self.console.shown_json(serde_json::to_string(&record)?);
        let Some(sum) = digest else { return self.console.line(|out| out.extend((object + "\n").bytes())) };
        // A digest may be too long to hold, so it is written into the open object.
        object.pop();
        object += ",\"digest\":\"";
        self.around_digest(|out| out.extend(object.bytes()), (sum, encoding), |out| out.extend(b"\"}\n"))
    }

    fn around_digest(
        &mut self,
        before: impl FnOnce(&mut Vec<u8>),
        (sum, encoding): (&Sum, Encoding),
        after: impl FnOnce(&mut Vec<u8>),
    ) -> io::Result<()> {
        if sum.size() <= SHORT_LEN as u64 {
            return self.console.line(|out| {
                before(out);
                encoding.append(sum.as_bytes(), out);
                after(out);
            });
        }
        let (mut start, mut end) = (Vec::new(), Vec::new());
        before(&mut start);
        after(&mut end);
        let (name, line_end) = end.split_at(end.len() - 1);
        let (start, end) = (self.console.shown(&start), [&self.console.shown(name), line_end].concat());
        self.console.directly(|out| {
            out.write_all(&start)?;
            write_long(sum, Some(encoding), &self.threads, out)?;
            out.write_all(&end)
        })
    }
}

pub fn text_of(bytes: &[u8], encoding: Encoding) -> String {
    let mut text = Vec::new();
    encoding.append(bytes, &mut text);
    text.into_iter().map(char::from).collect()
}

/// Writes a digest in turns: while this thread makes and writes one stretch, another makes the next.
fn write_long(
    sum: &Sum,
    encoding: Option<Encoding>,
    threads: &Threads,
    out: &mut dyn Write,
) -> io::Result<()> {
    let turn_len = PARTS_PER_TURN * PART_LEN as u64;
    let [mut own, mut ahead, mut ready] =
        [(); 3].map(|()| Stretch { sum, encoding, bytes: Vec::new(), text: Vec::new() });
    let mut offset = 0;
    while sum.size() - offset >= 2 * turn_len {
        let here = || {
            out.write_all(ready.made())?;
            (0..PARTS_PER_TURN)
                .try_for_each(|part| out.write_all(own.make(offset + part * PART_LEN as u64, PART_LEN)))
        };
        threads.join(here, || _ = ahead.make(offset + turn_len, turn_len as usize)).0?;
        std::mem::swap(&mut ahead, &mut ready);
        offset += 2 * turn_len;
    }
    out.write_all(ready.made())?;
    out.write_all(own.make(offset, (sum.size() - offset) as usize))
}

/// Buffers for a stretch of a long digest.
struct Stretch<'a> {
    sum: &'a Sum,
    encoding: Option<Encoding>,
    bytes: Vec<u8>,
    text: Vec<u8>,
}

impl Stretch<'_> {
    fn make(&mut self, offset: u64, len: usize) -> &[u8] {
        self.bytes.resize(len, 0);
        self.sum.read_at(offset, &mut self.bytes);
        if let Some(encoding) = self.encoding {
            self.text.clear();
            encoding.append(&self.bytes, &mut self.text);
        }
        self.made()
    }

    fn made(&self) -> &[u8] {
        if self.encoding.is_some() { &self.text } else { &self.bytes }
    }
}
