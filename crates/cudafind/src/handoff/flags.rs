//! Compiler flags in the environment. The user's own are kept as they are.

use super::environment::Editor;
use crate::link::flag;
use crate::view::{LINKER_DIR, View, is_plain};
use std::ffi::OsString;
use std::path::Path;

const FLAG_VARIABLES: [&str; 6] =
    ["CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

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
    for name in FLAG_VARIABLES {
        let words = editor.entries(name, b' ');
        // The environment's `lib` has its other libraries too, so it stays, behind the view.
        let view_first = words.contains(&flag("-L", &lib)).then(|| flag("-L", &view.path().join(LINKER_DIR)));
        let kept: Vec<_> = words.iter().filter(|word| !names_its_cuda(word)).cloned().collect();
        if kept != words || view_first.is_some() {
            editor.set_list(name, b' ', view_first.into_iter().collect(), kept);
        }
    }
}

/// Meson gives LDFLAGS to nvcc, which stops at a `-Wl,` option unless it is told to pass those on.
pub(super) fn forward_linker_options(editor: &mut Editor) {
    if editor.entries("LDFLAGS", b' ').iter().any(|word| word.as_encoded_bytes().starts_with(b"-Wl,")) {
        prepend(editor, "NVCC_APPEND_FLAGS", ["-forward-unknown-to-host-compiler".into()]);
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
