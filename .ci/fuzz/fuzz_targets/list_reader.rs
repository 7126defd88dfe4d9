//! Any bytes read without a panic, alike in any pieces, and to entries that survive being written.
#![no_main]

use b3sum::Algorithm;
use b3sum::sumlist::{Format, Item, Reader, Syntax};

const SYNTAXES: [Syntax; 5] =
    [Syntax::Lines, Syntax::Zero, Syntax::Gnu(Algorithm::Blake2b), Syntax::Names, Syntax::ZeroNames];

/// What a list's name can say of it.
const NAMES: [fn(&mut Reader); 4] = [
    |_| {},
    Reader::expect_sfv,
    |reader| reader.expect_sidecar(None),
    |reader| reader.expect_sidecar(Some(b"a")),
];

fn read(syntax: Syntax, name: fn(&mut Reader), list: &[u8], piece_len: usize) -> Vec<(u64, Item)> {
    let (mut reader, mut items) = (Reader::new(syntax), Vec::new());
    name(&mut reader);
    for piece in list.chunks(piece_len) {
        reader.feed(piece);
        items.extend(std::iter::from_fn(|| reader.next_item()));
    }
    reader.finish();
    items.extend(std::iter::from_fn(|| reader.next_item()));
    items
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [syntax, piece_len, list @ ..] = data else { return };
    let name = NAMES[usize::from(*syntax) / SYNTAXES.len() % NAMES.len()];
    let syntax = SYNTAXES[usize::from(*syntax) % SYNTAXES.len()];
    let whole = read(syntax, name, list, usize::MAX);
    assert_eq!(whole, read(syntax, name, list, usize::from(*piece_len) + 1));

    for (_, item) in whole {
        let Item::Entry(entry) = item else { continue };
        assert!(!entry.digest.is_empty() && !entry.name.contains(&0));
        if !entry.name.is_empty() {
            let mut line = Vec::new();
            Format::default().write_line(Algorithm::Blake3, &entry.digest, &entry.name, &mut line);
            let again = read(Syntax::Lines, NAMES[0], &line, usize::MAX);
            assert!(
                matches!(&again[..], [(1, Item::Entry(again))] if (&again.name, &again.digest) == (&entry.name, &entry.digest))
            );
        }
    }
});
