//! Stepping over packets, so that each is parsed only if it matters.

use std::ops::Range;

use pgp::packet::{Packet, PacketHeader, Signature, SignatureType};
use pgp::types::{PacketLength, Tag};

use crate::signature::error::Damage;

/// Whether the file is packets, and not text.
pub fn is_binary(file: &[u8]) -> bool {
    // Text may start with a high byte too, but has nothing as low as a packet's version after it.
    matches!(file, [0x80..0xfe, rest @ ..] if rest.iter().take(6).any(|&byte| byte < b'\t'))
}

/// A packet that has not been parsed.
#[derive(Clone)]
pub struct Frame<'a> {
    header: PacketHeader,
    pub body: &'a [u8],
    /// Where it is, with its header.
    pub range: Range<usize>,
}

impl Frame<'_> {
    pub fn tag(&self) -> Tag {
        self.header.tag()
    }

    /// `None` if the crate cannot parse it, or finds bytes left over.
    pub fn parse(&self) -> Option<Packet> {
        Packet::from_reader(self.header, self.body).ok()
    }

    /// Parses it as a signature of this type, whatever its tag and its type say.
    pub fn parse_as_signature(&self, kind: SignatureType) -> Option<Signature> {
        let mut body = self.body.to_vec();
        *body.get_mut(if self.body.starts_with(&[3]) { 2 } else { 1 })? = kind.into();
        let header = PacketHeader::new_fixed(Tag::Signature, body.len() as u32);
        if let Ok(Packet::Signature(signature)) = Packet::from_reader(header, &body[..]) {
            Some(signature)
        } else {
            None
        }
    }

    /// Parses a packet of version 5, which the crate lacks, where that has the layout of version 4.
    pub fn parse_as_version_4(&self) -> Option<Packet> {
        Packet::from_reader(self.header, &[&[4], self.body.get(1..)?].concat()[..]).ok()
    }
}

/// All the packets. A line break that was added after the last is no damage.
pub fn frames(packets: &[u8]) -> Result<Vec<Frame<'_>>, Damage> {
    let (mut frames, mut rest) = (Vec::new(), packets);
    while !rest.trim_ascii_start().is_empty() {
        let start = packets.len() - rest.len();
        let header = PacketHeader::try_from_reader(&mut rest).map_err(|_| Damage::Framing)?;
        // Only data packets may come in parts.
        let PacketLength::Fixed(len) = header.packet_length() else { return Err(Damage::Framing) };
        let body = rest.split_off(..len as usize).ok_or(Damage::Framing)?;
        frames.push(Frame { header, body, range: start..packets.len() - rest.len() });
    }
    Ok(frames)
}
