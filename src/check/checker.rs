//! Driving a check: lists are read, and what they ask for is queued for the judge.

use std::io;
use std::path::{Path, PathBuf};

use super::coverage::Coverage;
use super::job::{CheckJob, Policy, Task};
use super::judge::{Judge, Note, Purpose};
use super::observer::{List, Observer, Remark};
use super::omission::Omission;
use super::only::{Folders, Selection, is_in_other_folder};
use super::tally::{Class, Tally};
use super::trust::{HeldList, Trust};
use super::verdict::{Fault, Uncheckable, Verdict};
use crate::catalog::{
    Candidates, Claim, Claims, Confinement, Flaw, ListFile, ListName, Locator, Malformed, Origin, Statement,
    namesake, spelling,
};
use crate::engine::{Engine, FileHasher, Outcome, Request, Sink as _};
use crate::function::{Algorithm, FunctionCache};
use crate::storage::{Input, Opener, Role, Source};
use crate::sumlist::Reader;
use crate::sys::{self, Folder, Kind};
use crate::walk::Skipped;
use crate::walk::manifest::Describer;

pub struct Checker<'a> {
    pub(super) policy: &'a Policy,
    trust: Option<&'a dyn Trust>,
    pub(super) locator: Locator,
    /// Each entry whose name leads out of this is refused.
    pub(super) confinement: Option<Confinement>,
    /// While lists are searched for, the files that they name.
    pub(super) coverage: Option<Coverage>,
    opener: Opener,
    hasher: FileHasher,
    functions: FunctionCache,
    /// One for all lists, as GNU's syntax remembers how the first was written.
    reader: Reader,
    /// How many claims have been queued on a guess at their algorithm.
    guesses: u64,
    selection: Option<Selection>,
    selected_folders: Folders,
    engine: Engine<Purpose, Note>,
    judge: Judge<'a>,
}

impl<'a> Checker<'a> {
    pub fn new(
        CheckJob { policy, task, trust, locator, confined_to }: CheckJob<'a>,
        functions: FunctionCache,
        hasher: FileHasher,
        opener: Opener,
        observers: Vec<&'a mut dyn Observer>,
    ) -> Self {
        let only = task.subset().only;
        Self {
            policy,
            trust,
            selected_folders: Folders::new(only, &locator),
            confinement: confined_to.map(|folder| Confinement { locator: locator.clone(), folder }),
            locator,
            coverage: None,
            functions,
            reader: policy.rules.reader(),
            selection: (!only.is_empty()).then(|| Selection::new(only)),
            guesses: 0,
            engine: Engine::with(hasher.clone(), opener.clone()),
            hasher,
            opener,
            judge: Judge::new(policy, task, observers),
        }
    }

    /// Queues the entries of a list. Its own name is taken from `folder`, and those in it from
    /// `names_from`, or else from the current folder.
    pub fn check_list(
        &mut self,
        folder: &Folder,
        list: Input,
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
        self.judge.task.add_own_file(id);
        if let (Task::Restore(_, mender), Some(path), Ok(source)) =
            (&mut self.judge.task, list.as_path(), &opened)
        {
            mender.add_list(folder, path, source.stat());
        }
        self.note(Note::Starts(List::new(list.clone(), id, self.selection.is_some())))?;
        match opened {
            Ok(source) => {
                let mut list = Origin::new(list, names_from);
                if let Some(file) = self.authenticate(folder, &mut list, source)? {
                    self.read_list(&list, file)?;
                }
            }
            Err(error) => self.fail(Fault::Unopened(error))?,
        }
        self.note(Note::Ends)
    }

