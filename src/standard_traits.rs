//! The standard traits that hashers, digests and the holders of keys have.

/// Implements a `Debug` that shows only these fields, and so no key or state.
macro_rules! brief_debug {
    ($type:ident $(<$($parameter:ident $(: $bound:path)?),*>)? $(, $this:ident => $($field:ident: $value:expr),*)?) => {
        impl $(<$($parameter $(: $bound)?),*>)? core::fmt::Debug for $type $(<$($parameter),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                $(let $this = self;)?
                f.debug_struct(stringify!($type)) $($(.field(stringify!($field), &$value))*)? .finish_non_exhaustive()
            }
        }
    };
}

/// Implements that, and `io::Write` through `update`.
macro_rules! hasher_traits {
    ($hasher:ident $(<$parameter:ident: $bound:path>)?) => {
        #[cfg(feature = "std")]
        impl $(<$parameter: $bound>)? std::io::Write for $hasher $(<$parameter>)? {
            fn write(&mut self, input: &[u8]) -> std::io::Result<usize> {
                self.update(input);
                Ok(input.len())
            }

            fn flush(&mut self) -> std::io::Result<()> {
                Ok(())
            }
        }

        brief_debug!($hasher $(<$parameter: $bound>)?);
    };
}

/// Implements `Display` through `to_hex`, and comparisons with digests and bytes through `matches`.
macro_rules! digest_traits {
    ($digest:ident) => {
        impl PartialEq for $digest {
            fn eq(&self, other: &Self) -> bool {
                constant_time_eq::constant_time_eq(self.as_bytes(), other.as_bytes())
            }
        }

        impl Eq for $digest {}

        impl PartialEq<[u8]> for $digest {
            fn eq(&self, other: &[u8]) -> bool {
                self.matches(other)
            }
        }

        impl<const N: usize> PartialEq<[u8; N]> for $digest {
            fn eq(&self, other: &[u8; N]) -> bool {
                self.matches(other)
            }
        }

        impl core::fmt::Display for $digest {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(&self.to_hex())
            }
        }
    };
}
