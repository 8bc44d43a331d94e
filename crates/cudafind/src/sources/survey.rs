//! What is known of a machine before any choice is made. Each part is read once, when first needed.

use crate::catalog::known;
use crate::catalog::{Family, LibraryName, Piece, Tie};
use crate::evidence::examine;
use crate::host::Host;
use crate::layouts::{self, Install, Shape};
use crate::memo::Memo;
use crate::sources::frameworks::{self, Framework};
use crate::sources::options::Options;
use crate::sources::python::Python;
use crate::sources::variables::{self, Variables};
use crate::sources::{Lead, Source, Stage, system};
use crate::text::file_name;
use crate::{Artifact, Driver, Purpose, Target, driver};
use foldhash::HashSet;
use std::ffi::OsString;
use std::iter::once_with;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Layouts and nvcc's wrappers may rest on other variables, but never on these.
const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

/// A CUDA library that the process has loaded.
pub struct Loaded {
    pub piece: Piece,
    pub path: PathBuf,
    pub install: Arc<Install>,
    pub major: Option<u32>,
}

impl Loaded {
    /// Whether all that is loaded later must be of its major. NCCL, for one, uses no other CUDA library.
    pub fn binds_major(&self) -> bool {
        self.piece.family.is_toolkit() || self.piece.needs().next().is_some()
    }
}

/// The installs that have been recognised. Of a request's options, only its target bears on them.
#[derive(Default)]
struct Installs {
    by_root_and_major: Memo<(OsString, Option<u32>), Arc<Install>>,
    by_directory: Memo<OsString, Vec<Arc<Install>>>,
}

pub struct Survey {
    pub host: Arc<Host>,
    pub options: Options,
    pub target: Target,
    pub stages: [OnceLock<Vec<Lead>>; Stage::COUNT],
    installs: Arc<Installs>,
    holders: Memo<&'static str, Arc<Vec<Lead>>>,
    driver_libraries: Memo<Piece, Option<Artifact>>,
    everything: OnceLock<Vec<Lead>>,
    search_path: OnceLock<Vec<PathBuf>>,
    python: OnceLock<Python>,
    frameworks: OnceLock<Vec<Framework>>,
    variables: OnceLock<Variables>,
    loaded: OnceLock<Vec<Loaded>>,
    driver: OnceLock<Option<Driver>>,
}

impl Survey {
    pub fn new(host: Arc<Host>, options: Options) -> Self {
        Self {
            host,
            target: options.target,
            options,
            stages: Default::default(),
            installs: Arc::default(),
            holders: Memo::default(),
            driver_libraries: Memo::default(),
            everything: OnceLock::new(),
            search_path: OnceLock::new(),
            python: OnceLock::new(),
            frameworks: OnceLock::new(),
            variables: OnceLock::new(),
            loaded: OnceLock::new(),
            driver: OnceLock::new(),
        }
    }

    /// A survey of the same files under other variables or options. What is known of the installs is kept if it holds.
    #[cfg(any(feature = "diagnose", feature = "handoff"))]
    pub fn again(&self, host: Arc<Host>, options: Options) -> Self {
        let is_alike = options.target == self.target && host.differs_only_in(&self.host, &LOADER_VARIABLES);
        let installs = if is_alike { self.installs.clone() } else { Arc::default() };
        Self { installs, ..Self::new(host, options) }
    }

    /// The one install of this shape, however many sources lead to it.
    pub fn register(&self, shape: Shape) -> Arc<Install> {
        self.installs.by_root_and_major.get((shape.root.clone().into(), shape.major), || {
            Arc::new(Install::new(shape, self.host.clone(), self.target))
        })
    }

    pub fn installs_at(&self, dir: &Path) -> Vec<Arc<Install>> {
        let identify = || {
            layouts::identify(&self.host, self.target, dir)
                .into_iter()
                .map(|shape| self.register(shape))
                .collect()
        };
        self.installs.by_directory.get(dir.into(), identify)
    }

    pub fn is_for_run(&self) -> bool {
        self.options.purpose == Purpose::Run
    }

    pub fn is_cross(&self) -> bool {
        self.target != self.host.platform
    }

    /// Whether the answer is for the machine that this runs on, whose driver and GPUs then count.
    pub fn is_local(&self) -> bool {
        !self.is_cross() && self.host.root().is_none()
    }

    pub fn search_path(&self) -> &[PathBuf] {
        self.search_path.get_or_init(|| self.host.search_path("PATH"))
    }

    pub fn python(&self) -> &Python {
        self.python.get_or_init(|| Python::detect(&self.host, self.target, &self.options, self.search_path()))
    }

    /// Whether the Python environment can import it.
    pub fn has_python_package(&self, name: &str) -> bool {
        self.python().sites.iter().any(|site| self.host.is_dir(&site.join(name)))
    }

    /// The installed frameworks that were built for CUDA, PyTorch first.
    pub fn frameworks(&self) -> &[Framework] {
        self.frameworks.get_or_init(|| frameworks::installed(&self.host, &self.python().sites))
    }

    pub fn variables(&self) -> &Variables {
        self.variables.get_or_init(|| variables::read(self))
    }

    /// Whether the driver files here say anything about where the code will run.
    pub fn own_driver_counts(&self) -> bool {
        // A sysroot's own driver is still worth knowing, and is all that the host can see from inside it.
        self.target.has_cuda()
            && self.options.driver.is_none()
            && (!self.is_cross() || self.host.root().is_some())
    }