    /// The part of a list that may be believed. `None` if it must be signed and is not, which fails the run.
    fn authenticate(
        &mut self,
        folder: &Folder,
        list: &mut Origin,
        source: Source,
    ) -> io::Result<Option<ListFile>> {
        let reader = std::mem::replace(&mut self.reader, self.policy.rules.reader());
        let Some(trust) = self.trust else { return Ok(Some(ListFile::new(source, reader))) };
        let fault = match trust.read(folder, &list.input, source, &self.policy.rules) {
            Ok(HeldList { signer: Ok(signer), bytes, signature_files }) => {
                signature_files.iter().for_each(|&id| self.judge.task.add_own_file(Some(id)));
                list.signed_as = signer.file_name().map(Vec::from);
                self.remark(Remark::SignedBy(signer, signature_files))?;
                return Ok(Some(ListFile::held(bytes, reader)));
            }
            Ok(HeldList { signer: Err(why), .. }) => Fault::NotSigned(why),
            Err(error) => Fault::Unreadable(error.into()),
        };
        self.fail(fault).map(|()| None)
    }

    pub fn fail(&mut self, fault: Fault) -> io::Result<()> {
        self.decide(Verdict::Fault(fault))
    }

    pub(super) fn omit(&mut self, why: Omission) -> io::Result<()> {
        self.decide(Verdict::Omitted(why))
    }

    pub(super) fn omit_unwalked(&mut self, skipped: Skipped) -> io::Result<()> {
        self.judge
            .total
            .add_many(Class::Omitted(Omission::NotWalked), skipped.harmless + skipped.leading_out);
        self.remark(Remark::NotWalked(skipped))
    }

    pub(super) fn remark(&mut self, remark: Remark) -> io::Result<()> {
        self.note(Note::Remark(remark))
    }

