//! Driving a check: lists are read, and what they ask for is queued for the judge.

use std::io;
use std::path::{Path, PathBuf};

use super::absent::Absent;
use super::audit::Audit;
use super::audit::Findings;
use super::judge::{Judge, Note, Purpose};
use super::only::Selection;
use super::policy::Policy;
#[cfg(feature = "signatures")]
use super::signed::{HeldList, Trust};
use super::sink::{List, Remark, Sink};
use super::tally::Tally;
use super::verdict::{Fault, Refusal, Verdict};
use crate::catalog::{
    Claim, Claims, Confinement, Flaw, ListFile, ListName, Malformed, Origin, Statement, namesake, spelling,
};
use crate::engine::{Engine, FileHasher, Outcome, Request, Sink as _};
use crate::function::{Algorithm, FunctionCache, FunctionSet};
use crate::storage::{Input, Opener, Role, Source};
use crate::sumlist::Reader;
use crate::sys::{self, Folder, Kind};
use crate::walk::manifest::Describer;

pub struct Checker<'a> {
    pub(super) policy: &'a Policy,
    opener: Opener,
    hasher: FileHasher,
    functions: FunctionCache,
    /// One for all lists, as GNU's syntax remembers how the first was written.
    reader: Reader,
    excluded: u64,
    /// How many claims have been queued on a guess at their algorithm.
    guesses: u64,
    selection: Option<Selection>,
    /// Each entry whose name leads out of this is refused.
    pub confinement: Option<Confinement>,
    /// Each file is hashed with these too, in the same read. Their digests come last in its verdict.
    pub extra: Option<FunctionSet>,
    /// With this, a list counts only if it is signed.
    #[cfg(feature = "signatures")]
    pub trust: Option<Trust<'a>>,
    engine: Engine<Purpose, Note>,
    judge: Judge<'a>,
}

impl<'a> Checker<'a> {
    pub fn new(
        policy: &'a Policy,
        functions: FunctionCache,
        hasher: FileHasher,
        opener: Opener,
        sinks: Vec<&'a mut dyn Sink>,
    ) -> Self {
        let (audit, absent, mender, bytes, matched, total) = Default::default();
        Self {
            policy,
            functions,
            reader: policy.rules.reader(),
            selection: (!policy.only.is_empty()).then(|| Selection::new(&policy.only)),
            excluded: 0,
            guesses: 0,
            confinement: None,
            extra: None,
            #[cfg(feature = "signatures")]
            trust: None,
            engine: Engine::with(hasher.clone(), opener.clone()),
            hasher,
            opener,
            judge: Judge {
                policy,
                sinks,
                audit,
                absent,
                mender,
                bytes,
                list: List::new(Input::Stdin, None, false),
                matched,
                total,
            },
        }
    }

    pub fn audit(&mut self, audit: Audit) {
        self.judge.audit = Some(audit);
    }

    pub fn mend_with(&mut self, mender: &'a mut dyn super::sink::Mender) {
        self.judge.mender = Some(mender);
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
        if let Some(audit) = &mut self.judge.audit {
            audit.add_own_file(id);
        }
        self.judge.mender.iter_mut().for_each(|mender| mender.spare(id));
        self.note(Note::Starts(List::new(list.clone(), id, self.selection.is_some())))?;
        match opened {
            Ok(source) => {
                if let Some(file) = self.admit(folder, &list, source)? {
                    self.read_list(&Origin::new(list, names_from), file)?;
                }
            }
            Err(error) => self.fail(Fault::Unopened(error))?,
        }
        self.note(Note::Ends)
    }

    /// What counts of a list, if anything does.
    fn admit(&mut self, _folder: &Folder, _list: &Input, source: Source) -> io::Result<Option<ListFile>> {
        let reader = std::mem::replace(&mut self.reader, self.policy.rules.reader());
        #[cfg(feature = "signatures")]
        if let Some(trust) = self.trust {
            let fault = match trust.read(_folder, _list, source) {
                Ok(HeldList { signer: Ok(signer), bytes, signature_files }) => {
                    if let Some(audit) = &mut self.judge.audit {
                        signature_files.iter().for_each(|&id| audit.add_own_file(Some(id)));
                    }
                    return self
                        .remark(Remark::SignedBy(signer, signature_files))
                        .map(|()| Some(ListFile::held(bytes, reader)));
                }
                Ok(HeldList { signer: Err(distrust), .. }) => Fault::Distrusted(distrust),
                Err(error) => Fault::Unreadable(error.into()),
            };
            return self.fail(fault).map(|()| None);
        }
        Ok(Some(ListFile::new(source, reader)))
    }

    pub fn fail(&mut self, fault: Fault) -> io::Result<()> {
        self.decide(Verdict::Fault(fault))
    }

    pub(super) fn remark(&mut self, remark: Remark) -> io::Result<()> {
        self.note(Note::Remark(remark))
    }

