//! What `cudafind install` can supply, from where, and what it always does.

use super::{Family, Kind, Numbering, Piece, Query, Quirk, Registry, Tie, known, pieces};
use crate::{Cpu, InvalidInput, Os, Release, Target};
use std::collections::HashSet;

/// No wheel or conda-forge package has an nvcc before this.
pub const OLDEST_INSTALLABLE: Release = Release::new(12, 0);

/// The first major whose wheels share one directory and include nvcc.
pub const FIRST_MERGED: u32 = 13;

/// NVIDIA's package on PyPI whose extras pin the wheels to one release. nvcc's own wheel pins nothing.
pub const TOOLKIT_WHEEL: &str = "cuda-toolkit";

/// The conda package whose version holds all others to one release.
pub const CONDA_RELEASE: &str = "cuda-version";

/// Stands for "no upper bound": the package index knows which releases exist.
pub const LAST_MAJOR: u32 = 29;

/// The platforms for which there are packages.
pub const PLATFORMS: [Target; 3] = [
    Target { cpu: Cpu::X86_64, os: Os::Linux },
    Target { cpu: Cpu::Aarch64, os: Os::Linux },
    Target { cpu: Cpu::X86_64, os: Os::Windows },
];

/// The releases that have been made with a compiler that can be installed, or may yet be. Oldest first.
pub fn releases() -> impl Iterator<Item = Release> {
    let all = (OLDEST_INSTALLABLE.major..=LAST_MAJOR).flat_map(Release::all_of);
    all.filter(|release| release.major >= FIRST_MERGED || super::releases::driver_branch(*release).is_some())
}

/// What every install has, where its source and platform have it.
pub const BASE: [Piece; 10] = [
    known::NVCC,
    known::NVVM,
    known::CRT_HEADERS,
    known::CUDART,
    known::CUDART_STATIC,
    known::CCCL,
    known::CULIBOS,
    known::DRIVER_STUB,
    known::NVRTC,
    known::NVJITLINK,
];

/// Packages of a header or two, which builds take for granted. They come with the base, but an install that exists
/// may lack them, so they can still be asked for by name.
pub const SMALL_HEADERS: [Piece; 2] = [known::NVML_HEADERS, known::PROFILER_HEADERS];

/// The libraries that most projects use one of.
pub const MATH_LIBRARIES: [Piece; 5] =
    [known::CUBLAS, known::CUFFT, known::CURAND, known::CUSOLVER, known::CUSPARSE];

named_enum! {
    /// Where a whole install comes from, in order of preference.
    pub enum Source {
        Wheels = "pypi",
        Conda = "conda-forge",
    }
}

impl Source {
    /// Whether an install of `release` from this source can have `piece`.
    pub fn supplies(self, piece: Piece, release: Release, target: Target) -> bool {
        let is_listed = match self {
            Self::Wheels => {
                release.major >= FIRST_MERGED
                    && is_in_wheel(piece, release)
                    && !piece.family.main_piece().has(Quirk::FetchedByItsPackage)
            }
            Self::Conda => release >= OLDEST_INSTALLABLE && !conda_names(piece, release).is_empty(),
        };
        is_listed && piece.family.packages.platforms.include(target) && !piece.has(Quirk::Retired)
    }

    /// The first source that has a compiler of `release` and all of `wanted`.
    pub fn of(wanted: &[Piece], release: Release, target: Target) -> Option<Self> {
        let has_all = |source: &Self| {
            wanted.iter().chain([&known::NVCC]).all(|piece| source.supplies(*piece, release, target))
        };
        [Self::Wheels, Self::Conda].into_iter().find(has_all)
    }

    /// What `--with all` stands for: the toolkit's headers, libraries and build tools that this source has.
    pub fn whole_toolkit(self, release: Release, target: Target) -> Vec<Piece> {
        let is_part = |piece: &Piece| {
            (piece.family.is_toolkit() || piece.family.tie == Tie::Standalone) && !piece.has(Quirk::Large)
        };
        let main = pieces().filter(|piece| *piece == piece.family.main_piece());
        additions(main.filter(is_part).filter(|piece| self.supplies(*piece, release, target)))
    }
}

