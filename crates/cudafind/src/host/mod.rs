//! The only way that discovery touches a machine: this one, a sysroot on it, or a recorded one.
//!
//! The host remembers all that it reads. That one record saves repeated reads, and gives Cargo's
//! rerun lines and snapshots.
#![allow(clippy::disallowed_methods, reason = "this is where the machine is read")]

mod bytes;
mod disk;
pub mod files;
mod format_1;
#[cfg(feature = "serde")]
pub mod input;
#[cfg(feature = "serde")]
mod literals;
pub mod marks;
mod mounted;
mod paths;
mod probe;
mod replay;
#[cfg(feature = "serde")]
pub mod snapshot;
mod spelling;
mod unrecorded;
mod variables;
#[cfg(windows)]
mod windows;

pub use bytes::{Bytes, Source};
pub use mounted::Volume;
pub use paths::{Filter, Node};
pub use probe::{Defect, Fact, Probe};
pub use replay::{Caller, Gap, STAND_IN};
pub use variables::split_list;

use crate::Target;
use foldhash::{HashMap, HashSet};
use replay::Replay;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

pub type Variables = HashMap<OsString, OsString>;

/// The names in a directory that passed a filter, sorted.
pub type Listing = Arc<[OsString]>;

#[derive(Clone)]
pub struct Host {
    pub platform: Target,
    /// A sysroot that holds every path examined.
    root: Option<PathBuf>,
    variables: Variables,
    /// The values that variables had before `run` or `env` changed them. Empty stands for unset.
    unmarked: Variables,
    /// The snapshot that answers in place of the disk.
    replay: Option<Arc<Replay>>,
    /// See [`Host::tolerating_gaps`].
    tolerated: Arc<BTreeSet<Gap>>,
    began: SystemTime,
    mounts: mounted::Mounts,
    record: Arc<Mutex<Record>>,
}

/// Keyed by `OsString`, because hashing a `Path` parses it.
#[derive(Default)]
pub struct Record {
    pub variables: HashSet<String>,
    /// The beginnings by which variables were looked for.
    pub prefixes: HashSet<String>,
    current_dir: Option<PathBuf>,
    pub nodes: HashMap<OsString, Node>,
    pub listings: HashMap<(OsString, &'static str), Result<Listing, Defect>>,
    pub facts: HashMap<(OsString, String), Result<Arc<dyn Fact>, Defect>>,
    resolved: HashMap<OsString, paths::Resolved>,
    /// All names in each directory that was listed. They spare listing it again, and asking for one that is not there.
    names: HashMap<OsString, Arc<HashSet<OsString>>>,
    /// Shared, because they are consulted for each finding and seldom grow.
    gaps: Arc<BTreeSet<Gap>>,
    /// Those of them that are not tolerated.
    new_gaps: Arc<BTreeSet<Gap>>,
}

impl Host {
    /// This machine, with the variables of this process.
    pub fn of_process() -> Self {
        Self::new(std::env::vars_os().collect())
    }

    pub fn new(variables: Variables) -> Self {
        let platform = Target::native();
        let normal = |name| variables::normal_name(platform, name);
        let variables = variables.into_iter().map(|(name, value)| (normal(name), value)).collect();
        Self::assemble(platform, variables)
    }

    fn assemble(platform: Target, variables: Variables) -> Self {
        let unmarked = marks::undo(&variables);
        Self {
            platform,
            root: None,
            variables,
            unmarked,
            replay: None,
            began: SystemTime::now(),
            mounts: Default::default(),
            tolerated: Arc::default(),
            record: Arc::default(),
        }
    }

    /// A copy in which each of these variables is set, or for `None` unset. The two share their record.
    pub fn with_variables(
        &self,
        changes: impl IntoIterator<Item = (impl Into<OsString>, Option<OsString>)>,
    ) -> Self {
        let mut variables = self.variables.clone();
        for (name, value) in changes {
            let name = variables::normal_name(self.platform, name.into());
            match value {
                Some(value) => variables.insert(name, value),
                None => variables.remove(&name),
            };
        }
        Self { unmarked: marks::undo(&variables), variables, ..self.clone() }
    }

    /// Whether every variable but these is the same in `other`.
    pub fn differs_only_in(&self, other: &Self, names: &[&str]) -> bool {
        let is_same = |name: &OsString| self.variables.get(name) == other.variables.get(name);
        let mut all = self.variables.keys().chain(other.variables.keys());
        all.all(|name| is_same(name) || names.iter().any(|exempt| name == exempt))
    }

    #[cfg(not(feature = "serde"))]
    pub fn replay(_: &std::path::Path) -> Result<Self, crate::Error> {
        Err(crate::Error::failed("replaying a snapshot needs cudafind's `serde` feature"))
    }

    /// Confines the host to `root`, which must be resolved already.
    pub fn inside(self, root: PathBuf) -> Self {
        self.record().resolved.clear();
        Self { root: root.parent().is_some().then_some(root), ..self }
    }

    /// A time before all that is on record was read.
    pub fn began(&self) -> SystemTime {
        self.began
    }

    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    pub fn root(&self) -> Option<&std::path::Path> {
        self.root.as_deref()
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
