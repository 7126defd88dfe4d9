//! Driving a check: lists are read, and what they ask for is queued for the judge.

use std::io;

use super::audit::Audit;
use super::claim::Claim;
use super::judge::{Judge, List, Note, Observer, Purpose, Remark};
use super::list_file::{Event, ListFile};
use super::locator::Locator;
use super::mixed::Mixed;
use super::only::Selection;
use super::planner::{Planner, Step};
use super::policy::{LengthRule, Policy};
use super::spelling;
use super::tally::Tally;
use super::verdict::{Fault, Verdict};
use crate::engine::{FileHasher, Queue, Request};
use crate::function::FunctionCache;
use crate::storage::{Opener, Operand, Role};
use crate::sumlist::{Item, Reader};
use crate::sys::{self, Folder, Kind};
use crate::walk::Found;

pub struct Checker<'a, O> {
    policy: &'a Policy,
    opener: Opener,
    /// One for all lists, as GNU's syntax remembers how the first was written.
    reader: Reader,
    planner: Planner<'a>,
    mixed: Mixed,
    selection: Option<Selection>,
    /// Tells which names lead out of the files' own folder, if they have one.
    home: Option<Locator>,
    queue: Queue<Purpose, Note>,
    judge: Judge<'a, O>,
}

impl<'a, O: Observer> Checker<'a, O> {
    pub fn new(
        policy: &'a Policy,
        functions: FunctionCache,
        hasher: FileHasher,
        opener: Opener,
        observer: &'a mut O,
    ) -> Self {
        let chosen_len = if let LengthRule::Exactly(len) = policy.lengths { Some(len) } else { None };
        let no_list = List::new(Operand::Stdin, None, false);
        Self {
            policy,
            reader: Reader::new(policy.syntax).with_chosen_len(chosen_len),
            planner: Planner { policy, functions },
            mixed: Mixed::default(),
            selection: (!policy.only.is_empty()).then(|| Selection::new(&policy.only)),
            home: None,
            queue: Queue::new(hasher, opener.clone()),
            opener,
            judge: Judge { policy, observer, audit: None, list: no_list, total: Tally::default() },
        }
    }

    /// Fails a list whose names all lead out of the current folder.
    pub fn confine_to(&mut self, home: Locator) {
        self.home = Some(home);
    }

    pub fn audit(&mut self, audit: Audit) {
        self.judge.audit = Some(audit);
    }

    /// Queues the entries of a list, whose own name is taken from `folder`.
    pub fn check_list(&mut self, folder: &Folder, list: Operand) -> io::Result<()> {
        // Opening a FIFO waits for its writer, and an entry that is queued may name the same stream.
        if list.names_stdin() || !list.stat(folder).is_ok_and(|stat| stat.kind == Kind::File) {
            self.catch_up()?;
        }
        let mut opened = self.opener.claim(folder, &list, Role::List);
        if opened.as_ref().is_err_and(|error| error.is_out_of_descriptors()) {
            self.catch_up()?;
            opened = self.opener.claim(folder, &list, Role::List);
        }
        let id = opened.as_ref().ok().and_then(|source| source.stat().id);
        if let Some(audit) = &mut self.judge.audit {
            audit.add_own_file(id);
        }
        self.note(Note::Starts(List::new(list.clone(), id, self.selection.is_some())))?;
        match opened {
            Ok(source) => {
                let reader = std::mem::replace(&mut self.reader, Reader::new(self.policy.syntax));
                self.read_list(&list, ListFile::new(source, reader))?;
            }
            Err(error) => self.fail(Fault::Unopened(error))?,
        }
        self.note(Note::Ends)
    }

    pub fn fail(&mut self, fault: Fault) -> io::Result<()> {
        self.decide(Verdict::Fault(fault))
    }

