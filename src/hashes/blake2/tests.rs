//! Every back end against the `blake2b_simd` and `blake2s_simd` crates.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::kernel::{Backend, run_jobs};
use crate::simd::Word;
use crate::testing::{cases, lengths, noise, pieces};
use crate::threads::InMemory;

/// The parameters that every mode takes.
#[derive(Debug, Clone)]
struct Common {
    digest_len: usize,
    key: Vec<u8>,
    salt: Vec<u8>,
    personal: Vec<u8>,
}

impl Common {
    fn any<V: Variant>() -> impl Strategy<Value = Self> {
        let bytes = |most| prop_oneof![Just(Vec::new()), vec(any::<u8>(), 0..=most)];
        (1..=V::MAX_LEN, bytes(V::MAX_LEN), bytes(V::MAX_LEN / 4), bytes(V::MAX_LEN / 4))
            .prop_map(|(digest_len, key, salt, personal)| Self { digest_len, key, salt, personal })
    }

    fn on_every_back_end<V: Variant>(&self) -> Vec<Params<V>> {
        let params = Params::new().digest_len(self.digest_len).unwrap();
        let params = params.salt(&self.salt).unwrap().personal(&self.personal).unwrap();
        let params = if self.key.is_empty() { params } else { params.key(&self.key).unwrap() };
        Backend::available().map(|backend| params.clone().with_backend(backend)).collect()
    }
}

