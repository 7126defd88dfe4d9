//! A folder to run the programs in, and checks on what they did.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::cargo::CommandCargoExt;
use tempfile::TempDir;

/// BLAKE3 of the file `a`.
pub const A: &str = "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85";
pub const WRONG: &str = "0000000000000000000000000000000000000000000000000000000000000000";
pub const KEY: &[u8; 32] = b"0123456789abcdef0123456789abcdef";

/// Starts with the files `a`, `b` and `key`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("a", "abc").write("b", "xyz").write("key", KEY);
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn flip(&self, name: &str, offset: usize) {
        let mut content = self.read(name);
        content[offset] ^= 1;
        self.write(name, content);
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.path(""))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// One of our programs, with words that are split at spaces; `@` stands for [`A`].
    pub fn command(&self, line: &str) -> Command {
        let line = line.replace('@', A);
        let mut words = line.split(' ');
        let mut command = self.prepare(std::process::Command::cargo_bin(words.next().unwrap()).unwrap());
        command.args(words);
        command
    }

    pub fn prepare(&self, command: std::process::Command) -> Command {
        let mut command = Command::from_std(command);
        // The peers would add a backtrace to their messages.
        command.env_remove("RUST_BACKTRACE").env_remove("RUST_LIB_BACKTRACE");
        command
            .current_dir(self.0.path())
            .env("LC_ALL", "C.UTF-8")
            .timeout(std::time::Duration::from_secs(120));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    pub fn pipe(&self, stdin: impl AsRef<[u8]>, line: &str) -> Run {
        Run::of(self.command(line).write_stdin(stdin.as_ref()))
    }

    /// Checks a list in which `@` stands for [`A`], saved as `list`.
    pub fn check(&self, list: &str, flags: &str) -> Run {
        self.write("list", list.replace('@', A)).run(format!("b3sum -c list {flags}").trim_end())
    }

    /// A bash script, with our programs first on the path. If it hangs, all that it started is killed.
    #[cfg(target_os = "linux")]
    pub fn shell(&self, script: &str) -> Run {
        let programs = Path::new(env!("CARGO_BIN_EXE_b3sum")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        Run::of(
            self.prepare(std::process::Command::new("timeout"))
                .env("PATH", path)
                .args(["60", "bash", "-o", "pipefail", "-c", script]),
        )
    }
}

#[cfg(target_os = "linux")]
impl Sandbox {
    /// A script with mounts of its own, in which `device FILE` sets `$D` to a loop device over it.
    pub fn shell_as_root(&self, script: &str) -> Run {
        let device =
            r#"device() { D=$(losetup --find --show "$1"); exec {held}<"$D"; losetup --detach "$D"; }"#;
        self.write("script", format!("{device}\n{script}")).shell("unshare --mount bash -o pipefail script")
    }
}

/// A script's line that waits until our program `$pid` has had `big` or a loop device open for a moment, or has ended.
#[cfg(target_os = "linux")]
pub const ONCE_READING: &str = "while [[ -e /proc/$pid ]]; do
        [[ $(</proc/$pid/comm) == b3* && $(ls -l /proc/$pid/fd) =~ /big($|[[:space:]])|/dev/loop ]] && break; sleep 0.01
    done 2>/dev/null; sleep 0.1";

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout: {:.300}\nstderr: {}", self.text(), self.stderr);
        self
    }

    /// `@` stands for [`A`].
    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        assert_eq!(self.text(), stdout.replace('@', A), "stderr: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{part:?} is not in: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn does_not_say(self, part: &str) -> Self {
        assert!(!self.stderr.contains(part), "{part:?} is in: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says_only(self, stderr: &str) -> Self {
        assert_eq!(self.stderr, stderr);
        self
    }
}

/// Repeatable bytes with no short period.
pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

pub fn hex(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(bytes)
}
