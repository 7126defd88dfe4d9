use std::fs;

use crate::sandbox::{A, Sandbox};

fn with_files(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| _ = sandbox.write(name, "abc"));
    sandbox
}

fn list_of(names: &[&str]) -> String {
    names.iter().map(|name| format!("{A}  {name}\n")).collect()
}

#[test]
fn a_walk_is_in_the_order_of_whole_paths() {
    let mut names =
        ["t/a/x", "t/a.b/x", "t/a-b/x", "t/a0", "t/a!", "t/.hidden", "t/B", "t/é", "t/a/y/z", "t/a/y.z"];
    let sandbox = with_files(&names);
    names.sort_unstable();
    sandbox.run("b3sum -r t").exits(0).prints(&list_of(&names)).says_only("");
}

#[test]
fn exclude_matches_base_names_and_whole_paths() {
    let sandbox = with_files(&["t/.git/x", "t/a", "t/d/a", "t/d/x.tmp"]);
    sandbox.run("b3sum -r t --exclude=*.tmp --exclude=.git/").exits(0).prints(&list_of(&["t/a", "t/d/a"]));
    sandbox.run("b3sum -C t -r --exclude=.* --exclude=d/a").exits(0).prints(&list_of(&["./a", "./d/x.tmp"]));
    sandbox.run("b3sum -r t/.git t/d --exclude=.git --exclude=[^ad]*").exits(0).prints(&list_of(&["t/d/a"]));
    for unsupported in ["*.{o,x}", "[[:alpha:]]", "\\[1\\]"] {
        sandbox.run(&format!("b3sum -r t --exclude={unsupported}")).exits(2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn links_and_special_files_are_counted_or_followed() {
    let sandbox = with_files(&["t/d/x", "t/e.1"]);
    sandbox.shell("ln -s d t/e; ln -s .. t/d/loop; mkfifo t/fifo").exits(0);
    sandbox.run("b3sum -r t").exits(0).prints(&list_of(&["t/d/x", "t/e.1"])).says("passed over 3 ");
    sandbox
        .run("b3sum -rL t")
        .exits(1)
        .prints(&list_of(&["t/d/x", "t/e.1", "t/e/x"]))
        .says("t/d/loop: a loop");
    sandbox.run("b3sum -rL t --exclude loop").exits(0);
    sandbox.shell("cd t/e; b3sum -r . | b3sum -c --audit $PWD").exits(0);
    sandbox
        .shell("cd t; b3sum -r . >SUMS; b3sum -c --quiet SUMS && b3sum e.1 SUMS >>SUMS; grep -c SUMS SUMS")
        .prints("1\n");
}

#[test]
fn names_stream_from_a_file() {
    let sandbox = with_files(&["t/x"]);
    sandbox
        .pipe("\u{feff}a\r\n \r\nt\r\n", "b3sum -r --files-from - a")
        .exits(0)
        .prints(&list_of(&["a", "a", "t/x"]));
    sandbox
        .write("names", "x\0x")
        .run("b3sum -C t --files0-from names")
        .exits(0)
        .prints(&list_of(&["x", "x"]));
    if cfg!(unix) {
        sandbox.pipe("a \n", "b3sum --files-from -").exits(0).prints(&list_of(&["a"]));
    }
    sandbox.pipe("", "b3sum --files-from -").exits(0).prints("");
    sandbox.pipe("-\na\n", "b3sum --files-from -").exits(1).prints(&list_of(&["a"]));
    sandbox.pipe("a\0a\0", "b3sum --files-from -").exits(1).says("--files0-from");
}

#[test]
fn an_output_is_replaced_only_by_a_whole_list() {
    let sandbox = with_files(&["t/x"]);
    sandbox.run("b3sum a nope -o t/SUMS").exits(1);
    for _ in 0..2 {
        sandbox.run("b3sum -C t -r . -o t/SUMS").exits(0).prints("");
        sandbox.run("b3sum -C t -c t/SUMS").exits(0).prints("./x: OK\n");
    }
    fs::create_dir(sandbox.write("SUMS", "old").path("empty")).unwrap();
    sandbox.run("b3sum -r empty -o SUMS").exits(1).says("no file");
    sandbox.run("b3sum a nope -o SUMS").exits(1).says(".partial");
    assert_eq!((sandbox.read("SUMS"), sandbox.read("SUMS.partial")), (b"old".into(), list_of(&["a"]).into()));
    assert_eq!(sandbox.names(), ["SUMS", "SUMS.partial", "a", "b", "empty", "key", "t"]);
}

#[test]
fn an_output_never_replaces_an_input() {
    let sandbox = Sandbox::new();
    for line in ["b ./a -o a", "b --key-file a -o a", "--files-from a -o a"] {
        sandbox.run(&format!("b3sum {line}")).exits(2).says("is also");
    }
    sandbox.pipe("b\na\n", "b3sum --files-from - -o a").exits(1).says("also the output");
    assert_eq!(sandbox.read("a"), b"abc");
}

#[test]
fn an_audit_tells_changed_missing_new_and_moved_apart() {
    let sandbox = Sandbox::new();
    ["same", "changed", "gone", "before"]
        .iter()
        .for_each(|name| _ = sandbox.write(format!("t/{name}"), name));
    sandbox.run("b3sum -r t -o t/SUMS").exits(0);
    for folder in ["t", "./t/", "t/../t"] {
        sandbox.run(&format!("b3sum -c t/SUMS --audit {folder}")).exits(0).says("4 ok, 0 failed");
    }
    sandbox.write("t/added", "").run("b3sum -c t/SUMS --quiet --audit t").exits(1).prints("t/added: NEW\n");
    sandbox.run("b3sum -c t/SUMS --audit t --exclude added").exits(0);
    fs::remove_file(sandbox.path("t/gone")).unwrap();
    fs::rename(sandbox.path("t/before"), sandbox.path("t/after")).unwrap();
    let run = sandbox
        .write("t/changed", "x")
        .write("t/copy", "before")
        .run("b3sum -c t/SUMS --quiet --audit t")
        .exits(1);
    run.prints(
        "t/changed: FAILED\nt/added: NEW\nt/after: MOVED from t/before\nt/copy: NEW\nt/gone: MISSING\n",
    )
    .says("1 ok, 1 failed, 1 missing, 2 new, 1 moved");
    sandbox.run("b3sum -c t/SUMS --audit nope").exits(1).says("nope");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn a_folder_of_many_folders_is_listed_once() {
    let sandbox = Sandbox::new();
    for number in 0..1000 {
        sandbox.write(format!("t/{number}/f"), "");
    }
    // Listings that are delayed seem to come from a device, so the walk lists ahead.
    let trace = "strace -f -o calls -e trace=openat,getdents64 -e inject=getdents64:delay_exit=2000";
    let script = format!("{trace} b3sum -r t | wc -l; grep -c '\"t\", .*O_NONBLOCK.*O_DIRECTORY' calls");
    sandbox.shell(&script).exits(0).prints("1000\n1\n");
}

#[test]
#[cfg(target_os = "linux")]
fn an_exclusion_never_matches_the_current_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("cache/t/a", "abc").write("cache/t/u/b", "xyz").write("cache/t/v/u", "abc");
    let in_cache = |script: &str| sandbox.shell(&format!("cd cache; {script}"));
    in_cache("b3sum -r $PWD --exclude cache -o ../L; b3sum ../b ../cache/t/a >>../L; wc -l <../L")
        .prints("5\n");
    in_cache("b3sum -r t --exclude ./t/u --exclude ./u").exits(0).prints("@  t/a\n@  t/v/u\n");
    sandbox.flip("cache/t/a", 0);
    in_cache("b3sum -c ../L --exclude cache | grep -c FAILED").exits(1).prints("2\n");
    in_cache("b3sum -c ../L --exclude t").exits(0).prints("../b: OK\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_link_that_leads_out_is_named_in_every_mode_that_walks() {
    let sandbox = Sandbox::new();
    let tree = "mkdir t u; cp a t; cp a u; ln -s a t/inside; ln -s gone t/nowhere; ln -s ../b t/out; touch -d 2020-01-01 t/a";
    sandbox
        .shell(&format!("{tree}; ln -s /no/such/disk t/unmounted; b3sum t/a >L; b3sum -C t a >t/B3SUMS"))
        .exits(0);
    for mode in
        ["-r t", "--update M t", "-c L --audit t", "-c -r t", "--diff t u", "--dirhash t", "--sidecar -r t"]
    {
        let run = sandbox.run(&format!("b3sum {mode} -q"));
        run.says("t/out is")
            .says("t/unmounted is")
            .says(" -L")
            .does_not_say("inside")
            .does_not_say("nowhere");
        sandbox.run(&format!("b3sum {mode} -q --exclude out --exclude unmounted")).does_not_say("link");
    }
    sandbox.run("b3sum -r t b -q --exclude unmounted").exits(0).says_only("");
}
