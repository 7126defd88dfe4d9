//! Input from a reader, and output as one.

use std::io;

use super::hasher::Hasher;
use super::output::OutputReader;

impl Hasher {
    /// Adds all that is left in `reader`. After an error, the hasher has had what came before it.
    ///
    /// ```
    /// # use b3sum::blake3::{self, Hasher};
    /// let file = std::fs::File::open("Cargo.toml")?;
    /// assert_eq!(Hasher::new().update_reader(file)?.finalize(), blake3::hash_file("Cargo.toml")?);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn update_reader(&mut self, reader: impl io::Read) -> io::Result<&mut Self> {
        io::copy(&mut io::BufReader::with_capacity(64 << 10, reader), self)?;
        Ok(self)
    }
}

impl io::Read for OutputReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = (u64::MAX - self.position()).min(out.len() as u64) as usize;
        self.fill(&mut out[..len]);
        Ok(len)
    }
}

impl io::Seek for OutputReader {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let position = match to {
            io::SeekFrom::Start(position) => Some(position),
            io::SeekFrom::Current(distance) => self.position().checked_add_signed(distance),
            io::SeekFrom::End(distance) => u64::MAX.checked_add_signed(distance),
        };
        let position =
            position.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "seek outside the output"))?;
        self.set_position(position);
        Ok(position)
    }
}
