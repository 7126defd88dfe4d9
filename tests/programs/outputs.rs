//! What holds for every file that either program writes.

use crate::sandbox::{A, ONCE_READING, Sandbox, noise};

#[test]
fn a_full_disk_keeps_the_old_file_and_releases_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("big", noise(100_000));
    for writer in [
        "b3sum -l 9000 a -o b",
        "b3tree encode big b",
        "b3sum --passthrough --expect $(b3sum --no-names big) big",
    ] {
        sandbox.shell(&format!("ulimit -f 4; {writer}")).exits(1).prints("").says("File too large");
        assert_eq!((sandbox.read("b"), sandbox.names().len()), (b"xyz".into(), 4));
    }
}

#[test]
fn a_kill_in_mid_write_keeps_the_old_file() {
    for writer in ["b3sum a big -o b", "b3sum --no-cache a big key -o b", "b3tree encode big --outboard b"] {
        let sandbox = Sandbox::new();
        sandbox
            .shell(&format!(
                "truncate -s 200G big; {writer} & pid=$!; {ONCE_READING}; kill -KILL $pid; wait $pid"
            ))
            .exits(137);
        assert_eq!(sandbox.read("b"), b"xyz");
    }
}

#[test]
fn an_output_keeps_its_link_and_its_mode_and_a_device_is_written_directly() {
    let script = "chmod 640 b; ln -s b link; b3sum a -o link && stat -c '%a %F' b link && cat b && b3sum a -o /dev/null && b3sum a -o /dev/stdout";
    Sandbox::new().shell(script).exits(0).prints("640 regular file\n777 symbolic link\n@  a\n@  a\n");
}

#[test]
fn the_file_behind_a_descriptor_is_added_to_and_not_replaced() {
    let script = "echo old >log; { b3sum a -o /dev/stderr; b3sum a -o /dev/fd/3; echo after >&2; } 2>>log 3>>log; cat log";
    Sandbox::new().shell(script).exits(0).prints("old\n@  a\n@  a\nafter\n");
}

#[test]
fn a_failure_to_write_names_the_file() {
    for writer in ["b3sum a -o /dev/full", "b3tree encode a /dev/full"] {
        Sandbox::new().shell(writer).exits(1).says("/dev/full: ");
    }
    Sandbox::new().shell("b3sum a -o out/").exits(1).says("out/: ");
}

#[test]
fn a_partial_list_never_replaces_an_input() {
    for line in ["a k.partial nope", "--key-file k.partial a nope", "--files-from <(ls k.partial; echo nope)"]
    {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("cp key k.partial; b3sum {line} -o k")).exits(1).does_not_say("lines made");
        assert_eq!(sandbox.read("k.partial"), sandbox.read("key"));
    }
}

#[test]
fn a_success_removes_a_partial_list_if_it_is_ours_and_no_input() {
    let sum_line = format!("{A}  a\n");
    let cases = [
        (&*sum_line, "a", false),
        (&sum_line.replace('\n', "\0"), "a", false),
        (&sum_line, "a SUMS.partial", true),
        (&format!("# my notes\n{sum_line}"), "a", true),
        ("face  the music\n", "a", true),
    ];
    for (partial, inputs, stays) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("SUMS.partial", partial).run(&format!("b3sum {inputs} -o SUMS")).exits(0);
        assert_eq!(sandbox.path("SUMS.partial").exists(), stays, "{partial:?} {inputs}");
    }
}

#[test]
fn only_the_outputs_own_name_is_left_out_of_a_walk() {
    let script = "mkdir -p t/old; cp a t/x; b3sum -r t -o t/SUMS; ln t/SUMS t/old/; ln -s SUMS t/link
        b3sum -rL t -o t/SUMS && cut -c67- t/SUMS";
    Sandbox::new().shell(script).exits(0).prints("t/old/SUMS\nt/x\n");
}

