//! Where cudafind keeps what it makes.

use crate::host::Host;
use std::path::PathBuf;

/// The file that marks a finished install, and holds its format.
pub(crate) const INSTALL_MARKER: &str = ".cudafind-install";

fn user_dir(host: &Host, xdg: &str, under_home: &str) -> Option<PathBuf> {
    let base = host
        .path_var(xdg)
        .or_else(|| host.path_var("LOCALAPPDATA"))
        .or_else(|| Some(host.home()?.join(under_home)));
    Some(base?.join("cudafind"))
}

/// The directory of the toolkits that `cudafind install` made.
pub(crate) fn toolkits_dir(host: &Host) -> Option<PathBuf> {
    let data = host.path_var("CUDAFIND_DATA_DIR").or_else(|| user_dir(host, "XDG_DATA_HOME", ".local/share"));
    Some(data?.join("toolkits"))
}
