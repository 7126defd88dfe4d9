//! Digests on the output: as lines, as JSON or as bytes, and of any length.

use std::io::{self, Write};

use crate::engine::Sum;
use crate::sumlist::{Encoding, Format};
use crate::{Algorithm, Threads, sys};

use crate::cli::console::Console;

/// Digests up to this length go through the console's buffer.
const SHORT_LEN: usize = 1024;
/// A multiple of the 3 bytes that base64 groups, and of the output that fills all lanes.
const PART_LEN: usize = 96 << 10;
/// The parts that one thread makes between meetings with the other.
const PARTS_PER_TURN: u64 = 8;

#[derive(Clone, Copy)]
pub enum Style {
    Lines(Format),
    Json(Encoding),
    Raw,
}

pub struct Printer<'a> {
    pub console: &'a mut Console,
    pub style: Style,
    pub threads: Threads,
}

/// A JSON object. Fields that are `None` are left out.
#[derive(Default)]
pub struct Record<'a> {
    pub path: &'a [u8],
    pub line: Option<u64>,
    pub algorithm: Option<Algorithm>,
    pub status: Option<&'a str>,
    pub from: Option<&'a [u8]>,
    pub expected: Option<&'a [u8]>,
    pub error: Option<&'a str>,
    pub digest: Option<&'a Sum>,
}

impl Printer<'_> {
    pub fn sum(&mut self, name: &[u8], algorithm: Algorithm, sum: &Sum) -> io::Result<()> {
        match self.style {
            Style::Lines(format) => self.around_digest(
                |out| format.write_before_digest(algorithm, sum.size(), name, out),
                (sum, format.encoding),
                |out| format.write_after_digest(name, out),
            ),
            Style::Json(_) => self.json(&Record {
                path: name,
                algorithm: Some(algorithm),
                digest: Some(sum),
                ..Record::default()
            }),
            Style::Raw => self.console.directly(|out| write_long(sum, None, &self.threads, out)),
        }
    }

    /// Writes the record if the style is JSON.
    pub fn json(&mut self, record: &Record<'_>) -> io::Result<()> {
        let Style::Json(encoding) = self.style else { return Ok(()) };
        let mut fields = Vec::new();
        let mut add = |key: &str, value: serde_json::Value| fields.push(format!("\"{key}\":{value}"));
        for (key, name) in [("path", Some(record.path)), ("from", record.from)] {
            let Some(name) = name else { continue };
            add(key, String::from_utf8_lossy(name).into());
            if std::str::from_utf8(name).is_err() {
                add(&format!("{key}_base64"), text_of(name, Encoding::Base64).into());
            }
        }
        let others = [
            ("line", record.line.map(Into::into)),
            ("algorithm", record.algorithm.map(|algorithm| algorithm.name().into())),
            ("status", record.status.map(Into::into)),
            ("error", record.error.map(Into::into)),
            ("expected", record.expected.map(|digest| text_of(digest, encoding).into())),
        ];
        others.into_iter().for_each(|(key, value)| value.into_iter().for_each(|value| add(key, value)));
        let fields = fields.join(",");
        match record.digest {
            Some(sum) => self.around_digest(
                |out| out.extend(format!("{{{fields},\"digest\":\"").bytes()),
                (sum, encoding),
                |out| out.extend(b"\"}\n"),
            ),
            None => self.console.line(|out| out.extend(format!("{{{fields}}}\n").bytes())),
        }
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
                encoding.append(sum.read_at(0, &mut [0; SHORT_LEN]), out);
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
    if sum.size() > turn_len {
        sys::widen_pipe(sys::stdout());
    }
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
