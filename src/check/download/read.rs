//! Reading a download once, and holding it against all its leads.

use super::evidence::{Download, Evidence, Leads};
use crate::catalog::{Claim, JointRequest};
use crate::check::omission::Cover;
use crate::check::tally::{Class, Tally};
use crate::check::verdict::Verdict;
use crate::engine::{FileHasher, OnBytes};
use crate::function::Recipe;
use crate::storage::{Input, Opener, ReadError};
use crate::sys::Stat;

pub struct Reader<'a> {
    pub recipe: &'a Recipe,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

impl Reader<'_> {
    pub fn follow(&self, leads: Leads, on_bytes: OnBytes<'_>) -> Download {
        let Leads { file, entries, obstacles, omitted, unchecked_signatures } = leads;
        let mut tally = Tally::default();
        tally.add_many(Class::Uncheckable, obstacles.len() as u64);
        omitted.iter().for_each(|&(why, ..)| tally.add(Class::Omitted(why)));
        let (evidence, decisive, unread) = Default::default();
        let mut download =
            Download { file, evidence, decisive, obstacles, unread, unchecked_signatures, tally };

        let (pieces, claims): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let verdicts = match Stat::at(&download.file) {
            Err(error) => Err(ReadError::Open(error)),
            Ok(_) if claims.is_empty() || !download.obstacles.is_empty() => Ok(Vec::new()),
            Ok(_) => self.verdicts(Input::path(&download.file), claims, on_bytes),
        };
        match verdicts {
            Ok(verdicts) => pieces
                .into_iter()
                .zip(verdicts)
                .for_each(|(piece, verdict)| add(&mut download, piece, verdict)),
            Err(error) => {
                download.tally.add(if error.is_missing() { Class::Missing } else { Class::Unreadable });
                download.unread = Some(error);
            }
        }
        // Where there is another cause, these would only distract from it.
        if download.class() == Class::Uncheckable && download.obstacles.is_empty() {
            let uncovered = omitted.into_iter().filter(|&(why, ..)| !download.tally.covers(why));
            download.obstacles = uncovered.map(|(_, place, why)| (place, why)).collect();
        }
        download
    }

    fn verdicts(
        &self,
        input: Input,
        claims: Vec<Claim>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Vec<Verdict>, ReadError> {
        let joint = JointRequest::new(&claims, self.recipe);
        let request = joint.request(input);
        let hashed = self.hasher.answer(&request, self.opener.open_regular(&request.input)?, on_bytes)?;
        let verdict = |claim| {
            let answer = joint.answer_to(&claim, &hashed);
            Verdict::of(claim, Ok(answer), None)
        };
        Ok(claims.into_iter().map(verdict).collect())
    }
}

fn add(download: &mut Download, mut piece: Evidence, verdict: Verdict) {
    download.tally.add(verdict.class());
    if let Verdict::Ok(claim, _) | Verdict::Differs(claim, _) = &verdict {
        piece.algorithm = Some(claim.algorithm());
    }
    let agrees = verdict.class() == Class::Ok;
    if agrees && piece.signer.is_some() {
        download.tally.add_cover(Cover::Signed);
    }
    if agrees && piece.algorithm.is_none_or(|algorithm| !algorithm.is_weak()) {
        download.tally.add_cover(Cover::Strong);
    }
    download.evidence.push((piece, agrees));
    let rank = |verdict: &Verdict| match verdict {
        Verdict::Ok(claim, _) => (false, Some(claim.algorithm().strength())),
        _ => (true, None),
    };
    download.decisive = download.decisive.take().into_iter().chain([verdict]).max_by_key(rank);
}
