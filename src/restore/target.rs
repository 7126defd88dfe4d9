//! Putting a draft in the place of a file, so that nothing is lost.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crate::check::Unrestored;
use crate::storage::output::{Place, Temporary, kept};
use crate::sys::written::sync;
use crate::sys::{Change, Stat};

/// A name that has no room for a suffix is cut to this.
const SHORTENED_CHARS: usize = 30;

/// Gives the draft the place of the file that stood as `old`. Returns the name under which that is kept.
pub fn put_in_place(
    draft: Temporary,
    place: &Place,
    old: Option<&Stat>,
) -> Result<Option<PathBuf>, Unrestored> {
    let Some(old) = old else {
        return match draft.take_free_name(&place.name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Unrestored::Changed),
            named => Ok(named.map(|()| None)?),
        };
    };
    sync(&draft.file)?;
    draft.finish(|_, own| {
        let replaced = replace(own, place, old);
        if replaced.is_err() {
            let _ = own.folder.remove(&own.name);
        }
        Ok(replaced)
    })?
}

fn replace(draft: &Place, place: &Place, old: &Stat) -> Result<Option<PathBuf>, Unrestored> {
    if !place.stat().is_ok_and(|now| now.id == old.id && now.change_since(old) == Change::None) {
        return Err(Unrestored::Changed);
    }
    let (kept, folder) = (free_name(place, old)?, &place.folder);
    // A run that was cut short may have kept it already. With a second name, the file is never missing.
    let is_kept_already = kept.stat().is_ok();
    let has_two_names = is_kept_already || folder.link(&place.name, &kept.name).is_ok();
    if !has_two_names {
        kept.stat().map_or(Ok(()), |_| Err(Unrestored::Changed))?;
        folder.rename(&place.name, &kept.name)?;
    }
    // The new name must reach the disk before the old one is gone from it.
    if let Err(error) = folder.sync().and_then(|()| folder.rename(&draft.name, &place.name)) {
        let _ = match has_two_names {
            true if is_kept_already => Ok(()),
            true => folder.remove(&kept.name),
            false => folder.rename(&kept.name, &place.name),
        };
        return Err(error.into());
    }
    Ok(Some(kept.shown()))
}

/// One that no other file has.
fn free_name(place: &Place, old: &Stat) -> io::Result<Place> {
    let (mut stem, mut number) = (place.clone(), 0);
    loop {
        let kept = stem.with_suffix(&kept::suffix(number));
        match kept.stat() {
            Ok(stat) if stat.id.is_none() || stat.id != old.id => number += 1,
            Err(error)
                if error.kind() == ErrorKind::InvalidFilename
                    && stem.name.as_os_str().len() > 4 * SHORTENED_CHARS =>
            {
                stem.name =
                    String::from_iter(place.name.to_string_lossy().chars().take(SHORTENED_CHARS)).into();
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => return Ok(kept),
        }
    }
}
