//! Stepping over packets, so that only those that matter are parsed.

use std::ops::Range;

use pgp::packet::{Packet, PacketHeader, PacketParser};
use pgp::types::{PacketLength, Tag};

/// Whether the file is packets, and not text.
pub fn is_binary(file: &[u8]) -> bool {
    // Text may start with a high byte too, but has nothing as low as a packet's version after it.
    matches!(file, [0x80..0xfe, rest @ ..] if rest.iter().take(6).any(|&byte| byte < b'\t'))
}

/// The tag and the place of each packet, up to the first whose length cannot be right.
pub fn frames(packets: &[u8]) -> impl Iterator<Item = (Tag, Range<usize>)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let mut rest = &packets[start..];
        let header = PacketHeader::try_from_reader(&mut rest).ok()?;
        // Only data packets may come in parts.
        let PacketLength::Fixed(len) = header.packet_length() else { return None };
        let end = packets.len() - rest.get(len as usize..)?.len();
        Some((header.tag(), std::mem::replace(&mut start, end)..end))
    })
}

pub fn parse(packet: &[u8]) -> Option<Packet> {
    PacketParser::new(packet).next()?.ok()
}
