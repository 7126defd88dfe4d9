//! An open input, and how it stood when it was opened.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::error::ReadError;
use crate::sys::{Blocking, Change, Kind, Stat, Traffic};

/// Reading more than this may take long enough for a mount's cached attributes to go stale.
const QUICKLY_READ_LEN: u64 = 256 << 10;

#[derive(Debug)]
pub struct Source {
    file: File,
    stat: Stat,
    /// Where reading starts. Standard input may be part of the way into its file.
    start: u64,
    /// This process writes to it too, so it is expected to change.
    is_output: bool,
    traffic: Traffic,
}

impl Source {
    pub fn new(mut file: File) -> io::Result<Self> {
        let mut stat = Stat::of(&file)?;
        if stat.len > QUICKLY_READ_LEN {
            stat = Stat::fresh(&file)?;
        }
        // Some files in /proc are regular, and yet refuse to seek.
        let start = if stat.is_seekable() { file.stream_position().unwrap_or(0) } else { 0 };
        Ok(Self { file, stat, start, is_output: false, traffic: Traffic::default() })
    }

    pub(super) fn mark_as_output(&mut self) {
        self.is_output = true;
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn into_file(self) -> File {
        self.file
    }

    pub fn stat(&self) -> &Stat {
        &self.stat
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    /// The bytes from the start to the end, going by the size. A stream has none to go by.
    pub fn likely_len(&self) -> Option<u64> {
        self.stat.is_seekable().then(|| self.stat.len.saturating_sub(self.start))
    }

    fn look_again(&self) -> io::Result<Stat> {
        if self.stat.len > QUICKLY_READ_LEN { Stat::fresh(&self.file) } else { Stat::of(&self.file) }
    }

    pub fn change(&self) -> io::Result<Change> {
        if self.is_output || !self.stat.is_seekable() {
            return Ok(Change::None);
        }
        Ok(self.look_again()?.change_since(&self.stat))
    }

    /// Fails if what was read may be content that the file never held at one time.
    pub fn expect_unchanged(&self) -> Result<(), ReadError> {
        if self.change()? == Change::None { Ok(()) } else { Err(ReadError::Changed) }
    }

    pub fn restart(&mut self) -> io::Result<()> {
        self.seek(SeekFrom::Start(self.start)).map(drop)
    }

    /// Goes back to the start, and takes the file as it stands now for the one that was opened.
    pub fn start_afresh(&mut self) -> io::Result<()> {
        self.stat = self.look_again()?;
        self.restart()
    }
}

/// Runs `read`, and fails if the source changed meanwhile. Where only its status did, which is
/// harmless or else a write in disguise, it is read again, once.
pub fn read_consistently<S: AsMut<Source>, T>(
    holder: &mut S,
    mut read: impl FnMut(&mut S) -> io::Result<T>,
) -> Result<T, ReadError> {
    let mut result = read(holder);
    let source = holder.as_mut();
    match source.change()? {
        Change::None => {}
        Change::Content => return Err(ReadError::Changed),
        Change::Status => {
            source.start_afresh()?;
            result = read(holder);
            holder.as_mut().expect_unchanged()?;
        }
    }
    Ok(result?)
}

impl AsMut<Self> for Source {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = Blocking(&self.file).read(buffer)?;
        self.traffic.count(&self.file, len);
        // A device's size is no guess, so it has shrunk, even if it grows back.
        if self.stat.kind == Kind::BlockDevice
            && len == 0
            && !buffer.is_empty()
            && self.file.stream_position()? < self.stat.len
        {
            return Err(ReadError::Changed.into());
        }
        Ok(len)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            // Some streams accept a seek and do nothing.
            _ if !self.stat.is_seekable() => Err(io::ErrorKind::NotSeekable.into()),
            // Disks on macOS, and files in /proc, cannot seek from their end.
            SeekFrom::End(distance) => {
                self.file.seek(SeekFrom::Start(Stat::of(&self.file)?.len.saturating_add_signed(distance)))
            }
            _ => self.file.seek(to),
        }
    }
}
