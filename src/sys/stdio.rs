//! The standard handles as plain files: unbuffered, and with no error swallowed.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::OnceLock;

macro_rules! standard_handle {
    ($name:ident) => {
        pub fn $name() -> &'static File {
            static FILE: OnceLock<File> = OnceLock::new();
            // SAFETY: a static is never dropped, so this only ever borrows the handle.
            FILE.get_or_init(|| unsafe {
                #[cfg(unix)]
                return std::os::fd::FromRawFd::from_raw_fd(std::os::fd::AsRawFd::as_raw_fd(&io::$name()));
                #[cfg(windows)]
                return std::os::windows::io::FromRawHandle::from_raw_handle(
                    std::os::windows::io::AsRawHandle::as_raw_handle(&io::$name()),
                );
            })
        }
    };
}

standard_handle!(stdin);
standard_handle!(stdout);
standard_handle!(stderr);

/// Reads or writes a file that someone else may have made non-blocking.
#[derive(Debug, Clone, Copy)]
pub struct Blocking<'a>(pub &'a File);

#[derive(Clone, Copy)]
enum Direction {
    In,
    Out,
}

impl Blocking<'_> {
    fn retry(
        self,
        direction: Direction,
        mut call: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match call(self.0) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => _ = wait(self.0, direction, 1000),
                result => return result,
            }
        }
    }
}

impl Read for Blocking<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(Direction::In, |mut file| file.read(buffer))
    }
}

impl Write for Blocking<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A Windows console takes UTF-16, which the standard library's handle provides.
        if cfg!(windows) && io::IsTerminal::is_terminal(self.0) {
            let text = String::from_utf8_lossy(bytes);
            if std::ptr::eq(self.0, stdout()) {
                return io::stdout()
                    .write_all(text.as_bytes())
                    .and(io::stdout().flush())
                    .map(|()| bytes.len());
            } else if std::ptr::eq(self.0, stderr()) {
                return io::stderr().write_all(text.as_bytes()).map(|()| bytes.len());
            }
        }
        self.retry(Direction::Out, |mut file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a read would return within a few milliseconds. Where that cannot be told, it is false.
pub fn has_input_soon(file: &File) -> bool {
    wait(file, Direction::In, 5)
}

#[cfg(unix)]
fn wait(file: &File, direction: Direction, milliseconds: u16) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};
    let flags = match direction {
        Direction::In => PollFlags::IN,
        Direction::Out => PollFlags::OUT,
    };
    let timeout = std::time::Duration::from_millis(milliseconds.into()).try_into().ok();
    poll(&mut [PollFd::new(file, flags)], timeout.as_ref()) == Ok(1)
}

#[cfg(windows)]
fn wait(file: &File, _: Direction, _: u16) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}
