//! What each item of a list asks for, under the policy.

use std::path::Path;

use super::claim::Claim;
use super::policy::Policy;
use super::verdict::{Fault, Malformed, Refusal, Verdict};
use crate::function::FunctionCache;
use crate::storage::{Operand, is_dash};
use crate::sumlist::{Entry, Item, Problem};
use crate::sys;

pub enum Step {
    /// The file must be read to tell.
    Check(Claim, Operand),
    /// An entry of an algorithm that we lack.
    Foreign {
        algorithm: String,
        name: Vec<u8>,
    },
    Decided(Verdict),
    Signed,
}

pub struct Planner<'a> {
    pub policy: &'a Policy,
    pub functions: FunctionCache,
}

impl Planner<'_> {
    pub fn plan(&mut self, list: &Operand, line: u64, item: Item) -> Step {
        let planned = match item {
            Item::Entry(entry) => self.plan_entry(list, line, entry),
            Item::Sidecar(entry) => self.plan_sidecar(list.name(), line, entry),
            Item::Foreign { algorithm, name } => Ok(Step::Foreign { algorithm, name }),
            Item::Signed => Ok(Step::Signed),
            Item::Broken(problem) => Ok(Step::Decided(Verdict::Fault(Fault::Broken(line, problem)))),
            Item::Malformed(problem) => Err(Malformed::Unparsed(problem)),
            Item::Name(_) => Err(Malformed::Unparsed(Problem::Form)),
        };
        planned.unwrap_or_else(|why| Step::Decided(Verdict::Malformed(line, why)))
    }

    fn plan_entry(&mut self, list: &Operand, line: u64, entry: Entry) -> Result<Step, Malformed> {
        let mut claim = self.claim(line, entry)?;
        let Some(rest) = self.policy.strip_prefix(&claim.name) else {
            return Ok(Step::Decided(Verdict::Refused(claim.name, Refusal::LacksPrefix)));
        };
        claim.name.drain(..claim.name.len() - rest.len());
        let path = sys::path_from_bytes(claim.name.clone()).ok_or(Malformed::NotUtf8)?;
        if self.policy.mends_names && claim.name.iter().all(|&byte| byte == b' ') && !path.exists() {
            return Err(Malformed::OnlyBlanks);
        }
        if self.policy.refuses_stdin_twice && *list == Operand::Stdin && is_dash(&path) {
            return Err(Malformed::Unparsed(Problem::Form));
        }
        let operand = if self.policy.prefix.is_some() { Operand::Path(path) } else { Operand::new(path) };
        Ok(Step::Check(claim, operand))
    }

    fn plan_sidecar(&mut self, list: &Path, line: u64, entry: Entry) -> Result<Step, Malformed> {
        let path = self.policy.file_of_sidecar(list).ok_or(Malformed::Nameless)?;
        let claim = self.claim(line, entry)?.about(sys::path_to_bytes(&path).into());
        Ok(Step::Check(claim, Operand::Path(path)))
    }

    fn claim(&mut self, line: u64, entry: Entry) -> Result<Claim, Malformed> {
        let Entry { algorithm: stated, tagged, digest, name, escaped } = entry;
        let (algorithm, len) = (stated.unwrap_or(self.policy.algorithm), digest.len() as u64);
        self.policy.lengths.check(algorithm, tagged, len)?;
        let functions = self.functions.get(algorithm, len).map_err(Malformed::Impossible)?;
        Ok(Claim { line, name, is_escaped: escaped, digest, functions, states_algorithm: stated.is_some() })
    }
}
