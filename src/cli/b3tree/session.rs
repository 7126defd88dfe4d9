//! Opening a command's files, so that no stream is read twice and no input is overwritten.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::Path;

use crate::Threads;
use crate::bao::{Group, Kind, Options};
use crate::engine::{Engine, Input};
use crate::sys::{self, FileId};
use anyhow::{Context, Result, bail};

use crate::cli::b3tree::args::{Args, GroupFlag, usage};
use crate::cli::b3tree::files::Named;
use crate::cli::backend_from_environment;
use crate::cli::console::Console;
use crate::cli::output_file::OutputFile;
use crate::cli::progress::{Progress, Totals, When};

pub struct Session<'a> {
    pub console: &'a RefCell<Console>,
    pub options: Options,
    pub progress: When,
    /// Here for its record of the streams that are in use.
    claims: Engine<(), ()>,
    inputs: Vec<FileId>,
}

impl<'a> Session<'a> {
    pub fn new(args: &Args, console: &'a RefCell<Console>) -> Result<Self> {
        let mut options = Options::default();
        options.threads = Threads::new(args.num_threads.unwrap_or(0));
        options.backend = backend_from_environment().map_err(usage)?;
        Ok(Self {
            console,
            options,
            progress: args.progress.unwrap_or_default(),
            claims: Engine::new(Default::default()),
            inputs: Vec::new(),
        })
    }

    pub fn input(&mut self, path: &Path) -> Result<Named<'a>> {
        let name = name_of(path, "standard input");
        let file = self
            .claims
            .claim(&Input::operand(path), "one stream cannot be two inputs")
            .context(name.clone())?;
        let input = Named::new(name, file);
        self.inputs.extend(FileId::of(&input.file).filter(|_| input.can_seek() || input.is_pipe()));
        Ok(input)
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
        let parents = len.div_ceil(self.options.group.bytes()).saturating_sub(1);
        match Group::of_outboard(len, outboard_size) {
            _ if outboard_size == 8 + 64 * parents => Ok(()),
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
        let id = if output.as_os_str() == "-" { None } else { FileId::at(output) };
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
        let writer = Named::new(name, output.file().clone());
        Ok((output, writer))
    }

    /// Opens a file that is both read and written where it is.
    pub fn in_place(&mut self, path: &Path) -> Result<Named<'a>> {
        self.refuse_overlap(path)?;
        let name = name_of(path, "standard input");
        let open = || File::options().read(true).write(true).open(path).context(name.clone());
        let file = (path.as_os_str() != "-")
            .then(open)
            .transpose()?
            .map(|file| Named::new(&name, file))
            .filter(Named::can_seek);
        let file =
            file.ok_or_else(|| usage(format!("{name} must be a file or a disk, as it is changed in place")))?;
        self.inputs.extend(FileId::of(&file.file));
        self.refuse_overlap(Path::new("-")).map(|()| file)
    }

    /// Shows progress through the input, of which at most `most` bytes are wanted.
    pub fn watch(&self, input: &mut Named<'a>, most: u64) {
        let totals = input.remaining().map(|len| Totals { bytes: len.min(most), files: 1 });
        self.console.borrow_mut().progress = Progress::start(self.progress, move || totals);
        input.show_progress_on(self.console);
    }

    pub fn print(&self, line: impl std::fmt::Display) -> io::Result<()> {
        self.console.borrow_mut().line(|out| out.extend(format!("{line}\n").bytes()))
    }
}

fn name_of(path: &Path, dash: &str) -> String {
    if path.as_os_str() == "-" { dash.into() } else { path.display().to_string() }
}

/// The content's length as a tree in a regular file claims it, and the size of that file.
fn claimed_len_and_size(tree: &mut Named<'_>) -> io::Result<Option<(u64, u64)>> {
    let (Some(size @ 8..), true) = (tree.remaining(), tree.is_regular()) else { return Ok(None) };
    let mut header = [0; 8];
    tree.read_exact(&mut header)?;
    tree.seek(SeekFrom::Current(-8))?;
    Ok(Some((u64::from_le_bytes(header), size)))
}
