//! A file in a lane gets the digest that it would get alone, whatever happens to its neighbours.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;

use proptest::collection::vec;
use proptest::prelude::*;
use sha2::Digest;

use super::*;
use crate::engine::request::Request;
use crate::function::{Algorithm, Function, Recipe};
use crate::kernel::Backend;
use crate::storage::Input;
use crate::testing::{cases, lengths, noise};

fn oracle(algorithm: Algorithm, input: &[u8]) -> Vec<u8> {
    match algorithm {
        Algorithm::Sha224 => sha2::Sha224::digest(input).to_vec(),
        Algorithm::Sha256 => sha2::Sha256::digest(input).to_vec(),
        Algorithm::Sha384 => sha2::Sha384::digest(input).to_vec(),
        Algorithm::Sha512 => sha2::Sha512::digest(input).to_vec(),
        Algorithm::Md5 => md5::Md5::digest(input).to_vec(),
        Algorithm::Blake2b => blake2b_simd::blake2b(input).as_bytes().into(),
        Algorithm::Blake2s => blake2s_simd::blake2s(input).as_bytes().into(),
        // One message of BLAKE has its own tests, against an oracle that only some targets have.
        _ => function(algorithm, Backend::best()).hash(input).to_vec(),
    }
}

fn function(algorithm: Algorithm, backend: Backend) -> Function {
    let recipe = Recipe { backend: Some(backend), ..Recipe::default() };
    Function::new(algorithm, algorithm.default_len(), &recipe).unwrap()
}

fn every_function() -> impl Iterator<Item = (Function, Backend)> {
    let on = |backend| Algorithm::ALL.iter().map(move |&algorithm| (function(algorithm, backend), backend));
    let all = Backend::available().chain([Backend::best()]).flat_map(on);
    all.filter(|(function, _)| crate::function::FunctionSet::from(function.clone()).lanes() > 1)
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    Shrinks,
    Grows,
    IsMissing,
    IsUnreadable,
}

/// Each file's digest, or `None` for an error. The files meet their fates once all have been opened.
fn through_lanes(function: &Function, files: &[(PathBuf, u64, Fate)]) -> Vec<Option<Vec<u8>>> {
    let job = |(number, (path, len, _)): (u64, &(PathBuf, u64, Fate))| {
        let request = Request::new(Input::path(path), &function.clone().into());
        (Job { number, request, stage: Stage::AtItsTurn }, *len)
    };
    let (lanes, mut digests, mut to_change) =
        (Lanes::new(true, Opener::default()), vec![None; files.len()], files);
    lanes.add((0..).zip(files).map(job).collect(), 1);
    let change_files = &mut |_| {
        for (path, len, fate) in std::mem::take(&mut to_change) {
            let resize = |len| File::options().write(true).open(path).unwrap().set_len(len).unwrap();
            match fate {
                Fate::Shrinks => resize(len / 2),
                Fate::Grows => resize(len + 1),
                _ => {}
            }
        }
    };
    assert!(lanes.hire());
    lanes.work(
        change_files,
        || {},
        |job| {
            if let Stage::Done(Ok(hashed)) = job.stage {
                digests[job.number as usize] = Some(hashed.sums[0].to_vec());
            }
            true
        },
    );
    digests
}

fn boundary_lengths() -> impl Strategy<Value = usize> {
    // The padding takes another block from 56 bytes on, or from 112.
    prop_oneof![8 => lengths(8, 40), 8 => lengths(64, 80), 1 => lengths(16 << 10, 3)]
}

