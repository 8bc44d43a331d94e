//! The cubins and PTX in a file, and whether a GPU and its driver can run them.

use super::loading::cuda_library;
use crate::catalog::releases;
use crate::checks::suitability;
use crate::evidence::archive;
use crate::evidence::binary::Object;
use crate::evidence::fatbin::{self, CodeKind};
use crate::finding::{Code, Finding};
use crate::host::{Bytes, Defect, Host, Probe};
use crate::survey::Survey;
use crate::text::file_name;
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
pub(super) struct Embedded {
    pub code: Vec<GpuCode>,
    /// The release that compiled its first cubin.
    built_with: Option<Release>,
}

struct Fatbins;

impl Probe for Fatbins {
    type Fact = Embedded;

    fn key(&self) -> String {
        "gpu code".to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Embedded, Defect> {
        let (mut kinds, mut built_with, mut opened) = (BTreeMap::new(), None, 0);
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
                    opened += usize::from(!code.has_kernels);
                    code.has_kernels = code.has_kernels || opened > MAX_OPENED || entry.has_kernels();
                }
            }
            built_with = built_with.or_else(|| fatbin::compiled_by(section)?.as_release());
        }
        Ok(Embedded { code: kinds.into_values().collect(), built_with })
    }
}

fn sections(file: Bytes) -> Vec<Bytes> {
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

pub(super) fn of(host: &Host, path: &Path) -> Arc<Embedded> {
    host.probe(path, Fatbins).unwrap_or_default()
}

/// `runtime` is the CUDA major of the libraries that the file links.
pub(super) fn judge(
    survey: &Survey,
    path: &Path,
    embedded: &Embedded,
    runtime: Option<u32>,
    gpus: &[Arch],
) -> Vec<Finding> {
    let driver = survey.driver();
    let of_ptx = || embedded.code.iter().find_map(|code| code.release);
    let of_runtime = runtime.map(|major| Release::new(major, 0));
    let release = embedded.built_with.or_else(of_ptx).max(of_runtime);
    if let Some((driver, release)) = driver.zip(release).filter(|(driver, release)| !driver.runs(*release)) {
        let older =
            driver.cuda.map(|level| format!(", or use a build for CUDA {}", level.major)).unwrap_or_default();
        return vec![
            suitability::too_old(driver, release)
                .file("", path, "")
                .fix(format!("update the NVIDIA driver{older}")),
        ];
    }
    let kernels = || embedded.code.iter().filter(|code| code.has_kernels);
    let of_kind = |kind| kernels().filter(move |code| code.kind == kind);
    let compiles =
        |ptx: &GpuCode| driver.zip(ptx.release).is_none_or(|(driver, release)| driver.compiles_ptx(release));
    let verdict = |gpu: Option<Arch>| {
        if kernels().next().is_none()
            || of_kind(CodeKind::Cubin).any(|cubin| gpu.is_none_or(|gpu| cubin.arch.cubin_runs_on(gpu)))
        {
            return None;
        }
        let name = file_name(path);
        // The driver takes the newest PTX that suits the GPU.
        let finding =
            match of_kind(CodeKind::Ptx).rfind(|ptx| gpu.is_none_or(|gpu| ptx.arch.ptx_runs_on(gpu))) {
                Some(ptx) if compiles(ptx) => return None,
                Some(ptx) => {
                    let target = gpu.map(|gpu| format!(" for {gpu}")).unwrap_or_default();
                    let summary = format!(
                        "{name} has only PTX{target}, of CUDA {}, which {} cannot compile (error 222)",
                        ptx.release?,
                        driver?.described()
                    );
                    Finding::error(Code::PtxTooNew, summary)
                }
                None => Finding::error(
                    Code::NoKernelImage,
                    format!("{name} has no code that runs on {} (error 209)", gpu?),
                ),
            };
        let finding = [CodeKind::Cubin, CodeKind::Ptx].into_iter().fold(
            finding.file("file", path, ""),
            |finding, kind| {
                let archs: Vec<_> = of_kind(kind).map(|code| code.arch.to_string()).collect();
                finding.row(kind, if archs.is_empty() { "none".to_owned() } else { archs.join(" ") })
            },
        );
        Some(finding.fix(rebuild(path, gpu)))
    };
    if gpus.is_empty() {
        Vec::from_iter(verdict(None))
    } else {
        gpus.iter().filter_map(|gpu| verdict(Some(*gpu))).collect()
    }
}

fn rebuild(path: &Path, gpu: Option<Arch>) -> String {
    let is_prebuilt = cuda_library(&file_name(path)).is_some()
        || path.ancestors().any(|dir| file_name(dir).ends_with("-packages"));
    let Some(gpu) = gpu.filter(|_| is_prebuilt) else { return build_for(gpu) };
    let releases = releases::releases_for(gpu).map(|releases| format!(", made with CUDA {releases}"));
    format!("install a build of it for {gpu}{}", releases.unwrap_or_default())
}

/// Adds a cubin for `gpu` to whatever nvcc builds next.
pub(super) fn build_for(gpu: Option<Arch>) -> String {
    let Some(gpu) = gpu else {
        return "cudafind emit arch --gpu ARCH  # prints the flags to build with".to_owned();
    };
    let flag = gpu.gencode(false);
    format!("export NVCC_APPEND_FLAGS=\"$NVCC_APPEND_FLAGS {flag}\"  # then build again")
}
