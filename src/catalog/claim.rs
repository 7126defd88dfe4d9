//! What one entry asserts, and how to find out whether it is so.

use std::path::PathBuf;

use super::candidates::Candidates;
use super::spelling;
use crate::engine::{Hashed, Request, SecondTry};
use crate::function::{Algorithm, FunctionCache, FunctionSet};
use crate::storage::Input;
use crate::sumlist::needs_escape;
use crate::sys;

/// That the file of this name has this digest. It takes little memory, as millions may be held.
#[derive(Debug, Clone)]
pub struct Claim {
    digest_and_name: Box<[u8]>,
    digest_len: u32,
    pub candidates: Candidates,
    marks: u8,
}

const ESCAPED: u8 = 1;
const TAGGED: u8 = 2;
const STDIN: u8 = 4;
const NAMELESS: u8 = 8;

impl Claim {
    /// A claim that no list makes yet.
    pub fn new(name: &[u8], digest: &[u8], candidates: Candidates) -> Self {
        let marks = if needs_escape(name) { ESCAPED } else { 0 };
        Self {
            digest_and_name: [digest, name].concat().into(),
            digest_len: digest.len() as u32,
            candidates,
            marks,
        }
    }

    pub(super) fn as_listed(self, is_escaped: bool, is_tagged: bool, is_stdin: bool) -> Self {
        let marks = [(is_escaped, ESCAPED), (is_tagged, TAGGED), (is_stdin, STDIN)];
        Self { marks: marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1).sum(), ..self }
    }

    pub(super) fn nameless(self, is_nameless: bool) -> Self {
        Self { marks: self.marks | if is_nameless { NAMELESS } else { 0 }, ..self }
    }

    /// The same of another file.
    pub fn about(&self, name: &[u8]) -> Self {
        let claim = Self::new(name, self.digest(), self.candidates);
        Self { marks: claim.marks | self.marks & TAGGED, ..claim }
    }

    /// The same of the file as it is really spelled.
    pub fn respelled(&self, name: &[u8]) -> Self {
        Self { marks: self.marks, ..self.about(name) }
    }

    pub fn name(&self) -> &[u8] {
        &self.digest_and_name[self.digest_len as usize..]
    }

    pub fn digest(&self) -> &[u8] {
        &self.digest_and_name[..self.digest_len as usize]
    }

    /// Once the claim is [settled](Self::settle), that of its verdict.
    pub fn algorithm(&self) -> Algorithm {
        self.candidates.likeliest()
    }

    /// Whether the list has the name in its escaped form, as results then do.
    pub fn is_escaped(&self) -> bool {
        self.marks & ESCAPED != 0
    }

    pub fn is_tagged(&self) -> bool {
        self.marks & TAGGED != 0
    }

    /// Whether the list is only the digest, and the name comes from the list's own.
    pub fn is_nameless(&self) -> bool {
        self.marks & NAMELESS != 0
    }

    /// Whether it is about a folder as a whole.
    pub fn is_of_folder(&self) -> bool {
        self.name().ends_with(b"/")
    }

    pub fn path(&self) -> PathBuf {
        sys::path_from_bytes(self.name().into()).unwrap_or_default()
    }

    pub fn input(&self) -> Input {
        if self.marks & STDIN == 0 { Input::Path(self.path()) } else { Input::Stdin }
    }

    /// The file that the name means, if none has it as written.
    pub fn respelling(&self) -> Option<PathBuf> {
        spelling::has_others(self.name()).then(|| spelling::finder(self.is_escaped())(&self.path()))?
    }

    /// Whether the two digests could be equal for one file.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        self.digest_len == other.digest_len && self.candidates.shared_with(other.candidates).is_some()
    }

    /// Asks for the likeliest digest, and for the others only if that is wrong. Each read also gives the
    /// digests of `extra`, last. The cache must have the recipe that the candidates were chosen by.
    pub fn request(&self, input: Input, cache: &mut FunctionCache, extra: Option<&FunctionSet>) -> Request {
        let mut functions = |algorithms: &[Algorithm]| {
            let own =
                cache.get_all(algorithms, self.digest_len.into()).expect("a candidate takes the recipe");
            extra.map(|extra| own.and(extra)).unwrap_or(own)
        };
        let others: arrayvec::ArrayVec<_, { Algorithm::ALL.len() }> = self.candidates.others().collect();
        let second_try = (!others.is_empty())
            .then(|| SecondTry { expected: self.digest().into(), functions: functions(&others) });
        Request { second_try, ..Request::new(input, &functions(&[self.algorithm()])) }
    }

    /// Takes the answer to its request. The algorithm that matches, or else `fallback`, becomes the
    /// claim's, and its digest comes first.
    pub fn settle(&mut self, hashed: &mut Hashed, fallback: Option<Algorithm>) {
        if hashed.second_sums.is_empty() || hashed.sums[0].matches(self.digest()) {
            return;
        }
        let others = || self.candidates.others().enumerate();
        let matching = others().find(|&(place, _)| hashed.second_sums[place].matches(self.digest()));
        if let Some((place, algorithm)) =
            matching.or_else(|| others().find(|other| Some(other.1) == fallback))
        {
            self.candidates = self.candidates.preferring(algorithm);
            hashed.sums = std::mem::take(&mut hashed.second_sums);
            hashed.sums.swap(0, place);
        }
    }
}

impl AsRef<Self> for Claim {
    fn as_ref(&self) -> &Self {
        self
    }
}
