//! GnuPG's `pubring.kbx`: a header, and then one record for each certificate, with an index before its packets.

use crate::signature::error::Damage;

const HEADER_LEN: usize = 32;
const CHECKSUM_LEN: usize = 20;

const DELETED: u8 = 0;
const OPENPGP: u8 = 2;
const X509: u8 = 3;

pub fn is_keybox(file: &[u8]) -> bool {
    number(file, 0) == Some(HEADER_LEN) && file.get(8..12) == Some(b"KBXf")
}

/// The packets of all its OpenPGP certificates.
pub fn packets(file: &[u8]) -> Result<Vec<u8>, Damage> {
    let (mut rest, mut packets) = (file.get(HEADER_LEN..).ok_or(Damage::Keybox)?, Vec::new());
    while !rest.is_empty() {
        match take_record(&mut rest).ok_or(Damage::Keybox)? {
            (OPENPGP, certificate) => packets.extend_from_slice(certificate),
            // DER starts with the tag of a sequence.
            (DELETED, _) | (X509, [0x30, ..]) => {}
            _ => return Err(Damage::Keybox),
        }
    }
    Ok(packets)
}

/// Its type and its certificate, which must reach to the checksum at its end.
fn take_record<'a>(rest: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let record = rest.split_off(..number(rest, 0)?)?;
    let (start, len) = (number(record, 8)?, number(record, 12)?);
    let (certificate, checksum) = record.get(start..)?.split_at_checked(len)?;
    (checksum.len() == CHECKSUM_LEN).then_some((record[4], certificate))
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
