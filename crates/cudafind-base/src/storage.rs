//! Where cudafind keeps what it makes. These paths are this machine's own, whatever root is examined.

use crate::finding::{Code, Finding};
use crate::host::Host;
use crate::lists::PushAll;
use crate::text::pasteable;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// The file that marks a finished install, and holds its format.
pub const INSTALL_MARKER: &str = ".cudafind-install";

fn absolute_var(host: &Host, name: &str) -> Option<PathBuf> {
    host.var(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn user_dir(host: &Host, own: &str, xdg: &str, under_home: &str) -> Option<PathBuf> {
    let home = || Some(absolute_var(host, "HOME")?.join(under_home));
    let base = || absolute_var(host, xdg).or_else(|| absolute_var(host, "LOCALAPPDATA")).or_else(home);
    absolute_var(host, own).or_else(|| Some(base()?.join("cudafind")))
}

/// The directory of the toolkits that `cudafind install` made.
pub fn toolkits_dir(host: &Host) -> Option<PathBuf> {
    Some(user_dir(host, "CUDAFIND_DATA_DIR", "XDG_DATA_HOME", ".local/share")?.join("toolkits"))
}

/// The directories that views may be in, best first. The later ones are for when the user's cache will not do.
pub fn cache_dirs(host: &Host) -> Vec<PathBuf> {
    let temporary = absolute_var(host, "TMPDIR").or_else(|| absolute_var(host, "TEMP"));
    let shared = [temporary, cfg!(unix).then(|| "/var/tmp".into()), cfg!(unix).then(|| "/tmp".into())];
    let mut dirs = Vec::new();
    dirs.push_all(user_dir(host, "CUDAFIND_CACHE_DIR", "XDG_CACHE_HOME", ".cache"));
    for dir in shared {
        dirs.push_all(dir.map(|dir| dir.join(format!("cudafind-{}", user_id()))));
    }
    dirs
}

#[cfg(unix)]
fn user_id() -> u32 {
    // Declared here to spare every build script the `libc` crate.
    unsafe extern "C" {
        safe fn geteuid() -> u32;
    }
    geteuid()
}

#[cfg(not(unix))]
fn user_id() -> u32 {
    0
}

/// Fails if `dir` exists and another user could put something in it.
pub fn check_private(dir: &Path) -> io::Result<()> {
    let (entry, target) = (fs::symlink_metadata(dir)?, fs::metadata(dir)?);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if entry.uid() != user_id() && entry.uid() != 0
            || target.uid() != user_id()
            || target.mode() & 0o022 != 0
        {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                format!("another user can write to {}", dir.display()),
            ));
        }
    }
    if entry.is_file() || !target.is_dir() { Err(io::ErrorKind::NotADirectory.into()) } else { Ok(()) }
}

/// Makes `dir` and its parent for this user alone, or checks that they are.
pub fn make_private(dir: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    for dir in dir.parent().into_iter().chain([dir]) {
        match check_private(dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                builder.recursive(true).create(dir).and_then(|()| check_private(dir))?
            }
            checked => checked?,
        }
    }
    Ok(())
}

/// Takes the lock that lets one process at a time change what is in `dir`.
pub fn lock(dir: &Path) -> io::Result<fs::File> {
    let file = fs::File::options().create(true).append(true).open(dir.join(".lock"))?;
    // Some network file systems have no locks. Every change is still a rename.
    let _ = file.lock();
    Ok(file)
}

pub fn unusable(dir: &Path, error: &io::Error) -> Finding {
    let finding =
        Finding::warning(Code::DamagedFile, format!("cannot use {}: {error}", dir.display())).about(dir);
    let is_shared = error.to_string().starts_with("another user");
    finding.fix(if is_shared {
        format!("chmod -R go-w {}", pasteable(dir))
    } else {
        "set CUDAFIND_CACHE_DIR to a directory with room".to_owned()
    })
}
