//! The findings about one component, or about all of them.

use super::absent::{missing, missing_siblings};
use super::refused::{merged, of_refusals, stray_archive};
use crate::catalog::{self, Kind, Query, Tie, piece};
use crate::finding::{Finding, Severity};
use crate::lists::{PushAll, ToList};
use crate::resolve::Set;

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

pub fn about(set: &Set, query: &Query) -> Vec<Finding> {
    let mut findings = of_refusals(set, query.piece);
    if set.answer(query).is_none() {
        findings.push(missing(set, query));
    } else {
        findings.push_all(missing_siblings(set, query.piece));
    }
    if query.piece.is("cudadevrt", Kind::Static) {
        findings.push_all(stray_archive(set));
    }
    merged(findings)
}

pub fn about_all(set: &Set) -> Vec<Finding> {
    let mut findings = Vec::new();
    for family in catalog::families().filter(|family| family.tie != Tie::Driver) {
        let pieces = family.pieces().filter(|piece| piece.is_listed(set.survey.target));
        for piece in pieces.take(if set.may_have(family) { usize::MAX } else { 1 }) {
            findings.push_all(of_refusals(set, piece));
        }
        findings.push_all(missing_siblings(set, family.lead()));
    }
    findings.push_all(stray_archive(set));
    findings.push_all(super::selection::of_sources(&set.survey));
    findings.push_all(about_compiling(set));
    merged(findings)
}

/// What stands between the toolkit and a compiled program.
pub fn about_compiling(set: &Set) -> Vec<Finding> {
    let needed = FOR_COMPILING.into_iter().chain([("nvcc", Kind::Tool)]);
    let mut findings = needed.flat_map(|(name, kind)| of_refusals(set, piece(name, kind))).to_list();
    // What was refused has been reported with its cause.
    let absent = |&(name, kind): &(&str, Kind)| {
        let piece = piece(name, kind);
        (set.lookup(piece).found.is_none() && !set.anchor.install.has(piece))
            .then(|| missing(set, &piece.into()))
    };
    if set.get("nvcc", Kind::Tool).is_none() {
        let cannot_compile = |mut finding: Finding| {
            finding.summary = "this toolkit can run programs, but has no nvcc to compile them".into();
            finding.severity(Severity::Note)
        };
        findings
            .push_all(absent(&("nvcc", Kind::Tool)).filter(|_| !set.survey.is_for_run()).map(cannot_compile));
    } else if !set.survey.is_for_run() {
        findings.push_all(FOR_COMPILING.iter().filter_map(absent));
        // From CUDA 12, `cuda_fp16.h` and others include CCCL's `nv/target`.
        let needs_cccl = set.release.is_some_and(|release| release.major >= 12);
        findings.push_all(
            absent(&("cccl", Kind::Include))
                .filter(|_| needs_cccl)
                .map(|finding| finding.severity(Severity::Warning)),
        );
    }
    merged(findings)
}