macro_rules! against_oracle {
    ($module:ident, $variant:ty, $word:ty, $oracle:ident, $parallel:ident) => {
        mod $module {
            use super::*;

            type V = $variant;

            fn oracle(common: &Common) -> $oracle::Params {
                let mut params = $oracle::Params::new();
                params.hash_length(common.digest_len).key(&common.key).salt(&common.salt).personal(&common.personal);
                params
            }

            /// The tree built node by node. The oracle can leave out the key block, or give more
            /// output than the parameters say, only through its parallel forms; so each node is
            /// [`plain_node`], which the other tests hold to the oracle.
            fn plain_tree(common: &Common, fanout: u8, depth: u8, leaf_len: u32, input: &[u8]) -> Vec<u8> {
                let mut nodes: Vec<Vec<u8>> = match (input.len(), leaf_len) {
                    (0, _) | (_, 0) => vec![input.to_vec()],
                    _ => input.chunks(leaf_len as usize).map(<[u8]>::to_vec).collect(),
                };
                for level in 0.. {
                    let digest = |(offset, node): (usize, &Vec<u8>)| {
                        let last = offset == nodes.len() - 1;
                        let mut params = oracle(common);
                        params.fanout(fanout).max_depth(depth).max_leaf_length(leaf_len).inner_hash_length(V::MAX_LEN);
                        params.node_depth(level).node_offset(offset as u64).last_node(last);
                        let place = Place { fanout, depth, leaf_len, level, offset: offset as u64, last };
                        let full = plain_node::<$word>(common, &place, node);
                        if level == 0 || common.key.is_empty() {
                            assert_eq!(&full[..common.digest_len], params.hash(node).as_bytes());
                        }
                        full
                    };
                    let digests: Vec<Vec<u8>> = nodes.iter().enumerate().map(digest).collect();
                    let needs_parent = level == 0 && (fanout == 0 || depth == 2);
                    if let [root] = &digests[..] && !needs_parent {
                        return root[..common.digest_len].to_vec();
                    }
                    let children = if fanout == 0 || level + 2 == depth { digests.len() } else { fanout.into() };
                    nodes = digests.chunks(children).map(<[_]>::concat).collect();
                }
                unreachable!()
            }

            proptest! {
                #![proptest_config(cases(96))]

                #[test]
                fn every_parameter_in_any_pieces(
                    common in Common::any::<V>(),
                    (fanout, depth, leaf_len, node_depth, last_node) in (any::<u8>(), 1..=255u8, any::<u32>(), any::<u8>(), any::<bool>()),
                    (offset, inner_len) in (any::<u64>(), 0..=V::MAX_LEN),
                    len in lengths(64, 12),
                    splits in vec(lengths(64, 4), 0..5),
                ) {
                    let (input, offset) = (noise(len), offset >> (64 - V::MAX_LEN) / 2);
                    let mut oracle = oracle(&common);
                    oracle.fanout(fanout).max_depth(depth).max_leaf_length(leaf_len).node_offset(offset);
                    let expected = oracle.node_depth(node_depth).inner_hash_length(inner_len).last_node(last_node).hash(&input);
                    for params in common.on_every_back_end::<V>() {
                        let params = params.fanout(fanout).depth(depth)?.leaf_len(leaf_len).node_offset(offset)?;
                        let params = params.node_depth(node_depth).inner_len(inner_len)?.last_node(last_node);
                        let mut hasher = Hasher::new(&params);
                        for piece in pieces(&input, &splits) {
                            hasher.update(piece);
                        }
                        prop_assert_eq!(hasher.finalize(), params.hash(&input));
                        prop_assert_eq!(hasher.finalize().to_string(), expected.to_hex().to_string(), "{:?}", params.backend);
                    }
                }

                #[test]
                fn many_inputs_at_once(common in Common::any::<V>(), lens in vec(lengths(64, 9), 0..40)) {
                    let all = noise(lens.iter().sum());
                    let inputs = pieces(&all, &lens);
                    for params in common.on_every_back_end::<V>() {
                        for (input, digest) in inputs.iter().zip(params.hash_many(&inputs)) {
                            prop_assert_eq!(digest.to_string(), oracle(&common).hash(input).to_hex().to_string(), "{:?}", params.backend);
                        }
                    }
                }

                #[test]
                fn the_parallel_form_in_any_pieces_on_any_threads(threads in 1..9usize, common in Common::any::<V>(), len in lengths(64, 60), splits in vec(lengths(64, 20), 0..6)) {
                    let (common, input) = (Common { salt: Vec::new(), personal: Vec::new(), ..common }, noise(len));
                    let expected = $oracle::$parallel::Params::new().hash_length(common.digest_len).key(&common.key).hash(&input);
                    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                    for params in common.on_every_back_end::<V>() {
                        prop_assert_eq!(ParallelHasher::hash(&params, &input).to_string(), expected.to_hex().to_string());
                        let mut hasher = ParallelHasher::new(&params);
                        for (index, piece) in pieces(&input, &splits).into_iter().enumerate() {
                            if (index + threads) % 2 == 0 {
                                hasher.update(piece);
                            } else {
                                pool.install(|| hasher.update_split(&InMemory(piece))).unwrap();
                            }
                        }
                        prop_assert_eq!(hasher.finalize().to_string(), expected.to_hex().to_string(), "{:?}", params.backend);
                    }
                }

                #[test]
                fn trees_of_any_shape_in_pieces_or_in_forks(
                    common in Common::any::<V>(),
                    fanout in prop_oneof![Just(0u8), 2..6u8, Just(255)],
                    depth in prop_oneof![2..6u8, Just(255)],
                    leaf_len in prop_oneof![0..4u32, 60..70u32, 126..300u32],
                    leaves in prop_oneof![0..20usize, 0..300usize],
                    (short, wanted) in (0..3usize, 1..20_000u64),
                    splits in vec(0..3000usize, 0..4),
                ) {
                    let input = noise((leaves * leaf_len.max(1) as usize).saturating_sub(short));
                    let expected = plain_tree(&common, fanout, depth, leaf_len, &input);
                    for params in common.on_every_back_end::<V>() {
                        let mut whole = TreeHasher::new(&params, fanout, depth, leaf_len)?;
                        let mut forked = whole.clone();
                        for piece in pieces(&input, &splits) {
                            whole.update(piece);
                        }
                        prop_assert_eq!(whole.finalize().as_bytes().to_vec(), expected.clone(), "{:?}", params.backend);

                        let mut offset = 0;
                        while let Some(len) = forked.fork_len(wanted).map(|len| len as usize).filter(|len| offset + len < input.len()) {
                            let mut fork = forked.fork(offset as u64, wanted);
                            fork.update(&input[offset..][..len]).finish_fork();
                            forked.join(&fork);
                            offset += len;
                        }
                        prop_assert_eq!(forked.update(&input[offset..]).finalize(), whole.finalize(), "{:?}", params.backend);
                    }
                }

                /// Lanes cross the carry at different blocks; each must match the plain function.
                #[test]
                fn the_byte_counter_carries(lanes in vec((1..6u128, lengths(64, 16)), 1..20)) {
                    let carry = 1 << <$word>::BITS;
                    let all = noise(1025);
                    for params in Backend::available().map(|backend| Params::<V>::new().with_backend(backend)) {
                        let job = |&(blocks_before, len): &(u128, usize)| {
                            let mut job = params.job(&all[..len]);
                            job.position.count = carry - blocks_before * <$word>::BLOCK as u128;
                            job
                        };
                        let mut jobs: Vec<_> = lanes.iter().map(job).collect();
                        run_jobs(params.backend, &mut jobs, <$word>::BLOCK);
                        for (start, done) in lanes.iter().map(job).zip(jobs) {
                            prop_assert_eq!(done.chain, plain_chain(start.chain, start.position.count, start.input, false), "{:?}", params.backend);
                        }
                    }
                }
            }

            #[test]
            fn parameters_out_of_range_are_errors() {
                let (new, long) = (Params::<V>::new, [1; 65]);
                let refused = [
                    new().digest_len(0),
                    new().digest_len(V::MAX_LEN + 1),
                    new().key(b""),
                    new().key(&long[..=V::MAX_LEN]),
                    new().salt(&long[..=V::MAX_LEN / 4]),
                    new().personal(&long[..=V::MAX_LEN / 4]),
                    new().depth(0),
                    new().inner_len(V::MAX_LEN + 1),
                ];
                assert!(refused.iter().all(Result::is_err));
                assert_eq!(new().node_offset(1 << 48).is_ok(), V::MAX_LEN == 64);
                assert!(TreeHasher::new(&new(), 1, 2, 64).is_err());
                assert!(TreeHasher::new(&new(), 2, 1, 64).is_err());
            }
        }
    };
}

