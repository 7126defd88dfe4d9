//! Flags resolved into settings that cannot be invalid.

use std::path::{Path, PathBuf};

use crate::engine::{Engine, Function, FunctionError, Input, Options, Recipe, TreeShape};
use crate::sumlist::{Encoding, Format, Layout, Syntax, decode_digest};
use crate::{Algorithm, Threads};
use anyhow::{Context, Result};

use crate::cli::b3sum::args::Args;
use crate::cli::b3sum::check;
use crate::cli::b3sum::dialect::Dialect;
use crate::cli::b3sum::functions::{Functions, required_len};
use crate::cli::b3sum::key::KeySource;
use crate::cli::b3sum::operands::Operands;
use crate::cli::b3sum::printer::Style;
use crate::cli::b3sum::walk::Walker;
use crate::cli::backend_from_environment;
use crate::cli::console::Console;
use crate::cli::progress::When;

/// The command line asks for something that cannot be.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub enum Mode {
    Hash { output: Option<PathBuf> },
    Check(check::Options),
    Expect { digest: Vec<u8>, passthrough: bool },
    SelfTest,
    Benchmark,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Verbosity {
    Status,
    Quiet,
    Normal,
}

pub struct Settings {
    pub dialect: Dialect,
    /// Only if `-a` was given.
    pub chosen_algorithm: Option<Algorithm>,
    /// Only if `-l` or `--bits` was given. In bytes.
    pub chosen_len: Option<u64>,
    /// Complete but for the key.
    pub recipe: Recipe,
    pub key: Option<KeySource>,
    pub operands: Operands,
    pub recursive: bool,
    pub walker: Walker,
    pub directory: Option<PathBuf>,
    pub style: Style,
    pub verbosity: Verbosity,
    pub progress: When,
    pub engine: Options,
}

impl Settings {
    pub fn resolve(dialect: Dialect, mut args: Args) -> Result<(Mode, Self)> {
        let algorithm = args.algorithm.unwrap_or(dialect.default_algorithm());
        let chosen_len = match (&args.length, args.bits) {
            (Some(length), _) => dialect.parse_length(length, algorithm)?,
            (None, Some(bits)) if bits % 8 != 0 => return Err(usage("--bits must be a multiple of 8")),
            (None, bits) => bits.map(|bits| bits / 8),
        };
        dialect.refuse_conflicts(&args)?;
        refuse_conflicts(&args)?;

        let mut engine = Options::default();
        (engine.threads, engine.mmap) = (Threads::new(args.num_threads.unwrap_or(0)), !args.no_mmap);
        let key = args.key_file.take().map(Input::operand).or(args.keyed.then(|| Input::operand("-")));
        let settings = Self {
            dialect,
            chosen_algorithm: args.algorithm,
            chosen_len,
            recipe: recipe(&args)?,
            key: key.map(|input| KeySource { input, format: args.key_format.unwrap_or_default() }),
            operands: operands(&mut args),
            recursive: args.recursive,
            walker: Walker::new(args.follow, &args.exclude).map_err(usage)?,
            directory: args.directory.take(),
            style: style(&args),
            verbosity: [(args.status, Verbosity::Status), (args.quiet, Verbosity::Quiet)]
                .iter()
                .find(|flag| flag.0)
                .map_or(Verbosity::Normal, |flag| flag.1),
            progress: args.progress.unwrap_or(if args.status { When::Never } else { When::Auto }),
            engine,
        };
        let mode = settings.mode(args)?;
        Ok((mode, settings))
    }

    pub fn algorithm(&self) -> Algorithm {
        self.chosen_algorithm.unwrap_or(self.dialect.default_algorithm())
    }

    pub fn len(&self) -> u64 {
        self.chosen_len.unwrap_or(self.algorithm().default_len())
    }

