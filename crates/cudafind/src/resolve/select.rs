//! Choosing the install that anchors the toolkit.

use super::{Loss, Set, Shortfall, Unmet};
use crate::catalog::known;
use crate::resolve::architectures;
use crate::sources::survey::Survey;
use crate::sources::{Lead, Stage};
use foldhash::HashSet;
use std::sync::Arc;

pub struct Passed {
    pub lead: Lead,
    pub loss: Loss,
}

pub struct Selection {
    pub set: Option<Arc<Set>>,
    /// The installs that were weighed and lost, in order.
    pub passed: Vec<Passed>,
}

/// What a candidate lacks of each preference, most important first.
type Shortfalls = [Option<Shortfall>; 6];

pub fn select(survey: &Arc<Survey>) -> Selection {
    let mut passed = Vec::new();
    let mut seen = HashSet::default();
    for group in survey.order() {
        let mut ranked: Vec<(Set, Shortfalls)> = Vec::new();
        // Weighing an install reads the driver and the frameworks, which is no use where it has no rival.
        let has_rivals = !matches!(group, [stage] if survey.leads(*stage).len() == 1);
        let leads = group.iter().flat_map(|&stage| survey.leads(stage));
        for lead in leads.filter(|lead| seen.insert(Arc::as_ptr(&lead.install))) {
            match admit(survey, lead) {
                Err(loss) => passed.push(Passed { lead: lead.clone(), loss }),
                Ok(set) => {
                    let shortfalls = if has_rivals && !lead.stage.is_binding() {
                        shortfalls(&set)
                    } else {
                        Shortfalls::default()
                    };
                    let is_settled = shortfalls.iter().all(Option::is_none);
                    ranked.push((set, shortfalls));
                    if is_settled {
                        break;
                    }
                }
            }
        }
        if let Some(set) = best(ranked, &mut passed) {
            let set = if survey.is_for_run() { with_linkable_archive(set, &mut passed) } else { set };
            return Selection { set: Some(Arc::new(set)), passed };
        }
        if group.contains(&Stage::Named) && survey.options.toolkit.is_some() {
            break;
        }
    }
    Selection { set: None, passed }
}

fn best(mut ranked: Vec<(Set, Shortfalls)>, passed: &mut Vec<Passed>) -> Option<Set> {
    let rank = |shortfalls: &Shortfalls| shortfalls.each_ref().map(Option::is_some);
    let winner = (0..ranked.len()).min_by_key(|&index| rank(&ranked[index].1))?;
    let (set, lacks) = ranked.remove(winner);
    for (loser, shortfalls) in ranked {
        let deciding =
            shortfalls.into_iter().zip(&lacks).find_map(|(loser, winner)| loser.filter(|_| winner.is_none()));
        let loss = deciding.map_or(Loss::Later, Loss::Outranked);
        passed.push(Passed { lead: loser.anchor, loss });
    }
    Some(set)
}

fn admit(survey: &Arc<Survey>, lead: &Lead) -> Result<Set, Loss> {
    let install = &lead.install;
    if !install.is_usable() && lead.stage != Stage::Loaded {
        return Err(Loss::Unusable);
    }
    if matches!(lead.stage, Stage::Default | Stage::Others) && install.is_only_links() {
        return Err(Loss::Unusable);
    }
    if matches!(lead.stage, Stage::Packages | Stage::Loader) && !install.has_shared_library() {
        return Err(Loss::Unmet(Unmet::NoLibrary));
    }
    let set = Set::new(survey, lead);
    let loaded =
        survey.loaded().iter().filter(|library| library.binds_major()).find_map(|library| library.major);
    if let Some(spec) = &survey.options.cuda
        && !set
            .release
            .map_or(set.major.is_some_and(|major| spec.allows_major(major)), |release| spec.allows(release))
    {
        return Err(Loss::Unmet(Unmet::OutsideRange { found: set.release, wanted: spec.clone() }));
    }
    if let Some(major) = loaded.filter(|&major| set.major != Some(major)) {
        return Err(Loss::Unmet(Unmet::OtherMajorLoaded { found: set.release, loaded: major }));
    }
    if set.major.is_none() && !matches!(lead.stage, Stage::Named | Stage::Variables) {
        return Err(Loss::Unmet(Unmet::UnknownRelease));
    }
    match survey.options.require.iter().find(|query| set.answer(query).is_none()) {
        Some(query) => Err(Loss::Lacks(query.clone())),
        None => Ok(set),
    }
}

