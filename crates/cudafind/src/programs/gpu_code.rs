//! The cubins and PTX in a file.

mod loose;
pub mod units;

use crate::evidence::archive;
use crate::evidence::binary::Object;
use crate::evidence::fatbin::{self, CodeKind};
use crate::host::{Bytes, Defect, Host, Probe};
use crate::{Arch, Release};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// More kinds than any toolkit can write.
const MAX_KINDS: usize = 256;

/// The most entries that are decompressed to see whether they are empty.
const MAX_OPENED: usize = 10_000;

/// One form in which a file holds GPU code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuCode {
    /// Machine code, or code that the driver compiles.
    pub kind: CodeKind,
    /// What it was built for.
    pub arch: Arch,
    /// For PTX, the oldest CUDA release whose driver can compile all of it.
    pub release: Option<Release>,
    /// Whether any of it is a kernel. Linking adds an empty cubin for nvcc's default architecture.
    #[serde(default)]
    pub has_kernels: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Embedded {
    pub code: Vec<GpuCode>,
    /// The release that compiled its first cubin.
    pub built_with: Option<Release>,
}

struct Fatbins;

impl Probe for Fatbins {
    type Fact = Embedded;

    fn key(&self) -> String {
        "gpu code".to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Embedded, Defect> {
        if let Some(embedded) = loose::read(file) {
            return Ok(embedded);
        }
        let (mut kinds, mut built_with, mut small) = (BTreeMap::new(), None, Vec::new());
        for section in sections(file) {
            for entry in fatbin::entries(section) {
                if kinds.len() < MAX_KINDS {
                    let (kind, arch, release) = (entry.kind, entry.arch, entry.ptx_release);
                    let code = kinds.entry((kind, arch)).or_insert(GpuCode {
                        kind,
                        arch,
                        release,
                        has_kernels: false,
                    });
                    code.release = code.release.max(release);
                    code.has_kernels |= !entry.may_be_empty() || small.len() == MAX_OPENED;
                    small.extend((!code.has_kernels).then_some(entry));
                }
            }
            built_with = built_with.or_else(|| fatbin::compiled_by(section)?.as_release());
        }
        // Decompressing is slow, so it is left for the kinds that have no large entry.
        for entry in small {
            let kind = kinds.entry((entry.kind, entry.arch));
            kind.and_modify(|code| code.has_kernels = code.has_kernels || entry.has_kernels());
        }
        Ok(Embedded { code: kinds.into_values().collect(), built_with })
    }
}

/// The parts of a file that are runs of fatbins.
pub fn sections(file: Bytes) -> Vec<Bytes> {
    let of_object = |object| {
        let object = Object::open(object).ok().flatten();
        // Relocatable code is only the input of the linked code beside it.
        object.and_then(|(_, object)| fatbin::SECTIONS.iter().find_map(|name| object.section(name)))
    };
    match file.read(0, 8) {
        magic if magic.starts_with(&fatbin::MAGIC) => vec![file],
        magic if magic == archive::MAGIC => archive::objects(file).filter_map(of_object).collect(),
        _ => Vec::from_iter(of_object(file)),
    }
}

pub fn of(host: &Host, path: &Path) -> Arc<Embedded> {
    host.probe(path, Fatbins).unwrap_or_default()
}
