//! What an install is to hold, and where that is fetched from.

mod locking;
mod wish;

pub use locking::Locked;
pub(super) use wish::ALL;

use super::choice;
use super::managers::{Managers, Scratch};
use crate::catalog::installable::{
    self, BASE, CONDA_RELEASE, SMALL_HEADERS, Source, TOOLKIT_WHEEL, each_once,
};
use crate::catalog::{Piece, Registry, Tie, known, releases};
use crate::checks::suitability::{self, Misfit};
use crate::link::queries;
use crate::lockfile::{Lock, Package};
use crate::sources::survey::Survey;
use crate::{Arch, Error, Machine, Query, Release, Request, Spec, Target, Version};
use std::path::Path;
use std::rc::Rc;
use wish::Wish;

pub(super) struct Order {
    /// The components besides those that every install has, sorted.
    pub names: Vec<String>,
    /// The same in short, for the name of the directory.
    pub short_names: Vec<String>,
    /// The releases that would do, oldest first.
    pub allowed: Vec<Release>,
    /// The one that is asked for first.
    pub newest: Release,
    /// Whether the fetched directory can be renamed. A conda environment cannot.
    pub is_movable: bool,
    /// Stands for the exact packages, if a lock names them.
    pub lock: Option<String>,
    /// Whether to pass over the package managers' caches. An install shares its files with them, and so its damage.
    pub afresh: bool,
    source: Source,
    wish: Wish,
    target: Target,
    locked: Option<Vec<Package>>,
    scratch: Rc<Scratch>,
}

impl Order {
    pub fn new(
        machine: &Machine,
        release: Option<&Spec>,
        with: &[&str],
        gpus: &[Arch],
    ) -> Result<Self, Error> {
        let survey = &machine.survey;
        let wish = Wish::new(with, &survey.options.require)?;
        // A toolkit that the user named keeps its place, so the compiler must be of its release.
        let named = machine
            .toolkit()
            .ok()
            .filter(|toolkit| toolkit.set.anchor.stage.is_binding() && machine.needs_install());
        let named = named.and_then(|toolkit| toolkit.release()).map(Spec::from);
        let asked = release.or(named.as_ref()).or(survey.options.cuda.as_ref());

        let fits = |lock: &Lock| {
            let has = |piece: &Piece| lock.with.contains(&installable::with_name(*piece));
            asked.is_none_or(|spec| spec.allows(lock.release))
                && wish.additions.iter().all(has)
                && !wish.is_all
        };
        match &survey.options.lock {
            Some(lock) if fits(lock) => Self::of_lock(survey, lock),
            Some(lock) => Err(Error::failed(format!(
                "--locked installs only what {} has, and more or another release was asked for",
                lock.file.display()
            ))),
            None => {
                match project_lock(survey).filter(|lock| release.is_none() && with.is_empty() && fits(lock)) {
                    Some(lock) => Self::of_lock(survey, &lock),
                    None => Self::choosing(survey, asked, wish, gpus),
                }
            }
        }
    }

    /// For the best releases of those that were `asked` for.
    fn choosing(survey: &Survey, asked: Option<&Spec>, wish: Wish, gpus: &[Arch]) -> Result<Self, Error> {
        let target = survey.target;
        let allowed = choice::allowed(survey, asked, gpus, |release| wish.source(release, target).is_some())?;
        if allowed.is_empty() {
            return Err(wish.refusal(&choice::allowed(survey, asked, gpus, |_| true)?, target));
        }
        Self::among(allowed, wish, target)
    }

    /// For those of the releases that come from the same source as the newest.
    fn among(mut allowed: Vec<Release>, wish: Wish, target: Target) -> Result<Self, Error> {
        let mut newest = allowed[allowed.len() - 1];
        let source = wish.source(newest, target).ok_or_else(|| wish.refusal(&allowed, target))?;
        allowed.retain(|release| wish.source(*release, target) == Some(source));
        if source == Source::Conda {
            newest = *allowed
                .iter()
                .rfind(|release| releases::driver_branch(**release).is_some())
                .unwrap_or(&allowed[0]);
        } else if wish
            .additions
            .iter()
            .any(|piece| piece.family.package_names(Registry::ToolkitExtra, newest).is_empty())
        {
            // A wheel that the metapackage does not pin is for one major.
            allowed.retain(|release| release.major == newest.major);
        }
        Ok(Self {
            names: wish.pieces(source, newest, target).into_iter().map(installable::with_name).collect(),
            short_names: wish.short_names(source, newest, target),
            allowed,
            newest,
            is_movable: source == Source::Wheels,
            lock: None,
            afresh: false,
            source,
            wish,
            target,
            locked: None,
            scratch: Rc::default(),
        })
    }

    fn of_lock(survey: &Survey, lock: &Lock) -> Result<Self, Error> {
        let with: Vec<_> = lock.with.iter().map(String::as_str).collect();
        let order = Self::among(vec![lock.release], Wish::new(&with, &[])?, survey.target)?;
        let platform = lock.platform(&survey.host)?;
        Ok(Self {
            lock: Some(lock.digest.clone()),
            is_movable: platform.source == Source::Wheels,
            source: platform.source,
            locked: Some(platform.packages),
            ..order
        })
    }

    /// The same for one release, on another platform.
    fn on(&self, release: Release, target: Target) -> Result<Self, Error> {
        let order = Self::among(vec![release], self.wish.clone(), target)?;
        Ok(Self { afresh: self.afresh, scratch: self.scratch.clone(), ..order })
    }