fn shortfalls(set: &Set) -> Shortfalls {
    let survey = &set.survey;
    let framework = survey.frameworks().first().map(|framework| (framework.major, framework.name));
    let framework = survey
        .loaded()
        .iter()
        .find_map(|library| Some((library.major?, library.piece.family.name)))
        .or(framework);
    let driver = survey.driver();
    let driver_lacks = |can: fn(&crate::Driver, crate::Release) -> bool| {
        driver.zip(set.release).filter(|(driver, release)| !can(driver, *release))
    };
    let for_build = |release: Option<crate::Release>| release.filter(|_| !survey.is_for_run());
    let gpu = || survey.options.gpus.iter().find(|gpu| !architectures::supports(set, **gpu));
    [
        (!survey.is_for_run() && !has_working_compiler(set)).then_some(Shortfall::NoCompiler),
        framework
            .filter(|(major, _)| set.major != Some(*major))
            .map(|(major, than)| Shortfall::OtherMajor { than, major }),
        driver_lacks(crate::Driver::runs)
            .map(|(driver, _)| Shortfall::TooNewForDriver(driver.clone()))
            .or_else(|| gpu().map(|gpu| Shortfall::LacksGpu(*gpu))),
        driver_lacks(crate::Driver::compiles_ptx).map(|(driver, _)| Shortfall::PtxTooNew(driver.clone())),
        for_build(set.frameworks_runtime())
            .filter(|runtime| set.release > Some(*runtime))
            .map(Shortfall::NewerThanRuntime),
        survey.frameworks().iter().find_map(|framework| {
            let release = for_build(framework.release).filter(|release| set.release != Some(*release))?;
            Some(Shortfall::OtherMinor { than: framework.name, release })
        }),
    ]
}

/// Its own nvcc, with its own headers. Only a cross build takes its compiler from elsewhere as a matter of course.
fn has_working_compiler(set: &Set) -> bool {
    let own = |piece| set.pick(&set.anchor, piece).found.is_some();
    if set.survey.is_cross() {
        return set.get(known::NVCC).is_some();
    }
    own(known::NVCC) && own(known::CUDART_HEADERS) && set.anchor.install.has(known::CRT_HEADERS)
}

/// A stray runtime wheel brings a `libcudadevrt.a` that no linker here may be new enough for. The install that
/// has a linker then gives the runtime too, so that both can be had.
fn with_linkable_archive(set: Set, passed: &mut Vec<Passed>) -> Set {
    let (survey, install) = (&set.survey, &set.anchor.install);
    let (archive, linker) = (known::CUDADEVRT, known::NVJITLINK);
    let compiles = [linker, known::NVRTC, known::NVVM].into_iter().any(|piece| install.has(piece));
    if set.anchor.stage != Stage::Packages
        || compiles
        || !install.has(archive)
        || set.lookup(linker).found.is_some()
    {
        return set;
    }
    let holders = survey.holders(linker.family);
    let others = holders.iter().filter_map(|lead| admit(survey, lead).ok());
    let links = |other: &Set| {
        other.major == set.major && [archive, linker].iter().all(|&piece| other.lookup(piece).found.is_some())
    };
    let Some(other) = others.into_iter().find(links) else { return set };
    let loss = Loss::Outranked(Shortfall::UnlinkableArchive);
    passed.push(Passed { lead: set.anchor.clone(), loss });
    let mut replacement = Set::new(survey, &other.anchor);
    replacement.packages = Some(set.anchor);
    replacement
}
