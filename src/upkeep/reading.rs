//! Reading the files that a survey calls for. What a run that was cut short has read is not read again.

use std::collections::VecDeque;
use std::io;

use super::decide::{Need, health_after_reading};
use super::index::Item;
use super::judge::{Judge, confirming};
use super::lines::Kept;
use super::record::{Nanoseconds, Record, Stamp, now};
use super::revision::Reading;
use super::survey::{Subject, Task};
use crate::catalog::Top;
use crate::engine::{Engine, FileHasher, Hashed, Outcome, Request, SecondTry, Sink};
use crate::storage::{Opener, ReadError};
use crate::sys::{self, Kind};
use crate::walk::manifest::Describer;

/// Nothing is read beside a file of this length, if all threads can work on it. A failure that was found
/// behind it would wait for it, and a signal might come first.
const LONG_FILE: u64 = 256 << 20;

pub struct Reader<'a> {
    pub tops: &'a [Top],
    pub hasher: &'a FileHasher,
    /// How many have been hashed so far.
    pub bytes: u64,
}

impl Reader<'_> {
    pub fn read(&mut self, mut tasks: Vec<Task>, opener: &Opener, judge: &mut Judge<'_>) -> io::Result<()> {
        let functions = judge.revision.list.functions.clone();
        let mut engine = Engine::with(self.hasher.clone(), opener.clone());
        engine.count_bytes(self.bytes);
        let sink = &mut Readings { judge, in_hand: VecDeque::new(), is_first_saved: false };
        tasks.reverse();
        while let Some(task) = tasks.pop() {
            // The list grows as they are done, and can use their memory.
            if tasks.len().is_multiple_of(1 << 14) {
                tasks.shrink_to_fit();
                sys::process::return_free_memory();
            }
            if let Some(reading) = sink.recall(&task) {
                engine.push_note((task, reading), sink)?;
                continue;
            }
            let name = task.subject.name(&sink.judge.revision.list);
            let Some(path) = sys::path_from_bytes(name.into()).filter(|_| !opener.is_out_of_time()) else {
                sink.judge.unread.push(task);
                continue;
            };
            let (is_folder, is_long) =
                (name.ends_with(b"/"), task.seen.stamp.len >= LONG_FILE && functions.is_tree());
            sink.in_hand.push_back(name.into());
            let request = Request {
                second_try: sink.second_try(&task.subject),
                ..Request::regular_file(path, &functions)
            };
            if is_folder {
                engine.drain(sink)?;
                let top = task.subject.entry(&sink.judge.revision.list).and_then(|entry| entry.folder);
                // A folder is one entry, so once it is begun it is finished.
                let (opener, queued) = (opener.until(None), (task, now()));
                let describer =
                    Describer::new(&self.tops[usize::from(top.unwrap_or(0))].walker, self.hasher, &opener);
                let result = describer.answer(&request, &mut |_| sink.waiting(engine.count_bytes(0)));
                let result = result.inspect(|hashed| sink.hashed_in_any_order(&queued, hashed));
                sink.hashed(queued, Outcome { input: request.input, result })?;
            } else {
                engine.request(request, (task, now()), sink)?;
                if is_long {
                    engine.drain(sink)?;
                }
            }
        }
        engine.drain(sink)?;
        self.bytes = engine.count_bytes(0);
        Ok(())
    }
}

/// A task and when it was queued, which is no later than when it was read.
type Queued = (Task, Nanoseconds);

/// Saves each reading as soon as it is made, and then gives it to the judge.
struct Readings<'j, 'a> {
    judge: &'j mut Judge<'a>,
    /// The names of the files that are queued, in order.
    in_hand: VecDeque<Box<[u8]>>,
    /// Whether the index knows that the run is waiting for the first of them.
    is_first_saved: bool,
}

