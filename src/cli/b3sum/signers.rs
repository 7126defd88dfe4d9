//! `--signed-by` and `--signature`: reading the files that they name.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::settings::Settings;
use crate::catalog::signature_files::read_at_most;
use crate::check::signed::TrustedKeys;
use crate::signature::{Keys, LONGEST_KEYS, LONGEST_SIGNATURE, detached_kind};
use crate::storage::{Input, Opener, Role};
use crate::sys::Folder;

pub struct Signers {
    keys: Keys,
    signature: Option<(PathBuf, Vec<u8>)>,
}

impl Signers {
    /// `None` if lists need not be signed. Call it before `-C` is applied.
    pub fn read(settings: &Settings, opener: &Opener) -> Result<Option<Self>> {
        let (shown, mut keys) = (|file| settings.dialect.quote_list(file), Keys::default());
        for file in &settings.signers {
            let bytes = read(opener, file, LONGEST_KEYS, "file of public keys");
            let add = |bytes: Vec<u8>| {
                let is_signature = detached_kind(&bytes).is_some();
                keys.add(bytes).map_err(|error| {
                    if is_signature {
                        anyhow!("it is a signature; --signed-by takes the maker's public key")
                    } else {
                        error.into()
                    }
                })
            };
            bytes.and_then(add).with_context(|| shown(file))?;
        }
        let read_signature = |file| {
            let bytes = read(opener, file, LONGEST_SIGNATURE, "signature").with_context(|| shown(file))?;
            anyhow::Ok((file.name().into(), bytes))
        };
        let signature = settings.signature.as_ref().map(read_signature).transpose()?;
        Ok((!settings.signers.is_empty()).then_some(Self { keys, signature }))
    }

    pub fn trusted(&self) -> TrustedKeys<'_> {
        TrustedKeys::new(&self.keys, self.signature.as_ref())
    }
}

fn read(opener: &Opener, file: &Input, limit: u64, what: &str) -> Result<Vec<u8>> {
    let source = opener.claim(&Folder::default(), file, Role::Key)?;
    ensure!(
        source.likely_len().is_none_or(|len| len <= limit),
        "it is over {} MiB, so it is no {what}",
        limit >> 20
    );
    Ok(read_at_most(source, limit)?)
}
