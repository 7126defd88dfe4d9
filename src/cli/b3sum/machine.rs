//! `--self-test` and `--benchmark`: what this machine does with each back end.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::printer::text_of;
use super::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::{Algorithm, Function, Recipe, Strength, Sum};
use crate::kernel::Backend;
use crate::sumlist::Encoding;

/// Long enough to fill the widest lanes twice, and to leave some of each width over.
const TEST_INPUT_LEN: usize = 45_001;
/// Between them, these numbers of inputs take rows of every width, for both word sizes.
const TEST_BATCHES: [usize; 3] = [4, 8, 18];
/// The digest's length, and its last 16 bytes, for the input whose byte `i` is `i % 251`.
const KNOWN_ANSWERS: [(Algorithm, u64, &str); 10] = [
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
];

const BENCHMARK_SIZES: [(usize, &str); 4] =
    [(64, "64 B"), (1 << 10, "1 KiB"), (16 << 10, "16 KiB"), (1 << 20, "1 MiB")];
const BENCHMARK_ROUND: Duration = Duration::from_millis(5);
const BENCHMARK_ROUNDS: usize = 5;

fn function(algorithm: Algorithm, len: u64, backend: Backend) -> Result<Function> {
    Ok(Function::new(algorithm, len, &Recipe { backend: Some(backend), ..Recipe::default() })?)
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
    for backend in Backend::available() {
        let mut wrong = Vec::from_iter((!backend.gives_known_answers()).then_some("start-up test"));
        for (algorithm, len, answer) in KNOWN_ANSWERS {
            let function = function(algorithm, len, backend)?;
            let is_right = |sum: &Sum| text_of(&sum.to_vec()[len as usize - 16..], Encoding::Hex) == answer;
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
        // The others have their own code for each CPU.
        let backends = Backend::available()
            .filter(|&backend| settings.recipe.backend.is_none_or(|chosen| chosen == backend));
        for backend in backends.take(if is_own(&algorithm) { usize::MAX } else { 1 }) {
            let name = if is_own(&algorithm) { backend.name() } else { "-" };
            let function = function(algorithm, algorithm.default_len(), backend)?;
            let rates: String =
                inputs.iter().map(|input| format!("{:>9.0}", best_rate(&function, input) / 1e6)).collect();
            print(console, format!("{algorithm:<11}{name:<9}{rates}"))?;
        }
    }
    Ok(true)
}

/// Bytes a second, in the best of several rounds.
fn best_rate(function: &Function, input: &[u8]) -> f64 {
    let calls_between_clock_reads = (16_384 / input.len()).max(1);
    let round = |_| {
        let (start, mut bytes) = (Instant::now(), 0);
        while start.elapsed() < BENCHMARK_ROUND {
            for _ in 0..calls_between_clock_reads {
                black_box(function.hash(black_box(input)));
                bytes += input.len();
            }
        }
        bytes as f64 / start.elapsed().as_secs_f64()
    };
    (0..BENCHMARK_ROUNDS).map(round).fold(0.0, f64::max)
}
