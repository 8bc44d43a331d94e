//! All that a snapshot may show. Any other word is replaced, so a word that is missing here never leaks.
//!
//! The words in the paths, variables and keys that cudafind asks for need not be here: they are learned from a
//! replay, and listing the common ones only saves time. Add a word when code compares what it has read with it.

use crate::catalog;
use crate::host::marks;
use foldhash::HashSet;

/// The parts of a system's own directories, and of the usual places for toolkits and environments.
const PLACES: &str = "\
    alternatives app appdata apps archive bin build cache comm compat compilers computing condabin current \
    data dev dist driver env envs etc extras files games gpu home hpc include lib libexec library libs \
    local math meta mnt modules nix opengl opt packages proc program programdata programs root run sbin \
    scratch scripts sdk share shims singularity site snap software spack store stubs sysroot system \
    targets tegra temp tmp toolkit toolkits tools users usr var venv versions views windowsapps wsl";

/// Systems, processors, compilers, launchers and package managers.
const TOOLS: &str = "\
    aarch amd anaconda arm bash buildcache buildtools cc ccache centos cl clang cmake community conda cp \
    cpp cpython cxx debian distcc enterprise fedora fish forge gcc gnu gxx hostx icecc le linux llvm mamba \
    mambaforge manylinux micromamba microsoft miniconda miniforge mpic mpicc mpicxx msbuild msvc none nvc \
    nvhpc oneapi pdm pip pixi poetry powerpc ppc professional py pyenv pypoetry pypy python pyvenv rh rhel sbsa \
    sccache sh studio toolset ubuntu uv vc visual win windows wrapper zsh";

/// The system's libraries that CUDA's need, and the parts of file names.
const FILES: &str = "\
    abi bc cfg cuh dl dll exe gomp hpp info json ld libc libm libz origin props pth pthread pyd rt so \
    static stdc toml txt util";

/// What CUDA's files and packages have in their names, besides the words of the catalog.
const CUDA: &str = "\
    activity alt and arithmetic awbarrier backend bf bindings callbacks cbid color compare compute \
    conversion core cospi cu cublasxt cudad cudaegl cudaegltypedefs cudafind cudagl cudagltypedefs \
    cudaprofilertypedefs cudatypedefs cudavdpau cudavdpautypedefs cufftxt cusolverrf cusolversp dc \
    deprecated discrete egl events exchange filtering fp geometry gl globals helpers impl initialization \
    interop intrinsics kernel linear logical lognormal lowlevel metrics mig morphological mrg32k3a mtgp normal \
    nppcore nppdefs nppi nvtoolsextcuda nvtoolsextcudart nvtoolsextopencl nvtoolsextsync occupancy \
    operations pathfinder pcsampling philox pipeline pmsampling poisson precalc preview primitives ptx \
    range removed result rsqrt sass sinpi sm statistics support tf threshold tile transforms typedefs \
    uniform vdpau";

/// What `nvcc.profile`, `pyvenv.cfg`, requirements and versions are written in.
const SETTINGS: &str = "\
    all base branch cpu dir extra false here includes libpath libraries nvvmir or os path platform post rc \
    size space sys target top true version";

/// The words of questions that only the full round asks. Learning them there would cost a second such round.
const ASKED_LATE: &str = "architectures of";

/// Code looks for these inside a word, as in `armclang`, so the stand-in for such a word keeps them.
pub(super) const FRAGMENTS: [&str; 7] = ["nvcc", "clang", "gcc", "compat", "cuda", "nvidia", "python"];

/// The flags that cudafind interprets, by how they start. Any other is replaced whole, with its value.
pub(super) const FLAGS: &str = "-ccbin --compiler-bindir -allow-unsupported-compiler --allow-unsupported-compiler \
    -arch --gpu-architecture -gencode --generate-code -I -isystem -L -Wl,-rpath --xla_gpu_cuda_data_dir";

/// These were parsed as releases, GPUs and so on before anything was recorded.
pub(super) const PUBLIC_VARIABLES: [&str; 5] =
    ["CUDAFIND_CUDA", "CUDAFIND_DRIVER", "CUDAFIND_FOR", "CUDAFIND_GPU", "CUDAFIND_TARGET"];

/// The keys of facts whose text comes from NVIDIA: the models of the GPUs.
pub(super) const PUBLIC_FACTS: [&str; 1] = ["gpus"];

/// Words in lower case.
pub(super) struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn new() -> Self {
        let mut vocabulary = Self(HashSet::default());
        for text in [PLACES, TOOLS, FILES, CUDA, SETTINGS, ASKED_LATE, FLAGS, marks::VARIABLE]
            .into_iter()
            .chain(catalog_words())
        {
            vocabulary.learn(text);
        }
        vocabulary
    }

    /// Adds the words of a text that is cudafind's own, and says whether any was new.
    pub fn learn(&mut self, text: &str) -> bool {
        let before = self.0.len();
        let whole = text.split(|character: char| !character.is_ascii_alphanumeric());
        let letters = text.split(|character: char| !character.is_ascii_alphabetic());
        let is_word = |word: &&str| word.len() > 1 && word.starts_with(char::is_alphabetic);
        self.0.extend(whole.chain(letters).filter(is_word).map(str::to_ascii_lowercase));
        self.0.len() > before
    }

    /// Whether a word is known, or is the library of a word that is.
    pub fn has(&self, word: &str) -> bool {
        let word = word.to_ascii_lowercase();
        self.0.contains(&word) || word.strip_prefix("lib").is_some_and(|stem| self.0.contains(stem))
    }
}

fn catalog_words() -> Vec<&'static str> {
    let mut words: Vec<_> = catalog::frameworks::words().collect();
    for family in catalog::families() {
        let packages = &family.packages;
        words.extend([packages.wheel_dirs.0, packages.nvidia]);
        words.extend(packages.names.map(|names| names.0));
        words.extend([family.subdirs.0, family.by_major, family.variables.0, family.version_macros.0]);
        for member in family.members {
            words.extend([member.name, member.stem, member.archive, member.headers.0, member.aliases.0]);
        }
    }
    words
}
