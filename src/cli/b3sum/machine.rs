//! `--self-test` and `--benchmark`: what this machine does with each back end.

use std::hint::black_box;
use std::iter;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::printer::text_of;
use super::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::{Algorithm, Function, FunctionError, Recipe, Strength, Sum};
use crate::kernel::{Backend, Member, Work};
use crate::sumlist::Encoding;

/// Long enough to fill the widest lanes, and to leave some over.
const TEST_INPUT_LEN: usize = 45_001;
/// Between them, these numbers of inputs take rows of every width, for both word sizes.
const TEST_BATCHES: [usize; 4] = [4, 8, 16, 34];
/// The digest's length, and its last 16 bytes, for the input whose byte `i` is `i % 251`.
const KNOWN_ANSWERS: &[(Algorithm, u64, &str)] = &[
    (Algorithm::Blake3, 32, "4b954abe120e9ac1415fa0aa78770b43"),
    (Algorithm::Blake3, 2048, "f441ee92f5fc675b25fecb2feb956dfc"),
    (Algorithm::Blake2b, 64, "f30b8015a4e27dd0a508a9413d4ace5d"),
    (Algorithm::Blake2s, 32, "ada0d8ca5b128587aa9444fbb5fd0ec7"),
    (Algorithm::Blake2bp, 64, "27cc11901d5ff9892433ab0cb0805ac7"),
    (Algorithm::Blake2sp, 32, "48ef25e4ba0f29839384f52f7a583eb6"),
    (Algorithm::Blake224, 28, "7d1d28fd8989e3a01aa71545d4d447e4"),
    (Algorithm::Blake256, 32, "3e32e1b226cd8718bc2f57834292defa"),
    (Algorithm::Blake384, 48, "d24c1e2aeebdd1402a27ad7859497385"),
    (Algorithm::Blake512, 64, "c3feb8683f6a9dbbb01debfc0e2e2925"),
    (Algorithm::Sha256, 32, "f317ace6260fe8348c22a96da5de84f4"),
    (Algorithm::Sha512, 64, "63f7a1451ebccb51a03abf1b8926ebf2"),
    (Algorithm::Md5, 16, "ed19a197f60f97c0f5733d70c41b5568"),
];

const BENCHMARK_SIZES: [(usize, &str); 4] =
    [(64, "64 B"), (1 << 10, "1 KiB"), (16 << 10, "16 KiB"), (1 << 20, "1 MiB")];
const BENCHMARK_ROUND: Duration = Duration::from_millis(1);
const BENCHMARK_ROUNDS: usize = 20;

fn function(algorithm: Algorithm, len: u64, backend: Backend) -> Result<Function> {
    Ok(Function::new(algorithm, len, &Recipe { backend: Some(backend), ..Recipe::default() })?)
}

fn is_built(algorithm: Algorithm) -> bool {
    let function = Function::new(algorithm, algorithm.default_len(), &Recipe::default());
    !matches!(function, Err(FunctionError::NotBuilt(_)))
}

fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|i| (i % 251) as u8).collect()
}

fn print(console: &mut Console, line: String) -> Result<()> {
    console.line(|out| out.extend((line + "\n").bytes()))?;
    Ok(console.flush()?)
}

#[inline(never)]
pub fn self_test(console: &mut Console) -> Result<bool> {
    let (input, mut all_passed) = (pattern(TEST_INPUT_LEN), true);
    let portable = Backend::available().last().expect("every CPU has the portable back end");
    for backend in Backend::available() {
        let mut wrong = Vec::from_iter((!backend.gives_known_answers()).then_some("start-up test"));
        for &(algorithm, len, answer) in KNOWN_ANSWERS.iter().filter(|row| is_built(row.0)) {
            // The blocks of a long output are made apart, so its end does not vouch for the rest.
            let whole = function(algorithm, len, portable)?.hash(&input);
            let is_known = text_of(&whole.to_vec()[len as usize - 16..], Encoding::Hex) == answer;
            let (function, is_right) =
                (function(algorithm, len, backend)?, |sum: &Sum| is_known && *sum == whole);
            let is_batch_right = |count| function.hash_many(&vec![&input[..]; count]).iter().all(is_right);
            if !(is_right(&function.hash(&input)) && TEST_BATCHES.into_iter().all(is_batch_right)) {
                wrong.push(algorithm.title());
            }
        }
        all_passed &= wrong.is_empty();
        if wrong.is_empty() && console.verbosity == Verbosity::Quiet {
            continue;
        }
        let verdict = if wrong.is_empty() { "OK".into() } else { format!("FAILED ({})", wrong.join(", ")) };
        print(
            console,
            format!(
                "{}: {verdict}{}",
                backend.name(),
                if backend == Backend::best() { " (default)" } else { "" }
            ),
        )?;
    }
    Ok(all_passed)
}

