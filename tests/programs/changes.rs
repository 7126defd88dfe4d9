//! Lists, files and devices that change while they are read.

use crate::sandbox::{A, ONCE_READING, Sandbox};

/// Runs `reader` on a long `list` whose first name is a FIFO, and `action` while it waits there.
fn meanwhile(reader: &str, prefix: &str, action: &str) -> String {
    format!(
        "mkfifo slow; {{ echo '{prefix}slow'; yes '{prefix}a' | head -100000; }} >list
        {{ exec 3>slow; sleep 0.02; {action}; cat a >&3; }} & {reader} >/dev/null"
    )
}

#[test]
fn a_list_that_is_cut_or_rewritten_in_disguise_fails() {
    let disguised = "touch -r list time; printf '#' 1<>list; touch -r time list";
    for (reader, prefix) in [("b3sum -c list", &*format!("{A}  ")), ("b3sum --files-from list", "")] {
        for action in [": >list", disguised] {
            Sandbox::new().shell(&meanwhile(reader, prefix, action)).exits(1).says("list: the file changed");
        }
        Sandbox::new().shell(&meanwhile(reader, prefix, "ln list link")).exits(0).says_only("");
    }
}

#[test]
fn a_hard_link_made_meanwhile_fails_nothing() {
    let setup = "truncate -s 1G big; hash=$(b3tree encode big --outboard tree --group 1M)";
    for reader in ["b3tree encode big --outboard new --group 1M", "b3tree verify $hash big --outboard tree"] {
        let script = format!(
            "{setup}; {reader} --num-threads 1 >got & pid=$!; {ONCE_READING}; ln big link; wait $pid &&
            [[ ! -s got || $(<got) == $hash ]] && {{ [[ ! -e new ]] || cmp new tree; }}"
        );
        Sandbox::new().shell(&script).exits(0);
    }
}

#[test]
fn a_copy_of_a_file_that_changes_counts_only_if_it_has_the_expected_digest() {
    let script = |digest| {
        format!(
            "truncate -s 200M big; digest={digest}; b3sum big --expect $digest --tee copy --num-threads 1 & pid=$!
            while kill -0 $pid 2>/dev/null; do touch big; done; wait $pid"
        )
    };
    Sandbox::new().shell(&script("$(b3sum --no-names big)")).exits(0).prints("big: OK\n");
    let run = Sandbox::new().shell(&script(A)).exits(1).does_not_say("computed");
    assert!(run.text().contains("changed"), "{run:?}");
}

#[test]
fn a_repair_fails_if_someone_else_writes_meanwhile() {
    // The copy comes through a FIFO, so the other write falls behind the search and before our own.
    let script = "head -c 9M /dev/zero >copy; cp copy f; hash=$(b3tree encode f --outboard tree); mkfifo slow
        printf x | dd of=f bs=1 seek=8M conv=notrunc status=none
        { head -c 4M copy; printf y 1<>f; head -c 5M copy; } >slow &
        b3tree repair $hash f --outboard tree --from slow";
    Sandbox::new().shell(script).exits(1).prints("0:1024\n");
}

#[test]
#[ignore = "needs root"]
fn a_device_that_shrinks_has_no_digest() {
    for reader in ["b3sum $D", "b3tree encode $D --outboard tree --group 4M"] {
        // Shrinking takes two steps, and a read between them would be an I/O error, so the reader is stopped.
        let script = format!(
            "truncate -s 64G img; device img; {reader} {{held}}<&- & pid=$!; {ONCE_READING}
            kill -STOP $pid; while grep -qv ') T ' /proc/$pid/task/*/stat; do sleep 0.01; done
            truncate -s 0 img; losetup --set-capacity $D; kill -CONT $pid; wait $pid"
        );
        Sandbox::new().shell_as_root(&script).exits(1).prints("").says("changed");
    }
}
