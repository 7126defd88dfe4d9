//! The published known answers, on every back end. They are not in this repository: set
//! `B3SUM_VECTORS` to a folder that holds `blake3.json`, `blake2.json`, `blake.json` and `bao.json`.

use std::io::{Cursor, Read, Seek, SeekFrom};

use b3sum::bao::{self, Decoder, Kind, Options};
use b3sum::blake3::{self, Hash};
use b3sum::engine::{Function, Recipe};
use b3sum::{Algorithm, Backend};
use serde_json::Value;

fn load(name: &str) -> Value {
    let folder = std::env::var_os("B3SUM_VECTORS").expect("B3SUM_VECTORS is not set");
    serde_json::from_slice(&std::fs::read(std::path::Path::new(&folder).join(name)).unwrap()).unwrap()
}

fn rows(value: &Value) -> &[Value] {
    let rows = value.as_array().unwrap();
    assert!(!rows.is_empty());
    rows
}

fn numbers(value: &Value) -> impl Iterator<Item = usize> {
    value.as_array().unwrap().iter().map(number)
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn bytes(hex: &Value) -> Vec<u8> {
    data_encoding::HEXLOWER.decode(hex.as_str().unwrap().as_bytes()).unwrap()
}

fn pattern(row: &Value) -> Vec<u8> {
    (0..number(&row["input_len"])).map(|i| (i % 251) as u8).collect()
}

/// Alone, and among others in lanes.
fn assert_digest(algorithm: Algorithm, set: impl Fn(&mut Recipe), input: &[u8], expected: &Value) {
    for backend in Backend::available() {
        let (mut recipe, expected) = (Recipe::default(), bytes(expected));
        recipe.backend = Some(backend);
        set(&mut recipe);
        let function = Function::new(algorithm, expected.len() as u64, &recipe).unwrap();
        // Only BLAKE has inputs this long. It has no lanes, and emulators are slow.
        let copies = if input.len() > 1 << 20 { 1 } else { 18 };
        let mut sums = function.hash_many(&vec![input; copies]).into_iter().chain([function.hash(input)]);
        assert!(sums.all(|sum| sum.matches(&expected)), "{algorithm} on {backend:?}, {} bytes", input.len());
    }
}

#[test]
#[ignore = "needs B3SUM_VECTORS"]
fn blake3() {
    let vectors = load("blake3.json");
    let text = |name: &str| vectors[name].as_str().unwrap().to_owned();
    for row in rows(&vectors["cases"]) {
        assert_digest(Algorithm::Blake3, |_| {}, &pattern(row), &row["hash"]);
        assert_digest(
            Algorithm::Blake3,
            |recipe| recipe.key = Some(text("key").into_bytes().into()),
            &pattern(row),
            &row["keyed_hash"],
        );
        assert_digest(
            Algorithm::Blake3,
            |recipe| recipe.context = Some(text("context_string")),
            &pattern(row),
            &row["derive_key"],
        );
    }
}

#[test]
#[ignore = "needs B3SUM_VECTORS"]
fn blake2() {
    for row in rows(&load("blake2.json")) {
        let name = row["hash"].as_str().unwrap();
        if !name.starts_with("blake2x") {
            let key = Some(bytes(&row["key"])).filter(|key| !key.is_empty());
            assert_digest(
                Algorithm::from_name(name).unwrap(),
                |recipe| recipe.key = key.clone().map(Into::into),
                &bytes(&row["in"]),
                &row["out"],
            );
        }
    }
}

#[test]
#[ignore = "needs B3SUM_VECTORS"]
fn blake() {
    for row in rows(&load("blake.json")) {
        let algorithm = Algorithm::from_name(&format!("blake{}", row["bits"])).unwrap();
        let salt_len = if algorithm.default_len() <= 32 { 16 } else { 32 };
        assert_digest(algorithm, |_| {}, &pattern(row), &row["hash"]);
        assert_digest(
            algorithm,
            |recipe| recipe.salt = Some((1..=salt_len).collect()),
            &pattern(row),
            &row["salted"],
        );
    }
}

struct Encoded {
    input: Vec<u8>,
    hash: Hash,
    bytes: Vec<u8>,
}

fn encoded(row: &Value, kind: Kind, options: &Options) -> Encoded {
    let input: Vec<u8> = (1u32..).flat_map(u32::to_le_bytes).take(number(&row["input_len"])).collect();
    let mut output = Cursor::new(Vec::new());
    let hash = bao::encode(&input[..], input.len() as u64, &mut output, kind, options).unwrap();
    assert!(row["bao_hash"].as_str().is_none_or(|expected| hash.to_string() == expected));
    Encoded { input, hash, bytes: output.into_inner() }
}

fn decoded(mut decoder: impl Read) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    decoder.read_to_end(&mut output).ok().map(|_| output)
}

