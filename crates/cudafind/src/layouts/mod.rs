//! The shapes in which CUDA is installed.
//!
//! A layout recognises a root and names the prefixes under it. Where files are within a prefix is the
//! same for all of them, in `directories`.

mod artifact;
mod conda;
mod contents;
mod directories;
mod distro;
mod hpc_sdk;
pub mod python;
pub mod split;
mod tree;
pub mod view;
pub mod wheels;

pub use artifact::Artifact;
pub use contents::Found;

use crate::catalog::{Kind, Piece};
use crate::evidence::profile;
use crate::evidence::records::Package;
use crate::host::Host;
use crate::memo::Memo;
use crate::text::file_name;
use crate::{Release, Target};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

named_enum! {
    /// The shape of an install.
    #[non_exhaustive]
    pub enum Layout {
        /// NVIDIA's own tree under any prefix, or anything else with `bin`, `lib` and `include`.
        Nvidia = "nvidia",
        Debian = "debian",
        /// Files in `/usr` that are not Debian's packages, as on Fedora.
        System = "system",
        Conda = "conda",
        Wheels = "wheels",
        HpcSdk = "hpc-sdk",
        Nix = "nix",
        /// A prefix for each component, such as NVIDIA's redistributable archives.
        Split = "split",
    }
}

/// What a layout says of a root.
#[derive(Clone)]
pub struct Shape {
    pub layout: Layout,
    pub root: PathBuf,
    pub prefixes: Vec<PathBuf>,
    /// The CUDA major that its directory names give. Files of another major there belong to another install.
    pub major: Option<u32>,
    /// The site-packages that holds it.
    pub site: Option<PathBuf>,
}

impl Shape {
    fn new(layout: Layout, root: &Path, prefixes: Vec<PathBuf>) -> Self {
        Self { layout, root: root.to_owned(), prefixes, major: None, site: None }
    }
}

/// One place that CUDA files came from.
pub struct Install {
    pub(crate) shape: Shape,
    host: Arc<Host>,
    target: Target,
    /// For each prefix and kind, the directories that exist.
    directories: Vec<[OnceLock<Vec<PathBuf>>; Kind::ALL.len()]>,
    /// Each file that was examined as some piece.
    found: Memo<(Piece, OsString), Found>,
    /// Whether it has a file of each family, by the family's name and a major.
    families: Memo<(&'static str, Option<u32>), bool>,
    packages: OnceLock<Vec<Package>>,
    release: OnceLock<Option<Release>>,
    major: OnceLock<Option<u32>>,
}

impl Install {
    pub(crate) fn new(shape: Shape, host: Arc<Host>, target: Target) -> Self {
        let directories: Vec<_> = shape.prefixes.iter().map(|_| Default::default()).collect();
        Self {
            shape,
            host,
            target,
            directories,
            found: Memo::default(),
            families: Memo::default(),
            packages: OnceLock::new(),
            release: OnceLock::new(),
            major: OnceLock::new(),
        }
    }

    /// Its shape.
    pub fn layout(&self) -> Layout {
        self.shape.layout
    }

    /// Its top directory, with links resolved.
    pub fn root(&self) -> &Path {
        &self.shape.root
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Install {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} ({})", self.root().display(), self.layout())
    }
}

type Recogniser = fn(&Host, Target, &Path) -> Option<Vec<Shape>>;

/// The first that recognises a root decides what it is.
const LAYOUTS: &[Recogniser] = &[
    wheels::recognise,
    view::recognise,
    conda::recognise,
    distro::recognise,
    hpc_sdk::recognise,
    split::recognise,
];

/// The installs that `dir` is the root of, or is inside. There may be nothing in them.
pub(crate) fn identify(host: &Host, target: Target, dir: &Path) -> Vec<Shape> {
    // A toolkit's `bin` or `lib64` may itself be a link to somewhere else.
    let is_toolkit = |root: &&Path| {
        host.is_file(&root.join("bin").join(profile::FILE_NAME)) && host.is_dir(&root.join("include"))
    };
    let linked_from =
        dir.parent().filter(|_| is_inner(dir) && host.link_target(dir).is_some()).filter(is_toolkit);
    let Ok(dir) = host.real(linked_from.unwrap_or(dir)) else { return Vec::new() };
    let root = enclosing_root(host, &dir);
    let recognised = LAYOUTS.iter().find_map(|recognise| recognise(host, target, root));
    recognised.unwrap_or_else(|| vec![tree::shape(host, target, root)])
}

/// Whether `dir` is named like a part of a prefix, and so is not meant as one.
pub(crate) fn is_inner(dir: &Path) -> bool {
    let names = [
        "bin",
        "lib",
        "lib64",
        "include",
        "stubs",
        "x64",
        "x86_64",
        "arm64",
        "nvvm",
        "libdevice",
        "extras",
        "CUPTI",
        "cccl",
        "targets",
    ];
    let name = file_name(dir);
    names.contains(&&*name) || name.ends_with("-linux-gnu")
}

fn enclosing_root<'a>(host: &Host, dir: &'a Path) -> &'a Path {
    let is_root = |dir: &&Path| {
        let in_targets = dir.parent().is_some_and(|parent| parent.ends_with("targets"));
        let named_as_part = is_inner(dir) || in_targets;
        !named_as_part || host.root() == Some(dir) || host.is_file(&dir.join("bin").join(profile::FILE_NAME))
    };
    dir.ancestors().find(is_root).unwrap_or(dir)
}
