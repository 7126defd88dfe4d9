//! The output of `gpg --sign` and `gpg --encrypt`, which holds its data. It is recognised, but not read.

use data_encoding::BASE64;
use pgp::packet::PacketHeader;
use pgp::types::Tag;

use super::armour;
use crate::signature::error::Scheme;
use crate::signature::text;

/// The start of the file is enough.
pub fn message_scheme(file: &[u8]) -> Option<Scheme> {
    let Some((_, block)) = text::split_at_line(file, &armour::begin_line("MESSAGE")) else {
        return of_first_packet(file);
    };
    let first_line = text::lines(block).skip_while(|line| !line.is_empty()).nth(1)?;
    of_first_packet(&BASE64.decode(first_line).ok()?)
}

/// The byte after the header is a version or an algorithm, which tells a packet from most other data.
fn of_first_packet(mut packets: &[u8]) -> Option<Scheme> {
    match (PacketHeader::try_from_reader(&mut packets).ok()?.tag(), packets.first()?) {
        (Tag::CompressedData, 0..=3) | (Tag::OnePassSignature, 3 | 6) => Some(Scheme::GpgSigned),
        (Tag::PublicKeyEncryptedSessionKey | Tag::SymKeyEncryptedSessionKey, 3..=6) => {
            Some(Scheme::GpgEncrypted)
        }
        _ => None,
    }
}
