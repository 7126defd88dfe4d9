//! The verdicts that had to wait for the other files.

use std::collections::{HashMap, HashSet};
use std::io;

use super::Judge;
use crate::upkeep::change::Change;
use crate::upkeep::clues::sizes_of;
use crate::upkeep::decide::{Cause, Signs};
use crate::upkeep::lines::Kept;
use crate::upkeep::origins::{self, split_folder};
use crate::upkeep::record::Health;
use crate::upkeep::revision::Reading;

impl Judge<'_> {
    /// Call it once every file that has only moved has taken its entry. The new files that `may_wait`
    /// stay pending while a file of their size is still to be scrubbed.
    pub fn settle_pending(&mut self, may_wait: impl Fn(&Reading) -> bool) -> io::Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        if pending.is_empty() {
            return Ok(());
        }
        // Listed files go first, as a new one may be a copy of what they prove to be.
        pending.sort_by_key(|reading| reading.place.is_none());
        let list = &mut self.revision.list;
        list.damage.forget_listed(list.entries.iter().chain(list.gone.iter()).map(Kept::digest));
        list.lost_times.count_differing(list.entries.iter().filter(|entry| entry.folder.is_some()));
        let signs = self.signs_of(&pending);
        let (are_traced, mut good_digests) = self.trace(&pending);
        let (list, digest_len) = (&self.revision.list, pending[0].file.digest().len());
        let to_scrub: HashSet<_> =
            self.survey.to_scrub.iter().flat_map(|task| sizes_of(task, list)).collect();
        pending.reverse();
        for (number, is_traced) in are_traced.into_iter().enumerate() {
            // The list grows as they are done, and can use their memory.
            if number.is_multiple_of(1 << 14) {
                pending.shrink_to_fit();
                good_digests.shrink_to_fit();
            }
            let reading = pending.pop().expect("each has been traced");
            let traced = is_traced.then(|| good_digests.split_off(good_digests.len() - digest_len));
            let origin = traced.or_else(|| self.known_good_digest(&reading).map(Vec::from));
            if origin.is_none()
                && reading.place.is_none()
                && to_scrub.contains(&{ reading.record().stamp.len })
                && may_wait(&reading)
            {
                self.pending.push(reading);
            } else {
                self.settle(reading, origin, signs.get(number).copied().unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// For a run that is cut short. A listed file that differs fails it, whatever the others may yet show,
    /// unless it looks edited, and that may be accepted.
    pub fn tell_pending(&mut self) -> io::Result<()> {
        for reading in &self.pending {
            let good = reading.entry(&self.revision.list).map(|entry| entry.digest().to_vec());
            let may_be_accepted = self.consent.edits || self.consent.expects_edits_of(&reading.file.claim);
            let change = match (&good, self.cause(reading, Signs::default())) {
                _ if self.consent.names(&reading.file.claim) => Change::Postponed,
                (Some(good), Cause::Damage) => Change::Failed(good),
                (Some(good), Cause::Edit | Cause::Displacement) if !may_be_accepted => Change::Edited(good),
                _ => Change::Postponed,
            };
            self.revision.tell(reading.file.name(), Some(reading.file.digest()), change)?;
        }
        Ok(())
    }

    /// For each of the listed files, which come first.
    fn signs_of(&self, pending: &[Reading]) -> Vec<Signs> {
        let list = &self.revision.list;
        let (listed, unlisted) = pending.split_at(pending.partition_point(|reading| reading.place.is_some()));
        // Whether each digest that one of them has is that of an entry which is gone, and whether each that it had is new.
        let mut gone: HashMap<_, _> = listed.iter().map(|reading| (reading.file.digest(), false)).collect();
        let mut new: HashMap<_, _> =
            listed.iter().filter_map(|reading| Some((reading.entry(list)?.digest(), false))).collect();
        list.gone.iter().for_each(|entry| _ = gone.entry(entry.digest()).and_modify(|is| *is = true));
        for file in list.entries[self.stayed..].iter().chain(unlisted.iter().map(|reading| &reading.file)) {
            new.entry(file.digest()).and_modify(|is| {
                *is |= file.record.is_some_and(|own| own.stamp.len != 0 && own.health != Health::Failed)
            });
        }
        let signs = |reading: &Reading| {
            let (entry, digest) = (reading.entry(list)?, reading.file.digest());
            let has_arrived = gone[digest] || self.clues.is_vacated(digest);
            Some(Signs {
                has_lost_times: list.lost_times.covers(entry),
                has_arrived,
                has_left: new[entry.digest()],
            })
        };
        listed.iter().filter_map(signs).collect()
    }

    /// Whether each is a damaged form of another entry. Also returns the digests of those entries, the last first.
    fn trace(&self, pending: &[Reading]) -> (Vec<bool>, Vec<u8>) {
        let origins = self.revision.list.gone.iter().chain(&self.survey.vacated);
        let has_lost_time = |origin: &Kept| self.copied_folders.contains(split_folder(origin.name()).0);
        let traced = origins::trace(pending.iter().map(|reading| &reading.file), origins, has_lost_time);
        let digests = traced.iter().rev().flatten().flat_map(|origin| origin.digest());
        (traced.iter().map(Option::is_some).collect(), digests.copied().collect())
    }
}