/// `stream` has the stated length and hash and decodes to `content`, but not with any corruption.
fn assert_stream(
    stream: &[u8],
    row: &Value,
    (hash, corruptions): (&str, &str),
    content: &[u8],
    decode: impl Fn(&[u8]) -> Option<Vec<u8>>,
) {
    assert_eq!(
        (stream.len(), &blake3::hash(stream).as_bytes()[..]),
        (number(&row["output_len"]), &bytes(&row[hash])[..])
    );
    assert_eq!(decode(stream).as_deref(), Some(content));
    assert_corruptions_fail(stream, &row[corruptions], decode);
}

fn assert_corruptions_fail(stream: &[u8], offsets: &Value, decode: impl Fn(&[u8]) -> Option<Vec<u8>>) {
    for offset in numbers(offsets) {
        let mut corrupt = stream.to_vec();
        corrupt[offset] ^= 1;
        assert_eq!(decode(&corrupt), None, "byte {offset} of {}", stream.len());
    }
}

#[test]
#[ignore = "needs B3SUM_VECTORS"]
fn bao() {
    let vectors = load("bao.json");
    for backend in Backend::available() {
        let mut options = Options::default();
        options.backend = Some(backend);
        let options = &options;
        for row in rows(&vectors["hash"]) {
            assert_eq!(
                blake3::hash(&encoded(row, Kind::Outboard, options).input).to_string(),
                row["bao_hash"]
            );
        }
        for row in rows(&vectors["encode"]) {
            let Encoded { input, hash, bytes } = encoded(row, Kind::Combined, options);
            assert_stream(&bytes, row, ("encoded_blake3", "corruptions"), &input, |bytes| {
                decoded(Decoder::new(bytes, hash, options))
            });
        }
        for row in rows(&vectors["outboard"]) {
            let Encoded { input, hash, bytes } = encoded(row, Kind::Outboard, options);
            let decode = |input: &[u8], tree: &[u8]| decoded(Decoder::outboard(input, tree, hash, options));
            assert_stream(&bytes, row, ("encoded_blake3", "outboard_corruptions"), &input, |tree| {
                decode(&input, tree)
            });
            assert_corruptions_fail(&input, &row["input_corruptions"], |input| decode(input, &bytes));
        }
        for row in rows(&vectors["seek"]) {
            let (Encoded { input, hash, bytes }, tree) =
                (encoded(row, Kind::Combined, options), encoded(row, Kind::Outboard, options).bytes);
            let mut combined = Decoder::new(Cursor::new(bytes), hash, options);
            let mut outboard = Decoder::outboard(Cursor::new(&input), Cursor::new(tree), hash, options);
            for offset in numbers(&row["seek_offsets"]) {
                combined
                    .seek(SeekFrom::Start(offset as u64))
                    .and(outboard.seek(SeekFrom::Start(offset as u64)))
                    .unwrap();
                let expected = Some(input[offset.min(input.len())..].to_vec());
                assert!(decoded(&mut combined) == expected && decoded(&mut outboard) == expected);
            }
        }
        for row in rows(&vectors["slice"]) {
            let (Encoded { input, hash, bytes }, tree) =
                (encoded(row, Kind::Combined, options), encoded(row, Kind::Outboard, options).bytes);
            for row in rows(&row["slices"]) {
                let (start, end) = (number(&row["start"]), number(&row["start"]) + number(&row["len"]));
                let (range, mut slice, mut from_outboard) =
                    (start as u64..end as u64, Vec::new(), Vec::new());
                bao::slice(Cursor::new(&bytes), range.clone(), &mut slice, options).unwrap();
                bao::slice_outboard(
                    Cursor::new(&input),
                    Cursor::new(&tree),
                    range.clone(),
                    &mut from_outboard,
                    options,
                )
                .unwrap();
                assert_eq!(slice, from_outboard);
                let content = &input[start.min(input.len())..end.min(input.len())];
                assert_stream(&slice, row, ("output_blake3", "corruptions"), content, |slice| {
                    decoded(Decoder::slice(slice, hash, range.clone(), options))
                });
            }
        }
    }
}
