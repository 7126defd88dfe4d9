//! What the engine is asked, and what it answers.

use std::io;
use std::path::{Path, PathBuf};

use crate::function::{FunctionSet, Sum};
use crate::storage::{Input, ReadError, Source};
use crate::sys::Stat;

/// Is told of each run of bytes as it is hashed.
pub type OnBytes<'a> = &'a mut dyn FnMut(u64);

pub struct Request {
    pub input: Input,
    pub functions: FunctionSet,
    /// Anything but a regular file is an error.
    pub must_be_regular: bool,
    /// A walk has found it to be one.
    pub was_regular: bool,
    /// Finds the file under another spelling, if there is none of this name.
    pub respell: Option<fn(&Path) -> Option<PathBuf>>,
    pub second_try: Option<SecondTry>,
}

/// More digests, which are wanted only if the first are not those expected.
#[derive(Clone)]
pub struct SecondTry {
    /// One digest, or those of the first few functions, end to end.
    pub expected: Box<[u8]>,
    pub functions: FunctionSet,
}

impl Request {
    pub fn new(input: Input, functions: &FunctionSet) -> Self {
        Self {
            input,
            functions: functions.clone(),
            must_be_regular: false,
            was_regular: false,
            respell: None,
            second_try: None,
        }
    }

    /// For a name that a walk has found.
    pub fn regular_file(path: PathBuf, functions: &FunctionSet) -> Self {
        Self { must_be_regular: true, was_regular: true, ..Self::new(Input::Path(path), functions) }
    }

    /// `hash` reads the input. One that cannot be read twice gets the second try in its one read.
    pub fn answer(
        &self,
        can_read_twice: bool,
        mut hash: impl FnMut(&FunctionSet) -> Result<Hashed, ReadError>,
    ) -> Result<Hashed, ReadError> {
        let Some(second_try) = self.second_try.as_ref().filter(|_| !can_read_twice) else {
            let hashed = hash(&self.functions)?;
            let Some(functions) = self.functions_to_try_after(&hashed) else { return Ok(hashed) };
            return Ok(Hashed { second_sums: hash(functions)?.sums, ..hashed });
        };
        let mut hashed = hash(&self.functions.and(&second_try.functions))?;
        hashed.second_sums = hashed.sums.split_off(self.functions.functions().len());
        Ok(hashed)
    }

    pub(super) fn functions_to_try_after(&self, hashed: &Hashed) -> Option<&FunctionSet> {
        let second_try = self.second_try.as_ref()?;
        let (mut expected, mut sums) = (&second_try.expected[..], hashed.sums.iter());
        while !expected.is_empty() {
            let is_right =
                |sum: &Sum| expected.split_off(..sum.size() as usize).is_some_and(|own| sum.matches(own));
            if !sums.next().is_some_and(is_right) {
                return Some(&second_try.functions);
            }
        }
        None
    }

    /// To be called when no file has the name. Returns whether the request has a better one now.
    pub(super) fn try_respelling(&mut self) -> bool {
        let found = self.respell.take().zip(self.input.as_path()).and_then(|(respell, path)| respell(path));
        let Some(found) = found else { return false };
        self.input = Input::Path(found);
        true
    }

    pub(super) fn open(
        &mut self,
        open: impl Fn(&Input) -> Result<Source, ReadError>,
    ) -> Result<Source, ReadError> {
        match open(&self.input) {
            Err(error) if error.is_no_such_name() && self.try_respelling() => open(&self.input),
            opened => opened,
        }
    }
}

/// What became of one input.
#[derive(Debug)]
pub struct Outcome {
    /// The input that was pushed.
    pub input: Input,
    pub(crate) result: Result<Hashed, ReadError>,
}

impl Outcome {
    /// Its digest. A regular file that changed while it was read has none.
    pub fn sum(self) -> io::Result<Sum> {
        Ok(self.result?.sums.swap_remove(0))
    }
}

#[derive(Debug)]
pub struct Hashed {
    /// One for each function of the request.
    pub sums: Vec<Sum>,
    /// One for each function of its second try, if that was made.
    pub second_sums: Vec<Sum>,
    /// How the file stood from before its first byte was read until after its last.
    pub stat: Stat,
    pub is_empty: bool,
}

impl Hashed {
    pub fn new(sums: Vec<Sum>, stat: Stat, is_empty: bool) -> Self {
        Self { sums, second_sums: Vec::new(), stat, is_empty }
    }
}
