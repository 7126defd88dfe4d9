//! What the outside world does to a running program.

use crate::sandbox::{ONCE_READING, Sandbox, noise};

/// Every command that writes to stdout, once `prepared` has run.
const WRITERS: [&str; 11] = [
    "b3sum a",
    "b3sum --raw a",
    "b3sum -l 9000000 a",
    "b3sum --help",
    "b3sum -c list",
    "b3sum --passthrough --expect $hash a",
    "b3sum --self-test",
    "b3tree hash a",
    "b3tree encode a -",
    "b3tree decode $hash enc",
    "b3tree slice 0 1 enc",
];

fn prepared(script: &str) -> String {
    format!("b3sum a >list; hash=$(b3tree encode a enc); {script}")
}

/// Runs `action` once process `$pid` has had the file `big` open for a moment.
fn once_reading(action: &str) -> String {
    format!("{ONCE_READING}; {action}; wait $pid")
}

#[test]
fn lost_output_is_a_failure() {
    for writer in WRITERS {
        Sandbox::new().shell(&prepared(&format!("{writer} >/dev/full"))).exits(1).says("No space left");
        Sandbox::new().shell(&prepared(&format!("{writer} >&-"))).exits(1).says("Bad file descriptor");
    }
    Sandbox::new().shell("b3sum nope a 2>/dev/full").exits(1).prints("@  a\n");
    Sandbox::new().shell("b3sum nope a -o out 2>&-; cat out.partial").prints("@  a\n");
}

#[test]
fn a_closed_stdin_is_no_empty_input() {
    for reader in [
        "b3sum",
        "b3sum /dev/stdin",
        "b3sum -c",
        "b3sum --files-from -",
        "b3sum --keyed a",
        "b3tree hash",
        "b3tree encode - out",
    ] {
        Sandbox::new().shell(&format!("{reader} <&-")).exits(1).prints("");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for writer in ["b3sum -l 100000000 a", "b3tree encode big -"] {
        Sandbox::new()
            .shell(&format!("truncate -s 9M big; trap '' PIPE; {writer} | head -c 1 >/dev/null"))
            .exits(141)
            .says_only("");
    }
}

#[test]
fn a_file_that_shrinks_has_no_digest_and_the_rest_still_run() {
    let readers = [
        "b3sum big a",
        "b3sum --no-mmap big a",
        "b3sum --no-cache big a",
        "b3sum -a blake2b --tree big a",
        "b3sum -a blake512 big a",
        "b3sum -c list",
        "b3tree hash big a",
    ];
    for reader in readers {
        let setup = "truncate -s 200G big; b3sum a | sed 'h;s/a$/big/;G' >list";
        let run = Sandbox::new()
            .shell(&format!("{setup}; {reader} 2>&1 & pid=$!; {}", once_reading("truncate -s 0 big")))
            .exits(1);
        let lines: Vec<String> = run.text().lines().map(String::from).collect();
        assert!(
            lines[0].contains("big: ")
                && lines[0].contains("the file changed")
                && (lines[1].ends_with("  a") || lines[1] == "a: OK"),
            "{lines:?}"
        );
    }
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!(
            "truncate -s 200G big; b3tree encode big --outboard tree & pid=$!; {}",
            once_reading("truncate -s 0 big")
        ))
        .exits(1)
        .says("changed");
    assert_eq!(sandbox.names(), ["a", "b", "big", "key"]);
}

#[test]
fn a_read_error_is_reported_by_name() {
    Sandbox::new()
        .shell("b3sum /proc/self/mem a")
        .exits(1)
        .prints("@  a\n")
        .says("/proc/self/mem: Input/output error");
    Sandbox::new().shell("b3sum -c /proc/self/mem").exits(1).says("/proc/self/mem: Input/output error");
}

#[test]
fn only_the_end_of_a_file_is_its_end() {
    for liar in ["/proc/version", "/sys/devices/system/cpu/online"] {
        let expected = format!("{}\n", blake3::hash(&std::fs::read(liar).unwrap()));
        Sandbox::new()
            .shell(&format!("b3sum --no-names {liar} {liar}; b3tree encode {liar} enc"))
            .exits(0)
            .prints(&expected.repeat(3));
    }
}

#[test]
fn redirected_stdin_is_read_from_its_offset_to_its_end() {
    let (sandbox, content) = (Sandbox::new(), noise(9_000_000));
    for reader in ["b3sum --no-names", "b3sum --no-names --no-mmap", "b3tree encode - enc"] {
        let run = sandbox
            .write("big", &content)
            .shell(&format!("{{ dd bs=1000 count=1 of=/dev/null status=none; {reader}; cat; }} <big"));
        run.exits(0).prints(&format!("{}\n", blake3::hash(&content[1000..])));
    }
}

