//! The pieces that go with one anchor.

use super::Refusal;
use crate::catalog::known;
use crate::catalog::{Family, HEADERS, Kind, LibraryName, Numbering, Piece, Query, Tie};
use crate::evidence::{Evidence, Unusable};
use crate::layouts::{Found, Install};
use crate::memo::Memo;
use crate::sources::survey::{Loaded, Survey};
use crate::sources::{Lead, Source, Stage};
use crate::text::file_name;
use crate::{Artifact, Release, Version};
use foldhash::HashSet;
use std::cmp::Reverse;
use std::iter::once_with;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct Refused {
    pub piece: Piece,
    pub install: Arc<Install>,
    pub file: PathBuf,
    pub why: Refusal,
}

/// An answer, and the files that were refused on the way to it.
pub struct Search<T> {
    pub found: Option<T>,
    pub refused: Vec<Refused>,
}

/// The toolkit: an install that anchors it, and for each piece the file that goes with that install.
pub struct Set {
    pub survey: Arc<Survey>,
    pub anchor: Lead,
    pub release: Option<Release>,
    pub major: Option<u32>,
    /// Packages that could not anchor the toolkit, but whose libraries still come first.
    pub(super) packages: Option<Lead>,
    providers: Memo<&'static str, Arc<Search<Lead>>>,
    /// Keyed by the address of the install.
    picks: Memo<(usize, Piece), Arc<Search<Artifact>>>,
}

impl Set {
    pub(super) fn new(survey: &Arc<Survey>, anchor: &Lead) -> Self {
        let install = &anchor.install;
        let loaded =
            survey.loaded().iter().find(|library| library.install.is(install) && library.major.is_some());
        let loaded_runtime = loaded.filter(|library| library.piece == known::CUDART);
        let runtime = |install: &Install| install.release_of(known::CUDART);
        let own = match loaded_runtime {
            Some(library) => {
                install.file(library.piece, &library.path).evidence.ok().and_then(|evidence| evidence.release)
            }
            None if survey.is_for_run() => runtime(install),
            None => install.core_release(),
        };
        let major =
            loaded.and_then(|library| library.major).or(own.map(|own| own.major)).or_else(|| install.major());
        let fits = |release: &Release| Some(release.major) == major;
        // Libraries alone fix only the major. The runtime that joins them fixes the release.
        let borrowed = || {
            let wanted = |release: &Release| {
                fits(release) && survey.options.cuda.as_ref().is_none_or(|spec| spec.allows(*release))
            };
            let holders = survey.holders(known::CUDART.family);
            holders.iter().filter_map(|lead| runtime(&lead.install)).find(wanted)
        };
        let own_compiler = || install.release_of(known::NVCC).filter(fits);
        let release = own
            .filter(fits)
            .or_else(own_compiler)
            .or_else(borrowed)
            .or_else(|| install.release().filter(fits));
        let (providers, picks) = Default::default();
        Self {
            survey: survey.clone(),
            anchor: anchor.clone(),
            release,
            major,
            packages: None,
            providers,
            picks,
        }
    }

    pub fn is_own(&self, install: &Install) -> bool {
        self.anchor.install.is(install)
    }

    pub fn get(&self, piece: Piece) -> Option<Artifact> {
        self.lookup(piece).found.clone()
    }

    /// Every artifact, in catalog order.
    pub fn artifacts(&self) -> Vec<Artifact> {
        let mut artifacts = Vec::new();
        for family in crate::catalog::families().filter(|family| self.may_have(family)) {
            for piece in family.pieces().filter(|piece| piece.is_listed(self.survey.target)) {
                artifacts.extend(self.lookup(piece).found.clone());
            }
        }
        artifacts
    }

