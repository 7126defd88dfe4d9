//! Reading the files that a survey calls for. What a run that was cut short has read is not read again.

use std::io;

use super::decide::health_after_reading;
use super::record::{Nanoseconds, Record, Stamp, now};
use super::revision::{Reading, Revision};
use super::survey::Task;
use crate::engine::{Engine, FileHasher, Hashed, Outcome, Request, Sink};
use crate::function::FunctionSet;
use crate::storage::Opener;
use crate::sys::{self, Kind};
use crate::walk::Walker;
use crate::walk::manifest::Describer;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub functions: &'a FunctionSet,
    pub hasher: &'a FileHasher,
    pub walker: &'a Walker,
}

impl Reader<'_> {
    /// Adds the bytes that it hashes to `bytes`.
    pub fn read(
        self,
        mut tasks: Vec<Task>,
        opener: &Opener,
        bytes: &mut u64,
        revision: &mut Revision<'_>,
    ) -> io::Result<()> {
        let mut engine = Engine::with(self.hasher.clone(), opener.clone());
        engine.count_bytes(*bytes);
        tasks.reverse();
        while let Some(task) = tasks.pop() {
            // The list grows as they are done, and can use their memory.
            if tasks.len().is_multiple_of(1 << 16) {
                tasks.shrink_to_fit();
            }
            let name = task.subject.name(&revision.list);
            let is_folder = name.ends_with(b"/");
            let Some(path) = sys::path_from_bytes(name.into()) else { continue };
            let request = Request {
                second_try: revision.second_try(&task.subject),
                ..Request::regular_file(path, self.functions)
            };
            if let Some(reading) = revision.recall(&task.subject, task.seen) {
                engine.push_note((task, reading), revision)?;
            } else if is_folder {
                engine.drain(revision)?;
                let (describer, queued) = (Describer::new(self.walker, self.hasher, opener), (task, now()));
                let result = describer.answer(&request, &mut |_| revision.waiting(engine.count_bytes(0)));
                let result = result.inspect(|hashed| revision.hashed_in_any_order(&queued, hashed));
                revision.hashed(queued, Outcome { input: request.input, result })?;
            } else {
                engine.request(request, (task, now()), revision)?;
            }
        }
        engine.drain(revision)?;
        *bytes = engine.count_bytes(0);
        Ok(())
    }
}

/// A task and when it was queued, which is no later than when it was read.
type Queued = (Task, Nanoseconds);

fn reading((task, queued_at): &Queued, hashed: &Hashed) -> Reading {
    let stamp = if hashed.stat.kind == Kind::Folder { task.seen.stamp } else { Stamp::of(&hashed.stat) };
    let health = health_after_reading(task.seen.stamp, stamp, *queued_at, now());
    Reading {
        digest: hashed.sums[0].to_vec(),
        others: hashed.second_sums.clone(),
        record: Record { stamp, read_at: *queued_at, health },
    }
}

impl Sink<Queued, (Task, Reading)> for Revision<'_> {
    fn hashed_in_any_order(&mut self, queued: &Queued, hashed: &Hashed) {
        self.save(&queued.0.subject, reading(queued, hashed));
    }

    fn hashed(&mut self, queued: Queued, Outcome { result, .. }: Outcome) -> io::Result<()> {
        let result = result.map(|hashed| reading(&queued, &hashed));
        self.judge(queued.0, result)
    }

    fn note(&mut self, (task, recalled): (Task, Reading)) -> io::Result<()> {
        self.judge(task, Ok(recalled))
    }

    fn waiting(&mut self, bytes: u64) {
        self.files.save_if_due();
        self.sink.waiting(bytes);
    }
}
