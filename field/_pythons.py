"""Environments with an older or a newer Python than the others have, for which fewer builds exist."""

from _environments import D550, D570, UNBOUND, Case
from _programs import (
    CTRANSLATE2,
    CUPY,
    JAX,
    JAX_VERSIONS,
    NUMBA_KERNEL,
    NVRTC_COMPILES,
    ONNX_ANY,
    TENSORFLOW,
    VISION,
)

BROKEN = [
    Case("python-3.9-jax-for-the-cpu", "with_python 3.9; add jax", JAX_VERSIONS, D550, 86),
    Case("python-3.9-onnxruntime-for-the-cpu", "with_python 3.9; add onnxruntime", ONNX_ANY, gpu=86),
    Case("python-3.9-cupy-bare", "with_python 3.9; add cupy-cuda12x", CUPY + NVRTC_COMPILES, D550, 86),
    Case(
        "python-3.9-cupy-for-a-newer-driver", "with_python 3.9; add cupy-cuda13x", CUPY + NVRTC_COMPILES, D550
    ),
    Case(
        "python-3.9-torch-for-numpy-1",
        UNBOUND + "with_python 3.9; add torch==2.2.2 torchvision",
        VISION + "torch.ones(1).numpy()",
        D550,
    ),
    Case("python-3.10-jax-for-the-cpu", "with_python 3.10; add jax", JAX_VERSIONS),
    Case("python-3.10-onnxruntime-for-the-cpu", "with_python 3.10; add onnxruntime", ONNX_ANY, gpu=86),
    Case("python-3.10-onnxruntime-bare", "with_python 3.10; add onnxruntime-gpu", ONNX_ANY, gpu=86),
    Case("python-3.10-tensorflow-bare", "with_python 3.10; with_nvml; add tensorflow", TENSORFLOW, D550, 86),
    Case(
        "python-3.10-torch-for-a-newer-driver",
        UNBOUND + "with_python 3.10; add torch torchvision",
        VISION,
        D570,
        86,
        is_open=True,
    ),
    Case("python-3.13-old-numba-cuda", "with_python 3.13; add 'numba-cuda[cu12]==0.23.0'", NUMBA_KERNEL),
    Case(
        "python-3.13-numba-for-a-newer-driver", "with_python 3.13; add 'numba-cuda[cu13]'", NUMBA_KERNEL, D550
    ),
    Case("python-3.14-whisper-bare", "with_python 3.14; add faster-whisper", CTRANSLATE2, D570, 86),
    Case("python-3.14-jax-for-a-newer-driver", "with_python 3.14; add 'jax[cuda13]'", JAX, D570),
    Case(
        "python-3.14-torch-for-a-newer-driver",
        UNBOUND + "with_python 3.14; add torch torchvision",
        VISION,
        D570,
        86,
    ),
]

HEALTHY = [
    Case("python-3.9-torch", "with_python 3.9; add torch==2.7.1 torchvision", VISION, D550, 86),
    Case("python-3.10-jax", "with_python 3.10; add 'jax[cuda12]'", JAX_VERSIONS, D550, 86),
    Case("python-3.14-cupy", "with_python 3.14; add 'cupy-cuda13x[ctk]'", CUPY + NVRTC_COMPILES),
]
