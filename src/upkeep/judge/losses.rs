//! What the blanket flags take, and what becomes of the entries that are gone.

use std::collections::HashSet;
use std::io;

use super::Judge;
use crate::upkeep::change::Change;
use crate::upkeep::lines::Kept;
use crate::upkeep::origins::{base_name, split_folder};
use crate::upkeep::record::Health;
use crate::upkeep::survey::Subject;

impl Judge<'_> {
    /// Applies the blanket flags, unless they would take too much, and gives its verdict to each entry that is gone.
    /// One that a file still unread may yet prove to have moved stays as it is.
    pub fn settle_losses(&mut self) -> io::Result<()> {
        let is_cut_short = !self.unread.is_empty();
        let mut gone = Vec::from_iter(self.revision.list.gone.take_all());
        let has_moved_perhaps = self.may_have_moved();
        let undecided =
            gone.extract_if(.., |entry| is_cut_short && self.consent.prune || has_moved_perhaps(entry));
        undecided.for_each(|entry| self.revision.list.gone.add(entry));
        let finished: HashSet<_> = self.finished_imports(&gone);
        let blanket_edits = std::mem::take(&mut self.blanket_edits);
        if is_cut_short {
            self.pending.extend(blanket_edits.into_iter().map(|(reading, _)| reading));
            return self.settle_gone(gone, &finished);
        }
        let to_prune =
            gone.iter().filter(|entry| self.consent.prune && !self.consent.singles_out(&entry.claim));
        self.blanket_count += blanket_edits.len() + to_prune.count();
        for (reading, cause) in blanket_edits {
            if self.is_disaster() {
                self.revision.hold_edit(&reading, cause, None)?
            } else {
                self.enter(reading, Change::Accepted)?
            }
        }
        self.settle_gone(gone, &finished)
    }

    fn settle_gone(&mut self, gone: Vec<Kept>, finished: &HashSet<usize>) -> io::Result<()> {
        for (place, entry) in gone.into_iter().enumerate() {
            let is_held_back = self.is_disaster() && !self.consent.singles_out(&entry.claim);
            if self.consent.prune && !is_held_back || finished.contains(&place) {
                self.revision.remove(entry)?;
            } else {
                self.revision.tell(entry.name(), None, Change::Missing)?;
                self.revision.list.entries.push(entry);
            }
        }
        Ok(())
    }

    /// Tells the entries that have the size of a new file which has no verdict yet.
    pub fn may_have_moved(&self) -> impl Fn(&Kept) -> bool + use<> {
        let tasks = self
            .unread
            .iter()
            .chain(&self.survey.to_scrub)
            .filter(|task| matches!(task.subject, Subject::Unlisted { .. }));
        let pending =
            self.pending.iter().filter(|_| !self.unread.is_empty()).map(|reading| reading.record().stamp);
        let sizes: HashSet<_> =
            tasks.map(|task| task.seen.stamp).chain(pending).map(|stamp| stamp.len).collect();
        move |entry| entry.record.map_or(!sizes.is_empty(), |own| sizes.contains(&{ own.stamp.len }))
    }

    /// The places of the unfinished files, such as `.a.raw.x7Qp`, that are now there whole under their true names.
    fn finished_imports(&self, gone: &[Kept]) -> HashSet<usize> {
        let is_finished = |entry: &Kept| {
            let (folder, temporary) = split_folder(entry.name());
            self.revision.list.all().chain(self.pending.iter().map(|reading| &reading.file)).any(|file| {
                let (own, old) =
                    (file.record.map(|own| own.stamp.len), entry.record.map(|own| own.stamp.len));
                let is_newer = file.record.map(|own| own.read_at) > entry.record.map(|own| own.read_at);
                split_folder(file.name()).0 == folder
                    && own >= old
                    && is_newer
                    && memchr::memmem::find(temporary, base_name(file.name())).is_some()
            })
        };
        (0..gone.len())
            .filter(|&place| gone[place].has(Health::Unfinished) && is_finished(&gone[place]))
            .collect()
    }
}
