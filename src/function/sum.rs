//! A result of any length.

use std::fmt;
use std::sync::OnceLock;

use constant_time_eq::constant_time_eq;

use crate::digest::Digest;
use crate::hashes::blake3::OutputReader;

/// The digest of one input, by any algorithm. It is compared in constant time, and shown as hex.
///
/// One of over 64 bytes is computed as it is read, so it takes no memory until all of it is asked
/// for at once. To go through gigabytes of output, use [`Self::read_at`].
#[derive(Clone)]
pub struct Sum(Kind);

#[derive(Clone)]
enum Kind {
    Short { bytes: [u8; Digest::MAX_LEN], len: usize },
    Long(Box<Long>),
}

#[derive(Clone)]
struct Long {
    output: OutputReader,
    len: u64,
    bytes: OnceLock<Vec<u8>>,
}

impl Sum {
    pub(super) fn whole(digest: Digest) -> Self {
        Self::of_bytes(digest.as_bytes())
    }

    pub(super) fn of_bytes(digest: &[u8]) -> Self {
        Self::short(digest.len(), |bytes| bytes.copy_from_slice(digest))
    }

    pub(super) fn cut(output: &mut OutputReader, seek: u64, len: u64) -> Self {
        output.set_position(seek);
        if len <= Digest::MAX_LEN as u64 {
            return Self::short(len as usize, |bytes| output.fill(bytes));
        }
        Self(Kind::Long(Box::new(Long { output: output.clone(), len, bytes: OnceLock::new() })))
    }

    fn short(len: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        let mut bytes = [0; Digest::MAX_LEN];
        fill(&mut bytes[..len]);
        Self(Kind::Short { bytes, len })
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        match &self.0 {
            Kind::Short { len, .. } => *len as u64,
            Kind::Long(long) => long.len,
        }
    }

    /// Copies as much of the digest from `offset` on as fits in `out`, and returns that part of `out`.
    pub fn read_at<'o>(&self, offset: u64, out: &'o mut [u8]) -> &'o [u8] {
        let offset = offset.min(self.size());
        let len = (self.size() - offset).min(out.len() as u64) as usize;
        let out = &mut out[..len];
        match &self.0 {
            Kind::Short { bytes, .. } => out.copy_from_slice(&bytes[offset as usize..][..len]),
            Kind::Long(long) => {
                let mut output = long.output.clone();
                output.set_position(output.position().saturating_add(offset));
                output.fill(out);
            }
        }
        out
    }

    /// The digest's bytes. Comparing these is not constant-time.
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Kind::Short { bytes, len } => &bytes[..*len],
            Kind::Long(long) => long.bytes.get_or_init(|| self.to_vec()),
        }
    }

    /// The digest in lower-case hexadecimal.
    pub fn to_hex(&self) -> String {
        const_hex::encode(self.as_bytes())
    }

    /// All the bytes, of a digest that is known to fit in memory.
    pub(crate) fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size() as usize];
        self.read_at(0, &mut bytes);
        bytes
    }

    /// Compares with a digest in constant time. An empty digest matches nothing.
    pub fn matches(&self, expected: &[u8]) -> bool {
        let mut own = [0; Digest::MAX_LEN];
        let offsets = (0..).step_by(own.len());
        let same = offsets
            .zip(expected.chunks(own.len()))
            .fold(true, |same, (offset, part)| same & constant_time_eq(self.read_at(offset, &mut own), part));
        same && !expected.is_empty() && expected.len() as u64 == self.size()
    }
}

digest_traits!(Sum);

impl fmt::Debug for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Short { .. } => write!(f, "Sum({self})"),
            Kind::Long(_) => f.debug_struct("Sum").field("size", &self.size()).finish_non_exhaustive(),
        }
    }
}
