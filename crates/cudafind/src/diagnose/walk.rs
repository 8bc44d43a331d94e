//! The files under a directory that may be programs or libraries.
//!
//! This goes to the disk directly: the host would keep a record of every file in a site-packages.

use crate::finding::{Code, Finding};
use crate::host::Host;
use crate::text::file_name;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Twenty times a large Python environment.
const MAX_ENTRIES: usize = 2_000_000;

/// Most of a Python environment or a build tree, and never worth opening.
const NOT_LOADED: &str = "a bc c cc cmake cpp css cu cuh d gz h hpp html inl js json md o png ptx pxd py pyc pyi \
    pyx rlib rmeta rs rst sh svg toml txt typed xml yaml";

pub(super) struct File {
    pub path: PathBuf,
    /// Whether it is one of several builds that differ in the release or GPU in their paths.
    pub is_variant: bool,
}

pub(super) struct Walk {
    pub files: Vec<File>,
    pub findings: Vec<Finding>,
}

/// In order of path, and each once. Links to directories are not followed.
pub(super) fn binaries(host: &Host, top: &Path) -> Walk {
    let skipped: HashSet<_> = NOT_LOADED.split_whitespace().collect();
    let (mut pending, mut paths, mut findings, mut entries) =
        (vec![top.to_owned()], Vec::new(), Vec::new(), 0);
    while let Some(dir) = pending.pop() {
        // Inside a sysroot, only the host knows where the top's own links lead.
        let listing =
            std::fs::read_dir(host.real(top).unwrap_or_default().join(dir.strip_prefix(top).unwrap_or(&dir)));
        let listing = listing.map_err(|error| {
            findings.push(
                Finding::warning(Code::CommandFailed, format!("cannot list a directory: {error}"))
                    .file("", &dir, ""),
            )
        });
        for entry in listing.into_iter().flatten().map_while(Result::ok) {
            entries += 1;
            if entries > MAX_ENTRIES {
                let summary = format!("{} holds more than {MAX_ENTRIES} files", top.display());
                let refusal =
                    Finding::error(Code::CommandFailed, summary).about(top).fix("name a directory inside it");
                return Walk { files: Vec::new(), findings: vec![refusal] };
            }
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let text = name.to_string_lossy();
            let is_library = || {
                text.contains(".so")
                    || [".dll", ".pyd", ".exe", ".fatbin"].iter().any(|end| text.ends_with(end))
            };
            if kind.is_dir() {
                pending.extend((text != "__pycache__" && text != ".git").then(|| dir.join(&name)));
            } else if !text.rsplit_once('.').is_some_and(|(_, extension)| skipped.contains(extension))
                && (is_library() || is_executable(&entry))
            {
                paths.push((kind.is_symlink(), dir.join(&name)));
            }
        }
    }
    // A file stands for the links to it.
    paths.sort();
    let mut seen = HashSet::new();
    let is_new =
        |path: &PathBuf| !host.is_dir(path) && host.real(path).map_or(true, |real| seen.insert(real));
    let mut paths: Vec<_> = paths.into_iter().map(|(_, path)| path).filter(is_new).collect();
    paths.sort();
    Walk { files: with_variants(top, paths), findings }
}

#[cfg(unix)]
fn is_executable(entry: &std::fs::DirEntry) -> bool {
    entry.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &std::fs::DirEntry) -> bool {
    false
}

/// Finds the likes of `libkernels_cuda118.so` beside `libkernels_cuda124.so`, and `sm90/ops.so` beside `sm100/ops.so`.
fn with_variants(top: &Path, paths: Vec<PathBuf>) -> Vec<File> {
    let family = |path: &Path| {
        let inner = path.strip_prefix(top).ok()?.to_string_lossy();
        let is_tagged = ["cu", "cuda", "sm", "sm_"].iter().any(|tag| {
            inner
                .match_indices(tag)
                .any(|(at, _)| inner[at + tag.len()..].starts_with(|next: char| next.is_ascii_digit()))
        });
        let is_packaged = path.ancestors().any(|dir| file_name(dir).ends_with("-packages"));
        (is_tagged && is_packaged).then(|| inner.replace(|character: char| character.is_ascii_digit(), ""))
    };
    let mut sizes: HashMap<String, usize> = HashMap::new();
    for family in paths.iter().filter_map(|path| family(path)) {
        *sizes.entry(family).or_default() += 1;
    }
    let file =
        |path: PathBuf| File { is_variant: family(&path).is_some_and(|family| sizes[&family] > 1), path };
    paths.into_iter().map(file).collect()
}
