//! Where installs may be, and in which order they count. A file for each source.

mod conda;
pub mod nvcc;
pub mod python;
pub mod system;
pub mod variables;

use crate::catalog::{Kind, LIBRARIES, piece};
use crate::layouts::{Install, wheels};
use crate::lists::{PushAll, ToList, sort_by_key};
use crate::loader::Loader;
use crate::survey::Survey;
use crate::text::file_name;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

/// A group of sources. Each is looked at only if the earlier ones did not settle the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Loaded,
    Named,
    Variables,
    Environment,
    Packages,
    Loader,
    Path,
    Default,
    Others,
}

impl Stage {
    pub const COUNT: usize = Self::Others as usize + 1;

    /// The user's word, or the process's: the first that meets the request is taken, however it suits the machine.
    pub fn is_binding(self) -> bool {
        matches!(self, Self::Loaded | Self::Named | Self::Variables)
    }
}

/// An install, and how it was come upon.
#[derive(Clone)]
pub struct Lead {
    pub install: Arc<Install>,
    pub stage: Stage,
    /// What `selected_by` says.
    pub source: String,
}

impl Survey {
    pub fn leads(&self, stage: Stage) -> &[Lead] {
        self.stages[stage as usize].get_or_init(|| {
            let found = self.gather(stage).into_iter();
            found.map(|(install, source)| Lead { install, stage, source }).to_list()
        })
    }

    fn labelled(&self, dir: &Path, source: &str) -> Vec<(Arc<Install>, String)> {
        self.installs_at(dir).into_iter().map(|install| (install, source.to_owned())).to_list()
    }

    fn packages(&self) -> Vec<(Arc<Install>, String)> {
        let python = self.python();
        let shapes = python.sites.iter().flat_map(|site| wheels::in_site(&self.host, site));
        shapes.map(|shape| (self.register(shape), python.source.to_owned())).to_list()
    }

    fn conda_prefixes(&self, with_base: bool) -> Vec<(Arc<Install>, String)> {
        let python = self.python();
        let named = python.conda.iter().filter(|_| with_base || python.is_chosen);
        let active =
            conda::active(&self.host).filter(|prefix| with_base || !conda::is_base(&self.host, prefix));
        let named = named.flat_map(|prefix| self.labelled(prefix, python.source));
        named.chain(active.iter().flat_map(|prefix| self.labelled(prefix, conda::ACTIVE))).to_list()
    }

    fn on_loader_path(&self) -> Vec<(Arc<Install>, String)> {
        let dirs = Loader::unmarked(&self.host, self.target).directories().into_iter();
        // A stub directory on the path does not make its toolkit the one that loads.
        let dirs = dirs.filter(|(dir, _)| !dir.iter().any(|part| part == "stubs"));
        let mut homes = Vec::new();
        for (dir, rule) in dirs {
            let libraries = self.host.children(&dir, &LIBRARIES);
            // Stray links stand for the install that they lead to. A whole toolkit made of links stands for itself.
            let has_headers = |install: &Arc<Install>| install.has(piece("cudart", Kind::Include));
            let is_whole = !libraries.is_empty() && self.installs_at(&dir).iter().any(has_headers);
            let real = libraries
                .into_iter()
                .map(|library| self.host.real(&library).ok().filter(|_| !is_whole).unwrap_or(library));
            homes.push_all(real.filter_map(|library| Some((library.parent()?.to_owned(), rule))));
            homes.dedup();
        }
        homes.iter().flat_map(|(dir, rule)| self.labelled(dir, rule.name())).to_list()
    }

    fn nvccs_on_path(&self, source: &'static str) -> impl Iterator<Item = Vec<(Arc<Install>, String)>> {
        let traces = self
            .host
            .programs(self.search_path(), &self.target.executable("nvcc"))
            .map(|nvcc| nvcc::trace(&self.host, &nvcc));
        traces.map(move |trace| self.labelled(trace.directory(), source))
    }

    fn gather(&self, stage: Stage) -> Vec<(Arc<Install>, String)> {
        match stage {
            Stage::Loaded => {
                let loaded = self.loaded().iter().filter(|library| library.piece.family.is_toolkit());
                loaded
                    .map(|library| {
                        (library.install.clone(), format!("the loaded {}", file_name(&library.path)))
                    })
                    .to_list()
            }
            Stage::Named => {
                let named =
                    self.options.toolkit.iter().map(|path| variables::directory_meant(&self.host, path));
                named.flat_map(|dir| self.labelled(&dir, "--toolkit")).to_list()
            }
            Stage::Variables => {
                let named = self.variables().named.iter();
                named
                    .flat_map(|named| {
                        named.installs.iter().map(|install| (install.clone(), named.variable.to_owned()))
                    })
                    .to_list()
            }
            Stage::Environment => {
                let python = self.python();
                let (packages, conda) =
                    (if python.is_chosen { self.packages() } else { Vec::new() }, self.conda_prefixes(false));
                // A conda environment's own toolkit is the one on its PATH, so it goes before its wheels.
                if python.conda.is_some() { [conda, packages] } else { [packages, conda] }.concat()
            }
            Stage::Packages => [self.packages(), self.conda_prefixes(true)].concat(),
            Stage::Loader => self.on_loader_path(),
            Stage::Path => self.nvccs_on_path("the nvcc on PATH").next().unwrap_or_default(),
            Stage::Default => system::defaults(&self.host)
                .iter()
                .flat_map(|dir| self.labelled(dir, "the system's default"))
                .to_list(),
            Stage::Others => {
                let known =
                    [system::others(&self.host, self.target), conda::environments(&self.host)].concat();
                let known = known.iter().flat_map(|dir| self.labelled(dir, "the newest install"));
                let mut found =
                    [self.packages(), self.conda_prefixes(true), known.to_list(), self.on_loader_path()]
                        .concat();
                found.push_all(self.nvccs_on_path("a later nvcc on PATH").flatten());
                found.retain(|(install, _)| install.is_present());
                sort_by_key(&mut found, |(install, _)| Reverse(install.release()));
                found
            }
        }
    }
}
