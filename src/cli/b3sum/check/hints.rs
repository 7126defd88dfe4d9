//! Advice after a failed list, where the cause is plain. Each kind is given once in a run.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crate::catalog::signature_files::{detached_signature, signatures_of};
use crate::catalog::spelling::plainest;
use crate::catalog::{Claim, ListName, Malformed};
use crate::check::{Fault, List, Policy, Uncheckable, Verdict};
use crate::cli::b3sum::dialect::for_shell;
use crate::cli::b3sum::notes;
use crate::cli::b3sum::printer::text_of;
use crate::cli::b3sum::settings::Settings;
use crate::function::{Algorithm, Recipe};
use crate::storage::Input;
use crate::sumlist::{Encoding, Problem};
use crate::sys::{self, FileId, Folder, Kind};

/// Looking for a missing file elsewhere takes time, so only the first few are looked for.
const MOST_SOUGHT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    OtherAlgorithm,
    NoList,
    NulEnds,
    BesideList,
    OtherFolder,
    WebPage,
    Renamed,
    OtherCase,
    NotUtf8,
    ListsItself,
    Outside,
    Stdin,
    ExecuteBits,
    NotDownloaded,
}

pub struct Hints<'a> {
    settings: &'a Settings,
    policy: &'a Policy,
    recipe: Recipe,
    list_folder: &'a Folder,
    seen: Seen,
    given: Vec<Cause>,
}

/// The symptoms of one list.
#[derive(Default)]
struct Seen {
    list_id: Option<FileId>,
    /// The first file whose digest failed, or was too short, and may be of another algorithm.
    suspect: Option<(PathBuf, Vec<u8>)>,
    has_nul: bool,
    has_no_form: bool,
    lists_itself: bool,
    leads_outside: bool,
    missing: Vec<Claim>,
    failed_folder: Option<Claim>,
}

impl Seen {
    fn suspect(&mut self, name: &[u8], digest: &[u8]) {
        if self.suspect.is_none() && !digest.is_empty() {
            self.suspect = sys::path_from_bytes(name.into())
                .filter(|path| path.is_file())
                .map(|path| (path, digest.into()));
        }
    }
}

impl<'a> Hints<'a> {
    pub fn new(settings: &'a Settings, policy: &'a Policy, list_folder: &'a Folder, recipe: Recipe) -> Self {
        Self { settings, policy, recipe, list_folder, seen: Seen::default(), given: Vec::new() }
    }

    pub fn start(&mut self, list: &List) {
        self.seen = Seen { list_id: list.id, ..Seen::default() };
    }

    pub fn observe(&mut self, verdict: &Verdict) {
        let seen = &mut self.seen;
        match verdict {
            Verdict::Differs(claim, hashed) => {
                seen.lists_itself |= seen.list_id.is_some() && hashed.stat.id == seen.list_id;
                if claim.is_of_folder() {
                    seen.failed_folder.get_or_insert_with(|| claim.clone());
                } else if !claim.is_tagged() {
                    seen.suspect(claim.name(), claim.digest());
                }
            }
            Verdict::Malformed(_, Malformed::Unfit { name, digest, .. }) => seen.suspect(name, digest),
            Verdict::Uncheckable(_, Uncheckable::Outside) => seen.leads_outside = true,
            Verdict::Missing(claim, _) | Verdict::Ignored(claim) if seen.missing.len() < MOST_SOUGHT => {
                seen.missing.push(claim.clone());
            }
            Verdict::Malformed(_, Malformed::Unparsed(problem, _))
            | Verdict::Fault(Fault::Broken(_, problem)) => {
                seen.has_nul |= *problem == Problem::Nul;
                seen.has_no_form |= matches!(problem, Problem::Form | Problem::LongLine | Problem::Utf16);
            }
            _ => {}
        }
    }

