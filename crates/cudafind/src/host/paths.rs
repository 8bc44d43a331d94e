//! Following paths and listing directories.
//!
//! Links are followed here and not by the kernel, so that they stay inside a sysroot, can be
//! replayed, and cost one system call for each component however many paths share it.

use super::{Defect, Gap, Host, Listing, Record, disk, spelling};
use foldhash::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Linux's own limit on the links in one path.
const MAX_LINKS: u32 = 40;

/// The most components in a path.
const MAX_DEPTH: usize = 200;

/// A directory entry, without following it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Missing,
    Dir,
    File {
        size: u64,
        executable: bool,
    },
    /// On Windows also another spelling of a name, which leads to the one that is stored.
    Link(PathBuf),
    /// A FIFO, a socket or a device.
    Special,
    Denied,
}

/// The real path and what is there.
pub(super) type Resolved = Result<(Arc<Path>, Node), Defect>;

/// Which names of a directory matter. The rest are never recorded, so a snapshot does not hold them.
pub struct Filter {
    pub name: &'static str,
    pub keep: fn(&str) -> bool,
}

impl Filter {
    fn apply(&self, names: &HashSet<OsString>) -> Listing {
        let passes =
            |name: &&OsString| name.to_str().map_or_else(|| (self.keep)(&name.to_string_lossy()), self.keep);
        let mut kept: Vec<_> = names.iter().filter(passes).cloned().collect();
        kept.sort_unstable();
        kept.into()
    }
}

impl Host {
    /// Where an absolute path that the machine itself names is found, or `None` for a relative one.
    pub fn locate(&self, path: impl AsRef<OsStr>) -> Option<PathBuf> {
        self.locate_path(Path::new(&path))
    }

    fn locate_path(&self, path: &Path) -> Option<PathBuf> {
        let path = self.absolute(path)?;
        match &self.root {
            Some(root) if !path.starts_with(root) => {
                Some(root.join(path.components().skip_while(is_top).collect::<PathBuf>()))
            }
            // To Linux itself a drive is nothing, and must not be taken for a directory in the current one.
            None if !self.platform.is_windows() && !path.has_root() => Some(Path::new("/").join(path)),
            _ => Some(path),
        }
    }

    /// `path` in its usual spelling, if it is absolute. Unlike `locate`, this pays no heed to a sysroot.
    pub fn absolute(&self, path: &Path) -> Option<PathBuf> {
        let path = spelling::understood(self.platform, path);
        (path.has_root() || spelling::has_drive(path.as_os_str().as_encoded_bytes()))
            .then(|| path.into_owned())
    }

    /// `path` with one kind of separator, for showing to the user.
    pub fn spelled(&self, path: PathBuf) -> PathBuf {
        spelling::uniform(self.platform, path)
    }

    /// A default location, such as `/usr/local/cuda`.
    pub fn system_path(&self, path: &str) -> PathBuf {
        self.locate(path).unwrap_or_else(|| path.into())
    }

    /// Where a path that the user typed is found.
    pub fn locate_typed(&self, path: &Path) -> PathBuf {
        let path = &*spelling::understood(self.platform, path);
        if let Some((rest, home)) = path.strip_prefix("~").ok().and_then(|rest| Some((rest, self.home()?))) {
            return home.join(rest);
        }
        self.locate(path).unwrap_or_else(|| {
            let full = self.current_dir().unwrap_or_else(|| "/".into()).join(path);
            match &self.root {
                Some(root) if !full.starts_with(root) => root.join(path),
                _ => full,
            }
        })
    }

    /// The current directory, or in a replay the one in which the snapshot was made.
    pub fn current_dir(&self) -> Option<PathBuf> {
        if let Some(known) = &self.record().current_dir {
            return Some(known.clone());
        }
        let dir = match &self.replay {
            Some(replay) => replay.current_dir.clone(),
            None => std::env::current_dir().ok().and_then(|dir| self.absolute(&dir)),
        };
        if dir.is_none() && self.is_replaying() {
            self.note_gap(Gap::CurrentDir);
        }
        let mut record = self.record();
        record.current_dir.clone_from(&dir);
        // Unix gives a real path, so what is above it need not be asked about.
        if cfg!(unix) && !self.is_replaying() {
            let above = dir.iter().flat_map(|dir| dir.ancestors()).filter(|dir| dir.parent().is_some());
            record.nodes.extend(above.map(|dir| (dir.into(), Node::Dir)));
        }
        dir
    }

