//! Replies, in the order of the lists, to verdicts and their tally.

use std::io;
use std::path::PathBuf;

use super::audit::Audit;
use super::claim::Claim;
use super::policy::Policy;
use super::settlement::Settlement;
use super::tally::Tally;
use super::verdict::{Fault, Malformed, Verdict};
use crate::engine::{Consumer, Hashed, Reply};
use crate::function::FunctionSet;
use crate::storage::{Operand, ReadError};
use crate::sys::{self, FileId};

/// Is shown all that a check finds, in order.
pub trait Observer {
    fn list_starts(&mut self, list: &List);

    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()>;

    /// One more verdict may follow, on the list as a whole.
    fn lines_end(&mut self, list: &List);

    fn list_ends(&mut self, list: &List);

    fn remark(&mut self, remark: Remark);

    /// See [`Consumer::waiting`].
    fn waiting(&mut self, bytes: u64);
}

/// What is worth knowing, and has no part in the result.
pub enum Remark {
    SignatureNotChecked,
    /// The file that a sidecar is named after matches it, though its entry opens another.
    NamesakeMatches(PathBuf),
    /// The next entry is read from standard input.
    ReadsStdin,
    /// An audit found a listed name to be a symbolic link.
    IsLink(PathBuf),
    /// How many links and special files a walk passed over.
    NotWalked(u64),
    /// How many entries were not checked, as their names are excluded.
    Excluded(u64),
}

/// One list so far. The files that were selected from all the lists count as one more.
pub struct List {
    pub operand: Operand,
    pub id: Option<FileId>,
    pub tally: Tally,
    /// Well-formed entries, whatever became of them.
    pub entries: u64,
    /// Its entries are only searched for the files that were selected.
    is_searched: bool,
}

impl List {
    pub(super) fn new(operand: Operand, id: Option<FileId>, is_searched: bool) -> Self {
        Self { operand, id, tally: Tally::default(), entries: 0, is_searched }
    }
}

/// Why a file is being read.
pub(super) enum Purpose {
    Check(Claim),
    /// It is beside a sidecar, whose entry opens another file. Only a failure has a verdict.
    CheckNamesake(Claim),
    /// No entry has its name. These functions tell whether a missing one has its content.
    Recognise(FunctionSet),
}

pub(super) enum Note {
    Starts(List),
    Decided(Verdict),
    Remark(Remark),
    Ends,
}

pub(super) struct Judge<'a, O> {
    pub policy: &'a Policy,
    pub observer: &'a mut O,
    pub audit: Option<Audit>,
    pub list: List,
    pub settlement: Settlement,
    pub total: Tally,
}

impl<O: Observer> Judge<'_, O> {
    /// Every verdict comes through here.
    pub fn pronounce(&mut self, verdict: Verdict) -> io::Result<()> {
        self.list.tally.add(&verdict);
        self.total.add(&verdict);
        self.list.entries += u64::from(!matches!(verdict, Verdict::Malformed(..) | Verdict::Fault(_)));
        self.observer.verdict(&verdict)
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

    fn judge(&mut self, mut claim: Claim, Reply { operand, mut result }: Reply) -> io::Result<()> {
        if operand.name().as_os_str().as_encoded_bytes() != claim.name {
            claim.name = sys::path_to_bytes(operand.name()).into();
        }
        let settled = result.as_mut().map_or(Ok(()), |hashed| self.settlement.apply(&mut claim, hashed));
        if self.settlement.passes_over(&claim) {
            return self.pronounce(Verdict::PassedOver);
        }
        let is_missing = result.as_ref().is_err_and(ReadError::is_missing);
        if is_missing
            && self.policy.mends_names
            && memchr::memmem::find(&claim.name, "\u{fffd}".as_bytes()).is_some()
        {
            return self.pronounce(Verdict::Malformed(claim.line, Malformed::ReplacementCharacter));
        }
        if is_missing && self.policy.ignores_missing {
            return self.pronounce(Verdict::Ignored(claim));
        }
        if let (Some(audit), Some(path)) = (&mut self.audit, operand.path()) {
            if result.as_ref().is_err_and(ReadError::is_no_such_name) {
                // Its verdict waits for the walk, which may find it elsewhere.
                audit.add_absent(claim, self.policy.mends_names);
                self.list.entries += 1;
                return Ok(());
            }
            audit.add_present(path);
        }
        if let Err(why) = settled {
            return self.pronounce(Verdict::Malformed(
                claim.line,
                Malformed::Unfit { name: claim.name, digest: Vec::new(), why },
            ));
        }
        self.pronounce(Verdict::of(claim, result))
    }

    fn judge_namesake(&mut self, mut claim: Claim, Reply { operand, mut result }: Reply) -> io::Result<()> {
        // The entry's own verdict tells if its line does not fit.
        if let Ok(hashed) = &mut result {
            let _ = self.settlement.apply(&mut claim, hashed);
        }
        match Verdict::of(claim, result) {
            Verdict::Ok(..) => self.observer.remark(Remark::NamesakeMatches(operand.name().into())),
            failure => self.pronounce(failure)?,
        }
        Ok(())
    }

    /// A file that cannot be read stays new.
    fn recognise(
        &mut self,
        path: PathBuf,
        functions: &FunctionSet,
        hashed: Option<Hashed>,
    ) -> io::Result<()> {
        let audit = self.audit.as_mut().zip(hashed);
        match audit.and_then(|(audit, hashed)| audit.absent.take_with_content(functions, &hashed.sums)) {
            Some(claims) => self.pronounce_on_name(claims, |claim| Verdict::Moved(claim, path)),
            None => self.pronounce(Verdict::New(path)),
        }
    }

    fn end_list(&mut self) -> io::Result<()> {
        let List { tally, entries, is_searched, .. } = self.list;
        let fault = if entries == 0 {
            (tally.faults == 0).then_some(Fault::NoEntries)
        } else {
            (self.policy.ignores_missing && tally.ok == 0 && !is_searched).then_some(Fault::NothingVerified)
        };
        self.observer.lines_end(&self.list);
        if let Some(fault) = fault {
            self.pronounce(Verdict::Fault(fault))?;
        }
        self.observer.list_ends(&self.list);
        Ok(())
    }
}

impl<O: Observer> Consumer<Purpose, Note> for Judge<'_, O> {
    fn reply(&mut self, purpose: Purpose, reply: Reply) -> io::Result<()> {
        match purpose {
            Purpose::Check(claim) => self.judge(claim, reply),
            Purpose::CheckNamesake(claim) => self.judge_namesake(claim, reply),
            Purpose::Recognise(functions) => {
                self.recognise(reply.operand.name().into(), &functions, reply.result.ok())
            }
        }
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        match note {
            Note::Starts(list) => {
                self.list = list;
                self.observer.list_starts(&self.list);
            }
            Note::Decided(verdict) => self.pronounce(verdict)?,
            Note::Remark(remark) => self.observer.remark(remark),
            Note::Ends => self.end_list()?,
        }
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.observer.waiting(bytes);
    }
}
