//! The new file, while it has no name yet, and whether the very bytes in it have the listed digest.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use super::blend::Blend;
use crate::catalog::Claim;
use crate::check::{Unrestored, Verdict};
use crate::engine::{FileHasher, Hashed, OnBytes, Request};
use crate::function::Algorithm;
use crate::storage::{Opener, ReadError, SECTOR_LEN, Source};

/// Among millions of tries, a wrong one could have a shorter digest by chance.
pub const SHORTEST_SOUGHT_DIGEST: usize = 16;

pub struct Draft<'a> {
    pub file: &'a File,
    /// Whether blocks of zeros are left unwritten.
    pub keeps_holes: bool,
    pub claim: &'a Claim,
    /// The claim's own.
    pub request: &'a Request,
    pub hasher: &'a FileHasher,
}

/// The claim, now of the algorithm that matched, and the digest.
pub type Proof = (Claim, Hashed);

impl Draft<'_> {
    /// Makes it the same as a copy. One that cannot be read to its end is no good.
    pub fn fill_from(&self, copy: &mut Source, on_bytes: OnBytes<'_>) -> io::Result<Option<Proof>> {
        let (mut failure, mut is_copied) = (None, false);
        let hashed = self.request.answer(true, |functions| {
            if std::mem::replace(&mut is_copied, true) {
                return self.hasher.hash(self.reopen()?, functions, on_bytes);
            }
            let mut out = self.start_writing();
            let hashed = self.hasher.hash_and_copy(copy, functions, &mut out, on_bytes);
            failure = out.finish().err();
            Ok(hashed?)
        });
        failure.map_or_else(|| Ok(self.proof(hashed)), Err)
    }

    /// Makes it of damaged copies. `aside` is an empty file.
    pub fn blend(
        &self,
        copies: &mut [Source],
        aside: &File,
        on_bytes: OnBytes<'_>,
    ) -> Result<Proof, Unrestored> {
        let mut lens: Vec<_> = copies.iter().map(|copy| copy.stat().len).collect();
        let blend = Blend::of(copies, self.file, self.start_writing(), aside, on_bytes)?;
        let second = self.request.second_try.iter().flat_map(|second| second.functions.functions());
        let mut functions = self.request.functions.functions().iter().chain(second);
        let blake3 = functions.find_map(|function| Some((function, function.blake3_mode()?)));
        let is_short = self.claim.digest().len() < SHORTEST_SOUGHT_DIGEST;
        let mut why = if is_short { Unrestored::ShortDigest } else { Unrestored::NoCombination };
        // No list has the length, so it may be any copy's. Cutting the draft goes only one way.
        lens.sort_unstable();
        lens.dedup();
        for len in lens.into_iter().rev() {
            self.file.set_len(len)?;
            if let Some(proof) = self.verify(on_bytes)? {
                return Ok(proof);
            }
            let Some((function, mode)) = blake3.filter(|_| !is_short) else { continue };
            match blend
                .search(mode, len, |mut output| function.cut(&mut output).matches(self.claim.digest()))?
            {
                Some(true) => return self.verify(on_bytes)?.ok_or(Unrestored::ReadBackWrong),
                Some(false) => {}
                None => why = Unrestored::TooManyStretches,
            }
        }
        // Any list may turn out to be BLAKE3's, but the reason is for what it most likely is.
        if self.claim.algorithm() != Algorithm::Blake3 {
            why = Unrestored::NoMajority(self.claim.algorithm());
        }
        Err(blend.lost.map_or(why, Unrestored::Lost))
    }

    fn start_writing(&self) -> Out<'_> {
        Out { file: self.file, keeps_holes: self.keeps_holes, failure: None }
    }

    fn verify(&self, on_bytes: OnBytes<'_>) -> io::Result<Option<Proof>> {
        Ok(self.proof(Ok(self.hasher.answer(self.request, self.reopen()?, on_bytes)?)))
    }

    fn reopen(&self) -> io::Result<Source> {
        let mut file = self.file.try_clone()?;
        file.rewind()?;
        Opener::default().for_content(Source::new(file)?).map_err(Into::into)
    }

    fn proof(&self, hashed: Result<Hashed, ReadError>) -> Option<Proof> {
        Verdict::of(self.claim.clone(), hashed, None).into_ok()
    }
}

/// Writes the draft from its start, and remembers an error, which is none of the copy's.
struct Out<'a> {
    file: &'a File,
    keeps_holes: bool,
    failure: Option<io::Error>,
}

impl Out<'_> {
    fn finish(mut self) -> io::Result<()> {
        match self.failure {
            Some(error) => Err(error),
            None if self.keeps_holes => self.file.stream_position().and_then(|len| self.file.set_len(len)),
            None => Ok(()),
        }
    }
}

impl Write for Out<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_hole = |block: &[u8]| self.keeps_holes && block.iter().all(|&byte| byte == 0);
        let starts_with_hole = bytes.chunks(SECTOR_LEN).next().is_some_and(is_hole);
        let alike = bytes.chunks(SECTOR_LEN).take_while(|block| is_hole(block) == starts_with_hole);
        let len = alike.map(<[u8]>::len).sum();
        let written = if starts_with_hole {
            self.file.seek(SeekFrom::Current(len as i64)).map(drop)
        } else {
            self.file.write_all(&bytes[..len])
        };
        written.map(|()| len).map_err(|error| {
            let same = io::Error::new(error.kind(), error.to_string());
            self.failure = Some(error);
            same
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