    /// Whether `path`, or what it leads to, belongs to someone other than this user or root.
    pub fn belongs_to_another_user(&self, path: &Path) -> bool {
        // The owners in an unpacked image say nothing of this machine's users.
        let find_out = || self.root.is_none() && disk::belongs_to_another_user(path);
        // A link and its target may have different owners, so the fact is kept under the directory.
        let key = format!("foreign owner of {}", crate::text::file_name(path));
        self.derived(path.parent().unwrap_or(path), key, find_out).is_ok_and(|foreign| *foreign)
    }

    /// What is at `path`, whose parent is a real path.
    fn node(&self, path: &Path) -> Node {
        if let Some(node) = self.record().nodes.get(path.as_os_str()) {
            return node.clone();
        }
        let node = match &self.replay {
            Some(replay) => replay.node(self, path),
            None => Some(self.mounted_node(path).unwrap_or_else(|| disk::node(path))),
        };
        let Some(node) = node else {
            self.note_gap(Gap::Entry(path.to_owned()));
            return Node::Missing;
        };
        self.record().nodes.insert(path.into(), node.clone());
        node
    }

    pub(super) fn resolve(&self, path: &Path) -> Resolved {
        self.follow(path, &mut 0)
    }

    fn follow(&self, path: &Path, links: &mut u32) -> Resolved {
        if let Some(known) = self.record().resolved.get(path.as_os_str()) {
            return known.clone();
        }
        let started_afresh = *links == 0;
        let resolved = self.follow_last(path, links);
        // Running out of links part of the way says nothing about this path on its own.
        if started_afresh || resolved != Err(Defect::Loop) {
            self.record().resolved.insert(path.into(), resolved.clone());
        }
        resolved
    }

    fn follow_last(&self, path: &Path, links: &mut u32) -> Resolved {
        let is_root = |path: &Path| self.root.as_deref() == Some(path);
        let is_drive = |path: &Path| self.platform.is_windows() && spelling::is_drive(path);
        let is_top = |path: &Path| is_root(path) || is_drive(path);
        let Some(parent) = path.parent().filter(|_| !is_top(path)) else {
            return if (path.has_root() || is_drive(path)) && (self.root.is_none() || is_root(path)) {
                Ok((path.into(), Node::Dir))
            } else {
                Err(Defect::Missing)
            };
        };
        if path.as_os_str().len() > 2 * MAX_DEPTH && path.components().count() > MAX_DEPTH {
            return Err(Defect::TooLarge);
        }
        let dir = match self.follow(parent, links) {
            Ok((dir, Node::Dir)) => dir,
            Ok(_) | Err(Defect::Dangling) => return Err(Defect::Missing),
            Err(defect) => return Err(defect),
        };
        let Some(name) = path.file_name() else {
            return Ok((dir.parent().filter(|_| !is_top(&dir)).unwrap_or(&dir).into(), Node::Dir));
        };
        if self.record().is_unlisted(&dir, name) {
            return Err(Defect::Missing);
        }
        let entry = self.spelled(dir.join(name));
        match self.node(&entry) {
            Node::Missing => Err(Defect::Missing),
            Node::Denied => Err(Defect::Unreadable),
            Node::Link(_) if *links == MAX_LINKS => Err(Defect::Loop),
            Node::Link(target) => {
                *links += 1;
                let followed = self.follow(&self.locate(&target).unwrap_or_else(|| dir.join(target)), links);
                followed.map_err(|defect| if defect == Defect::Missing { Defect::Dangling } else { defect })
            }
            node => Ok((entry.into(), node)),
        }
    }

    /// The paths that were found missing from a listing alone, and so have no node on record.
    #[cfg(feature = "serde")]
    pub(super) fn missing_from_listings(&self) -> Vec<PathBuf> {
        let record = self.record();
        let unlisted = |path: &Path| {
            let (dir, _) = record.resolved.get(path.parent()?.as_os_str())?.as_ref().ok()?;
            let name = path.file_name()?;
            record.is_unlisted(dir, name).then(|| dir.join(name))
        };
        record.resolved.keys().filter_map(|path| unlisted(Path::new(path))).collect()
    }

