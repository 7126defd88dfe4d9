//! Audits and checks of a copy, with the names that could slip past them.

use crate::sandbox::{A, Sandbox, WRONG};

#[test]
fn an_entry_that_cannot_be_opened_is_not_lost_behind_another() {
    for name in ["t/gone/../a", "t/a/"] {
        let list = format!("@  t/a\n{WRONG}  {name}\n");
        Sandbox::new()
            .write("t/a", "abc")
            .check(&list, "--audit t")
            .exits(1)
            .prints(&format!("t/a: OK\n{name}: MISSING\n"));
    }
}

#[test]
fn one_file_never_answers_for_two_names() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t/a", "abc")
        .check("@  t/a \n@  t/a \n", "--audit t")
        .exits(0)
        .prints("t/a: OK\nt/a: OK\n");
    for list in ["@  t/a \n@  t/a\n", "@  t/a\n@  t/a \n"] {
        sandbox.check(list, "--audit t").exits(1).prints("t/a: OK\nt/a : MISSING\n");
    }
    sandbox.check("@  t\\a\n@  t/a \n", "--audit t").exits(1).prints("t/a: OK\n\\t\\\\a: MISSING\n");
}

#[test]
fn a_name_answers_only_for_the_file_that_it_opens() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t/x", "never checked")
        .write("u/x", "abc")
        .shell("mkdir u/d; ln -s ../u/d t/link")
        .exits(0);
    sandbox.check("@  t/link/../x\n", "--audit t --quiet").exits(1).prints("t/x: NEW\n");
    sandbox
        .shell("mkdir v; cp b v/-; b3sum <a >list; b3sum -C v -c list --audit . --quiet <a")
        .exits(1)
        .prints("./-: NEW\n");
}

#[test]
fn a_listed_file_that_is_now_a_fifo_or_a_link_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir t u; mkfifo t/f; ln -s ../a u/file; ln -s .. u/folder").exits(0);
    sandbox.check("@  t/f\n", "--audit t").exits(1).prints("t/f: FAILED (it is no longer a regular file)\n");
    let list = "@  u/file\n@  u/folder/a\n";
    sandbox
        .check(list, "--audit u")
        .exits(0)
        .says("u/file is now a symbolic link")
        .says("u/folder is now a symbolic link");
    sandbox.check(list, "--audit u -L --exclude folder").exits(0).does_not_say("link");
}

#[test]
fn a_move_is_found_under_any_of_the_lists_functions() {
    let script = "mkdir t; for n in 1 2 3 4; do echo $n >t/$n; done
        { b3sum t/1; b3sum -l 99 t/2; b3sum --tag -a blake2b t/3; b3sum --tag -a blake2b -l 20 t/4 t/1; } >list
        for n in 1 2 3 4; do mv t/$n t/new$n; done; b3sum -c list --audit t";
    let moves: String = (1..=4).map(|n| format!("t/new{n}: MOVED from t/{n}\n")).collect();
    Sandbox::new().shell(script).exits(1).prints(&moves);
}

#[test]
fn a_list_of_the_original_does_not_pass_for_a_copy() {
    let sandbox = Sandbox::new();
    sandbox.write("t/f", "abc").write("copy/f", "abd").shell("ln -s t link; b3sum -r $PWD/t >list").exits(0);
    sandbox.run("b3sum -C copy -c list").exits(1).says("--strip-prefix").prints("");
    sandbox.shell("b3sum -C copy -c list --strip-prefix $PWD/t").exits(1).prints("f: FAILED\n");
    sandbox.shell("(cat list; b3sum a) | b3sum -C copy -c --ignore-missing").exits(1).says("outside");
    sandbox
        .shell("b3sum -C link -c list && b3sum -r $PWD/link | b3sum -C link -c --audit . --quiet")
        .exits(0)
        .says_only("");
}

#[test]
fn no_single_entry_leads_out_of_a_copy() {
    let sandbox = Sandbox::new();
    sandbox.write("copy/a", "abc").write("t/a", "abc").shell("ln -s ../t copy/link").exits(0);
    let absolute = sandbox.path("a").display().to_string();
    for name in [&absolute, &absolute.replace('/', "\\"), "../a", "..\\a", "link/../a", "../gone"] {
        sandbox.write("copy/B3SUMS", format!("{A}  a\n{A}  {name}\n"));
        let check = |flags| sandbox.run(&format!("b3sum -c --ignore-missing {flags}"));
        check("-C copy copy/B3SUMS").exits(1).prints("a: OK\n").says("outside").says("--strip-prefix");
        if !name.starts_with('\\') {
            check("-r copy").exits(1).prints("copy/a: OK\n").says("--strip-prefix");
        }
    }
    sandbox.write("t/u/B3SUMS", format!("{A}  ../a\n")).run("b3sum -c -r t").exits(0);
    sandbox.run("b3sum -c -r t/u").exits(1);
    sandbox.check("@  ../copy/a\n", "-C copy").exits(0);
}

#[test]
#[ignore = "needs root"]
fn a_folder_that_cannot_be_read_is_named_and_fails_the_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t/a", "abc")
        .write("t/closed/x", "")
        .shell("cp $(command -v b3sum) tool; chmod 755 .; chmod 0 t/closed");
    let run =
        |line| sandbox.shell(&format!("setpriv --reuid 54321 --regid 54321 --clear-groups ./tool {line}"));
    run("-r t").exits(1).prints("@  t/a\n").says("t/closed: Permission denied");
    sandbox.shell("b3sum t/a >list");
    run("-c list --audit t --quiet").exits(1).prints("t/closed: FAILED (Permission denied (os error 13))\n");
}

#[test]
fn a_listed_folder_answers_for_all_that_is_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("t/u/v/a", "abc").write("t/x", "abc");
    sandbox.shell("ln -s x t/link; { b3sum t/link t/x; b3sum --dirhash ./t/u; } >list").exits(0);
    let audit = "b3sum -c list --audit t --quiet";
    sandbox.run(audit).exits(0).prints("").says_only("");
    sandbox.write("t/u/new", "").write("t/u2", "").run(audit).exits(1).prints("./t/u/: FAILED\nt/u2: NEW\n");
}
