//! What someone at a terminal meets first: help and completion.

use crate::sandbox::Sandbox;

#[test]
fn short_help_fits_a_screen_and_long_help_has_the_rest() {
    let short = Sandbox::new().run("b3sum -h").exits(0).text();
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.len() <= 80), "{short}");
    assert_eq!(short.lines().filter(|line| line.starts_with("  b3sum ")).count(), 4);
    assert!(
        ["--check", "--help", "-C", "--ignore-missing"].iter().all(|flag| short.contains(flag))
            && !short.contains("--fanout")
    );
    assert!(Sandbox::new().run("b3sum --help").exits(0).text().contains("--fanout"));
}

/// What is typed, and the arguments that it should come to.
const LINES: [(&str, &str); 12] = [
    ("b3sum my\t", "[my file]"),
    ("b3sum a my\t", "[a][my file]"),
    ("b3sum fol\tin\t", "[folder/inner]"),
    ("b3sum --num-t\t", "[--num-threads]"),
    ("b3sum -a sha3\tmy\t", "[-a][sha384][my file]"),
    ("b3sum -ca sha3\t", "[-ca][sha384]"),
    ("b3sum --color=al\t", "[--color=always]"),
    ("b3sum --key-file my\t", "[--key-file][my file]"),
    ("b3sum -C fo\t", "[-C][folder]"),
    ("b3tree enc\tmy\t", "[encode][my file]"),
    ("b3tree encode a --outb\t", "[encode][a][--outboard]"),
    ("b3tree encode a --outboard my\t", "[encode][a][--outboard][my file]"),
];

/// Types each line into the shell, where the programs only log their arguments.
fn completes(shell: &str, set_up: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("my file", "").write("folder/inner", "").write("fork", "");
    for program in ["stubs/b3sum", "stubs/b3tree"] {
        sandbox.write(program, "#!/bin/sh\nprintf '[%s]' \"$@\" >>log; echo >>log\n");
    }
    let typed: String = LINES.iter().map(|(line, _)| format!("{line}\n")).collect();
    sandbox.write("keys", format!("{set_up}\n{typed}exit\n"));
    let completions = concat!(env!("CARGO_MANIFEST_DIR"), "/completions");
    let script = format!(
        "chmod +x stubs/*
        export HOME=$PWD SHELL=/bin/sh PATH=$PWD/stubs:$PATH FROM='{completions}'
        tmux() {{ command tmux -f /dev/null -S socket \"$@\"; }}
        trap 'tmux kill-server' EXIT
        tmux new-session -d '{shell}' ';' load-buffer keys
        until [[ $(tmux capture-pane -p) ]]; do sleep 0.1; done
        tmux paste-buffer
        while tmux has-session; do sleep 0.1; done"
    );
    sandbox.shell(&script).exits(0);
    // Shells differ in what they leave after a folder or a flag that takes a value.
    let log = String::from_utf8(sandbox.read("log")).unwrap().replace("/]", "]").replace("=]", "]");
    assert_eq!(log.lines().collect::<Vec<_>>(), LINES.map(|(_, arguments)| arguments));
}

#[test]
#[ignore = "needs tmux"]
fn bash_completes() {
    completes("bash --norc", "source \"$FROM/b3sum.bash\"; source \"$FROM/b3tree.bash\"");
}

#[test]
#[ignore = "needs tmux and zsh"]
fn zsh_completes() {
    completes("zsh -f", "fpath=($FROM $fpath); autoload -U compinit; compinit -uD");
}

#[test]
#[ignore = "needs tmux and fish"]
fn fish_completes() {
    completes("fish --no-config", "source $FROM/b3sum.fish; source $FROM/b3tree.fish");
}
