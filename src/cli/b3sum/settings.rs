//! The flags that every mode shares, resolved, and what each mode does first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::args::Args;
use super::dialect::Dialect;
use super::failure::usage;
use super::key::KeySource;
use super::mode::Mode;
use super::operands::Operands;
use super::printer::{Printer, Style};
use crate::catalog::{LengthRule, ListName, Locator, Rules, is_sfv};
use crate::cli::console::Console;
use crate::cli::flags::{Verbosity, When, backend_from_environment};
use crate::engine::FileHasher;
use crate::function::{Algorithm, FunctionCache, Recipe, TreeShape};
use crate::storage::{Input, Opener};
use crate::sumlist::{Encoding, Format, Layout, Syntax, pasted};
use crate::sys::{self, Folder};
use crate::threads::Threads;
use crate::walk::{Exclusions, Walker};

pub struct Settings {
    pub dialect: Dialect,
    /// Only if `-a` was given, or the output's name says.
    pub chosen_algorithm: Option<Algorithm>,
    /// From further `-a`. Only a run that just hashes has any.
    pub more_algorithms: Vec<Algorithm>,
    /// Only if `-l` or `--bits` was given. In bytes.
    pub chosen_len: Option<u64>,
    /// Complete but for the key.
    pub recipe: Recipe,
    pub key: Option<KeySource>,
    /// The files of `--signed-by`, and that of `--signature`.
    pub signers: Vec<Input>,
    pub signature: Option<Input>,
    pub operands: Operands,
    pub recursive: bool,
    pub walker: Walker,
    pub directory: Option<PathBuf>,
    pub style: Style,
    pub verbosity: Verbosity,
    pub progress: When,
    pub color: When,
    pub hasher: FileHasher,
    pub bypasses_cache: bool,
}

impl Settings {
    /// Takes from `args` what it needs, and leaves the flags that belong to one mode.
    pub fn resolve(dialect: Dialect, args: &mut Args) -> Result<Self> {
        let mut algorithms = chosen_algorithms(args)?.into_iter();
        let (chosen_algorithm, more_algorithms) = (algorithms.next(), Vec::from_iter(algorithms));
        args.tag |= !more_algorithms.is_empty();
        let chosen_len = match (&args.length, args.bits) {
            (Some(length), _) => dialect.parse_length(length, chosen_algorithm)?,
            (None, Some(bits)) if bits % 8 != 0 => return Err(usage("--bits must be a multiple of 8")),
            (None, bits) => bits.map(|bits| bits / 8),
        };
        let key = args.key_file.take().map(Input::operand).or(args.keyed.then_some(Input::Stdin));
        let exclusions =
            Exclusions::new(&args.exclude).map_err(|error| usage(format!("--exclude {error}")))?;
        let threads = Threads::new(args.num_threads.unwrap_or(0));
        Ok(Self {
            dialect,
            chosen_algorithm,
            more_algorithms,
            chosen_len,
            recipe: recipe(args)?,
            key: key.map(|input| KeySource { input, format: args.key_format.unwrap_or_default() }),
            signers: args.signed_by.drain(..).map(Input::operand).collect(),
            signature: args.signature.take().map(Input::operand),
            operands: operands(args),
            recursive: args.recursive,
            walker: Walker {
                follow: args.follow,
                exclusions,
                obeys_gitignore: args.gitignore,
                threads: threads.clone(),
            },
            directory: args.directory.take(),
            style: style(args),
            verbosity: match args {
                Args { status: true, .. } => Verbosity::Status,
                Args { quiet: true, .. } => Verbosity::Quiet,
                _ => Verbosity::Normal,
            },
            progress: args.progress.unwrap_or(if args.status { When::Never } else { When::Auto }),
            color: args.color.unwrap_or(dialect.default_color()),
            hasher: FileHasher { threads, mmap: !args.no_mmap },
            bypasses_cache: args.no_cache,
        })
    }

    pub fn algorithm(&self) -> Algorithm {
        self.chosen_algorithm.unwrap_or(self.dialect.default_algorithm())
    }

    pub fn len(&self) -> u64 {
        self.len_of(self.algorithm())
    }

    pub fn len_of(&self, algorithm: Algorithm) -> u64 {
        self.chosen_len.unwrap_or(algorithm.default_len())
    }

    /// How lists and digests are read.
    pub fn rules(&self, args: &Args) -> Rules {
        Rules {
            syntax: if args.zero { Syntax::Zero } else { Syntax::Lines },
            chosen_algorithm: self.chosen_algorithm.or(self.dialect.only_candidate()),
            lengths: self.chosen_len.map_or(LengthRule::NotShort, LengthRule::Exactly),
            prefix: args.strip_prefix.as_ref().map(|prefix| prefix.as_os_str().as_encoded_bytes().into()),
            has_own_folder: self.directory.is_some(),
            must_be_signed: !self.signers.is_empty(),
            ..Rules::default()
        }
    }

    /// Every file that the command line names to be read.
    pub fn named_inputs(&self) -> impl Iterator<Item = &Input> {
        let keys = self.key.iter().map(|key| &key.input).chain(&self.signers).chain(&self.signature);
        keys.chain(&*self.operands.given).chain(self.operands.from.iter().map(|(file, _)| file))
    }

