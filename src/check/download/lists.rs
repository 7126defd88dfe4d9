//! The files beside a download that may be lists, and reading one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::own_names;
use crate::catalog::signature_files::NamedFile;
use crate::catalog::{Claims, ListFile, Origin, Rules};
use crate::check::signed::TrustedKeys;
use crate::check::trust::{HeldList, NotSigned, Trust};
use crate::function::{Algorithm, Recipe};
use crate::signature::Signer;
use crate::storage::{Input, Opener, ReadError};
use crate::sys::Folder;

pub struct List {
    pub path: PathBuf,
    /// Whether its name says that it is a list.
    pub is_named: bool,
    pub algorithm: Option<Algorithm>,
    /// The name of the file that it is about, if it is a sidecar.
    pub subject: Option<PathBuf>,
}

impl List {
    pub fn at(path: PathBuf) -> Self {
        let name = if let Some(NamedFile::List(name)) = NamedFile::at(&path) { Some(name) } else { None };
        let by_base_name = Rules { has_own_folder: true, ..Rules::default() };
        let named_after = name
            .as_ref()
            .map_or_else(|| by_base_name.file_of_sidecar(&path), |name| name.named_after.clone());
        // The counter in `app.zip (1).sha256` is the list's own.
        let subject = named_after.and_then(|file| {
            if path.with_file_name(&file).exists() { Some(file) } else { own_names(&file).pop() }
        });
        Self { is_named: name.is_some(), algorithm: name.and_then(|name| name.algorithm), subject, path }
    }

    /// A sidecar of `file` is one of the file that was published as `name`.
    pub fn rename_subject(&mut self, file: &Path, name: &Path) {
        if self.subject.as_ref().is_some_and(|subject| own_names(file).contains(subject)) {
            self.subject = Some(name.into());
        }
    }
}

/// It is `Ok(None)` if no keys were given.
pub type Signed = Result<Option<Signer>, Arc<NotSigned>>;

pub struct ListReader<'a> {
    pub rules: &'a Rules,
    pub keys: Option<&'a TrustedKeys<'a>>,
    pub recipe: &'a Recipe,
}

impl ListReader<'_> {
    /// Shows `take` who signed the list, and then its claims.
    pub fn read<T>(&self, list: &List, take: impl FnOnce(Signed, Claims<'_>) -> T) -> Result<T, ReadError> {
        // `-a` speaks only for the lists whose names do not say another algorithm.
        let chosen_algorithm =
            self.rules.chosen_algorithm.filter(|&chosen| list.algorithm.is_none_or(|own| own == chosen));
        let (rules, input) = (Rules { chosen_algorithm, ..self.rules.clone() }, Input::path(&list.path));
        let (source, reader) = (Opener::default().open_regular(&input)?, rules.reader().keeping_malformed());
        let (file, signed) = match self.keys {
            None => (ListFile::new(source, reader), Ok(None)),
            Some(keys) => {
                let HeldList { signer, bytes, .. } = keys.read(&Folder::default(), &input, source, &rules)?;
                (ListFile::held(bytes, reader), signer.map(Some))
            }
        };
        let origin = Origin {
            named: Vec::from_iter(list.algorithm),
            sidecar_of: list.subject.clone(),
            signed_as: signed.iter().flatten().find_map(Signer::file_name).map(Vec::from),
            ..Origin::new(input, None)
        };
        Ok(take(signed, Claims::new(&origin, file, &rules, self.recipe)))
    }
}
