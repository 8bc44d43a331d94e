//! Opening a log, which may be a pipe, without waiting or reading for ever.

use crate::host::snapshot::open_text;
use std::io::{self, Read};
use std::path::Path;

/// About half a minute of reading.
const MAX_SIZE: u64 = 16 << 30;

pub(super) fn open(file: &Path) -> io::Result<Box<dyn Read + '_>> {
    if file != "-" {
        let metadata = file.metadata()?;
        if metadata.len() > MAX_SIZE {
            let limit = format!("it is larger than {} GB; pipe its end in with `tail`", MAX_SIZE >> 30);
            return Err(io::Error::other(limit));
        }
        #[cfg(unix)]
        if let Some(special) = open_special(file, metadata.file_type())? {
            // The scan drops the NULs of UTF-16 itself.
            return Ok(Box::new(special));
        }
    }
    Ok(Box::new(open_text(file)?))
}

/// A FIFO is given a moment to get a writer. A device such as `/dev/zero` never ends.
#[cfg(unix)]
fn open_special(file: &Path, kind: std::fs::FileType) -> io::Result<Option<std::fs::File>> {
    use std::io::IsTerminal;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    const WAIT_MS: libc::c_int = 2000;
    if kind.is_file() || kind.is_dir() {
        return Ok(None);
    }
    let special = std::fs::File::options().read(true).custom_flags(libc::O_NONBLOCK).open(file)?;
    if !kind.is_fifo() && !special.is_terminal() && file.canonicalize()? != Path::new("/dev/null") {
        return Err(io::Error::other("it is a device"));
    }
    let mut readable = libc::pollfd { fd: special.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the descriptor is open, and `readable` is one entry. Reads then wait for a writer that is there.
    unsafe {
        libc::poll(&mut readable, 1, WAIT_MS);
        libc::fcntl(readable.fd, libc::F_SETFL, 0);
    }
    Ok(Some(special))
}
