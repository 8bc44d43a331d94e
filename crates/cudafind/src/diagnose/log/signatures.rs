//! The errors that tools print, and what each means. Data only: where two fit one line, the earlier wins.

use crate::finding::Code::{self, *};
use Remedy::{Arch as ForArch, Compiler, Environment, OlderToolkit, Rebuild, Text};

pub(super) struct Signature {
    /// Any one of them, on one line. See `pattern`.
    pub patterns: &'static [&'static str],
    pub code: Code,
    /// `{}` stands for the subject.
    pub meaning: &'static str,
    pub subject: Subject,
    pub remedy: Remedy,
    /// Findings of the machine, besides one of its own code, that would produce this error.
    pub causes: &'static [Code],
    /// Where a code covers many faults, a finding is a cause only if it mentions one of these.
    pub topics: &'static [&'static str],
    /// Whether it only says that something failed, and so is reported only when nothing says what.
    pub is_vague: bool,
}

/// What `{}` must be for the line to be about CUDA.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    None,
    /// A header, a tool, an archive or a linker's `-l` name.
    File,
    /// A shared library, as the loader asks for it.
    Library,
    Symbol,
    Arch,
}

#[derive(Clone, Copy)]
pub(super) enum Remedy {
    /// Building against the view, which holds one coherent toolkit in every shape that builds expect.
    Environment,
    /// A host compiler that nvcc accepts.
    Compiler,
    /// A toolkit that the driver can run.
    OlderToolkit,
    /// Machine code for this machine's GPU.
    Rebuild,
    /// A toolkit that knows the subject.
    Arch,
    Text(&'static str),
}

const fn sign(
    code: Code,
    meaning: &'static str,
    remedy: Remedy,
    patterns: &'static [&'static str],
) -> Signature {
    Signature {
        patterns,
        code,
        meaning,
        subject: Subject::None,
        remedy,
        causes: &[],
        topics: &[],
        is_vague: false,
    }
}

impl Signature {
    const fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    const fn caused_by(self, causes: &'static [Code]) -> Self {
        Self { causes, ..self }
    }

    const fn topics(self, topics: &'static [&'static str]) -> Self {
        Self { topics, ..self }
    }

    const fn vague(self) -> Self {
        Self { is_vague: true, ..self }
    }
}

const INSPECT: Remedy =
    Text("cudafind inspect PROGRAM  # or the site-packages, in the environment that failed");
const DAMAGE: &[Code] = &[PackageDamaged, DamagedFile, WrongArchitecture];
const LOADER: &[Code] = &[SymbolMissing, LibraryShadowed, PackageDamaged, DamagedFile, LibraryMissing];
const DRIVER: &[Code] = &[StubAtRuntime, DriverUnreachable, DriverMismatch, GpuHidden, DriverMissing];
const BAZEL: Remedy = Text("cudafind emit bazel >> .bazelrc");

