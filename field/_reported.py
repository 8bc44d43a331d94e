"""More environments for the trial in doctor.py, rebuilt from what users of those packages report."""

from _environments import (
    D525,
    D550,
    D570,
    D580,
    IN_CONDA,
    JAX_12,
    NEW,
    OLD,
    OLD_NVJITLINK,
    ON_PATH,
    TF,
    UNBOUND,
    WHISPER,
    Case,
)
from _programs import (
    AER,
    BITSANDBYTES,
    CONDA_CUPY,
    CTRANSLATE2,
    CUPY,
    FAISS,
    JAX,
    NUMBA,
    NUMBA_KERNEL,
    NUMBA_PTX,
    ONNX_ANY,
    OPENMM,
    SAME_MAJOR,
    TENSORFLOW,
    TORCH,
    TRITON,
    VISION,
    WARP,
    XFORMERS,
    XGBOOST,
)

WHISPER_4_6 = OLD + "add faster-whisper ctranslate2==4.6.0 'setuptools<81'; "

BROKEN = [
    Case("onnxruntime-for-numpy-1", OLD + "add onnxruntime-gpu==1.17.1", TORCH + ONNX_ANY),
    Case(
        "uv-project-fastembed",
        "with_uv_project 'onnxruntime-gpu[cuda,cudnn]==1.22.0' nvidia-cudnn-cu12==9.5.1.17 "
        "nvidia-cublas-cu12==12.6.4.1 nvidia-cufft-cu12==11.3.0.4 nvidia-curand-cu12==10.3.7.77; "
        "uv add -q fastembed; " + ON_PATH,
        ONNX_ANY + "import fastembed",
        D570,
    ),
    Case("rembg-for-a-newer-driver", "add 'rembg[gpu]'", ONNX_ANY, D570),
    Case(
        "pixi-cupy-for-a-newer-driver",
        "export PIXI_CUDA=13 CONDA_OVERRIDE_CUDA=13.1; "
        "with_pixi cupy-core cuda-nvrtc cuda-cudart cuda-cudart-dev cuda-version=13.1; "
        "unset CONDA_OVERRIDE_CUDA",
        CONDA_CUPY,
        D550,
    ),
    Case("cupy-under-numpy-2", OLD + "add cupy-cuda12x==12.3.0; add numpy==2.4.6", TORCH + CUPY),
    Case("tensorflow-overwritten", TF + "own_caches; add tensorflow-cpu==2.22.1", TENSORFLOW, D550),
    Case(
        "conda-cupy-under-a-wheel",
        "with_conda cupy-core cuda-nvrtc cuda-cudart cuda-cudart-dev cuda-version=12.4; "
        "force cupy-cuda13x==14.3.0",
        CONDA_CUPY,
        D550,
    ),
    Case(
        "auto-gptq-left-behind",
        OLD + "force auto-gptq==0.7.1; " + UNBOUND,
        TORCH + "import autogptq_cuda_256",
        is_large=True,
    ),
    Case(
        "torchao-left-behind",
        OLD + "add torchao==0.7.0",
        TORCH + "import torchao, glob; [torch.ops.load_library(f) for f in glob.glob(torchao.__path__[0] + "
        "'/_C*.so')]",
        gpu=80,
    ),
    Case("jaxlib-upgraded-alone", JAX_12 + "force jaxlib==0.9.2", JAX),
    Case(
        "gpt4all-bare",
        "add gpt4all",
        "import ctypes, glob, gpt4all; "
        "ctypes.CDLL(glob.glob(gpt4all.__path__[0] + '/**/*mainline-cuda.so', recursive=True)[0])",
        gpu=75,
    ),
    Case("tensorrt-bindings-bare", "add tensorrt-cu12-bindings", "import tensorrt_bindings", is_open=True),
    Case("numba-cuda-under-new-numpy", "add 'numba-cuda[cu12]==0.23.0'", NUMBA_KERNEL),
    Case(
        "poetry-torch-without-its-wheels",
        "with_poetry six; force torch==2.7.1 filelock typing-extensions sympy mpmath networkx jinja2 "
        "markupsafe fsspec numpy",
        TORCH,
        is_large=True,
    ),
    Case("pixi-xgboost-for-the-cpu", "with_pixi py-xgboost", XGBOOST, D550, is_open=True),
    Case("conda-onnxruntime-for-the-cpu", "with_conda 'onnxruntime=*=*cpu*'", ONNX_ANY, D550, is_large=True),
    Case("faiss-11-under-numpy-2", "add faiss-gpu-cu11==1.10.0; add numpy==2.4.6", FAISS, gpu=80),
    Case(
        "onnxruntime-overwritten-beside-torch",
        OLD + "add onnxruntime-gpu==1.22.0; add silero-vad onnxruntime==1.32.0",
        "import torch" + ONNX_ANY,
    ),
    Case(
        "bitsandbytes-without-cuda",
        OLD + "add bitsandbytes==0.42.0 scipy",
        TORCH + "import ctypes, bitsandbytes as b; b.cextension.lib.cadam32bit_grad_fp32",
    ),
    Case("triton-removed", OLD + "drop triton", TRITON),
    Case(
        "jax-13-for-an-old-gpu",
        "add jax==0.10.2; force jax-cuda13-plugin==0.10.2 jax-cuda13-pjrt==0.10.2",
        JAX,
        gpu=70,
    ),
    Case(
        "cupy-without-headers",
        "add cupy-cuda12x==14.3.0 nvidia-cuda-nvrtc-cu12",
        CUPY + "import cupy_backends.cuda.libs.cublas as b; "
        "from cuda.pathfinder import find_nvidia_header_directory as f, load_nvidia_dynamic_lib as "
        "l; assert f('cudart'), 'no headers'; l('cublas')",
    ),
    Case("torch-cusparselt-removed", OLD + "drop nvidia-cusparselt-cu12", TORCH),
    Case(
        "pip-whisper-cudnn-8",
        "with_pip; add faster-whisper==1.0.3 ctranslate2==4.4.0 'setuptools<81'; " + OLD,
        TORCH + CTRANSLATE2,
    ),
    Case(
        "uv-project-jax-for-the-cpu",
        "with_uv_project jax==0.10.2; export UV_CONSTRAINT=$PWD/../constraints.txt",
        JAX,
        D550,
    ),
    Case("whisper-4.6-beside-torch", WHISPER_4_6, TORCH + CTRANSLATE2, D550, 75),
    Case("tensorflow-for-11-bare", "with_nvml; add tensorflow==2.13.1", TENSORFLOW, D550, 80),
    Case("torch-under-nccl-for-11", "with_pip; " + OLD + "force nvidia-nccl-cu11==2.19.3", TORCH),
    Case(
        "paddle-bare",
        "add paddlepaddle-gpu==2.6.2 setuptools",
        "import paddle; assert paddle.base.core.cudnn_version() > 0, 'it finds no cuDNN'",
        gpu=80,
        is_large=True,
    ),
    Case("cucim-for-a-newer-driver", "add cucim-cu13", CUPY + "import cucim.skimage", D550),
    Case(
        "spacy-with-its-cupy",
        OLD + "add spacy; add cupy-cuda12x==12.3.0; add 'numpy>=2' spacy",
        TORCH + CUPY + "import spacy",
    ),
    Case(
        "uv-project-fastembed-gpu",
        "with_uv_project fastembed-gpu; export UV_CONSTRAINT=$PWD/../constraints.txt",
        ONNX_ANY + "import fastembed",
        D570,
    ),
    Case(
        "pixi-numba-without-nvvm",
        "export PIXI_CUDA=13 CONDA_OVERRIDE_CUDA=13.1; "
        "with_pixi numba-cuda cuda-version=13.1 'numpy<2.4'; unset CONDA_OVERRIDE_CUDA",
        "from numba.cuda.cudadrv import nvvm; nvvm.NVVM().get_version()",
        D550,
    ),
    Case(
        "conda-numba-for-a-newer-driver",
        "with_conda numba cuda-nvcc-impl cuda-nvrtc cuda-version=12.9",
        NUMBA_PTX,
        D550,
    ),
    Case("poetry-cupy-for-a-newer-driver", "with_poetry cupy-cuda13x==14.3.0", CUPY, D550),
    Case("jax-under-an-old-toolkit", JAX_12 + f"LD_LIBRARY_PATH+=:{OLD_NVJITLINK}", JAX),
    Case(
        "jax-0.4-beside-cudnn-9",
        "add 'jax[cuda12]==0.4.28' 'numpy<2' 'scipy<1.14'; force nvidia-cudnn-cu12==9.10.2.21",
        "import jax; from jax_cuda12_plugin import _versions as it; "
        "assert it.cudnn_get_version() // 1000 == 8",
    ),
    Case("qiskit-aer-overwritten", "add qiskit-aer-gpu 'qiskit<2'; add qiskit-aer==0.15.1", AER, gpu=80),
    Case(
        "whisper-4.4-beside-torch-13",
        NEW + "add faster-whisper==1.0.3 ctranslate2==4.4.0 'setuptools<81'",
        TORCH + CTRANSLATE2,
    ),
    Case("genai-bare", "add onnxruntime-genai-cuda", ONNX_ANY + "import onnxruntime_genai"),
    Case(
        "uv-project-torchvision-upgraded",
        "with_uv_project torch==2.7.1 torchvision==0.22.1 numpy; force torchvision==0.29.2",
        VISION,
    ),
    Case(
        "pip-onnxruntime-1.18-under-numpy-2",
        "with_pip; add onnxruntime-gpu==1.18.0",
        ONNX_ANY,
        D550,
        86,
        is_open=True,
    ),
    Case(
        "conda-pip-torch-for-a-newer-driver",
        IN_CONDA + NEW + "add torchvision",
        VISION,
        D570,
        61,
        is_large=True,
    ),
    Case(
        "torch-under-cudnn-8",
        "with_pip; " + OLD + "export UV_CONSTRAINT=; force nvidia-cudnn-cu12==8.9.7.29",
        TORCH,
    ),
    Case("jax-without-pjrt", JAX_12 + "drop jax-cuda12-pjrt", JAX),
    Case(
        "tensorflow-then-torch",
        TF + "add torch==2.7.1; drop nvidia-cusolver-cu12; " + UNBOUND,
        TENSORFLOW + TORCH,
        D550,
        is_large=True,
    ),
    Case(
        "pixi-warp-for-a-newer-driver",
        "with_pixi pip; python -m pip install -q warp-lang==1.20.1",
        WARP,
        D550,
        is_open=True,
    ),
    Case(
        "conda-openmm-for-a-newer-driver",
        "CONDA_OVERRIDE_CUDA=13.1 with_conda openmm cuda-version=13.1",
        OPENMM + "import os, re; assert min(re.findall(r'libnvrtc.so.(\\d+)', "
        "open('/proc/self/maps').read())) <= os.environ['DRIVER_MAJOR'], 'the driver is too old'",
        D550,
    ),
    Case(
        "poetry-onnxruntime-twice",
        "with_poetry onnxruntime-gpu==1.22.0; " + OLD + "poetry add -q onnxruntime==1.32.0",
        "import torch" + ONNX_ANY,
        D550,
    ),
    Case("xformers-left-behind-by-torch-13", OLD + "add xformers==0.0.31.post1; " + NEW, XFORMERS),
    Case(
        "lightning-gpu-without-custatevec",
        "add pennylane-lightning-gpu; drop custatevec-cu12",
        "import pennylane_lightning.lightning_gpu_ops",
        D570,
        80,
    ),
    Case("faiss-without-cublas", "with_uv_project faiss-gpu-cu12; drop nvidia-cublas-cu12", FAISS, D570, 80),
    Case(
        "numba-cuda-without-nvrtc", "with_pip; add 'numba-cuda[cu13]==0.30.4'; drop nvidia-cuda-nvrtc", NUMBA
    ),
]