#[test]
fn a_path_through_proc_is_replaced_like_any_other() {
    let script = "b3sum a -o /proc/self/cwd/b && cat b && b3tree decode $(b3tree encode a enc) enc /proc/self/root$PWD/b";
    let sandbox = Sandbox::new();
    sandbox.shell(script).exits(0).prints("@  a\n");
    assert_eq!(sandbox.read("b"), b"abc");
}

#[test]
fn a_tree_behind_a_descriptor_is_not_added_to() {
    let script = "head -c 5000 /dev/zero >f; b3tree encode f --outboard t >/dev/null; cp t old; cat f f >g
        b3tree update g --outboard /dev/fd/3 3<>t; echo $?; cmp t old";
    Sandbox::new().shell(script).exits(0).prints("1\n").says("give it by its name");
}

#[test]
fn folders_deeper_than_any_path_work() {
    let script = "name=$(printf %0200d 0); for _ in {1..30}; do mkdir $name; cd $name; done
        mkdir t; printf abc >t/x; b3sum -C t x -o SUMS && b3sum -C t -c SUMS --audit . --quiet &&
        b3tree encode - enc <t/x";
    Sandbox::new().shell(script).exits(0).prints("@\n").says_only("");
}

#[test]
#[ignore = "needs root, and setfacl and setfattr"]
fn replacing_keeps_owner_acl_and_attributes() {
    let script = "chown 4321:8765 b; setfacl -m u:99:r b; setfattr -n user.note -v x b; setfacl -dm u:77:rw .
        show() { getfacl -n b key; getfattr -d b; }; show >before
        b3sum a -o b && b3tree encode a key && show | cmp - before";
    Sandbox::new().shell(script).exits(0);
}

#[test]
#[ignore = "needs root"]
fn where_no_rename_can_work_the_file_is_copied_in() {
    let bound = "touch real out; mount --bind real out; b3sum a -o out && cat real && ls -A | grep -c '^[.]'";
    Sandbox::new().shell_as_root(bound).prints("@  a\n0\n");
    let closed_folder = "cp $(command -v b3sum) tool; chmod 755 .; chmod 666 b
        setpriv --reuid 54321 --regid 54321 --clear-groups ./tool a -o b && cat b";
    Sandbox::new().shell_as_root(closed_folder).exits(0).prints("@  a\n");
    let full = "mkdir m; mount -t tmpfs -o size=4k none m; touch m/real out; mount --bind m/real out
        b3sum -l 9000 a -o out || b3sum -l 9000 a | cmp - .b3sum-*";
    Sandbox::new().shell_as_root(full).exits(0).says("the finished file is kept as .b3sum-");
}

#[test]
#[ignore = "needs root"]
fn a_signal_leaves_no_temporary_file() {
    // Without /proc, a file cannot be built without a name.
    for (signal, status) in [("TERM", "143"), ("HUP", "129"), ("USR1", "138")] {
        let script = format!(
            "mount -t tmpfs none /proc; mkfifo slow; b3sum slow -o b & pid=$!
            exec 3>slow; ls -A | grep -c '^[.]'; kill -{signal} $pid; wait $pid; echo $?; ls -A | grep -c '^[.]'"
        );
        Sandbox::new().shell_as_root(&script).prints(&format!("1\n{status}\n0\n"));
    }
}

#[test]
#[ignore = "needs root"]
fn a_device_is_never_written_over_its_input_and_its_lost_writes_are_found() {
    let over = "truncate -s 1M img; device img; mknod twin b $(stat -c '%Hr %Lr' $D)
        for out in $D twin; do b3sum $D -o $out; echo $?; b3tree encode $D $out; echo $?; done; cmp -n 1M $D /dev/zero";
    Sandbox::new().shell_as_root(over).exits(0).prints("2\n2\n2\n2\n");
    let lost = "head -c 3M /dev/urandom >f; mkdir m; mount -t tmpfs -o size=1m none m; truncate -s 8M m/img; device m/img
        b3tree encode f $D; echo $?; b3sum -l 2000000 f >$D; echo $?";
    Sandbox::new().shell_as_root(lost).prints("1\n1\n");
}

