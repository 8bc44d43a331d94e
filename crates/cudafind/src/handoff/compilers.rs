//! The variables that name nvcc and its host compiler. The user's launchers and wrappers stay in front of them.

use super::command::Tool;
use super::editor::Editor;
use super::environment::Handover;
use super::flags;
use crate::Layout;
use crate::catalog::known;
use crate::evidence::launch::{self, Command};
use crate::resolve::Set;
use crate::resolve::host_compiler::{self, HostCompiler};
use crate::text::{file_name, join_words};
use crate::view::{NVCC_FOR_GPUS_DIR, TOOLS_DIR, Trait, is_plain};
use std::path::{Path, PathBuf};

pub(super) fn name(editor: &mut Editor, handover: &Handover) {
    name_nvcc(editor, handover);
    if handover.summary.has(Trait::NamedHostCompiler)
        && let Some(compiler) = host_compiler::for_builds(handover.set)
    {
        name_host_compiler(editor, handover, &compiler);
    }
}

fn name_nvcc(editor: &mut Editor, handover: &Handover) {
    let (set, host, view) = (handover.set, editor.host, handover.view);
    let is_windows = set.survey.target.is_windows();
    let for_gpus = (!set.survey.options.gpus.is_empty() && handover.has_compiler() && !is_windows)
        .then(|| handover.in_view(NVCC_FOR_GPUS_DIR));
    let name = host.platform.executable("nvcc");
    let on_path = host.programs(set.survey.search_path(), "nvcc").next();
    let wrapper = on_path.as_ref().filter(|nvcc| is_users_wrapper(set, nvcc));

    // CMake gives nvcc architectures of its own, and looks for the toolkit beside it.
    let plain = for_gpus.as_ref().map_or(view.nvcc(), |dir| dir.join(&name));
    for (variable, nvcc) in [("CUDACXX", view.nvcc()), ("NVCC", plain)] {
        let command = host.var(variable).and_then(|value| Command::parse(host, value)).unwrap_or_default();
        let named = host.locate(&command.program).or_else(|| {
            host.programs(set.survey.search_path(), command.program.to_str().filter(|_| command.is_bare())?)
                .next()
        });
        let has_own_flags = || {
            let mut defaults = handover.makefiles.iter().flat_map(|makefile| &makefile.assignments);
            defaults.any(|it| it.name == variable && it.is_default && it.value.contains(" -"))
        };
        if command.is_clang() || named.map_or_else(has_own_flags, |nvcc| is_users_wrapper(set, &nvcc)) {
            continue;
        }
        match &command.with(&nvcc)[..] {
            [nvcc] => editor.set(variable, nvcc),
            words => editor.set(variable, join_words(words)),
        }
    }

    // Frameworks take any nvcc on PATH for a compiler, so the stand-in is there only to answer a build or to hide another.
    let shows_nvcc =
        handover.has_compiler() || is_windows || on_path.is_some() || handover.commands.is_build();
    let tools = handover.in_view(if shows_nvcc { "bin" } else { TOOLS_DIR });
    let after_wrapper =
        wrapper.and_then(|nvcc| editor.dirs("PATH").iter().position(|dir| dir.join(&name) == *nvcc));
    editor.insert_dirs(
        "PATH",
        Some(after_wrapper.map_or(0, |index| index + 1)),
        for_gpus.into_iter().chain([tools]).chain(view.backstop_dir().filter(|_| shows_nvcc)),
    );
}

/// Whether `nvcc` is a launcher's link or a script of the user's, which in this environment starts the toolkit's nvcc.
fn is_users_wrapper(set: &Set, nvcc: &Path) -> bool {
    let host = &set.survey.host;
    if nvcc.parent().is_some_and(|dir| host.same_file(dir, &set.anchor.install.root().join("bin"))) {
        return false;
    }
    let Some(own) = set.get(known::NVCC).filter(|own| !host.same_file(nvcc, &own.path)) else { return false };
    // The nvcc of wheels works only through a view.
    let works_in_place = || own.install().is_some_and(|install| install.layout() != Layout::Wheels);
    let starts_own = || {
        launch::started_next(host, nvcc, "nvcc", &[]).is_some()
            && host.same_file(&launch::trace(host, nvcc).binary, &own.file)
    };
    launch::takes_from_path(host, nvcc) || works_in_place() && starts_own()
}

fn name_host_compiler(editor: &mut Editor, handover: &Handover, compiler: &HostCompiler) {
    let (set, host) = (handover.set, editor.host);
    // The variable would override the option.
    const CMAKE_OPTION: &str = "CMAKE_CUDA_HOST_COMPILER";
    if !handover.commands.mentions(CMAKE_OPTION)
        && !editor.get("CMAKE_ARGS").to_string_lossy().contains(CMAKE_OPTION)
    {
        editor.set("CUDAHOSTCXX", &compiler.path);
    }
    if compiler.chosen_by.is_some_and(|name| name.starts_with("NVCC_") && name.ends_with("FLAGS")) {
        return;
    }
    flags::set_host_compiler(editor, &compiler.path);
    if set.survey.is_cross() || set.survey.target.is_windows() {
        return;
    }
    // PyTorch, the `cc` crate and Makefiles pass the C or C++ compiler on to nvcc. CMake and Meson do not.
    let keeps_them_apart =
        handover.commands.builds().any(|build| matches!(build.tool, Some(Tool::Cmake | Tool::Meson)));
    let is_needed =
        !keeps_them_apart && !host_compiler::on_path(set).is_some_and(|default| default.suits(set));
    for (name, path) in [("CXX", Some(compiler.path.clone())), ("CC", compiler.c_compiler(host))] {
        let is_open = host.var(name).map_or(is_needed, |value| is_unsuitable_condas(set, value.as_ref()));
        if let Some(path) = path.filter(|path| is_open && is_plain(path)) {
            editor.set(name, path);
        }
    }
}

/// Whether activating a conda environment named this compiler, and this nvcc does not accept it.
fn is_unsuitable_condas(set: &Set, compiler: &Path) -> bool {
    let host = &set.survey.host;
    let condas = |prefix: PathBuf| prefix.join("bin").join(&*file_name(compiler));
    let Some(path) = host.path_var("CONDA_PREFIX").map(condas) else { return false };
    host.is_file(&path)
        && (!compiler.is_absolute() || compiler == path)
        && !HostCompiler::at(host, path).suits(set)
}
