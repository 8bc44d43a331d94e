//! What the loader, the driver, container runtimes and frameworks print.
//!
//! A driver code is listed by its text, by its C name, and by the part of its name that bindings in other languages keep.

use super::Expected::{Library, Symbol};
use super::Symptom::*;
use super::{Signature, sign};
use crate::catalog::known;

#[rustfmt::skip]
pub(super) static SIGNATURES: &[Signature] = &[
    // Packages.
    sign(CpuBuild("torch"), "this PyTorch is a build without CUDA", &[
        "Torch not compiled with CUDA enabled", "PyTorch is not linked with support for cuda devices",
        "Cannot initialize CUDA without ATen_cuda library", "module 'torch._C' has no attribute '_cuda_",
        "Distributed package doesn't have NCCL built in", "Torch is not compiled with CUDA",
        "parse(torch.version.cuda)", "PyTorch was compiled without CUDA",
    ]),
    sign(CpuBuild("jax"), "this JAX has no CUDA plug-in", &[
        "a CUDA-enabled jaxlib is not installed", "Backend 'cuda' is not in the list of known backends",
        "has no attribute 'GpuAllocatorConfig'",
        "Unknown backend gpu", "Unknown backend cuda", "but no GPU backend was provided",
    ]).passing(),
    sign(CpuBuild("onnxruntime"), "this ONNX Runtime is a build without CUDA", &[
        "provider 'CUDAExecutionProvider' is not in available provider names",
    ]),
    sign(CpuBuild("bitsandbytes"), "this bitsandbytes has no build for the CUDA in use", &[
        "bitsandbytes was compiled without GPU support", "libbitsandbytes_cpu.so: undefined symbol",
        "Could not find the bitsandbytes CUDA binary", "Required library version not found: libbitsandbytes",
        "Configured CUDA binary not found",
    ]).passing(),
    sign(CpuBuild("ctranslate2"), "this CTranslate2 is a build without CUDA", &["CTranslate2 package was not compiled with CUDA support"]),
    sign(BuiltWithoutCuda, "a library was built where it found no toolkit, and so has no CUDA", &[
        "not compiled with GPU support", "not compiled with CUDA", "compiled without CUDA", "compiled without GPU support",
        "Failed to load custom C++ ops. Running on CPU", "implementation for device cuda*not found",
        "wasn't build with CUDA support", "not built with CUDA support", "built without CUDA support",
        "No CUDA support (", "Device API gpu is not enabled", "Device API cuda is not enabled", "GPU Tree Learner was not enabled",
        "CUDA Tree Learner was not enabled", "Cannot use GPU in CPU-only Caffe", "you have installed CPU version",
        "while you are using paddlepaddle cpu version", "module 'faiss' has no attribute 'StandardGpuResources'",
        "CUDA extension not installed", "not compiled with cuBLAS", "wasn't built with CUDA",
        "compile with CUDA enabled", "compile with CUDA support", "compile with USE_CUDA", "recompile with CUDA", "rebuild with CUDA",
        "build with -DUSE_CUDA", "compiled without cuDNN",
    ]).passing(),
    sign(ProgramFault, "PyTorch has no form of this operation for the GPU", &[
        "Could not run 'aten::*with arguments from the 'CUDA' backend", "Could not run 'quantized::*with arguments from the 'CUDA' backend",
    ]),
    sign(BuiltWithoutCuda, "an extension of PyTorch was built without CUDA", &["Could not run*with arguments from the 'CUDA' backend"]),
    sign(PackagesApart, "pip installed a PyTorch other than the one that an extension requires", &[
        "requires torch==*, but you have torch*which is incompatible",
    ]).vague(),
    sign(PackagesApart, "two packages were built with different CUDA releases", &[
        "were compiled with different CUDA", "has CUDA version*has CUDA version",
    ]),
    sign(PackagesApart, "an extension was built for another PyTorch", &[
        "operator torchvision::nms does not exist", "Couldn't load custom C++ ops", "xFormers can't load C++/CUDA extensions",
        "undefined symbol: _ZN3c10", "undefined symbol: _ZNK3c10", "undefined symbol: _ZN2at", "undefined symbol: _ZNK2at",
        "undefined symbol: _ZN5torch", "undefined symbol: _ZNK5torch", "undefined symbol: _ZN6caffe2",
        "undefined symbol: _ZTIN2at", "undefined symbol: _ZTIN3c10", "undefined symbol: _ZTVN5torch", "undefined symbol: _ZTIN5torch",
        "libtorch_cuda_cu.so: cannot open shared object file", "libtorch_cuda_cpp.so: cannot open shared object file",
        "undefined symbol: _ZN4c10d", "undefined symbol: THPVariable",
    ]),
    sign(CpuBuild("torch"), "an extension for CUDA met a PyTorch that is built without it", &[
        "libtorch_cuda.so: cannot open shared object file", "libc10_cuda.so: cannot open shared object file",
    ]),
    sign(PackagesApart, "JAX's CUDA plug-in is not of jaxlib's version", &[
        "plugin*is not compatible with the installed jaxlib version", "Mismatched PJRT plugin PJRT API version",
    ]),
    sign(PackagesApart, "several builds of CuPy are installed over each other", &["multiple CuPy packages are installed"]),
    sign(WrongCopy(known::CUDNN), "a cuDNN other than the one that the framework was built with was loaded", &[
        "cuDNN version incompatibility", "Loaded runtime CuDNN library", "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH",
        "CUDNN_STATUS_VERSION_MISMATCH", "cuDNN version mismatch", "Outdated cuDNN installation found", "Found cuDNN version*JAX was built against",
        "libcudnn*: undefined symbol: _Z", "Mixed dnn version", "but CUDNN version in your machine is",
        "Loaded cudnn library*but source was compiled",
    ]),
    sign(LibraryTooOld, "TensorRT loaded a CUDA library other than the one it was built with", &["was linked against cu*but loaded cu"]).vague().passing(),
    sign(LibraryTooOld, "JAX loaded a CUDA library that is older than the one it was built with", &[
        "but JAX was built against version", "Outdated cu*installation found", "Outdated CUDA installation found",
    ]),

    // GPU code.
    sign(PackageLacksGpu, "this PyTorch has no code for the GPU", &[
        "is not compatible with the current PyTorch installation", "PyTorch no longer supports this GPU because it is too old",
        "is not compatible with devices with SM <", "Minimum and Maximum cuda capability supported by this version of PyTorch",
        "which is too old to be supported by the triton GPU compiler", "Minimum cuda capability supported by this",
        "Found GPU*which is of cuda capability",
    ]),
    sign(NoKernelImage, "the program has no code that runs on the GPU (error 209)", &[
        "no kernel image is available", "NoKernelImageForDevice", "CUDA_ERROR_NO_BINARY_FOR_GPU", "NoBinaryForGpu",
        "has no device code compatible with CUDA arch", "was not built with CUDA kernel binaries compatible with compute capability",
        "no binary for GPU", "compiled without support for the current GPU architecture",
        "but was built for sm", "no kernel image available",
        "No CUDA device code available", "CUDA binary kernel for this graphics card*not found", "Kokkos*likely mismatch of architecture",
        "kernels compiled for compute capability*is not supported", "engine plan file is generated on an incompatible device",
    ]),
    sign(NoKernelImage, "a kernel did not start, as when it was not built for the GPU", &[
        "invalid device function", "InvalidDeviceFunction", "cuda*named symbol not found",
        "CUBLAS_STATUS_ARCH_MISMATCH", "CUDNN_STATUS_ARCH_MISMATCH",
    ]).vague(),
    sign(GpuRefused, "the program does not support this GPU", &[
        "only supports Ampere GPUs or newer", "only supported on GPUs with compute capability", "The minimum required Cuda capability is",
        "No CUDA device with*compute capability", "is not supported for the current GPU", "with at least compute cap", "kernel requires*capability",
        "Compute Capability is lower than", "CUDA GPU is too old", "Unsupported SM: ", "Target GPU SM*is not supported",
        "requires device with capability", "requires GPU with compute capability", "requires sm_*or ", "only supports GPUs with",
        "supported only with compute capability", "GPU, which is not*supported",
    ]).passing(),
    sign(NvrtcLacksGpu, "NVRTC does not know this GPU", &["invalid value for --gpu-architecture"]),
    sign(PtxTooNew, "the driver cannot compile PTX from a newer toolkit (error 222)", &[
        "PTX was compiled with an unsupported toolchain", "UnsupportedPtxVersion", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
    ]),
    sign(PtxTooNew, "the driver cannot read the program's GPU code, as when a newer toolkit wrote it (error 200 or 218)", &[
        "device kernel image is invalid", "CUDA_ERROR_INVALID_IMAGE", "InvalidKernelImage", "a PTX JIT compilation failed",
        "CUDA_ERROR_INVALID_PTX", "cudaErrorInvalidPtx",
    ]).vague(),

    // Containers.
    sign(NoContainerRuntime, "the container engine has no NVIDIA runtime to give a container the GPU", &[
        "could not select device driver*gpu", "nknown or invalid runtime name: nvidia", "Unknown runtime specified nvidia",
        "unresolvable CDI devices nvidia.com", "nvidia-container-runtime*executable file not found", "nvidia-container-runtime*no such file or directory",
        "failed to discover GPU vendor from CDI", "no runtime for \"nvidia\" is configured", "nvidia-container-runtime-hook*not found",
    ]),

    // The driver.
    sign(StubLoaded, "the program loaded a link-time stub (error 34)", &[
        "CUDA driver is a stub library", "StubLibrary", "CUDA_ERROR_STUB_LIBRARY", "UNKNOWN_CUDA_ERROR*(34)", "UNKNOWN ERROR (34)",
        "cuInit results in UNKNOWN_CUDA_ERROR", "You are running using the stub version of", "libnvidia-ml.so*is a stub library",
        "libnvidia-ml.so in GDK package is a stub library",
    ]),
    sign(DriverHalvesDiffer, "the driver's library is not the kernel module's version (error 803)", &[
        "unsupported display driver / cuda driver combination", "SystemDriverMismatch", "Error 803:",
        "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "river/library version mismatch", "NVRM: API mismatch", "does not match DSO version",
        "NVMLError_LibRmVersionMismatch", "RM has detected an NVML/RM version mismatch",
        "NVML version mismatch", "NVML_ERROR_LIB_RM_VERSION_MISMATCH", "libnvidia-fatbinaryloader.so*cannot open",
        "libnvidia-fatbinaryloader.so*not found",
        "libcuda.so: undefined reference to",
    ]),
    sign(CompatRefused, "a compat driver was loaded on a GPU that cannot use one (error 804)", &[
        "forward compatibility was attempted on non supported HW", "CompatNotSupportedOnDevice",
        "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
    ]),
    sign(DriverTooOld, "the runtime found no driver, or one that is too old for it (error 35)", &[
        "driver version is insufficient for CUDA runtime", "InsufficientDriver", "CUDA_ERROR_INSUFFICIENT_DRIVER",
    ]),
    sign(DriverTooOld, "the driver is too old for the program", &[
        "NVIDIA driver on your system is too old", "CallRequiresNewerDriver", "unsatisfied condition: cuda>=",
        "API call is not supported in the installed CUDA driver", "Driver does not support the required nvenc API version",
        "OPTIX_ERROR_UNSUPPORTED_ABI_VERSION", "optixInit*7801", "minimum required Nvidia driver", "driver*does not support CUDA",
        "was built for NVIDIA Driver Release*UNAVAILABLE",
    ]),
    sign(NoDriver, "the program found no NVIDIA driver", &[
        "libcuda.so*: cannot open shared object file", "libnvidia-ml.so*: cannot open shared object file",
        "Found no NVIDIA driver", "libcuda.so cannot found", "NVML Shared Library Not Found", "CUDA driver library cannot be found",
        "couldn't communicate with the NVIDIA driver", "Cannot load libcuda.so", "Cannot load nvcuda.dll", "nvcuda.dll not found",
        "NVIDIA Driver was not detected", "couldn't find libnvidia-ml.so library", "nvml error: driver not loaded", "NVMLError_DriverNotLoaded",
        "NVML: Driver Not Loaded", "kernel driver does not appear to be running on this host", "libcuda.so.1 => not found",
        "Could not find cuda drivers on your machine",
        "/dev/nvidia0 does not exist", "Module nvidia not found", "unable to find libcuda.so", "NVML_ERROR_LIBRARY_NOT_FOUND",
        "NVML_ERROR_DRIVER_NOT_LOADED",
        "Cannot load libnvcuvid.so", "Cannot load libnvidia-encode.so", "PTX JIT compiler library not found",
        "CUDA_ERROR_JIT_COMPILER_NOT_FOUND",
        "libnvidia-*.so*: cannot open shared object file", "libnvcuvid.so*: cannot open shared object file",
        "Unable to dynamically load the \"cuda\" shared library",
    ]),
    sign(NoDriver, "the driver's nvidia-smi is not there", &[
        "nvidia-smi*No such file", "nvidia-smi: not found", "nvidia-smi: command not found", "No such file or directory: 'nvidia-smi",
        "nvidia-smi*executable file not found", "'nvidia-smi' is not recognized",
    ]).vague().passing(),
    sign(NoLdconfig, "Triton looks for the driver with ldconfig, which this system lacks", &["No such file or directory: '/sbin/ldconfig'"]),
    sign(NoFabricManager, "the driver is waiting for the fabric manager (error 802)", &[
        "Error 802:", "CUDA_ERROR_SYSTEM_NOT_READY", "SystemNotReady", "system not yet initialized",
    ]),
    sign(GpuBusy, "the GPU is in exclusive use, or is being reset (error 46)", &[
        "is/are busy or unavailable", "CUDA-capable devices are busy or unavailable", "DevicesUnavailable", "CUDA_ERROR_DEVICE_UNAVAILABLE",
        "all CUDA-capable devices are busy",
    ]),
    sign(NoSuchGpu, "the program asked for a GPU beyond those that it can see (error 101)", &[
        "invalid device ordinal", "CUDA_ERROR_INVALID_DEVICE", "Duplicate GPU detected",
    ]),
    sign(NoGpu, "the driver showed the program no GPU (error 100)", &[
        "no CUDA-capable device is detected", "CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice", "No CUDA GPUs are available",
        "No visible GPU devices", "GPU access blocked by the operating system", "WSL environment detected but no adapters were found",
        "No devices were found",
        "Found 0 CUDA devices", "Found 0 GPUs", "No NVENC capable devices found", "nvenc*No capable devices found",
    ]),

    // The loader.
    sign(LibraryDamaged, "{} is not a whole library", &[
        "{}: file too short", "{}: invalid ELF header", "{}: file not recognized", "{}: cannot read file data",
    ]).about(Library),
    sign(SymbolMissing, "the library that was loaded is older than the one built against, and lacks {}", &[
        "undefined symbol: {}", "symbol {} version*not defined in file", "symbol {}, version*not defined in file",
        "procedure entry point {} could not be located",
    ]).about(Symbol),
    sign(LibraryTooOld, "{} was loaded beside a part of another version", &["{}: undefined symbol"]).about(Library),
    sign(LibraryTooOld, "a library was loaded that lacks the version {}", &["version {}' not found"]).about(Library),
    sign(LibraryMissing, "the loader found no {}", &[
        "{}: cannot open shared object file", "nvrtc*failed to open {}", "Could not load dynamic library {}",
        "Could not load library {}", "Unable to load any of {}", "{} not found in the system path",
        "{}.so.*[0-9] not found in the system path", "Library {} is not found",
        "Failure finding {}", "{} => not found", "Could not find module {}", "because {} was not found", "Could not locate {}",
        "Failed to load library {}", "Error loading*which depends on {}", "Error loading {} or one of its dependencies",
        "Unable to dynamically load the {} shared library", "Could not dlopen library {}", "Couldn't open CUDA library {}",
        "error while loading shared libraries: {}", "Cannot find {} in the system", "failed to open {}", "Failed to load {}", "Cannot load {}",
        "Unable to load {}", "Could not load {}", "Failure loading {}",
        "Missing import: {}", "Library not loaded: {}", "Unable to load DLL {}", "Unable to load shared library {}",
        "could not satisfy dependency {}", "Failed to dlopen {}",
        "dynamic library ({}) that", "Error loading library {}", "Can not load {}", "Failed to open library {}",
    ]).about(Library),

    sign(LoadFailed(Some(known::NVRTC)), "NVRTC could not load its library of built-in functions", &[
        "nvrtc*failed to load builtins", "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", "NVRTC Error(7)",
    ]),

    // Faults of the program, which users take for faults of the install.
    sign(ProgramFault, "the program ran out of GPU memory", &[
        "CUDA out of memory", "CUDA error: out of memory", "CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation",
        "CUBLAS_STATUS_ALLOC_FAILED", "CUDNN_STATUS_ALLOC_FAILED", "cudaMalloc failed: out of memory",
        "OOM when allocating", "RESOURCE_EXHAUSTED: Out of memory", "Out of memory allocating",
    ]),
    sign(ProgramFault, "a kernel of the program crashed", &[
        "an illegal memory access was encountered", "device-side assert triggered", "CUDA_ERROR_ILLEGAL_ADDRESS",
        "CUDA error: misaligned address", "invalid configuration argument", "too many resources requested for launch",
        "unspecified launch failure", "the launch timed out and was terminated", "an illegal instruction was encountered",
        "cudaErrorIllegalAddress",
    ]),
    sign(ProgramFault, "the program was shipped without a library of ONNX Runtime's own", &[
        "libonnxruntime_providers_shared.so: cannot open",
    ]),
    sign(ProgramFault, "the program used CUDA in a forked process, which has to be spawned", &[
        "Cannot re-initialize CUDA in forked subprocess",
    ]),

    // These say that something failed, and not what.
    sign(NoKernelImage, "a cuBLAS kernel failed, as after an earlier kernel crashed, or on a GPU newer than that cuBLAS", &[
        "the GPU program failed to execute", "CUBLAS_STATUS_EXECUTION_FAILED",
    ]).doubtful(),
    sign(LoadFailed(Some(known::CUDNN)), "cuDNN did not start: it is missing or of another version", &[
        "DNN library initialization failed", "DNN library is not found", "dnn != nullptr", "Error creating cudnn handle",
        "Cannot load symbol cudnn", "Could not locate zlibwapi.dll",
    ]).vague(),
    sign(LoadFailed(Some(known::CUDNN)), "cuDNN did not start: the GPU's memory is full, or cuDNN is missing or of another version", &[
        "cuDNN failed to initialize", "Could not create cudnn handle", "CUDNN_STATUS_NOT_INITIALIZED",
    ]).doubtful(),
    sign(LoadFailed(None), "a framework could not load one of CUDA's libraries", &[
        "Unable to load CUDA.", "Cannot dlopen some GPU libraries", "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED",
        "Failed to load library*onnxruntime_providers_cuda", "LoadLibrary failed*onnxruntime_providers_cuda", "DynamicLibNotFoundError",
        "Failed to create CUDAExecutionProvider", "CUDA_PATH is set but CUDA wasn", "Failed to import CuPy",
        "CUDA Setup failed despite GPU being available", "DLL load failed*cuda", "CUDA SETUP: Setup Failed",
        "cuda*.dll*LoadLibraryEx", "Provider_Cuda*Failed to load shared library",
        "CuPy is not correctly installed", "DLL load failed while importing runtime", "CUDA backend did not load",
        "Error preloading libcu",
        "no registered Platform called \"CUDA\"", "No module named 'nvidia.cu", "No module named 'nvidia'", "builtins: link error",
        "Could not initialize pygpu",
        "DLL load failed*_kernels:",
        "cudaGetErrorString symbol not found",
        "Cannot load symbol cublas", "UnsatisfiedLinkError*cuda", "WinError 126*caffe2_nvrtc.dll",
    ]).vague().passing(),
    sign(DriverFailed, "the driver did not start", &[
        "CUDA driver initialization failed", "CUDA unknown error", "Failed to initialize NVML", "Can't initialize NVML",
        "CUDA_ERROR_UNKNOWN", "cudaErrorUnknown", "cuInit: UNKNOWN ERROR", "cudaGetDeviceCount*unknown error", "CudaCheck*unknown error",
        "cuda runtime error*: unknown error", "failed to initialize CUDA", "cudaGetDeviceCount*initialization error",
        "error executing hook*nvidia-container", "/dev/nvidia*no such file or directory", "/dev/nvidia*permission denied",
        "nvidia-persistenced/socket*no such file", "could not insert 'nvidia", "NVIDIA-SMI has failed",
        "cudaErrorInitializationError", "failed call to cuInit", "cuInit(0) failed", "Call to cuInit results in",
        "nvidia-container-cli: initialization error", "cuda driver library init failure", "Unexpected error from cudaGetDeviceCount",
        "Unable to determine the device handle for GPU",
        "Error at driver init", "nvidia-container-cli: *error", "cuInit failed",
        "CUDA_ERROR_NOT_INITIALIZED", "has fallen off the bus",
        "OS call failed or operation not supported", "cuInit*unknown error", "nvmlInit failed", "nvmlInit() failed", "failed to open /dev/nvidia",
        "could not open the device file /dev/nvidia",
        "calling nvml.Init", "NVMLError_Unknown", "NVMLError_NoPermission",
        "Failed to create CUDA context*unknown error", "get device count*unknown error", "query number of CUDA devices",
    ]).vague(),
    sign(DriverFailed, "a call of CUDA failed, as after a crash of the GPU or a fork, or where the driver does not start", &[
        "CUDA error: unknown error", "CUDA error*initialization error",
    ]).doubtful(),
    sign(CudaUnavailable, "a framework found that it cannot use CUDA, and does not say why", &[
        "but torch.cuda.is_available() is False", "Torch is not able to use GPU", "No GPU/TPU found, falling back to CPU",
        "Unable to initialize backend 'cuda'", "no platforms that are instances of gpu are present",
        "Invalid CUDA '*device", "No supported gpu backend found", "CUDA is not available",
        "Failed to infer device type", "ProcessGroupNCCL is only supported with GPUs", "But your machine only has: []",
        "assert torch.cuda.is_available()", "torch.cuda.is_available() should be True",
        "explicitly assigned to /device:GPU*available devices are", "GPUAccelerator*can not run on your system",
        "CUDAAccelerator*can not run on your system",
        "Check failed*cuda_devices > 0", "assert torch.cuda.device_count()",
        "0 active drivers ([])", "Cannot access accelerator device when none is available", "can only be used on CUDA devices",
    ]).vague().passing(),
];
