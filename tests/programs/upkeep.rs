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
    kept(&format!(
        "{changes}; b3sum --update L t --accept-edits && b3sum -r t | cmp - L && grep -c t/ L.history"
    ))
    .exits(0)
    .prints("t/b: CHANGED\nt/c: MOVED from t/a\nt/d: NEW\n2\n")
    .says("1 new, 1 changed, 1 moved");
    kept("rm t/a; b3sum --update L t; echo $?; b3sum --update L t --prune --json")
        .prints("t/a: MISSING\n1\n{\"path\":\"t/a\",\"algorithm\":\"blake3\",\"status\":\"removed\"}\n");
}

#[test]
fn an_edit_keeps_its_digest_until_it_is_accepted() {
    // The new file has the list written, whose time is all that there is to go by without an index.
    for index in ["", "rm L.index; old 2021 L"] {
        let edit = format!("{index}\n echo >t/a; cp key t/c; old 2022 t/a t/c; b3sum --update L t --status");
        kept(&format!(
            "{edit}; b3sum --update L t --quiet; echo $?; grep t/a L; b3sum --update L t --accept-edits"
        ))
        .exits(0)
        .prints("t/a: CHANGED\n1\n@  t/a\nt/a: CHANGED\n")
        .says("add --accept-edits");
    }
}

#[test]
fn only_its_name_accepts_a_failed_file() {
    let failed = "rot t/a; rot t/b; b3sum --update L t --status; old 2021 t/*; b3sum --update L t";
    kept(&format!("{failed} --accept-edits --accept ./t/b"))
        .exits(1)
        .prints("t/a: FAILED\nt/b: CHANGED\n")
        .says("--accept=t/a");
    kept(&format!("{failed} --accept $PWD/t/ --quiet && b3sum -c L --quiet")).exits(0).prints("");
    kept("b3sum --update L t --accept t/a --accept t/typo")
        .exits(1)
        .says("--accept t/typo")
        .does_not_say("t/a");
}

#[test]
fn a_failed_file_is_known_under_any_name_and_time() {
    for (damage, flight) in [
        ("rot t/a", "mv t/a t/c"),
        ("rot t/a", "cp t/a t/c; old 2021 t/c"),
        ("rot t/a", "mv t/a t/c; echo new >t/a; old 2021 t/a t/c"),
        ("rot t/a", "sed -i /t.a/d L; mv t/a t/c; old 2021 t/c"),
        ("rot t/a", "mv t/a c; b3sum --update L t --prune --status; mv c t"),
        (": >t/a; old 2021 t/a", "mv t/a t/c; old 2022 t/c"),
    ] {
        let update = "b3sum --update L t --prune --accept-edits";
        kept(&format!("{damage}; {update} --status; {flight}; {update} | grep t/c; grep t/c L"))
            .prints("t/c: FAILED\n@  t/c\n");
    }
}

#[test]
fn rot_that_was_never_seen_is_known_by_its_size_and_time() {
    for (flight, folder, name) in [
        ("mv t/a t/c", "t", "t/c"),
        ("cp a t/0; old 2021 t/0; mv t/a t/c", "t", "t/c"),
        ("mv t/a t/b; cp key t/a; old 2021 t/a", "t", "t/b"),
        ("mv t/a t/b; cp key t/a; old 2021 t/a; b3sum --update L t --status", "t", "t/b"),
        ("mkdir t/u; mv t/a t/u; touch -d '2020-01-01 00:00:01' t/u/a", "t", "t/u/a"),
        ("mkdir u; mv t/a u/c", "u", "u/c"),
        ("sed -i /t.a/d L", "t", "t/a"),
    ] {
        let update = format!("b3sum --update L {folder} --prune --accept-edits");
        kept(&format!(
            "old 2019 t/b; b3sum --update L t; rot t/a; {flight}; {update} | grep FAILED; grep {name} L"
        ))
        .prints(&format!("{name}: FAILED\n@  {name}\n"));
    }
}

#[test]
fn a_file_that_was_still_being_written_needs_no_accepting() {
    // The update waits two seconds for the file, and finds that it has grown meanwhile.
    let grow = "echo >t/c; b3sum --update L t & sleep 1.5; echo >>t/c; wait; echo >>t/c";
    kept(&format!("{grow}; b3sum --update L t && echo >>t/c && b3sum --update L t"))
        .exits(1)
        .prints("t/c: NEW\nt/c: CHANGED\nt/c: CHANGED\n");
    // One that was listed long before does.
    kept("touch t/a; b3sum --update L t & sleep 1.5; touch t/a; wait; rot t/a; b3sum --update L t")
        .exits(1)
        .prints("t/a: FAILED\n");
}

