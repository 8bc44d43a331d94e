//! Compiler flags in the environment. The user's own are kept as they are.

use super::environment::Editor;
use crate::link::flag;
use crate::view::{LINKER_DIR, View, is_plain};
use std::ffi::OsString;
use std::path::Path;

const FLAG_VARIABLES: [&str; 6] =
    ["CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

/// The linker options that conda's compilers add on activation, besides their run-time paths.
const CONDAS_LINKER_OPTIONS: [&str; 8] = [
    "-O2",
    "--sort-common",
    "--as-needed",
    "-z,relro",
    "-z,now",
    "--disable-new-dtags",
    "--gc-sections",
    "--allow-shlib-undefined",
];

pub(super) fn prepend(editor: &mut Editor, name: &str, flags: impl IntoIterator<Item = OsString>) {
    editor.set_list(name, b' ', flags.into_iter().collect(), editor.entries(name, b' '));
}

/// An active conda environment's flags would put its own CUDA first, whichever toolkit was selected.
pub(super) fn clean_condas(editor: &mut Editor, view: &View) {
    let Some(prefix) = editor.host.path_var("CONDA_PREFIX") else { return };
    let (targets, lib) = (prefix.join("targets"), prefix.join("lib"));
    let names_its_cuda = |word: &OsString| {
        ["-I", "-L"]
            .iter()
            .any(|option| word.as_encoded_bytes().starts_with(flag(option, &targets).as_encoded_bytes()))
    };
    // Meson gives LDFLAGS to nvcc too, which knows `-Xlinker` but not `-Wl,`.
    let respelled = |word: OsString| {
        let options = word.to_str().and_then(|word| word.strip_prefix("-Wl,"));
        let is_condas = |options: &&str| {
            CONDAS_LINKER_OPTIONS.contains(options)
                || ["-rpath,", "-rpath-link,"].iter().any(|option| flag(option, &lib) == *options)
        };
        match options.filter(is_condas) {
            Some(options) => {
                options.split(',').flat_map(|option| ["-Xlinker".into(), option.into()]).collect()
            }
            None => vec![word],
        }
    };
    for name in FLAG_VARIABLES {
        let words = editor.entries(name, b' ');
        // The environment's `lib` has its other libraries too, so it stays, behind the view.
        let view_first = words.contains(&flag("-L", &lib)).then(|| flag("-L", &view.path().join(LINKER_DIR)));
        let kept: Vec<_> =
            words.iter().filter(|word| !names_its_cuda(word)).cloned().flat_map(respelled).collect();
        if kept != words || view_first.is_some() {
            editor.set_list(name, b' ', view_first.into_iter().collect(), kept);
        }
    }
}

/// Makes a plain `nvcc` use `compiler`. A `-ccbin` on its command line still wins.
pub(super) fn set_host_compiler(editor: &mut Editor, compiler: &Path) {
    const NAME: &str = "NVCC_PREPEND_FLAGS";
    editor.set("NVCC_CCBIN", compiler);
    let mut kept = editor.entries(NAME, b' ');
    kept.retain(|word| !word.as_encoded_bytes().starts_with(b"-ccbin="));
    // Older releases do not read NVCC_CCBIN, and none reads quotes in its flags.
    let added = is_plain(compiler)
        .then(|| flag("-ccbin=", compiler))
        .filter(|_| !compiler.to_string_lossy().contains(' '));
    editor.set_list(NAME, b' ', added.into_iter().collect(), kept);
}