#[test]
fn only_a_regular_file_gives_way_to_a_partial_list() {
    let script = "ln -s a S.partial; mkfifo T.partial; b3sum S.partial nope -o S; b3sum a nope -o T; stat -c %F ?.partial";
    Sandbox::new().shell(script).prints("symbolic link\nfifo\n");
}

#[test]
fn an_output_that_is_written_directly_is_no_input_either() {
    Sandbox::new().shell("mkfifo f; b3sum f -o f").exits(2).says("is also an input");
    let from_names = "{ echo b; sleep 0.2; echo NAME; } | b3sum --files-from - -o /dev/fd/3 3>>a; wc -c <a";
    Sandbox::new().shell(&from_names.replace("NAME", "a")).prints("3\n").says("also the output");
    Sandbox::new().shell(&from_names.replace("NAME", "b")).prints("139\n").says_only("");
}

#[test]
#[ignore = "needs root"]
fn a_copy_in_never_destroys_another_name_that_was_read() {
    let script = "mkdir t; cp a b t; ln t/a t/S; chmod 666 t/a; cp $(command -v b3sum) tool; chmod 755 .
        setpriv --reuid 54321 --regid 54321 --clear-groups ./tool -r t -o t/S; echo $?; cat t/a";
    Sandbox::new().shell(script).prints("1\nabc").says("destroy an input");
    let bound = "mkdir t; cp a t; touch t/S out; mount --bind t/S out; b3sum -r t -o out && cat t/S";
    Sandbox::new().shell_as_root(bound).exits(0).prints("@  t/a\n");
}

#[test]
fn a_partial_list_replaces_only_an_earlier_one() {
    for writer in ["a nope -o S", "--dirhash t nope -o S", "-c list --convert S"] {
        let sandbox = Sandbox::new();
        sandbox.write("t/x", "").write("list", format!("{A}  a\n{A}  nope\n"));
        let line = format!("b3sum {writer}");
        sandbox.write("S.partial", "my notes\n").run(&line).exits(1).says("S.partial is another file");
        assert_eq!(sandbox.read("S.partial"), b"my notes\n");
        sandbox.write("S.partial", format!("{A}  earlier\n")).run(&line).exits(1).says("are in S.partial");
        assert!(!sandbox.read("S.partial").ends_with(b"earlier\n"));
    }
}

#[test]
fn a_walk_leaves_out_a_partial_list_only_if_it_is_ours() {
    let (sandbox, script) = (Sandbox::new(), "b3sum -r t -o t/S && cat t/S");
    sandbox.write("t/x", "abc").write("t/S.partial", "abc").shell(script).prints("@  t/S.partial\n@  t/x\n");
    sandbox.write("t/S.partial", format!("{A}  t/x\n")).shell(script).prints("@  t/x\n");
}

#[test]
fn data_on_stdout_is_never_added_to_an_input() {
    let passthrough = format!("--expect {A} --passthrough");
    for (line, status) in [
        (format!("{passthrough} a >>a"), 1),
        (format!("{passthrough} <a >>a"), 1),
        (format!("{passthrough} -C t ../a >>a"), 1),
        ("a -o - >>a".into(), 2),
        ("-c a --convert - >>a".into(), 2),
    ] {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("mkdir t; b3sum {line}")).exits(status).says("is also an input");
        assert_eq!(sandbox.read("a"), b"abc");
    }
}

#[test]
#[ignore = "needs root"]
fn a_loop_device_is_known_by_its_backing_file() {
    let script = "truncate -s 1M img; device img
        for line in \"img -o $D\" \"$D -o img\" \"img --tee $D\"; do b3sum $line; echo $?; done; cmp -n 1M img /dev/zero";
    Sandbox::new().shell_as_root(script).exits(0).prints("2\n2\n2\n");
}