    fn mode(&self, args: Args) -> Result<Mode> {
        if let Some(digest) = &args.expect {
            let digest = decode_digest(digest.to_string_lossy().trim().as_bytes()).map_err(|_| {
                usage("--expect takes one whole digest, in hex or padded base64, and nothing else")
            })?;
            required_len(self.algorithm(), false, digest.len() as u64, self.chosen_len).map_err(usage)?;
            self.refuse_impossible(digest.len() as u64)?;
            return Ok(Mode::Expect { digest, passthrough: args.passthrough });
        }
        // In a list, tags may choose other algorithms, which allow other things.
        if !args.check || self.chosen_algorithm.is_some() {
            self.refuse_impossible(self.len())?;
        }
        Ok(match args {
            Args { self_test: true, .. } => Mode::SelfTest,
            Args { benchmark: true, .. } => Mode::Benchmark,
            Args { check: true, zero, only, audit, ignore_missing, warn, strict, .. } => {
                let syntax = if zero { Syntax::Zero } else { self.dialect.list_syntax(self.algorithm()) };
                Mode::Check(check::Options { syntax, only, audit, ignore_missing, warn, strict })
            }
            Args { output, .. } => Mode::Hash { output },
        })
    }

    /// Tries the function with a stand-in for the key, so that nothing is read before a usage error.
    fn refuse_impossible(&self, len: u64) -> Result<()> {
        let mut recipe = self.recipe.clone();
        recipe.key = self.key.as_ref().map(|_| vec![0; 32].into());
        let algorithm = self.algorithm();
        match Function::new(algorithm, len, &recipe) {
            Ok(_) => Ok(()),
            Err(error @ (FunctionError::Blake2(..) | FunctionError::FixedLength(_)))
                if len > algorithm.default_len() && len.is_multiple_of(8) =>
            {
                Err(usage(format!("{error}; -l counts bytes, and --bits counts bits")))
            }
            Err(error) => Err(usage(error)),
        }
    }

    /// Reads the key, if there is one, and sets up what every mode works with.
    /// `only` is the algorithm that the key is for, if that is known.
    pub fn start<T, N>(
        &self,
        only: Option<Algorithm>,
        console: &mut Console,
    ) -> Result<(Engine<T, N>, Functions)> {
        let mut engine = Engine::new(self.engine.clone());
        let mut recipe = self.recipe.clone();
        recipe.key = self.key.as_ref().map(|source| source.read(&mut engine, only)).transpose()?;
        if recipe.context.as_deref() == Some("") {
            console
                .warn("warning: the context is empty; it should name the application and the key's purpose");
        }
        Ok((engine, Functions::new(recipe)))
    }

    /// Applies `-C`, and returns the folder that it left.
    pub fn enter_directory(&self) -> Result<Option<PathBuf>> {
        let enter = |directory: &Path| {
            let left = std::env::current_dir().context("cannot find the current folder")?;
            std::env::set_current_dir(directory).with_context(|| self.dialect.quote(directory))?;
            Ok(left)
        };
        self.directory.as_deref().map(enter).transpose()
    }
}

