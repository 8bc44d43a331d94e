//! The libraries that a file opens by name while it runs, which its dynamic section does not list.

use super::names::cuda_library;
use crate::catalog::Stamp;
use crate::evidence::binary::{Binary, Identify};
use crate::evidence::elf::Elf;
use crate::host::{Bytes, Defect, Host, Probe};
use crate::text::file_name;
use std::collections::BTreeSet;
use std::path::Path;

pub(super) const DRIVER: &str = "libcuda.so.1";

/// `libcudnn` only passes calls on to these.
const CUDNN_8: &str = "ops_infer ops_train cnn_infer cnn_train adv_infer adv_train";
const CUDNN_9: &str = "graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled";

/// What one of CUDA's own libraries must be able to open. They build some of the names at run time.
pub(super) fn by_cuda_library(host: &Host, path: &Path, binary: &Binary) -> Vec<String> {
    let soname = binary.dynamic.soname.clone().unwrap_or_else(|| file_name(path).into_owned());
    let Some(library) = cuda_library(&soname) else { return Vec::new() };
    let parts =
        |parts: &str, major| parts.split(' ').map(|part| format!("libcudnn_{part}.so.{major}")).collect();
    match (library.piece.component.name, library.version.map(|version| version.major())) {
        ("cudnn", Some(8)) => parts(CUDNN_8, 8),
        ("cudnn", Some(major @ 9..)) => parts(CUDNN_9, major),
        ("nvrtc", _) => {
            let stamped = host.probe(path, Identify(Stamp::NvrtcVersion)).ok();
            let release = stamped.and_then(|binary| binary.version.as_ref()?.as_release());
            let variant = if soname.contains(".alt") { ".alt" } else { "" };
            Vec::from_iter(release.map(|release| format!("libnvrtc-builtins{variant}.so.{release}")))
        }
        ("cudart" | "nccl", _) => vec![DRIVER.to_owned()],
        _ => Vec::new(),
    }
}

/// The names of CUDA libraries among the constants of a file that calls `dlopen`. It may never open them.
pub(crate) fn names_in(host: &Host, path: &Path) -> Vec<String> {
    match cuda_library(&file_name(path)) {
        // Their constants run to hundreds of megabytes, and what they need is known.
        Some(_) => Vec::new(),
        None => host.probe(path, Mentions).map(|names| names.to_vec()).unwrap_or_default(),
    }
}

struct Mentions;

impl Probe for Mentions {
    type Fact = Vec<String>;

    fn key(&self) -> String {
        "libraries mentioned".to_owned()
    }

    fn read(&self, file: Bytes) -> Result<Vec<String>, Defect> {
        const CHUNK: u64 = 128 << 10;
        const LONGEST_NAME: u64 = 128;
        const MAX_SCANNED: u64 = 256 << 20;
        const MAX_NAMES: usize = 256;
        let elf = Elf::parse(file)?;
        let opens = elf.symbols().is_some_and(|symbols| symbols.imports().any(|name| name == b"dlopen"));
        let Some(constants) = elf.section(".rodata").filter(|_| opens) else { return Ok(Vec::new()) };
        let (finder, mut names) = (memchr::memmem::Finder::new("lib"), BTreeSet::new());
        for offset in (0..constants.len().min(MAX_SCANNED)).step_by(CHUNK as usize) {
            let chunk = constants.read(offset, CHUNK + LONGEST_NAME);
            let starts = finder.find_iter(&chunk).take_while(|&at| (at as u64) < CHUNK);
            names.extend(
                starts.filter_map(|at| name_at(&chunk[at..])).take(MAX_NAMES.saturating_sub(names.len())),
            );
        }
        Ok(names.into_iter().collect())
    }
}

/// Rust and Go do not end their strings, so a name ends where its version does.
fn name_at(text: &[u8]) -> Option<String> {
    let span = |text: &[u8], limit, within: fn(&u8) -> bool| {
        text.iter().take(limit).take_while(|byte| within(byte)).count()
    };
    let stem = span(text, 64, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    let rest = text[stem..].strip_prefix(b".so")?;
    let version = span(rest, 32, |byte| byte.is_ascii_digit() || *byte == b'.');
    // A format such as `libnvrtc.so.%d` or a sentence about a library is no name.
    let is_name = !matches!(rest.get(version), Some(b'%' | b' ' | b'{'));
    let name = str::from_utf8(&text[..stem + 3 + version]).ok().filter(|_| is_name)?;
    cuda_library(name).map(|_| name.to_owned())
}
