//! Reading a download once, and holding it against all its leads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::{Download, Evidence, FileSignature, IfUnfitting, Leads, Obstacle};
use super::lists::ListReader;
use super::renamed;
use crate::catalog::{Claim, JointRequest, spelling};
use crate::check::omission::Omission;
use crate::check::tally::Class;
use crate::check::verdict::{Uncheckable, Verdict};
use crate::engine::{FileHasher, Hashed, OnBytes};
use crate::function::{FunctionSet, Hashers};
use crate::signature::{Refusal, Signer, Verifier};
use crate::storage::{Input, Opener, ReadError};
use crate::sys::{self, Stat};
use crate::threads::{Absorb, Splittable};

pub struct FileReader<'a> {
    pub lists: &'a ListReader<'a>,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

/// For each entry, and for each signature.
type Answers = (Vec<Verdict>, Vec<Result<Signer, Refusal>>);

impl FileReader<'_> {
    pub fn follow(&self, mut leads: Leads, on_bytes: OnBytes<'_>) -> Download {
        let (pieces, claims): (Vec<_>, Vec<_>) = std::mem::take(&mut leads.entries).into_iter().unzip();
        let signatures = std::mem::take(&mut leads.signatures);
        let mut download = Download::new(leads.file.clone(), std::mem::take(&mut leads.unchecked_signatures));
        let answers = match Stat::at(&leads.file) {
            Err(error) => Err(ReadError::Open(error)),
            Ok(_) if !leads.obstacles.is_empty() || claims.is_empty() && signatures.is_empty() => {
                Ok(Answers::default())
            }
            Ok(_) => self.read(&leads.file, claims, &signatures, on_bytes),
        };
        let (verdicts, signers) = match answers {
            Ok(answers) => answers,
            Err(error) => {
                download.tally.add(if error.is_missing() { Class::Missing } else { Class::Unreadable });
                return Download { unread: Some(error), ..download };
            }
        };
        for (piece, verdict) in pieces.into_iter().zip(verdicts) {
            download.add_entry(piece, verdict);
        }
        for (signature, signer) in signatures.into_iter().zip(signers) {
            add_signature(&mut download, &mut leads, signature, signer);
        }
        if may_be_renamed(&download, &leads) {
            let found = renamed::find(&leads.file, &leads.lists, self.lists, self.hasher, self.opener);
            let is_news = |(_, name): &(_, PathBuf)| !leads.names.contains(name);
            leads
                .obstacles
                .extend(found.filter(is_news).map(|(list, name)| (list, Obstacle::PublishedAs(name))));
        }
        download.conclude(leads)
    }

    fn read(
        &self,
        file: &Path,
        claims: Vec<Claim>,
        signatures: &[FileSignature],
        on_bytes: OnBytes<'_>,
    ) -> Result<Answers, ReadError> {
        let (input, mut signers) = (Input::path(file), Vec::new());
        let mut read = |functions: Option<&FunctionSet>| {
            let keys = self.lists.keys.iter().map(|trusted| trusted.keys);
            let start = || Readers {
                hashers: functions.map(FunctionSet::start),
                verifiers: keys
                    .clone()
                    .flat_map(|keys| signatures.iter().map(|one| keys.verifier(&one.bytes)))
                    .collect(),
            };
            let mut source = self.opener.open_regular(&input)?;
            let (Readers { hashers, verifiers }, len) = self.hasher.absorb(&mut source, &start, on_bytes)?;
            signers = verifiers.into_iter().map(|verifier| verifier?.finish()).collect();
            Ok(Hashed::new(
                hashers.map(|hashers| hashers.finish()).unwrap_or_default(),
                *source.stat(),
                len == 0,
            ))
        };
        if claims.is_empty() {
            return read(None).map(|_| (Vec::new(), signers));
        }
        let joint = JointRequest::new(&claims, self.lists.recipe);
        let hashed = joint.request(input.clone()).answer(true, |functions| read(Some(functions)))?;
        let verdict = |claim| {
            let answer = joint.answer_to(&claim, &hashed);
            Verdict::of(claim, Ok(answer), None)
        };
        Ok((claims.into_iter().map(verdict).collect(), signers))
    }
}

/// Whether the file lacks an entry, or has only signed evidence that gives no name.
fn may_be_renamed(download: &Download, leads: &Leads) -> bool {
    let lacks_entry = |(_, why): &(_, Obstacle)| {
        matches!(
            why,
            Obstacle::NoEvidence(_)
                | Obstacle::Uncheckable(Uncheckable::NoEntry | Uncheckable::EntriesDiffer(_))
        )
    };
    let is_nameless = |(piece, agrees): &(Evidence, bool)| *agrees && piece.is_signed_without_name();
    leads.obstacles.iter().all(lacks_entry) && download.evidence.iter().all(is_nameless)
}

fn add_signature(
    download: &mut Download,
    leads: &mut Leads,
    signature: FileSignature,
    signer: Result<Signer, Refusal>,
) {
    let FileSignature { source, if_unfitting, .. } = signature;
    let entry = signer.as_ref().ok().and_then(|signer| sys::path_from_bytes(signer.file_name()?.into()));
    match (signer, if_unfitting) {
        (Ok(_), _)
            if let Some(name) =
                entry.clone().filter(|name| !spelling::is_published_as(&leads.names[0], name)) =>
        {
            leads.obstacles.push((source, Obstacle::PublishedAs(name)));
        }
        (Ok(signer), _) => {
            download.add(Evidence { source, entry, algorithm: None, signer: Some(signer) }, Class::Ok)
        }
        (Err(Refusal::Changed), IfUnfitting::Differs) => {
            download.add(Evidence { source, entry, algorithm: None, signer: None }, Class::Differs);
        }
        (Err(why), IfUnfitting::Nothing) => {
            leads.omit(Omission::NotSigned, &source, Obstacle::UnfittingSignature(Arc::new(why)))
        }
        (Err(why), _) => leads.obstacles.push((source, Obstacle::UnfittingSignature(Arc::new(why)))),
    }
}

/// All that takes the bytes of one read.
struct Readers {
    hashers: Option<Hashers>,
    verifiers: Vec<Result<Verifier, Refusal>>,
}

impl Absorb for Readers {
    fn update(&mut self, input: &[u8]) {
        self.hashers.iter_mut().for_each(|hashers| hashers.update(input));
        self.verifiers.iter_mut().flatten().for_each(|verifier| verifier.update(input));
    }

    /// A signature's hash is one chain.
    fn split_unit(&self) -> Option<u64> {
        self.hashers.as_ref().filter(|_| self.verifiers.is_empty())?.split_unit()
    }

    fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        self.hashers.as_mut()?.update_split(input)
    }
}
