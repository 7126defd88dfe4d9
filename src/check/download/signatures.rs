//! Finding the signatures of a download itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::{FileSignature, IfUnfitting, Leads, Obstacle};
use crate::catalog::signature_files::{Siblings, detached_signature, read_signature, signature_paths};
use crate::catalog::{Flaw, ListName, spelling};
use crate::check::omission::Omission;
use crate::check::signed::TrustedKeys;
use crate::check::trust::is_by_others;
use crate::signature::{self, Refusal};
use crate::sys::Folder;

/// Each one that is tried costs a pass of its hash over the download.
const MOST_SIGNATURES: usize = 16;

/// Those that have its name, or the one that it was published under, plus `.sig` or the like.
pub fn add_usual(keys: Option<&TrustedKeys<'_>>, leads: &mut Leads) {
    add_named_after(&leads.file.clone(), keys, leads, IfUnfitting::Differs);
    let published = leads.file.with_file_name(leads.names[0].file_name().unwrap_or_default());
    if published != leads.file {
        // An earlier download may have left its signature under that name.
        let may_be_of_another = leads.has_own_signature() || published.exists();
        add_named_after(
            &published,
            keys,
            leads,
            if may_be_of_another { IfUnfitting::Nothing } else { IfUnfitting::Differs },
        );
    }
}

fn add_named_after(
    file: &Path,
    keys: Option<&TrustedKeys<'_>>,
    leads: &mut Leads,
    if_unfitting: IfUnfitting,
) {
    for path in signature_paths(file) {
        match (read_signature(&Folder::default(), &path), keys) {
            // One that is a signed list has been read as that.
            (Ok(Some(bytes)), Some(keys)) if !signature::is_envelope(&bytes) => {
                add(keys, leads, path, bytes, if_unfitting)
            }
            (Ok(Some(bytes)), None) if signature::detached_kind(&bytes).is_some() => {
                leads.unchecked_signatures.push(path)
            }
            (Err(error), Some(_)) => {
                leads.obstacles.push((path, Obstacle::Flawed(Arc::new(Flaw::Unreadable(error)))))
            }
            _ => {}
        }
    }
}

/// Under a longer name, a file counts if it is a good signature, and is otherwise nothing.
pub fn add_longer(keys: Option<&TrustedKeys<'_>>, leads: &mut Leads, siblings: &Siblings) {
    for path in siblings.longer_names(&leads.file) {
        match (read_signature(&Folder::default(), &path), keys) {
            (Ok(Some(bytes)), Some(keys)) if leads.signatures.len() < MOST_SIGNATURES => {
                add(keys, leads, path, bytes, IfUnfitting::Nothing)
            }
            (Ok(Some(bytes)), None) if signature::detached_kind(&bytes).is_some() => {
                leads.unchecked_signatures.push(path)
            }
            _ => {}
        }
    }
}

/// A signature that was given by name, and is of no list, must be the download's.
pub fn add_given(keys: &TrustedKeys<'_>, leads: &mut Leads) {
    let Some((path, bytes)) = keys.unused_given() else { return };
    if leads
        .signatures
        .iter()
        .any(|known| known.bytes == *bytes && known.if_unfitting == IfUnfitting::Differs)
    {
        return;
    }
    let signed = path.with_extension("");
    let may_be_of_list =
        ListName::of(&signed).is_some() || !leads.omitted.is_empty() || !leads.entries.is_empty();
    // Some publishers sign the archive before it is compressed.
    let may_be_of_another =
        signed != *path && signed.exists() || signed.file_name() == leads.file.file_stem();
    let is_own = spelling::is_published_as(&leads.file, &signed) || !may_be_of_list && !may_be_of_another;
    leads.signatures.retain(|known| known.bytes != *bytes);
    match keys.keys.verifier(bytes) {
        Ok(_) => {
            let if_unfitting = if is_own { IfUnfitting::Differs } else { IfUnfitting::Obstacle };
            leads.signatures.push(FileSignature { source: path.clone(), bytes: bytes.clone(), if_unfitting });
        }
        Err(why) => leads.obstacles.push((path.clone(), Obstacle::Signature(Arc::new(why)))),
    }
}

fn add(
    keys: &TrustedKeys<'_>,
    leads: &mut Leads,
    source: PathBuf,
    bytes: Vec<u8>,
    if_unfitting: IfUnfitting,
) {
    match keys.keys.verifier(&bytes) {
        Ok(_) => leads.signatures.push(FileSignature { source, bytes, if_unfitting }),
        Err(Refusal::Malformed | Refusal::SignatureTooLong) if if_unfitting == IfUnfitting::Nothing => {}
        Err(why) if is_by_others(&why) || if_unfitting == IfUnfitting::Nothing => {
            leads.omit(Omission::NotSigned, &source, Obstacle::Signature(Arc::new(why)));
        }
        Err(why) => leads.obstacles.push((source, Obstacle::Signature(Arc::new(why)))),
    }
}

/// The detached signatures that may be a list's.
pub fn beside(list: &Path, siblings: &Siblings) -> impl Iterator<Item = PathBuf> {
    let all = signature_paths(list).into_iter().chain(siblings.longer_names(list));
    all.filter(|path| detached_signature(&Folder::default(), path).is_some())
}
