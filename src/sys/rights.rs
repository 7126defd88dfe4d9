//! Giving a new file or folder the owner, mode, ACL and other attributes of another.

use std::fs::{File, Permissions};
use std::io;

/// Whose rights a restored file or folder gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Replaced,
    /// It may be on a disk that keeps no modes, and so lets everyone write.
    Copy,
}

/// As far as we may, and the file system can.
pub fn copy_attributes(from: &File, to: &File) {
    let Ok(metadata) = from.metadata() else { return };
    #[cfg(unix)]
    {
        unix::copy_owner(&metadata, to);
        unix::copy_extended(from, to, true);
    }
    let _ = to.set_permissions(metadata.permissions());
}

/// Gives `to` all but its mode, and returns that. Where something cannot be set, the mode is so narrow
/// that nobody gains by it.
pub fn take_all_but_mode(from: &File, _to: &File, _model: Model) -> io::Result<Permissions> {
    #[cfg(unix)]
    return unix::take_all_but_mode(from, _to, _model);
    #[cfg(windows)]
    return Ok(from.metadata()?.permissions());
}

/// The same, but that the owner may do anything.
pub fn open_to_owner(permissions: &Permissions) -> Permissions {
    let mut open = permissions.clone();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(
        &mut open,
        std::os::unix::fs::PermissionsExt::mode(permissions) | 0o700,
    );
    #[cfg(windows)]
    open.set_readonly(false);
    open
}

#[cfg(unix)]
mod unix {
    use std::fs::Metadata;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::sync::LazyLock;

    use xattr::FileExt;

    use super::{File, Model, Permissions, io};

    /// Linux keeps them as extended attributes.
    const ACLS: [&str; 2] = ["system.posix_acl_access", "system.posix_acl_default"];
    const RUNS_AS_OWNER: u32 = 0o4000;
    const GROUP: u32 = 0o2070;
    const OTHERS: u32 = 0o007;
    const OTHERS_WRITE: u32 = 0o002;

    /// It can only be read by setting it.
    static UMASK: LazyLock<u32> = LazyLock::new(|| {
        let umask = rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
        rustix::process::umask(umask);
        #[allow(clippy::useless_conversion, reason = "it is narrower on some systems")]
        umask.as_raw_mode().into()
    });

    pub fn take_all_but_mode(from: &File, to: &File, model: Model) -> io::Result<Permissions> {
        let metadata = from.metadata()?;
        let (mut mode, (has_owner, has_group)) = (metadata.mode(), copy_owner(&metadata, to));
        if model == Model::Copy && mode & OTHERS_WRITE != 0 {
            mode &= !*UMASK;
        }
        if !has_owner {
            mode &= !RUNS_AS_OWNER;
        }
        // Whoever was in the group, or was named by the ACL, now counts among the others.
        if !copy_extended(from, to, has_group) {
            mode &= !(GROUP | OTHERS);
        } else if !has_group {
            mode &= !(GROUP | OTHERS) | (mode >> 3 & OTHERS);
        }
        Ok(Permissions::from_mode(mode))
    }

    /// Returns whether it now has that owner, and that group.
    pub fn copy_owner(from: &Metadata, to: &File) -> (bool, bool) {
        let compare =
            || to.metadata().map_or((false, false), |own| (own.uid() == from.uid(), own.gid() == from.gid()));
        match compare() {
            (true, true) => return (true, true),
            _ if fchown(to, Some(from.uid()), Some(from.gid())).is_ok() => {}
            _ => _ = fchown(to, None, Some(from.gid())),
        }
        compare()
    }

    /// Returns false if it lacks the other's ACL.
    pub fn copy_extended(from: &File, to: &File, takes_acls: bool) -> bool {
        // It may have inherited them from its folder.
        for name in to.list_xattr().into_iter().flatten().filter(|name| ACLS.iter().any(|acl| name == acl)) {
            let _ = to.remove_xattr(name);
        }
        let mut has_acl = true;
        for name in from.list_xattr().into_iter().flatten() {
            let is_wanted = takes_acls || ACLS.iter().all(|acl| name != *acl);
            let is_set = is_wanted
                && from
                    .get_xattr(&name)
                    .ok()
                    .flatten()
                    .is_some_and(|value| to.set_xattr(&name, &value).is_ok());
            has_acl &= is_set || name != ACLS[0];
        }
        has_acl
    }
}
