//! The libraries of NVIDIA's wheels. No loader rule finds them, so frameworks load them by path first.

use super::names::cuda_library;
use crate::catalog::{self, NEWEST_MAJOR, Stamp};
use crate::evidence::binary::Identify;
use crate::host::{Filter, Host};
use crate::text::file_name;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

static LIBRARIES: Filter =
    Filter { name: "libraries and variants", keep: |name| cuda_library(name).is_some() };

pub fn libraries_in(host: &Host, site: &Path) -> Vec<PathBuf> {
    if !host.is_dir(&site.join("nvidia")) {
        return Vec::new();
    }
    let patterns = catalog::families().flat_map(|family| family.packages.wheel_dirs.iter());
    let for_each_major = |pattern: &'static str| {
        let majors = if pattern.contains('*') { 11..=NEWEST_MAJOR + 2 } else { 0..=0 };
        majors.map(move |major| pattern.replace('*', &major.to_string()))
    };
    let dirs: BTreeSet<_> = patterns.flat_map(for_each_major).collect();
    let is_windows = site.parent().is_some_and(|lib| lib.ends_with("Lib")) || host.platform.is_windows();
    let subdirs: &[&str] = if is_windows { &["bin", "bin/x86_64"] } else { &["lib"] };
    let dirs = dirs.iter().flat_map(|dir| subdirs.iter().map(move |subdir| site.join(dir).join(subdir)));
    dirs.flat_map(|dir| host.children(&dir, &LIBRARIES)).collect()
}

/// Libraries that may have been loaded by path, by name.
#[derive(Default)]
pub struct Preloads {
    by_name: HashMap<String, PathBuf>,
    /// Those that are loaded before the loader can look for another copy.
    first: HashSet<String>,
}

impl Preloads {
    pub fn get(&self, name: &str) -> Option<&PathBuf> {
        self.by_name.get(name)
    }

    pub fn comes_first(&self, name: &str) -> bool {
        self.first.contains(name)
    }

    /// Makes each library answer to its soname too. CUDA 12's wheel has NVVM only as `libnvvm.so`.
    pub fn with_sonames(mut self, host: &Host) -> Self {
        let bare = self.by_name.iter().filter(|(name, _)| name.ends_with(".so"));
        let soname = |path: &PathBuf| host.probe(path, Identify(Stamp::None)).ok()?.dynamic.soname.clone();
        let named: Vec<_> = bare.filter_map(|(_, path)| Some((soname(path)?, path.clone()))).collect();
        for (soname, path) in named {
            self.by_name.entry(soname).or_insert(path);
        }
        self
    }

    /// Marks the libraries that are loaded first, chosen by their paths.
    pub fn with_first(mut self, is_first: impl Fn(&Path) -> bool) -> Self {
        let first = self.by_name.iter().filter(|(_, path)| is_first(path));
        self.first = first.map(|(name, _)| name.clone()).collect();
        self
    }
}

/// Of two with one name, the first is kept.
impl FromIterator<PathBuf> for Preloads {
    fn from_iter<T: IntoIterator<Item = PathBuf>>(libraries: T) -> Self {
        let mut by_name = HashMap::default();
        for library in libraries {
            by_name.entry(file_name(&library).into_owned()).or_insert(library);
        }
        Self { by_name, first: HashSet::default() }
    }
}