impl Readings<'_, '_> {
    fn reading(&self, task: &Task, digest: &[u8], record: Record) -> Reading {
        let list = &self.judge.revision.list;
        let (place, folder) = match task.subject {
            Subject::Listed(place) => (Some(place as u32), list.entries[place].folder),
            Subject::Unlisted { folder, .. } => (None, Some(folder)),
        };
        let claim = list.claim(task.subject.name(list), digest);
        Reading { file: Kept { claim, record: Some(record), folder }, place }
    }

    fn fresh_reading(&self, (task, queued_at): &Queued, hashed: &Hashed) -> Reading {
        let stamp = if hashed.stat.kind == Kind::Folder { task.seen.stamp } else { Stamp::of(&hashed.stat) };
        let health = health_after_reading(task.seen.stamp, stamp, *queued_at, now());
        self.reading(task, &hashed.sums[0].to_vec(), Record { stamp, read_at: *queued_at, health })
    }

    /// A saved reading that still holds, and so stands in for another.
    fn recall(&self, task: &Task) -> Option<Reading> {
        let (list, schedule) = (&self.judge.revision.list, self.judge.survey.schedule);
        let saved = list.saved(task.subject.name(list))?;
        let is_wanted =
            schedule.need(task.subject.entry(list).and_then(|entry| entry.record), task.seen) == Need::Read;
        let still_holds = matches!(schedule.need(saved.record, task.seen), Need::Nothing | Need::Scrub);
        saved
            .record
            .filter(|_| is_wanted && still_holds)
            .map(|record| self.reading(task, saved.digest(), record))
    }

    /// If the file differs, the list's other candidates to try.
    fn second_try(&self, subject: &Subject) -> Option<SecondTry> {
        let list = &self.judge.revision.list;
        let entry = subject.entry(list).filter(|entry| entry.record.is_none())?;
        Some(SecondTry { expected: entry.digest().into(), functions: list.rivals.clone()? })
    }

    fn begin_verdict(&mut self) -> io::Result<()> {
        self.judge.revision.list.is_index_stale = true;
        self.judge.revision.files.expect_work_saved()
    }
}

impl Sink<Queued, (Task, Reading)> for Readings<'_, '_> {
    fn hashed_in_any_order(&mut self, queued: &Queued, hashed: &Hashed) {
        let mut reading = self.fresh_reading(queued, hashed);
        // It would take the place of what shows it to be damaged.
        if reading.place.is_none() && self.judge.known_good_digest(&reading).is_some() {
            return;
        }
        let revision = &mut self.judge.revision;
        if let Some(entry) =
            reading.entry(&revision.list).filter(|entry| entry.digest() == reading.file.digest())
        {
            reading = confirming(entry, reading);
        }
        revision.files.save(reading.item(&revision.list));
    }

    fn hashed(&mut self, queued: Queued, Outcome { result, .. }: Outcome) -> io::Result<()> {
        self.begin_verdict()?;
        self.is_first_saved = false;
        if let Some(name) = self.in_hand.pop_front().filter(|_| !matches!(result, Err(ReadError::OutOfTime)))
        {
            self.judge.revision.list.begun.remove(&name);
        }
        match result {
            Ok(hashed) => {
                let reading = self.fresh_reading(&queued, &hashed);
                self.judge.take(&queued.0, reading, &hashed.second_sums)
            }
            Err(error) => self.judge.take_unreadable(queued.0, &error),
        }
    }

    fn note(&mut self, (task, recalled): (Task, Reading)) -> io::Result<()> {
        self.begin_verdict()?;
        self.judge.take(&task, recalled, &[])
    }

    fn waiting(&mut self, bytes: u64) {
        let revision = &mut self.judge.revision;
        if let Some(name) = self.in_hand.front().filter(|_| !self.is_first_saved) {
            self.is_first_saved = true;
            revision.files.save_at_once(Item::Begun { name, at: now() });
        }
        revision.files.save_if_due();
        revision.observer.waiting(bytes);
    }
}
