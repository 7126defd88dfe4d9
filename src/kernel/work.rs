//! The kinds of work for which there are two kernels, each of which wins on some cores.

/// Less of one message is over too soon for the clock.
pub const SHORTEST_TIMED_LEN: usize = 256;

/// A compression function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Member {
    Blake3,
    Blake2b,
    Blake2s,
    Blake256,
    Blake512,
    Sha256,
    Sha512,
    Md5,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// In one vector register, or in ordinary ones.
    OneMessage(Member),
    /// This and the rest run in one group of lanes, or in two.
    ManyMessages(Member),
    Chunks,
    Output,
}
