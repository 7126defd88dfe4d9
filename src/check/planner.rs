//! What each item of a list asks for, under the policy. This is where a line gets its algorithm.

use std::path::{Path, PathBuf};

use super::claim::{Claim, Section};
use super::policy::Policy;
use super::verdict::{Fault, Malformed, Refusal, Unfit, Verdict};
use crate::function::{Algorithm, FunctionCache, Standing};
use crate::hashes::blake3::{self, Hash};
use crate::storage::{Operand, is_dash};
use crate::sumlist::{Entry, Item, Problem, algorithm_of_list, escape};
use crate::sys;

pub enum Step {
    /// The file must be read to tell.
    Check(Claim, Operand),
    Decided(Verdict),
    Signed,
}

impl Step {
    /// About the bytes that it holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::Check(claim, _) => 2 * claim.name.len() + claim.digest.len(),
            Self::Decided(verdict) => verdict.weight(),
            Self::Signed => 0,
        }
    }
}

/// How a line stands among others of the same name.
#[derive(Debug, Clone, Copy)]
pub struct Rank {
    pub name: Hash,
    /// `None` for an algorithm that we lack.
    pub standing: Option<Standing>,
    pub is_asked_for: bool,
}

impl Rank {
    fn new(name: &[u8], standing: Option<Standing>, is_asked_for: bool) -> Self {
        Self { name: blake3::hash(name), standing, is_asked_for }
    }
}

/// The list that items come from.
pub struct Origin {
    pub operand: Operand,
    /// Its names are taken from this folder, and not from the current one.
    pub folder: Option<PathBuf>,
    /// Among all the lists.
    number: u64,
    /// What its name says.
    algorithm: Option<Algorithm>,
}

impl Origin {
    pub fn new(operand: Operand, folder: Option<PathBuf>, number: u64) -> Self {
        Self { algorithm: operand.path().and_then(algorithm_of_list), operand, folder, number }
    }
}

pub struct Planner<'a> {
    pub policy: &'a Policy,
    pub functions: FunctionCache,
}

