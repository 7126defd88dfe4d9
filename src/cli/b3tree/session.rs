//! Opening a command's files, so that no stream is read twice and no input is overwritten.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::args::{Args, GroupFlag, usage};
use super::named::Named;
use crate::bao::{Group, Kind, Options};
use crate::cli::console::Console;
use crate::cli::flags::{Verbosity, When, backend_from_environment};
use crate::cli::progress::{Progress, Totals};
use crate::engine::FileHasher;
use crate::function::{Algorithm, Function, Recipe};
use crate::storage::output::OutputFile;
use crate::storage::{Input, Opener, Role, Source, is_dash};
use crate::sys::{self, FileId, Folder};
use crate::threads::Threads;

pub struct Session<'a> {
    pub console: &'a RefCell<Console>,
    pub options: Options,
    pub progress: When,
    pub opener: Opener,
    inputs: Vec<FileId>,
}

impl<'a> Session<'a> {
    pub fn new(args: &Args, console: &'a RefCell<Console>) -> Result<Self> {
        let options = Options {
            threads: Threads::new(args.num_threads.unwrap_or(0)),
            backend: backend_from_environment().map_err(usage)?,
            ..Options::default()
        };
        if args.quiet {
            console.borrow_mut().verbosity = Verbosity::Quiet;
        }
        let progress = args.progress.unwrap_or_default();
        Ok(Self { console, options, progress, opener: Opener::new(args.no_cache), inputs: Vec::new() })
    }

    pub fn blake3(&self) -> Result<Function> {
        Ok(Function::new(
            Algorithm::Blake3,
            32,
            &Recipe { backend: self.options.backend, ..Recipe::default() },
        )?)
    }

    pub fn file_hasher(&self) -> FileHasher {
        FileHasher { threads: self.options.threads.clone(), mmap: true }
    }

    pub fn input(&mut self, path: &Path) -> Result<Named<'a>> {
        let name = name_of(path, "standard input");
        let source = self.opener.claim(&Folder::default(), &Input::operand(path), Role::Input);
        let source = source.and_then(|source| self.opener.for_content(source)).context(name.clone())?;
        // A terminal or a socket can be read and written at once.
        let stat = source.stat();
        self.inputs.extend(stat.id.filter(|_| stat.is_seekable() || stat.kind == sys::Kind::Pipe));
        Ok(Named::new(name, source))
    }

    /// Opens the inputs of a command that may have an outboard, and settles the group size.
    pub fn input_and_tree(
        &mut self,
        input: &Path,
        tree: Option<&Path>,
        group: &GroupFlag,
    ) -> Result<(Named<'a>, Option<Named<'a>>)> {
        let (input, mut tree) = (self.input(input)?, tree.map(|tree| self.input(tree)).transpose()?);
        self.choose_group(group, tree.as_mut())?;
        Ok((input, tree))
    }

    pub fn choose_group(&mut self, flag: &GroupFlag, outboard: Option<&mut Named<'_>>) -> io::Result<()> {
        self.options.group = match (flag.size, outboard) {
            (None, Some(outboard)) => {
                claimed_len_and_size(outboard)?.and_then(|(len, size)| Group::of_outboard(len, size))
            }
            (size, _) => size,
        }
        .unwrap_or_default();
        Ok(())
    }

    /// For the commands that have no hash to notice a wrong group size by.
    pub fn expect_whole_tree(&self, tree: &mut Named<'_>, kind: Kind) -> Result<()> {
        let Some((len, size)) = claimed_len_and_size(tree)? else { return Ok(()) };
        let outboard_size = size.saturating_sub(if kind == Kind::Combined { len } else { 0 });
        match Group::of_outboard(len, outboard_size) {
            _ if outboard_size == self.options.group.outboard_len(len) => Ok(()),
            Some(group) => {
                bail!("{}: going by its size, this tree needs --group {}K", tree.name, group.bytes() >> 10)
            }
            None => bail!(
                "{}: the tree is cut short, has bytes after its end, or is damaged: no group fits its size",
                tree.name
            ),
        }
    }

    /// Call it after opening the inputs. Standard output counts as an output of every command.
    pub fn refuse_overlap(&self, output: &Path) -> Result<()> {
        let id = if is_dash(output) { None } else { FileId::at(output) };
        for (id, name) in [(id, output), (FileId::of(sys::stdout()), Path::new("-"))] {
            if id.is_some_and(|id| self.inputs.contains(&id)) {
                return Err(usage(format!(
                    "the output, {}, is also an input",
                    name_of(name, "standard output")
                )));
            }
        }
        Ok(())
    }

    pub fn output(&mut self, path: &Path) -> Result<(OutputFile, Named<'a>)> {
        self.refuse_overlap(path)?;
        let name = name_of(path, "standard output");
        let output = OutputFile::create(path).context(name.clone())?;
        if self.progress == When::Auto && output.file().is_terminal() {
            self.progress = When::Never;
        }
        let writer = Named::writing_to(&name, &output)?;
        Ok((output, writer))
    }

    /// Opens a file that is both read and written where it is.
    pub fn in_place(&mut self, path: &Path) -> Result<Named<'a>> {
        self.refuse_overlap(path)?;
        let name = name_of(path, "standard input");
        let cannot_be = || usage(format!("{name} must be a file or a disk, as it is changed in place"));
        if is_dash(path) {
            return Err(cannot_be());
        }
        let source =
            File::options().read(true).write(true).open(path).and_then(Source::new).context(name.clone())?;
        if !source.stat().is_seekable() {
            return Err(cannot_be());
        }
        self.inputs.extend(source.stat().id);
        let mut file = Named::new(name, source);
        file.is_durable = true;
        if self.opener.bypasses_cache {
            file.keep_out_of_cache()?;
        }
        self.refuse_overlap(Path::new("-")).map(|()| file)
    }

    /// Shows progress through the input, of which at most `most` bytes are wanted.
    pub fn watch(&self, input: &mut Named<'a>, most: u64) {
        self.start_progress(input, most);
        input.show_progress_on(self.console);
    }

    /// The same, for a caller that counts the bytes itself.
    pub fn start_progress(&self, input: &Named<'_>, most: u64) {
        let totals = input.source.likely_len().map(|len| Totals { bytes: len.min(most), files: 1 });
        self.console.borrow_mut().progress = Progress::start(self.progress, move || totals);
    }

    pub fn print(&self, line: impl std::fmt::Display) -> io::Result<()> {
        self.console.borrow_mut().line(|out| out.extend(format!("{line}\n").bytes()))
    }
}

fn name_of(path: &Path, dash: &str) -> String {
    if is_dash(path) { dash.into() } else { path.display().to_string() }
}

/// The content's length as a tree in a regular file claims it, and the size of that file.
pub fn claimed_len_and_size(tree: &mut Named<'_>) -> io::Result<Option<(u64, u64)>> {
    let (Some(size @ 8..), true) = (tree.source.likely_len(), tree.is_regular()) else { return Ok(None) };
    let mut header = [0; 8];
    tree.read_exact(&mut header)?;
    tree.seek(SeekFrom::Current(-8))?;
    Ok(Some((u64::from_le_bytes(header), size)))
}
