//! Whether the verdict on one file may depend on others that are yet to be read.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::kept_list::KeptList;
use super::lines::Kept;
use super::origins::base_name;
use super::survey::{Survey, Task};

/// Names and digests are known by their hashes, as there may be millions. A collision only delays a verdict.
#[derive(Default)]
pub struct Clues {
    hasher: RandomState,
    /// The sizes of the new files, sorted.
    new_sizes: Vec<u64>,
    /// For such a size, how many listed files that are still undecided have it, or had it.
    undecided: HashMap<u64, u32>,
    /// The base name and size of each entry that is gone, sorted.
    gone: Vec<u64>,
    /// What is left of each name to be read that ends in a number or a date, if a listed file has been emptied.
    numbered: HashSet<u64>,
    listed_digests: OnceCell<Vec<u64>>,
    /// The digests of the entries whose files now hold something else.
    vacated_digests: HashSet<u64>,
}

impl Clues {
    pub fn new(list: &KeptList, survey: &Survey) -> Self {
        let new = survey.tasks().filter(|task| task.subject.entry(list).is_none());
        let mut clues = Self { new_sizes: sorted(new.map(|task| task.seen.stamp.len)), ..Self::default() };
        for size in survey.tasks().flat_map(|task| sizes_of(task, list)) {
            if clues.new_sizes.binary_search(&size).is_ok() {
                *clues.undecided.entry(size).or_default() += 1;
            }
        }
        if !clues.new_sizes.is_empty() {
            clues.gone = sorted(list.gone.iter().filter_map(|entry| clues.name_and_size(entry)));
        }
        if survey.tasks().any(|task| task.seen.stamp.len == 0 && task.subject.entry(list).is_some()) {
            let changed = survey.to_read.iter().filter(|task| task.seen.stamp.len != 0);
            let stems = changed.filter_map(|task| without_number(task.subject.name(list)));
            clues.numbered = stems.map(|stem| clues.hasher.hash_one(stem)).collect();
        }
        clues
    }

    /// Whether a file such as `NAME.1` is new or has changed. A log grows before it is rotated, so its digest tells nothing.
    pub fn has_numbered_successor(&self, entry: &Kept) -> bool {
        self.numbered.contains(&self.hasher.hash_one(entry.name()))
    }

    fn name_and_size(&self, file: &Kept) -> Option<u64> {
        Some(self.hasher.hash_one((base_name(file.name()), file.record?.stamp.len)))
    }

    /// One more listed file of this size is to be read.
    pub fn await_size(&mut self, size: u64) {
        self.undecided.insert(size, u32::MAX);
    }

    /// Call it for a listed file that has got its verdict, with its [`sizes_of`].
    pub fn decided(&mut self, sizes: impl Iterator<Item = u64>) {
        sizes.for_each(|size| {
            _ = self.undecided.entry(size).and_modify(|count| *count = count.saturating_sub(1))
        });
    }

    /// Whether a new file may be a copy of a damaged file, or the old content of one, that is still undecided.
    pub fn may_be_of_undecided(&self, file: &Kept) -> bool {
        file.record.and_then(|own| self.undecided.get(&{ own.stamp.len })).is_some_and(|&count| count != 0)
    }

    pub fn has_gone_namesake(&self, file: &Kept) -> bool {
        self.name_and_size(file).is_some_and(|hash| self.gone.binary_search(&hash).is_ok())
    }

    /// Whether the entry's old content may be among the new files.
    pub fn may_have_left(&self, entry: &Kept) -> bool {
        entry.record.map_or(!self.new_sizes.is_empty(), |own| {
            self.new_sizes.binary_search(&{ own.stamp.len }).is_ok()
        })
    }

    /// Whether a file that differs has the content of another entry.
    pub fn may_have_arrived(&self, digest: &[u8], list: &KeptList) -> bool {
        let listed = self
            .listed_digests
            .get_or_init(|| sorted(list.all().map(|entry| self.hasher.hash_one(entry.digest()))));
        listed.binary_search(&self.hasher.hash_one(digest)).is_ok() || self.is_vacated(digest)
    }

    pub fn vacate(&mut self, digest: &[u8]) {
        self.vacated_digests.insert(self.hasher.hash_one(digest));
    }

    pub fn is_vacated(&self, digest: &[u8]) -> bool {
        self.vacated_digests.contains(&self.hasher.hash_one(digest))
    }
}

/// The size that a listed file has, and that which it had. An empty file is a copy of nothing.
pub fn sizes_of(task: &Task, list: &KeptList) -> impl Iterator<Item = u64> + use<> {
    let sizes = task
        .subject
        .entry(list)
        .map(|entry| [task.seen.stamp.len, entry.record.map_or(0, |own| own.stamp.len)]);
    sizes.into_iter().flatten().filter(|&size| size != 0)
}

/// `app.log` for `app.log.1`, or for `app.log-2027-01-01.gz`.
fn without_number(name: &[u8]) -> Option<&[u8]> {
    let name = name.strip_suffix(b".gz").unwrap_or(name);
    let stem_len = name.iter().rposition(|byte| !byte.is_ascii_digit() && !b".-".contains(byte))? + 1;
    matches!(name[stem_len..], [b'.' | b'-', b'0'..=b'9', ..]).then(|| &name[..stem_len])
}

fn sorted(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    numbers.dedup();
    numbers.shrink_to_fit();
    numbers
}
