//! Cures that come down to another toolkit.
//!
//! The releases that they ask for suit the driver, the GPUs and the frameworks all at once, so no fix undoes another.

use super::{Curable, conda, managers, packages};
use crate::catalog::installable::{self, OLDEST_INSTALLABLE};
use crate::catalog::{NEWEST_MAJOR, known, releases};
use crate::checks::selection::SelectionProblem;
use crate::checks::suitability::{Misfit, Unsuitable};
use crate::project::Key;
use crate::resolve::Set;
use crate::sources::survey::Survey;
use crate::text::pasteable;
use crate::{Arch, Fix, Layout, Release, Spec, Step};

impl Curable for SelectionProblem<'_> {
    fn cure(&self) -> Option<Fix> {
        Some(match *self {
            Self::NoCudaThere => return None,
            Self::NoToolkit { survey, .. } if survey.options.toolkit.is_some() => {
                Step::run(["cudafind", "list"]).into()
            }
            Self::NoToolkit { survey, passed } if survey.options.lock.is_some() => match passed {
                [] => Step::run(["cudafind", "install", "--locked"]).into(),
                _ => Step::advice("ask only for what is locked, or change the pin and run `cudafind lock`")
                    .into(),
            },
            Self::NoToolkit { survey, .. } => {
                let options = &survey.options;
                let added = installable::additions(options.require.iter().map(|query| query.piece));
                let names: Vec<_> = added.into_iter().map(installable::with_name).collect();
                let names: Vec<_> = names.iter().map(String::as_str).collect();
                let suitable = suitable_releases(survey, &options.gpus);
                match &options.cuda {
                    None if suitable.last().is_none_or(|newest| *newest < OLDEST_INSTALLABLE) => {
                        use_one_of(survey, &suitable)
                    }
                    wanted => packages::own_install(wanted.clone(), &names),
                }
            }
            Self::Lacks { survey, install, query } => {
                packages::supply_in(survey, install, query.piece.family, query.kind(), install.release())
            }
        })
    }
}

impl Curable for Unsuitable<'_> {
    fn cure(&self) -> Option<Fix> {
        let survey = &self.set.survey;
        let mut suitable = suitable_releases(survey, &self.gpus);
        match self.misfit {
            Misfit::Gpu(gpu) if releases::releases_for(gpu).is_none() => {
                return Some(Step::use_release(format!(">{}", self.release).parse().ok()?).into());
            }
            Misfit::OlderRuntime(runtime) => suitable.retain(|release| *release == runtime),
            _ => suitable.retain(|release| *release != self.release),
        }
        Some(in_conda(self.set, &suitable).unwrap_or_else(|| use_one_of(survey, &suitable)))
    }
}

/// A conda environment without a compiler has CUDA for its own programs. They load it from there whatever else is
/// installed, so it is the environment that must change.
fn in_conda(set: &Set, suitable: &[Release]) -> Option<Fix> {
    let (install, release) = (&set.anchor.install, suitable.last()?);
    let is_for_running = install.layout() == Layout::Conda && !install.has(known::NVCC);
    (is_for_running && pinned(&set.survey).is_none()).then_some(())?;
    let (host, prefix) = (&set.survey.host, install.root());
    let moved = conda::to_cuda(host, prefix, release.major, &release.to_string(), &|_| false);
    let manager = managers::of_conda(host, prefix);
    Some(Fix::from_iter(moved.first).then(Step::InstallPackages {
        manager,
        requirements: moved.specs,
        again: false,
    }))
}

