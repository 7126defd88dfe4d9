//! The new file, while it has no name yet, and whether the very bytes in it have the listed digest.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use super::blend::Blend;

use crate::catalog::Claim;
use crate::check::{Unrestored, Verdict};
use crate::engine::{FileHasher, Hashed, OnBytes, Request};
use crate::function::Algorithm;
use crate::storage::{Opener, ReadError, Source};

pub struct Draft<'a> {
    pub file: &'a File,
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
            let mut out =
                Out { file: self.file, keeps_holes: copy.stat().stored_len < copy.stat().len, failure: None };
            let hashed = self.hasher.hash_and_copy(copy, functions, &mut out, on_bytes);
            failure = out.finish().err();
            Ok(hashed?)
        });
        failure.map_or_else(|| Ok(self.proof(hashed)), Err)
    }

    /// Makes it of damaged copies, which come with their lengths. `aside` is an empty file.
    pub fn blend(
        &self,
        copies: &[(&File, u64)],
        aside: &File,
        on_bytes: OnBytes<'_>,
    ) -> Result<Proof, Unrestored> {
        let blend = Blend::of(copies, self.file, aside, on_bytes)?;
        let second = self.request.second_try.iter().flat_map(|second| second.functions.functions());
        let mut functions = self.request.functions.functions().iter().chain(second);
        let blake3 = functions.find_map(|function| Some((function, function.blake3_mode()?)));
        let mut why = Unrestored::NoCombination;
        // No list has the length, so it may be any copy's. Cutting the draft goes only one way.
        let mut lens: Vec<_> = copies.iter().map(|copy| copy.1).collect();
        lens.sort_unstable();
        lens.dedup();
        for len in lens.into_iter().rev() {
            self.file.set_len(len)?;
            if let Some(proof) = self.verify(on_bytes)? {
                return Ok(proof);
            }
            let Some((function, mode)) = blake3 else { continue };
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
        let written = if self.keeps_holes && bytes.iter().all(|&byte| byte == 0) {
            self.file.seek(SeekFrom::Current(bytes.len() as i64)).map(drop)
        } else {
            self.file.write_all(bytes)
        };
        written.map(|()| bytes.len()).map_err(|error| self.failure.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