#[test]
fn a_listed_link_and_a_listed_folder_mean_what_they_mean_to_a_check() {
    let list = "mkdir t/u; cp a b t/u; ln -s ../key t/link; old 2020 key t/u/*
        { b3sum t/link; b3sum --dirhash t/u; } >>L; b3sum --update L t --prune --quiet";
    kept(&format!("{list}; b3sum --update L t --prune")).exits(0).prints("").says("4 unchanged");
    for (change, name) in
        [("rot key", "t/link"), ("rm t/u/a", "t/u/"), ("rot t/u/a; echo >t/u/b; old 2021 t/u/b", "t/u/")]
    {
        kept(&format!("{list}; {change}; b3sum --update L t --prune --accept-edits"))
            .exits(1)
            .prints(&format!("{name}: FAILED\n"));
    }
}

#[test]
fn the_index_and_the_history_stand_beside_the_list_and_are_as_private() {
    kept("chmod 600 L; mkdir d; ln -s ../L d/link; rm t/a; b3sum --update d/link t --prune --quiet; ls d; stat -c %a L*")
        .prints("link\n600\n600\n600\n");
}

#[test]
fn a_damaged_index_is_reported_once() {
    kept("truncate -s -1 L.index; b3sum --update L t --quiet 2>&1; b3sum --update L t --quiet")
        .exits(0)
        .prints("b3sum: warning: L.index is damaged or cut short; the files that it has forgotten are read again\n")
        .says_only("");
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
        (
            "mkdir t/u; cp key t/u; : >t/u/mark; old 2020 t/u/*; b3sum --update L t --quiet; rm t/u/key",
            "--prune t/u",
            "under t/u",
        ),
        (
            "mkdir u; cp a key u; old 2019 u/*; b3sum --update L u --quiet; rm u/*; cp a t/c; old 2021 t/c",
            "--prune u",
            "under u",
        ),
        (": >L", "", "start afresh"),
        ("rm L", "", "start afresh"),
        ("echo notes >L.index", "", "did not write L.index"),
        ("echo notes >L.history", "", "did not write L.history"),
        ("ln -sf a L.index", "", "did not write L.index"),
        ("echo b3sum index 10 >L.index", "", "later version"),
        ("mkdir u; cp -r t u/v", "-C u v #", "seems to be v now"),
        ("rm L.index", "-a blake2s", "another algorithm"),
        (":", "--key-file key", "its index was made"),
        ("b3sum --tag -a blake2s a >>L", "", "L:3: "),
        ("b3sum a | sed 's, a, ./t/b,' >>L", "", "two digests"),
        (":", "-z", "leave out -z"),
        ("rm L.index; { b3sum t/a; sha256sum t/b; } >L", "", "another algorithm than the rest"),
        ("mkdir u; cp -a t u; b3sum $PWD/t/a >>L", "-C u", "outside the folder"),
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
fn a_list_that_does_not_say_its_algorithm_is_found_out() {
    for (change, folder) in [("mkdir u; cp key u", "u"), ("mkdir u; mv t/* u", "t u")] {
        kept(&format!("sha256sum t/* >M; {change}; old 2020 u/*; b3sum --update M {folder} -q && sha256sum -c M | grep -c u/"))
            .exits(0);
    }
}

#[test]
fn an_update_adds_no_line_of_another_algorithm_than_the_lists() {
    kept(
        "b3sum -a sha256 t/* >L; mkdir e; cp key e; old 2020 e/key; b3sum --update L e; echo $?; grep -c . L",
    )
    .prints("1\n2\n")
    .says("its index was made with BLAKE3");
    kept("echo '# SHA256' >M; b3sum --update M t --quiet; b3sum -a sha256 t/* | grep -vxFf - M")
        .prints("# SHA256\n");
    kept("b3sum --update MD5SUMS t").exits(0).says("not tampering");
}

#[test]
fn entries_that_are_left_out_or_misspelt_are_not_missing() {
    kept("rm t/a; b3sum --update L t --exclude a --quiet; grep -c t/a L").exits(0).prints("1\n");
    kept("cp key t/c; rm t/a; b3sum --update L t --exclude a --prune --status; b3sum --update L t --exclude c --prune -q; grep -o t/. L")
        .prints("t/b\nt/c\n");
    kept("sed -i 's,t/a,t\\\\a,' L; rot t/a; b3sum --update L t --prune").exits(1).prints("t/a: FAILED\n");
}

#[test]
fn none_of_the_three_files_is_listed_or_new() {
    let script =
        "b3sum --update t/S t --quiet; echo >t/b; old 2021 t/b; b3sum --update t/S t --accept-edits --quiet
        ls t | wc -l; b3sum -c t/S --audit t --quiet && b3sum -r t -o t/S && wc -l <t/S";
    kept(script).exits(0).prints("5\n2\n");
}

#[test]
fn a_detached_signature_is_named_once_it_is_out_of_date() {
    let sign = "echo -----BEGIN PGP SIGNATURE----- >L.asc";
    kept(&format!("{sign}; b3sum --update L t")).exits(0).does_not_say("L.asc");
    kept(&format!("{sign}; cp key t/d; old 2020 t/d; b3sum --update L t"))
        .exits(0)
        .says("L.asc is of the old list");
}

/// `t/b` has failed, and has since been renamed and touched.
#[test]
fn an_index_of_version_2_remembers_damage() {
    let sandbox = Sandbox::new();
    sandbox.write("L", include_bytes!("../fixtures/kept-version-2/L"));
    sandbox.write("L.index", include_bytes!("../fixtures/kept-version-2/L.index"));
    sandbox
        .shell("mkdir t; printf good >t/a; printf rot! >t/c; touch -d @1610000000 t/*; b3sum --update L t")
        .exits(1)
        .prints("t/c: FAILED\n")
        .does_not_say("damaged");
}

#[test]
fn the_index_of_version_1_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.write("L.index", include_bytes!("../fixtures/version-1.index")).write("t/a", "edited");
    // The list is newer than the file, so only the record can show an edit.
    let script = "b3sum a | sed 's, a, t/a,' >L; touch -d @1610000000 t/a; b3sum --update L t";
    sandbox.shell(script).exits(1).prints("t/a: CHANGED\n");
}

