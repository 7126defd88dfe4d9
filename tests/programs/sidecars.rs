//! A list beside each file, and finding the lists under a folder.

use crate::sandbox::{A, Sandbox};

#[test]
fn a_sidecar_is_written_once_and_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("t/x", "abc").write("t/-", "abc").write("t/SHA256SUMS", "");
    for line in ["b3sum -r t --sidecar", "b3sum -r t --sidecar --tag", "b3sum -r t --sidecar -a md5"] {
        sandbox.run(line).exits(0).prints("").says_only("");
    }
    sandbox.shell("cd t; cat ./*.b3; ls | wc -l").prints("@  ./-\n@  x\n7\n");
    for old in
        [format!("{A}  y\n"), String::new(), format!("{A}  x\nnotes\n"), format!("BLAKE2s (x) = {A}\n")]
    {
        sandbox.write("t/x.b3", &old).run("b3sum t/x a --sidecar").exits(1).says("t/x.b3").says("remove it");
        assert_eq!(sandbox.read("t/x.b3"), old.as_bytes());
    }
    sandbox.run("b3sum -c a.b3").exits(0);
    sandbox.run("b3sum --sidecar -").exits(1).says("regular file");
}

#[test]
fn every_list_under_a_folder_is_checked_from_its_own() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t/u/x", "abc")
        .write("t/u/x.b3", A)
        .write("t/v\\w/y", "abc")
        .write("t/v\\w/B3SUMS.txt", format!("{A}  ./y\n"));
    sandbox.write("t/v\\w/B3SUMS.txt.asc", "-----BEGIN PGP SIGNATURE-----\n\nAAAA\n").write("none/notes", "");
    sandbox.run("b3sum -c -r t").exits(0).prints("t/u/x: OK\n\\t/v\\\\w/y: OK\n");
    sandbox.run("b3sum -c -r t/u none").exits(1).says("none: no list was found");
    sandbox.write("t/u/new", "").run("b3sum -c -r t/u --audit t/u --quiet").exits(1).prints("t/u/new: NEW\n");
    sandbox.shell("b3sum $PWD/a >t/u/B3SUMS; b3sum -c -r t/u").exits(1).says("outside the folder");
    sandbox.shell("ln -s ../t/u/x.b3 none/x.b3; b3sum -c -r none").exits(1).says("-L");
}

#[test]
fn the_file_beside_a_sidecar_must_match_too() {
    let sandbox = Sandbox::new();
    for (list, name) in [("d/a.b3", "a"), ("d/a.b3.txt", "./a"), ("d/a.sha256", "a")] {
        let (check, ok) = (format!("b3sum -c {list}"), format!("{name}: OK\n"));
        sandbox.write(list, format!("{A}  {name}\n")).write("d/a", "abc").run(&check).exits(0).prints(&ok);
        sandbox.write("d/a", "abd").run(&check).exits(1).prints(&format!("{ok}d/a: FAILED\n"));
        sandbox.run(&format!("{check} -C .")).exits(0);
    }
    for list in ["d/a.tar.b3", "d/a.list", "d/B3SUMS", "a.b3"] {
        sandbox.write(list, format!("{A}  a\n")).run(&format!("b3sum -c {list}")).exits(0).says_only("");
    }
}

#[test]
fn a_sidecar_is_never_written_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.shell("ln -s elsewhere a.b3; b3sum --sidecar a b").exits(1).says("a.b3 is a link");
    assert_eq!(sandbox.names(), ["a", "a.b3", "b", "b.b3", "key"]);
}

#[test]
fn a_file_that_only_has_the_name_of_a_list_gets_a_sidecar() {
    let sandbox = Sandbox::new();
    sandbox.write("t/model.md5", "a mesh\n").write("t/B3SUMS", format!("{A}  gone\n"));
    sandbox.shell("b3sum -r t --sidecar && ls t").exits(0).prints("B3SUMS\nmodel.md5\nmodel.md5.b3\n");
}
