//! Every mode reads a list the same way, whatever its name, header, algorithm and form.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::Sandbox;

const LIST_NAMES: [&str; 8] =
    ["L", "checksums.txt", "SHA256SUMS", "B3SUMS", "t.sha512", "MD5SUMS (1)", "b2sums.txt", "t.blake2s"];
const HEADERS: [&str; 7] = ["", "", "# made by hand", "# sha256", "# BLAKE2B HASH", "# blake2s", "# md5"];
const ALGORITHMS: [&str; 9] =
    ["blake3", "blake3", "sha256", "sha256", "sha224", "sha512", "blake2b", "blake2s", "md5"];
const FORMS: [&str; 6] = ["", "", "-b", "--tag", "--base64", "--tag --base64"];
/// What other systems do to a list.
const SAVINGS: [&str; 7] = [
    "cat",
    "sed 's/$/\\r/'",
    "iconv -t UTF-16",
    "sed 's,t/caf,./t//caf,'",
    "sed 's,t/caf,t\\\\caf,'",
    "sed 's/é/e\u{301}/'",
    "{ read -r header; echo $header; tac; }",
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Whole,
    Damaged,
    Gone,
}

/// What the lines of a run say of each of the files. A file that has no line is whole.
fn fates(lines: &str, count: usize) -> Vec<Fate> {
    let mut said = BTreeMap::new();
    for (name, verdict) in lines.lines().map(|line| line.split_once(": ").unwrap()) {
        let fate = match verdict {
            "OK" => Fate::Whole,
            "FAILED" | "CHANGED" => Fate::Damaged,
            _ if verdict == "MISSING" || verdict.contains("No such file") => Fate::Gone,
            _ => panic!("{name}: {verdict}"),
        };
        assert!(said.insert(name[name.len() - 1..].parse::<usize>().unwrap(), fate).is_none(), "{lines}");
    }
    (0..count).map(|number| said.get(&number).copied().unwrap_or(Fate::Whole)).collect()
}

/// The rule for candidates, written out again.
fn is_candidate(algorithm: &str, list: &str, header: &str, is_tagged: bool) -> bool {
    let is_named = list.to_lowercase().contains(algorithm);
    match algorithm {
        "md5" => is_named,
        "blake2s" => is_named || is_tagged || header.contains(algorithm),
        _ => true,
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, max_shrink_iters: 0, ..Config::with_cases(120) })]

    #[test]
    fn a_check_an_audit_an_update_and_a_diff_agree_on_every_entry(
        (list, header, algorithm) in (select(&LIST_NAMES), select(&HEADERS), select(&ALGORITHMS)),
        (form, saving, is_chosen) in (select(&FORMS), select(&SAVINGS), prop::bool::weighted(0.2)),
        mut expected in vec(select(&[Fate::Whole, Fate::Whole, Fate::Damaged, Fate::Gone]), 1..6),
    ) {
        // An update is refused if nothing at all verifies.
        expected.push(Fate::Whole);
        let (sandbox, name) = (Sandbox::new(), |number| format!("t/café {number}"));
        for number in 0..expected.len() {
            sandbox.write(name(number), format!("good {number}"));
        }
        sandbox.shell(&format!("{{ echo '{header}'; b3sum -a {algorithm} {form} -r t; }} >made")).exits(0);
        sandbox.shell(&format!("{saving} <made >'{list}'")).exits(0);
        for (number, fate) in expected.iter().enumerate() {
            match fate {
                Fate::Whole => {}
                Fate::Damaged => sandbox.flip(&name(number), 0),
                Fate::Gone => std::fs::remove_file(sandbox.path(name(number))).unwrap(),
            }
        }
        sandbox.shell(&format!("touch -d 2020-01-01 t/*; b3sum -a {algorithm} --tag -r t >now")).exits(0);

        let flags = if is_chosen { format!("-a {algorithm}") } else { String::new() };
        let can_pass = is_chosen || is_candidate(algorithm, list, header, form.contains("tag"));
        for mode in ["-c 'LIST'", "-c 'LIST' --audit t", "--update 'LIST' t --dry-run", "--diff 'LIST' now"] {
            let run = sandbox.shell(&format!("b3sum {flags} {}", mode.replace("LIST", list)));
            let passes = can_pass && expected.iter().all(|&fate| fate == Fate::Whole);
            // The other side of the diff is in MD5 too, and its name does not ask for that.
            if mode.contains("diff") && algorithm == "md5" && !is_chosen {
                prop_assert_eq!(run.status, Some(1));
                continue;
            }
            prop_assert_eq!(run.status, Some(i32::from(!passes)), "{}: {}", mode, run.stderr);
            if can_pass {
                prop_assert_eq!(&fates(&run.text(), expected.len()), &expected, "{}: {}", mode, run.stderr);
            } else {
                prop_assert!(!run.text().contains("OK"));
            }
        }
    }
}
