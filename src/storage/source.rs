//! An open input, and how it stood when it was opened.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use super::error::ReadError;
use super::medium::Medium;
use super::salvage::is_bad_sector;
use super::scan::{Scan, Stretch};
use super::uncached::{CachedUntilBad, Uncached};
use crate::sys::{Blocking, Change, Kind, Stat, Traffic};

/// Reading more than this may take long enough for a mount's cached attributes to go stale.
const QUICKLY_READ_LEN: u64 = 256 << 10;

pub struct Source {
    file: File,
    stat: Stat,
    /// Where reading starts. Standard input may be part of the way into its file.
    start: u64,
    /// Reading ends here at the latest.
    end: u64,
    position: u64,
    /// This process writes to it too, so it is expected to change.
    is_output: bool,
    traffic: Traffic,
    /// Without one, reads go straight to the system.
    scan: Option<Scan>,
    /// The same file, for the reads that are put off.
    shared: Option<Arc<File>>,
}

/// A read that another thread can do. It fills the buffer from so many bytes into its range, or fails.
pub type LaterRead = Box<dyn FnMut(u64, &mut [u8]) -> io::Result<()> + Send + Sync>;

pub trait ReadLater {
    /// Passes over the next `len` bytes and returns their read, if it need not be done in order.
    fn read_later(&mut self, len: usize) -> Option<LaterRead>;
}

impl ReadLater for io::Empty {
    fn read_later(&mut self, _: usize) -> Option<LaterRead> {
        None
    }
}

impl<R: ReadLater> ReadLater for &mut R {
    fn read_later(&mut self, len: usize) -> Option<LaterRead> {
        R::read_later(self, len)
    }
}

impl Source {
    pub fn new(mut file: File) -> io::Result<Self> {
        let mut stat = Stat::of(&file)?;
        if stat.len > QUICKLY_READ_LEN {
            stat = Stat::fresh(&file)?;
        }
        // Some files in /proc are regular, and yet refuse to seek.
        let start = if stat.is_seekable() { file.stream_position().unwrap_or(0) } else { 0 };
        Ok(Self {
            file,
            stat,
            start,
            end: u64::MAX,
            position: start,
            is_output: false,
            traffic: Traffic::default(),
            scan: None,
            shared: None,
        })
    }

    pub(super) fn mark_as_output(&mut self) {
        self.is_output = true;
    }

    /// From now on, reads suit the device and skip holes. The file must not be written through this.
    pub(super) fn start_scan(&mut self, bypasses_cache: bool, is_one_of_many: bool) -> io::Result<()> {
        let Self { file, stat, .. } = self;
        if stat.is_seekable() && (bypasses_cache || stat.len > QUICKLY_READ_LEN || stat.has_holes()) {
            // Dozens of files on a share are read at once.
            let longest_read = if is_one_of_many || Medium::known(stat) == Some(Medium::Remote) {
                QUICKLY_READ_LEN
            } else {
                u64::MAX
            };
            let uncached = bypasses_cache.then(|| Uncached::new(file, stat, longest_read)).transpose()?;
            self.scan = Some(Scan::new(file, stat, self.end, uncached));
        }
        Ok(())
    }

    /// From now on the source is only this range of itself. A stream's must start at 0.
    pub fn narrow(&mut self, range: Range<u64>) -> io::Result<()> {
        self.end = self.start.saturating_add(range.end);
        self.start += range.start;
        if let Some(scan) = &mut self.scan {
            scan.end = self.end;
        }
        if range.start == 0 { Ok(()) } else { self.restart() }
    }

    /// Prepares the start of `wanted` for threads to read at once, by a mapping if that is allowed
    /// and suits. `None` if the file should only be read from front to back.
    pub fn prepare(&mut self, wanted: Range<u64>, unit: u64, may_map: bool) -> Option<Stretch> {
        let scan = self.scan.as_mut().filter(|scan| !scan.is_uncached())?;
        Some(scan.prepare(&self.file, &self.stat, wanted, unit, may_map && !scan.is_sparse()))
    }

