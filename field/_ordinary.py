"""Environments for the trial in doctor.py: one ordinary install of an older or a less common package."""

from _environments import D550, D570, D580, NEW, OLD, UNBOUND, Case
from _programs import (
    CTRANSLATE2,
    CUPY,
    JAX_VERSIONS,
    NVRTC_COMPILES,
    ONNX_ANY,
    TENSORFLOW,
    TORCH,
    VISION,
    linked,
)

TF = "with_nvml; " + UNBOUND

BROKEN = [
    Case("tensorflow-2.16", TF + "add 'tensorflow[and-cuda]==2.16.1'", TENSORFLOW, D550, 86, is_large=True),
    Case("tensorflow-2.15-bare", TF + "add tensorflow==2.15.0", TENSORFLOW, D550, 86, is_large=True),
    Case("onnxruntime-1.19-bare", "add onnxruntime-gpu==1.19.2", ONNX_ANY, D550, 86),
    Case(
        "torch-2.0-on-hopper",
        UNBOUND + "add torch==2.0.1 torchvision==0.15.2",
        VISION,
        D550,
        is_large=True,
        is_open=True,
    ),
    Case("mxnet-bare", "add mxnet-cu117 'numpy<1.24'", linked("mxnet/libmxnet.so"), D550, 80),
    Case(
        "sgl-kernel-beside-torch-13",
        NEW + "add sgl-kernel==0.2.5",
        TORCH + linked("sgl_kernel/common_ops.abi3.so"),
        is_open=True,
    ),
    Case(
        "ctransformers-bare",
        "add ctransformers",
        linked("ctransformers/lib/cuda/libctransformers.so"),
        D550,
        86,
        is_open=True,
    ),
    Case("jax-0.4-for-the-cpu", "add jax==0.4.35", JAX_VERSIONS, D550, 86),
    Case(
        "cupy-without-pathfinder",
        "add 'cupy-cuda12x[ctk]==14.3.0'; drop cuda-pathfinder",
        CUPY + NVRTC_COMPILES,
    ),
    Case("rmm-without-its-library", "add rmm-cu12; drop librmm-cu12", "import rmm"),
    Case(
        "gpu4pyscf-bare",
        "add gpu4pyscf-cuda12x",
        CUPY + NVRTC_COMPILES + linked("gpu4pyscf/lib/libcupy_helper.so"),
        D550,
        80,
    ),
    Case("whisper-4.5-bare", "add faster-whisper ctranslate2==4.5.0 'setuptools<81'", CTRANSLATE2, D570),
]

HEALTHY = [
    Case("tensorflow-2.19", TF + "add 'tensorflow[and-cuda]==2.19.0'", TENSORFLOW, D550, 86, is_large=True),
    Case("torch-2.4", UNBOUND + "add torch==2.4.1 torchvision", VISION, D550, 61, is_large=True),
    Case("deepmd", OLD + "add deepmd-kit", TORCH + "import deepmd", D580),
    Case(
        "cuml", UNBOUND + "add cuml-cu12", "import libcuml; libcuml.load_library()", D570, 80, is_large=True
    ),
]
