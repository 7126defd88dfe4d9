use crate::sandbox::{Sandbox, WRONG, noise};

/// A sandbox with the content as `f`, and its hash.
fn with_content(len: usize) -> (Sandbox, Vec<u8>, String) {
    let (sandbox, content) = (Sandbox::new(), noise(len));
    sandbox.write("f", &content);
    let hash = blake3::hash(&content).to_string();
    (sandbox, content, hash)
}

#[test]
fn files_and_pipes_give_the_bao_crates_bytes() {
    for len in [0, 1024, 3_000_001] {
        let (sandbox, content, hash) = with_content(len);
        let (encoding, tree) = (bao::encode::encode(&content).0, bao::encode::outboard(&content).0);
        sandbox.run("b3tree encode f enc").exits(0).prints(&format!("{hash}\n"));
        sandbox.pipe(&content, "b3tree encode - --outboard tree").exits(0).prints(&format!("{hash}\n"));
        assert!(sandbox.read("enc") == encoding && sandbox.read("tree") == tree);
        assert!(sandbox.pipe(&content, "b3tree encode - -").exits(0).stdout == encoding);
        assert!(sandbox.pipe(&encoding, &format!("b3tree decode {hash}")).exits(0).stdout == content);
        assert!(
            sandbox.pipe(&tree, &format!("b3tree decode {hash} f --outboard -")).exits(0).stdout == content
        );
        sandbox.run(&format!("b3tree decode {hash} enc out")).exits(0).prints("");
        assert!(sandbox.read("out") == content);
    }
}

#[test]
fn hash_names_its_inputs_only_if_there_are_several() {
    Sandbox::new().pipe("abc", "b3tree hash").exits(0).prints("@\n");
    Sandbox::new().run("b3tree hash a nope a").exits(1).prints("@  a\n@  a\n").says("b3tree: nope: ");
}

#[test]
fn a_range_comes_from_a_file_a_pipe_or_a_slice() {
    let (sandbox, content, hash) = with_content(1_000_001);
    sandbox.run("b3tree encode f enc --group 4K").exits(0);
    sandbox.run("b3tree slice 0 1 enc").exits(1).prints("").says("--group 4K");
    for (start, count, expected) in
        [("5000", "2K", &content[5000..7048]), ("999999", "1T", &content[999_999..]), ("2M", "1", &[])]
    {
        let decode = format!("b3tree decode {hash} --group 4K --start {start} --count {count}");
        assert!(sandbox.run(&format!("{decode} enc")).exits(0).stdout == expected);
        assert!(sandbox.pipe(sandbox.read("enc"), &decode).exits(0).stdout == expected);
        let slice = sandbox
            .pipe(sandbox.read("enc"), &format!("b3tree slice {start} {count} --group 4K"))
            .exits(0)
            .stdout;
        assert!(
            sandbox
                .pipe(slice, &format!("b3tree decode-slice {hash} {start} {count} --group 4K"))
                .exits(0)
                .stdout
                == expected
        );
    }
}

#[test]
fn a_failure_says_where_and_leaves_no_output_file() {
    let (sandbox, content, hash) = with_content(1_000_001);
    sandbox.run("b3tree encode f --outboard tree").exits(0);
    sandbox
        .run(&format!("b3tree decode {WRONG} f --outboard tree"))
        .exits(1)
        .prints("")
        .says("the hash is wrong");
    sandbox.flip("f", 512_100);
    let run = sandbox
        .run(&format!("b3tree decode {hash} f --outboard tree"))
        .exits(1)
        .says("data is damaged in the 1024 bytes at offset 512000");
    assert!(run.stdout == content[..512_000]);
    sandbox.flip("tree", 100);
    sandbox
        .run(&format!("b3tree decode {hash} f b --outboard tree"))
        .exits(1)
        .says("tree is damaged at its byte 72");
    assert_eq!((sandbox.read("b"), sandbox.names().len()), (b"xyz".into(), 5));
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = Sandbox::new();
    let lines = [
        "encode a ./a",
        "encode a --outboard a",
        "decode @ b a --outboard a",
        "slice 0 1 a a",
        "update a --outboard a",
        "repair @ a --outboard b --from a",
    ];
    for line in lines {
        sandbox.run(&format!("b3tree {line}")).exits(2).says("also an input");
    }
    sandbox.run("b3tree decode @ - --outboard -").exits(1).says("two inputs");
    assert_eq!(sandbox.read("a"), b"abc");
}

#[test]
fn verify_lists_the_damage_and_repair_mends_what_it_can() {
    let (sandbox, content, hash) = with_content(5_000_000);
    sandbox.run("b3tree encode f --outboard tree --group 16K").exits(0);
    let (verify, repair) = (
        format!("b3tree verify {hash} f --outboard tree"),
        format!("b3tree repair {hash} f --outboard tree --from"),
    );
    sandbox.run(&verify).exits(0).prints("").says_only("");
    sandbox.write("copy", &content).write("f", &content[..4_990_000]);
    [("f", 100), ("f", 16_384), ("f", 4_000_000), ("copy", 20_000), ("copy", 2_000_000)]
        .iter()
        .for_each(|&(name, offset)| sandbox.flip(name, offset));
    sandbox.run(&verify).exits(1).prints("0:32768\n3997696:16384\n4980736:19264\n");
    sandbox.run(&format!("{repair} copy")).exits(1).prints("16384:16384\n");
    sandbox.pipe(&content, &format!("{repair} -")).exits(0).prints("");
    assert!(sandbox.read("f") == content);
    sandbox
        .write("f", [&content[..], b"more"].concat())
        .run(&format!("{repair} copy"))
        .exits(1)
        .prints("5000000:4\n");
    sandbox
        .run(&format!("b3tree verify {WRONG} f --outboard tree"))
        .exits(1)
        .prints("")
        .says("the hash is wrong");
}

