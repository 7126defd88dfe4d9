//! What lets `--update` be left to a scheduler.

use crate::sandbox::{Run, Sandbox};

/// Runs a script after `t/1` to `t/30` have been listed in `L`. `rot FILE` changes one, but not its time.
fn kept(script: &str) -> Run {
    Sandbox::new().shell(&format!(
        "rot() {{ touch -r $1 time; printf X 1<>$1; touch -r time $1; }}; old() {{ touch -d $1-01-01 \"${{@:2}}\"; }}
        mkdir t; for n in {{1..30}}; do echo file $n >t/$n; done; old 2020 t/*
        b3sum --update L t --exclude '*.tmp' -q; cp L before; {script}"
    ))
}

#[test]
fn the_list_alone_is_enough_from_any_folder_and_in_a_copy() {
    kept("cp a t/new; cp b t/x.tmp; old 2020 t/*; mkdir d; cd d; b3sum --update ../L")
        .exits(0)
        .prints("t/new: NEW\n");
    kept("mkdir d; cp -a t L L.index d; rot d/t/1; b3sum --update d/L --scrub -q")
        .exits(1)
        .prints("t/1: FAILED\n");
    kept("rm L.index; b3sum --update L").exits(1).prints("");
}

#[test]
fn a_second_list_is_not_started() {
    kept("rot t/1; mkdir d; cd d; b3sum --update L ../t; echo $?; ls")
        .prints("1\n")
        .says("nothing was changed");
}

#[test]
fn a_glob_accepts_only_its_edits() {
    kept(
        "echo >>t/1; echo >>t/2; old 2021 t/1 t/2; rot t/11; b3sum --update L --accept-edits='*1' -q | sort",
    )
    .prints("t/11: FAILED\nt/2: CHANGED\n");
}

#[test]
fn the_blanket_flags_stop_at_a_disaster() {
    let update = "b3sum --update L --accept-edits --prune";
    let change =
        |last| format!("rm t/{{1..10}}; for n in {{11..{last}}}; do echo >>t/$n; old 2021 t/$n; done");
    kept(&format!("{}; {update} -q && b3sum -r t | cmp - L", change(20))).exits(0);
    kept(&format!("{}; {update} >/dev/null; echo $?; cmp L before", change(21)))
        .exits(0)
        .prints("1\n")
        .says("21");
    kept(&format!("{}; {update} --accept t -q && b3sum -r t | cmp - L", change(21))).exits(0);
}

#[test]
fn rot_in_a_copy_that_lost_its_times_is_no_edit() {
    for first in [":", "b3sum --update L --time-limit 0s --status"] {
        kept(&format!("rot t/7; old 2021 t/*; {first}; b3sum --update L --accept-edits -q; cmp L before"))
            .exits(0)
            .prints("t/7: FAILED\n");
    }
    kept("old 2021 t/*; b3sum --update L -q; echo >t/7; old 2022 t/7; b3sum --update L --accept-edits -q")
        .exits(0);
}

#[test]
fn a_file_that_is_rewritten_daily_at_the_same_time_is_edited() {
    kept("echo file X >t/1; touch -d 2020-01-02 t/1; b3sum --update L --accept-edits -q").exits(0);
}

#[test]
fn renumbering_and_rotating_look_edited() {
    let update =
        "b3sum --update L -q | grep -c FAILED; b3sum --update L --accept-edits -q && b3sum -r t | cmp - L";
    for change in ["mv t/3 t/0; mv t/2 t/3; mv t/1 t/2; mv t/0 t/1", "mv t/1 t/1.old; : >t/1; old 2021 t/1"] {
        kept(&format!("{change}; {update}")).exits(0).prints("0\n");
    }
}

#[test]
fn a_copy_of_a_rotted_file_gets_the_good_digest() {
    for first in [":", "b3sum --update L --status"] {
        kept(&format!("rot t/1; {first}; cp t/1 t/0; old 2021 t/0; b3sum --update L -q | sort; cut -c-64 L | uniq -d | wc -l"))
            .prints("t/0: FAILED\nt/1: FAILED\n1\n");
    }
}

#[test]
fn a_digest_that_only_the_index_has_goes_to_the_history() {
    kept("grep t/1$ L >line; sed -i '/t.1$/d' L; rm t/1; b3sum --update L -q; grep -cFf line L.history")
        .prints("1\n");
}

#[test]
fn a_run_whose_time_is_up_leaves_the_rest_to_the_next() {
    kept("rot t/1; mv t/2 t/two; b3sum --update L --time-limit 0s --prune -q; echo $?; cmp L before; b3sum --update L | sort")
        .prints("0\nt/1: FAILED\nt/two: MOVED from t/2\n")
        .says("warning");
}

#[test]
#[ignore = "needs strace"]
fn a_run_whose_time_is_up_fails_for_what_an_earlier_one_has_read() {
    // The slow open uses up the time, while the folder may yet prove to have lost its times.
    let cut_short = "strace -f -o /dev/null -P t/1 -e inject=read,pread64:delay_exit=1500000:when=1 b3sum --update L --time-limit 1s --num-threads 1 -q";
    let rewritten = "for name in t/*; do truncate -s 300K $name; done; old 2021 t/*";
    kept(&format!("{rewritten}; {cut_short} >/dev/null; echo $?; b3sum --update L --time-limit 0s -q >/dev/null; echo $?")).prints("1\n1\n");
}

#[test]
fn a_glob_confirms_a_large_cull_and_takes_no_rot() {
    kept("rm t/{1..25}; rot t/30; b3sum --update L --prune --accept-edits='t/**' -q; wc -l <L")
        .prints("t/30: FAILED\n5\n");
}

#[test]
fn the_hint_restores_where_the_names_start() {
    let follow_hint = "b3sum --update ../L -q 2>&1 | grep -o -e '-c .* --restore-from' | xargs -I{} sh -c 'b3sum -q {} ../bk'";
    kept(&format!("mkdir bk d; cp -a t bk; rot t/1; cd d; {follow_hint}; ls"))
        .prints("t/1: RESTORED from ../bk\n");
}

#[test]
fn a_run_without_folders_changes_nothing_that_is_remembered() {
    for once in ["mkdir bk; cp -a t bk; b3sum --update L -C bk", "b3sum --update L --exclude 1"] {
        kept(&format!("{once}; rot t/1; b3sum --update L --scrub -q")).exits(1).prints("t/1: FAILED\n");
    }
    kept("mkdir bk; cp -a t bk; b3sum --update L -C bk t -q").exits(0).says("have changed");
}

#[test]
fn a_run_without_folders_does_not_pass_over_entries_in_silence() {
    kept("b3sum a >>L; b3sum --update L -q").exits(0).says("leave 1 of the entries unchecked");
    kept("b3sum --update t/M t -q; cp -a t u; rot u/1; b3sum --update u/M --scrub")
        .exits(1)
        .says("is a copy of");
    let gone = "mkdir u; cp a u; old 2020 u/a; b3sum --update L u -q; rm -r u";
    kept(&format!("{gone}; b3sum --update L")).exits(1).says("not mounted");
    kept(&format!("{gone}; sed -i /u.a/d L; b3sum --update L --status 2>/dev/null; b3sum --update L -q"))
        .exits(0)
        .says_only("");
}

#[test]
fn a_log_that_grew_before_it_was_rotated_is_edited() {
    let log = "echo a >t/log; old 2020 t/log; b3sum --update L -q; echo b >>t/log; mv t/log t/log.1; old 2021 t/log t/log.1";
    kept(&format!("{log}; b3sum --update L --accept-edits='log*' -q")).exits(0).prints("");
    kept(": >t/1; cp a t/1.xmp; old 2021 t/1 t/1.xmp; b3sum --update L --accept-edits -q")
        .prints("t/1: FAILED\n");
}
