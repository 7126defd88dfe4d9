//! `--update` and `--diff`.

use crate::sandbox::{Run, Sandbox};

/// Runs a script after `t/a` and `t/b` have been listed in `L`. `rot FILE` changes one, but not its time.
fn kept(script: &str) -> Run {
    Sandbox::new().shell(&format!(
        "rot() {{ touch -r $1 time; printf X 1<>$1; touch -r time $1; }}; old() {{ touch -d $1-01-01 \"${{@:2}}\"; }}
        mkdir t; cp a b t; old 2020 t/*; b3sum --update L t --quiet; {script}"
    ))
}

#[test]
fn each_kind_of_change_gets_its_line() {
    let changes = "mv t/a t/c; echo >t/b; cp key t/d; old 2021 t/b t/d";
    kept(&format!("{changes}; b3sum --update L t && b3sum -r t | cmp - L && grep -c t/ L.history"))
        .exits(0)
        .prints("t/b: CHANGED\nt/c: MOVED from t/a\nt/d: NEW\n2\n")
        .says("1 new, 1 changed, 1 moved");
    kept("rm t/a; b3sum --update L t; echo $?; b3sum --update L t --prune --json")
        .prints("t/a: MISSING\n1\n{\"path\":\"t/a\",\"algorithm\":\"blake3\",\"status\":\"removed\"}\n");
}

#[test]
fn a_failed_file_is_followed_under_any_name() {
    for rename in ["mv t/a t/c", "mv t/a t/c; echo new >t/a; old 2021 t/a"] {
        kept(&format!("rot t/a; b3sum --update L t --scrub --status; {rename}; b3sum --update L t --prune --quiet; grep t/c L"))
            .prints("t/c: FAILED\n@  t/c\n");
    }
}

#[test]
fn a_time_in_the_future_is_no_sign_of_an_edit() {
    kept("old 2100 t/a; b3sum --update L t; rot t/a; rm L.index; b3sum --update L t")
        .exits(1)
        .prints("t/a: FAILED\n");
}

#[test]
fn a_dry_run_and_a_refusal_write_nothing() {
    let refusals = [
        ("rm t/*", "--prune", "not mounted"),
        ("mkdir u; cp -r t u/v", "-C u v #", "none of its files"),
        ("rm L.index", "-a blake2s", "another algorithm"),
        (":", "--key-file key", "its index was made"),
        ("b3sum --tag -a blake2s a >>L", "", "L:3: "),
        ("b3sum a | sed 's, a, ./t/b,' >>L", "", "two digests"),
        (":", "-z", "leave out -z"),
        ("rm t/a", "--dry-run", "1 missing"),
    ];
    for (change, flags, why) in refusals {
        let line = format!("{flags} t").replace(" # t", "");
        kept(&format!("{change}; before=$(b3sum L*); b3sum --update L {line} >/dev/null; echo $?; [[ $before == $(b3sum L*) ]]"))
            .exits(0)
            .prints("1\n")
            .says(why);
    }
    kept("touch L.history; flock L.history b3sum --update L t").exits(1).says("another update");
    kept("b3sum --update new.sha256 t -a md5").exits(2);
}

#[test]
fn a_list_keeps_its_comments_its_algorithm_and_its_form() {
    let script = "{ b3sum -a blake2s -b --base64 t/a; echo '# mine'; echo '# md5'; } >M; b3sum --update M t -a blake2s --quiet
        cp a t/c; old 2020 t/c; b3sum --update M t --quiet; head -2 M; b3sum -a blake2s -b --base64 -r t | cmp - <(tail -n+3 M)";
    kept(script).exits(0).prints("# mine\n## md5\n");
}

#[test]
fn entries_that_are_left_out_or_misspelt_are_not_missing() {
    kept("rm t/a; b3sum --update L t --exclude a --prune --quiet; grep -c t/a L").exits(0).prints("1\n");
    kept("sed -i 's,t/a,t\\\\a,' L; rot t/a; b3sum --update L t --prune").exits(1).prints("t/a: FAILED\n");
}

#[test]
fn none_of_the_three_files_is_listed_or_new() {
    let script = "b3sum --update t/S t --quiet; echo >t/b; old 2021 t/b; b3sum --update t/S t --quiet
        ls t | wc -l; b3sum -c t/S --audit t --quiet && b3sum -r t -o t/S && wc -l <t/S";
    kept(script).exits(0).prints("5\n2\n");
}

#[test]
fn the_index_of_version_1_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.write("L.index", include_bytes!("../fixtures/version-1.index")).write("t/a", "rot");
    let script = "b3sum a | sed 's, a, t/a,' >L; touch -d @1600000000 t/a; b3sum --update L t && b3sum --update L t --scrub";
    sandbox.shell(script).exits(1).prints("t/a: FAILED\n").says("1 unchanged");
    sandbox.write("L.index", "b3sum index 2\n").run("b3sum --update L t").exits(1).says("later version");
}

#[test]
fn a_diff_compares_names_and_digests_and_nothing_else() {
    kept("b3sum -r ./t --tag --base64 | tac | b3sum --diff L -").exits(0).prints("");
    kept("mv t/a t/c; echo >t/b; cp key t/d; b3sum key >>L; b3sum -C t -r . | b3sum --diff L - --strip-prefix t")
        .exits(1)
        .prints("./b: CHANGED\n./c: MOVED from a\n./d: MOVED from key\n");
    for other in ["b3sum -a sha256 --tag t/*", "cat L a", ":"] {
        kept(&format!("{other} | b3sum --diff L -")).exits(1).prints("").says("b3sum: ");
    }
}
