//! Keeping an outboard that comes as a stream, which may never end.

use std::io::{self, Read, Write};

use constant_time_eq::constant_time_eq_32;

use super::layout::{HEADER_LEN, Kind::Outboard, PARENT_LEN, Subtree};
use super::levels::Context;
use super::options::Options;
use super::source::Cursor;
use crate::hashes::blake3::Hash;

/// No tree is deeper.
const MOST_LEVELS: u64 = 64;

/// Copies as much of `tree` as its length says it has, and one byte to show whether it ends there.
/// A length that the hash does not bear out is believed only up to `content_at_hand`.
pub(crate) fn spool_outboard(
    mut tree: impl Read,
    mut spool: impl Write,
    hash: Hash,
    content_at_hand: u64,
    options: &Options,
) -> io::Result<()> {
    let mut start = Vec::new();
    tree.by_ref().take(HEADER_LEN + MOST_LEVELS * PARENT_LEN).read_to_end(&mut start)?;
    let claimed_len = Cursor::new(&start[..]).content_len()?;
    let mut most = options.group.outboard_len(claimed_len);
    if !has_sound_left_edge(&start, claimed_len, hash, options) {
        most = most.min(options.group.outboard_len(content_at_hand) + MOST_LEVELS * PARENT_LEN);
    }
    io::copy(&mut start.chain(tree).take(most + 1), &mut spool).map(drop)
}

/// A tree starts with the parents from its root down to its first leaf. If they all verify, it is as
/// deep as its length says, so that is less than twice the true one.
fn has_sound_left_edge(start: &[u8], claimed_len: u64, hash: Hash, options: &Options) -> bool {
    let context = Context::new(options, Outboard);
    let (mut node, mut expected) = (Subtree::root(claimed_len), hash.into());
    while let Some([left, _]) = node.children(options.group) {
        let stored =
            start.get(node.offset(Outboard) as usize..).and_then(|rest| rest.as_chunks().0.first_chunk());
        match stored {
            Some(children) if constant_time_eq_32(&context.parent_value(node, children), &expected) => {
                (node, expected) = (left, children[0]);
            }
            _ => return false,
        }
    }
    true
}
