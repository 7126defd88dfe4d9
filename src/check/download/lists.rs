//! What the lists in one folder say of the downloads in it.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::catalog::{Claim, Claims, Event, Flaw, ListFile, ListName, Malformed, Origin, Rules, Statement};
use crate::check::only::{Selection, last_component};
use crate::check::search::{detached_signature, name_of_list};
use crate::check::signed::{Distrust, HeldList, Trust, signature_paths};
use crate::check::verdict::Refusal;
use crate::function::{Algorithm, Recipe};
use crate::signature::{self, Signer};
use crate::storage::{Input, Opener, ReadError};
use crate::sumlist::{Item, Reader, Syntax};
use crate::sys::{self, Folder};

const MOST_UNPARSED: usize = 4096;

/// A file, and all that the lists beside it have to say.
pub struct Download {
    pub file: PathBuf,
    pub witnesses: Vec<Witness>,
    /// Each with the list, or the folder, that it is about. Any one fails the file.
    pub obstacles: Vec<(PathBuf, Obstacle)>,
    /// These fail it only if there is no witness.
    passed_over: Vec<(PathBuf, Obstacle)>,
}

/// An entry for the file, now under the file's own name.
pub struct Witness {
    pub list: PathBuf,
    pub listed_as: PathBuf,
    pub claim: Claim,
    pub signer: Option<Rc<Signer>>,
    pub has_unchecked_signature: bool,
}

#[derive(Clone)]
pub enum Obstacle {
    Unlisted(Rc<io::Error>),
    Flawed(Rc<Flaw>),
    Distrusted(Rc<Distrust>),
    Refused(Refusal),
    /// No list has an entry. These were looked at.
    NoEntry(Rc<[PathBuf]>),
    /// This is a signature of the file itself.
    SignatureOfFile(signature::Kind),
}

impl Download {
    pub(super) fn new(file: &Path) -> Self {
        Self { file: file.into(), witnesses: Vec::new(), obstacles: Vec::new(), passed_over: Vec::new() }
    }

    fn base_name(&self) -> PathBuf {
        self.file.file_name().unwrap_or_default().into()
    }

    /// Once every list has been read, a file has a witness or an obstacle.
    fn conclude(&mut self, folder: &Path, lists: &Rc<[PathBuf]>) {
        let has_strong_witness = self.witnesses.iter().any(|witness| !witness.claim.algorithm().is_weak());
        let is_excused = |(_, why): &(PathBuf, Obstacle)| match why {
            Obstacle::Refused(_) => has_strong_witness,
            _ => !self.witnesses.is_empty(),
        };
        self.obstacles.extend(self.passed_over.drain(..).filter(|one| !is_excused(one)));
        if self.witnesses.is_empty() && self.obstacles.is_empty() {
            self.obstacles.push((folder.into(), Obstacle::NoEntry(lists.clone())));
            let of_file = |path: PathBuf| Some((detached_signature(&Folder::default(), &path)?, path));
            let signatures = signature_paths(&self.file).into_iter().filter_map(of_file);
            self.obstacles.extend(signatures.map(|(kind, path)| (path, Obstacle::SignatureOfFile(kind))));
        }
    }
}

pub struct Search<'a> {
    pub rules: &'a Rules,
    pub trust: Option<Trust<'a>>,
    pub recipe: &'a Recipe,
}

/// One list, once it has been read.
#[derive(Default)]
struct Reading {
    /// For each download that it may have an entry for.
    selections: BTreeMap<usize, Selection>,
    first_flaw: Option<Rc<Flaw>>,
    /// The first lines that cannot be parsed.
    unparsed: Vec<u64>,
    signer: Option<Result<Rc<Signer>, Rc<Distrust>>>,
    has_signature: bool,
}

