//! A snapshot in place of the disk.
//!
//! A question that the snapshot cannot answer is a gap. The asker is told that nothing is there, which keeps
//! discovery going, and `checks::recorded` then withholds what may rest on that.

use super::format_1::Questions;
use super::{Defect, Filter, Host, Listing, Node, spelling};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What stands for a private word in a snapshot has this in it, in some letter case.
pub const STAND_IN: &str = "anon";

/// A question that a snapshot cannot answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// What is at this path.
    Entry(PathBuf),
    /// Which names this directory holds.
    Listing(PathBuf),
    /// What this file says, by the key of the probe.
    Fact(PathBuf, String),
    Variable(String),
    CurrentDir,
}

/// What the program that made a snapshot said of itself.
#[derive(Clone, Default)]
pub struct Caller {
    /// `sys.prefix` and `sys.path`, if it was a Python interpreter.
    pub interpreter: Option<(PathBuf, Vec<PathBuf>)>,
    /// The Python environment that the command was installed in.
    pub installed_in: Option<PathBuf>,
}

/// Paths are in their [`spelling::portable`] form.
#[derive(Default)]
pub(super) struct Replay {
    /// The variables that were read, set or not.
    pub variables: HashSet<String>,
    pub current_dir: Option<PathBuf>,
    pub caller: Caller,
    pub nodes: HashMap<OsString, Node>,
    pub listings: HashMap<(OsString, String), Result<Listing, Defect>>,
    #[cfg(feature = "serde")]
    pub facts: HashMap<(OsString, String), Result<serde_json::Value, Defect>>,
    /// The codes of what `doctor` found on the machine itself.
    pub codes: Vec<String>,
    /// The codes on which the machine and its snapshot disagreed.
    pub disputed: Vec<String>,
    pub format_1: Option<Questions>,
}

impl Replay {
    pub fn node(&self, host: &Host, path: &Path) -> Option<Node> {
        let key = spelling::portable(host.platform, path);
        let in_another_case = || {
            let mut alike = self.nodes.iter().filter(|(known, _)| known.eq_ignore_ascii_case(&key));
            let (known, node) = alike.find(|(_, node)| !matches!(node, Node::Link(_)))?;
            let name = Path::new(known).file_name()?;
            Some(if *node == Node::Missing { Node::Missing } else { Node::Link(name.into()) })
        };
        let node = self.nodes.get(&key).cloned();
        node.or_else(|| host.platform.is_windows().then(in_another_case)?).or_else(|| {
            let name = path.file_name()?.to_string_lossy();
            self.format_1.as_ref()?.had_name(&name).then_some(Node::Missing)
        })
    }

    pub fn listing(&self, host: &Host, dir: &Path, filter: &Filter) -> Option<Result<Listing, Defect>> {
        let key = (spelling::portable(host.platform, dir), filter.name.to_owned());
        let was_empty = || self.format_1.as_ref()?.had_filter(filter).then(|| Ok(Listing::default()));
        self.listings.get(&key).cloned().or_else(was_empty)
    }

    #[cfg(feature = "serde")]
    pub fn fact<T: super::probe::Stored>(
        &self,
        host: &Host,
        file: &Path,
        key: &str,
    ) -> Option<Result<T, Defect>> {
        match self.facts.get(&(spelling::portable(host.platform, file), key.to_owned()))? {
            Ok(fact) => T::deserialize(fact).ok().map(Ok),
            Err(defect) => Some(Err(*defect)),
        }
    }

    #[cfg(not(feature = "serde"))]
    pub fn fact<T>(&self, _: &Host, _: &Path, _: &str) -> Option<Result<T, Defect>> {
        None
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains(name) || self.format_1.as_ref().is_some_and(|asked| asked.had_name(name))
    }
}

impl Host {
    pub(super) fn note_gap(&self, gap: Gap) {
        let mut record = self.record();
        if !self.tolerated.contains(&gap) {
            Arc::make_mut(&mut record.new_gaps).insert(gap.clone());
        }
        Arc::make_mut(&mut record.gaps).insert(gap);
    }

    /// The questions so far that the snapshot could not answer. A live host has none.
    pub fn gaps(&self) -> Arc<BTreeSet<Gap>> {
        self.record().gaps.clone()
    }

    /// The gaps that may have changed which toolkit or file was found.
    pub fn new_gaps(&self) -> Arc<BTreeSet<Gap>> {
        self.record().new_gaps.clone()
    }

    /// A copy with an empty record, for which the gaps so far are not new.
    ///
    /// Discovery with a snapshot's own options finds what was found when it was made, whatever else it now asks.
    pub fn tolerating_gaps(&self) -> Self {
        Self { tolerated: self.gaps(), record: Default::default(), ..self.clone() }
    }

    /// Whether `doctor` gave a finding with this code when the snapshot was made.
    pub fn had_finding(&self, code: &str) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.codes.iter().any(|known| known == code))
    }

    /// The codes of the findings that replacing private words added to the snapshot, or took from it.
    pub fn disputed_findings(&self) -> &[String] {
        self.replay.as_ref().map_or(&[], |replay| &replay.disputed)
    }

    pub fn recorded_caller(&self) -> Option<Caller> {
        self.replay.as_ref().map(|replay| replay.caller.clone())
    }

    /// The entry of `dir` that has this name in any letter case. Unlike `list`, this suits a name that the user typed.
    pub fn listed_as(&self, dir: &Path, filter: &Filter, name: &str) -> Option<OsString> {
        let listing = self.list(dir, filter).ok()?;
        let found = listing.iter().find(|listed| listed.eq_ignore_ascii_case(name));
        let is_replaced = |listed: &OsStr| listed.to_string_lossy().to_lowercase().contains(STAND_IN);
        if found.is_none() && self.is_replaying() && listing.iter().any(|listed| is_replaced(listed)) {
            self.note_gap(Gap::Entry(dir.join(name)));
        }
        found.cloned()
    }
}
