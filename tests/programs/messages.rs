//! What is said to a person: hints, counts and colour.

use crate::sandbox::{A, Sandbox};

/// Runs a command on a terminal, and returns all that it showed.
fn on_terminal(sandbox: &Sandbox, line: &str) -> String {
    sandbox
        .write("line", line)
        .shell("TERM=xterm NO_COLOR= script -qec 'bash line' /dev/null")
        .text()
        .replace('\r', "")
}

#[test]
fn following_a_hint_works() {
    let sandbox = Sandbox::new();
    sandbox.write("my dl/f", "abc").write("my dl/sums", format!("{A}  f\n"));
    sandbox.write("app.tgz", "abc").write("app.tgz.b3", format!("{A}  app-rc2.tgz\n"));
    sandbox.write("-d/s/f", "abc").write("-d/sums", format!("{A}  s\\f\n"));
    sandbox.write("long", format!("{A}  dist/a\n"));
    sandbox.write("café", "abc").write("latin", [A.as_bytes(), b"  caf\xe9\n"].concat());
    let cases = [
        ("b3sum -c 'my dl/sums'", "use ", "b3sum -c 'my dl/sums' HINT"),
        ("b3sum -c long", "use ", "b3sum -c long HINT"),
        ("b3sum 'my dl'", "use ", "b3sum 'my dl' HINT"),
        ("b3sum -c app.tgz.b3", "use ", "b3sum HINT"),
        ("b3sum -c -- -d/sums", "use ", "b3sum -c HINT -- -d/sums"),
        ("b3sum -c latin", "as with: ", "HINT | b3sum -c"),
    ];
    for (line, lead, remedy) in cases {
        let stderr = sandbox.shell(line).exits(1).stderr;
        let hint = stderr.lines().find_map(|line| line.strip_prefix("b3sum: hint: ")?.split_once(lead));
        let hint = hint.expect(&stderr).1.split([';', ',']).next().unwrap();
        sandbox.shell(&remedy.replace("HINT", hint)).exits(0);
    }
}

#[test]
fn other_plain_causes_are_named_once() {
    let sandbox = Sandbox::new();
    let run = sandbox.write("DCIM/Photo.JPG", "abc").check("@  dcim/photo.jpg\n", "list").exits(1);
    assert_eq!(run.stderr.matches("DCIM/Photo.JPG").count(), 1);
    sandbox.check("@  list\n", "").exits(1).says("its own digest");
    assert!(on_terminal(sandbox.write("list", format!("{A}  -\n")), "b3sum -c list").contains("waits"));
    sandbox
        .run("b3sum -r DCIM --exclude dcim/x --exclude y")
        .exits(0)
        .says("'dcim/x' matched nothing")
        .does_not_say("'y'");
}

#[test]
fn when_all_is_well_quiet_says_nothing() {
    let script =
        "mkdir t; cp a t; ln -s a t/link; b3sum -r t --quiet -o list && b3sum -c list --audit t --quiet";
    Sandbox::new().shell(script).exits(0).prints("").says_only("");
}

#[test]
fn a_terminal_gets_the_failed_names_and_true_counts() {
    let sandbox = Sandbox::new();
    let gone: String = (0..21).map(|n| format!("{A}  gone{n}\n")).collect();
    let shown =
        on_terminal(sandbox.write("list", format!("{A}  a\n{A}  b\n{gone}")), "b3sum -c list >/dev/null");
    assert!(shown.starts_with("b3sum: not ok: b\n"), "{shown}");
    assert!(
        shown.ends_with("gone18\nb3sum: not ok: 2 more\nb3sum: 1 ok, 1 differs, 21 missing\n"),
        "{shown}"
    );
}

#[test]
fn colour_is_for_terminals_unless_it_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.check("@  a\n", "--color").prints("a: \x1b[32mOK\x1b[0m\n");
    sandbox.check("@  a\n", "--color=auto").prints("a: OK\n");
    for (line, is_colored) in [("b3sum", true), ("NO_COLOR=1 b3sum", false), ("b3sum --color=never", false)] {
        assert_eq!(on_terminal(&sandbox, &format!("{line} -c list")).contains('\x1b'), is_colored, "{line}");
    }
}

