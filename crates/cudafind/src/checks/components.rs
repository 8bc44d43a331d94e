//! Findings about single components: missing, damaged, foreign, or of the wrong release.

use super::fixes;
use crate::catalog::{self, Kind, LibraryName, Piece, Query, Tie, piece};
use crate::evidence::{Unusable, examine};
use crate::finding::{Code, Finding, Severity};
use crate::host::Defect;
use crate::layouts::{Install, Layout};
use crate::resolve::{Loss, Passed, Refusal, Refused, Set};
use crate::sources::Stage;
use crate::survey::Survey;
use crate::text::file_name;
use crate::toolkit::Candidate;
use crate::{Release, driver};
use std::path::{Path, PathBuf};

/// What nvcc needs to build and link any program.
const FOR_COMPILING: [(&str, Kind); 8] = [
    ("cudart", Kind::Include),
    ("crt", Kind::Include),
    ("libdevice", Kind::Bitcode),
    ("cudafe++", Kind::Tool),
    ("fatbinary", Kind::Tool),
    ("nvlink", Kind::Tool),
    ("cudart", Kind::Static),
    ("cudadevrt", Kind::Static),
];

/// The most refused files that one finding lists.
const MAX_ROWS: usize = 12;

pub(crate) fn about(set: &Set, query: &Query) -> Vec<Finding> {
    let mut findings = of_refusals(set, query.piece);
    if set.answer(query).is_none() {
        findings.push(missing(set, query));
    } else {
        findings.extend(missing_siblings(set, query.piece));
    }
    if query.piece.is("cudadevrt", Kind::Static) {
        findings.extend(stray_archive(set));
    }
    merged(findings)
}

pub(crate) fn about_all(set: &Set) -> Vec<Finding> {
    let mut findings = Vec::new();
    for family in catalog::families().filter(|family| family.tie != Tie::Driver) {
        let pieces = family.pieces().filter(|piece| piece.is_listed(set.survey.target));
        for piece in pieces.take(if set.may_have(family) { usize::MAX } else { 1 }) {
            findings.extend(of_refusals(set, piece));
        }
        findings.extend(missing_siblings(set, family.lead()));
    }
    findings.extend(stray_archive(set));

    findings.extend(about_compiling(set));
    merged(findings)
}

/// What stands between the toolkit and a compiled program.
pub(crate) fn about_compiling(set: &Set) -> Vec<Finding> {
    let needed = FOR_COMPILING.into_iter().chain([("nvcc", Kind::Tool)]);
    let mut findings: Vec<_> = needed.flat_map(|(name, kind)| of_refusals(set, piece(name, kind))).collect();
    // What was refused has been reported with its cause.
    let absent = |&(name, kind): &(&str, Kind)| {
        let piece = piece(name, kind);
        (set.lookup(piece).found.is_none() && !set.anchor.install.has(piece))
            .then(|| missing(set, &piece.into()))
    };
    if set.get("nvcc", Kind::Tool).is_none() {
        let cannot_compile = |finding| Finding {
            severity: Severity::Note,
            summary: "this toolkit can run programs, but has no nvcc to compile them".into(),
            ..finding
        };
        findings
            .extend(absent(&("nvcc", Kind::Tool)).filter(|_| !set.survey.is_for_run()).map(cannot_compile));
    } else if !set.survey.is_for_run() {
        findings.extend(FOR_COMPILING.iter().filter_map(absent));
        // From CUDA 12, `cuda_fp16.h` and others include CCCL's `nv/target`.
        let needs_cccl = set.release.is_some_and(|release| release.major >= 12);
        findings.extend(
            absent(&("cccl", Kind::Include))
                .filter(|_| needs_cccl)
                .map(|finding| Finding { severity: Severity::Warning, ..finding }),
        );
    }
    merged(findings)
}

/// One finding for files that are wrong in the same way and are mended by the same command.
pub(super) fn merged(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    let mut first_of = std::collections::HashMap::new();
    for finding in findings {
        let is_one_cause =
            matches!(finding.code, Code::VersionSkew | Code::WrongArchitecture | Code::DamagedFile);
        let fix = finding.fix.clone().filter(|_| finding.code != Code::WrongArchitecture);
        let index = *first_of.entry((finding.code, fix)).or_insert(merged.len());
        match merged.get_mut(index).filter(|_| is_one_cause) {
            None => merged.push(finding),
            Some(first) if finding.paths.iter().all(|path| first.paths.contains(path)) => {
                first.severity = first.severity.max(finding.severity)
            }
            Some(first) => {
                first.severity = first.severity.max(finding.severity);
                first
                    .evidence
                    .extend(finding.evidence.into_iter().take(MAX_ROWS.saturating_sub(first.evidence.len())));
                first.paths.extend(finding.paths);
            }
        }
    }
    merged
}