    /// At most the first `len` bytes. Reading then starts again.
    pub fn peek(&mut self, len: u64) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        self.by_ref().take(len).read_to_end(&mut start)?;
        self.restart()?;
        Ok(start)
    }

    /// Whether some of it has proved not to be cached, on a device that may have a head to move.
    pub fn may_need_seeks(&self) -> bool {
        self.scan.as_ref().is_some_and(Scan::may_need_seeks)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn stat(&self) -> &Stat {
        &self.stat
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    /// The bytes from the start to the end, going by the size. A stream has none to go by.
    pub fn likely_len(&self) -> Option<u64> {
        self.stat.is_seekable().then(|| self.stat.len.min(self.end).saturating_sub(self.start))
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
        if let Some(scan) = &mut self.scan {
            scan.forget(&self.file, &self.stat)?;
        }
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
    /// After a bad sector it goes round the cache, so that the next read can get the bytes beside it.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.read_as_planned(buffer);
        if read.as_ref().is_err_and(is_bad_sector) && !self.scan.as_ref().is_some_and(Scan::is_uncached) {
            let _ = self.start_scan(true, true);
        }
        read
    }
}

impl Source {
    fn read_as_planned(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Windows would say "Incorrect function".
        if cfg!(windows) && self.stat.kind == Kind::Folder {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let room = self.end.saturating_sub(self.position).min(buffer.len() as u64);
        let buffer = &mut buffer[..room as usize];
        let Some(scan) = &mut self.scan else {
            let len = if buffer.is_empty() { 0 } else { Blocking(&self.file).read(buffer)? };
            self.position += len as u64;
            self.traffic.count(&self.file, len);
            return Ok(len);
        };
        let len = scan.read(&self.file, &self.stat, self.position, buffer)?;
        self.position += len as u64;
        let is_at_end = len == 0 && !buffer.is_empty();
        // A device's size is no guess, so it has shrunk, even if it grows back.
        if is_at_end && self.stat.kind == Kind::BlockDevice && self.position < self.stat.len {
            return Err(ReadError::Changed.into());
        }
        // Whoever shares standard input with us goes on from here, even if we stop before its end.
        let _ = self.file.seek(SeekFrom::Start(self.position));
        Ok(len)
    }
}

impl ReadLater for Source {
    fn read_later(&mut self, len: usize) -> Option<LaterRead> {
        let (offset, end) = (self.position, self.position + len as u64);
        if self.stat.kind != Kind::File
            || !self.scan.as_mut()?.is_at_hand(&self.file, &self.stat, offset..end)
        {
            return None;
        }
        let file = self.shared.clone().or_else(|| self.file.try_clone().ok().map(Arc::new))?;
        self.shared = Some(file.clone());
        self.seek(SeekFrom::Start(end)).ok()?;
        let mut reader = CachedUntilBad::default();
        Some(Box::new(move |skipped, buffer| {
            let is_whole = reader.fill_at(&file, offset + skipped, buffer)? == buffer.len();
            if is_whole { Ok(()) } else { Err(ReadError::Changed.into()) }
        }))
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let from = |base: u64, distance| base.checked_add_signed(distance).ok_or(io::ErrorKind::InvalidInput);
        let to = match (to, &self.scan) {
            // Some streams accept a seek and do nothing.
            _ if !self.stat.is_seekable() => return Err(io::ErrorKind::NotSeekable.into()),
            // Disks on macOS, and files in /proc, cannot seek from their end.
            (SeekFrom::End(distance), _) => SeekFrom::Start(from(Stat::of(&self.file)?.len, distance)?),
            (SeekFrom::Current(distance), Some(_)) => SeekFrom::Start(from(self.position, distance)?),
            _ => to,
        };
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
