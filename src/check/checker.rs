//! Driving a check: lists are read, and what they ask for is queued for the judge.

use std::io;
use std::path::{Path, PathBuf};

use super::audit::Audit;
use super::claim::{Claim, Section};
use super::confinement::Confinement;
use super::judge::{Judge, List, Note, Observer, Purpose, Remark};
use super::list_file::{Event, ListFile};
use super::mixed::Mixed;
use super::only::Selection;
use super::planner::{Origin, Planner, Step};
use super::policy::{LengthRule, Policy};
use super::settlement::Settlement;
use super::tally::Tally;
use super::verdict::{Fault, Malformed, Refusal, Verdict};
use super::{namesake, spelling};
use crate::engine::{Consumer, FileHasher, Queue, Reply, Request};
use crate::function::{Function, FunctionCache, FunctionSet};
use crate::storage::{Opener, Operand, Role};
use crate::sumlist::{Item, Reader};
use crate::sys::{self, Folder, Kind};
use crate::walk::Found;
use crate::walk::manifest::Describer;

pub struct Checker<'a, O> {
    policy: &'a Policy,
    opener: Opener,
    hasher: FileHasher,
    /// One for all lists, as GNU's syntax remembers how the first was written.
    reader: Reader,
    planner: Planner<'a>,
    mixed: Mixed,
    lists: u64,
    excluded: u64,
    selection: Option<Selection>,
    confinement: Option<Confinement>,
    /// The claims that have been queued with two functions, since their section began.
    unsettled: Option<(Section, u64)>,
    second_digest: Option<SecondDigest>,
    queue: Queue<Purpose, Note>,
    judge: Judge<'a, O>,
}

/// A function whose digest of each file comes last in its verdict.
struct SecondDigest {
    function: Function,
    /// The last set that it was added to, and the result, so that files are still hashed together.
    last: Option<(FunctionSet, FunctionSet)>,
}