fn refuse_conflicts(args: &Args) -> Result<()> {
    let keyed = [
        (args.keyed, "--keyed"),
        (args.key_file.is_some(), "--key-file"),
        (args.derive_key.is_some(), "--derive-key"),
    ];
    let names = [(args.files_from.is_some(), "--files-from"), (args.files0_from.is_some(), "--files0-from")];
    let (check, expect) = ((args.check, "--check"), (args.expect.is_some(), "--expect"));
    let (self_test, benchmark) = ((args.self_test, "--self-test"), (args.benchmark, "--benchmark"));
    let (only, audit) = ((!args.only.is_empty(), "--only"), (args.audit.is_some(), "--audit"));
    let (recursive, output) = ((args.recursive, "--recursive"), (args.output.is_some(), "--output"));
    let (tag, raw, json) = ((args.tag, "--tag"), (args.raw, "--raw"), (args.json, "--json"));
    let (no_names, binary, zero) =
        ((args.no_names, "--no-names"), (args.binary, "--binary"), (args.zero, "--zero"));
    let (passthrough, ignore_missing) =
        ((args.passthrough, "--passthrough"), (args.ignore_missing, "--ignore-missing"));
    let (tree, file) = ((args.tree, "--tree"), (!args.files.is_empty(), "a FILE"));

    type Flag = (bool, &'static str);
    let first = |flags: &[Flag]| flags.iter().find(|flag| flag.0).map(|flag| flag.1);
    let exclusive: [(&[Flag], &[Flag]); 11] = [
        (&keyed[..1], &keyed[1..]),
        (&keyed[1..2], &keyed[2..]),
        (&names[..1], &names[1..]),
        (&[check], &[expect]),
        (&[check, expect], &[tag, raw, no_names, binary, recursive, output]),
        (&[expect, raw], &[names[0], names[1], recursive]),
        (&[json], &[tag, raw, no_names, binary, zero, passthrough]),
        (&[raw], &[(args.base64, "--base64")]),
        (&[audit], &[only, ignore_missing]),
        (&[self_test], &[benchmark]),
        (
            &[self_test, benchmark],
            &[file, check, expect, names[0], names[1], recursive, output, json, keyed[0], keyed[1]],
        ),
    ];
    if let Some((one, other)) = exclusive.iter().find_map(|(ones, others)| first(ones).zip(first(others))) {
        return Err(usage(format!("{one} cannot be used with {other}")));
    }
    let tree_shape = [
        (args.fanout.is_some(), "--fanout"),
        (args.depth.is_some(), "--depth"),
        (args.leaf_size.is_some(), "--leaf-size"),
    ];
    let dependent: [(&[Flag], &[Flag]); 8] = [
        (&[only, audit, ignore_missing, (args.warn, "--warn"), (args.strict, "--strict")], &[check]),
        (&[(args.quiet, "--quiet"), (args.status, "--status")], &[check, expect]),
        (&[passthrough], &[expect]),
        (&[(args.follow, "--follow")], &[recursive, audit]),
        (&[(!args.exclude.is_empty(), "--exclude")], &[recursive, audit]),
        (&[(args.key_format.is_some(), "--key-format")], &keyed[..2]),
        (&keyed[..1], &[file, recursive, names[0], names[1]]),
        (&tree_shape, &[tree]),
    ];
    for (flags, needs) in dependent {
        if let (Some(flag), None) = (first(flags), first(needs)) {
            return Err(usage(format!(
                "{flag} needs {}",
                needs.iter().map(|need| need.1).collect::<Vec<_>>().join(" or ")
            )));
        }
    }
    match args {
        Args { tree: true, tag: true, .. } => {
            Err(usage("--tag cannot be used with --tree: no tag exists for the tree mode"))
        }
        Args { expect: Some(_), files, .. } if files.len() > 1 => {
            Err(usage("--expect compares one FILE; use --check for several"))
        }
        _ => Ok(()),
    }
}

fn recipe(args: &Args) -> Result<Recipe> {
    let mut recipe = Recipe::default();
    recipe.context.clone_from(&args.derive_key);
    recipe.salt = args.salt.as_deref().map(Vec::from);
    recipe.personal = args.personal.as_deref().map(Vec::from);
    recipe.seek = args.seek.unwrap_or(0);
    recipe.backend = backend_from_environment().map_err(usage)?;
    let generic = TreeShape::default();
    recipe.tree = args.tree.then(|| TreeShape {
        fanout: args.fanout.unwrap_or(generic.fanout),
        depth: args.depth.unwrap_or(generic.depth),
        leaf_len: args.leaf_size.unwrap_or(generic.leaf_len),
    });
    Ok(recipe)
}

fn operands(args: &mut Args) -> Operands {
    let from = args.files_from.take().map(|path| (path, Syntax::Names));
    let from = from.or(args.files0_from.take().map(|path| (path, Syntax::ZeroNames)));
    let mut given = std::mem::take(&mut args.files);
    if given.is_empty() && from.is_none() {
        given.push(if args.recursive { "." } else { "-" }.into());
    }
    Operands { given: given.into(), from }
}

fn style(args: &Args) -> Style {
    let mut format = Format::default();
    format.zero = args.zero;
    format.encoding = if args.base64 { Encoding::Base64 } else { Encoding::Hex };
    format.layout = match args {
        Args { no_names: true, .. } => Layout::Bare,
        Args { tag: true, .. } => Layout::Tagged,
        Args { binary: true, .. } => Layout::Binary,
        _ => Layout::Plain,
    };
    match args {
        Args { raw: true, .. } => Style::Raw,
        Args { json: true, .. } => Style::Json(format.encoding),
        _ => Style::Lines(format),
    }
}
