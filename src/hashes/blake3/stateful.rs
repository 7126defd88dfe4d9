//! The stateful hash object of the BLAKE3 paper.

use zeroize::Zeroizing;

use super::hasher::Hasher;
use super::mode::Mode;

/// A hash with the interface that protocols such as Noise use for their transcripts.
///
/// ```
/// use b3sum::blake3::StatefulHash;
///
/// let mut transcript = StatefulHash::init(b"example protocol v1");
/// transcript.absorb(b"shared secret").ratchet().absorb(b"handshake message");
/// let mut session_keys = [0; 64];
/// transcript.squeeze(&mut session_keys);
/// assert_ne!(session_keys[..32], session_keys[32..]);
/// ```
#[derive(Debug, Clone)]
pub struct StatefulHash(Hasher);

impl StatefulHash {
    /// Starts with a label that sets this use apart from all others.
    pub fn init(label: &[u8]) -> Self {
        Self(Hasher::with_mode(Mode::keyed(Mode::plain().hash(label).as_bytes())))
    }

    /// Adds data. Where one call ends and the next begins is not recorded.
    pub fn absorb(&mut self, data: &[u8]) -> &mut Self {
        self.0.update(data);
        self
    }

    /// Replaces the state with a one-way function of it, so that earlier input cannot be recovered.
    pub fn ratchet(&mut self) -> &mut Self {
        let key = Zeroizing::new(self.0.finalize().into());
        self.0 = Hasher::with_mode(Mode::keyed(&key));
        self
    }

    /// Fills `out`, and ends the object.
    pub fn squeeze(self, out: &mut [u8]) {
        let mut output = self.0.finalize_xof();
        // The first block holds what a ratchet would take as its key.
        output.set_position(64);
        output.fill(out);
    }
}
