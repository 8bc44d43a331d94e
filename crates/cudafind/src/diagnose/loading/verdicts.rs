//! What is wrong with the copy of a CUDA library that the loader takes, or with finding none.

use super::names::cuda_library;
use super::opened::DRIVER;
use super::process::{Binding, Edge, Linker, Process, Scope, Taken};
use super::symbols::Tables;
use super::wheels::Preloads;
use crate::catalog::{Kind, Piece, Stamp, Tie};
use crate::checks::fixes;
use crate::diagnose::driver;
use crate::diagnose::remedies::{self, Better};
use crate::evidence::{Unusable, check, examine, major_of_soname};
use crate::finding::{Code, Finding, Severity};
use crate::loader::Rule;
use crate::resolve::Set;
use crate::survey::Memo;
use crate::text::file_name;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most files that one finding lists as needing a library.
const MAX_IMPORTERS: usize = 6;

/// A library as one file asks for it.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    pub piece: Piece,
    pub search_paths: (&'a [PathBuf], &'a [PathBuf]),
    pub preloads: &'a Preloads,
}

impl<'a> Wanted<'a> {
    /// As a file with no RPATH or RUNPATH asks.
    pub fn plainly(name: &'a str, preloads: &'a Preloads) -> Option<Self> {
        Some(Self { name, piece: cuda_library(name)?.piece, search_paths: (&[], &[]), preloads })
    }
}

/// Gathers findings, one for each fault however many files meet it.
pub(crate) struct Verdicts<'a> {
    linker: &'a Linker<'a>,
    set: Option<&'a Set>,
    tables: Tables<'a>,
    installed: Memo<String, Arc<[PathBuf]>>,
    findings: Vec<Finding>,
    known: HashMap<(Code, String), (usize, usize)>,
}