    pub fn driver(&self) -> Option<&Driver> {
        let detect = || match self.own_driver_counts() {
            true => Driver::detect(&self.host, self.target),
            false => self.options.driver.clone(),
        };
        self.driver.get_or_init(detect).as_ref()
    }

    pub fn driver_library(&self, piece: Piece) -> Option<Artifact> {
        self.driver_libraries.get(piece, || self.find_driver_library(piece))
    }

    fn find_driver_library(&self, piece: Piece) -> Option<Artifact> {
        let is_it =
            |path: &&PathBuf| LibraryName::parse(&file_name(path)).is_some_and(|name| name.piece == piece);
        let mut loaded = self.options.loaded.iter().filter(|_| self.is_for_run()).filter(is_it);
        let (path, evidence) = loaded
            .find_map(|path| {
                Some((path.clone(), examine(&self.host, path, piece, self.target, &|| None).ok()?))
            })
            .or_else(|| driver::library(&self.host, self.target, piece))?;
        let path = self.host.spelled(path);
        Some(Artifact::new(piece, path.clone(), path, evidence, None))
    }

    /// The runtime first, because it says most about the rest.
    pub fn loaded(&self) -> &[Loaded] {
        let recognise = |path: &PathBuf| {
            let piece = LibraryName::parse(&file_name(path))?.piece;
            let path = self.host.locate(path).filter(|_| piece.family.tie != Tie::Driver)?;
            let installs = self.installs_at(self.host.real(&path).ok()?.parent()?);
            let major = |install: &Arc<Install>| {
                install.file(piece, &path).evidence.ok().map(|evidence| evidence.major())
            };
            let own = installs
                .iter()
                .find(|install| install.shape.major.is_none_or(|own| major(install) == Some(Some(own))));
            let install = own.or(installs.first())?.clone();
            Some(Loaded { piece, major: major(&install)?, install, path })
        };
        self.loaded.get_or_init(|| {
            let mut loaded: Vec<_> =
                self.options.loaded.iter().filter(|_| self.is_for_run()).filter_map(recognise).collect();
            loaded.sort_by_cached_key(|library| (library.piece != known::CUDART, library.major.is_none()));
            loaded
        })
    }

    /// The groups of stages, in order. Within a group that is not binding, the best suited install wins.
    pub fn order(&self) -> &'static [&'static [Stage]] {
        use Stage::{Default, Environment, Loaded, Loader, Named, Others, Packages, Path, Variables};
        match self.options.purpose {
            _ if self.options.lock.is_some() => &[&[Named]],
            Purpose::Build => &[&[Named], &[Variables], &[Environment, Path, Default, Others]],
            Purpose::Run => {
                &[&[Loaded], &[Named], &[Packages], &[Loader], &[Variables], &[Path, Default, Others]]
            }
        }
    }

    /// Each install once, in order.
    pub fn everything(&self) -> &[Lead] {
        self.everything.get_or_init(|| self.each_once(|_| true).cloned().collect())
    }

    /// The installs that the `wanted` stages lead to. A stage is looked at only when it is reached.
    fn each_once(&self, wanted: fn(&Stage) -> bool) -> impl Iterator<Item = &Lead> {
        let mut seen = HashSet::default();
        let stages = self.order().concat().into_iter().filter(wanted);
        stages.flat_map(|stage| self.leads(stage)).filter(move |lead| seen.insert(Arc::as_ptr(&lead.install)))
    }

    /// The installs that a family's own variables name.
    pub fn named_for(&self, family: &Family) -> Vec<Lead> {
        let mut leads = Vec::new();
        for name in family.variables.iter().filter(|_| self.options.lock.is_none()) {
            if let Some(path) = variables::plain_path(&self.host, name) {
                leads.extend(self.leads_at(
                    &variables::directory_of(&self.host, &path),
                    Stage::Variables,
                    Source::Variable(name),
                ));
            }
        }
        leads
    }

    /// The installs that have a file of `family`, in order.
    pub fn holders(&self, family: &'static Family) -> Arc<Vec<Lead>> {
        self.holders.get(family.name, || Arc::new(self.each_holder(family, None).collect()))
    }

    /// The same, each looked for only when it is reached, and also in the directories that are named after `major`.
    pub fn each_holder(&self, family: &'static Family, major: Option<u32>) -> impl Iterator<Item = Lead> {
        let in_own_places = once_with(move || self.usual_places(family)).flatten();
        let in_own_places = in_own_places.filter(move |lead| lead.install.holds(family, major));
        self.holders_in(|_| true, family, major).chain(in_own_places)
    }

    /// Those of [`Self::each_holder`] that the `wanted` stages lead to.
    pub fn holders_in(
        &self,
        wanted: fn(&Stage) -> bool,
        family: &'static Family,
        major: Option<u32>,
    ) -> impl Iterator<Item = Lead> {
        self.each_once(wanted).filter(move |lead| lead.install.holds(family, major)).cloned()
    }

    /// The installs where only `family` is usually put.
    fn usual_places(&self, family: &'static Family) -> Vec<Lead> {
        let mut prefixes = system::own_prefixes(&self.host, self.target, family);
        if family.tie == Tie::Standalone {
            let programs = self.host.programs(self.search_path(), family.members[0].stem);
            prefixes.extend(programs.filter_map(|program| Some(program.parent()?.to_owned())));
        }
        let prefixes = prefixes.iter().filter(|_| self.options.lock.is_none());
        prefixes.flat_map(|prefix| self.leads_at(prefix, Stage::Others, Source::UsualPlace)).collect()
    }
}