    /// Finishes and shows all that is queued.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.queue.drain(&mut self.judge)
    }

    pub fn finish(mut self) -> io::Result<Tally> {
        self.catch_up()?;
        if let Some(selection) = self.selection.take() {
            self.check_selected(&selection)?;
        }
        self.check_misspelt()?;
        self.walk_audited_folder()?;
        while let Some(claims) = self.judge.audit.as_mut().and_then(|audit| audit.absent.take_next()) {
            self.judge.pronounce_on_name(claims, Verdict::Gone)?;
        }
        Ok(self.judge.total)
    }

    fn read_list(&mut self, list: &Operand, mut file: ListFile) -> io::Result<()> {
        for event in &mut file {
            match event {
                Event::Item(line, item) => self.take(list, line, item)?,
                Event::Stalled => self.catch_up()?,
                Event::Failed(error) => self.fail(Fault::Unreadable(error))?,
            }
        }
        self.reader = file.reader;
        self.reader.restart();
        self.settle_mixed_lines(u64::MAX)?;
        self.mixed = Mixed::default();
        Ok(())
    }

    fn take(&mut self, list: &Operand, line: u64, item: Item) -> io::Result<()> {
        self.settle_mixed_lines(line)?;
        if let Item::Entry(entry) = &item {
            self.mixed.add_ours(line, &entry.name);
        }
        match (self.planner.plan(list, line, item), &mut self.selection) {
            (Step::Signed, _) => self.note(Note::Remark(Remark::SignatureNotChecked)),
            (Step::Decided(verdict), _) => self.decide(verdict),
            (Step::Check(claim, operand), None) => self.check(claim, operand),
            (Step::Foreign { algorithm, name }, None) => match self.mixed.add_foreign(line, algorithm, &name)
            {
                Some(verdict) => self.decide(verdict),
                None => Ok(()),
            },
            (Step::Check(claim, _), Some(selection)) => {
                selection.offer(&claim);
                self.decide(Verdict::PassedOver)
            }
            (Step::Foreign { algorithm, name }, Some(selection)) => {
                selection.offer_foreign(&name, &algorithm);
                self.decide(Verdict::PassedOver)
            }
        }
    }

    fn settle_mixed_lines(&mut self, line: u64) -> io::Result<()> {
        while let Some(verdict) = self.mixed.next_out_of_reach(line) {
            self.decide(verdict)?;
        }
        Ok(())
    }

    fn check(&mut self, claim: Claim, operand: Operand) -> io::Result<()> {
        if operand == Operand::Stdin {
            self.note(Note::Remark(Remark::ReadsStdin))?;
        }
        let is_outside = self.home.as_ref().is_some_and(|home| leads_out_of(home, &claim.name));
        let mut request = Request::new(operand, &claim.functions);
        match (&self.judge.audit, request.operand.path()) {
            // An audit respells last of all, when it is known which files are spoken for.
            (Some(audit), Some(path)) => request.must_be_regular = audit.covers(path),
            _ => request.respell = self.policy.mends_names.then(|| spelling::finder(claim.is_escaped)),
        }
        self.queue.push(request, Purpose::Check { claim, is_outside }, &mut self.judge)
    }

    fn check_selected(&mut self, selection: &Selection) -> io::Result<()> {
        // Hints still speak of the last list.
        self.note(Note::Starts(List::new(self.judge.list.operand.clone(), None, false)))?;
        for file in &self.policy.only {
            match selection.claims_about(file) {
                Ok(claims) => {
                    for claim in claims {
                        let request = Request::new(Operand::new(file), &claim.functions);
                        self.queue.push(
                            request,
                            Purpose::Check { claim, is_outside: false },
                            &mut self.judge,
                        )?;
                    }
                }
                Err(why) => self.decide(Verdict::Refused(sys::path_to_bytes(file).into(), why))?,
            }
        }
        self.note(Note::Ends)?;
        self.catch_up()
    }

    fn check_misspelt(&mut self) -> io::Result<()> {
        // A file that goes just after it was found comes round again.
        while let Some(claims) =
            self.judge.audit.as_mut().map(Audit::take_misspelt).filter(|some| !some.is_empty())
        {
            for claim in claims {
                let Some(audit) = &mut self.judge.audit else { break };
                match audit.respell(&claim) {
                    Some(path) => {
                        let request = Request::regular_file(path, &claim.functions);
                        self.queue.push(
                            request,
                            Purpose::Check { claim, is_outside: false },
                            &mut self.judge,
                        )?;
                    }
                    None => audit.add_absent(claim, false),
                }
            }
            self.catch_up()?;
        }
        Ok(())
    }

    fn walk_audited_folder(&mut self) -> io::Result<()> {
        let Some(audit) = &self.judge.audit else { return Ok(()) };
        let (walker, folder, functions) =
            (audit.walker.clone(), audit.folder.clone(), audit.absent.functions());
        let mut not_walked = 0;
        for found in walker.walk(&folder) {
            let Some(audit) = &self.judge.audit else { break };
            not_walked += u64::from(matches!(found, Found::Link(_) | Found::Special));
            match (found, &functions) {
                (Found::File(path), _) if !audit.is_unlisted(&path) => {}
                (Found::File(path), Some(functions)) => {
                    let request = Request::regular_file(path, functions);
                    self.queue.push(request, Purpose::Recognise(functions.clone()), &mut self.judge)?;
                }
                (Found::File(path), None) => self.decide(Verdict::New(path))?,
                (Found::Link(path), _) if audit.was_followed(&path) => {
                    self.note(Note::Remark(Remark::IsLink(path)))?
                }
                (Found::Link(_) | Found::Special, _) => {}
                (Found::Failed(path, error), _) => self.decide(Verdict::Unwalked(path, error))?,
            }
        }
        self.note(Note::Remark(Remark::NotWalked(not_walked)))?;
        self.catch_up()
    }

    fn decide(&mut self, verdict: Verdict) -> io::Result<()> {
        let weight = if let Verdict::Refused(name, _) = &verdict { name.len() } else { 0 };
        self.queue.push_note(Note::Decided(verdict), weight, &mut self.judge)
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        self.queue.push_note(note, 0, &mut self.judge)
    }
}

/// Whether a name is absolute, as it is written or with slashes, and not under the current folder.
fn leads_out_of(home: &Locator, name: &[u8]) -> bool {
    matches!(name, [b'/' | b'\\', ..] | [_, b':', ..])
        && sys::path_from_bytes(spelling::with_slashes(name))
            .is_some_and(|path| path.has_root() && !home.is_under_current(&path))
}