    /// The release of the runtime that the environment's frameworks load, where that is not the toolkit's own.
    pub fn frameworks_runtime(&self) -> Option<Release> {
        let framework =
            self.survey.frameworks().iter().find(|framework| Some(framework.major) == self.major)?;
        let others = self.survey.leads(Stage::Packages).iter().filter(|lead| !self.is_own(&lead.install));
        let mut runtimes = others.filter_map(|lead| lead.install.release_of(known::CUDART));
        let has_own = || self.survey.leads(Stage::Packages).iter().any(|lead| self.is_own(&lead.install));
        runtimes.find(|runtime| runtime.major == framework.major).or(framework.release.filter(|_| !has_own()))
    }

    /// Whether CCCL's headers are one level down, as from CUDA 13.
    pub fn has_cccl_dir(&self) -> bool {
        self.get(known::CCCL).is_some_and(|cccl| cccl.path.ends_with("cccl"))
    }

    /// The artifact for `query`, if it also has the file that the query names.
    pub fn answer(&self, query: &Query) -> Option<Artifact> {
        let host = &self.survey.host;
        let mut artifact = self.lookup(query.piece).found.clone()?;
        let Some(file) = &query.file else { return Some(artifact) };
        if artifact.kind == Kind::Include {
            let (entry, inner) = file.split_once('/').unwrap_or((file, ""));
            let entry = host.listed_as(&artifact.path, &HEADERS, entry)?;
            let is_there = inner.is_empty() || host.is_present(&artifact.path.join(entry).join(inner));
            return is_there.then_some(artifact);
        }
        let named = artifact.path.with_file_name(file);
        let version = |name: &str| LibraryName::parse(&name.to_ascii_lowercase())?.version;
        if host.same_file(&named, &artifact.path) {
            artifact.path = named;
        } else if let Some(wanted) = version(file) {
            let own = [version(&file_name(&artifact.path)), artifact.version.clone()];
            let agree = |own: &Version| own.agrees(&wanted, 4) && own.len() >= wanted.len();
            return own.iter().flatten().any(agree).then_some(artifact);
        }
        Some(artifact)
    }

    pub fn lookup(&self, piece: Piece) -> Arc<Search<Artifact>> {
        if piece.family.tie == Tie::Driver {
            return Arc::new(Search { found: self.survey.driver_library(piece), refused: Vec::new() });
        }
        let provider = self.provider(piece.family);
        match provider.found.as_ref().map(|source| self.pick(source, piece)) {
            Some(picked) if provider.refused.is_empty() => picked,
            picked => {
                let mut refused = provider.refused.clone();
                refused.extend_from_slice(picked.as_ref().map_or(&[], |picked| &picked.refused));
                Arc::new(Search { found: picked.and_then(|picked| picked.found.clone()), refused })
            }
        }
    }

    pub fn may_have(&self, family: &'static Family) -> bool {
        family.tie == Tie::Driver || self.provider(family).found.is_some()
    }

    /// The install that all of `family` comes from.
    pub fn provider(&self, family: &'static Family) -> Arc<Search<Lead>> {
        self.providers.get(family.name, || {
            let main = family.main_piece();
            let (mut refused, mut partial, mut without_main) = (Vec::new(), None, None);
            for source in self.sources(family) {
                let mut has = |piece| {
                    let picked = self.pick(&source, piece);
                    refused.extend_from_slice(&picked.refused);
                    picked.found.is_some()
                };
                if has(main) {
                    let is_loaded =
                        self.loaded(main).is_some_and(|library| library.install.is(&source.install));
                    if is_loaded || main.siblings().all(has) {
                        return Arc::new(Search { found: Some(source), refused });
                    }
                    partial.get_or_insert(source);
                } else if without_main.is_none() && self.has_rest_of(&source, family) {
                    without_main = Some(source);
                }
            }
            Arc::new(Search { found: partial.or(without_main), refused })
        })
    }

    /// Whether `source` has something else of a family whose main piece it cannot give.
    fn has_rest_of(&self, source: &Lead, family: &'static Family) -> bool {
        let breaks_rule = |refused: &Refused| matches!(refused.why, Refusal::Rule(_));
        // Headers that do not tell their release share the fate of the library beside them.
        let is_ruled_out = family.numbering != Numbering::Release
            && self.pick(source, family.main_piece()).refused.iter().any(breaks_rule);
        !is_ruled_out && family.telling_pieces().any(|piece| self.pick(source, piece).found.is_some())
    }

