//! `--signed-by` and `--signature`: reading the files that they name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::settings::Settings;
use crate::catalog::signature_files::read_at_most;
use crate::check::signed::TrustedKeys;
use crate::signature::{Keys, LONGEST_KEYS, LONGEST_SIGNATURE, detached_kind, is_pasted_key};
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
            // Anyone who can name a file after the key could otherwise choose what is trusted.
            let pasted = Some(file.name().as_os_str().as_encoded_bytes()).filter(|text| is_pasted_key(text));
            let bytes = pasted.map_or_else(|| read_keys(opener, file), |key| Ok(key.into()));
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

fn read_keys(opener: &Opener, file: &Input) -> Result<Vec<u8>> {
    let name = file.name().to_string_lossy().replace(' ', "");
    let digits = name.strip_prefix("0x").unwrap_or(&name);
    let is_fingerprint =
        [16, 40, 64].contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    if (is_fingerprint || name.starts_with("SHA256:")) && !file.name().exists() {
        bail!(
            "this is a fingerprint, and b3sum fetches no keys; save the public key in a file, as with gpg --export, and give that"
        );
    }
    if file.as_path().is_some_and(Path::is_dir) {
        bail!("this is a folder; give the file of public keys in it, such as GnuPG's pubring.kbx");
    }
    read(opener, file, LONGEST_KEYS, "file of public keys")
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
