//! One cause is reported once, though several checks may see its effects.

use crate::checks::MAX_ROWS;
use crate::finding::{Code, Finding, in_order};
use crate::text::file_name;

pub(super) fn only_causes(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    for finding in in_order(findings) {
        if let Some(cause) = kept.iter_mut().find(|cause| explains(cause, &finding)) {
            cause.severity = cause.severity.max(finding.severity);
        } else if let Some(twin) = kept.iter_mut().find(|twin| has_same_cause(twin, &finding)) {
            absorb(twin, finding);
        } else {
            // The more exact of two accounts of one file takes the place of the other.
            kept.retain(|vague| !supersedes(&finding, vague));
            kept.push(finding);
        }
    }
    kept
}

fn share_culprit(one: &Finding, other: &Finding) -> bool {
    other.paths.first().is_some_and(|culprit| one.paths.contains(culprit))
}

fn explains(cause: &Finding, effect: &Finding) -> bool {
    use Code::{
        DamagedFile, DriverMismatch, DriverTooOld, LibraryMissing, LibraryShadowed, MissingComponent,
        PackageDamaged, PtxTooNew, SymbolMissing, VersionSkew, WrongArchitecture,
    };
    let names_its_file = || cause.paths.iter().any(|path| effect.summary.contains(&*file_name(path)));
    match (cause.code, effect.code) {
        (PackageDamaged | DamagedFile | WrongArchitecture, LibraryMissing | MissingComponent) => {
            effect.severity > crate::Severity::Note && names_its_file()
        }
        (DamagedFile, DamagedFile) | (WrongArchitecture, WrongArchitecture) => share_culprit(cause, effect),
        (VersionSkew, SymbolMissing) | (DriverMismatch, DriverTooOld | PtxTooNew | LibraryShadowed) => {
            share_culprit(cause, effect)
        }
        (LibraryMissing, LibraryMissing) => cause.paths == effect.paths && cause.fix == effect.fix,
        _ => false,
    }
}

fn supersedes(exact: &Finding, vague: &Finding) -> bool {
    let is_same_file = exact.paths.first() == vague.paths.first() && exact.severity >= vague.severity;
    match (exact.code, vague.code) {
        (Code::SymbolMissing, Code::LibraryShadowed) => is_same_file,
        (Code::DamagedFile | Code::WrongArchitecture, Code::PackageDamaged) => {
            vague.paths.len() == 1 && is_same_file
        }
        _ => false,
    }
}

/// Files that one entry of a search path puts in the way are mended by one command.
fn has_same_cause(one: &Finding, other: &Finding) -> bool {
    let shares_directory =
        || one.paths.first().map(|path| path.parent()) == other.paths.first().map(|path| path.parent());
    one.code == other.code
        && match one.code {
            Code::DriverTooOld => true,
            Code::StubAtRuntime | Code::LibraryShadowed => shares_directory(),
            Code::SymbolMissing | Code::WrongArchitecture => one.fix == other.fix && shares_directory(),
            _ => false,
        }
}

fn absorb(twin: &mut Finding, finding: Finding) {
    if let Some(culprit) = finding.paths.first().filter(|path| !twin.paths.contains(path)) {
        if twin.evidence.len() < MAX_ROWS {
            twin.evidence.push(vec!["likewise".to_owned(), culprit.display().to_string()]);
        }
        twin.paths.push(culprit.clone());
    }
}