/// What must be added to the base for an install to hold `pieces`, each once and sorted by name.
pub fn additions(pieces: impl IntoIterator<Item = Piece>) -> Vec<Piece> {
    let mut additions: Vec<_> = pieces.into_iter().filter_map(addition).collect();
    additions.sort_by_cached_key(|piece| with_name(*piece));
    additions.dedup();
    additions
}

/// The main piece of its family, or the family's first archive. `None` if every install has it.
fn addition(piece: Piece) -> Option<Piece> {
    // The driver's libraries are the machine's. To build against one takes the toolkit's headers for it.
    let headers =
        || Piece::named(piece.component.name, Kind::Include).filter(|_| piece.family.tie == Tie::Driver);
    let piece = headers().unwrap_or(piece);
    let family = piece.family;
    if piece.has(Quirk::Retired) || family.tie == Tie::Driver {
        // No source has it, so it is refused under its own name.
        Some(piece)
    } else if piece.kind == Kind::Static && family.tie != Tie::Archive {
        family.pieces().find(|archive| archive.kind == Kind::Static)
    } else {
        let is_in_base = BASE.iter().any(|base| base.family.packages.nvidia == family.packages.nvidia);
        (!is_in_base).then(|| family.main_piece())
    }
}

/// What `--with` and an install's marker call one of the [`additions`].
pub fn with_name(piece: Piece) -> String {
    format!("{}{}", piece.component.name, if piece.kind == Kind::Static { "_static" } else { "" })
}

/// The piece that `--with` means by `name`. An archive goes by its component's name too, whatever its file is called.
pub fn named(name: &str) -> Result<Piece, InvalidInput> {
    let archive = name.strip_suffix("_static").and_then(|name| Query::new(name, Some(Kind::Static)).ok());
    Ok(archive.map_or_else(|| name.parse(), Ok)?.piece)
}

/// Whether a wheel has this piece. None has a stub or a math library's archive.
pub fn is_in_wheel(piece: Piece, release: Release) -> bool {
    let family = piece.family;
    let has_kind = match piece.kind {
        Kind::Stub => false,
        Kind::Static => {
            family.tie == Tie::Archive && release >= Release::new(12, 9) || family.tie == Tie::AfterCompiler
        }
        // The compiler's wheel had only ptxas at first.
        Kind::Tool if family.is_toolkit() => release.major >= FIRST_MERGED || piece == known::PTXAS,
        _ => true,
    };
    has_kind && !family.package_names(Registry::PyPi, release).is_empty()
}

/// Whether the catalog lists a wheel of this name.
pub fn is_known_wheel(name: &str) -> bool {
    name == TOOLKIT_WHEEL || super::families().any(|family| family.is_named_in(Registry::PyPi, name))
}

/// The conda-forge packages that have `piece`. Empty if none is known.
pub fn conda_names(piece: Piece, release: Release) -> Vec<String> {
    let mut names = piece.family.package_names(Registry::CondaForge, release);
    // The archive of a shared library is packaged apart, if at all.
    if piece.kind == Kind::Static {
        let archives = piece.family.package_names(Registry::CondaForgeArchives, release);
        if archives.is_empty() && piece.family.main_piece().kind == Kind::Shared {
            return Vec::new();
        }
        names.extend(archives);
    }
    names
}

/// What pip needs to be told for the wheel of `family` that goes with `release`. Empty if there is none.
pub fn wheel_requirements(family: &Family, release: Release) -> Vec<String> {
    let Some(name) = family.package_names(Registry::PyPi, release).pop() else { return Vec::new() };
    match (family.tie, family.package_names(Registry::ToolkitExtra, release).pop()) {
        (Tie::Addon | Tie::Free, _) => vec![name],
        (Tie::JitLinker, _) | (_, None) => vec![format!("{name}>={release},<{}", release.major + 1)],
        (tie, _) if tie == Tie::Standalone || family.numbering == Numbering::Release => {
            vec![format!("{name}=={release}.*")]
        }
        // Only NVIDIA's metapackage knows which version of these belongs to a release.
        (_, Some(extra)) => vec![name, format!("{TOOLKIT_WHEEL}[{extra}]=={release}.*")],
    }
}

/// In the same order. Several families share a package.
pub fn each_once(requirements: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    requirements.into_iter().filter(|requirement| seen.insert(requirement.clone())).collect()
}
