//! What the engine is asked, and what it answers.

use std::path::{Path, PathBuf};

use crate::function::{FunctionSet, Sum};
use crate::storage::{Operand, ReadError, Source};
use crate::sys::Stat;

/// Is told of each run of bytes as it is hashed.
pub type OnBytes<'a> = &'a mut dyn FnMut(u64);

pub struct Request {
    pub operand: Operand,
    pub functions: FunctionSet,
    /// The name was a regular file's, and anything else in its place is an error.
    pub must_be_regular: bool,
    /// Finds the file under another spelling, if there is none of this name.
    pub respell: Option<fn(&Path) -> Option<PathBuf>>,
}

impl Request {
    pub fn new(operand: Operand, functions: &FunctionSet) -> Self {
        Self { operand, functions: functions.clone(), must_be_regular: false, respell: None }
    }

    /// For a name that a walk has found.
    pub fn regular_file(path: PathBuf, functions: &FunctionSet) -> Self {
        Self { must_be_regular: true, ..Self::new(Operand::Path(path), functions) }
    }

    /// To be called when no file has the name. Returns whether the request has a better one now.
    pub(super) fn try_respelling(&mut self) -> bool {
        let found = self.respell.take().zip(self.operand.path()).and_then(|(respell, path)| respell(path));
        let Some(found) = found else { return false };
        self.operand = Operand::Path(found);
        true
    }

    pub(super) fn open(
        &mut self,
        open: impl Fn(&Operand) -> Result<Source, ReadError>,
    ) -> Result<Source, ReadError> {
        match open(&self.operand) {
            Err(error) if error.is_no_such_name() && self.try_respelling() => open(&self.operand),
            opened => opened,
        }
    }
}

pub struct Reply {
    /// As it was spelled in the end.
    pub operand: Operand,
    pub result: Result<Hashed, ReadError>,
}

pub struct Hashed {
    /// One for each function of the request.
    pub sums: Vec<Sum>,
    /// How the file stood from before its first byte was read until after its last.
    pub stat: Stat,
    pub is_empty: bool,
}
