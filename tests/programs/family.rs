use b3sum::Algorithm;

use crate::sandbox::{KEY, Sandbox, noise};

#[test]
fn blake2_takes_every_parameter() {
    let (sandbox, content) = (Sandbox::new(), noise(300_001));
    let flags = "--no-names -l 20 --key-file key --salt 0102 --personal 6162 f";
    let b = blake2b_simd::Params::new().hash_length(20).key(KEY).salt(&[1, 2]).personal(b"ab").hash(&content);
    let s = blake2s_simd::Params::new().hash_length(20).key(KEY).salt(&[1, 2]).personal(b"ab").hash(&content);
    sandbox
        .write("f", &content)
        .run(&format!("b3sum -a blake2b {flags}"))
        .exits(0)
        .prints(&format!("{}\n", b.to_hex()));
    sandbox.run(&format!("b3sum -a BLAKE2s {flags}")).exits(0).prints(&format!("{}\n", s.to_hex()));
}

#[test]
fn the_tree_flags_shape_the_tree() {
    let (sandbox, content) = (Sandbox::new(), noise(250));
    let node = |depth, offset, last, input: &[u8]| {
        let mut params = blake2b_simd::Params::new();
        params.fanout(0).max_depth(7).max_leaf_length(100).inner_hash_length(64);
        params.node_depth(depth).node_offset(offset).last_node(last).hash(input)
    };
    let leaves: Vec<u8> = (0..)
        .zip(content.chunks(100))
        .flat_map(|(offset, leaf)| *node(0, offset, offset == 2, leaf).as_array())
        .collect();
    let expected = format!("{}  -\n", node(1, 0, true, &leaves).to_hex());
    sandbox
        .pipe(content, "b3sum -a blake2b --tree --fanout 0 --depth 7 --leaf-size 100")
        .exits(0)
        .prints(&expected);
}

#[test]
fn a_lone_leaf_has_a_root_above_it_only_in_a_tree_of_two_levels() {
    for (fanout, depth, has_root) in [(0, 2, true), (2, 2, true), (0, 255, true), (2, 3, false)] {
        for input in ["", "abc"] {
            let mut params = blake2b_simd::Params::new();
            params.fanout(fanout).max_depth(depth).max_leaf_length(4096).inner_hash_length(64);
            let leaf = params.last_node(true).hash(input.as_bytes());
            let expected = if has_root { params.node_depth(1).hash(leaf.as_bytes()) } else { leaf };
            Sandbox::new()
                .pipe(input, &format!("b3sum -a blake2b --tree --fanout {fanout} --depth {depth}"))
                .exits(0)
                .prints(&format!("{}  -\n", expected.to_hex()));
        }
    }
}

#[test]
fn one_tagged_list_mixes_every_algorithm() {
    let sandbox = Sandbox::new();
    let mut list: String = Algorithm::ALL
        .iter()
        .map(|algorithm| sandbox.run(&format!("b3sum --tag -a {} a", algorithm.name())).text())
        .collect();
    list += &sandbox.run("b3sum --tag -a blake2bp --bits 160 a").text();
    let tags: Vec<_> = list.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(
        tags.join(" "),
        "BLAKE3 BLAKE2b BLAKE2s BLAKE2bp BLAKE2sp BLAKE-224 BLAKE-256 BLAKE-384 BLAKE-512 \
         SHA224 SHA256 SHA384 SHA512 SHA1 MD5 CRC32 BLAKE2bp-160"
    );
    // The six outside the family are passed over.
    sandbox.check(&list, "").exits(0).prints(&"a: OK\n".repeat(10));
    sandbox.write("a", "abd").check(&list, "").exits(1).prints(&"a: FAILED\n".repeat(10));
}

#[test]
fn what_an_algorithm_lacks_is_a_usage_error_that_says_why() {
    let refusals = [
        ("-a blake2b -l 256", "--bits"),
        ("-a blake2s -l 0", "from 1 to 32"),
        ("-a blake2b --derive-key c", "only BLAKE3"),
        ("-a blake2b --seek 1", "only BLAKE3"),
        ("--salt 00", "BLAKE3 has no salt"),
        ("-a blake2s --salt 000102030405060708", "from 0 to 8"),
        ("-a blake256 --salt 00", "16 bytes"),
        ("-a blake256 -l 16", "always 32"),
        ("-a blake512 --key-file key", "no keyed mode"),
        ("-a blake2bp --tree", "tree mode"),
        ("-a blake2b --tree --tag", "no tag"),
        ("-a blake2b --tree --fanout 1", "fanout"),
        ("-a blake2b --depth 3", "--tree"),
    ];
    for (flags, reason) in refusals {
        Sandbox::new().run(&format!("b3sum {flags} a")).exits(2).says(reason);
    }
}
