//! Packets as text. The crate's reader takes one block, and does not say where in the text it ended.

use crc::{CRC_24_OPENPGP, Crc};
use data_encoding::BASE64;

use crate::signature::text;

static CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_24_OPENPGP);

pub const KEYS: &str = "PUBLIC KEY BLOCK";
pub const SIGNATURE: &str = "SIGNATURE";

pub fn begin_line(label: &str) -> String {
    format!("-----BEGIN PGP {label}-----")
}

/// The packets of each block that has this label and is whole.
pub fn blocks(file: &[u8], label: &str) -> Vec<Vec<u8>> {
    let begin = begin_line(label);
    let block_at = |start: usize| {
        let (before, mut rest) = (&file[..start], &file[start + begin.len()..]);
        // Files that were joined may have left a byte order mark, or no line break, between two blocks.
        let before = before.strip_suffix("\u{feff}".as_bytes()).unwrap_or(before);
        let starts_line = before.is_empty() || before.ends_with(b"\n") || before.ends_with(b"-----");
        if !starts_line || !text::trim_end(text::take_line(&mut rest)?).is_empty() {
            return None;
        }
        read(rest, label).map(|(packets, _)| packets)
    };
    memchr::memmem::find_iter(file, &begin).filter_map(block_at).collect()
}

/// Reads a block from after its BEGIN line. Returns its packets, and all that follows its last dash.
pub fn read<'a>(mut rest: &'a [u8], label: &str) -> Option<(Vec<u8>, &'a [u8])> {
    loop {
        match text::trim_end(text::take_line(&mut rest)?) {
            [] => break,
            line if is_header(line) => {}
            _ => return None,
        }
    }
    let (mut packets, mut pending, mut checksum) = (Vec::new(), Vec::new(), None);
    while !rest.starts_with(b"-") {
        match text::trim_end(text::take_line(&mut rest)?) {
            [] => {}
            _ if checksum.is_some() => return None,
            [b'=', encoded @ ..] if pending.is_empty() => checksum = Some(text::base64::<3>(encoded)?),
            line => {
                pending.extend(line);
                let whole_groups = pending.len() / 4 * 4;
                packets.extend(BASE64.decode(&pending[..whole_groups]).ok()?);
                pending.drain(..whole_groups);
            }
        }
    }
    let after = rest.strip_prefix(format!("-----END PGP {label}-----").as_bytes())?;
    let is_whole = pending.is_empty()
        && checksum.is_none_or(|[a, b, c]| CHECKSUM.checksum(&packets) == u32::from_be_bytes([0, a, b, c]));
    is_whole.then_some((packets, after))
}

fn is_header(line: &[u8]) -> bool {
    let name_len = line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
    line.first().is_some_and(u8::is_ascii_alphabetic) && matches!(line[name_len..], [b':'] | [b':', b' ', ..])
}