    /// Finishes and shows all that is queued.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.engine.drain(&mut self.judge)
    }

    pub fn finish(mut self) -> io::Result<Tally> {
        if self.excluded != 0 {
            self.remark(Remark::Excluded(self.excluded))?;
        }
        self.catch_up()?;
        if let Some(selection) = self.selection.take() {
            self.check_selected(&selection)?;
        }
        if let Some(audit) = self.judge.audit.take() {
            self.finish_audit(audit.walk(self.policy))?;
        }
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
        for statement in &mut claims {
            let is_excluded =
                matches!(&statement, Statement::Claim(_, claim) if self.is_excluded(list, claim));
            self.excluded += u64::from(is_excluded);
            match (statement, &mut self.selection) {
                (Statement::Claim(..), _) if is_excluded => self.decide(Verdict::PassedOver),
                (Statement::Claim(line, claim), None) => {
                    self.check_listed(line, claim, list, named_after.as_deref())
                }
                (Statement::Claim(_, claim), Some(selection)) => {
                    selection.offer(&claim);
                    self.decide(Verdict::PassedOver)
                }
                (
                    Statement::Flaw(Flaw::Malformed(_, Malformed::Unfit { name, why, .. })),
                    Some(selection),
                ) if why.is_of_other_algorithm() => {
                    selection.offer_unfit(&name, &why);
                    self.decide(Verdict::PassedOver)
                }
                (Statement::Unprefixed(_, claim), _) => {
                    self.decide(Verdict::Refused(claim.name().into(), Refusal::LacksPrefix))
                }
                (Statement::PassedOver(_), _) => self.decide(Verdict::PassedOver),
                (Statement::Flaw(Flaw::Malformed(line, why)), _) => {
                    self.decide(Verdict::Malformed(line, why))
                }
                (Statement::Flaw(Flaw::Broken(line, problem)), _) => self.fail(Fault::Broken(line, problem)),
                (Statement::Flaw(Flaw::Unreadable(error)), _) => self.fail(Fault::Unreadable(error)),
                #[cfg(feature = "signatures")]
                (Statement::Signed, _) if self.trust.is_some() => Ok(()),
                (Statement::Signed, _) => self.remark(Remark::SignatureNotChecked),
                (Statement::Stalled, _) => self.catch_up(),
            }?;
        }
        self.reader = claims.into_reader();
        self.reader.restart();
        Ok(())
    }

    /// As in a walk, a glob may match a folder above the file, short of the one where the walk starts.
    /// Of a listed folder, it leaves out only what is inside, as it did when the digest was made.
    fn is_excluded(&self, list: &Origin, claim: &Claim) -> bool {
        let exclusions = &self.policy.walker.exclusions;
        let is_below_start = |path: &&Path| {
            list.folder.as_deref() != Some(path)
                && !self.judge.audit.as_ref().is_some_and(|audit| audit.is_within(path))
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
            return self.decide(Verdict::Refused(claim.name().into(), Refusal::Outside));
        }
        let input = claim.input();
        if input == Input::Stdin {
            self.remark(Remark::ReadsStdin)?;
        }
        let beside = named_after
            .zip(input.as_path())
            .and_then(|(name, listed)| namesake(list.input.name(), name, listed));
        let of_namesake = beside.map(|file| claim.about(&sys::path_to_bytes(&file)));
        let (must_be_regular, respell) = match (&self.judge.audit, input.as_path()) {
            // An audit respells last of all, when it is known which files are spoken for.
            (Some(audit), Some(path)) => (audit.covers(path), None),
            _ => (
                self.judge.mender.is_some(),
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
        let is_folder = self.policy.rules.mends_names && claim.is_of_folder() && input.name().is_dir();
        let request = adjust(claim.request(input, &mut self.functions, self.extra.as_ref()));
        let purpose = Purpose::Check { line, claim, listed };
        if !is_folder {
            return self.engine.request(request, purpose, &mut self.judge);
        }
        self.catch_up()?;
        let describer = Describer::new(&self.policy.walker, &self.hasher, &self.opener);
        let result = describer.answer(&request, &mut |bytes| self.judge.waiting(bytes));
        self.judge.hashed(purpose, Outcome { input: request.input, result })
    }

    fn check_selected(&mut self, selection: &Selection) -> io::Result<()> {
        // Hints still speak of the last list.
        self.note(Note::Starts(List::new(self.judge.list.input.clone(), None, false)))?;
        for file in &self.policy.only {
            match selection.claims_about(file) {
                Ok(claims) => {
                    for claim in claims {
                        self.check(0, claim, Input::operand(file), |request| request)?;
                    }
                }
                Err(why) => self.decide(Verdict::Refused(sys::path_to_bytes(file).into(), why))?,
            }
        }
        self.note(Note::Ends)?;
        self.catch_up()
    }

    fn finish_audit(&mut self, Findings { respelled, absent, walked }: Findings) -> io::Result<()> {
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
        let absent = Absent::new(absent, |listed| self.judge.matched_last(listed), &mut self.functions);
        let functions = self.judge.absent.insert(absent).functions.clone();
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
        self.remark(Remark::NotWalked(walked.skipped))?;
        self.catch_up()?;
        while let Some(claims) = self.judge.absent.as_mut().and_then(|absent| absent.claims.take_next()) {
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
