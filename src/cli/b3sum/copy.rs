//! The copy of an input that `--tee` and `--passthrough` make. No one sees it before it is delivered.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::failure::usage;
use super::list_output::refuse_known_inputs;
use super::settings::Settings;
use crate::cli::console::Console;
use crate::storage::output::{OutputFile, is_stdout};
use crate::sys::{self, Blocking, Kind, ReadAt, Stat};

pub enum Copy {
    /// Written as it comes, to a file that has no name yet or to one that needs no verifying first.
    Straight { name: String, output: OutputFile },
    /// Held in an unlinked file until it has verified. Without an output, it is for stdout.
    Held { spool: File, output: Option<(String, OutputFile)> },
}

impl Copy {
    pub fn to_stdout() -> Result<Self> {
        Ok(Self::Held { spool: spool()?, output: None })
    }

    pub fn to_file(settings: &Settings, path: &Path, is_verified: bool) -> Result<Self> {
        // A terminal, or /dev/null, loses nothing by getting both.
        if is_stdout(path) && Stat::of(sys::stdout()).is_ok_and(|stat| stat.kind != Kind::Other) {
            return Err(usage("--tee cannot share stdout with the result; use --expect and --passthrough"));
        }
        refuse_known_inputs(settings, path, settings.directory.as_deref())?;
        let name = settings.dialect.quote(path);
        let output = OutputFile::create(path).context(name.clone())?;
        Ok(if is_verified && !output.is_staged() {
            Self::Held { spool: spool()?, output: Some((name, output)) }
        } else {
            Self::Straight { name, output }
        })
    }

    pub fn deliver(self, console: &mut Console) -> Result<()> {
        let pour = |spool: &File, out: &mut dyn Write| {
            io::copy(&mut BufReader::with_capacity(128 << 10, ReadAt { file: spool, offset: 0 }), out)
                .map(drop)
        };
        match self {
            Self::Straight { name, output } => output.commit().context(name),
            Self::Held { spool, output: None } => Ok(console.directly(|out| pour(&spool, out))?),
            Self::Held { spool, output: Some((name, output)) } => {
                pour(&spool, &mut Blocking(output.file())).and_then(|()| output.commit()).context(name)
            }
        }
    }
}

fn spool() -> Result<File> {
    tempfile::tempfile().context("cannot hold the input in a temporary file")
}

/// An error says whose it is, as it is reported under the input's name.
impl Write for Copy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Straight { name, output } => {
                Blocking(output.file()).write(bytes).map_err(|error| format!("cannot write {name}: {error}"))
            }
            Self::Held { spool, .. } => Blocking(spool).write(bytes).map_err(|error| {
                format!(
                    "cannot hold it in a temporary file under {}: {error}",
                    std::env::temp_dir().display()
                )
            }),
        }
        .map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
