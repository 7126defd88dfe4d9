//! Outcomes, in the order of the lists, to verdicts and their tally.

use std::io;
use std::path::PathBuf;

use super::job::{Policy, Task};
use super::observer::{List, Mender, Observer, Remark};
use super::omission::Omission;
use super::tally::Tally;
use super::verdict::{Fault, Verdict};
use crate::catalog::{Candidates, Claim, Malformed};
use crate::engine::{self, Hashed, Outcome, Sink as _};
use crate::function::{Algorithm, FunctionCache, FunctionSet};
use crate::storage::{Input, ReadError};
use crate::sys;

/// So many missing files in a row are gathered, to be restored together.
const MOST_HELD: usize = 1024;

/// Why a file is being read.
pub enum Purpose {
    /// The candidates are the claim's as its line gave them, before any was preferred.
    Check { line: u64, claim: Claim, listed: Candidates },
    /// It is beside a sidecar, whose entry opens another file. Only a failure has a verdict.
    CheckNamesake(Claim),
    /// No entry has its name, but one that is absent may have its content.
    Recognise,
}

pub enum Note {
    Starts(List),
    Decided(Verdict),
    Remark(Remark),
    Ends,
}

pub struct Judge<'a> {
    policy: &'a Policy,
    pub task: Task<'a>,
    observers: Vec<&'a mut dyn Observer>,
    /// The bytes that the engine has hashed, and those that the mender has.
    bytes: [u64; 2],
    pub list: List,
    /// For each set of candidates, the one that matched last.
    matched: Vec<(Candidates, Algorithm)>,
    /// The last entries, whose files are missing and are yet to be restored.
    held: Vec<Missing>,
    pub total: Tally,
}

