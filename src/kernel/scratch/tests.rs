//! Searches the memory that keyed hashing frees. Only an allocator can see it, so this is unsafe.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use ::blake3::hazmat::HasherExt;

use crate::digest::Digest;
use crate::hashes::blake2::{self, B, ParallelHasher, Params, TreeHasher};
use crate::hashes::blake3::{self, Mode};
use crate::kernel::blake2::{Blake2Word, Position};
use crate::kernel::{Backend, Job};
use crate::testing::noise;

const KEY: &[u8; 32] = b"a key that must not stay behind.";

thread_local! {
    /// The start of the secret that this thread is watching for.
    static WATCHED: Cell<Option<[u8; 16]>> = const { Cell::new(None) };
    static FOUND: Cell<bool> = const { Cell::new(false) };
}

struct Watcher;

#[global_allocator]
static ALLOCATOR: Watcher = Watcher;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on. Zeros hide what earlier owners left.
        unsafe { if WATCHED.get().is_some() { System.alloc_zeroed(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(secret) = WATCHED.get() {
            for start in 0..(layout.size() + 1).saturating_sub(secret.len()) {
                // SAFETY: the bytes are in the block. Some are padding, so the read is volatile.
                if unsafe { block.add(start).cast::<[u8; 16]>().read_volatile() } == secret {
                    FOUND.set(true);
                }
            }
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Whether making a value on the heap, and dropping it, frees memory that holds the secret.
fn leaves<T>(secret: &[u8], make: impl FnOnce() -> T) -> bool {
    WATCHED.set(Some(secret[..16].try_into().unwrap()));
    drop(black_box(Box::new(make())));
    WATCHED.set(None);
    FOUND.take()
}

#[test]
fn a_secret_that_is_not_wiped_is_found() {
    assert!(leaves(KEY, || KEY.to_vec()));
}

#[test]
fn blake3_leaves_no_key_and_no_chaining_value() {
    let (mode, input) = (Mode::keyed(KEY), noise(40_000));
    let cv = |len| ::blake3::Hasher::new_keyed(KEY).update(&input[..len]).finalize_non_root();
    for secret in [*KEY, cv(1024), cv(2048)] {
        for len in [3, 1024, 1025, 2048, 2049, 5000] {
            let hasher = || {
                let mut hasher = blake3::Hasher::with_mode(mode.clone());
                hasher.update(&input[..len]);
                hasher
            };
            assert!(!leaves(&secret, hasher), "the hasher, {len} bytes");
            assert!(!leaves(&secret, || hasher().finalize_xof()), "the output, {len} bytes");
            let inputs = [&input[..len], &input[..], &input[..len]].repeat(5);
            assert!(!leaves(&secret, || mode.hash_many(&inputs)), "many inputs, {len} bytes");
        }
    }
}

#[test]
fn key_derivation_leaves_no_material() {
    let output = || blake3::Hasher::with_mode(Mode::derive_key("context")).update(KEY).finalize_xof();
    assert!(!leaves(KEY, output));
}

#[test]
fn blake2_leaves_no_key_and_no_state_that_stands_for_it() {
    let (params, input) = (Params::<B>::new().key(KEY).unwrap(), noise(1000));
    let mut key_block = [0; 128];
    key_block[..32].copy_from_slice(KEY);
    let mut job =
        Job { chain: u64::IV, position: Position::<u64>::start(false), input: &key_block, ends: false };
    job.chain[0] ^= 0x0101_2040;
    job.run(Backend::best());
    for secret in [KEY, Digest::from_words(&job.chain, 64).as_bytes()] {
        for input in [&input[..0], &input[..3], &input] {
            assert!(!leaves(secret, || blake2::Hasher::new(&params).update(input).clone()));
            assert!(!leaves(secret, || ParallelHasher::new(&params).update(input).clone()));
            assert!(!leaves(secret, || params.hash_many(&[input; 9])));
        }
    }
}

#[test]
fn the_blake2_tree_leaves_no_key_and_no_inner_digest() {
    let (params, input) = (Params::<B>::new().key(KEY).unwrap(), noise(40_000));
    let mut leaf = blake2b_simd::Params::new();
    leaf.key(KEY).fanout(2).max_depth(255).max_leaf_length(100).inner_hash_length(64);
    for secret in [KEY, leaf.hash(&input[..100]).as_bytes()] {
        for len in [3, 101, 40_000] {
            let tree = || {
                let mut tree = TreeHasher::new(&params, 2, 255, 100).unwrap();
                black_box(tree.update(&input[..len]).finalize());
                tree
            };
            assert!(!leaves(secret, tree), "{len} bytes");
        }
    }
}
