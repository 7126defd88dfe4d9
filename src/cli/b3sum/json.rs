//! The objects that `--json` writes.

use data_encoding::BASE64;
use serde::Serialize;

use crate::check::download::Evidence;
use crate::function::Algorithm;
use crate::signature::Signer;
use crate::sys;

/// A JSON object. Fields that are `None` are left out.
#[derive(Default, Serialize)]
pub struct Record {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub algorithm: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copies: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub combined: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signer: Option<SignerRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<EvidenceRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl Record {
    pub fn about(name: &[u8]) -> Self {
        Self { path: String::from_utf8_lossy(name).into(), path_base64: unless_utf8(name), ..Self::default() }
    }

    pub fn moved_from(self, name: Option<&[u8]>) -> Self {
        let from = name.map(|name| String::from_utf8_lossy(name).into());
        Self { from, from_base64: name.and_then(unless_utf8), ..self }
    }
}

fn unless_utf8(name: &[u8]) -> Option<String> {
    str::from_utf8(name).is_err().then(|| BASE64.encode(name))
}

#[derive(Serialize)]
pub struct EvidenceRecord {
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    algorithm: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signer: Option<SignerRecord>,
    agrees: bool,
}

impl EvidenceRecord {
    pub fn of((piece, agrees): &(Evidence, bool)) -> Self {
        let text = |path| String::from_utf8_lossy(&sys::path_to_bytes(path)).into();
        Self {
            source: text(&piece.source),
            entry: piece.entry.as_deref().map(text),
            algorithm: piece.algorithm.map(Algorithm::name),
            signer: piece.signer.as_ref().map(SignerRecord::of),
            agrees: *agrees,
        }
    }
}

#[derive(Serialize)]
pub struct SignerRecord {
    kind: String,
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
}

impl SignerRecord {
    pub fn of(signer: &Signer) -> Self {
        let (name, comment) = (signer.name().map(Into::into), signer.trusted_comment().map(Into::into));
        Self { kind: signer.kind().into(), id: signer.id().into(), name, comment }
    }
}
