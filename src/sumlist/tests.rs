use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::function::Algorithm;
use crate::testing::{cases, pieces};

const HEX: &str = "00112233445566778899aabbccddeeff";
const MIB: usize = 1 << 20;
const SIGNED: &str = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n- @  a \n\
    -----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n";
const SYNTAXES: [Syntax; 5] =
    [Syntax::Lines, Syntax::Zero, Syntax::Gnu(Algorithm::Blake2b), Syntax::Names, Syntax::ZeroNames];

fn read_pieces(syntax: Syntax, pieces: &[&[u8]]) -> Vec<(u64, Item)> {
    let (mut reader, mut items) = (Reader::new(syntax), Vec::new());
    for piece in pieces {
        reader.feed(piece);
        items.extend(std::iter::from_fn(|| reader.next_item()));
    }
    reader.finish();
    items.extend(std::iter::from_fn(|| reader.next_item()));
    items
}

/// Reads a list in which `@` stands for a digest, and sums up each item.
fn read(syntax: Syntax, list: &str) -> Vec<String> {
    let summary = |(line, item)| match item {
        Item::Entry(Entry { may_have_mode: false, algorithm, name, .. }) => {
            format!("{line} {} {}", algorithm.map_or("-", Algorithm::name), name.escape_ascii())
        }
        Item::Sidecar(_) => format!("{line} sidecar"),
        Item::Foreign { algorithm, name } => format!("{line} foreign {algorithm} {}", name.escape_ascii()),
        other => format!("{line} {other:?}"),
    };
    read_pieces(syntax, &[list.replace('@', HEX).as_bytes()]).into_iter().map(summary).collect()
}

fn names() -> impl Strategy<Value = Vec<u8>> {
    let awkward = select(vec![
        &b" "[..],
        b"  ",
        b"*",
        b"\\",
        b"\\n",
        b"\n",
        b"\r",
        b"\t",
        b"(",
        b") = ",
        b"#",
        b"-",
        b"\xef\xbb\xbf",
        HEX.as_bytes(),
    ]);
    vec(prop_oneof![awkward.prop_map(<[u8]>::to_vec), vec(1..=255u8, 1..3)], 1..6)
        .prop_map(|parts| parts.concat())
}

