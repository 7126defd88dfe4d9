//! However a tree is edited, only true content comes out, and success means all that was asked for.
#![no_main]

use std::io::{Cursor, Read, sink};

use b3sum::bao::{self, Decoder, Group, Kind, Options};

fn number(bytes: [u8; 2]) -> usize {
    u16::from_le_bytes(bytes).into()
}

/// Each four bytes of `edits` are an operation, a place and a value.
fn edited(mut stream: Vec<u8>, edits: &[u8]) -> Vec<u8> {
    for &[operation, low, high, value] in edits.as_chunks().0 {
        let at = number([low, high]) % (stream.len() + 1);
        match operation % 4 {
            0 => stream.get_mut(at).into_iter().for_each(|byte| *byte = value),
            1 => stream.get_mut(at % 8).into_iter().for_each(|byte| *byte = value),
            2 => stream.insert(at, value),
            _ => stream.truncate(at),
        }
    }
    stream
}

fn assert_true_to(mut decoder: impl Read, expected: &[u8]) {
    let mut released = Vec::new();
    let succeeded = decoder.read_to_end(&mut released).is_ok();
    assert!(expected.starts_with(&released) && (!succeeded || released == expected));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [mode, l0, l1, s0, s1, c0, c1, edits @ ..] = data else { return };
    let content: Vec<u8> = (0..number([*l0, *l1]) % 40_000).map(|i| (i % 251) as u8).collect();
    let (start, end) = (number([*s0, *s1]), number([*s0, *s1]) + number([*c0, *c1]));
    let (range, in_range) =
        (start as u64..end as u64, &content[start.min(content.len())..end.min(content.len())]);
    let mut options = Options::default();
    options.group = Group::new(1024 << (mode / 64)).unwrap();
    let kind = if mode % 4 < 2 { Kind::Combined } else { Kind::Outboard };
    let mut tree = Cursor::new(Vec::new());
    let hash = bao::encode(&content[..], content.len() as u64, &mut tree, kind, &options).unwrap();
    let (tree, bad_tree) = (tree.get_ref(), edited(tree.get_ref().clone(), edits));

    match mode % 4 {
        0 => {
            assert_true_to(Decoder::new(&bad_tree[..], hash, &options), &content);
            let mut decoder = Decoder::new(Cursor::new(&bad_tree), hash, &options);
            decoder.set_range(range.clone()).unwrap();
            assert_true_to(decoder, in_range);
            let _ = bao::slice(Cursor::new(&bad_tree), range, sink(), &options);
        }
        1 => {
            let mut slice = Vec::new();
            bao::slice(Cursor::new(tree), range.clone(), &mut slice, &options).unwrap();
            assert_true_to(Decoder::slice(&edited(slice, edits)[..], hash, range, &options), in_range);
        }
        2 => {
            assert_true_to(Decoder::outboard(&content[..], &bad_tree[..], hash, &options), &content);
            let verified = bao::verify(&content[..], &bad_tree[..], hash, &options, |_| {
                Err(std::io::ErrorKind::Other.into())
            });
            assert_eq!(verified.is_ok(), bad_tree == *tree);
            let _ = bao::update(
                Cursor::new(&content),
                Cursor::new(bad_tree),
                &[range],
                || Ok(Cursor::new(Vec::new())),
                &options,
            );
        }
        _ => assert_true_to(
            Decoder::outboard(&edited(content.clone(), edits)[..], &tree[..], hash, &options),
            &content,
        ),
    }
});