/// The releases that the driver runs and that can target `gpus`, oldest first. Of those, the ones that the project's
/// pin allows, that go with the frameworks and whose PTX the driver compiles, as far as there are any.
pub fn suitable_releases(survey: &Survey, gpus: &[Arch]) -> Vec<Release> {
    let driver = survey.driver();
    let mut suitable: Vec<Release> = (10..=NEWEST_MAJOR).flat_map(Release::all_of).collect();
    suitable.retain(|release| {
        releases::driver_branch(*release).is_some()
            && gpus.iter().all(|gpu| releases::targets(*release, *gpu))
    });
    suitable.retain(|release| driver.is_none_or(|driver| driver.runs(*release)));
    let mut prefer = |is_better: &dyn Fn(&Release) -> bool| {
        if suitable.iter().any(is_better) {
            suitable.retain(is_better);
        }
    };
    if let Some(pin) = pinned(survey) {
        prefer(&|release| pin.allows(*release));
    }
    if let Some(framework) = survey.frameworks().first() {
        prefer(&|release| release.major == framework.major);
    }
    prefer(&|release| driver.is_none_or(|driver| driver.compiles_ptx(*release)));
    if let Some(own) = survey.frameworks().first().and_then(|framework| framework.release) {
        prefer(&|release| *release == own);
    }
    suitable
}

/// The releases that the project's file asks for, unless the request has others.
fn pinned(survey: &Survey) -> Option<&Spec> {
    survey.options.pinned_in(Key::Cuda).and(survey.options.cuda.as_ref())
}

/// Makes builds use one of `suitable`, which is oldest first. Where none is installed or can be, the driver must change.
pub fn use_one_of(survey: &Survey, suitable: &[Release]) -> Fix {
    let is_installed = || {
        let mut installs = survey.everything().iter().map(|lead| &lead.install);
        installs
            .any(|install| install.release_of(known::NVCC).is_some_and(|release| suitable.contains(&release)))
    };
    let is_outside_pin = pinned(survey).is_some_and(|pin| !suitable.iter().any(|it| pin.allows(*it)));
    match (range(suitable), suitable.last()) {
        // The pin and the lock are the whole team's, so no plan goes around them.
        (Some(spec), _) if is_outside_pin => Step::advice(format!(
            "build on a machine that suits the project's pin, or change that with `cudafind pin {}`",
            pasteable(spec.to_string())
        ))
        .into(),
        (Some(spec), Some(newest)) if survey.options.lock.is_some() => match *newest >= OLDEST_INSTALLABLE {
            true => Fix::from(Step::run(["cudafind", "lock", "--cuda", &spec.to_string()]))
                .then(Step::run(["cudafind", "install", "--locked"]))
                .remark("the lock is the whole team's, so commit it"),
            false => {
                Step::advice(format!("build without --locked, with CUDA {spec}, which cannot be locked"))
                    .into()
            }
        },
        (Some(spec), Some(newest)) if *newest >= OLDEST_INSTALLABLE || is_installed() => {
            Step::use_release(spec).into()
        }
        (Some(spec), _)
            if survey.driver().is_some_and(|driver| driver.runs(OLDEST_INSTALLABLE))
                || survey.driver().is_none() =>
        {
            packages::own_install(Some(spec), &[])
        }
        (spec, _) => {
            let instead = spec.map(|spec| {
                format!(", or install CUDA {spec} from your distribution or with NVIDIA's installer")
            });
            Step::advice(format!("update the NVIDIA driver{}", instead.unwrap_or_default())).into()
        }
    }
}

/// The shortest way to ask for `releases`, which are oldest first.
fn range(releases: &[Release]) -> Option<Spec> {
    let (oldest, newest) = (*releases.first()?, *releases.last()?);
    let is_known = |major, minor| releases::driver_branch(Release::new(major, minor)).is_some();
    let ends_its_major = !(newest.minor + 1..=Release::LAST_MINOR).any(|minor| is_known(newest.major, minor));
    let text = match (oldest.minor, ends_its_major) {
        _ if oldest == newest => oldest.to_string(),
        (0, true) if oldest.major == newest.major => oldest.major.to_string(),
        (_, true) if newest.major == NEWEST_MAJOR => format!(">={oldest}"),
        (_, true) => format!(">={oldest},<{}", newest.major + 1),
        _ if oldest.major == 10 => format!("<={newest}"),
        _ => format!(">={oldest},<={newest}"),
    };
    text.parse().ok()
}
