//! What the processes of this machine are using, as far as Linux's `/proc` shows it.

use foldhash::HashSet;
use std::fs;
use std::path::Path;

#[cfg(unix)]
pub fn node_name() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: the buffer is longer than the length given, so it stays terminated.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    std::ffi::CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(not(unix))]
pub fn node_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// Whether `test` holds for the directory of some process.
fn any(test: impl Fn(&Path) -> bool) -> bool {
    /// A process may start a child and end between the listing and its test, so the listing is repeated.
    const LISTINGS: usize = 3;
    let mut seen = HashSet::default();
    let entries = (0..LISTINGS).flat_map(|_| fs::read_dir("/proc").into_iter().flatten().flatten());
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit))
        .any(|entry| seen.insert(entry.file_name()) && test(&entry.path()))
}

#[cfg(unix)]
pub fn have_open(file: &Path) -> bool {
    let inode = |path: &Path| fs::metadata(path).ok().map(|metadata| super::stamp::inode(&metadata));
    // The name is compared first, because asking about a file on a server that is down would hang.
    let is_it = |descriptor: &Path| {
        fs::read_link(descriptor).is_ok_and(|target| target.file_name() == file.file_name())
            && inode(descriptor) == inode(file)
    };
    any(|process| {
        fs::read_dir(process.join("fd")).into_iter().flatten().flatten().any(|fd| is_it(&fd.path()))
    })
}

/// Whether a program or a library under `dir` is loaded.
pub fn have_loaded_from(dir: &Path) -> bool {
    let Ok(dir) = fs::canonicalize(dir) else { return false };
    let start = [b" ", dir.as_os_str().as_encoded_bytes(), b"/"].concat();
    any(|process| {
        fs::read(process.join("maps")).is_ok_and(|maps| memchr::memmem::find(&maps, &start).is_some())
    })
}