fn of_refusals(set: &Set, piece: Piece) -> Vec<Finding> {
    let lookup = set.lookup(piece);
    let finding = |refused: &Refused| {
        let is_own = set.is_own(&refused.install);
        let is_named =
            set.survey.named_for(piece.family).iter().any(|lead| lead.install.is(&refused.install));
        let finding = match &refused.why {
            Refusal::Unusable(Unusable::Foreign(_)) if set.survey.is_cross() => return None,
            Refusal::Unusable(_)
                if !is_own
                    && !is_named
                    && refused
                        .install
                        .major()
                        .zip(set.major)
                        .is_some_and(|(theirs, ours)| theirs != ours) =>
            {
                return None;
            }
            Refusal::Unusable(why) => {
                unusable(&set.survey, &refused.install, refused.piece, &refused.file, *why)?
            }
            Refusal::Broken(finding) if is_own => (**finding).clone(),
            Refusal::Rule(rule) if is_own || is_named => skew(set, refused, rule),
            Refusal::Broken(_) | Refusal::Rule(_) => return None,
        };
        let is_replaced = set.lookup(refused.piece).found.is_some();
        let severity = match &refused.why {
            _ if finding.severity == Severity::Note => Severity::Note,
            // What it hides is not known to be there at all.
            Refusal::Unusable(_) if finding.paths.first() != Some(&refused.file) => Severity::Warning,
            _ if is_own && !is_replaced => Severity::Error,
            _ => Severity::Warning,
        };
        Some(Finding { severity, ..finding })
    };
    lookup.refused.iter().filter_map(finding).collect()
}

fn skew(set: &Set, refused: &Refused, rule: &str) -> Finding {
    let Refused { piece, install, file, .. } = refused;
    let summary = format!("{} does not go with the rest of the toolkit", piece.file_name(set.survey.target));
    let finding = Finding::error(Code::VersionSkew, summary).file("", file, rule);
    let is_for_compiling =
        matches!(piece.family.tie, Tie::Compiler | Tie::AfterCompiler | Tie::WithCompiler | Tie::Archive)
            || piece.component.name == "crt";
    let shares_site = install.layout() == Layout::Wheels
        && set
            .survey
            .everything()
            .iter()
            .any(|lead| !lead.install.is(install) && lead.install.shape.site == install.shape.site);
    // Wheels that only feed a JIT are often of other minors, and another major's libraries may share the site.
    let is_harmless =
        is_for_compiling && !install.has(self::piece("nvcc", Kind::Tool)) && piece.family.tie != Tie::Archive
            || piece.family.tie == Tie::Addon && shares_site
            || install.layout() == Layout::Debian && !install.has(self::piece("nvcc", Kind::Tool));
    let fix = match piece.family.tie {
        Tie::Addon if !set.is_own(install) => format!(
            "unset {}",
            set.survey
                .named_for(piece.family)
                .iter()
                .map(|lead| lead.source.as_str())
                .collect::<Vec<_>>()
                .join(" ")
        ),
        Tie::Addon | Tie::Major | Tie::JitLinker => fixes::supply(set, install, piece.family, piece.kind),
        _ => fixes::align(set, install),
    };
    Finding { severity: if is_harmless { Severity::Note } else { Severity::Error }, ..finding }.fix(fix)
}

