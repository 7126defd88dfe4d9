//! Outcomes, in the order of the lists, to verdicts and their tally.

use std::io;
use std::path::PathBuf;

use super::absent::Absent;
use super::audit::Audit;
use super::policy::Policy;
use super::restoration::Unrestored;
use super::sink::{List, Mender, Remark, Sink};
use super::tally::Tally;
use super::verdict::{Fault, Verdict};
use crate::catalog::{Candidates, Claim, Malformed};
use crate::engine::{self, Hashed, Outcome, Sink as _};
use crate::function::Algorithm;
use crate::storage::ReadError;
use crate::sys;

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
    pub policy: &'a Policy,
    pub sinks: Vec<&'a mut dyn Sink>,
    /// An audit has the first while lists are read, and then the second.
    pub audit: Option<Audit>,
    pub absent: Option<Absent>,
    pub mender: Option<&'a mut dyn Mender>,
    /// The bytes that the engine has hashed, and those that the mender has.
    pub bytes: [u64; 2],
    pub list: List,
    /// For each set of candidates, the one that matched last.
    pub matched: Vec<(Candidates, Algorithm)>,
    pub total: Tally,
}

impl Judge<'_> {
    /// Every verdict comes through here.
    pub fn pronounce(&mut self, verdict: Verdict) -> io::Result<()> {
        self.list.tally.add(&verdict);
        self.total.add(&verdict);
        self.list.entries += u64::from(!matches!(verdict, Verdict::Malformed(..) | Verdict::Fault(_)));
        self.sinks.iter_mut().try_for_each(|sink| sink.verdict(&verdict))
    }

    /// One verdict stands for all the entries of one name.
    pub fn pronounce_on_name(
        &mut self,
        claims: Vec<Claim>,
        verdict: impl FnOnce(Claim) -> Verdict,
    ) -> io::Result<()> {
        let mut verdict = Some(verdict);
        for claim in claims {
            self.pronounce(verdict.take().map_or(Verdict::PassedOver, |verdict| verdict(claim)))?;
        }
        Ok(())
    }

    pub fn matched_last(&self, listed: Candidates) -> Option<Algorithm> {
        self.matched.iter().find(|(candidates, _)| *candidates == listed).map(|&(_, algorithm)| algorithm)
    }

    fn show(&mut self, mut show: impl FnMut(&mut dyn Sink, &List)) {
        self.sinks.iter_mut().for_each(|sink| show(*sink, &self.list));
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
            return self.pronounce(Verdict::Malformed(line, Malformed::ReplacementCharacter));
        }
        if is_missing && self.policy.ignores_missing {
            return self.pronounce(Verdict::Ignored(claim));
        }
        if let (Some(audit), Some(_)) = (&mut self.audit, input.as_path()) {
            if result.as_ref().is_err_and(ReadError::is_no_such_name) {
                // Its verdict waits for the walk, which may find it elsewhere.
                claim.candidates = listed;
                audit.add(claim, false);
                self.list.entries += 1;
                return Ok(());
            }
            audit.add(claim.clone(), true);
        }
        let verdict = Verdict::of(claim, result, self.matched_last(listed).or(Some(listed.likeliest())));
        let (verdict, unrestored) = self.mend(verdict);
        if let Verdict::Ok(claim, _) | Verdict::Restored(claim, _) = &verdict {
            self.matched.retain(|(candidates, _)| *candidates != listed);
            self.matched.push((listed, claim.algorithm()));
        }
        self.pronounce(verdict)?;
        unrestored.map_or(Ok(()), |why| {
            self.note(Note::Remark(Remark::NotRestored(sys::path_to_bytes(input.name()).into(), why)))
        })
    }

    fn mend(&mut self, verdict: Verdict) -> (Verdict, Option<Unrestored>) {
        let Self { mender: Some(mender), sinks, bytes: [hashed, mended], .. } = self else {
            return (verdict, None);
        };
        mender.mend(verdict, &mut |len| {
            *mended += len;
            sinks.iter_mut().for_each(|sink| sink.waiting(*hashed + *mended));
        })
    }

    /// A file that cannot be read stays new.
    fn recognise(&mut self, path: PathBuf, hashed: Option<Hashed>) -> io::Result<()> {
        match self
            .absent
            .as_mut()
            .zip(hashed)
            .and_then(|(absent, hashed)| absent.take_with_content(&hashed.sums))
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
            (self.policy.ignores_missing && tally.verified() == 0 && !is_searched)
                .then_some(Fault::NothingVerified)
        };
        self.show(|sink, list| sink.lines_end(list));
        if let Some(fault) = fault {
            self.pronounce(Verdict::Fault(fault))?;
        }
        self.show(|sink, list| sink.list_ends(list));
        Ok(())
    }
}

impl engine::Sink<Purpose, Note> for Judge<'_> {
    fn hashed(&mut self, purpose: Purpose, outcome: Outcome) -> io::Result<()> {
        match purpose {
            Purpose::Check { line, claim, listed } => self.judge(line, claim, listed, outcome),
            Purpose::CheckNamesake(claim) => match Verdict::of(claim, outcome.result, None) {
                Verdict::Ok(claim, _) => self.note(Note::Remark(Remark::NamesakeMatches(claim.path()))),
                failure => self.pronounce(failure),
            },
            Purpose::Recognise => self.recognise(outcome.input.name().into(), outcome.result.ok()),
        }
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        match note {
            Note::Starts(list) => {
                self.list = list;
                self.show(|sink, list| sink.list_starts(list));
            }
            Note::Decided(verdict) => self.pronounce(verdict)?,
            Note::Remark(remark) => self.show(|sink, _| sink.remark(&remark)),
            Note::Ends => self.end_list()?,
        }
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.bytes[0] = bytes;
        let all = self.bytes.iter().sum();
        self.show(|sink, _| sink.waiting(all));
    }
}