HEALTHY = [
    Case("fastembed-beside-torch", OLD + "add fastembed", TORCH + "import fastembed", D550),
    Case("lightgbm-and-numba", "add lightgbm numba scikit-learn", "import lightgbm, numba", D550),
    Case(
        "pixi-cupy",
        "export PIXI_CUDA=12; with_pixi cupy-core cuda-nvrtc cuda-cudart cuda-cudart-dev cuda-version=12.4",
        CONDA_CUPY,
        D550,
    ),
    Case("torch-with-jax-for-the-cpu", OLD + "add jax==0.10.2 taichi", TORCH + "import jax", D550),
    Case(
        "lightning-gpu",
        "add pennylane-lightning-gpu",
        "import pennylane_lightning.lightning_gpu_ops",
        D570,
        80,
    ),
    Case("torchao-that-skips-its-kernels", OLD + "add torchao==0.14.1", TORCH + "import torchao", D550, 80),
    Case(
        "torch-with-unrelated-binaries",
        OLD + "add mujoco pyarrow polars av==18.1.1 nvidia-ml-py",
        TORCH + "import mujoco, pyarrow",
        D550,
    ),
    Case("conda-openmm", "with_conda openmm cuda-version=12.4", OPENMM, D550, 75),
    Case("cupy-13-numpy-2", OLD + "add cupy-cuda12x==13.6.0; " + ON_PATH, TORCH + CUPY, D550),
    Case("whisper-4.6-on-path", WHISPER_4_6 + ON_PATH, TORCH + CTRANSLATE2, D550, 75),
    Case(
        "ultralytics",
        OLD + "add torchvision==0.22.1 opencv-python-headless; force ultralytics",
        VISION,
        D550,
        75,
    ),
    Case("chromadb-on-the-cpu", "add chromadb", "import chromadb, onnxruntime", D550),
    Case("qiskit-aer", "add qiskit-aer-gpu 'qiskit<2'", AER, D550, 80),
    Case(
        "conda-cupy",
        "with_conda cupy-core cuda-nvrtc cuda-cudart-dev cuda-version=12.4",
        CONDA_CUPY,
        D525,
        60,
    ),
    Case(
        "jax-beside-torch", JAX_12 + "add torch==2.7.1; force nvidia-cudnn-cu12==9.10.2.21", JAX + TORCH, D550
    ),
    Case(
        "torch-13-with-whisper-on-path",
        NEW
        + WHISPER
        + "add nvidia-cublas-cu12; "
        + "export LD_LIBRARY_PATH=$SITE/nvidia/cublas/lib:$LD_LIBRARY_PATH",
        TORCH + CTRANSLATE2,
        D580,
        86,
    ),
    Case("uv-project-warp", "with_uv_project warp-lang==1.20.1", WARP, D580, 75),
    Case("conda-numba-on-the-cpu", "with_conda numba", "import numba", D550),
    Case("cupy-beside-torch-13", NEW + "add cupy-cuda13x==14.3.0", TORCH + CUPY + SAME_MAJOR, D580, 89),
    Case(
        "pip-diffusers",
        "with_pip; " + OLD + "add bitsandbytes==0.51.0 accelerate safetensors sentencepiece",
        BITSANDBYTES + "import accelerate",
        D550,
        86,
    ),
]