impl Search<'_> {
    pub fn through(&self, folder: &Path, mut downloads: Vec<&mut Download>) {
        let lists = match self.lists_in(folder) {
            Ok(lists) => lists,
            Err(error) => {
                let why = Obstacle::Unlisted(Rc::new(error));
                return downloads
                    .into_iter()
                    .for_each(|download| download.obstacles.push((folder.into(), why.clone())));
            }
        };
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, download) in downloads.iter().enumerate() {
            by_name
                .entry(last_component(&sys::path_to_bytes(&download.base_name()), false))
                .or_default()
                .push(index);
        }
        let names: Vec<_> = downloads.iter().map(|download| download.base_name()).collect();
        let having = |name: &[u8], is_escaped| {
            by_name.get(&last_component(name, is_escaped)).map_or(&[][..], Vec::as_slice)
        };
        for (list, name) in &lists {
            let namesakes =
                name.named_after.as_ref().map_or(&[][..], |file| having(&sys::path_to_bytes(file), false));
            let mut reading = Reading::default();
            match self.open(list, &mut reading) {
                Ok(file) => {
                    let origin = Origin {
                        named: Vec::from_iter(name.algorithm),
                        ..Origin::new(Input::path(list), None)
                    };
                    reading.take(Claims::new(&origin, file, self.rules, self.recipe), name, &names, having);
                }
                Err(error) => reading.first_flaw = Some(Rc::new(Flaw::Unreadable(error))),
            }
            // What could not be read may have an entry for any of them.
            let is_unread = matches!(reading.first_flaw.as_deref(), Some(Flaw::Unreadable(_)));
            for index in if is_unread { Vec::from_iter(0..names.len()) } else { namesakes.into() } {
                reading.selection(index, &names);
            }
            for name in names_in_lines(list, &reading.unparsed) {
                having(&name, false).iter().for_each(|&index| _ = reading.selection(index, &names));
            }
            for (&index, selection) in &reading.selections {
                // No list can hold its own digest.
                if downloads[index].file != *list {
                    self.testify(list, name, &reading, selection, downloads[index]);
                }
            }
        }
        let lists = lists.into_iter().map(|(list, _)| list).collect();
        downloads.into_iter().for_each(|download| download.conclude(folder, &lists));
    }

    fn lists_in(&self, folder: &Path) -> io::Result<Vec<(PathBuf, ListName)>> {
        let mut lists = Vec::new();
        for entry in Path::new(".").join(folder).read_dir()? {
            let path = folder.join(entry?.file_name());
            let is_wanted = |name: &ListName| {
                name.algorithm.zip(self.rules.chosen_algorithm).is_none_or(|(own, chosen)| own == chosen)
            };
            let name = name_of_list(&path).filter(is_wanted);
            if let Some(name) = name.filter(|_| path.is_file()) {
                lists.push((path, name));
            }
        }
        lists.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(lists)
    }

    fn open(&self, list: &Path, reading: &mut Reading) -> Result<ListFile, ReadError> {
        let input = Input::path(list);
        let source = Opener::default().open_regular(&input)?;
        let Some(trust) = self.trust else { return Ok(ListFile::new(source, self.rules.reader())) };
        let HeldList { signer, bytes, .. } = trust.read(&Folder::default(), &input, source)?;
        reading.signer = Some(signer.map(Rc::new).map_err(Rc::new));
        Ok(ListFile::held(bytes, self.rules.reader()))
    }

    /// Adds what a list says of a file that it has an entry for, or is named after.
    fn testify(
        &self,
        list: &Path,
        name: &ListName,
        reading: &Reading,
        selection: &Selection,
        download: &mut Download,
    ) {
        let signer = match reading.signer.clone().transpose() {
            Ok(signer) => signer,
            // A signature that was given by name is of only one of the lists.
            Err(why)
                if why.is_unsigned()
                    || why.is_by_a_stranger()
                    || self.trust.is_some_and(|trust| trust.signature.is_some()) =>
            {
                return download.passed_over.push((list.into(), Obstacle::Distrusted(why)));
            }
            Err(why) => return download.obstacles.push((list.into(), Obstacle::Distrusted(why))),
        };
        if let Some(flaw) = &reading.first_flaw {
            return download.obstacles.push((list.into(), Obstacle::Flawed(flaw.clone())));
        }
        match selection.entries_for(&download.base_name()) {
            Ok(claims) => download.witnesses.extend(claims.iter().map(|claim| Witness {
                list: list.into(),
                listed_as: claim.path(),
                claim: claim.about(&sys::path_to_bytes(&download.file)),
                signer: signer.clone(),
                has_unchecked_signature: reading.has_signature && signer.is_none(),
            })),
            // Where the name says a strong algorithm, what looks like a weak digest is a cut one.
            Err(why @ Refusal::Unfit(_)) if name.algorithm.is_none_or(Algorithm::is_weak) => {
                download.passed_over.push((list.into(), Obstacle::Refused(why)))
            }
            Err(why) => download.obstacles.push((list.into(), Obstacle::Refused(why))),
        }
    }
}