against_oracle!(blake2b, B, u64, blake2b_simd, blake2bp);
against_oracle!(blake2s, S, u32, blake2s_simd, blake2sp);

struct Place {
    fanout: u8,
    depth: u8,
    leaf_len: u32,
    level: u8,
    offset: u64,
    last: bool,
}

/// A node's full-length output, straight from the specification.
fn plain_node<W: crate::kernel::blake2::Blake2Word>(common: &Common, place: &Place, input: &[u8]) -> Vec<u8> {
    let padded = |bytes: &[u8], len: usize| [bytes, &vec![0; len - bytes.len()]].concat();
    let mut head = vec![common.digest_len as u8, common.key.len() as u8, place.fanout, place.depth];
    head.extend(place.leaf_len.to_le_bytes());
    head.extend(&place.offset.to_le_bytes()[..4 + W::BYTES / 2]);
    head.extend([place.level, 8 * W::BYTES as u8]);
    let block = [
        padded(&head, 4 * W::BYTES),
        padded(&common.salt, 2 * W::BYTES),
        padded(&common.personal, 2 * W::BYTES),
    ];
    let block = W::read_all::<8>(&block.concat());
    let keyed = place.level == 0 && !common.key.is_empty();
    let input = if keyed { [&padded(&common.key, W::BLOCK), input].concat() } else { input.to_vec() };
    let chain = plain_chain(std::array::from_fn(|i| W::IV[i] ^ block[i]), 0, &input, place.last);
    crate::digest::Digest::from_words(&chain, 8 * W::BYTES).as_bytes().to_vec()
}

fn plain_chain<W: crate::kernel::blake2::Blake2Word>(
    mut h: [W; 8],
    mut count: u128,
    input: &[u8],
    last_node: bool,
) -> [W; 8] {
    const LANES: [[usize; 4]; 8] = [
        [0, 4, 8, 12],
        [1, 5, 9, 13],
        [2, 6, 10, 14],
        [3, 7, 11, 15],
        [0, 5, 10, 15],
        [1, 6, 11, 12],
        [2, 7, 8, 13],
        [3, 4, 9, 14],
    ];
    let blocks: Vec<&[u8]> = if input.is_empty() { vec![&[]] } else { input.chunks(W::BLOCK).collect() };
    for (index, block) in blocks.iter().enumerate() {
        count += block.len() as u128;
        let m = W::read_all::<16>(&[block, &[0; 128][..]].concat());
        let mut v: Vec<W> = [h, W::IV].concat();
        v[12] = v[12] ^ W::truncate(count);
        v[13] = v[13] ^ W::truncate(count >> (8 * W::BYTES));
        if index == blocks.len() - 1 {
            v[14] = v[14] ^ W::MAX;
            v[15] = v[15] ^ if last_node { W::MAX } else { W::ZERO };
        }
        for order in W::SCHEDULE {
            for (words, [a, b, c, d]) in order.chunks(2).zip(LANES) {
                for (&word, bits) in words.iter().zip(W::ROTATIONS.chunks(2)) {
                    v[a] = v[a].wrapping_add(v[b]).wrapping_add(m[word]);
                    v[d] = (v[d] ^ v[a]).rotate_right(bits[0]);
                    v[c] = v[c].wrapping_add(v[d]);
                    v[b] = (v[b] ^ v[c]).rotate_right(bits[1]);
                }
            }
        }
        h = std::array::from_fn(|i| h[i] ^ v[i] ^ v[i + 8]);
    }
    h
}