impl SecondDigest {
    fn added_to(&mut self, functions: &FunctionSet) -> &FunctionSet {
        self.last.take_if(|(last, _)| !last.is_clone_of(functions));
        &self.last.get_or_insert_with(|| (functions.clone(), functions.and(&self.function))).1
    }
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
            reader: Reader::new(policy.syntax).with_chosen_len(chosen_len).with_guests(),
            planner: Planner { policy, functions },
            mixed: Mixed::default(),
            selection: (!policy.only.is_empty()).then(|| Selection::new(&policy.only)),
            lists: 0,
            excluded: 0,
            confinement: None,
            unsettled: None,
            second_digest: None,
            queue: Queue::new(hasher.clone(), opener.clone()),
            hasher,
            opener,
            judge: Judge {
                policy,
                observer,
                audit: None,
                list: no_list,
                settlement: Settlement::default(),
                total: Tally::default(),
            },
        }
    }

    /// Has each file hashed with this too, in the same read.
    pub fn also_hash_with(&mut self, function: Function) {
        self.second_digest = Some(SecondDigest { function, last: None });
    }

    /// From now on, refuses each entry whose name leads out of a folder.
    pub fn confine(&mut self, confinement: Confinement) {
        self.confinement = Some(confinement);
    }

    pub fn audit(&mut self, audit: Audit) {
        self.judge.audit = Some(audit);
    }

    /// Queues the entries of a list. Its own name is taken from `folder`, and those in it from
    /// `names_from`, or else from the current folder.
    pub fn check_list(
        &mut self,
        folder: &Folder,
        list: Operand,
        names_from: Option<PathBuf>,
    ) -> io::Result<()> {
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
                self.lists += 1;
                self.read_list(&Origin::new(list, names_from, self.lists), ListFile::new(source, reader))?;
            }
            Err(error) => self.fail(Fault::Unopened(error))?,
        }
        self.note(Note::Ends)
    }

    pub fn fail(&mut self, fault: Fault) -> io::Result<()> {
        self.decide(Verdict::Fault(fault))
    }

    pub fn remark(&mut self, remark: Remark) -> io::Result<()> {
        self.note(Note::Remark(remark))
    }

    /// Finishes and shows all that is queued.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.queue.drain(&mut self.judge)
    }

    pub fn finish(mut self) -> io::Result<Tally> {
        if self.excluded != 0 {
            self.remark(Remark::Excluded(self.excluded))?;
        }
        self.catch_up()?;
        if let Some(selection) = self.selection.take() {
            self.check_selected(&selection)?;
        }
        self.check_misspelt()?;
        self.walk_audited_folder()?;
        while let Some(claims) = self.judge.audit.as_mut().and_then(|audit| audit.absent.claims.take_next()) {
            self.judge.pronounce_on_name(claims, Verdict::Gone)?;
        }
        Ok(self.judge.total)
    }

    fn read_list(&mut self, list: &Origin, mut file: ListFile) -> io::Result<()> {
        for event in &mut file {
            match event {
                Event::Item(line, item) => self.take(list, line, item)?,
                Event::Stalled => self.catch_up()?,
                Event::Failed(error) => self.fail(Fault::Unreadable(error))?,
            }
        }
        self.reader = file.reader;
        self.reader.restart();
        self.take_steps_before(list, u64::MAX)?;
        self.mixed = Mixed::default();
        Ok(())
    }

    fn take(&mut self, list: &Origin, line: u64, item: Item) -> io::Result<()> {
        self.take_steps_before(list, line)?;
        let (step, rank) = self.planner.plan(list, line, item);
        self.mixed.add(line, step, rank);
        self.take_steps_before(list, line + 1)
    }

    fn take_steps_before(&mut self, list: &Origin, line: u64) -> io::Result<()> {
        while let Some(step) = self.mixed.next(line) {
            let is_excluded =
                matches!(&step, Step::Check(claim, operand) if self.is_excluded(list, claim, operand));
            match (step, &mut self.selection) {
                (Step::Signed, _) => self.note(Note::Remark(Remark::SignatureNotChecked))?,
                (Step::Check(..), _) if is_excluded => {
                    self.excluded += 1;
                    self.decide(Verdict::PassedOver)?;
                }
                (Step::Check(claim, operand), None) => self.check_listed(list, claim, operand)?,
                (Step::Check(claim, _), Some(selection)) => {
                    selection.offer(&claim);
                    self.decide(Verdict::PassedOver)?;
                }
                (
                    Step::Decided(Verdict::Malformed(_, Malformed::Unfit { name, why, .. })),
                    Some(selection),
                ) if why.is_of_other_algorithm() => {
                    selection.offer_unfit(&name, &why);
                    self.decide(Verdict::PassedOver)?;
                }
                (Step::Decided(verdict), _) => self.decide(verdict)?,
            }
        }
        Ok(())
    }

    /// As in a walk, a glob may match a folder above the file, short of the one where the walk starts.
    /// Of a listed folder, it leaves out only what is inside, as it did when the digest was made.
    fn is_excluded(&self, list: &Origin, claim: &Claim, operand: &Operand) -> bool {
        let exclusions = &self.policy.walker.exclusions;
        let is_below_start = |path: &&Path| {
            list.folder.as_deref() != Some(path)
                && !self.judge.audit.as_ref().is_some_and(|audit| audit.is_within(path))
        };
        !exclusions.is_empty()
            && !claim.name.ends_with(b"/")
            && operand.name().ancestors().take_while(is_below_start).any(|path| exclusions.exclude(path))
    }

    fn check_listed(&mut self, list: &Origin, claim: Claim, operand: Operand) -> io::Result<()> {
        if self.confinement.as_ref().is_some_and(|confinement| confinement.is_left_by(&claim)) {
            return self.decide(Verdict::Refused(claim.name, Refusal::Outside));
        }
        if operand == Operand::Stdin {
            self.note(Note::Remark(Remark::ReadsStdin))?;
        }
        let mut request = Request::new(operand, &claim.functions);
        match (&self.judge.audit, request.operand.path()) {
            // An audit respells last of all, when it is known which files are spoken for.
            (Some(audit), Some(path)) => request.must_be_regular = audit.covers(path),
            _ => request.respell = self.policy.mends_names.then(|| spelling::finder(claim.is_escaped)),
        }
        // A folder or a prefix from the user says where the files are.
        let is_placed = self.confinement.is_some() || self.policy.prefix.is_some();
        let paths = list.operand.path().zip(request.operand.path());
        let Some(namesake) = paths
            .filter(|_| self.policy.mends_names && !is_placed)
            .and_then(|(list, listed)| namesake::beside(list, listed))
        else {
            return self.check(request, claim, Purpose::Check);
        };
        self.check(request, claim.clone(), Purpose::Check)?;
        let claim = claim.about(sys::path_to_bytes(&namesake).into());
        self.check(Request::regular_file(namesake, &claim.functions), claim, Purpose::CheckNamesake)
    }

    fn check(
        &mut self,
        mut request: Request,
        mut claim: Claim,
        purpose: fn(Claim) -> Purpose,
    ) -> io::Result<()> {
        if claim.is_in_doubt() {
            self.narrow(&mut claim)?;
        }
        if self.judge.settlement.passes_over(&claim) {
            return self.decide(Verdict::PassedOver);
        }
        request.functions = self
            .second_digest
            .as_mut()
            .map_or(&claim.functions, |second| second.added_to(&claim.functions))
            .clone();
        let is_folder =
            self.policy.mends_names && claim.name.ends_with(b"/") && request.operand.name().is_dir();
        let purpose = purpose(claim);
        if !is_folder {
            return self.queue.push(request, purpose, &mut self.judge);
        }
        self.catch_up()?;
        if let Some(audit) = &mut self.judge.audit {
            audit.add_listed_folder(request.operand.name());
        }
        let describer = Describer { walker: &self.policy.walker, hasher: &self.hasher, opener: &self.opener };
        let result = describer
            .digest(request.operand.name(), &request.functions, &mut |bytes| self.judge.waiting(bytes));
        self.judge.reply(purpose, Reply { operand: request.operand, result })
    }

    /// Drops one of a claim's two functions, if an earlier line has settled which. While none has,
    /// it waits for those that are queued less and less often, so that files are still read in parallel.
    fn narrow(&mut self, claim: &mut Claim) -> io::Result<()> {
        let Some(section) = claim.section else { return Ok(()) };
        let queued = self.unsettled.filter(|&(last, _)| last == section).map_or(0, |(_, queued)| queued);
        if queued.is_power_of_two() && self.judge.settlement.of(claim).is_none() {
            self.catch_up()?;
        }
        self.unsettled = Some((section, queued + 1));
        if let Some(algorithm) = self.judge.settlement.of(claim)
            && let Ok(functions) = self.planner.functions.get(algorithm, claim.digest.len() as u64)
        {
            claim.functions = functions;
        }
        Ok(())
    }

    fn check_selected(&mut self, selection: &Selection) -> io::Result<()> {
        // Hints still speak of the last list.
        self.note(Note::Starts(List::new(self.judge.list.operand.clone(), None, false)))?;
        for file in &self.policy.only {
            match selection.claims_about(file, self.policy.chosen_algorithm) {
                Ok(claims) => {
                    for claim in claims {
                        let request = Request::new(Operand::new(file), &claim.functions);
                        self.check(request, claim, Purpose::Check)?;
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
                        self.check(request, claim, Purpose::Check)?;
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
            (&self.policy.walker, audit.folder.clone(), audit.absent.functions());
        let mut not_walked = 0;
        for found in walker.walk(&folder) {
            let Some(audit) = &self.judge.audit else { break };
            if matches!(&found, Found::File(path) | Found::Link(path) if audit.is_in_listed_folder(path)) {
                continue;
            }
            not_walked += u64::from(matches!(found, Found::Link(_) | Found::Special(_)));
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
                (Found::Link(_) | Found::Special(_) | Found::EmptyFolder(_), _) => {}
                (Found::Failed(path, error), _) => self.decide(Verdict::Unwalked(path, error))?,
            }
        }
        self.note(Note::Remark(Remark::NotWalked(not_walked)))?;
        self.catch_up()
    }

    fn decide(&mut self, verdict: Verdict) -> io::Result<()> {
        let weight = verdict.weight();
        self.queue.push_note(Note::Decided(verdict), weight, &mut self.judge)
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        self.queue.push_note(note, 0, &mut self.judge)
    }
}
