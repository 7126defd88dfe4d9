use crate::sandbox::Sandbox;

#[test]
fn globs_are_expanded_and_names_have_slashes() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/n.txt", "abc")
        .write("d/r.txt", "abc")
        .run(r"b3sum d\*.txt")
        .exits(0)
        .prints("@  d/n.txt\n@  d/r.txt\n");
}

#[test]
fn a_backslash_in_a_listed_name_is_a_separator_and_no_escape() {
    Sandbox::new().write("d/n.txt", "abc").check("@  d\\n.txt\r\n", "").exits(0).prints("d\\n.txt: OK\n");
}

#[test]
fn nul_is_an_empty_input_and_an_output() {
    let sandbox = Sandbox::new();
    sandbox.run("b3sum NUL NUL").exits(0).prints(&format!("{}  NUL\n", blake3::hash(b"")).repeat(2));
    sandbox.run("b3sum a -o NUL").exits(0).prints("");
    sandbox.run("b3tree encode a NUL").exits(0).prints("@\n");
}

#[test]
fn an_output_with_a_long_path_is_replaced() {
    let (sandbox, name) = (Sandbox::new(), format!("{0}/{0}/SUMS", "n".repeat(150)));
    sandbox.write(&name, "old").run(&format!("b3sum a -o {name}")).exits(0);
    sandbox.run(&format!("b3sum -c {name}")).exits(0).prints("a: OK\n");
}

#[test]
fn a_folder_is_known_for_one_when_it_is_opened() {
    Sandbox::new().write("d/f", "abc").run("b3sum d").exits(1).says("is a directory").says("--dirhash");
}
