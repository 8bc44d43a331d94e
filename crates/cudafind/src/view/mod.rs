//! The view: one directory of links that presents a toolkit in the shape that every build system expects.

mod driver_stub;
mod guards;
mod headers;
mod libraries;
mod plan;
mod tools;
pub(crate) mod tree;

use crate::catalog::Family;
use crate::finding::Finding;
use crate::lists::{PushAll, ToList};
use crate::{Cpu, Error, Target, Toolkit, storage};
use plan::Plan;
use std::path::{Path, PathBuf};

/// The directory of views in the cache.
pub(crate) const VIEWS: &str = "views";

/// What the linker's own search finds. CMake must not know these as system directories, or it leaves out RUNPATH.
pub(crate) const LINKER_DIR: &str = "link/lib";

/// Holds the driver stub under its soname, for `-rpath-link` alone.
pub(crate) const INDIRECT_DIR: &str = "link/indirect";

/// Holds the driver stub under a name that no program opens, because Cargo puts link directories on the loader's path.
pub(crate) const RENAMED_STUBS_DIR: &str = "link/renamed";

/// Where builds for `target` look for libraries, from a view's top.
pub(crate) fn library_dir(target: Target) -> &'static str {
    match (target.is_windows(), target.cpu) {
        (false, _) => "lib64",
        (true, Cpu::Aarch64) => "lib/arm64",
        (true, _) => "lib/x64",
    }
}

/// A view that exists.
#[derive(Clone, Debug)]
pub struct View {
    path: PathBuf,
    target: Target,
    has_cccl_dir: bool,
    findings: Vec<Finding>,
}

impl View {
    /// Its top, which is what `CUDA_PATH` should be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its nvcc. For a toolkit that has none, this tells its version, and otherwise says what to install.
    pub fn nvcc(&self) -> PathBuf {
        self.path.join("bin").join(self.target.executable("nvcc"))
    }

    /// The directories that a host compiler needs for the toolkit's headers.
    pub fn include_dirs(&self) -> Vec<PathBuf> {
        let include = self.path.join("include");
        let cccl = self.has_cccl_dir.then(|| include.join("cccl"));
        [include].into_iter().chain(cccl).to_list()
    }

    /// The directory of its libraries.
    pub fn library_dir(&self) -> PathBuf {
        self.path.join(library_dir(self.target))
    }

    /// The directory of its link-time stubs.
    pub fn stub_dir(&self) -> PathBuf {
        if self.target.is_windows() { self.library_dir() } else { self.library_dir().join("stubs") }
    }

    /// Why it is not in the user's cache, if it is not.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The prefix that holds one of cuDNN, NCCL and their like, and nothing else.
    pub(crate) fn family_prefix(&self, family: &Family) -> PathBuf {
        self.path.join(plan::family_prefix(family))
    }
}

/// nvcc passes its own path through a shell, and splits its options at commas. PATH has no escape for its separator.
fn unsafe_character(path: &Path) -> Option<char> {
    let banned = if cfg!(windows) { "\"%;,!" } else { "$`\"\\:;," };
    path.to_string_lossy().chars().find(|character| character.is_control() || banned.contains(*character))
}

/// Whether every build system can take this path as it is. Makefiles and Meson fail on a space.
pub(crate) fn is_plain(path: &Path) -> bool {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+@".contains(character);
    unsafe_character(path).is_none()
        && path.to_str().is_some_and(|path| cfg!(windows) || path.chars().all(is_plain))
}

impl Toolkit {
    fn plan(&self) -> Result<Plan, Error> {
        if self.set.survey.host.is_replaying() {
            return Err(Error::failed("a snapshot has no files to link to, so it cannot give a view"));
        }
        Ok(Plan::of(self))
    }

    fn finished(&self, path: PathBuf, findings: Vec<Finding>) -> View {
        let has_cccl_dir = self.set.has_cccl_dir();
        View { path, target: self.set.survey.target, has_cccl_dir, findings }
    }

    /// Its view in the user's cache, made or brought up to date. The same installs always give the same path.
    pub fn view(&self) -> Result<View, Error> {
        self.view.get_or_init(|| self.view_in_cache()).clone()
    }

    fn view_in_cache(&self) -> Result<View, Error> {
        let plan = self.plan()?;
        let mut findings = Vec::new();
        for cache in storage::cache_dirs(&self.set.survey.host).iter().filter(|dir| is_plain(dir)) {
            let views = cache.join(VIEWS);
            let path = views.join(&plan.name);
            let is_trusted = || {
                storage::check_private(&path).or_else(|error| if path.exists() { Err(error) } else { Ok(()) })
            };
            if let Err(error) = storage::make_private(&views).and_then(|()| is_trusted()) {
                findings.push(storage::unusable(cache, &error));
            } else if let Err(error) = tree::write_in_cache(&plan, &path) {
                findings.push(storage::unusable(&path, &error));
            } else {
                return Ok(self.finished(path, findings));
            }
        }
        findings.push_all(Error::failed("found no directory in which to make the view").findings().to_vec());
        Err(Error::new(findings))
    }

    /// Makes its view in `dir`, which must be new, empty, or an earlier view. Nothing else there is ever changed.
    pub fn view_in(&self, dir: impl AsRef<Path>) -> Result<View, Error> {
        let failed = |reason: String| {
            Error::failed(format!("cannot make a view in {}: {reason}", dir.as_ref().display()))
        };
        let path: PathBuf =
            std::path::absolute(&dir).map_err(|error| failed(error.to_string()))?.components().collect();
        if let Some(character) = unsafe_character(&path) {
            return Err(failed(format!(
                "nvcc passes its own path through a shell, so the path must not hold {character:?}"
            )));
        }
        tree::write(&self.plan()?, &path).map_err(|error| failed(error.to_string()))?;
        Ok(self.finished(path, Vec::new()))
    }
}
