//! auditwheel copies `libcudnn` into a wheel under another name, and leaves out the parts that it opens.

use super::Loads;
use crate::catalog::known;
use crate::programs::names::cuda_library;
use crate::programs::process::{Edge, Process};
use crate::programs::wheels::Preloads;
use crate::text::file_name;
use std::path::Path;

/// The copies of that kind in one process.
pub struct OwnCudnn<'a> {
    loads: &'a Loads<'a>,
    process: &'a Process,
    fronts: Vec<&'a Path>,
}

impl<'a> Loads<'a> {
    pub fn own_cudnn(&'a self, process: &'a Process) -> OwnCudnn<'a> {
        let is_renamed = |library: &&Path| {
            let name = file_name(library);
            name.contains('-') && cuda_library(&name).is_some_and(|library| library.piece == known::CUDNN)
        };
        let fronts = process.objects.iter().map(|object| object.path.as_path()).filter(is_renamed).collect();
        OwnCudnn { loads: self, process, fronts }
    }
}

impl OwnCudnn<'_> {
    /// Such a copy is meant to take its parts from another install.
    pub fn has(&self, library: &Path) -> bool {
        self.fronts.iter().any(|front| front.file_name() == library.file_name())
    }

    /// Whether `edge` is a part that the copy does not find by itself. PyTorch loads the parts only once it uses them.
    pub fn misses(&self, edge: &Edge) -> bool {
        let importer = &self.process.objects[edge.importer].path;
        self.has(importer) && {
            let mut alone = self.loads.python();
            self.loads.linker.load_into(&mut alone, importer, &[], &Preloads::default());
            alone.edges.iter().any(|own| own.name == edge.name && own.taken.is_none())
        }
    }
}
