//! Where each kind of file is, within an install's prefixes.

use super::{Install, Layout, wheels};
use crate::Cpu;
use crate::catalog::{Kind, Piece, Tie};
use crate::host::Filter;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

static RELEASES: Filter = Filter { name: "releases", keep: |name| name.parse::<crate::Release>().is_ok() };

impl Install {
    /// The directories that may hold `piece`, best first. `major` picks among those that are named after one.
    pub(crate) fn directories(&self, piece: Piece, major: Option<u32>) -> impl Iterator<Item = PathBuf> {
        let common = self.directories[piece.kind as usize]
            .get_or_init(|| self.existing(&self.shape.prefixes, piece.kind));
        let own = move || {
            let mut prefixes = wheels::family_prefixes(&self.shape, piece.family, major);
            let mut dirs = self.existing(&prefixes, piece.kind);
            prefixes.extend_from_slice(&self.shape.prefixes);
            for subdir in piece.family.subdirs.iter() {
                let inner: Vec<_> = prefixes.iter().map(|prefix| prefix.join(subdir)).collect();
                dirs.extend(self.existing(&inner, piece.kind));
            }
            if let Some(major) = major.filter(|_| piece.family.tie == Tie::Addon) {
                dirs.extend(common.iter().flat_map(|dir| self.named_after_major(dir, piece, major)));
            }
            dirs
        };
        common.iter().cloned().chain(std::iter::once_with(own).flatten())
    }

    fn existing(&self, prefixes: &[PathBuf], kind: Kind) -> Vec<PathBuf> {
        // conda's `targets/*/bin/nvcc` is a link that has lost its profile.
        let has_kind = |prefix: &&PathBuf| {
            kind != Kind::Tool || !prefix.parent().is_some_and(|parent| parent.ends_with("targets"))
        };
        let prefixes = prefixes.iter().filter(has_kind).filter(|prefix| self.host.is_present(prefix));
        let mut seen = HashSet::new();
        let dirs = prefixes.flat_map(|prefix| self.within(prefix, kind));
        // One that is there but cannot be entered is kept, so that it is reported.
        let is_new =
            |dir: &PathBuf| self.host.real(dir).map_or(self.host.is_present(dir), |real| seen.insert(real));
        dirs.filter(is_new).collect()
    }

    fn within(&self, prefix: &Path, kind: Kind) -> Vec<PathBuf> {
        let is_distro = matches!(self.layout(), Layout::Debian | Layout::System);
        let multiarch = self.target.multiarch();
        let (lib, include) = (format!("lib/{multiarch}"), format!("include/{multiarch}"));
        let arm = self.target.cpu == Cpu::Aarch64;
        let names: &[&str] = match (kind, self.target.is_windows()) {
            (Kind::Tool, _) => &["bin"],
            (Kind::Include, _) => &["include", "include/cccl", "include/cuda", &include],
            (Kind::Bitcode, _) => &["nvvm/libdevice", "libdevice", "lib", "share/libdevice"],
            (Kind::Shared, true) if arm => &["bin/arm64", "lib/arm64", "bin"],
            (Kind::Shared, true) => &["bin/x64", "bin/x86_64", "bin", "lib/x64", "lib64", "lib"],
            (_, true) => &[if arm { "lib/arm64" } else { "lib/x64" }, "lib64", "lib"],
            (Kind::Stub, _) => &[&format!("{lib}/stubs"), "lib64/stubs", "lib/stubs", "stubs/lib64", "stubs"],
            (_, _) if is_distro => &[&lib, "lib64", "lib"],
            (_, _) => &["lib64", "lib", &lib],
        };
        let mut dirs: Vec<_> = names.iter().map(|name| prefix.join(name)).collect();
        // A directory on the loader's path, or TensorRT's wheel, has its libraries at the top.
        if kind == Kind::Shared && !is_distro && !dirs.iter().any(|dir| self.host.is_dir(dir)) {
            dirs.push(prefix.to_owned());
        }
        dirs
    }

    /// NVIDIA's packages of cuTENSOR, NVSHMEM and cuDNN keep a copy for each CUDA major.
    fn named_after_major(&self, dir: &Path, piece: Piece, major: u32) -> Vec<PathBuf> {
        let name = piece.family.name.to_ascii_lowercase();
        let mut dirs = match self.layout() {
            Layout::Debian | Layout::System => {
                [format!("lib{name}/{major}"), format!("{name}/{major}"), format!("{name}_{major}")]
                    .map(|sub| dir.join(sub))
                    .into()
            }
            Layout::Nvidia if self.target.is_windows() => {
                let releases = self.host.children(dir, &RELEASES).into_iter().rev();
                let of_major = releases
                    .filter(|release| crate::text::file_name(release).starts_with(&format!("{major}.")));
                of_major.flat_map(|release| [release.join("x64"), release]).collect()
            }
            Layout::Nvidia => vec![dir.join(major.to_string())],
            _ => Vec::new(),
        };
        dirs.retain(|dir| self.host.is_dir(dir));
        dirs
    }
}
