//! The three hashes on a Cortex-M4, with no `std` and no heap. It exits 0 under QEMU if they are right.
#![no_std]
#![no_main]

use b3sum::blake2::{B, Params, S};
use b3sum::{blake, blake3};

static ZEROS: [u8; 200_000] = [0; 200_000];

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    assert!(blake3::hash(b"abc").to_hex().starts_with("6437b3ac38465133"));
    assert!(blake3::hash(&ZEROS).to_hex().starts_with("ba0bfeba3deb5409"));
    assert!(Params::<B>::new().hash(b"abc").to_hex().starts_with("ba80a53f981c4d0d"));
    assert!(Params::<S>::new().hash(b"abc").to_hex().starts_with("508c5e8c327c14e2"));
    assert!(
        blake::Hasher::new(blake::Size::Bits256)
            .update(&[0])
            .finalize()
            .to_hex()
            .starts_with("0ce8d4ef4dd7cd8d")
    );
    exit(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    exit(1)
}

fn exit(status: u32) -> ! {
    // SAFETY: the emulator takes this for Linux's `exit`, which does not return.
    unsafe { core::arch::asm!("movs r7, #1", "svc #0", in("r0") status, options(noreturn)) }
}
