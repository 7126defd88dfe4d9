//! Seeded random commands and lists, through GNU's six tools and through the program under their names.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::gnu::named;
use crate::peers::peer;
use crate::sandbox::{Run, Sandbox, noise};

const TOOLS: [&str; 6] = ["md5sum", "sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum"];
const FILES: [&str; 9] = ["a", "b", "no pe", " a", "*a", "n\nl", "b\\s", "c\r", "(p) = q"];
const OTHER_NAMES: [&str; 5] = ["missing", ".", "-", "a/b", ""];
const HASHING: [&str; 9] = ["-b", "-t", "--tag", "-z", "--bin", "--text", "-bz", "--zero", "--"];
const CHECKING: [&str; 7] = ["--quiet", "--status", "--strict", "-w", "--ignore-missing", "--warn", "--ig"];
const REFUSED: [&str; 8] = ["-l8", "--length=256", "--len", "-x", "--t", "--check=1", "--base", "-c"];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    /// The first choice, but once in so many times any.
    fn mostly<'a>(&mut self, times: usize, choices: &[&'a str]) -> &'a str {
        if self.below(times) == 0 { self.pick(choices) } else { choices[0] }
    }

    fn name(&mut self) -> &'static str {
        if self.below(6) == 0 { self.pick(&OTHER_NAMES) } else { self.pick(&FILES) }
    }

    /// Nearly a line for a file that has this digest.
    fn line(&mut self, tool: &str, digest: &str) -> String {
        let (upper, longer, wrong) = (digest.to_uppercase(), format!("{digest}00"), "0".repeat(digest.len()));
        let digest =
            self.mostly(3, &[digest, &upper, &wrong, &wrong, &longer, &digest[2..], &digest[1..], ""]);
        let name = self.name();
        let escaped = name.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
        let (mark, name) =
            if (escaped != name) != (self.below(12) == 0) { ("\\", &escaped[..]) } else { ("", name) };
        let (tag, bits) = (tool.trim_end_matches("sum").to_uppercase(), 4 * wrong.len());
        let tags =
            [&tag, &tag.to_lowercase(), &format!("{tag}-{bits}"), &format!("SHA2-{bits}"), "SHA256", "SHA2"];
        let entry = match self.below(8) {
            0 => self.pick(&["", "# comment", " # comment", "junk", digest]).into(),
            1..=2 => {
                let (open, close) = (
                    self.mostly(4, &[" (", "(", "  (", "\t("]),
                    self.mostly(4, &[") = ", ")= ", ")=", ") \t=\t ", ") "]),
                );
                format!("{mark}{}{open}{name}{close}{digest}", self.mostly(3, &tags))
            }
            _ => format!(
                "{mark}{digest}{}{name}",
                self.mostly(3, &["  ", " *", " ", "\t", "\t*", "   ", " U"])
            ),
        };
        [self.mostly(8, &["", " ", "\t "]), &entry, self.mostly(5, &["\n", "\r\n", " \n", "\r\r\n", ""])]
            .concat()
    }
}

#[test]
#[ignore = "needs B3SUM_PEERS=$(benches/install-peers), with GNU coreutils 9.11"]
fn stdout_and_the_exit_status_are_gnus() {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32])));
    let content = noise(5000);
    FILES.iter().for_each(|name| _ = sandbox.write(name, &content));
    for tool in TOOLS {
        let theirs = peer("b2sum").canonicalize().unwrap().with_file_name(tool);
        let digest = Run::of(named(tool, &theirs, &sandbox).arg("a")).text().replace("  a\n", "");
        let mut passes = 0;
        for _ in 0..400 {
            let lists =
                [(); 2].map(|()| String::from_iter((0..1 + dice.below(3)).map(|_| dice.line(tool, &digest))));
            sandbox.write("list", &lists[0]).write("SHA256SUMS", &lists[1]);
            let checks = dice.below(4) != 0;
            let mut arguments = Vec::from_iter(checks.then_some("-c"));
            for _ in 0..dice.below(3) {
                let flags = if dice.below(10) == 0 {
                    &REFUSED[..]
                } else if checks == (dice.below(10) != 0) {
                    &CHECKING[..]
                } else {
                    &HASHING
                };
                arguments.push(dice.pick(flags));
            }
            for _ in 0..1 + dice.below(2) {
                let operand = if checks {
                    dice.mostly(2, &["list", "SHA256SUMS", "missing", "."])
                } else {
                    dice.name()
                };
                arguments.insert(dice.below(arguments.len() + 1), operand);
            }
            let posix = (dice.below(5) == 0).then_some(("POSIXLY_CORRECT", ""));
            let [expected, ours] = [theirs.as_path(), env!("CARGO_BIN_EXE_b3sum").as_ref()].map(|program| {
                Run::of(named(tool, program, &sandbox).envs(posix).args(&arguments).write_stdin(&content[..]))
            });
            passes += u32::from(checks && expected.status == Some(0));
            let shown = |run: &Run| (run.status, run.stdout.escape_ascii().to_string());
            assert_eq!(
                shown(&ours),
                shown(&expected),
                "{tool} {arguments:?} {posix:?} on {lists:?}: {}",
                expected.stderr
            );
        }
        assert!(passes > 30, "only {passes} checks with {tool} have passed");
    }
}