impl<'a> Verdicts<'a> {
    pub fn new(linker: &'a Linker<'a>, set: Option<&'a Set>) -> Self {
        let tables = Tables::new(&linker.survey.host);
        Self { linker, set, tables, installed: Memo::default(), findings: Vec::new(), known: HashMap::new() }
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Adds what is wrong in `process`. Where its first file may never be loaded, a missing library is only a note.
    pub fn judge(&mut self, process: &Process, preloads: &Preloads, is_optional: bool) {
        for edge in &process.edges {
            let importer = &process.objects[edge.importer];
            let Some(wanted) = Wanted::plainly(&edge.name, preloads) else { continue };
            for mut finding in
                self.of_edge(process, edge, Wanted { search_paths: importer.search_paths(), ..wanted })
            {
                if is_optional && finding.code == Code::LibraryMissing {
                    finding.severity = Severity::Note;
                }
                self.add(finding, &importer.path, edge.binding);
            }
        }
    }

    fn add(&mut self, finding: Finding, importer: &Path, binding: Binding) {
        let key = (finding.code, format!("{} {:?}", finding.summary, finding.paths.first()));
        let (index, importers) = self.known.entry(key).or_insert((self.findings.len(), 0));
        let severity = finding.severity;
        if *importers == 0 {
            self.findings.push(finding);
        }
        let finding = &mut self.findings[*index];
        finding.severity = finding.severity.max(severity);
        if !finding.paths.iter().any(|path| path.as_os_str() == importer.as_os_str()) {
            finding.paths.push(importer.to_owned());
            let label = if binding == Binding::Linked { "needed by" } else { "opened by" };
            match *importers {
                ..MAX_IMPORTERS => {
                    finding.evidence.push(vec![label.to_owned(), importer.display().to_string()])
                }
                MAX_IMPORTERS => {
                    finding.evidence.push(vec![String::new(), "and more, which --json lists".to_owned()])
                }
                _ => {}
            }
        }
        *importers += 1;
    }

    fn of_edge(&self, process: &Process, edge: &Edge, wanted: Wanted) -> Vec<Finding> {
        let (survey, importer) = (self.linker.survey, &process.objects[edge.importer].path);
        let is_driver = wanted.piece.family.tie == Tie::Driver;
        if let Some(finding) = edge.taken.as_ref().and_then(|taken| self.unusable(wanted, taken)) {
            return vec![finding];
        }
        if is_driver && !driver::counts(survey) {
            return Vec::new();
        }
        let mut findings = Vec::new();
        if edge.name == DRIVER {
            findings = driver::check_taken(survey, edge.taken.as_ref().map(|(path, rule)| (&**path, *rule)));
        }
        findings.extend(match (&edge.taken, edge.binding) {
            (None, _) if edge.name == DRIVER => None,
            // Programs try one name after another.
            (None, Binding::Mentioned) => {
                let is_found = |other: &Edge| {
                    other.taken.is_some()
                        && cuda_library(&other.name).is_some_and(|other| other.piece == wanted.piece)
                };
                let is_worth_saying = !is_driver && !process.edges.iter().any(is_found);
                is_worth_saying
                    .then(|| Finding { severity: Severity::Note, ..self.missing(wanted, Some(importer)) })
            }
            (None, _) if is_driver && survey.driver().is_none() => None,
            (None, _) => Some(self.missing(wanted, Some(importer))),
            (Some(_), Binding::Mentioned) => None,
            (Some(taken), binding) => {
                let lacking =
                    (binding == Binding::Linked).then(|| self.lacking(process, importer, wanted, taken));
                lacking
                    .flatten()
                    .or_else(|| self.split(importer, wanted, taken, binding))
                    .or_else(|| self.by_preload_only(taken))
            }
        });
        findings
    }

    /// Every healthy file of this name in the machine's installs.
    fn installed(&self, wanted: Wanted) -> Arc<[PathBuf]> {
        let survey = self.linker.survey;
        let in_installs = || {
            if wanted.piece.family.tie == Tie::Driver {
                return crate::driver::copies(&survey.host, survey.target, wanted.piece).collect();
            }
            let selected =
                self.set.and_then(|set| set.lookup(wanted.piece).found.clone()).map(|artifact| artifact.path);
            let holders = survey.holders(wanted.piece.family);
            let files = holders
                .iter()
                .flat_map(|lead| lead.install.files(wanted.piece, None))
                .map(|found| found.path);
            selected.into_iter().chain(files).collect::<Vec<_>>()
        };
        self.installed.get(wanted.name.to_owned(), || {
            let named =
                in_installs().into_iter().map(|path| path.with_file_name(&*file_name(wanted.name.as_ref())));
            named.filter(|path| self.is_healthy(path)).collect()
        })
    }

    fn is_healthy(&self, library: &Path) -> bool {
        let survey = self.linker.survey;
        check(&survey.host, library, Kind::Shared, survey.target, Stamp::None).is_ok()
    }

    /// The copies that lose to `taken`, in the loader's order, then those that it would not find.
    fn others(&self, wanted: Wanted, taken: &Path) -> (Vec<PathBuf>, usize) {
        let (host, (rpath, runpath)) = (&self.linker.survey.host, wanted.search_paths);
        let is_other = |path: &PathBuf| !host.same_file(path, taken);
        let mut others: Vec<_> = self
            .linker
            .loader
            .copies(wanted.name, rpath, runpath)
            .map(|(path, _)| path)
            .filter(is_other)
            .collect();
        let reachable = others.len();
        others.extend(
            wanted
                .preloads
                .get(wanted.name)
                .into_iter()
                .chain(&*self.installed(wanted))
                .filter(|path| is_other(path))
                .cloned(),
        );
        (others, reachable)
    }

    /// Ends `finding` with the first other copy that `suits`, and with how to get that one loaded.
    pub fn with_better(
        &self,
        finding: Finding,
        wanted: Wanted,
        (taken, rule): &Taken,
        suits: impl Fn(&Path) -> bool,
    ) -> Result<Finding, Box<Finding>> {
        let (others, reachable) = self.others(wanted, taken);
        let Some(index) = others.iter().position(|path| self.is_healthy(path) && suits(path)) else {
            return Err(Box::new(finding));
        };
        let better = Better { path: &others[index], is_next: index == 0 && reachable > 0 };
        let fix = remedies::displace(&self.linker.survey.host, taken, *rule, Some(better));
        Ok(finding.file("hidden", better.path, self.version(wanted, better.path)).fix(fix))
    }

    fn version(&self, wanted: Wanted, library: &Path) -> String {
        let survey = self.linker.survey;
        let evidence = examine(&survey.host, library, wanted.piece, survey.target, || None).ok();
        evidence.and_then(|evidence| evidence.version).map(|version| version.to_string()).unwrap_or_default()
    }

    /// A finding that begins with the copy that the loader takes.
    pub fn about_taken(&self, finding: Finding, wanted: Wanted, (taken, rule): &Taken) -> Finding {
        finding.file("taken", taken, format!("{} by {rule}", self.version(wanted, taken)).trim_start())
    }

    fn reinstall(&self, piece: Piece, library: &Path) -> Option<String> {
        let survey = self.linker.survey;
        let installs = survey.installs_at(library.parent()?);
        let install =
            installs.iter().find(|install| install.is_usable() && install.has(piece.family.lead()))?;
        Some(fixes::reinstall_in(survey, install, piece.family, install.release()))
    }

    /// A stub or a damaged file, at which the loader stops.
    pub fn unusable(&self, wanted: Wanted, taken: &Taken) -> Option<Finding> {
        let (survey, name, (path, rule)) = (self.linker.survey, wanted.name, taken);
        let is_stub = |why| why == Unusable::Stub;
        let why = check(&survey.host, path, Kind::Shared, survey.target, Stamp::None).err()?;
        // Programs ask for the soname. Only those that open a library by name may ask without its version.
        let is_soname = !name.ends_with(".so");
        let finding = match why {
            Unusable::Stub if is_soname => {
                let effect = if name == DRIVER { ", so programs fail with error 34" } else { "" };
                Finding::error(
                    Code::StubAtRuntime,
                    format!("the loader takes a link-time stub for {name}{effect}"),
                )
            }
            Unusable::Stub => Finding::warning(
                Code::StubAtRuntime,
                format!("programs that open {name} by that name get a link-time stub"),
            ),
            _ => Finding::error(Code::DamagedFile, format!("the {name} that the loader takes is {why}")),
        };
        let finding = self.about_taken(finding, wanted, taken);
        Some(self.with_better(finding, wanted, taken, |_| true).unwrap_or_else(|finding| {
            let reinstall = (!is_stub(why)).then(|| self.reinstall(wanted.piece, path)).flatten();
            finding.fix(reinstall.unwrap_or_else(|| remedies::displace(&survey.host, path, *rule, None)))
        }))
    }

    pub fn missing(&self, wanted: Wanted, importer: Option<&Path>) -> Finding {
        let (survey, Wanted { name, piece, search_paths: (rpath, runpath), .. }) =
            (self.linker.survey, wanted);
        let mut finding = Finding::error(Code::LibraryMissing, format!("the loader finds no {name}"));
        for (path, _) in
            self.linker.loader.places(name, rpath, runpath).filter(|(path, _)| survey.host.is_present(path))
        {
            if let Err(why) = check(&survey.host, &path, Kind::Shared, survey.target, Stamp::None) {
                finding = finding.file("passed over", &path, why);
            }
        }
        if let Some(copy) = wanted.preloads.get(name).or(self.installed(wanted).first()) {
            return finding.file("off its path", copy, "").fix(remedies::put_first(&survey.host, copy));
        }
        if piece.family.tie == Tie::Driver {
            return finding.fix("install the NVIDIA driver's libraries");
        }
        let is_sibling = |path: &&Path| {
            cuda_library(&file_name(path)).is_some_and(|own| std::ptr::eq(own.piece.family, piece.family))
        };
        if let Some(fix) = importer.filter(is_sibling).and_then(|importer| self.reinstall(piece, importer)) {
            return finding.fix(fix);
        }
        let (major, ours) = (major_of_soname(name), self.set.and_then(|set| set.major));
        if let Some((major, ours)) = major.zip(ours).filter(|(major, ours)| major != ours) {
            finding.summary = format!("{name} needs CUDA {major}, and the toolkit is CUDA {ours}");
        }
        let found = self.set.and_then(|set| set.lookup(piece).found.clone());
        let finding =
            found.iter().fold(finding, |finding, found| finding.file("found only", &found.path, ""));
        finding.fix(match self.set {
            Some(set) if major.is_none_or(|major| Some(major) == ours) && found.is_none() => {
                fixes::supply(set, &set.anchor.install, piece.family, Kind::Shared)
            }
            // A link is all that is missing, or a version that no release is known for.
            Some(_) if name.ends_with(".so") => "eval \"$(cudafind env)\"".to_owned(),
            Some(_) if major.is_none() => format!("install the {} that has {name}", piece.family.name),
            _ => {
                let cuda = major.map(|major| format!(" --cuda {major}")).unwrap_or_default();
                format!("eval \"$(cudafind env --install{cuda} --require {})\"", piece.component.name)
            }
        })
    }

    fn real_directory(&self, file: &Path) -> Option<PathBuf> {
        Some(self.linker.survey.host.real(file).ok()?.parent()?.to_owned())
    }

    fn is_family(importer: &Path, wanted: Wanted) -> bool {
        cuda_library(&file_name(importer))
            .is_some_and(|own| std::ptr::eq(own.piece.family, wanted.piece.family))
    }

    fn lacking(&self, process: &Process, importer: &Path, wanted: Wanted, taken: &Taken) -> Option<Finding> {
        let (path, piece) = (&taken.0, wanted.piece);
        if Self::is_family(importer, wanted) && self.real_directory(importer) == self.real_directory(path) {
            return None;
        }
        let loaded = process.objects.iter().map(|object| object.path.as_path());
        let lacking = self
            .tables
            .lacking(importer, (wanted.name, piece), path, loaded, || self.others(wanted, path).0.into());
        let more = if lacking.count > 1 { format!(" and {} more", lacking.count - 1) } else { String::new() };
        let summary =
            format!("the {} that the loader takes lacks {}{more}", wanted.name, lacking.first.first()?);
        let finding = self.about_taken(Finding::error(Code::SymbolMissing, summary), wanted, taken);
        let has_them = |copy: &Path| self.tables.defines_all(copy, &lacking.first);
        Some(
            self.with_better(finding, wanted, taken, has_them)
                .unwrap_or_else(|finding| finding.fix(self.newer(importer, piece, path))),
        )
    }

    /// How to get a newer library than any that is installed.
    fn newer(&self, importer: &Path, piece: Piece, taken: &Path) -> String {
        let survey = self.linker.survey;
        let floor =
            survey.host.probe(importer, crate::evidence::binary::Identify(Stamp::JitLinkImports)).ok();
        let floor =
            floor.and_then(|binary| binary.needs_jit_linker).filter(|_| piece.family.tie == Tie::JitLinker);
        let install = taken.parent().and_then(|dir| survey.installs_at(dir).into_iter().next());
        match floor.zip(install) {
            _ if piece.family.tie == Tie::Driver => {
                "update the NVIDIA driver, or build against an older toolkit".to_owned()
            }
            Some((floor, install)) => {
                fixes::supply_in(survey, &install, piece.family, Kind::Shared, Some(floor))
            }
            None => format!("install a newer {}, or build against this one", file_name(taken)),
        }
    }

    /// The parts of one library share private interfaces, so they must come from one install.
    fn split(&self, importer: &Path, wanted: Wanted, taken: &Taken, binding: Binding) -> Option<Finding> {
        let host = &self.linker.survey.host;
        // Frameworks load a library's linked parts first, by path. They cannot know what it opens later.
        let is_preloaded = binding == Binding::Linked && wanted.preloads.get(wanted.name).is_some();
        if !Self::is_family(importer, wanted) || is_preloaded && self.linker.scope == Scope::Environment {
            return None;
        }
        let own = self.real_directory(importer)?.join(wanted.name);
        let is_the_same_build =
            host.follow_to_node(&own).ok().map(size) == host.follow_to_node(&taken.0).ok().map(size);
        // NVRTC's builtins carry the whole release in their name.
        if is_the_same_build
            || self.real_directory(importer) == self.real_directory(&taken.0)
            || wanted.piece.component.name == "nvrtc-builtins"
        {
            return None;
        }
        let summary = format!(
            "{} gets {} from another install, which splits {}",
            file_name(importer),
            wanted.name,
            wanted.piece.family.name
        );
        let finding = self.about_taken(Finding::error(Code::LibraryShadowed, summary), wanted, taken);
        let finding = self.with_better(finding, wanted, taken, |copy| host.same_file(copy, &own));
        Some(finding.unwrap_or_else(|finding| match self.reinstall(wanted.piece, importer) {
            Some(reinstall) if !host.is_file(&own) => finding.fix(reinstall),
            _ => finding.fix(remedies::displace(
                host,
                &taken.0,
                taken.1,
                Some(Better { path: importer, is_next: false }),
            )),
        }))
    }

    fn by_preload_only(&self, (path, rule): &Taken) -> Option<Finding> {
        (*rule == Rule::Preloaded && self.linker.scope == Scope::Program).then(|| {
            let summary = format!("{} is found only if a framework has loaded it first", file_name(path));
            Finding::note(Code::LibraryMissing, summary)
                .file("in a wheel", path, "")
                .fix(remedies::put_first(&self.linker.survey.host, path))
        })
    }
}

fn size(node: crate::host::Node) -> Option<u64> {
    if let crate::host::Node::File { size, .. } = node { Some(size) } else { None }
}
