//! Every way of reading gives the digest of the bytes, in the order asked.

use std::fs;
use std::io::{self, Seek, SeekFrom, Write};

use super::file::FileHasher;
use super::request::Request;
use super::*;
use crate::function::Algorithm;
use crate::storage::{Input, Medium, Opener};
use crate::sys::{Stat, cache};
use crate::testing::noise;
use crate::threads::Threads;

fn engine<T, N>(threads: usize, mmap: bool) -> Engine<T, N> {
    Engine::new(Options { threads: Threads::new(threads), mmap })
}

fn functions() -> Vec<Function> {
    // The others take the same paths as one of these.
    let plain = [
        Algorithm::Blake3,
        Algorithm::Blake2b,
        Algorithm::Blake2bp,
        Algorithm::Blake2sp,
        Algorithm::Blake256,
    ]
    .into_iter()
    .map(|algorithm| (algorithm, algorithm.default_len(), Recipe::default()));
    let tree = |fanout, depth, leaf_len| Recipe {
        tree: Some(TreeShape { fanout, depth, leaf_len }),
        ..Recipe::default()
    };
    let others = [
        (Algorithm::Blake3, 200, Recipe { key: Some(vec![7; 32].into()), seek: 63, ..Recipe::default() }),
        (Algorithm::Blake2b, 64, tree(2, 255, 4096)),
        (Algorithm::Blake2s, 20, Recipe { key: Some(vec![7; 9].into()), ..tree(3, 4, 1000) }),
        (Algorithm::Blake2b, 64, tree(0, 2, 5 << 20)),
    ];
    plain
        .chain(others)
        .map(|(algorithm, len, recipe)| Function::new(algorithm, len, &recipe).unwrap())
        .collect()
}

fn bytes(sum: &Sum) -> Vec<u8> {
    sum.read_at(0, &mut [0; 200]).to_vec()
}

#[test]
fn a_large_file_hashes_the_same_by_every_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large");
    for len in [2 << 20, (11 << 20) + 1] {
        let content = noise(len);
        fs::write(&path, &content).unwrap();
        for function in functions() {
            let expected = bytes(&function.hash(&content));
            for (threads, mmap) in [(1, true), (3, true), (3, false)] {
                let mut reported = 0;
                let sum =
                    engine::<(), ()>(threads, mmap)
                        .hash(&function, &Input::path(&path), &mut |total| reported = total);
                assert_eq!(
                    (bytes(&sum.unwrap()), reported),
                    (expected.clone(), len as u64),
                    "{function:?} {threads} {mmap}"
                );
            }
        }
    }
}

#[derive(Default)]
struct Log(Vec<(usize, Option<Vec<u8>>)>);

impl Sink<usize, usize> for Log {
    fn hashed(&mut self, tag: usize, outcome: Outcome) -> io::Result<()> {
        self.0.push((tag, outcome.sum().ok().as_ref().map(bytes)));
        Ok(())
    }

    fn note(&mut self, note: usize) -> io::Result<()> {
        self.0.push((note, Some(Vec::new())));
        Ok(())
    }
}

#[test]
fn results_and_notes_keep_their_order() {
    let (folder, functions) = (tempfile::tempdir().unwrap(), functions());
    let sizes = [0, 1, 1024, 1025, 9000, 70_000, 256 << 10, 300_000];
    let contents = sizes.map(noise);
    for (index, content) in contents.iter().enumerate() {
        fs::write(folder.path().join(index.to_string()), content).unwrap();
    }
    for (threads, count) in [(1, 200), (2, 1), (2, 9), (5, 700)] {
        let (mut engine, mut log, mut expected) = (engine(threads, true), Log::default(), Vec::new());
        for tag in 0..count {
            let (file, function) = (tag * 7 % 9, &functions[tag / 20 % functions.len()]);
            if tag % 50 > 46 {
                engine.push_note(tag, &mut log).unwrap();
                expected.push((tag, Some(Vec::new())));
            } else {
                engine
                    .push(function, Input::path(folder.path().join(file.to_string())), tag, &mut log)
                    .unwrap();
                expected.push((tag, contents.get(file).map(|content| bytes(&function.hash(content)))));
            }
        }
        engine.drain(&mut log).unwrap();
        assert_eq!(log.0, expected, "{threads} threads");
    }
}

#[test]
fn a_file_that_shrinks_or_grows_while_it_is_read_has_no_digest() {
    let changes: [fn(&mut fs::File); 3] = [
        |file| file.set_len(0).unwrap(),
        |file| file.set_len((9 << 20) - 1).unwrap(),
        |file| file.write_all(b"more").unwrap(),
    ];
    let content = noise(9 << 20);
    for function in functions() {
        for (change, mmap) in changes.iter().flat_map(|change| [(change, true), (change, false)]) {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(&content).unwrap();
            let (input, mut once) = (Input::path(file.path()), Some(change));
            let result = engine::<(), ()>(1, mmap)
                .hash(&function, &input, &mut |_| _ = once.take().map(|change| change(file.as_file_mut())));
            assert_eq!(result.unwrap_err().to_string(), "the file changed while it was being read");
        }
    }
}

