//! Hashing whatever can only be read from front to back.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use super::request::OnBytes;
use crate::sys::{Buffer, fill};
use crate::threads::{Absorb, Threads};

/// Whole subtrees that stay in the second-level cache. Larger reads slow a pipe down.
const BUFFER_LEN: usize = 64 << 10;
/// How much of a stream is timed before deciding whether a second thread would help.
const TRIAL_LEN: u64 = 4 << 20;
/// Large enough to hide the cost of waking a thread.
const HANDOVER_LEN: usize = 1 << 20;

/// Hashes the rest of `reader`, and returns its length. `likely_len` only sizes the buffer.
pub fn hash(
    hashers: &mut impl Absorb,
    mut reader: impl Read + Send,
    likely_len: Option<u64>,
    threads: &Threads,
    on_bytes: OnBytes<'_>,
) -> io::Result<u64> {
    let first_len = likely_len
        .map_or(BUFFER_LEN, |len| (len.min(BUFFER_LEN as u64 - 1) as usize + 1).next_power_of_two());
    let mut buffer = Buffer::new(first_len);
    let (mut total, mut reading, mut hashing) = (0, Duration::ZERO, Duration::ZERO);
    loop {
        let start = Instant::now();
        let len = fill(&mut reader, &mut buffer)?;
        let filled = Instant::now();
        hashers.update(&buffer[..len]);
        total += len as u64;
        on_bytes(len as u64);
        if len < buffer.len() {
            return Ok(total);
        }
        // Where the size lied, grow by doubling, so that reads stay aligned to subtrees.
        buffer.resize(total.min(BUFFER_LEN as u64) as usize);

        (reading, hashing) = (reading + (filled - start), hashing + filled.elapsed());
        if total.is_multiple_of(TRIAL_LEN) {
            if 2 * hashing > reading && threads.count() > 1 {
                return Ok(total + overlapped(hashers, reader, threads, on_bytes)?);
            }
            (reading, hashing) = (Duration::ZERO, Duration::ZERO);
        }
    }
}

/// Hashes one buffer while another thread reads the next.
fn overlapped(
    hashers: &mut impl Absorb,
    mut reader: impl Read + Send,
    threads: &Threads,
    on_bytes: OnBytes<'_>,
) -> io::Result<u64> {
    let (mut ready, mut next) = (Buffer::new(HANDOVER_LEN), Buffer::new(HANDOVER_LEN));
    let (mut total, mut len) = (0, fill(&mut reader, &mut ready)?);
    while len == HANDOVER_LEN {
        len = threads.join(|| hashers.update(&ready), || fill(&mut reader, &mut next)).1?;
        total += HANDOVER_LEN as u64;
        on_bytes(HANDOVER_LEN as u64);
        std::mem::swap(&mut ready, &mut next);
    }
    hashers.update(&ready[..len]);
    on_bytes(len as u64);
    Ok(total + len as u64)
}
