//! A directory of views or of installs, with the ledger beside it that holds its turns, leases and notes.
//!
//! Whoever removes or rewrites something takes the turn and then looks for leases. Whoever uses something takes a
//! lease and then looks for a turn. So at least one of the two sees the other.

use super::claim::{self, Claim, Site};
use super::lease::Lease;
use super::places::{self, check_private, create_private, make_private};
use super::stamp::digest;
use super::turn::Turn;
use crate::host::Host;
use crate::text::file_name;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};
use std::{fs, io};

/// How long a lease counts if its end cannot be seen from here. Few clusters let a job run for longer.
const LONGEST_JOB: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// Starts the name of a ledger.
const LEDGER: &str = ".cudafind-";

pub struct Shelf {
    pub dir: PathBuf,
    pub(super) ledger: PathBuf,
    here: OnceLock<Site>,
}

/// What became of something that was to be removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Removal {
    /// It is gone.
    Removed,
    /// It is gone but for files that someone added or changed, which stay where they were.
    RemovedAroundChanges,
    /// It stays, because a process on this machine is using it.
    InUse,
    /// It stays, because a process on the node of this name was using it lately and may be still.
    InUseOn(String),
}

impl Shelf {
    pub(super) fn at(dir: PathBuf) -> Self {
        let ledger = dir.with_file_name(format!("{LEDGER}{}", file_name(&dir)));
        Self { dir, ledger, here: OnceLock::new() }
    }

    pub(super) fn here(&self) -> &Site {
        self.here.get_or_init(Site::here)
    }

    fn top(&self) -> &Path {
        self.dir.parent().unwrap_or(&self.dir)
    }

    /// Makes its directory, or checks that it is this user's alone.
    pub fn prepare(&self) -> io::Result<()> {
        make_private(self.top()).and_then(|()| make_private(&self.dir))
    }

    /// All that is on it, in order. Links are someone else's doing, and so is a shelf that others can write to.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let entries = check_private(self.top()).and_then(|()| check_private(&self.dir));
        let entries = entries.and_then(|()| fs::read_dir(&self.dir)).into_iter().flatten().flatten();
        let is_plain = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_symlink());
        let mut paths: Vec<_> = entries.filter(is_plain).map(|entry| entry.path()).collect();
        paths.sort_unstable();
        paths
    }

    pub(super) fn turn(&self) -> io::Result<Turn> {
        create_private(&self.ledger)?;
        Turn::take(&self.ledger, self.here(), || ())
    }

    /// The turn for removing something, which a full disk does not prevent.
    pub(super) fn turn_to_clean(&self) -> io::Result<Turn> {
        let _ = create_private(&self.ledger);
        Turn::take_if_room(&self.ledger, self.here())
    }

    fn leases(&self) -> PathBuf {
        self.ledger.join("leases")
    }

    /// A lease on `path`, which may be relied on at once only by the holder of the turn.
    pub(super) fn lease(&self, path: &Path) -> Lease {
        let make = || Claim::make(&self.leases(), &label(path), self.here());
        // The ledger of a shelf that is not this user's is left for its owner to make.
        let prepare = |_| check_private(&self.dir).and_then(|()| create_private(&self.leases()));
        let claim = make().or_else(|error| prepare(error).and_then(|()| make()));
        Lease(claim.into_iter().map(Arc::new).collect())
    }

    /// A lease on `path`, unless someone may be changing the shelf.
    pub(super) fn lease_if_quiet(&self, path: &Path) -> Option<Lease> {
        let lease = self.lease(path);
        let is_sound =
            || !Turn::is_claimed(&self.ledger) && lease.0.iter().all(|claim| claim.renewed().is_some());
        is_sound().then_some(lease)
    }

    /// A lease on `path`, once whoever is changing the shelf has finished.
    pub(super) fn lease_when_quiet(&self, path: &Path) -> Lease {
        self.lease_if_quiet(path).unwrap_or_else(|| {
            let _turn = self.turn();
            self.lease(path)
        })
    }

    /// Where `path` is in use. Leases that have ended are deleted, which is why this needs the turn.
    pub(super) fn users(&self, path: &Path, _: &Turn) -> Vec<Site> {
        self.users_within(path, LONGEST_JOB)
    }

    fn users_within(&self, path: &Path, patience: Duration) -> Vec<Site> {
        let leases = claim::list(&self.leases(), &label(path)).into_iter();
        let standing = leases.filter(|lease| lease.stands(self.here(), SystemTime::now(), patience));
        standing.map(|lease| lease.site).collect()
    }

    pub(super) fn drop_ended_leases(&self, _: &Turn) {
        for lease in claim::list(&self.leases(), "") {
            lease.stands(self.here(), SystemTime::now(), LONGEST_JOB);
        }
    }

    /// Why `path` must stay. With `force`, leases that cannot be checked from here do not count.
    pub(super) fn keeper(&self, path: &Path, force: bool, _: &Turn) -> Option<Removal> {
        let users = self.users_within(path, if force { Duration::ZERO } else { LONGEST_JOB });
        if users.iter().any(|user| user.node == self.here().node) {
            return Some(Removal::InUse);
        }
        users.into_iter().next().map(|user| Removal::InUseOn(user.node))
    }

    fn stand_in_note(&self, cache: Option<&Path>) -> PathBuf {
        let cache = cache.map(|cache| cache.as_os_str().as_encoded_bytes());
        self.ledger.join(format!("for-{:016x}", digest(cache)))
    }

    /// Notes, if this is a temporary directory, whose cache it stands in for.
    pub(super) fn note_stand_in(&self, host: &Host) {
        let cache = places::user_cache(host);
        if cache.as_deref() != Some(self.top()) {
            let _ = fs::File::create_new(self.stand_in_note(cache.as_deref()));
        }
    }

    /// Whether this temporary directory serves the user's cache, and not only those of other home directories.
    pub(super) fn stands_in(&self, host: &Host) -> bool {
        let is_note = |entry: fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b"for-");
        [places::user_cache(host).as_deref(), None].iter().any(|cache| self.stand_in_note(*cache).exists())
            || !fs::read_dir(&self.ledger).into_iter().flatten().flatten().any(is_note)
    }
}

fn label(path: &Path) -> String {
    format!("{:016x}", digest([file_name(path).as_bytes()]))
}