    pub fn on_reading_stdin(&mut self) -> Option<String> {
        let hint = || "the list names -, so this waits for that file on stdin; Ctrl-D ends it".into();
        (sys::stdin().is_terminal() && self.is_first(Cause::Stdin)).then(hint)
    }

    /// The signatures of a list that was named, if no keys were given to check them.
    pub fn on_unchecked_signatures(&self, list: &List) -> Vec<String> {
        let list = list
            .input
            .as_path()
            .filter(|_| self.settings.signers.is_empty() && !self.settings.recursive && list.id.is_some());
        let signatures = list.into_iter().flat_map(|list| signatures_of(self.list_folder, list));
        signatures.map(|(path, _)| notes::on_unchecked_signature(self.settings, &path)).collect()
    }

    pub fn advice(&mut self, list: &List) -> Vec<String> {
        let mut found = Vec::from_iter(self.about_the_lines(list));
        if self.seen.lists_itself {
            let hint = "the list names itself, and no list can hold its own digest: remove that line";
            found.push((Cause::ListsItself, hint.into()));
        }
        if self.seen.leads_outside {
            let hint = "to check a copy, give the original's folder to --strip-prefix";
            found.push((Cause::Outside, hint.into()));
        }
        if let Some(claim) =
            self.seen.failed_folder.as_ref().filter(|_| !self.given.contains(&Cause::ExecuteBits))
        {
            found.extend(
                notes::on_execute_bits(self.settings, &self.recipe, claim)
                    .map(|hint| (Cause::ExecuteBits, hint)),
            );
        }
        // Files that may be missing are worth a hint only if there was nothing else.
        if list.tally.missing != 0 || list.tally.verified() == 0 {
            found.extend(self.seen.missing.iter().find_map(|claim| self.about_missing(claim, list)));
        }
        let is_published =
            ListName::algorithm_of(list.input.name()).is_some_and(|algorithm| algorithm != Algorithm::Blake3);
        if found.is_empty()
            && is_published
            && list.tally.missing != 0
            && list.tally.ok != 0
            && list.tally.differ + list.tally.unreadable == 0
        {
            let hint =
                "the files that are here match; if you did not download the others, add --ignore-missing";
            found.push((Cause::NotDownloaded, hint.into()));
        }
        found.into_iter().filter(|&(cause, _)| self.is_first(cause)).map(|(_, hint)| hint).collect()
    }

    fn is_first(&mut self, cause: Cause) -> bool {
        let is_first = !self.given.contains(&cause);
        if is_first {
            self.given.push(cause);
        }
        is_first
    }

    fn about_the_lines(&mut self, list: &List) -> Option<(Cause, String)> {
        let (shown, is_empty) = (quoted(list.input.name()), list.input != Input::Stdin && list.entries == 0);
        if list.tally.verified() == 0
            && !self.given.contains(&Cause::OtherAlgorithm)
            && let Some((file, digest)) = &self.seen.suspect
            && let Some((algorithm, flags)) =
                notes::other_algorithm(self.settings, &self.recipe, file, digest)
        {
            Some((Cause::OtherAlgorithm, format!("{shown} holds {algorithm} digests: use {flags}")))
        } else if is_empty && detached_signature(self.list_folder, list.input.name()).is_some() {
            let hint = format!(
                "{shown} is a signature, and no list; name the download, as in --verify FILE --signed-by KEYS"
            );
            Some((Cause::NoList, hint))
        } else if is_empty
            && let Some(hint) = notes::on_web_page(self.settings, self.list_folder, list.input.name())
        {
            Some((Cause::WebPage, hint))
        } else if is_empty && self.seen.has_no_form {
            let hint = format!(
                "{shown} is no sum list; if it is the download, use --verify in place of -c, or give its digest to --expect"
            );
            Some((Cause::NoList, hint))
        } else if is_empty && self.seen.has_nul {
            let other = "if it is UTF-32, or UTF-16 without a byte order mark, save it as UTF-8";
            Some((Cause::NulEnds, format!("if the lines of {shown} end in NUL, add -z; {other}")))
        } else {
            None
        }
    }

