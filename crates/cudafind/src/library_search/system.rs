//! The directories that the loader searches last. They are built into it, and differ between distributions.

use crate::evidence::elf::Elf;
use crate::host::{Bytes, Defect, Host, Probe};
use crate::{Cpu, Target};
use std::path::PathBuf;

pub(super) fn directories(host: &Host, target: Target) -> Vec<PathBuf> {
    let built_in = loader(target).and_then(|loader| host.probe(&host.system_path(loader), BuiltIn).ok());
    let dirs = built_in.map_or_else(|| usual(target), |dirs| dirs.to_vec());
    dirs.iter().map(|dir| host.system_path(dir.trim_end_matches('/'))).collect()
}

/// The path that each processor's ABI gives glibc's loader.
fn loader(target: Target) -> Option<&'static str> {
    match target.cpu {
        Cpu::X86_64 => Some("/lib64/ld-linux-x86-64.so.2"),
        Cpu::Aarch64 => Some("/lib/ld-linux-aarch64.so.1"),
        Cpu::Ppc64le => Some("/lib64/ld64.so.2"),
        _ => None,
    }
}

/// Those of every distribution, for a machine whose loader cannot be read.
fn usual(target: Target) -> Vec<String> {
    let multiarch = format!("lib/{}", target.multiarch());
    [multiarch.as_str(), "lib64", "lib"]
        .iter()
        .flat_map(|dir| [format!("/{dir}"), format!("/usr/{dir}")])
        .collect()
}

struct BuiltIn;

impl Probe for BuiltIn {
    type Fact = Vec<String>;

    fn key(&self) -> String {
        "system directories".to_owned()
    }

    /// glibc keeps them as a run of strings that end in a slash.
    fn read(&self, file: Bytes) -> Result<Vec<String>, Defect> {
        const LARGEST_LOADER: u64 = 4 << 20;
        const MOST_MENTIONS: usize = 100;
        let contents = Elf::parse(file)?.section(".rodata").unwrap_or(file).read(0, LARGEST_LOADER);
        let directory = |text| {
            str::from_utf8(text)
                .ok()
                .filter(|text| text.starts_with('/') && text.ends_with('/') && text.contains("/lib"))
        };
        let run_around = |at: usize| -> Vec<String> {
            let start = memchr::memrchr(0, &contents[..at]).map_or(0, |end| end + 1);
            contents[start..].split(|byte| *byte == 0).map_while(directory).map(str::to_owned).collect()
        };
        let mut runs = memchr::memmem::find_iter(&contents, "/lib").take(MOST_MENTIONS).map(run_around);
        runs.find(|dirs| !dirs.is_empty()).ok_or(Defect::Malformed)
    }
}