#[inline(never)]
pub fn benchmark(settings: &Settings, console: &mut Console) -> Result<bool> {
    let columns: String = BENCHMARK_SIZES.iter().map(|(_, name)| format!("{name:>9}")).collect();
    print(console, format!("{:<20}{columns}", "MB/s on one thread"))?;
    let inputs = BENCHMARK_SIZES.map(|(len, _)| pattern(len));
    let is_own = |algorithm: &Algorithm| algorithm.strength() == Strength::Blake;
    let family = || Algorithm::ALL.iter().copied().filter(is_own).collect();
    for algorithm in settings.chosen_algorithm.map_or_else(family, |chosen| vec![chosen]) {
        let backends: Vec<_> = match settings.recipe.backend {
            // Their crates have their own code for each CPU.
            _ if matches!(algorithm, Algorithm::Sha1 | Algorithm::Crc32) => vec![("-", Backend::best())],
            Some(chosen) => vec![(chosen.name(), chosen)],
            None => iter::once(("default", Backend::best()))
                .chain(Backend::available().map(|one| (one.name(), one)))
                .collect(),
        };
        let functions =
            backends.iter().map(|&(_, backend)| function(algorithm, algorithm.default_len(), backend));
        for ((name, _), rates) in
            backends.iter().zip(best_rates(&functions.collect::<Result<Vec<_>>>()?, &inputs))
        {
            let rates: String = rates.iter().map(|rate| format!("{:>9.0}", rate / 1e6)).collect();
            print(console, format!("{algorithm:<11}{name:<9}{rates}"))?;
        }
    }
    for (work, backend) in Backend::best().choices() {
        print(console, format!("For {}, the default chose {}", describe(work), backend.name()))?;
    }
    Ok(true)
}

fn describe(work: Work) -> String {
    let algorithm = |member| match member {
        Member::Blake3 => Algorithm::Blake3,
        Member::Blake2b => Algorithm::Blake2b,
        Member::Blake2s => Algorithm::Blake2s,
        Member::Blake256 => Algorithm::Blake256,
        Member::Blake512 => Algorithm::Blake512,
        Member::Sha256 => Algorithm::Sha256,
        Member::Sha512 => Algorithm::Sha512,
        Member::Md5 => Algorithm::Md5,
    };
    match work {
        Work::OneMessage(member) => format!("one message in {}", algorithm(member)),
        Work::ManyMessages(member) => format!("many messages in {}", algorithm(member)),
        Work::Chunks => "BLAKE3's chunks".into(),
        Work::Output => "BLAKE3's output".into(),
    }
}

/// Bytes a second for each function and input. The functions take turns, so that a busy spell hits all alike.
fn best_rates<const N: usize>(functions: &[Function], inputs: &[Vec<u8>; N]) -> Vec<[f64; N]> {
    let mut best = vec![[0.0; N]; functions.len()];
    for _ in 0..BENCHMARK_ROUNDS {
        for (column, input) in inputs.iter().enumerate() {
            for (function, best) in functions.iter().zip(&mut best) {
                best[column] = rate(function, input).max(best[column]);
            }
        }
    }
    best
}

fn rate(function: &Function, input: &[u8]) -> f64 {
    let calls_between_clock_reads = (16_384 / input.len()).max(1);
    let (start, mut bytes) = (Instant::now(), 0);
    while start.elapsed() < BENCHMARK_ROUND {
        for _ in 0..calls_between_clock_reads {
            black_box(function.hash(black_box(input)));
            bytes += input.len();
        }
    }
    bytes as f64 / start.elapsed().as_secs_f64()
}