#[test]
fn a_sum_matches_only_its_whole_self() {
    for len in [0, 32, 64, 65, 200] {
        let sum = Function::new(Algorithm::Blake3, len, &Recipe::default()).unwrap().hash(b"abc");
        let mut own = bytes(&sum);
        assert_eq!(sum.matches(&own), len != 0);
        assert!(!sum.matches(&own[..own.len() / 2]) && !sum.matches(&[&own[..], &[0]].concat()));
        for index in 0..own.len() {
            own[index] ^= 1;
            assert!(!sum.matches(&own));
            own[index] ^= 1;
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_whose_status_alone_changed_is_read_again_once() {
    let function = Function::new(Algorithm::Blake3, 32, &Recipe::default()).unwrap();
    for disguised_writes in [1, usize::MAX] {
        let (file, mut content) = (tempfile::NamedTempFile::new().unwrap(), noise(9 << 20));
        fs::write(&file, &content).unwrap();
        let (modified, mut writes) = (file.as_file().metadata().unwrap().modified().unwrap(), 0);
        let result = engine::<(), ()>(1, true).hash(&function, &Input::path(file.path()), &mut |_| {
            if writes < disguised_writes {
                writes += 1;
                // The clock of some kernels ticks only a hundred times a second.
                std::thread::sleep(std::time::Duration::from_millis(11));
                content[0] = content[0].wrapping_add(1);
                std::os::unix::fs::FileExt::write_at(file.as_file(), &content[..1], 0).unwrap();
                file.as_file().set_modified(modified).unwrap();
            }
        });
        let expected = (disguised_writes == 1).then(|| bytes(&function.hash(&content)));
        assert_eq!(result.ok().as_ref().map(bytes), expected);
    }
}

#[test]
fn data_among_holes_hashes_the_same_by_every_path() {
    let (mut file, mut content) = (tempfile::NamedTempFile::new().unwrap(), vec![0; (45 << 20) + 1]);
    for (offset, len) in [(5000, 1), (1 << 20, 300_000), ((36 << 20) - 1, 2), (45 << 20, 1)] {
        content[offset..][..len].fill(7);
        file.seek(SeekFrom::Start(offset as u64)).unwrap();
        file.write_all(&content[offset..][..len]).unwrap();
    }
    let functions = functions();
    for function in [&functions[0], &functions[1], &functions[functions.len() - 2]] {
        let expected = bytes(&function.hash(&content));
        for threads in [1, 3] {
            let sum = engine::<(), ()>(threads, true).hash(function, &Input::path(file.path()), &mut |_| {});
            assert_eq!(bytes(&sum.unwrap()), expected, "{function:?} {threads}");
        }
    }
}

/// Each reply's digest, or its error.
#[derive(Default)]
struct Replies {
    all: Vec<Result<Vec<u8>, String>>,
}

impl Sink<(), ()> for Replies {
    fn hashed(&mut self, (): (), reply: Outcome) -> io::Result<()> {
        self.all.push(reply.result.map(|hashed| bytes(&hashed.sums[0])).map_err(|error| error.to_string()));
        Ok(())
    }

    fn note(&mut self, (): ()) -> io::Result<()> {
        Ok(())
    }

    fn waiting(&mut self, _: u64) {}
}

/// The medium is one for the whole process, so other tests may meet any of these. They must not mind.
#[test]
fn every_medium_gives_the_same_digests_and_errors_in_the_same_order() {
    // The second has a lane for each file.
    functions()[..2].iter().for_each(on_every_medium);
}

fn on_every_medium(function: &Function) {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    // Written in another order than that of their names.
    for index in (0..300).map(|index| index * 77 % 300) {
        let path = folder.path().join(format!("{}/{index}", index / 70));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let content = noise(if index % 140 == 6 {
            3 << 20
        } else {
            [0, 900, 9000, 70_000, 300_000][index % 5] + index
        });
        fs::write(&path, &content).unwrap();
        paths.push((index, path, Ok(bytes(&function.hash(&content)))));
    }
    let mut failing = vec![folder.path().join("0/none"), folder.path().join("1")];
    failing.extend(cfg!(target_os = "linux").then(|| "/proc/self/mem".into()));
    for (index, path) in [40, 41, 250].into_iter().zip(failing) {
        // Windows has no such words of its own.
        let is_folder = (cfg!(windows) && path.is_dir()).then(|| std::io::ErrorKind::IsADirectory.into());
        let error = is_folder.unwrap_or_else(|| fs::read(&path).unwrap_err());
        paths.push((index, path, Err(error.to_string())));
    }
    paths.sort();
    let expected: Vec<_> = paths.iter().map(|(.., result)| result.clone()).collect();

    let (stat, functions) = (Stat::at(folder.path()).unwrap(), function.clone().into());
    for medium in [Medium::Solid, Medium::Spinning, Medium::Remote, Medium::Unmeasured] {
        for (threads, bypasses_cache) in [(1, false), (3, false), (3, true)] {
            medium.remember(&stat);
            for file in paths
                .iter()
                .filter(|(.., result)| result.is_ok())
                .map(|(_, path, _)| fs::File::open(path).unwrap())
            {
                cache::write_back(&file).unwrap();
                cache::evict(&file, 4 << 20);
            }
            let hasher = FileHasher { threads: Threads::new(threads), mmap: true };
            let (mut engine, mut replies) =
                (Engine::with(hasher, Opener::new(bypasses_cache)), Replies::default());
            for (_, path, _) in &paths {
                engine.request(Request::new(Input::operand(path), &functions), (), &mut replies).unwrap();
            }
            engine.drain(&mut replies).unwrap();
            assert!(replies.all == expected, "{medium:?}, {threads} threads, {bypasses_cache}");
        }
    }
}