    /// The installs to try for `family`, in order. Others are looked for only once the first ones have failed.
    pub fn sources(&self, family: &'static Family) -> impl Iterator<Item = Lead> {
        let survey = &self.survey;
        let loaded = survey.loaded().iter().filter(|library| library.piece.family == family);
        let mut first: Vec<_> = loaded
            .map(|library| Lead {
                install: library.install.clone(),
                stage: Stage::Loaded,
                source: Source::Loaded(library.piece.component.name),
            })
            .collect();
        first.extend(self.packages.clone().filter(|_| matches!(family.tie, Tie::Major | Tie::Addon)));
        let mut named = survey.named_for(family);
        if !survey.is_for_run() {
            first.append(&mut named);
        } else if family.tie == Tie::Archive && !self.anchor.install.has(known::NVCC) {
            let compiler = self.get(known::NVCC).and(self.provider(known::NVCC.family).found.clone());
            first.extend(compiler);
        }
        first.push(self.anchor.clone());

        let is_early = |stage: &Stage| matches!(stage, Stage::Packages | Stage::Loader);
        let holders = survey.holders_in(is_early, family, self.major).chain(named);
        let mut rest: Box<dyn Iterator<Item = Lead>> =
            Box::new(holders.chain(survey.each_holder(family, self.major)));
        if family.tie == Tie::Standalone {
            rest = Box::new(once_with(|| newest_first(rest.collect())).flatten());
        }
        let mut seen = HashSet::default();
        first.into_iter().chain(rest).filter(move |lead| seen.insert(Arc::as_ptr(&lead.install)))
    }

    pub(super) fn loaded(&self, piece: Piece) -> Option<&Loaded> {
        let fits = |library: &&Loaded| {
            library.piece == piece && library.major.zip(self.major).is_none_or(|(own, ours)| own == ours)
        };
        self.survey.loaded().iter().find(fits)
    }

    /// Each file of `source` that might be `piece`, with the verdict on it.
    pub fn candidates<'a>(
        &'a self,
        source: &'a Lead,
        piece: Piece,
    ) -> impl Iterator<Item = (Found, Result<Evidence, Refusal>)> {
        let install = &source.install;
        let loaded = self.loaded(piece).filter(|library| library.install.is(install));
        let loaded = loaded.map(|library| install.file(piece, &library.path)).map(|found| {
            let verdict = found.evidence.clone().map_err(Refusal::Unusable);
            (found, verdict)
        });
        let judged = install.files(piece, self.major).map(move |found| {
            let verdict = self.judge(source, piece, &found);
            (found, verdict)
        });
        loaded.into_iter().chain(judged)
    }

    /// The first file of `source` that may be `piece` in this toolkit.
    pub(super) fn pick(&self, source: &Lead, piece: Piece) -> Arc<Search<Artifact>> {
        self.picks.get((Arc::as_ptr(&source.install).addr(), piece), || {
            let mut refused: Vec<Refused> = Vec::new();
            for (found, verdict) in self.candidates(source, piece) {
                let install = source.install.clone();
                match verdict {
                    Ok(evidence) => {
                        // A copy for another release or processor beside the right one is no fault.
                        refused
                            .retain(|refused| matches!(refused.why, Refusal::Unusable(Unusable::Damaged(_))));
                        let found =
                            Some(Artifact::new(piece, found.path, found.file, evidence, Some(install)));
                        return Arc::new(Search { found, refused });
                    }
                    Err(why) => refused.push(Refused { piece, install, file: found.file, why }),
                }
            }
            Arc::new(Search { found: None, refused })
        })
    }
}

fn newest_first(mut leads: Vec<Lead>) -> Vec<Lead> {
    leads.sort_by_cached_key(|lead| {
        Reverse((lead.install.release(), Version::leading(&file_name(lead.install.root()))))
    });
    leads
}
