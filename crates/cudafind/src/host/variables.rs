//! Reading the environment. An empty variable counts as unset.

use super::{Gap, Host, spelling};
use crate::Target;
use crate::text::os_string;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

impl Host {
    /// A variable as the user set it, without what `run` or `env` did to it.
    pub fn var(&self, name: &str) -> Option<&OsStr> {
        let actual = self.actual_var(name);
        match self.unmarked.get(OsStr::new(name)) {
            Some(original) => Some(original.as_os_str()).filter(|value| !is_blank(value)),
            None => actual,
        }
    }

    /// A variable as a program started now would see it.
    pub fn actual_var(&self, name: &str) -> Option<&OsStr> {
        // Windows compares names without regard to case.
        let name = if self.platform.is_windows() { &name.to_ascii_uppercase() } else { name };
        self.note_variable(name);
        self.variables.get(OsStr::new(name)).map(|value| value.as_os_str()).filter(|value| !is_blank(value))
    }

    /// Whether a variable has what `run` or `env` gave it.
    pub fn is_marked(&self, name: &str) -> bool {
        self.actual_var(super::marks::VARIABLE).is_some() && self.unmarked.contains_key(OsStr::new(name))
    }

    pub fn marked_names(&self) -> impl Iterator<Item = &str> {
        self.unmarked.keys().filter_map(|name| name.to_str())
    }

    fn note_variable(&self, name: &str) {
        if self.replay.as_ref().is_some_and(|replay| !replay.has_variable(name)) {
            return self.note_gap(Gap::Variable(name.to_owned()));
        }
        let read = &mut self.record().variables;
        if !read.contains(name) {
            read.insert(name.to_owned());
        }
    }

    pub fn names_starting_with(&self, prefix: &str) -> Vec<&str> {
        self.record().prefixes.insert(prefix.to_owned());
        let mut names: Vec<_> = self
            .variables
            .keys()
            .filter_map(|name| name.to_str())
            .filter(|name| name.starts_with(prefix))
            .collect();
        names.sort_unstable();
        names
    }

    /// The absolute path that a variable holds.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.locate(self.var(name)?)
    }

    /// The directories on a search path, as the user set it.
    pub fn search_path(&self, name: &str) -> Vec<PathBuf> {
        self.directories_in(self.var(name))
    }

    /// The directories on a search path, as a program started now would see it.
    pub fn actual_search_path(&self, name: &str) -> Vec<PathBuf> {
        self.directories_in(self.actual_var(name))
    }

    /// Relative entries are left out: the current directory is never searched.
    fn directories_in(&self, list: Option<&OsStr>) -> Vec<PathBuf> {
        split_list(list.unwrap_or_default()).into_iter().filter_map(|entry| self.locate(entry)).collect()
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.path_var("HOME").or_else(|| self.path_var("USERPROFILE"))
    }
}

/// Windows compares names without regard to case.
pub(super) fn normal_name(platform: Target, name: OsString) -> OsString {
    if platform.is_windows() { name.to_ascii_uppercase() } else { name }
}

fn is_blank(value: &OsStr) -> bool {
    value.as_encoded_bytes().trim_ascii().is_empty()
}

/// The entries of a list of paths, in either system's spelling or CMake's. Windows lets one be in quotes.
pub fn split_list(list: &OsStr) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    let mut rest = list.as_encoded_bytes();
    while !rest.is_empty() {
        let quoted = rest.strip_prefix(b"\"").filter(|inner| spelling::is_windows_path(inner));
        let (part, after) = match quoted {
            Some(inner) => up_to(b'"', inner),
            None => up_to(b';', rest),
        };
        let is_one_path = spelling::is_windows_path(part);
        for entry in part.split(|&byte| byte == b':' && !is_one_path) {
            if !entry.is_empty() {
                entries.push(os_string(entry.to_vec()).into());
            }
        }
        rest = after;
    }
    entries
}

/// What is before the first `end`, and what is after it.
fn up_to(end: u8, bytes: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(end, bytes).map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_split_in_either_spelling() {
        let entries = |list: &str| split_list(list.as_ref());
        assert_eq!(entries("/a::/b;/c"), ["/a", "/b", "/c"].map(PathBuf::from));
        assert_eq!(
            entries(r#"C:\a;"D:\b;c";;\\?\E:\d;"\\host\e""#),
            [r"C:\a", r"D:\b;c", r"\\?\E:\d", r"\\host\e"].map(PathBuf::from)
        );
    }
}