    /// Finishes and shows all that is queued.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.engine.drain(&mut self.judge)?;
        self.judge.restore_held()
    }

    pub fn finish(mut self) -> io::Result<Tally> {
        self.catch_up()?;
        // Where a list has failed for want of a signature, that has been said.
        if let Some(signature) =
            self.trust.and_then(Trust::unused_signature).filter(|_| self.judge.total.faults == 0)
        {
            self.fail(Fault::UnusedSignature(signature))?;
        }
        if let Some(selection) = self.selection.take() {
            self.check_selected(&selection)?;
        }
        self.finish_audit()?;
        Ok(self.judge.total)
    }

    fn read_list(&mut self, list: &Origin, file: ListFile) -> io::Result<()> {
        let rules = &self.policy.rules;
        // A folder or a prefix from the user says where the files are.
        let may_have_namesake = rules.mends_names && self.confinement.is_none() && rules.prefix.is_none();
        let named_after = list
            .input
            .as_path()
            .filter(|_| may_have_namesake)
            .and_then(|list| ListName::of(list)?.named_after);
        let mut claims = Claims::new(list, file, rules, self.functions.recipe());
        claims.visit(&self.hasher.threads.clone(), |statement| match statement {
            Statement::Claim(line, claim) => self.take_claim(line, claim, list, named_after.as_deref()),
            Statement::Unprefixed(_, claim) => {
                self.decide(Verdict::Uncheckable(claim.name().into(), Uncheckable::LacksPrefix))
            }
            Statement::Covered(_) => self.omit(Omission::StrongerLine),
            Statement::Flaw(Flaw::Malformed(line, why)) => self.take_malformed(line, why),
            Statement::Flaw(Flaw::Broken(line, problem)) => self.fail(Fault::Broken(line, problem)),
            Statement::Flaw(Flaw::Unreadable(error)) => self.fail(Fault::Unreadable(error)),
            Statement::Signed if self.trust.is_some() => Ok(()),
            Statement::Signed => self.remark(Remark::SignatureNotChecked),
            Statement::Stalled => self.catch_up(),
        })?;
        self.reader = claims.into_reader();
        self.reader.restart();
        Ok(())
    }

    fn take_claim(
        &mut self,
        line: u64,
        claim: Claim,
        list: &Origin,
        named_after: Option<&Path>,
    ) -> io::Result<()> {
        if let Some(coverage) = &mut self.coverage {
            coverage.add_entry(&claim);
        }
        if self.trust.is_some() && claim.is_nameless() && list.signed_as.is_none() {
            self.remark(Remark::SignedWithoutName)?;
        }
        if self.is_excluded(list, &claim) {
            return self.omit(Omission::Excluded);
        }
        let Some(selection) = self.selection_for(claim.name()) else {
            return self.check_listed(line, claim, list, named_after);
        };
        selection.offer(&claim);
        self.omit(Omission::NotSelected)
    }

    /// `None` if the entry is to be checked at once, as nothing is selected, or its folder is.
    fn selection_for(&mut self, name: &[u8]) -> Option<&mut Selection> {
        self.selection.as_mut().filter(|_| !self.selected_folders.take_in(&self.locator, name))
    }

    /// A line that is sound but for its algorithm fails only if its file is one that would be checked.
    fn take_malformed(&mut self, line: u64, malformed: Malformed) -> io::Result<()> {
        if let Malformed::Unfit { name, why, .. } = &malformed
            && why.is_of_other_algorithm()
        {
            if let Some(selection) = self.selection_for(name) {
                selection.offer_unfit(name, why);
                return self.omit(Omission::NotSelected);
            }
            let named = Claim::new(name, &[], Candidates::only(Algorithm::Blake3));
            let is_missing = || {
                named.path().symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
                    && named.respelling().is_none()
                    && !self.confinement.as_ref().is_some_and(|confinement| confinement.is_left_by(&named))
            };
            if self.judge.task.subset().ignores_missing && is_missing() {
                return self.omit(Omission::Missing);
            }
        }
        self.decide(Verdict::Malformed(line, malformed))
    }

    /// As in a walk, a glob may match a folder above the file, short of the one where the walk starts.
    /// Of a listed folder, it leaves out only what is inside, as it did when the digest was made.
    fn is_excluded(&self, list: &Origin, claim: &Claim) -> bool {
        let exclusions = &self.policy.walker.exclusions;
        let is_below_start = |path: &&Path| {
            list.folder.as_deref() != Some(path)
                && !self.judge.task.audit().is_some_and(|audit| audit.is_within(path))
        };
        !exclusions.is_empty()
            && !claim.is_of_folder()
            && claim.path().ancestors().take_while(is_below_start).any(|path| exclusions.exclude_named(path))
    }

    fn check_listed(
        &mut self,
        line: u64,
        claim: Claim,
        list: &Origin,
        named_after: Option<&Path>,
    ) -> io::Result<()> {
        if self.confinement.as_ref().is_some_and(|confinement| confinement.is_left_by(&claim)) {
            return self.decide(Verdict::Uncheckable(claim.name().into(), Uncheckable::Outside));
        }
        let input = claim.input();
        if input == Input::Stdin {
            self.remark(Remark::ReadsStdin)?;
        }
        let beside = named_after
            .zip(input.as_path())
            .and_then(|(name, listed)| namesake(list.input.name(), name, listed));
        let of_namesake = beside.map(|file| claim.about(&sys::path_to_bytes(&file)));
        let (must_be_regular, respell) = match (self.judge.task.audit(), input.as_path()) {
            // An audit respells last of all, when it is known which files are spoken for.
            (Some(audit), Some(path)) => (audit.covers(path), None),
            _ => (
                matches!(self.judge.task, Task::Restore(..)),
                self.policy.rules.mends_names.then(|| spelling::finder(claim.is_escaped())),
            ),
        };
        self.check(line, claim, input, |request| Request { must_be_regular, respell, ..request })?;
        let Some(claim) = of_namesake else { return Ok(()) };
        let request = claim.request(claim.input(), &mut self.functions, None);
        self.engine.request(regular(request), Purpose::CheckNamesake(claim), &mut self.judge)
    }

    fn check(
        &mut self,
        line: u64,
        mut claim: Claim,
        input: Input,
        adjust: impl FnOnce(Request) -> Request,
    ) -> io::Result<()> {
        let listed = claim.candidates;
        // BLAKE3 is only the default, and a wrong guess costs a second read of all that is queued. Waiting
        // for a match less and less often still lets files be read in parallel while none does.
        if !listed.is_certain()
            && listed.likeliest() == Algorithm::Blake3
            && self.judge.matched_last(listed).is_none()
        {
            if self.guesses.is_power_of_two() {
                self.catch_up()?;
            }
            self.guesses += 1;
        }
        claim.candidates =
            self.judge.matched_last(listed).map_or(listed, |matched| listed.preferring(matched));
        let is_of_folder = self.policy.rules.mends_names && claim.is_of_folder();
        // What is queued may be a restore of its files.
        if is_of_folder {
            self.catch_up()?;
        }
        let is_folder = is_of_folder && input.name().is_dir();
        let extra = if let Task::Convert(extra, _) = &self.judge.task { Some(extra) } else { None };
        let request = adjust(claim.request(input, &mut self.functions, extra));
        let purpose = Purpose::Check { line, claim, listed };
        if !is_folder {
            return self.engine.request(request, purpose, &mut self.judge);
        }
        let describer = Describer::new(&self.policy.walker, &self.hasher, &self.opener);
        let result = describer.answer(&request, &mut |bytes| self.judge.waiting(bytes));
        self.judge.hashed(purpose, Outcome { input: request.input, result })
    }

    fn check_selected(&mut self, selection: &Selection) -> io::Result<()> {
        let mut files = Vec::from_iter(self.judge.task.subset().only);
        files.retain(|name| !self.selected_folders.has_covered(&self.locator, name));
        if files.is_empty() {
            return Ok(());
        }
        // Hints still speak of the last list.
        self.note(Note::Starts(List::new(self.judge.list.input.clone(), None, false)))?;
        for file in files {
            let name = sys::path_to_bytes(file);
            // Under `-C`, a file outside the folder is the original.
            let is_outside = |own: &Confinement| own.folder.as_os_str().is_empty() && !own.holds(file);
            match selection.entries_for(file) {
                _ if self.confinement.as_ref().is_some_and(is_outside) => {
                    self.decide(Verdict::Uncheckable(name.into(), Uncheckable::Outside))?
                }
                Ok(entries) => {
                    for entry in entries {
                        if is_in_other_folder(entry, file) {
                            self.remark(Remark::ListedElsewhere(file.clone(), entry.path()))?;
                        }
                        self.check(0, entry.about(&name), Input::operand(file), |request| request)?;
                    }
                }
                Err(why) => self.decide(Verdict::Uncheckable(name.into(), why))?,
            }
        }
        self.note(Note::Ends)?;
        self.catch_up()
    }

    fn finish_audit(&mut self) -> io::Result<()> {
        let Some(audit) = self.judge.task.audit_mut() else { return Ok(()) };
        let (walked, respelled) = audit.walk(&self.policy.rules, &self.policy.walker);
        for claim in respelled {
            let input = claim.input();
            self.check(0, claim, input, regular)?;
        }
        for link in walked.listed_links.into_iter().filter(|link| link.exists()) {
            self.remark(Remark::IsLink(link))?;
        }
        for (path, error) in walked.failures {
            self.decide(Verdict::Unwalked(path, error))?;
        }
        self.catch_up()?;
        let functions = self.judge.functions_for_new_files(&mut self.functions);
        for path in walked.unlisted.into_iter().filter_map(|file| sys::path_from_bytes(file.name.into())) {
            match &functions {
                Some(functions) => self.engine.request(
                    Request::regular_file(path, functions),
                    Purpose::Recognise,
                    &mut self.judge,
                )?,
                None => self.decide(Verdict::New(path))?,
            }
        }
        self.omit_unwalked(walked.skipped)?;
        self.catch_up()?;
        while let Some(claims) = self.judge.task.audit_mut().and_then(|audit| audit.absent.claims.take_next())
        {
            self.judge.pronounce_on_name(claims, Verdict::Gone)?;
        }
        Ok(())
    }

    fn decide(&mut self, verdict: Verdict) -> io::Result<()> {
        let weight = verdict.weight();
        self.engine.push_heavy_note(Note::Decided(verdict), weight, &mut self.judge)
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        self.engine.push_note(note, &mut self.judge)
    }
}

fn regular(request: Request) -> Request {
    Request { must_be_regular: true, ..request }
}