#[test]
fn non_blocking_handles_are_waited_for() {
    let script = "{ sleep 0.2; printf a; sleep 0.2; printf bc; } \
        | { dd iflag=nonblock oflag=nonblock count=0 status=none; b3sum --raw -l 9000000; } \
        | { sleep 0.8; cat; }";
    let mut expected = vec![0; 9_000_000];
    blake3::Hasher::new().update(b"abc").finalize_xof().fill(&mut expected);
    let output = Sandbox::new().shell(script).exits(0).stdout;
    assert!(output == expected, "{} bytes, which are not the digest", output.len());
}

#[test]
fn one_stream_is_never_read_for_two_purposes() {
    let scripts = [
        "cat key | b3sum --keyed /dev/stdin",
        "b3sum --keyed /dev/fd/0 <key",
        "cat key | b3sum --key-file /dev/stdin",
        "cat key | b3sum --key-file /dev/fd/3 3<&0",
        "mkfifo f; cat key >f & b3sum --key-file f f",
    ];
    for script in scripts {
        Sandbox::new().shell(script).exits(1).prints("").says("key");
    }
    Sandbox::new().shell("b3sum --keyed key <key").exits(0);
    Sandbox::new().shell("mkfifo f; cat a >f & b3tree encode f f").exits(2).says("also an input");
}

#[test]
fn a_finished_line_does_not_wait_for_a_slow_input() {
    for waiter in [
        "b3sum a slow",
        "{ echo a; cat slow; } | b3sum --files-from -",
        "b3sum -c list slow",
        "cat list slow | b3sum -c",
    ] {
        let script = format!(
            "mkfifo slow; {waiter} >got 2>&1 & until [ -s got ]; do sleep 0.01; done; echo >slow; wait"
        );
        Sandbox::new().shell(&prepared(&script)).exits(0);
    }
}

#[test]
fn the_soft_limit_on_open_files_is_raised_to_the_hard_one() {
    let limits =
        "b3sum --tee limits /proc/self/limits >/dev/null; awk '/open files/ { print $4, $5 }' limits";
    Sandbox::new().shell(&format!("ulimit -Sn 64; ulimit -Hn 200; {limits}")).exits(0).prints("200 200\n");
}

#[test]
fn many_threads_under_a_low_limit_on_open_files_give_the_same_list() {
    let sandbox = Sandbox::new();
    (0..400)
        .for_each(|number| _ = sandbox.write(format!("t/{number}"), noise(number % 4 * 100_000 + number)));
    for (limit, flags) in [(256, "-a md5"), (256, "-a md5 --no-cache"), (1024, "-a sha512"), (256, "")] {
        let script = format!(
            "b3sum -r t {flags} --num-threads 1 >L; ulimit -n {limit}; b3sum -r t {flags} --num-threads 32 | cmp - L"
        );
        sandbox.shell(&script).exits(0).does_not_say("open files");
    }
}

#[test]
fn few_descriptors_little_memory_and_no_threads_are_enough() {
    let (sandbox, content) = (Sandbox::new(), noise(40_000_000));
    let expected = format!("{}\n", blake3::hash(&content));
    sandbox.write("big", &content).write("medium", &content[..300_000]);
    // The last makes every thread's stack too large to be had.
    for limit in ["ulimit -n 16", "ulimit -v 200000", "export RUST_MIN_STACK=$((1 << 60))"] {
        let run = |line: &str| sandbox.shell(&format!("{limit}; {line}")).exits(0).says_only("");
        run("b3sum --num-threads 32 --no-names big").prints(&expected);
        run("b3sum --num-threads 32 $(printf 'a medium %.0s' {1..200}) | b3sum -c --num-threads 32 | grep -c OK").prints("400\n");
        run("b3tree encode big enc --num-threads 32").prints(&expected);
    }
    sandbox.shell("ulimit -v 400000; b3sum -c /dev/zero").exits(1).says("longer than 1 MiB");
}

#[test]
fn with_sigpipe_ignored_b2sum_reports_a_closed_pipe_as_gnus_does() {
    let script = "ln -s $(command -v b3sum) b2sum; mkfifo wait; { ./b2sum wait; } | { exec <&-; : >wait; }";
    Sandbox::new().shell(script).exits(141).says_only("");
    Sandbox::new()
        .shell(&format!("trap '' PIPE; {script}"))
        .exits(1)
        .says_only("b2sum: write error: Broken pipe\n");
}
