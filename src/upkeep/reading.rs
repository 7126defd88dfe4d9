//! Reading the files that a survey calls for. What a run that was cut short has read is not read again.

use std::io;

use super::decide::health_after_reading;
use super::record::{Nanoseconds, Record, Seen, Stamp, now};
use super::survey::{Subject, Task};
use crate::engine::{Consumer, FileHasher, Hashed, Queue, Reply, Request};
use crate::function::FunctionSet;
use crate::storage::{Opener, Operand, ReadError};
use crate::sys::{self, Kind};
use crate::walk::Walker;
use crate::walk::manifest::Describer;

/// What a file was found to hold.
pub struct Reading {
    pub digest: Vec<u8>,
    pub record: Record,
}

/// Whom files are read for.
pub trait Judge {
    fn name<'a>(&'a self, subject: &'a Subject) -> &'a [u8];

    /// A reading that still holds, and so stands in for another.
    fn recall(&self, subject: &Subject, seen: Seen) -> Option<Reading>;

    /// Comes as soon as a file is read, in any order.
    fn save(&mut self, subject: &Subject, reading: Reading);

    /// Comes in order.
    fn judge(&mut self, task: Task, reading: Result<Reading, ReadError>) -> io::Result<()>;

    /// See [`Consumer::waiting`].
    fn waiting(&mut self, bytes: u64);
}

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
        judge: &mut impl Judge,
    ) -> io::Result<()> {
        let (mut queue, mut judge) = (Queue::new(self.hasher.clone(), opener.clone()), ToJudge(judge));
        queue.count_bytes(*bytes);
        tasks.reverse();
        while let Some(task) = tasks.pop() {
            // The list grows as they are done, and can use their memory.
            if tasks.len().is_multiple_of(1 << 16) {
                tasks.shrink_to_fit();
            }
            let name = judge.0.name(&task.subject);
            let is_folder = name.ends_with(b"/");
            let Some(path) = sys::path_from_bytes(name.into()) else { continue };
            if let Some(reading) = judge.0.recall(&task.subject, task.seen) {
                queue.push_note((task, reading), 0, &mut judge)?;
            } else if is_folder {
                queue.drain(&mut judge)?;
                let (describer, queued) =
                    (Describer { walker: self.walker, hasher: self.hasher, opener }, (task, now()));
                let result =
                    describer.digest(&path, self.functions, &mut |_| judge.waiting(queue.count_bytes(0)));
                let result = result.inspect(|hashed| judge.hashed_in_any_order(&queued, hashed));
                judge.reply(queued, Reply { operand: Operand::Path(path), result })?;
            } else {
                queue.push(Request::regular_file(path, self.functions), (task, now()), &mut judge)?;
            }
        }
        queue.drain(&mut judge)?;
        *bytes = queue.count_bytes(0);
        Ok(())
    }
}

/// A task and when it was queued, which is no later than when it was read.
type Queued = (Task, Nanoseconds);

fn reading((task, queued_at): &Queued, hashed: &Hashed) -> Reading {
    let stamp = if hashed.stat.kind == Kind::Folder { task.seen.stamp } else { Stamp::of(&hashed.stat) };
    let health = health_after_reading(task.seen.stamp, stamp, *queued_at, now());
    Reading { digest: hashed.sums[0].to_vec(), record: Record { stamp, read_at: *queued_at, health } }
}

struct ToJudge<'a, J>(&'a mut J);

impl<J: Judge> Consumer<Queued, (Task, Reading)> for ToJudge<'_, J> {
    fn hashed_in_any_order(&mut self, queued: &Queued, hashed: &Hashed) {
        self.0.save(&queued.0.subject, reading(queued, hashed));
    }

    fn reply(&mut self, queued: Queued, Reply { result, .. }: Reply) -> io::Result<()> {
        let result = result.map(|hashed| reading(&queued, &hashed));
        self.0.judge(queued.0, result)
    }

    fn note(&mut self, (task, recalled): (Task, Reading)) -> io::Result<()> {
        self.0.judge(task, Ok(recalled))
    }

    fn waiting(&mut self, bytes: u64) {
        self.0.waiting(bytes);
    }
}