struct Missing {
    claim: Claim,
    error: ReadError,
    listed: Candidates,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, task: Task<'a>, observers: Vec<&'a mut dyn Observer>) -> Self {
        let (list, total) = (List::new(Input::Stdin, None, false), Tally::new(policy.allows_malformed));
        Self { policy, task, observers, bytes: [0; 2], list, matched: Vec::new(), held: Vec::new(), total }
    }

    /// Every verdict comes through here.
    pub fn pronounce(&mut self, verdict: Verdict) -> io::Result<()> {
        self.list.tally.add(verdict.class());
        self.total.add(verdict.class());
        self.list.entries += u64::from(!matches!(verdict, Verdict::Malformed(..) | Verdict::Fault(_)));
        self.observers.iter_mut().try_for_each(|observer| observer.verdict(&verdict))
    }

    /// One verdict stands for all the entries of one name.
    pub fn pronounce_on_name(
        &mut self,
        claims: Vec<Claim>,
        verdict: impl FnOnce(Claim) -> Verdict,
    ) -> io::Result<()> {
        let mut verdict = Some(verdict);
        for claim in claims {
            self.pronounce(
                verdict.take().map_or(Verdict::Omitted(Omission::SameName), |verdict| verdict(claim)),
            )?;
        }
        Ok(())
    }

    pub fn matched_last(&self, listed: Candidates) -> Option<Algorithm> {
        matched_last(&self.matched, listed)
    }

    /// What an audit must hash new files with, to recognise those that have moved.
    pub fn functions_for_new_files(&mut self, cache: &mut FunctionCache) -> Option<FunctionSet> {
        self.task.audit_mut()?.absent.choose_functions(|listed| matched_last(&self.matched, listed), cache)
    }

    fn show(&mut self, mut show: impl FnMut(&mut dyn Observer, &List)) {
        self.observers.iter_mut().for_each(|observer| show(*observer, &self.list));
    }

    fn judge(&mut self, line: u64, mut claim: Claim, listed: Candidates, outcome: Outcome) -> io::Result<()> {
        let Outcome { input, result } = outcome;
        if input.name().as_os_str().as_encoded_bytes() != claim.name() {
            claim = claim.respelled(&sys::path_to_bytes(input.name()));
        }
        let is_missing = result.as_ref().is_err_and(ReadError::is_missing);
        if is_missing
            && self.policy.rules.mends_names
            && memchr::memmem::find(claim.name(), "\u{fffd}".as_bytes()).is_some()
        {
            return self.note(Note::Decided(Verdict::Malformed(line, Malformed::ReplacementCharacter)));
        }
        if is_missing && self.task.subset().ignores_missing {
            return self.pronounce(Verdict::Ignored(claim));
        }
        if let (Some(audit), Some(_)) =
            (self.task.audit_mut().filter(|audit| !audit.has_walked()), input.as_path())
        {
            if result.as_ref().is_err_and(ReadError::is_no_such_name) {
                // Its verdict waits for the walk, which may find it elsewhere.
                claim.candidates = listed;
                audit.add(claim, false);
                self.list.entries += 1;
                return Ok(());
            }
            audit.add(claim.clone(), true);
        }
        match Verdict::of(claim, result, self.matched_last(listed).or(Some(listed.likeliest()))) {
            Verdict::Missing(claim, error) if matches!(self.task, Task::Restore(..)) => {
                self.held.push(Missing { claim, error, listed });
                if self.held.len() == MOST_HELD { self.restore_held() } else { Ok(()) }
            }
            verdict => self.conclude(verdict, listed),
        }
    }

    /// Must come before anything else is shown or mended.
    pub fn restore_held(&mut self) -> io::Result<()> {
        let mut held = std::mem::take(&mut self.held).into_iter();
        while held.len() != 0 {
            let claims = Vec::from_iter(held.as_slice().iter().map(|missing| &missing.claim));
            let restored = match self.mender() {
                Some((mender, mut on_bytes)) => mender.restore_together(&claims, &mut on_bytes),
                None => vec![None],
            };
            for (restored, Missing { claim, error, listed }) in restored.into_iter().zip(&mut held) {
                self.conclude(restored.unwrap_or(Verdict::Missing(claim, error)), listed)?;
            }
            self.waiting(self.bytes[0]);
        }
        Ok(())
    }

    /// Mends what can be mended, and pronounces the verdict that then holds.
    fn conclude(&mut self, verdict: Verdict, listed: Candidates) -> io::Result<()> {
        let list = self.list.id;
        let (verdict, unrestored) = match self.mender() {
            Some((mender, mut on_bytes)) => mender.mend(verdict, list, &mut on_bytes),
            None => (verdict, None),
        };
        if let Verdict::Ok(claim, _) | Verdict::Restored(claim, _) = &verdict {
            self.matched.retain(|(candidates, _)| *candidates != listed);
            self.matched.push((listed, claim.algorithm()));
        }
        let remark = match (&verdict, unrestored) {
            (
                Verdict::Differs(claim, _)
                | Verdict::Edited(claim, _)
                | Verdict::Missing(claim, _)
                | Verdict::Unreadable(claim, _),
                Some(why),
            ) => Some(Remark::NotRestored(claim.name().into(), why)),
            _ => None,
        };
        self.pronounce(verdict)?;
        remark.map_or(Ok(()), |remark| self.note(Note::Remark(remark)))
    }

    /// With what shows its progress.
    fn mender(&mut self) -> Option<(&mut dyn Mender, impl FnMut(u64))> {
        let Self { task: Task::Restore(_, mender), observers, bytes: [hashed, mended], .. } = self else {
            return None;
        };
        Some((&mut **mender, |len| {
            *mended += len;
            observers.iter_mut().for_each(|observer| observer.waiting(*hashed + *mended));
        }))
    }

    /// A file that cannot be read stays new.
    fn recognise(&mut self, path: PathBuf, hashed: Option<Hashed>) -> io::Result<()> {
        match self
            .task
            .audit_mut()
            .zip(hashed)
            .and_then(|(audit, hashed)| audit.absent.take_with_content(&hashed.sums))
        {
            Some(claims) => self.pronounce_on_name(claims, |claim| Verdict::Moved(claim, path)),
            None => self.pronounce(Verdict::New(path)),
        }
    }

    fn end_list(&mut self) -> io::Result<()> {
        let List { tally, entries, is_searched, .. } = self.list;
        let fault = if entries == 0 {
            (tally.faults == 0).then_some(Fault::NoEntries)
        } else {
            (self.task.subset().ignores_missing && tally.verified() == 0 && !is_searched)
                .then_some(Fault::NothingVerified)
        };
        self.show(|observer, list| observer.lines_end(list));
        if let Some(fault) = fault {
            self.pronounce(Verdict::Fault(fault))?;
        }
        self.show(|observer, list| observer.list_ends(list));
        Ok(())
    }
}

fn matched_last(matched: &[(Candidates, Algorithm)], listed: Candidates) -> Option<Algorithm> {
    matched.iter().find(|(candidates, _)| *candidates == listed).map(|&(_, algorithm)| algorithm)
}

impl engine::Sink<Purpose, Note> for Judge<'_> {
    fn hashed(&mut self, purpose: Purpose, outcome: Outcome) -> io::Result<()> {
        if !outcome.result.as_ref().is_err_and(ReadError::is_missing) {
            self.restore_held()?;
        }
        match purpose {
            Purpose::Check { line, claim, listed } => self.judge(line, claim, listed, outcome),
            Purpose::CheckNamesake(claim) => match Verdict::of(claim, outcome.result, None) {
                Verdict::Ok(claim, _) => self.note(Note::Remark(Remark::NamesakeMatches(claim.path()))),
                failure => self.note(Note::Decided(failure)),
            },
            Purpose::Recognise => self.recognise(outcome.input.name().into(), outcome.result.ok()),
        }
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        self.restore_held()?;
        match note {
            Note::Starts(list) => {
                self.list = list;
                self.show(|observer, list| observer.list_starts(list));
            }
            Note::Decided(verdict) => self.pronounce(verdict)?,
            Note::Remark(remark) => self.show(|observer, _| observer.remark(&remark)),
            Note::Ends => self.end_list()?,
        }
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.bytes[0] = bytes;
        let all = self.bytes.iter().sum();
        self.show(|observer, _| observer.waiting(all));
    }
}
