//! The system calls behind a live host.

use super::bytes::Source;
use super::{Defect, Node};
use foldhash::HashSet;
use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// The most entries that are read from one directory.
const MAX_ENTRIES: usize = 1_000_000;

pub(super) fn node(path: &Path) -> Node {
    let metadata = fs::symlink_metadata(path);
    #[cfg(windows)]
    if metadata.is_ok()
        && let Some(stored) =
            super::windows::stored_name(path).filter(|stored| path.file_name() != Some(stored))
    {
        return Node::Link(stored.into());
    }
    match metadata {
        Ok(metadata) if metadata.is_dir() => Node::Dir,
        Ok(metadata) if metadata.is_file() => {
            Node::File { size: metadata.len(), executable: executable(&metadata) }
        }
        Ok(metadata) if metadata.is_symlink() => fs::read_link(path).map_or(Node::Missing, Node::Link),
        Ok(_) => Node::Special,
        Err(error) if defect(&error) == Defect::Missing => Node::Missing,
        Err(_) => Node::Denied,
    }
}

#[cfg(unix)]
pub(super) fn executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(not(unix))]
pub(super) fn executable(_: &fs::Metadata) -> bool {
    true
}

#[cfg(unix)]
pub(super) fn belongs_to_another_user(path: &Path) -> bool {
    const ROOT: libc::uid_t = 0;
    // SAFETY: it has no preconditions, and cannot fail.
    let user = unsafe { libc::geteuid() };
    let mut entries = [fs::symlink_metadata(path), fs::metadata(path)].into_iter().flatten();
    entries.any(|metadata| ![user, ROOT].contains(&std::os::unix::fs::MetadataExt::uid(&metadata)))
}

/// Windows keeps users apart by the permissions of their profiles.
#[cfg(not(unix))]
pub(super) fn belongs_to_another_user(_: &Path) -> bool {
    false
}

fn defect(error: &io::Error) -> Defect {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    let missing = matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput);
    if missing { Defect::Missing } else { Defect::Unreadable }
}

pub(super) fn names(dir: &Path) -> Result<HashSet<OsString>, Defect> {
    let mut names = Vec::new();
    for (count, entry) in fs::read_dir(dir).map_err(|error| defect(&error))?.enumerate() {
        if count == MAX_ENTRIES {
            return Err(Defect::TooLarge);
        }
        names.push(entry.map_err(|error| defect(&error))?.file_name());
    }
    Ok(names.into_iter().collect())
}

pub(super) fn open(path: &Path) -> Result<File, Defect> {
    // The file may have become a FIFO since it was examined.
    super::files::without_waiting().open(path).map_err(|error| defect(&error))
}

/// A file that serves small neighbouring reads from one system call.
pub(super) struct OpenFile {
    file: File,
    window: RefCell<Window>,
}

struct Window {
    start: u64,
    len: usize,
    bytes: [u8; WINDOW],
}

const WINDOW: usize = 4096;

impl OpenFile {
    pub fn open(path: &Path) -> Result<Self, Defect> {
        Ok(Self { file: open(path)?, window: RefCell::new(Window { start: 0, len: 0, bytes: [0; WINDOW] }) })
    }

    fn read_directly(&self, offset: u64, buffer: &mut [u8]) -> usize {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(&self.file, buffer, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(&self.file, buffer, offset);
        read.unwrap_or(0)
    }
}

impl Source for OpenFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> usize {
        if buffer.len() > WINDOW {
            return self.read_directly(offset, buffer);
        }
        let Window { start, len, bytes } = &mut *self.window.borrow_mut();
        if offset < *start || offset + buffer.len() as u64 > *start + *len as u64 {
            // Start a little early: an ELF file keeps its section names just before their table.
            *start = offset.saturating_sub((WINDOW - buffer.len()).min(512) as u64);
            *len = self.read_directly(*start, bytes);
        }
        (&bytes[..*len]).read_at(offset - *start, buffer)
    }
}
