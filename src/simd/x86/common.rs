//! What the three sizes of register do alike, but for the names of their instructions.

/// Those methods of `Register`, for a register that is its bits and a proof of the instruction set.
/// Each pair of intrinsics is for words of 32 bits and of 64.
macro_rules! common_operations {
    (
        class: $class:ident, $bits:ty, $feature:literal;
        splat: $splat32:ident, $splat64:ident;
        add: $add32:ident, $add64:ident;
        xor: $xor:ident;
        zip: $low32:ident, $high32:ident, $low64:ident, $high64:ident;
    ) => {
        #[inline(always)]
        fn splat<W: Word>(isa: I, word: W) -> Self {
            let word: u64 = word.into();
            // SAFETY: `isa` proves the instructions.
            Self(unsafe { if W::BYTES == 4 { $splat32(word as i32) } else { $splat64(word as i64) } }, isa)
        }
        #[inline(always)]
        fn add<W: Word>(self, Self(b, isa): Self) -> Self {
            // SAFETY: `isa` proves the instructions.
            Self(unsafe { if W::BYTES == 4 { $add32(self.0, b) } else { $add64(self.0, b) } }, isa)
        }
        #[inline(always)]
        fn xor(self, Self(b, isa): Self) -> Self {
            // SAFETY: `isa` proves the instruction.
            Self(unsafe { $xor(self.0, b) }, isa)
        }
        #[inline(always)]
        fn zip<W: Word>(self, Self(b, isa): Self) -> [Self; 2] {
            // SAFETY: `isa` proves the instructions.
            unsafe {
                match W::BYTES {
                    4 => [Self($low32(self.0, b), isa), Self($high32(self.0, b), isa)],
                    _ => [Self($low64(self.0, b), isa), Self($high64(self.0, b), isa)],
                }
            }
        }
        #[inline(always)]
        fn opaque(self) -> Self {
            // The register class may only be named where the feature is enabled.
            #[target_feature(enable = $feature)]
            #[inline]
            fn opaque(mut x: $bits) -> $bits {
                // SAFETY: the assembly is only a comment.
                unsafe { std::arch::asm!("/* {} */", inout($class) x, options(pure, nomem, nostack, preserves_flags)) };
                x
            }
            // SAFETY: `self.1` proves the instructions.
            unsafe { Self(opaque(self.0), self.1) }
        }
    };
}

/// `Register::rotate_right` for the two sizes that AVX-512 is not needed for.
macro_rules! rotation {
    (
        rotate: $rotate32:ident, $rotate64:ident;
        shuffle: $shuffle_words:ident, $shuffle_bytes:ident;
        shift: $or:ident, $right32:ident, $left32:ident, $right64:ident, $left64:ident;
    ) => {
        #[inline(always)]
        fn rotate_right<W: Word>(self, bits: u32) -> Self {
            let (Self(x, isa), counts) = (self, Self::splat(self.1, W::truncate(bits.into())).0);
            // SAFETY: `isa` proves the instructions, the native rotations where `ROTATES`.
            let rotated = unsafe {
                let right = _mm_cvtsi32_si128(bits as i32);
                let left = _mm_cvtsi32_si128(8 * W::BYTES as i32 - bits as i32);
                match (W::BYTES, bits) {
                    (4, _) if I::ROTATES => $rotate32(x, counts),
                    (_, _) if I::ROTATES => $rotate64(x, counts),
                    (_, 32) => $shuffle_words::<0b10_11_00_01>(x),
                    // Seeing the mask, the optimiser would make two shuffles of one.
                    (_, 8 | 16 | 24) => $shuffle_bytes(
                        x,
                        Self::load(isa, |p| &hidden(rotation_shuffle::<W>(bits))[16 * p..]).0,
                    ),
                    (4, _) => $or($right32(x, right), $left32(x, left)),
                    (_, _) => $or($right64(x, right), $left64(x, left)),
                }
            };
            Self(rotated, isa)
        }
    };
}
pub(super) use {common_operations, rotation};