#[rustfmt::skip]
pub(super) static SIGNATURES: &[Signature] = &[
    // The host compiler.
    sign(HostCompilerUnsupported, "nvcc refused the host compiler's version", Compiler, &[
        "unsupported GNU version", "unsupported clang version", "unsupported Microsoft Visual Studio version",
        "is greater than the maximum required version by CUDA", "STL1002: Unexpected compiler version",
    ]),
    sign(HostCompilerUnsupported, "the host compiler's own headers are too new for nvcc to read", Compiler, &[
        "error: user-defined literal operator not found", "error: identifier \"_Float32\" is undefined",
        "error: identifier \"__builtin_dynamic_object_size\" is undefined",
        "std_function.h*parameter packs not expanded with",
    ]),
    sign(HostCompilerUnsupported, "nvcc could not run the host compiler", Compiler, &[
        "Failed to preprocess host compiler properties", "Cannot find compiler 'cl.exe' in PATH",
        "Host compiler targets unsupported OS",
    ]),
    sign(GlibcIncompatible, "glibc and the toolkit declare a math function differently, whatever the compiler",
        Text("eval \"$(cudafind env --install --cuda '>=13.2')\""), &[
        "exception specification is incompatible*cospi", "exception specification is incompatible*sinpi",
        "exception specification is incompatible*rsqrt", "mathcalls.h*exception specification is incompatible",
    ]),
    sign(VersionSkew, "this clang is too old for the toolkit's headers", Text("build with nvcc, or with a newer clang"), &[
        "no template named 'texture'",
    ]),
    sign(HostCompilerUnsupported, "Bazel passed clang's options to gcc, as the configured compiler's path says clang", BAZEL, &[
        "unrecognized command*option*--cuda-path=",
    ]),

    // Pieces of different releases.
    sign(VersionSkew, "ptxas is older than the compiler that wrote the PTX", Environment, &["Unsupported .version"]).topics(&["ptxas", "cicc"]),
    sign(VersionSkew, "nvcc met the `crt` headers or the cicc of another release", Environment, &[
        "\"__cudaLaunch\" passed 2 arguments", "\"__cudaLaunch\" requires 2 arguments", "invalid option: --simt-only",
    ]).topics(&["crt/", "cicc", "cuda_runtime.h"]).caused_by(&[NvccMismatch]),
    sign(VersionSkew, "nvcc met the runtime headers of another release", Environment, &[
        "CUDA compiler and CUDA toolkit headers are incompatible", "identifier \"cudaKernel_t\" is undefined",
        "cuda_surface_types.h*not a class or struct name", "FindCUDA says CUDA version is",
    ]).topics(&["cuda_runtime.h", "cuda.h"]).caused_by(&[NvccMismatch]),
    sign(VersionSkew, "the device linker is older than an object or libcudadevrt.a", Environment, &[
        "newer than toolkit", "ERROR 4: bad input", "nvlink*Uncompress failed", "size does not match target '-m64'",
        "ERROR 4 in nvvmAddNVVMContainerToProgram", "NVJITLINK_ERROR_INVALID_INPUT",
    ]).topics(&["cudadevrt", "nvJitLink", "nvlink"]),
    sign(VersionSkew, "the device linker did not get the libcudadevrt.a of nvcc's own release", Environment, &[
        "Undefined reference to '__cudaCDP2",
    ]).topics(&["cudadevrt"]),
    sign(VersionSkew, "objects were linked with the runtime of another release", Environment, &[
        "undefined reference to*__cudaLaunchKernel", "undefined reference to*__cudaGetKernel",
        "undefined reference to*__fatbinwrap_", "undefined reference to*cudaGetDeviceProperties_v2",
    ]).topics(&["libcudart"]),
    sign(VersionSkew, "the toolkit is not of the CUDA major that PyTorch was built with", Environment, &[
        "The detected CUDA version (*) mismatches", "does not match the version torch was compiled with",
        "Cuda extensions are being compiled with a version of Cuda that does not match",
    ]).topics(&["PyTorch"]),
    sign(VersionSkew, "two packages were built with different CUDA majors", Text("install both from the same CUDA index"), &[
        "were compiled with different CUDA",
    ]),
    sign(LibraryShadowed, "a cuDNN other than the one that the framework was built with was loaded", INSPECT, &[
        "cuDNN version incompatibility", "Loaded runtime CuDNN library", "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH",
        "CUDNN_STATUS_VERSION_MISMATCH",
    ]).topics(&["libcudnn"]).caused_by(LOADER),

    // GPUs.
    sign(NvccMismatch, "nvcc ran the ptxas of another toolkit, which does not know {}", Environment, &[
        "ptxas*Value {} is not defined for option 'gpu-name'",
    ]).about(Subject::Arch).caused_by(&[GpuUnsupported]),
    sign(GpuUnsupported, "the compiler does not know {}", ForArch, &[
        "Unsupported gpu architecture {}", "Value {} is not defined for option 'gpu-", "Unknown CUDA arch ({})",
        "unsupported CUDA gpu architecture: {}", "Unknown CUDA Architecture Name {}",
    ]).about(Subject::Arch),
    sign(GpuUnsupported, "NVRTC does not know this GPU", Text("eval \"$(cudafind env --install --require nvrtc)\""), &[
        "invalid value for --gpu-architecture",
    ]),
    sign(NoKernelImage, "the program has no code that runs on the GPU (error 209)", Rebuild, &[
        "no kernel image is available", "cudaErrorNoKernelImageForDevice", "CUDA_ERROR_NO_BINARY_FOR_GPU",
        "is not compatible with the current PyTorch installation",
    ]),
    sign(PtxTooNew, "the driver cannot compile PTX from a newer toolkit (error 222)", Rebuild, &[
        "PTX was compiled with an unsupported toolchain", "cudaErrorUnsupportedPtxVersion",
        "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
    ]),

    // The driver.
    sign(StubAtRuntime, "the program loaded a link-time stub (error 34)", INSPECT, &[
        "CUDA driver is a stub library", "cudaErrorStubLibrary", "CUDA_ERROR_STUB_LIBRARY", "UNKNOWN_CUDA_ERROR*(34)",
        "cuInit results in UNKNOWN_CUDA_ERROR", "You are running using the stub version of", "libnvidia-ml.so*is a stub library",
    ]),
    sign(DriverMismatch, "the driver's library is not the kernel module's version (error 803)", Text("sudo reboot"), &[
        "unsupported display driver / cuda driver combination", "cudaErrorSystemDriverMismatch", "Error 803",
        "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "Driver/library version mismatch", "NVRM: API mismatch",
        "does not match DSO version",
    ]),
    sign(DriverMismatch, "a compat driver was loaded on a GPU that cannot use one (error 804)",
        Text("take the `compat` directory off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d"), &[
        "forward compatibility was attempted on non supported HW", "cudaErrorCompatNotSupportedOnDevice",
        "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
    ]),
    sign(DriverTooOld, "the runtime found no driver, or one that is too old for it (error 35)", OlderToolkit, &[
        "driver version is insufficient for CUDA runtime", "cudaErrorInsufficientDriver",
        "NVIDIA driver on your system is too old", "cudaErrorCallRequiresNewerDriver", "unsatisfied condition: cuda>=",
    ]).caused_by(&[DriverUnreachable, StubAtRuntime]),
    sign(MissingComponent, "a library needs the driver, and the linker has no libcuda.so.1 to check it against",
        Text("export LDFLAGS=\"$LDFLAGS -Wl,--allow-shlib-undefined\""), &["libcuda.so.1, needed by"]),
    sign(DriverMissing, "the program found no NVIDIA driver", Text("install the NVIDIA driver; give a container `--gpus all`"), &[
        "libcuda.so*: cannot open shared object file", "libnvidia-ml.so*: cannot open shared object file",
        "Found no NVIDIA driver", "libcuda.so cannot found", "NVML Shared Library Not Found",
        "CUDA driver library cannot be found", "couldn't communicate with the NVIDIA driver",
    ]).caused_by(&[DriverUnreachable]),
    sign(DriverUnreachable, "Triton looks for the driver with ldconfig, which this system lacks",
        Text("export TRITON_LIBCUDA_PATH=\"$(dirname \"$(cudafind find cuda)\")\""), &[
        "No such file or directory: '/sbin/ldconfig'",
    ]),
    sign(DriverUnreachable, "the driver is waiting for the fabric manager (error 802)",
        Text("sudo systemctl start nvidia-fabricmanager"), &["Error 802", "CUDA_ERROR_SYSTEM_NOT_READY", "cudaErrorSystemNotReady"]),
    sign(DriverUnreachable, "the driver showed the program no GPU (error 100)", Text("nvidia-smi -L; echo \"$CUDA_VISIBLE_DEVICES\""), &[
        "no CUDA-capable device is detected", "CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice", "No CUDA GPUs are available",
    ]).topics(&["WSL"]).caused_by(&[GpuHidden, LibraryShadowed, StubAtRuntime, DriverMismatch]),

    // The loader.
    sign(LibraryMissing, "the loader found no {}", Environment, &[
        "{}: cannot open shared object file", "nvrtc*failed to open {}", "Could not load dynamic library {}",
        "Could not load library {}", "Unable to load any of {}", "{} not found in the system path", "Library {} is not found",
        "Failure finding {}", "{} => not found", "Could not find module {}", "because {} was not found", "Could not locate {}",
    ]).about(Subject::Library).caused_by(DAMAGE),
    sign(DamagedFile, "{} is not a whole library", INSPECT, &[
        "{}: file too short", "{}: invalid ELF header", "{}: file not recognized", "{}: cannot read file data",
    ]).about(Subject::Library).caused_by(DAMAGE),
    sign(WrongArchitecture, "{} is for another processor", Text("cudafind run --target TRIPLE -- BUILD"), &[
        "skipping incompatible {}", "{}: wrong ELF class", "{}: error adding symbols: file in wrong format",
    ]).about(Subject::File),
    sign(SymbolMissing, "the library that was loaded is older than the one built against, and lacks {}", INSPECT, &[
        "undefined symbol: {}", "symbol {} version*not defined in file", "symbol {}, version*not defined in file",
    ]).about(Subject::Symbol).caused_by(&[LibraryShadowed]),
    sign(SymbolMissing, "the linker was given no library that has {}, or one older than the headers", Environment, &[
        "undefined reference to {}", "unresolved external symbol {}",
    ]).about(Subject::Symbol).caused_by(&[LibraryShadowed]),
    sign(LibraryShadowed, "a library was loaded that lacks the version {}", INSPECT, &[
        "version {}' not found",
    ]).about(Subject::Library).caused_by(&[SymbolMissing]),

    // nvcc away from its install.
    sign(NvccBroken, "nvcc cannot reach its stages: it is a link or a copy, with no profile beside it", Environment, &[
        "cicc: not found", "cicc: command not found", "cicc: No such file", "cudafe++: not found",
        "cudafe++: command not found", "ptxas: not found", "ptxas: command not found", "fatbinary: not found",
        "Failed to extract nvcc implicit link line",
    ]),
    sign(NvccBroken, "the HPC SDK's launcher picked a release that the SDK does not have", Environment, &[
        "was not installed with this HPC SDK",
    ]),
    sign(NvccBroken, "nvcc found none of its own headers, as happens when it is started through a bare link", Environment, &[
        "<command-line>*cuda_runtime.h: No such file", "cc1plus*cuda_runtime.h: No such file",
    ]),
    sign(EnvInvalid, "the toolkit's variable holds a list, or nothing, where one directory belongs", Environment, &[
        "No such file or directory: ':*/bin/nvcc", "No such file or directory: ':*cuda",
        "No such file or directory: '/*:/*/bin/nvcc", "cygpath: can't convert empty path",
    ]).topics(&["CUDA"]),
    sign(EnvInvalid, "conda's LDFLAGS reached nvcc, which does not take them", Environment, &["nvcc*Unknown option '-Wl,"]),

    // Build systems that look in the wrong place.
    sign(MissingComponent, "FindCUDA does not look in `stubs`, where the driver's stub is", Environment, &[
        "CUDA_CUDA_LIBRARY-NOTFOUND", "CUDA_CUDA_LIBRARY (ADVANCED)",
    ]),
    sign(MissingComponent, "Visual Studio lacks the toolkit's MSBuild files",
        Text("copy the toolkit's extras\\visual_studio_integration\\MSBuildExtensions into Visual Studio's BuildCustomizations"), &[
        "No CUDA toolset found",
    ]).topics(&["toolset"]),
    sign(MissingComponent, "XLA's rules need one tree of a fixed shape, which no install has", BAZEL, &[
        "nvml directory doesn't exist", "'third_party/gpus/cuda/*' file not found",
    ]),
    sign(EnvInvalid, "a CUDA library's root is /usr, whose `include` then hides the C library's headers", BAZEL, &[
        "cstdlib*'stdlib.h' file not found", "cstdlib*stdlib.h: No such file",
    ]),
    sign(MissingComponent, "XLA or Numba found no libdevice", Environment, &[
        "libdevice not found at", "Can't find libdevice directory", "cannot find libdevice", "Couldn't find libdevice directory",
    ]).topics(&["libdevice"]),
    sign(MissingComponent, "the build did not find {}", Environment, &[
        "{}: No such file", "{}' file not found", "cannot find {}", "No such file or directory: {}", "unable to find library {}",
        "Cannot open include file: {}", "cannot open source file {}", "could not open source file {}", "cannot open input file {}",
        "could not find native static library {}", "Couldn't find requested CUDA module {}", "missing: {}",
        "CUDA_{}_LIBRARY-NOTFOUND", "CUDA_{}_LIBRARY (ADVANCED)",
        "    CUDA::{}", "target \"CUDA::{}\"", "{}, needed by*not found",
    ]).about(Subject::File).caused_by(&[PackageDamaged, DamagedFile, WrongArchitecture, NvccBroken, VersionSkew]),
    sign(NoToolkit, "the build found no toolkit where it looked", Environment, &[
        "No CMAKE_CUDA_COMPILER could be found", "Failed to find nvcc", "Could not find nvcc", "Could not find `nvcc`",
        "Could NOT find CUDA", "CUDA Toolkit not found", "Specify CUDA_TOOLKIT_ROOT_DIR", "CUDA_TOOLKIT_ROOT_DIR not found",
        "CUDA_HOME environment variable is not set", "CUDA_HOME does not exist", "nvcc: not found", "nvcc: command not found",
        "nvcc was not found", "Unknown compiler(s): [['nvcc']]", "Cannot find CUDA headers", "cannot find CUDA installation",
        "Could not find path: [\"/usr/lib64\"]", "Include dir /usr/include/cuda does not exist", "missing: CUDA_INCLUDE_DIRS",
        "CUDA target \"targets/*does not exist", "Please specify the desired CUDA Toolkit version",
        "set the CUDA_PATH environment variable", "Could not find a cuda installation", "Failed to execute `nvcc`",
        "failed to find tool \"nvcc\"", "Your CUDA environment is invalid", "Couldn't find a suitable version of ptxas",
    ]).topics(&["CUDA", "NVCC"]).caused_by(&[EnvInvalid, NvccBroken]),

    // These say that something failed, and not what.
    sign(LibraryMissing, "a framework could not load one of CUDA's libraries", INSPECT, &[
        "Unable to load cu", "Cannot dlopen some GPU libraries", "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED",
        "Failed to load library*libonnxruntime_providers_cuda", "DynamicLibNotFoundError",
    ]).topics(&[".so"]).caused_by(LOADER).vague(),
    sign(DriverUnreachable, "the driver did not start", Text("cudafind doctor --compile"), &[
        "CUDA driver initialization failed", "CUDA unknown error", "Failed to initialize NVML",
    ]).caused_by(DRIVER).vague(),
    sign(CompileFailed, "the build system could not compile its own test of nvcc", Text("cudafind doctor --compile"), &[
        "Compiling the CUDA compiler identification source file", "Compiler nvcc cannot compile programs",
        "Failed to detect a default CUDA architecture", "The CUDA compiler identification is unknown",
    ]).topics(&["nvcc"]).caused_by(&[NvccBroken, HostCompilerUnsupported, GlibcIncompatible, VersionSkew]).vague(),
    sign(CompileFailed, "the build crashed while decoding a tool's output, which hid the real error",
        Text("export LC_ALL=C PYTHONUTF8=1  # then build again"), &["UnicodeDecodeError"]).caused_by(&[NvccBroken]).vague(),
];