impl Reading {
    fn selection(&mut self, index: usize, names: &[PathBuf]) -> &mut Selection {
        self.selections.entry(index).or_insert_with(|| Selection::new(&names[index..=index]))
    }

    /// `having` gives the places in `names` that an entry's name could stand for.
    fn take<'w>(
        &mut self,
        claims: Claims<'_>,
        list: &ListName,
        names: &[PathBuf],
        having: impl Fn(&[u8], bool) -> &'w [usize],
    ) {
        for statement in claims {
            match statement {
                Statement::Claim(_, claim) => {
                    // A sidecar that was made from a pipe.
                    let namesake =
                        list.named_after.as_ref().filter(|_| matches!(claim.name(), b"-" | b"stdin"));
                    let claim = namesake.map(|file| claim.about(&sys::path_to_bytes(file))).unwrap_or(claim);
                    for &index in having(claim.name(), claim.is_escaped()) {
                        self.selection(index, names).offer(&claim);
                    }
                }
                Statement::Flaw(flaw) => {
                    if let Flaw::Malformed(_, Malformed::Unfit { name, why, .. }) = &flaw {
                        for &index in having(name, false) {
                            self.selection(index, names).offer_unfit(name, why);
                        }
                        if why.is_of_other_algorithm() {
                            continue;
                        }
                    }
                    if let Flaw::Malformed(line, Malformed::Unparsed(_)) = flaw
                        && self.unparsed.len() < MOST_UNPARSED
                    {
                        self.unparsed.push(line);
                    }
                    if self.first_flaw.is_none() || matches!(flaw, Flaw::Unreadable(_)) {
                        self.first_flaw = Some(Rc::new(flaw));
                    }
                }
                Statement::Signed => self.has_signature = true,
                Statement::Unprefixed(..) | Statement::PassedOver(_) | Statement::Stalled => {}
            }
        }
    }
}

/// The names that these lines would have, if they were entries whose digests are damaged. That can only fail a file,
/// so it does no harm that they come from a second read.
fn names_in_lines(list: &Path, lines: &[u64]) -> Vec<Vec<u8>> {
    let file = lines
        .first()
        .and_then(|_| ListFile::again(&Folder::default(), &Input::path(list), Reader::new(Syntax::Names)));
    let texts = file.into_iter().flatten().filter_map(|event| match event {
        Event::Item(line, Item::Name(text)) if lines.binary_search(&line).is_ok() => Some(text),
        _ => None,
    });
    let name_in = |text: Vec<u8>| {
        let tagged = memchr::memchr(b'(', &text)
            .zip(memchr::memmem::rfind(&text, b") = "))
            .and_then(|(open, close)| text.get(open + 1..close));
        let untagged = || Some(text.trim_ascii().splitn(2, u8::is_ascii_whitespace).nth(1)?.trim_ascii());
        let name = tagged.or_else(untagged)?;
        Some(name.strip_prefix(b"*").unwrap_or(name).iter().take(4096).copied().collect())
    };
    texts.filter_map(name_in).collect()
}