    fn about_missing(&self, claim: &Claim, list: &List) -> Option<(Cause, String)> {
        let is_file_by_list =
            |path: &Path| self.list_folder.stat(path).is_ok_and(|stat| stat.kind == Kind::File);
        let (name, list_name) = (claim.path(), list.input.name());
        let plainest = sys::path_from_bytes(plainest(claim.name(), claim.is_escaped()))?;

        // Under `-C`, the files beside the list are the originals.
        let is_of_copy = self.settings.directory.is_some();
        if let Some(folder) = list.input.as_path().and_then(Path::parent).filter(|_| !is_of_copy)
            && (is_file_by_list(&folder.join(&name)) || is_file_by_list(&folder.join(&plainest)))
        {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            return Some((
                Cause::BesideList,
                format!("the files are beside the list: use -C {}", quoted(folder)),
            ));
        }
        let ways = [self.way_for_all(&plainest, list), way_for_one(&plainest)];
        if ways.iter().any(Option::is_some) {
            let ways = Vec::from_iter(ways.into_iter().flatten()).join("; ");
            return Some((
                Cause::OtherFolder,
                format!("the list has {} in another folder; {ways}", quoted(plainest.file_name()?.as_ref())),
            ));
        }
        if let Some(file) =
            self.policy.rules.file_of_sidecar(list_name).filter(|file| list.entries == 1 && file.is_file())
        {
            let (file, digest) = (quoted(&file), text_of(claim.digest(), Encoding::Hex));
            let choice = if claim.candidates.is_certain() {
                format!("-a {} ", claim.algorithm().name())
            } else {
                String::new()
            };
            let hint = format!(
                "the list is named after {file}; in place of -c, use {choice}--expect {digest} {file}"
            );
            return Some((Cause::Renamed, hint));
        }
        if let Some(found) = in_any_letter_case(&name) {
            return Some((
                Cause::OtherCase,
                format!("{} exists in another letter case: {}", quoted(&name), quoted(&found)),
            ));
        }
        let hint = || {
            let list = quoted(list_name);
            format!(
                "a missing name is not UTF-8; convert the list, as with: iconv -f WINDOWS-1252 -t UTF-8 {list}"
            )
        };
        name.to_str().is_none().then(|| (Cause::NotUtf8, hint()))
    }

    /// If the files are there without their first folder.
    fn way_for_all(&self, missing: &Path, list: &List) -> Option<String> {
        let mut parts = missing.strip_prefix(".").unwrap_or(missing).iter();
        let (first, stripped) = (parts.next()?, self.policy.rules.prefix.clone().unwrap_or_default());
        let is_there = missing.is_relative() && list.tally.verified() == 0 && parts.as_path().is_file();
        let prefix = sys::path_from_bytes(stripped)?.join(first);
        (is_there && !self.settings.recursive)
            .then(|| format!("to check all the files here, use --strip-prefix {}", quoted(&prefix)))
    }
}

fn way_for_one(missing: &Path) -> Option<String> {
    let last = missing.file_name().map(Path::new).filter(|last| last.is_file())?;
    Some(format!("to check just the one here, use --only {}", quoted(last)))
}

/// A path as it can be pasted into a command.
fn quoted(path: &Path) -> String {
    let name = sys::path_to_bytes(path);
    for_shell(&[if name.starts_with(b"-") { &b"./"[..] } else { b"" }, &name].concat())
}

fn in_any_letter_case(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path {
        if found.join(component).exists() {
            found.push(component);
            continue;
        }
        let wanted = component.to_str()?.to_lowercase();
        let mut names = Path::new(".").join(&found).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        found.push(names.find(|name| name.to_str().is_some_and(|name| name.to_lowercase() == wanted))?);
    }
    (found != path).then_some(found)
}