/// `t/c` was edited, `t/b` has failed, and a run that had read `t/d` was killed.
#[test]
fn a_list_with_an_index_of_version_1_opens_whole() {
    let files = "mkdir t; cp a t/a; printf rot >t/b; printf new >t/c; printf key >t/d
        touch -d @1600000000 t/a t/d; touch -d @1610000000 t/b t/c";
    // Version 1 kept the two beside a link.
    for (layout, list) in [(":", "L"), ("mkdir d; mv L d; ln -s d/L L", "d/L")] {
        let sandbox = Sandbox::new();
        sandbox.write("L", include_bytes!("../fixtures/kept-version-1/L"));
        sandbox.write("L.index", include_bytes!("../fixtures/kept-version-1/L.index"));
        sandbox.write("L.history", include_bytes!("../fixtures/kept-version-1/L.history"));
        // Only their records can show that these two are an edit and rot, as the list is newer than both.
        let changes = "echo >>t/c; touch -d @1620000000 t/c; printf rot >t/d; touch -d @1600000000 t/d";
        sandbox
            .shell(&format!("{files}; {layout}; {changes}; b3sum --update L t --accept-edits | sort; grep -c t/c {list}.history"))
            .prints("t/b: FAILED\nt/c: CHANGED\nt/d: FAILED\n2\n")
            .does_not_say("damaged");
    }
}

#[test]
fn a_diff_compares_names_and_digests_and_nothing_else() {
    kept("b3sum -r ./t --tag --base64 | tac | b3sum --diff L -").exits(0).prints("");
    kept("mv t/a t/c; echo >t/b; cp key t/d; b3sum key >>L; b3sum -C t -r . | b3sum --diff L - --strip-prefix t")
        .exits(1)
        .prints("./b: CHANGED\n./c: MOVED from a\n./d: MOVED from key\n");
    kept("b3sum -a sha256 --tag t/* | b3sum --diff L -").exits(1).says("may be of different algorithms");
    for other in ["b3sum -a sha512 --tag t/*", "cat L a", ":"] {
        kept(&format!("{other} | b3sum --diff L -")).exits(1).prints("").says("b3sum: ");
    }
}
