//! The standard traits that every hasher has.

/// Implements `io::Write` through `update`, and a `Debug` that shows no key or state.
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

        impl $(<$parameter: $bound>)? core::fmt::Debug for $hasher $(<$parameter>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($hasher)).finish_non_exhaustive()
            }
        }
    };
}