/// Lines of every kind and with every ending, in any order and encoding, and perhaps damaged.
fn mixtures() -> impl Strategy<Value = Vec<u8>> {
    let mut lines = vec![SIGNED, SIGNED, "@  a", "BLAKE3 (a) = 00", "SM3 (a) = @", "@", "cafe", "cafe  写😀"];
    lines.extend(["some words", "", "# c", "# \0", "\0", "# SHA512 HASH", "# md5", "\u{feff}@  b"]);
    lines.extend(SIGNED.lines());
    let ends = select(&["\n", "\n", "\n", "\r\n", "\r", "\r\r", "\r\r\n", "\0", ""]);
    let damage = vec((any::<prop::sample::Index>(), select(&[0, 0xd8, 0xdc, 0xff])), 0..2);
    (vec((select(lines), ends), 1..10), any::<bool>(), damage).prop_map(|(lines, utf16, damage)| {
        let text: String = lines.iter().map(|(line, end)| line.replace('@', HEX) + end).collect();
        let mut bytes: Vec<u8> = if utf16 {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            text.into_bytes()
        };
        for (place, byte) in damage {
            bytes.insert(place.index(bytes.len() + 1), byte);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn any_mixture_of_lines_reads_the_same_however_it_is_cut(list in mixtures(), splits in vec(0..90usize, 0..9)) {
        for syntax in SYNTAXES {
            let whole = read_pieces(syntax, &[&list]);
            prop_assert_eq!(&read_pieces(syntax, &pieces(&list, &splits)), &whole, "{:?}", syntax);
            prop_assert_eq!(&read_pieces(syntax, &list.chunks(1).collect::<Vec<_>>()), &whole, "{:?}", syntax);
        }
    }

    #[test]
    fn any_name_and_digest_survives_any_format(
        entries in vec((names(), vec(any::<u8>(), 16..=64)), 1..4),
        layout in select(&[Layout::Plain, Layout::Binary, Layout::Tagged]),
        encoding in select(&[Encoding::Hex, Encoding::Base64]),
        algorithm in select(Algorithm::ALL),
        zero: bool,
        splits in vec(0..90usize, 0..6),
    ) {
        let (format, mut list) = (Format { layout, encoding, zero }, Vec::new());
        for (name, digest) in &entries {
            format.write_line(algorithm, digest, name, &mut list);
        }
        let items = read_pieces(if zero { Syntax::Zero } else { Syntax::Lines }, &pieces(&list, &splits));
        prop_assert_eq!(items.len(), entries.len());
        for ((_, item), (name, digest)) in items.into_iter().zip(entries) {
            let tagged = layout == Layout::Tagged;
            let escaped = !zero && escape(&name) != name;
            let algorithm = tagged.then_some(algorithm);
            let entry = Entry { may_have_mode: false, algorithm, tagged, digest, name, escaped };
            prop_assert_eq!(item, Item::Entry(entry));
        }
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_saved_and_cut(
        names in vec("[a-z写😀][a-z 写😀]{0,5}", 1..5),
        end in select(&["\n", "\r\n", "\r", "\r\r\n"]),
        (final_end, bom, utf16) in (any::<bool>(), any::<bool>(), select(&[None, Some(true), Some(false)])),
        splits in vec(0..70usize, 0..9),
    ) {
        let lines: Vec<String> = names.iter().map(|name| format!("{HEX}  {name}")).collect();
        let start = if bom || utf16.is_some() { "\u{feff}" } else { "" };
        let text = format!("{start}{}{}", lines.join(end), if final_end { end } else { "" });
        let bytes: Vec<u8> = match utf16 {
            None => text.into_bytes(),
            Some(true) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(false) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        let clean = read_pieces(Syntax::Lines, &[lines.join("\n").as_bytes()]);
        prop_assert_eq!(read_pieces(Syntax::Lines, &pieces(&bytes, &splits)), clean);
    }
}

#[test]
fn lines_of_other_tools() {
    let lists = [
        (
            "@ a\n@\ta\n@ *a\n \t@  a\n@   a\n@  *a",
            &["1 - a", "2 - a", "3 - a", "4 - a", "5 -  a", "6 - *a"][..],
        ),
        (
            "BLAKE2B-128(a)= @\nblake2sp (a) = @ \nBLAKE2b128(a)= @",
            &["1 blake2b a", "2 blake2sp a", "3 blake2b a"],
        ),
        (
            "BLAKE384 (a) = @\nBLAKE-256 (a) = @\nBLAKE3-128 (a) = @",
            &["1 blake384 a", "2 blake256 a", "3 blake3 a"],
        ),
        ("@ (a) = 00", &["1 - (a) = 00"]),
        ("; c\n\n  # c\n\u{feff}@  a\n\u{feff}\u{feff}@  b", &["4 - a", "5 - b"]),
        ("@  a\rb\n@  a\r\r@  b\n", &["1 - a\\rb", "2 - a", "4 - b"]),
        (
            "SHA2-256(a)= @\n# sha512 hash\n@  a\n# BLAKE2B HASH\n@  b\n# FILE HASH\n@  c",
            &["1 sha256 a", "3 sha512 a", "5 blake2b b", "7 blake2b c"],
        ),
        ("# c\r@0  b\n", &["2 Malformed(OddDigits)"]),
        ("# c\n@ \n\n", &["2 sidecar"]),
    ];
    for (list, expected) in lists {
        assert_eq!(read(Syntax::Lines, list), expected, "{list:?}");
    }
}

#[test]
fn lines_that_cannot_be_read() {
    let lines = [
        ("some words", Problem::Form),
        ("@0  a", Problem::OddDigits),
        ("@é  a", Problem::Digest),
        ("@0123456789abcdefg123456789abcdef  a", Problem::Digest),
        ("AAAAAAAAAAAAAA==AAAA  a", Problem::Digest),
        ("BLAKE3 (a) = ", Problem::Digest),
        ("BLAKE2b-256 (a) = @", Problem::TagLength),
        ("BLAKE2x (a) = @", Problem::Tag),
        ("BLAKE3- (a) = @", Problem::Tag),
        ("BLAKE3 () = @", Problem::NoName),
        ("@  a\0b", Problem::Nul),
        ("\\@  a\\q", Problem::Escape),
        ("\\@  a\\", Problem::Escape),
        ("@", Problem::NoName),
    ];
    for (line, problem) in lines {
        assert_eq!(
            read(Syntax::Lines, &format!("{line}\n@  a")),
            [format!("1 Malformed({problem:?})"), "2 - a".into()],
            "{line:?}"
        );
    }
}

#[test]
fn lists_that_cannot_be_read() {
    let long = vec![b'a'; (1 << 20) + 3];
    let lists = [
        (&long[..], Problem::LongLine),
        (b"\xff\xfea\0b", Problem::Utf16),
        (b"\xff\xfe\x00\xd8a\0", Problem::Utf16),
    ];
    for (list, problem) in lists {
        assert_eq!(read_pieces(Syntax::Lines, &[list]), [(1, Item::Broken(problem))]);
    }
}

#[test]
fn only_the_signed_body_counts() {
    let unsigned = |line| format!("{line} Malformed(Unsigned)");
    assert_eq!(read(Syntax::Lines, &format!("Here they are\n{SIGNED}Best regards")), ["2 Signed", "5 - a"]);
    assert_eq!(
        read(Syntax::Lines, &format!("@  b\n{SIGNED}@  c")),
        ["1 - b", &unsigned(2), "2 Signed", "5 - a", &unsigned(10)]
    );
    assert_eq!(
        read(Syntax::Lines, &SIGNED.replace("Hash: SHA512", "@  b").replace("AAAA", "@  c")),
        ["1 Signed", &unsigned(2), "4 - a", &unsigned(7)]
    );
    assert_eq!(read(Syntax::Lines, &SIGNED.replace('\n', "\r")), ["1 Signed", "4 - a"]);
    for cut in ["Hash", "- @", "AAAA", "-----END"] {
        let items = read(Syntax::Lines, &SIGNED[..SIGNED.find(cut).unwrap()]);
        assert!(items.last().unwrap().ends_with("Broken(CutOff)"), "{items:?}");
    }
}

#[test]
fn prose_is_dropped_before_a_signed_message_and_reported_in_order_otherwise() {
    let prose = "Our sums:\n@\ncafe  a\n# SHA512 HASH\ncafe  b\n";
    let reported = ["1 Malformed(Form)", "2 Malformed(NoName)", "3 - a", "5 sha512 b"];
    assert_eq!(read(Syntax::Lines, &format!("{prose}{SIGNED}")), ["6 Signed", "9 - a"]);
    assert_eq!(read(Syntax::Lines, prose), reported);
    for (rest, last) in [("BLAKE3 (c) = 00", "6 blake3 c"), (&"x".repeat(MIB + 1), "6 Broken(LongLine)")] {
        assert_eq!(read(Syntax::Lines, &format!("{prose}{rest}")), [&reported[..], &[last]].concat());
    }
    assert_eq!(
        read(Syntax::Lines, &format!("@\n{}", SIGNED.replace("- @  a", "@"))),
        ["2 Signed", "5 sidecar"]
    );
}

#[test]
fn only_so_much_prose_is_held_back() {
    let half = "x".repeat(MIB / 2 - 6);
    for (line, most) in [("cafe  a\n".to_owned(), 4096), (format!("cafe  {half}\n"), 2)] {
        assert_eq!(read(Syntax::Lines, &(line.repeat(most) + SIGNED)).len(), 2);
        let items = read(Syntax::Lines, &(line.repeat(most + 1) + SIGNED));
        assert_eq!(items[most + 1], format!("{} Malformed(Unsigned)", most + 2));
    }
    assert_eq!(read(Syntax::Lines, &("# c\n\n".repeat(5000) + SIGNED)).len(), 2);
    assert_eq!(read(Syntax::Lines, &format!("# SHA{half} HASH\ncafe  a")), ["2 - a"]);
}

#[test]
fn an_entry_is_never_held_back_and_the_chosen_length_makes_one() {
    for (digest, chosen_len, is_entry) in
        [(HEX, None, true), (&HEX[2..], None, false), ("cafe", Some(2), true), ("cafe", Some(3), false)]
    {
        let mut reader = Reader::new(Syntax::Lines).with_chosen_len(chosen_len);
        reader.feed(format!("{digest}  a\n").as_bytes());
        assert_eq!(matches!(reader.next_item(), Some((1, Item::Entry(_)))), is_entry, "{digest}");

        reader.restart();
        reader.feed(format!("{}{digest}  a\n", SIGNED.replace('@', HEX)).as_bytes());
        let last = std::iter::from_fn(|| reader.next_item()).last();
        assert_eq!(last == Some((9, Item::Malformed(Problem::Unsigned))), is_entry, "{digest}");
    }
}

#[test]
fn zeros_hide_no_entry_wherever_they_start() {
    let fails = |items: Vec<(u64, Item)>| {
        items.iter().any(|(_, item)| matches!(item, Item::Malformed(_) | Item::Broken(_)))
    };
    let plain = "# a\n@  a\n\n; b\n@  b\n";
    let signed = format!("Our sums:\n{SIGNED}And more:\n{SIGNED}Regards\n");
    for (syntax, list, len) in [
        (Syntax::Lines, plain, 1),
        (Syntax::Lines, plain, 40),
        (Syntax::Lines, &signed, 1),
        (Syntax::Lines, &signed, 170),
        (Syntax::Zero, &plain.replace('\n', "\0"), 36),
    ] {
        let list = list.replace('@', HEX).into_bytes();
        assert!(!fails(read_pieces(syntax, &[&list])));
        for start in 0..=list.len() - len {
            let mut damaged = list.clone();
            damaged[start..][..len].fill(0);
            assert!(fails(read_pieces(syntax, &[&damaged])), "{}", damaged.escape_ascii());
        }
    }
    assert_eq!(read(Syntax::Gnu(Algorithm::Blake2b), "#\0\n@  a"), ["2 blake2b a"]);
}

/// A byte at a time, this would take hours if each byte made the reader search the line again.
#[test]
fn the_limit_on_a_line_is_the_same_however_it_is_cut() {
    let name = |len: usize| "x".repeat(len - HEX.len() - 2);
    let lists = [
        (format!("@  {}\r\n@  b", name(MIB)), 2),
        (format!("@  {}\r\r\r\n@  b", name(MIB)), 2),
        (format!("@  {0}\r@  {0}\r@  b", name(MIB)), 3),
        (format!("@  a{}@  b", "\r".repeat(2 * MIB)), 2),
        (format!("@  a\r@  {}\n@  b", name(MIB + 1)), 1),
        (format!("@  {}\n@  b", name(MIB + 1)), 0),
    ];
    for (index, (list, entries)) in lists.into_iter().enumerate() {
        let list = list.replace('@', HEX).into_bytes();
        let whole = read_pieces(Syntax::Lines, &[&list]);
        assert_eq!(
            whole.iter().filter(|(_, item)| matches!(item, Item::Entry(_))).count(),
            entries,
            "{index}"
        );
        for syntax in [Syntax::Lines, Syntax::Zero] {
            let bytes: Vec<_> = list.chunks(1).collect();
            assert!(read_pieces(syntax, &bytes) == read_pieces(syntax, &[&list]), "{index}, {syntax:?}");
        }
    }
}

#[test]
fn gnu_reads_one_separator_and_one_tag() {
    let gnu = |list| read(Syntax::Gnu(Algorithm::Blake2b), list);
    assert_eq!(gnu("@ a\n@  a\r\n#c\n\n"), ["1 blake2b a", "2 blake2b  a"]);
    assert_eq!(
        gnu("\u{feff}@  a\n@ a\n; c\n@  a\0"),
        ["1 blake2b a", "2 Malformed(Form)", "3 Malformed(Form)", "4 Malformed(Form)"]
    );
    assert_eq!(
        gnu("BLAKE2b-128(a)=@\nBLAKE2b (a) = @\nblake2b-128 (a) = @"),
        ["1 blake2b a", "2 Malformed(Form)", "3 Malformed(Form)"]
    );
}

#[test]
fn lists_of_names() {
    let names = |syntax, list: &[u8]| -> Vec<Item> {
        read_pieces(syntax, &[list]).into_iter().map(|(_, item)| item).collect()
    };
    let expected = |names: &[&str]| -> Vec<Item> {
        names.iter().map(|name| Item::Name(name.as_bytes().into())).collect()
    };
    assert_eq!(
        names(Syntax::Names, "\u{feff}#a\r\n\n \n b\rc \nd\re\r".as_bytes()),
        expected(&["#a", " b\rc ", "d", "e"])
    );
    assert_eq!(names(Syntax::Names, b"\xff\xfea\0\r\0\n\0"), expected(&["a"]));
    assert_eq!(names(Syntax::Names, b"ab\0cd\0"), [Item::Malformed(Problem::Nul)]);
    assert_eq!(names(Syntax::ZeroNames, b"a\0b\0\0c\r\n"), expected(&["a", "b", "", "c\r\n"]));
}

#[test]
fn the_nearest_header_counts_if_the_line_has_no_tag() {
    let list = "# sha1\n@  a\nSHA2-256(b)= @\n# MD5 HASH\n@  c\nSHA512/256 (d) = @\n# BLAKE2b-256\n@  e\n# rmd160 hash\n@  f";
    let expected =
        ["2 sha1 a", "3 sha256 b", "5 md5 c", "6 foreign SHA512/256 d", "8 - e", "10 foreign RMD160 f"];
    assert_eq!(read(Syntax::Lines, list), expected);
    assert_eq!(read(Syntax::Lines, "SHA1  (a) = @\nabcd0+/z  (a) = 00"), ["1 sha1 a", "2 - (a) = 00"]);
}