/// The finding for a file that no toolkit could use, unless that is nothing out of the ordinary.
pub(super) fn unusable(
    survey: &Survey,
    install: &Install,
    piece: Piece,
    file: &Path,
    why: Unusable,
) -> Option<Finding> {
    let name = file_name(file);
    let fix = fixes::reinstall_in(survey, install, piece.family, install.release());
    match why {
        // Debian's -dev package has a link for every library, installed or not.
        Unusable::Damaged(Defect::Dangling)
            if install.layout() == Layout::Debian && name.ends_with(".so") =>
        {
            None
        }
        Unusable::Damaged(defect) => {
            // An unreadable directory is the cause, and not each file that it hides.
            let enclosing = file.ancestors().find_map(|path| survey.host.real(path).ok());
            let cause = &enclosing.filter(|_| defect == Defect::Unreadable).unwrap_or(file.to_owned());
            let fix = match defect {
                Defect::Unreadable => format!("sudo chmod -R a+rX {}", crate::text::pasteable(cause)),
                Defect::NotExecutable => format!("chmod +x {}", crate::text::pasteable(cause)),
                _ => fix,
            };
            Some(
                Finding::warning(Code::DamagedFile, format!("{} is {defect}", file_name(cause)))
                    .file("", cause, defect)
                    .fix(fix),
            )
        }
        Unusable::Foreign(_) => {
            let summary = format!("{name} is {why}, not for {}", survey.target);
            Some(Finding::warning(Code::WrongArchitecture, summary).file("", file, why).fix(fix))
        }
        Unusable::Stub | Unusable::NotAStub => None,
    }
}

pub(crate) fn candidates(set: &Set, query: &Query) -> Vec<Candidate> {
    let (survey, piece) = (&set.survey, query.piece);
    let answer = set.lookup(piece).found.clone();
    let verdict = |path: &Path, file: &Path, objection: Option<String>, source: &str| {
        let taken = answer.as_ref().is_some_and(|answer| answer.file == file);
        let reason = match (objection, &answer) {
            (Some(objection), _) => objection,
            (None, Some(answer)) if taken && set.answer(query).is_none() => {
                format!(
                    "is {}, and is not {}",
                    answer.facts.described(),
                    query.file.as_deref().unwrap_or_default()
                )
            }
            (None, Some(answer)) if taken => format!("taken: {}, from {source}", answer.facts.described()),
            (None, Some(_)) => "would do, but comes later".to_owned(),
            (None, None) => match &set.provider(piece.family).found {
                Some(provider) => format!(
                    "would split {}, which comes from {}",
                    piece.family.name,
                    provider.install.root().display()
                ),
                None => format!("has none of the rest of {} beside it", piece.family.name),
            },
        };
        Candidate { path: path.to_owned(), taken: taken && set.answer(query).is_some(), reason }
    };
    if piece.family.tie == Tie::Driver {
        return driver_copies(survey, piece)
            .map(|(path, objection)| verdict(&path, &path, objection, "the driver"))
            .collect();
    }
    let sources: Vec<_> = set.sources(piece.family).collect();
    let judged =
        sources.iter().flat_map(|source| set.candidates(source, piece).map(move |judged| (source, judged)));
    judged
        .map(|(source, (found, judged))| {
            verdict(&found.path, &found.file, judged.err().map(|why| why.to_string()), &source.source)
        })
        .collect()
}

pub(crate) fn missing(set: &Set, query: &Query) -> Finding {
    let (piece, target) = (query.piece, set.survey.target);
    let family = piece.family;
    let name = query.file.clone().unwrap_or_else(|| piece.file_name(target));
    let release = set.release.map_or(String::new(), |release| format!(" {release}"));
    let wanted_major = query
        .file
        .as_deref()
        .and_then(crate::evidence::major_of_soname)
        .filter(|&major| set.major != Some(major));
    let outside = |release: &Release| !family.exists_in(*release);
    let finding = |summary| Finding::error(Code::MissingComponent, summary);
    let mut finding = match (set.release.filter(outside), family.removed, family.since) {
        _ if family.tie == Tie::Driver => return with_refused_drivers(&set.survey, piece),
        _ if let Some(major) = wanted_major => {
            finding(format!("{name} needs CUDA {major}, and the toolkit is{release}"))
                .fix(format!("cudafind install {major} --with {}", query.name()))
        }
        (Some(ours), Some((gone, successor)), _) if ours >= gone => {
            finding(format!("{} was removed in CUDA {gone}", family.name)).fix(format!("use {successor}"))
        }
        (Some(ours), _, Some(since)) => {
            finding(format!("{} came with CUDA {since}, and the toolkit is {ours}", family.name))
                .fix(format!("cudafind install '>={since}'"))
        }
        _ => {
            let provider = set.provider(family);
            let install = provider.found.as_ref().map_or(&set.anchor.install, |provider| &provider.install);
            let what = if piece.kind == Kind::Stub && !target.is_windows() { "stub " } else { "" };
            finding(format!("CUDA{release} at {} has no {what}{name}", set.anchor.install.root().display()))
                .fix(fixes::supply(set, install, family, piece.kind))
        }
    };
    for candidate in candidates(set, query).into_iter().take(MAX_ROWS) {
        finding = finding.file("refused", &candidate.path, candidate.reason);
    }
    finding
}