    /// Narrows the order to the release that conda-forge has, whose directory is named before it is filled.
    pub fn settle(self, survey: &Survey) -> Result<Self, Error> {
        if self.source == Source::Wheels || self.allowed.len() == 1 {
            return Ok(self);
        }
        let packages = self.managers(survey).conda_plan(&self.requirements())?;
        self.on(self.release_in(&packages)?, self.target)
    }

    /// The exact packages that it comes to now, and their release.
    fn resolve(&self, survey: &Survey) -> Result<(Release, Vec<Package>), Error> {
        let packages = self.managers(survey).resolve(self.source, &self.requirements(), self.target)?;
        Ok((self.release_in(&packages)?, packages))
    }

    fn release_in(&self, packages: &[Package]) -> Result<Release, Error> {
        let pin =
            packages.iter().find(|package| [TOOLKIT_WHEEL, CONDA_RELEASE].contains(&package.name.as_str()));
        let release = pin.and_then(|pin| Version::leading(&pin.version)?.as_release());
        let release = release.filter(|release| self.allowed.contains(release));
        release.ok_or_else(|| Error::failed("the package manager chose none of the releases that would do"))
    }

    /// What the source's package manager is asked for.
    fn requirements(&self) -> Vec<String> {
        let base = BASE.into_iter().chain(SMALL_HEADERS);
        let base = base.filter(|piece| self.source.supplies(*piece, self.newest, self.target));
        let pieces: Vec<_> = base.chain(self.wish.pieces(self.source, self.newest, self.target)).collect();
        match self.source {
            Source::Wheels => self.wheel_requirements(&pieces),
            Source::Conda => self.conda_requirements(&pieces),
        }
    }

    fn wheel_requirements(&self, pieces: &[Piece]) -> Vec<String> {
        // Some wheels do not ask for all the libraries that they load.
        let needs =
            pieces.iter().filter(|piece| piece.family.tie == Tie::Addon).flat_map(|piece| piece.needs());
        let needed = needs.filter(|(_, is_optional)| !is_optional).map(|(piece, _)| piece);
        let (mut extras, mut others) = (Vec::new(), Vec::new());
        for Piece { family, .. } in pieces.iter().copied().chain(needed) {
            match family.package_names(Registry::ToolkitExtra, self.newest).pop() {
                Some(extra) => extras.push(extra),
                None => others.extend(installable::wheel_requirements(family, self.newest)),
            }
        }
        let toolkit =
            format!("{TOOLKIT_WHEEL}[{}]{}", each_once(extras).join(","), choice::range(&self.allowed));
        each_once([toolkit].into_iter().chain(others))
    }

    fn conda_requirements(&self, pieces: &[Piece]) -> Vec<String> {
        let release = match self.allowed[..] {
            [only] => format!("{CONDA_RELEASE}={only}"),
            _ => format!("{CONDA_RELEASE}{}", choice::range(&self.allowed)),
        };
        // The runtime's package brings the CCCL of its release.
        let listed = pieces.iter().filter(|piece| **piece != known::CCCL);
        each_once(
            [release]
                .into_iter()
                .chain(listed.flat_map(|piece| installable::conda_names(*piece, self.newest))),
        )
    }

    fn managers<'a>(&'a self, survey: &'a Survey) -> Managers<'a> {
        Managers { survey, scratch: &self.scratch, afresh: self.afresh }
    }

    /// Has a package manager fill `dir`.
    pub fn fetch(&self, survey: &Survey, dir: &Path) -> Result<(), Error> {
        match &self.locked {
            Some(packages) => self.managers(survey).install_exactly(self.source, packages, dir),
            None => self.managers(survey).install(self.source, &self.requirements(), dir),
        }
    }

    /// The release of what was installed, if it can compile and has all that was wanted.
    pub fn verify(&self, dir: &Path) -> Result<Release, Error> {
        let toolkit = Request::new().environment([("HOME", dir)]).toolkit(dir).resolve()?;
        let release =
            toolkit.release().ok_or_else(|| Error::failed("what was installed does not tell its release"))?;
        let wanted = self.wish.pieces(self.source, release, self.target).into_iter().map(Query::from);
        for query in wanted.chain(queries(&["nvcc", "cuda_runtime.h", "cudadevrt"])?) {
            if toolkit.get(&query).is_err() {
                let name = installable::with_name(query.piece);
                return Err(Error::failed(format!(
                    "nothing was installed, because the packages of CUDA {release} have no usable {name}"
                )));
            }
        }
        Ok(release)
    }
}

/// Whether the selected toolkit, which nobody named, does not suit the machine, and an install would.
pub(super) fn is_ill_suited(machine: &Machine) -> bool {
    let Ok(toolkit) = machine.toolkit() else { return false };
    let (set, options) = (&toolkit.set, &machine.survey.options);
    // With a driver that is too old for its PTX, a toolkit still builds programs that run.
    let misfits = suitability::check(set, &options.gpus);
    let is_unfit = misfits.iter().any(|problem| !matches!(problem.misfit, Misfit::PtxTooNew(_)));
    let has_better = || {
        let best = choice::allowed(&machine.survey, options.cuda.as_ref(), &options.gpus, |_| true);
        best.is_ok_and(|best| set.release.is_some_and(|release| !best.contains(&release)))
    };
    !set.anchor.stage.is_binding() && is_unfit && has_better()
}

/// The project's lock, which an install follows even without `--locked`.
fn project_lock(survey: &Survey) -> Option<Lock> {
    let project =
        survey.options.project.as_ref().filter(|project| survey.host.is_present(&project.lock_file()))?;
    let lock = Lock::of(&survey.host, project, survey.target);
    if let Some(finding) = lock.as_ref().err().and_then(|error| error.findings().first()) {
        eprintln!("cudafind: not following the lock: {}", crate::text::printable(&finding.summary));
    }
    lock.ok()
}
