//! Files and folders that only their owner can open.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Options that create a private file, if there is none, and open it for writing.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.create(true).write(true).truncate(false).mode(0o600);
    options
}

/// Creates the folder if need be, and makes it and all that it holds private.
pub fn private_dir(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    restrict(dir, 0o700)?;
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() { private_dir(&entry.path()) } else { restrict(&entry.path(), 0o600) }?;
    }
    Ok(())
}

fn restrict(path: &Path, mode: u32) -> io::Result<()> {
    match fs::set_permissions(path, Permissions::from_mode(mode)) {
        // It is another user's, such as a volume that a container may write to through its group.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        result => result,
    }
}

/// Puts a folder's new, renamed and deleted entries on disk.
pub(super) fn sync_dir(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}
