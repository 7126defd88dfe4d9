//! A detour through memory that spares sixteen lanes most of their shuffles.
//!
//! A register needs 16 bytes from each of four lanes. Joining them in the register takes the vector
//! units, which set the speed. Copying them side by side takes only the load and store units, which
//! are idle. The copies must be made a block ahead, as a load waits long for four fresh stores.
//! On a Skylake the gain turns to a loss of up to 15% while another guest is busy on the same core.

/// One block of 32-bit words for each lane, as four rows of four registers of four pieces.
#[derive(Default)]
#[repr(align(64))]
pub struct Stage(pub(super) [[[[u8; 16]; 4]; 4]; 4]);

impl Stage {
    const LANES: usize = 16;

    /// Call this first. Otherwise the optimiser sees through the detour, and takes it out.
    #[inline(always)]
    pub fn keep(&mut self, lanes: usize) {
        if lanes == Self::LANES {
            core::hint::black_box(self);
        }
    }

    /// Does nothing for rows that do not [load from a stage](super::Rows::load_staged).
    #[inline(always)]
    pub fn put(&mut self, lanes: usize, lane: usize, block: &[u8]) {
        if lanes == Self::LANES {
            for (row, piece) in self.0.iter_mut().zip(block.as_chunks().0) {
                row[lane % 4][lane / 4] = *piece;
            }
        }
    }
}