    pub fn real(&self, path: &Path) -> Result<PathBuf, Defect> {
        self.resolve(path).map(|(real, _)| real.to_path_buf())
    }

    /// What `path` leads to, through any links.
    pub fn follow_to_node(&self, path: &Path) -> Result<Node, Defect> {
        self.resolve(path).map(|(_, node)| node)
    }

    /// Where `path` points, if it is a link itself.
    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let (dir, name) = (self.real(path.parent()?).ok()?, path.file_name()?);
        match self.node(&dir.join(name)) {
            Node::Link(target)
                if self.platform.is_windows() && target.as_os_str().eq_ignore_ascii_case(name) =>
            {
                None
            }
            Node::Link(target) => Some(self.locate(&target).unwrap_or_else(|| dir.join(target))),
            _ => None,
        }
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        matches!(self.resolve(path), Ok((_, Node::Dir)))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        matches!(self.resolve(path), Ok((_, Node::File { .. })))
    }

    /// Whether a shell would run it.
    pub fn is_program(&self, path: &Path) -> bool {
        let is_windows_program = || path.extension().is_some_and(|extension| extension == "exe");
        matches!(self.resolve(path), Ok((_, Node::File { executable, .. })) if executable || is_windows_program())
    }

    /// Whether anything is there, healthy or not.
    pub fn is_present(&self, path: &Path) -> bool {
        self.resolve(path) != Err(Defect::Missing)
    }

    pub fn same_file(&self, one: &Path, other: &Path) -> bool {
        matches!((self.resolve(one), self.resolve(other)), (Ok(one), Ok(other)) if one.0 == other.0)
    }

    pub fn list(&self, dir: &Path, filter: &Filter) -> Result<Listing, Defect> {
        let (real, Node::Dir) = self.resolve(dir)? else { return Err(Defect::Missing) };
        let key = (real.as_os_str().to_owned(), filter.name);
        if let Some(known) = self.record().listings.get(&key) {
            return known.clone();
        }
        let listing = if let Some(replay) = &self.replay {
            let Some(listing) = replay.listing(self, &real, filter) else {
                self.note_gap(Gap::Listing(real.to_path_buf()));
                return Ok(Listing::default());
            };
            listing
        } else if let Some(listing) = self.list_mounted(&real, filter) {
            Ok(listing)
        } else {
            self.names_on_disk(&real).map(|names| filter.apply(&names))
        };
        self.record().listings.insert(key, listing.clone());
        listing
    }

    fn names_on_disk(&self, dir: &Path) -> Result<Arc<HashSet<OsString>>, Defect> {
        if let Some(known) = self.record().names.get(dir.as_os_str()) {
            return Ok(known.clone());
        }
        let names = Arc::new(disk::names(dir)?);
        self.record().names.insert(dir.into(), names.clone());
        Ok(names)
    }

    /// The paths in `dir` that pass `filter`, in order of name. An unreadable directory has none.
    pub fn children(&self, dir: &Path, filter: &Filter) -> Vec<PathBuf> {
        self.list(dir, filter).unwrap_or_default().iter().map(|name| self.spelled(dir.join(name))).collect()
    }

    /// The programs called `name` in `dirs`, in the order that a shell tries them.
    pub fn programs<'a>(&'a self, dirs: &'a [PathBuf], name: &str) -> impl Iterator<Item = PathBuf> {
        let name = self.platform.executable(name);
        dirs.iter().map(move |dir| self.spelled(dir.join(&name))).filter(|path| self.is_program(path))
    }
}

impl Record {
    /// Whether a listing of `dir` has shown that `name` is not there.
    fn is_unlisted(&self, dir: &Path, name: &OsStr) -> bool {
        // Only Linux is sure to tell names apart by their letter case.
        cfg!(target_os = "linux")
            && self.names.get(dir.as_os_str()).is_some_and(|names| !names.contains(name))
    }
}

fn is_top(component: &Component) -> bool {
    matches!(component, Component::Prefix(_) | Component::RootDir) || spelling::is_drive(component.as_ref())
}