#[test]
fn update_follows_edits_growth_and_shrinkage() {
    let (sandbox, mut content, _) = with_content(5_000_000);
    sandbox.run("b3tree encode f --outboard tree --group 2K").exits(0);
    for len in [5_000_000, 5_000_100, 9_000_000, 3_500_000] {
        content.resize(len, 7);
        content[3 << 20] ^= 1;
        sandbox
            .write("f", &content)
            .run("b3tree update f --outboard tree --range 3M:1")
            .exits(0)
            .prints(&format!("{}\n", blake3::hash(&content)));
        sandbox.run("b3tree encode f --outboard fresh --group 2K").exits(0);
        assert!(sandbox.read("tree") == sandbox.read("fresh"));
    }
    sandbox.run("b3tree update f --outboard tree --group 1K").exits(1).says("--group 2K");
    sandbox.run("b3tree update f --outboard tree --range 1G:1").exits(0).says("past the end");
    sandbox.run("b3tree update f --outboard b").exits(1).says("b3tree: the tree ends too early");
    assert_eq!(sandbox.read("b"), b"xyz");
}

#[test]
fn repair_and_update_say_what_they_did_unless_asked_to_be_quiet() {
    let (sandbox, content, hash) = with_content(50_000);
    sandbox.write("copy", content).run("b3tree encode f --outboard tree").exits(0);
    let repair = format!("b3tree repair {hash} f --outboard tree --from copy");
    sandbox.flip("f", 5);
    sandbox.run(&repair).exits(0).says("f: mended 1024 bytes");
    sandbox.flip("f", 5);
    sandbox.run(&format!("{repair} --quiet")).exits(0).says_only("");
    sandbox.run("b3tree update f --outboard tree --range 0:0").exits(0).says("nothing was hashed");
}

#[test]
fn update_trusts_nothing_unless_it_is_given_a_range() {
    let (sandbox, mut content, _) = with_content(50_000);
    sandbox.run("b3tree encode f --outboard tree").exits(0);
    for growth in [0, 5, 5000] {
        content[5] += 1;
        content.resize(content.len() + growth, 7);
        sandbox.write("f", &content).flip("tree", 2000);
        let run = sandbox.run("b3tree update f --outboard tree").exits(0).says_only("");
        run.prints(&format!("{}\n", blake3::hash(&content)));
        assert!(sandbox.read("tree") == bao::encode::outboard(&content).0);
    }
    content.push(7);
    sandbox.write("f", &content).flip("f", 5000);
    let run = sandbox.run("b3tree update f --outboard tree --range 0:0").exits(0);
    run.prints(&format!("{}\n", blake3::hash(&content)));
}

#[test]
fn a_stream_that_fails_at_once_suggests_a_group() {
    let (sandbox, _, hash) = with_content(50_000);
    sandbox.run("b3tree encode f enc --group 4K").exits(0);
    sandbox.run(&format!("b3tree decode {hash} enc")).exits(1).prints("").says("--group");
    sandbox.run(&format!("b3tree decode {hash} enc --group 2K")).exits(1).does_not_say("--group");
}

#[cfg(target_os = "linux")]
#[test]
fn update_refuses_a_file_whose_size_is_understated() {
    let script =
        "b3tree encode /dev/null --outboard tree >/dev/null; b3tree update /proc/version --outboard tree";
    Sandbox::new().shell(script).exits(1).prints("").says("past its size");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn damage_in_the_middle_of_a_disk_is_not_blamed_on_its_length() {
    let script = "truncate -s 1M img; hash=$(b3tree encode img --outboard tree); echo x 1<>img; device img
        b3tree verify $hash $D --outboard tree";
    Sandbox::new().shell_as_root(script).exits(1).prints("0:1024\n").does_not_say("length");
}

#[test]
fn repair_takes_its_tree_from_a_pipe_as_from_a_file() {
    let (sandbox, content, hash) = with_content(500_000);
    let mut tree = bao::encode::outboard(&content).0;
    let repair = format!("b3tree repair {hash} f --outboard - --from copy");
    sandbox.write("copy", &content).write("f", "").pipe(&tree, &repair).exits(0);
    assert!(sandbox.read("f") == content);
    // With the start of the tree damaged, the rest still serves.
    tree[200] ^= 1;
    sandbox.flip("f", 499_999);
    sandbox.pipe(&tree, &repair).exits(1).says("tree is damaged");
    assert!(sandbox.read("f") == content);
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_tree_is_not_spooled_whatever_length_it_claims() {
    let (sandbox, content, hash) = with_content(50_000);
    let tree = bao::encode::outboard(&content).0;
    let inflated = [&(1u64 << 60).to_le_bytes(), &tree[8..]].concat();
    sandbox.write("copy", content).write("tree", tree).write("inflated", inflated);
    for (stream, reason) in [
        ("cat /dev/zero", "does not match"),
        ("yes", "does not match"),
        ("cat tree /dev/zero", "after its end"),
        ("cat inflated /dev/zero", "cannot be checked"),
    ] {
        let script = format!("ulimit -f 100; b3tree repair {hash} f --outboard <({stream}) --from copy");
        sandbox.shell(&script).exits(1).says(reason);
    }
}
