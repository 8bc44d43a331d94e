//! What selection is asked for.

use crate::catalog::Query;
use crate::lockfile::Lock;
use crate::project::{Key, Pin, Project};
use crate::{Arch, Driver, Spec, Target};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

named_enum! {
    /// What the toolkit is wanted for, which sets the order of the search.
    #[non_exhaustive]
    pub enum Purpose {
        Build = "build",
        Run = "run",
    }
}

/// The Python interpreter that is asking.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    pub prefix: PathBuf,
    pub sites: Vec<PathBuf>,
}

/// Where the value of a setting came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// An option of the command, or an argument of the library.
    Option,
    /// This variable.
    Variable(&'static str),
    /// This file of the project.
    File(PathBuf),
}

/// A request with its values parsed, and with what it left open taken from the variables and the project.
#[derive(Clone)]
pub struct Options {
    pub toolkit: Option<PathBuf>,
    pub cuda: Option<Spec>,
    pub require: Vec<Query>,
    pub python: Option<PathBuf>,
    pub purpose: Purpose,
    pub driver: Option<Driver>,
    pub gpus: Vec<Arch>,
    /// Those of `gpus` whose PTX is wanted too.
    pub ptx: Vec<Arch>,
    pub target: Target,
    /// Whether what is built is to record no library directory.
    pub no_rpath: bool,
    pub caller: Option<Caller>,
    /// The Python environment that the command itself is installed in.
    pub installed_in: Option<PathBuf>,
    pub loaded: Vec<PathBuf>,
    /// `None` where the request reads no project.
    pub project: Option<Project>,
    /// Under `--locked`, the lock whose toolkit is the only one that counts.
    pub lock: Option<Lock>,
    /// Where each of `cuda`, `require` and `gpus` came from, if it has a value.
    pub origins: Vec<(Key, Origin)>,
    /// The variables that would make the same request from any directory.
    pub as_variables: Vec<(&'static str, OsString)>,
}

impl Options {
    /// The project's file, if that is what gave `key` its value.
    pub fn pinned_in(&self, key: Key) -> Option<&Path> {
        self.origins.iter().find_map(|origin| match origin {
            (known, Origin::File(file)) if *known == key => Some(file.as_path()),
            _ => None,
        })
    }

    /// The settings that a project's file could hold.
    pub fn as_pin(&self) -> Pin {
        let Self { cuda, require, gpus, ptx, .. } = self.clone();
        Pin { cuda, require, gpus, ptx }
    }

    /// Takes from the project's file what no option or variable gave.
    pub fn complete_from(&mut self, project: Project) {
        let pin = project.pin.clone().unwrap_or_default();
        let origin = |key| (key, Origin::File(project.file.clone()));
        // A toolkit that is named outranks the file's release as much as another release would.
        if self.cuda.is_none() && self.toolkit.is_none() && pin.cuda.is_some() {
            self.cuda = pin.cuda;
            self.origins.push(origin(Key::Cuda));
        }
        if self.require.is_empty() && !pin.require.is_empty() {
            self.require = pin.require;
            self.origins.push(origin(Key::Require));
        }
        if self.gpus.is_empty() && !pin.gpus.is_empty() {
            (self.gpus, self.ptx) = (pin.gpus, pin.ptx);
            self.origins.push(origin(Key::Gpu));
        }
        self.origins.sort_unstable_by_key(|(key, _)| *key);
        self.project = Some(project);
    }
}
