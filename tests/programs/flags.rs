//! No flag is dropped: each is acted on, or refused.

use crate::sandbox::{A, Sandbox, WRONG};

#[test]
fn two_values_for_a_flag_that_takes_one_are_refused() {
    let sandbox = Sandbox::new();
    for (line, flag) in [
        ("b3sum -c a -C x -C .", "--directory"),
        (&format!("b3sum --expect {WRONG} --expect @ a"), "--expect"),
        ("b3sum a --tee x --tee y", "--tee"),
        ("b3sum a -ox --output=y", "--output"),
        ("b3sum --files-from a --files-from b", "--files-from"),
        ("b3sum -c a --audit x --audit .", "--audit"),
        ("b3sum -a md5 -a sha1 a", "--algorithm"),
        ("b3sum --key-file a --key-file key a", "--key-file"),
        ("b3tree encode a --outboard x --outboard y", "--outboard"),
        ("b3tree part a --shard 1/2 --shard 2/2", "--shard"),
    ] {
        sandbox.run(line).exits(2).prints("").says(&format!("{flag} takes one value"));
    }
    assert_eq!(sandbox.names(), ["a", "b", "key"]);
}

#[test]
fn a_flag_may_be_repeated_where_nothing_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.run("b3sum -C . -C . -a blake3 -a BLAKE3 a").exits(0).prints("@  a\n");
    sandbox.run("b3tree encode a --outboard x --outboard x --num-threads 1 --num-threads 2").exits(0);
    let last_wins = "-l 1 -l 2 --seek 9 --seek 1 --num-threads 1 --num-threads 2 --progress --progress=never";
    sandbox.run(&format!("b3sum {last_wins} --no-names --no-names a")).prints(&format!("{}\n", &A[2..6]));
    assert_eq!(sandbox.run("b3sum --derive-key x --derive-key y a"), sandbox.run("b3sum --derive-key y a"));
}