impl Planner<'_> {
    pub fn plan(&mut self, list: &Origin, line: u64, item: Item) -> (Step, Option<Rank>) {
        let malformed = |why| Step::Decided(Verdict::Malformed(line, why));
        match item {
            Item::Entry(entry) => {
                let (planned, rank) = self.plan_entry(list, line, entry);
                (planned.unwrap_or_else(malformed), Some(rank))
            }
            Item::Sidecar(entry) => (self.plan_sidecar(list, line, entry).unwrap_or_else(malformed), None),
            Item::Foreign { algorithm, name } => {
                let rank = Rank::new(&name, None, false);
                (
                    malformed(Malformed::Unfit { name, digest: Vec::new(), why: Unfit::Foreign(algorithm) }),
                    Some(rank),
                )
            }
            Item::Signed => (Step::Signed, None),
            Item::Broken(problem) => (Step::Decided(Verdict::Fault(Fault::Broken(line, problem))), None),
            Item::Malformed(problem) => (malformed(Malformed::Unparsed(problem)), None),
            Item::Name(_) => (malformed(Malformed::Unparsed(Problem::Form)), None),
        }
    }

    fn plan_entry(&mut self, list: &Origin, line: u64, mut entry: Entry) -> (Result<Step, Malformed>, Rank) {
        let candidates = self.candidates(list, &entry);
        let algorithm =
            candidates.as_ref().map_or_else(|(algorithm, _)| *algorithm, |(algorithms, _)| algorithms[0]);
        let is_asked_for = self.policy.chosen_algorithm == Some(algorithm);
        let rank = Rank::new(&entry.name, Some(algorithm.standing()), is_asked_for);
        if entry.may_have_mode && starts_with_mode(list, &entry.name) {
            return (Err(Malformed::OtherMode), rank);
        }
        let Some(rest) = self.policy.strip_prefix(&entry.name) else {
            return (Ok(Step::Decided(Verdict::Refused(entry.name, Refusal::LacksPrefix))), rank);
        };
        entry.name.drain(..entry.name.len() - rest.len());
        if let Some(folder) = &list.folder {
            move_into(folder, &mut entry);
        }
        (self.claim(line, entry, candidates).and_then(|claim| self.with_operand(list, claim)), rank)
    }

    fn with_operand(&self, list: &Origin, claim: Claim) -> Result<Step, Malformed> {
        let path = sys::path_from_bytes(claim.name.clone()).ok_or(Malformed::NotUtf8)?;
        if self.policy.mends_names && claim.name.iter().all(|&byte| byte == b' ') && !path.exists() {
            return Err(Malformed::OnlyBlanks);
        }
        if self.policy.refuses_stdin_twice && list.operand == Operand::Stdin && is_dash(&path) {
            return Err(Malformed::Unparsed(Problem::Form));
        }
        let is_as_written = self.policy.prefix.is_none() && list.folder.is_none();
        Ok(Step::Check(claim, if is_as_written { Operand::new(path) } else { Operand::Path(path) }))
    }

    fn plan_sidecar(&mut self, list: &Origin, line: u64, mut entry: Entry) -> Result<Step, Malformed> {
        let mut path = self.policy.file_of_sidecar(list.operand.name()).ok_or(Malformed::Nameless)?;
        if let Some((folder, name)) = list.folder.as_ref().zip(path.file_name()) {
            path = folder.join(name);
        }
        entry.name = sys::path_to_bytes(&path).into();
        entry.escaped = escape(&entry.name) != entry.name;
        let candidates = self.candidates(list, &entry);
        Ok(Step::Check(self.claim(line, entry, candidates)?, Operand::Path(path)))
    }

    /// The algorithm that the rules give a line. Where that rests on a bare header or the list's
    /// name, which 0.1.0 did not read, the line also passes as what it was taken for then.
    fn candidates(&mut self, list: &Origin, entry: &Entry) -> Candidates {
        let chosen = self.policy.chosen_algorithm;
        let former = entry.algorithm.or(chosen).unwrap_or(Algorithm::Blake3);
        let (algorithm, header_line) = match (entry.bare_header, list.algorithm) {
            (Some((line, algorithm)), _) => (algorithm, line),
            (None, Some(algorithm)) if entry.algorithm.or(chosen).is_none() => (algorithm, 0),
            _ => (former, 0),
        };
        let fits = self.fit(list, entry, algorithm);
        if algorithm == former || former.standing() != Standing::Family {
            return fits.map(|()| (vec![algorithm], None)).map_err(|why| (algorithm, why));
        }
        let section = Some(Section { list: list.number, header_line });
        match (fits, self.fit(list, entry, former)) {
            (Ok(()), Ok(())) => Ok((vec![algorithm, former], section)),
            (Ok(()), Err(_)) => Ok((vec![algorithm], section)),
            (Err(_), Ok(())) => Ok((vec![former], section)),
            (Err(why), Err(_)) => Err((algorithm, why)),
        }
    }

    fn fit(&mut self, list: &Origin, entry: &Entry, algorithm: Algorithm) -> Result<(), Unfit> {
        let len = entry.digest.len() as u64;
        self.policy.lengths.check(algorithm, entry.tagged, len)?;
        self.functions.get(algorithm, len).map_err(Unfit::Impossible)?;
        let is_asked_for = [self.policy.chosen_algorithm, list.algorithm].contains(&Some(algorithm));
        if algorithm.standing() == Standing::Broken && !is_asked_for {
            Err(Unfit::NotAskedFor(algorithm))
        } else {
            Ok(())
        }
    }

    fn claim(&mut self, line: u64, entry: Entry, candidates: Candidates) -> Result<Claim, Malformed> {
        let Entry { algorithm: stated, bare_header, digest, name, escaped, .. } = entry;
        let functions = candidates.map_err(|(_, why)| why).and_then(|(algorithms, section)| {
            Ok((
                self.functions.get_all(&algorithms, digest.len() as u64).map_err(Unfit::Impossible)?,
                section,
            ))
        });
        match functions {
            Ok((functions, section)) => {
                let states_algorithm = stated.is_some() || bare_header.is_some();
                Ok(Claim {
                    line,
                    name,
                    is_escaped: escaped,
                    digest,
                    functions,
                    section,
                    states_algorithm,
                    is_covered: false,
                })
            }
            // No flag would make the line anything else.
            Err(why) if stated.is_some() || bare_header.is_some() => {
                Err(Malformed::Unfit { name, digest: Vec::new(), why })
            }
            Err(why) => Err(Malformed::Unfit { name, digest, why }),
        }
    }
}

/// What a line may be checked as, the likeliest first, and the section that settles which. Or else
/// its algorithm, and why it cannot be checked as that.
type Candidates = Result<(Vec<Algorithm>, Option<Section>), (Algorithm, Unfit)>;

/// Whether the first byte is no part of the name, as only the rest names a file.
fn starts_with_mode(list: &Origin, name: &[u8]) -> bool {
    let folder = list.folder.as_deref().unwrap_or(Path::new(""));
    let exists = |name: &[u8]| {
        sys::path_from_bytes(name.into()).is_some_and(|path| folder.join(path).symlink_metadata().is_ok())
    };
    !exists(name) && name.get(1..).is_some_and(exists)
}

fn move_into(folder: &Path, entry: &mut Entry) {
    let (folder, name) = (sys::path_to_bytes(folder), entry.name.strip_prefix(b"./").unwrap_or(&entry.name));
    if !folder.is_empty() && !sys::path_from_bytes(name.into()).is_some_and(|path| path.has_root()) {
        entry.escaped |= escape(&folder) != folder;
        entry.name = [folder.strip_suffix(b"/").unwrap_or(&folder), b"/", name].concat();
    }
}