/// Files are slow under an emulator, so a case that writes them tries only one function in this many.
const FUNCTION_STEP: usize = 8;

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn small_files_agree_with_the_oracles(lens in vec(boundary_lengths(), 0..70)) {
        let noise = noise(50_000);
        let inputs: Vec<_> = lens.iter().enumerate().map(|(index, &len)| &noise[index..][..len]).collect();
        let mut by_algorithm = HashMap::new();
        for (function, backend) in every_function() {
            let algorithm = function.algorithm();
            let ask_oracle = || Vec::from_iter(inputs.iter().map(|input| oracle(algorithm, input)));
            let expected = by_algorithm.entry(algorithm).or_insert_with(ask_oracle);
            let digests = Vec::from_iter(function.hash_many(&inputs).iter().map(|sum| sum.to_vec()));
            prop_assert!(digests == *expected, "{:?} on {:?}", function, backend);
        }
    }

    #[test]
    fn a_bad_file_does_not_disturb_the_other_lanes(
        plan in vec((prop_oneof![8 => boundary_lengths(), 1 => lengths(32 << 10, 18)], 0..16usize), 2..40),
        first in 0..FUNCTION_STEP,
    ) {
        let (folder, noise) = (tempfile::tempdir().unwrap(), noise(600_000));
        let fates = [Fate::Shrinks, Fate::Grows, Fate::IsMissing, Fate::IsUnreadable];
        let content = |index: usize| &noise[index..][..plan[index].0];
        let files = Vec::from_iter(plan.iter().enumerate().map(|(index, &(len, fate))| {
            (folder.path().join(index.to_string()), len as u64, fates.get(fate).copied().unwrap_or(Fate::Stays))
        }));
        for (turn, (function, backend)) in every_function().skip(first).step_by(FUNCTION_STEP).enumerate() {
            for (index, (path, _, fate)) in files.iter().enumerate() {
                match fate {
                    Fate::IsMissing => {}
                    Fate::IsUnreadable => fs::create_dir_all(path).unwrap(),
                    Fate::Stays if turn != 0 => {}
                    _ => fs::write(path, content(index)).unwrap(),
                }
            }
            for (index, digest) in through_lanes(&function, &files).into_iter().enumerate() {
                let (path, _, fate) = &files[index];
                // A file that changed before its lane began has the digest of what it holds now.
                let now = fs::read(path).ok().map(|content| oracle(function.algorithm(), &content));
                prop_assert!(digest == now || *fate != Fate::Stays && digest.is_none(), "{:?} on {:?}: {:?}", function, backend, fate);
            }
        }
    }
}

#[test]
fn a_file_that_changes_in_its_lane_has_no_digest() {
    let (folder, content, function) =
        (tempfile::tempdir().unwrap(), noise(2 << 20), function(Algorithm::Md5, Backend::best()));
    for fate in [Fate::Shrinks, Fate::Grows] {
        let files = [("bad", fate), ("good", Fate::Stays)]
            .map(|(name, fate)| (folder.path().join(name), 2 << 20, fate));
        files.iter().for_each(|(path, ..)| fs::write(path, &content).unwrap());
        assert_eq!(through_lanes(&function, &files), [None, Some(oracle(Algorithm::Md5, &content))]);
    }
}

#[test]
fn a_file_goes_alone_if_a_lane_would_make_it_the_last_to_end() {
    let first_group = |lens: &[u64]| {
        let (lanes, functions) =
            (Lanes::new(true, Opener::default()), function(Algorithm::Md5, Backend::best()).into());
        let job = |&len| {
            (Job { number: 0, request: Request::new(Input::Stdin, &functions), stage: Stage::AtItsTurn }, len)
        };
        lanes.add(lens.iter().map(job).collect(), 2);
        Vec::from_iter(lanes.queue().take_group(usize::MAX).iter().map(|lane| lane.len))
    };
    assert_eq!(first_group(&[5, 6]), [5]);
    assert_eq!(first_group(&[5, 6, 5, 6]), [5, 6]);
    assert_eq!(first_group(&[100, 5, 5, 6]), [100]);
    assert_eq!(first_group(&[5, 100, 5, 6]), [5]);
    assert_eq!(first_group(&[LONGEST_GROUP_LEN; 4]), [LONGEST_GROUP_LEN]);
}
