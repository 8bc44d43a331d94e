"""Every name of cuda.pathfinder, asked of it and of ours on each real install."""

import pytest
from support import install, real, site_of

NAMES = """
    from cuda import pathfinder as theirs
    from cuda.pathfinder._dynamic_libs.lib_descriptor import LIB_DESCRIPTORS
    from cuda.pathfinder._headers.header_descriptor import HEADER_DESCRIPTORS

    names = {
        "include": HEADER_DESCRIPTORS,
        "tool": theirs.SUPPORTED_BINARY_UTILITIES,
        "static": theirs.SUPPORTED_STATIC_LIBS,
        "bitcode": theirs.SUPPORTED_BITCODE_LIBS,
        "shared": LIB_DESCRIPTORS,
    }
    finder = theirs if sys.argv[1] == "theirs" else pathfinder
    report({f"{kind}:{name}": ask(finder, kind, name) for kind in names for name in names[kind]})
"""

MACHINES = {
    "wheels-13.0": lambda box: box.using(install("wheels-13.0")),
    "wheels-13.1": lambda box: box.using(install("wheels-13.1")),
    "wheels-newest": lambda box: box.using(install("wheels-newest")),
    "wheels-cu12": lambda box: box.using(install("wheels-cu12")),
    "wheels-cu11": lambda box: box.using(install("wheels-cu11")),
    "runtime-13.1": lambda box: box.using(install("runtime-13.1")),
    "conda-12.4": lambda box: box.env(CONDA_PREFIX=install("conda-12.4")),
    "conda-13.1": lambda box: box.env(CONDA_PREFIX=install("conda-13.1")),
    "tree": lambda box: box.env(CUDA_HOME=box.tree("wheels-13.0", "cuda")),
    "tree-for-the-loader": lambda box: box.env(LD_LIBRARY_PATH=box.tree("wheels-13.0", "cuda") / "lib64"),
    "debian": lambda box: box.with_debian(),
}

# What only ours finds. docs/python.md gives the reasons.
ONLY_OURS = {
    "wheels-cu11": {"shared": "cudart nvrtc cupti"},
    "tree-for-the-loader": {"static": "cudadevrt cudart_static", "bitcode": "device"},
    "debian": {
        "shared": "cudart nvrtc cublas cublasLt cufft cufftw cusolver cusolverMg cusparse nppc nppial "
        "nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps nvblas nvjpeg cupti",
        "include": "cccl cublas cudart cufft curand cusolver cusparse npp profiler nvcc nvjpeg nvrtc nvvm",
        "tool": "nvcc ptxas nvdisasm cuobjdump nvprune fatbinary bin2c nvlink compute-sanitizer",
        "static": "cudadevrt cudart_static cufft_static",
        "bitcode": "device",
    },
}


@pytest.mark.parametrize("machine", MACHINES)
def test_the_same_file_and_label_wherever_theirs_finds_one(box, machine):
    box = MACHINES[machine](box.on_path(site_of(install("peers"))))
    theirs, ours = box.run(NAMES, "theirs"), box.run(NAMES, "ours")
    assert len(theirs) == 103

    def comparable(name, answer):
        # A library is loaded by whichever of its links was found. All other paths are resolved.
        return answer and [real(answer[0]) if name.startswith("shared:") else answer[0], answer[1]]

    found = [name for name in theirs if theirs[name]]
    assert found
    assert {name: comparable(name, ours[name]) for name in found} == {
        name: comparable(name, theirs[name]) for name in found
    }
    only_ours = {name for name in theirs if ours[name] and not theirs[name]}
    expected = ONLY_OURS.get(machine, {})
    assert only_ours == {f"{kind}:{name}" for kind in expected for name in expected[kind].split()}
