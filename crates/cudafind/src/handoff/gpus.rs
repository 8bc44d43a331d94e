//! Telling builds which GPUs to build for.

use super::build_files;
use super::command::Tool;
use super::editor::Editor;
use super::environment::Handover;
use crate::checks::build::{BuildProblem, Builder};
use crate::resolve::architectures::{self, Code};
use crate::sources::survey::Survey;
use crate::{Finding, findings};

/// The crates that ask `nvidia-smi` which GPU to compile kernels for.
const KERNEL_BUILDERS: [&str; 3] = ["bindgen_cuda", "cudaforge", "candle-kernels"];

pub(super) fn name(editor: &mut Editor, handover: &Handover) -> Vec<Finding> {
    let (set, host) = (handover.set, editor.host);
    let gpus = &set.survey.options.gpus;
    // Activating a conda environment lists every GPU that its own nvcc knows, and notes that the user had set none.
    let is_condas = host.var("CUDAARCHS_BACKUP").is_some_and(|earlier| earlier == "UNSET")
        && editor.get("CUDAARCHS").to_string_lossy().ends_with("-virtual");
    let is_another_toolkit = || {
        host.path_var("CONDA_PREFIX")
            .is_some_and(|prefix| !host.same_file(&prefix, set.anchor.install.root()))
    };
    if is_condas && (!gpus.is_empty() || is_another_toolkit()) {
        editor.set("CUDAARCHS", "");
    }
    if gpus.is_empty() {
        let needed_by = asks_for_gpu(editor, handover).filter(|_| !has_gpu(&set.survey));
        return Vec::from_iter(needed_by.map(|needed_by| findings::one(&BuildProblem::NoGpu { needed_by })));
    }
    // A GPU that the toolkit cannot build for has a finding already.
    let Some(code) = architectures::code_for(set, gpus) else { return Vec::new() };
    let numbers: Vec<_> = code.iter().map(|code| code.arch.number.to_string()).collect();
    let for_cupy = Code::for_nvcc(&code).replace("-gencode=", "").replace(' ', ";");
    editor.offer("CUDAARCHS", Code::for_cmake(&code));
    editor.offer("TORCH_CUDA_ARCH_LIST", Code::for_torch(&code));
    editor.offer("CUPY_NVCC_GENERATE_CODE", for_cupy);
    editor.offer("NVCC_GENCODE", Code::for_nvcc(&code));
    // These builders take one, and make PTX, which runs on later GPUs too.
    editor.offer("CUDA_COMPUTE_CAP", &numbers[0]);
    if handover.has_compiler() && !set.survey.target.is_windows() {
        // For the view's scripts.
        editor.set("CUDAFIND_NVCC_ARCHS", Code::for_nvcc(&code));
        editor.set("CUDAFIND_NATIVE_ARCHS", numbers.join(","));
        // ccache sees neither, and would hand out an object that was built for other GPUs.
        if host.programs(set.survey.search_path(), "ccache").next().is_some() {
            editor.offer("CCACHE_NAMESPACE", Code::for_torch(&code));
        }
    }
    Vec::new()
}

/// What in the command will look for a GPU to learn which architecture to build for.
fn asks_for_gpu(editor: &Editor, handover: &Handover) -> Option<Builder> {
    let (host, commands) = (editor.host, handover.commands);
    let is_unset = |name| editor.get(name).is_empty();
    commands.builds().find_map(|build| match build.tool? {
        _ if build.words.iter().any(|word| word.ends_with("CUDA_ARCHITECTURES=native")) => {
            Some(Builder::Cmake)
        }
        Tool::Cargo if is_unset("CUDA_COMPUTE_CAP") => {
            let files = build_files::CargoFiles::of(host, build);
            KERNEL_BUILDERS.iter().any(|name| files.mention(name)).then_some(Builder::RustKernels)
        }
        // Only a build that can import PyTorch builds an extension with it.
        Tool::PythonPackager if build.has("--no-build-isolation") || build.program.ends_with("setup.py") => {
            (is_unset("TORCH_CUDA_ARCH_LIST") && handover.set.survey.has_python_package("torch"))
                .then_some(Builder::Torch)
        }
        _ => None,
    })
}

fn has_gpu(survey: &Survey) -> bool {
    #[cfg(feature = "diagnose")]
    return !crate::devices::usable(survey).is_empty();
    #[cfg(not(feature = "diagnose"))]
    return survey.driver().is_some();
}