#[test]
fn no_argument_can_drive_the_terminal() {
    for line in [
        "b3sum --$x",
        "b3sum -l $x",
        "b3sum -a $x",
        "b3tree $x",
        "b3sum -c --color=never <(b3sum --tag a | sed s/a/$x/)",
    ] {
        let shown = on_terminal(&Sandbox::new(), &format!("x=$'e\\e[2J\\a\\u009b'; {line}"));
        assert!(!shown.is_empty() && !shown.contains(['\x1b', '\x07', '\u{9b}']), "{shown:?}");
    }
}

#[test]
fn only_status_hides_that_a_signature_was_not_checked() {
    let sandbox = Sandbox::new();
    let signed = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n@  a\n\
        -----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n";
    sandbox.check(signed, "--quiet").exits(0).says("signature was not checked");
    sandbox.run("b3sum --diff list list --quiet").exits(0).says("signature was not checked");
    sandbox.check(signed, "--status").exits(0).says_only("");
}

#[test]
fn a_folder_that_differs_only_by_its_execute_bits_is_said_to() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir t; cp a b t; b3sum --dirhash t >list; chmod +x t/*").exits(0);
    for command in ["b3sum -c list", "b3sum --dirhash t --expect $(cut -c-64 list)"] {
        sandbox.write("t/a", "abc").shell(command).exits(1).says("differs only in that");
        sandbox.write("t/a", "rot").shell(command).exits(1).does_not_say("differs only in that");
    }
}

#[test]
fn following_what_an_update_says_works() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir old; cp a old; touch -d 2020-01-01 old/a; b3sum --update list old").exits(0);
    sandbox.run("b3sum --update list old --scrub 30d").exits(2).says("--scrub=30d");
    sandbox
        .shell("mv old new; b3sum --update list new")
        .exits(1)
        .says("run mkdir ./old, and then this command with ./old added");
    sandbox.shell("mkdir ./old; b3sum --update list new ./old").exits(0).prints("new/a: MOVED from old/a\n");
}

#[test]
fn a_file_that_is_no_list_gets_one_message_and_a_hint() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .check(&"no digest here\n".repeat(50), "")
        .exits(1)
        .says("none of its 50 lines")
        .says("--verify");
    assert_eq!(run.stderr.lines().count(), 2, "{}", run.stderr);
    sandbox
        .check(&format!("{}@  a\n", "prose\n".repeat(3)), "")
        .exits(1)
        .says("list:1: ")
        .says("list:3: ")
        .does_not_say("did NOT match");
}

#[test]
fn a_name_cannot_pass_for_our_words() {
    let sandbox = Sandbox::new();
    for folder in
        [r"x\nb3sum: a: signed by the maker\ny", "x, signed by the maker, y", "x\u{a0}signed\u{2800}y"]
    {
        sandbox.write("B3SUMS", format!("\\{}  {folder}/a\n", crate::sandbox::A));
        let run = sandbox.run("b3sum --verify a").exits(0).says(" of 'x").says("y/a' in B3SUMS");
        assert_eq!(run.stderr.lines().count(), 1);
    }
}

#[test]
fn json_is_json_on_a_terminal_too() {
    let (sandbox, name) = (Sandbox::new(), "x\u{202e}\u{7f}\u{9b}\u{1b}y");
    let line = sandbox.write(name, "abc").shell("script -qec 'b3sum --json x*' /dev/null").exits(0).text();
    assert!(line.trim_end().bytes().all(|byte| byte.is_ascii_graphic()), "{line}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&line).unwrap()["path"], name);
}

#[test]
#[ignore = "needs minisign"]
fn a_signature_that_is_given_as_the_download_is_called_one() {
    let script =
        "minisign -GW -p k.pub -s k.key; minisign -Ss k.key -m a; b3sum --verify a.minisig --signed-by k.pub";
    Sandbox::new()
        .shell(script)
        .exits(1)
        .says("that is a signature; name the download in its place, which is likely a\n");
}
