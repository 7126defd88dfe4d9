//! Unrelated chains side by side, each lane refilled when its chain ends.

use arrayvec::ArrayVec;

use super::backend::Backend;
use super::chain::{Chained, Job, MAX_BLOCK, halves};
use super::work::Work;
use crate::simd::{Rows, Task, Word, prefetch};

/// All lanes stop whenever one job ends, so more than this lose what they gain.
pub(super) const MOST_LANES: usize = 16;
/// How far ahead of each lane input is asked for.
const PREFETCH_BLOCKS: usize = 8;

/// Runs every job to its end. Within a job, blocks start `stride` bytes apart.
///
/// Jobs start in the order given, so lanes stay fullest when the longest come first.
pub fn run_jobs<'j, 'a: 'j, F: Chained + 'j>(
    backend: Backend,
    jobs: impl IntoIterator<Item = &'j mut Job<'a, F>>,
    stride: usize,
) {
    let mut waiting = jobs.into_iter().filter(|job| !job.is_done()).fuse();
    let mut active = ArrayVec::<_, MOST_LANES>::new();
    // Room to pad a last block for each lane.
    let mut spares = ArrayVec::new();
    loop {
        let width = backend.widest(Work::ManyMessages(F::MEMBER)).lanes::<F::Word>().min(MOST_LANES);
        active.extend(waiting.by_ref().take(width.saturating_sub(active.len())));
        match &mut active[..] {
            [] => return,
            [only] => only.run_strided(backend, stride),
            several => advance_together(backend, several, stride, &mut spares),
        }
        active.retain(|job| !job.is_done());
    }
}

/// Advances all the jobs until one of them needs a tweak that does not follow from its last.
fn advance_together<F: Chained>(
    backend: Backend,
    jobs: &mut [&mut Job<'_, F>],
    stride: usize,
    spares: &mut ArrayVec<[u8; MAX_BLOCK], MOST_LANES>,
) {
    while spares.len() < jobs.len() {
        spares.push([0; MAX_BLOCK]);
    }
    let mut blocks = usize::MAX;
    let mut lanes = ArrayVec::<_, MOST_LANES>::new();
    for (job, spare) in jobs.iter().zip(spares) {
        let before_last = job.input.len().div_ceil(stride).saturating_sub(job.ends.into());
        blocks = blocks.min(before_last.min(job.position.steady_blocks()).max(1));
        lanes.push(Lane { chain: halves(job.chain), tweak: job.next_tweak(), input: job.padded(spare) });
    }
    let fills_two_groups = jobs.len() == backend.cpu().group_lanes::<F::Word>()[1];
    let len = if fills_two_groups { jobs.len() * blocks * F::Word::BLOCK } else { 0 };
    backend.run(Work::ManyMessages(F::MEMBER), len, |cpu| {
        for lanes in lanes.chunks_mut(cpu.lanes::<F::Word>()) {
            cpu.run(lanes.len(), Together::<F> { lanes, blocks, stride });
        }
    });
    for (job, lane) in jobs.iter_mut().zip(&lanes) {
        job.chain.copy_from_slice(lane.chain.as_flattened());
        job.skip(blocks, stride);
    }
}

struct Lane<'a, W> {
    chain: [[W; 4]; 2],
    tweak: [W; 4],
    input: &'a [u8],
}

struct Together<'l, 'a, F: Chained> {
    lanes: &'l mut [Lane<'a, F::Word>],
    blocks: usize,
    stride: usize,
}

impl<F: Chained> Task<F::Word> for Together<'_, '_, F> {
    #[inline(always)]
    fn run<R: Rows<Word = F::Word>>(self, isa: R::Isa) {
        assert!(R::LANES <= MOST_LANES, "no more jobs than that come together");
        let Self { lanes, blocks, stride } = self;
        // Spare lanes repeat the last one's work.
        let lane = |index: usize| &lanes[index.min(lanes.len() - 1)];
        let mut chain = [R::gather(isa, |i| lane(i).chain[0]), R::gather(isa, |i| lane(i).chain[1])];
        let mut tweak = R::gather(isa, |i| lane(i).tweak);
        let zero = F::Word::ZERO;
        let step = R::splat(isa, [F::Word::truncate(F::STEP), zero, zero, zero]);

        // With all inputs of one length, one bounds check serves them all.
        let span = (blocks - 1) * stride + F::Word::BLOCK;
        let mut inputs = [&lane(0).input[..span]; MOST_LANES];
        for (index, input) in inputs[..R::LANES].iter_mut().enumerate() {
            *input = &lane(index).input[..span];
        }
        let ahead = if blocks < 16 { 0 } else { PREFETCH_BLOCKS * stride };
        for block in 0..blocks {
            // The hardware does not fetch across pages.
            for input in &inputs[..R::LANES] {
                for line in 0..F::Word::BLOCK / 64 {
                    prefetch(input, block * stride + ahead + 64 * line);
                }
            }
            let block = R::load_block(
                isa,
                #[inline(always)]
                |i| &inputs[i][block * stride..][..F::Word::BLOCK],
            );
            chain = F::compress(isa, chain, &block, tweak);
            tweak = tweak.add(step);
        }

        for (half, rows) in chain.into_iter().enumerate() {
            rows.scatter(|index, words| {
                if let Some(lane) = lanes.get_mut(index) {
                    lane.chain[half] = words;
                }
            });
        }
    }
}
