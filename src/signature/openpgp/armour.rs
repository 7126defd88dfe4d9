//! Packets as text. The crate's reader takes one block, and does not say where in the text it ended.

use data_encoding::BASE64;
use memchr::memmem;

use crate::signature::error::Damage;
use crate::signature::text;

pub const KEYS: &str = "PUBLIC KEY BLOCK";
pub const SIGNATURE: &str = "SIGNATURE";

pub fn begin_line(label: &str) -> String {
    format!("-----BEGIN PGP {label}-----")
}

/// A stretch of a file.
pub enum Part<'a> {
    /// What lies before, between or after the blocks.
    Text(&'a [u8]),
    /// A block's packets.
    Block(Result<Vec<u8>, Damage>),
}

/// Cuts a file at the blocks with this label, up to the first that is damaged. Each part comes with its offset.
pub fn parts<'a>(file: &'a [u8], label: &str) -> Vec<(usize, Part<'a>)> {
    let (begin, mut parts, mut text_start) = (begin_line(label), Vec::new(), 0);
    for start in memmem::find_iter(file, &begin) {
        // It is inside a header of the block before, or shares that block's last dashes.
        let Some(before) = file.get(text_start..start) else { continue };
        // Files that were joined may have left a byte order mark, or no line break, between two blocks.
        let before = before.strip_suffix("\u{feff}".as_bytes()).unwrap_or(before);
        let mut rest = &file[start + begin.len()..];
        let is_whole_line = before.last().is_none_or(|&byte| byte == b'\n')
            && text::take_line(&mut rest).is_none_or(|end| text::trim_end(end).is_empty());
        parts.push((text_start, Part::Text(before)));
        match if is_whole_line { read(rest, label) } else { Err(Damage::Quoted) } {
            Ok((packets, after)) => {
                parts.push((start, Part::Block(Ok(packets))));
                text_start = file.len() - after.len();
            }
            Err(damage) => {
                parts.push((start, Part::Block(Err(damage))));
                return parts;
            }
        }
    }
    parts.push((text_start, Part::Text(&file[text_start..])));
    parts
}

/// Reads a block from after its BEGIN line. Returns its packets, and all that follows its last dash.
pub fn read<'a>(mut rest: &'a [u8], label: &str) -> Result<(Vec<u8>, &'a [u8]), Damage> {
    let next_line = |rest: &mut &'a [u8]| text::take_line(rest).map(text::trim_end).ok_or(Damage::NoEnd);
    loop {
        match next_line(&mut rest)? {
            [] => break,
            line if is_header(line) => {}
            _ => return Err(Damage::NoBlankLine),
        }
    }
    let (mut encoded, mut is_past_checksum) = (Vec::new(), false);
    while !rest.starts_with(b"-") {
        match next_line(&mut rest)? {
            [] => {}
            _ if is_past_checksum => return Err(Damage::NoEnd),
            // RFC 9580 forbids refusing a block for its checksum.
            [b'=', ..] if encoded.len() % 4 == 0 => is_past_checksum = true,
            line => encoded.extend_from_slice(line),
        }
    }
    let after = rest.strip_prefix(format!("-----END PGP {label}-----").as_bytes()).ok_or(Damage::NoEnd)?;
    let packets = BASE64.decode(&encoded).map_err(|_| Damage::Base64)?;
    if packets.is_empty() { Err(Damage::Framing) } else { Ok((packets, after)) }
}

fn is_header(line: &[u8]) -> bool {
    let name_len = line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
    line.first().is_some_and(u8::is_ascii_alphabetic) && matches!(line[name_len..], [b':'] | [b':', b' ', ..])
}