    pub fn printer<'a>(&self, console: &'a mut Console) -> Printer<'a> {
        Printer { console, style: self.style, threads: self.hasher.threads.clone() }
    }

    /// Reads the key, if there is one. `only` is the algorithm that it is for, if that is known.
    pub fn start(&self, only: Option<Algorithm>, console: &mut Console) -> Result<(Opener, FunctionCache)> {
        let opener = Opener::new(self.bypasses_cache);
        opener.mark_output(sys::stdout());
        let key = self.key.as_ref().map(|source| source.read(&opener, only)).transpose()?;
        if self.recipe.context.as_deref() == Some("") {
            console
                .warn("warning: the context is empty; it should name the application and the key's purpose");
        }
        Ok((opener, FunctionCache::new(Recipe { key, ..self.recipe.clone() })))
    }

    /// Applies `-C`, and returns the folder that lists are still taken from.
    pub fn enter_directory(&self) -> Result<Arc<Folder>> {
        let Some(directory) = &self.directory else { return Ok(Arc::default()) };
        let left = Folder::default().hold(Path::new(".")).context("cannot open the current folder")?;
        std::env::set_current_dir(directory).with_context(|| self.dialect.quote(directory))?;
        Ok(Arc::new(left))
    }

    /// The same, and a locator that knows the folder by every name that a list might.
    pub fn enter_directory_with_locator(&self) -> Result<(Arc<Folder>, Locator)> {
        let names = self.directory.as_ref().map(|directory| Locator::here([]).names_of(directory));
        Ok((self.enter_directory()?, Locator::here(names.unwrap_or_default())))
    }
}

/// A new list takes its algorithm from its name, so that other tools can check it.
pub fn algorithm_of_new_list(list: &Path, chosen: Option<Algorithm>) -> Result<Option<Algorithm>> {
    match (chosen, ListName::algorithm_of(list)) {
        _ if is_sfv(list) => Err(usage(format!(
            "{}: b3sum reads SFV, but does not write it; choose another name",
            list.display()
        ))),
        (Some(chosen), Some(named)) if chosen != named => {
            Err(usage(format!("-a asks for {chosen}, and the name {} says {named}", list.display())))
        }
        (chosen, named) => Ok(chosen.or(named)),
    }
}

/// Those of `-a`, each once. `--expect sha256:HEX` asks for one too, and so does the name of the output.
fn chosen_algorithms(args: &mut Args) -> Result<Vec<Algorithm>> {
    let mut chosen = Vec::new();
    for algorithm in std::mem::take(&mut args.algorithm) {
        chosen.extend((!chosen.contains(&algorithm)).then_some(algorithm));
    }
    if let Some((Some(named), digest)) =
        args.expect.as_ref().and_then(|text| text.to_str()).map(pasted::split_algorithm)
    {
        if let Some(other) = chosen.iter().find(|&&other| other != named) {
            return Err(usage(format!("--expect has a {named} digest, and -a asks for {other}")));
        }
        (args.expect, chosen) = (Some(digest.into()), vec![named]);
    }
    match &args.output {
        Some(list) if chosen.is_empty() => chosen.extend(algorithm_of_new_list(list, None)?),
        Some(list) => chosen.iter().try_for_each(|&one| algorithm_of_new_list(list, Some(one)).map(drop))?,
        None => {}
    }
    Ok(chosen)
}

fn recipe(args: &Args) -> Result<Recipe> {
    let generic = TreeShape::default();
    Ok(Recipe {
        key: None,
        context: args.derive_key.clone(),
        salt: args.salt.as_deref().map(Vec::from),
        personal: args.personal.as_deref().map(Vec::from),
        tree: args.tree.then(|| TreeShape {
            fanout: args.fanout.unwrap_or(generic.fanout),
            depth: args.depth.unwrap_or(generic.depth),
            leaf_len: args.leaf_size.unwrap_or(generic.leaf_len),
        }),
        seek: args.seek.unwrap_or(0),
        backend: backend_from_environment().map_err(usage)?,
    })
}

fn operands(args: &mut Args) -> Operands {
    let from = args.files_from.take().map(|path| (Input::operand(path), Syntax::Names));
    let from = from.or(args.files0_from.take().map(|path| (Input::operand(path), Syntax::ZeroNames)));
    let mut given: Vec<_> = std::mem::take(&mut args.files).into_iter().map(Input::operand).collect();
    // An update with no folder goes by its index.
    if given.is_empty() && from.is_none() && (args.mode != Mode::Update || args.recursive) {
        given.push(if args.recursive || args.dirhash { Input::Path(".".into()) } else { Input::Stdin });
    }
    Operands { given: given.into(), from }
}

fn style(args: &Args) -> Style {
    let encoding = if args.base64 { Encoding::Base64 } else { Encoding::Hex };
    let layout = match args {
        Args { raw: true, .. } => return Style::Raw,
        Args { json: true, .. } => return Style::Json(encoding),
        Args { no_names: true, .. } => Layout::Bare,
        Args { tag: true, .. } => Layout::Tagged,
        Args { binary: true, .. } => Layout::Binary,
        _ => Layout::Plain,
    };
    Style::Lines(Format { layout, encoding, zero: args.zero })
}