pub(crate) fn no_driver(survey: &Survey, piece: Piece) -> Finding {
    let summary =
        format!("found no {}, which comes with the NVIDIA driver", driver::soname(piece, survey.target));
    let finding = Finding::note(Code::DriverMissing, summary);
    match Piece::named(piece.component.name, Kind::Stub) {
        Some(_) => finding
            .row("to link without a driver:", format!("cudafind find {} --kind stub", piece.component.name)),
        None => finding,
    }
}

/// As [`no_driver`], with the files of that name that were refused.
pub(crate) fn with_refused_drivers(survey: &Survey, piece: Piece) -> Finding {
    let refused = driver_copies(survey, piece).filter_map(|(path, objection)| Some((path, objection?)));
    refused
        .take(MAX_ROWS)
        .fold(no_driver(survey, piece), |finding, (path, why)| finding.file("refused", &path, why))
}

fn driver_copies(survey: &Survey, piece: Piece) -> impl Iterator<Item = (PathBuf, Option<String>)> {
    driver::copies(&survey.host, survey.target, piece).map(move |path| {
        let objection = examine(&survey.host, &path, piece, survey.target, || None).err();
        (path, objection.map(|why| why.to_string()))
    })
}

/// What the first install that lacked something required would need.
pub(super) fn required(survey: &Survey, passed: &Passed) -> Option<Finding> {
    let Loss::Lacks(query) = &passed.loss else { return None };
    let install = &passed.lead.install;
    let summary = format!("{} {}", install.root().display(), passed.loss);
    let fix = fixes::supply_in(survey, install, query.piece.family, query.kind(), install.release());
    Some(Finding::error(Code::MissingComponent, summary).about(install.root()).fix(fix))
}

fn missing_siblings(set: &Set, piece: Piece) -> Vec<Finding> {
    let Some(artifact) = set.lookup(piece).found.clone() else { return Vec::new() };
    let absent = piece.siblings().filter(|sibling| set.lookup(*sibling).found.is_none());
    let finding = |sibling: Piece| {
        let version = LibraryName::parse(&file_name(&artifact.path)).and_then(|name| name.version);
        let version = if sibling.component.name == "nvrtc-builtins" {
            artifact.release.map(Into::into)
        } else {
            version
        };
        let suffix = version
            .filter(|_| !set.survey.target.is_windows())
            .map(|version| format!(".{version}"))
            .unwrap_or_default();
        let summary = format!(
            "{} needs {}{suffix}, which is not beside it",
            file_name(&artifact.path),
            sibling.file_name(set.survey.target)
        );
        let fix = fixes::reinstall(set, artifact.install().unwrap_or(&set.anchor.install), piece.family);
        Finding::error(Code::LibraryMissing, summary).file("", &artifact.path, "").fix(fix)
    };
    absent.map(finding).collect()
}

/// A runtime wheel without a linker of its own: other finders pair its archive with the toolkit's older linker.
fn stray_archive(set: &Set) -> Option<Finding> {
    let archive = piece("cudadevrt", Kind::Static);
    let linkers = [piece("nvlink", Kind::Tool), piece("nvJitLink", Kind::Shared)];
    let ours = set.release?;
    let packages = set.survey.leads(Stage::Packages).iter().map(|lead| &lead.install);
    let mut strays =
        packages.filter(|install| !set.is_own(install) && !linkers.iter().any(|linker| install.has(*linker)));
    let (stray, path, theirs) = strays.find_map(|install| {
        let (path, evidence) = install.healthy(archive)?;
        Some((install, path, evidence.release.filter(|theirs| *theirs > ours)?))
    })?;
    let summary = format!(
        "a wheel's libcudadevrt.a is {theirs}, which the toolkit's {ours} linker rejects; other tools will pick it"
    );
    let mut finding = Finding::warning(Code::VersionSkew, summary).file("refused", &path, theirs);
    if let Some(taken) = &set.lookup(archive).found {
        finding = finding.file("taken", &taken.path, ours);
    }
    Some(finding.fix(fixes::supply(set, stray, archive.family, Kind::Static)))
}
