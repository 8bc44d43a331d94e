"""From no CUDA to a linked kernel, beside fetching the same packages by hand."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from machines import CUDAFIND, REPOSITORY, Machine, Word

KERNEL = REPOSITORY / "examples/kernel/kernel.cu"
WHEELS = "cuda-toolkit[nvcc,nvvm,crt,cudart,cccl,culibos,nvrtc,nvjitlink,nvml,profiler]==13.1.*"
CONDA = (
    "cuda-version=12.4 cuda-nvcc cuda-cudart-dev cuda-cudart-static cuda-driver-dev cuda-nvrtc-dev "
    "libnvjitlink-dev cuda-nvml-dev cuda-profiler-api"
)

Timer = Callable[[], float]


def timers(work: Path) -> Iterator[tuple[str, Timer, Timer]]:
    """Ours and the peer for each package manager. Both start from its cache of downloads."""
    top, tools = work / "installing", work / "managers"
    tools.mkdir()
    (tools / "python3").symlink_to(Path(sys.base_prefix, "bin/python3"))
    (tools / "micromamba").symlink_to(shutil.which("micromamba") or sys.exit("there is no micromamba"))
    machine = Machine.of_this_process().setting("PATH", f"{tools}:/usr/bin:/bin")
    machine = machine.setting("CUDAFIND_DATA_DIR", top / "data").setting("CUDAFIND_CACHE_DIR", top / "cache")
    machine = machine.setting("CONDA_PKGS_DIRS", work / "conda-packages")

    def timer(*commands: list[Word]) -> Timer:
        def seconds() -> float:
            shutil.rmtree(top, ignore_errors=True)
            top.mkdir()
            start = time.perf_counter()
            for command in commands:
                machine.output(*command)
            return time.perf_counter() - start

        return seconds

    def ours(release: str) -> Timer:
        return timer([CUDAFIND, "run", "--install", "--cuda", release, "--", "nvcc", *link])

    link: list[Word] = [KERNEL, "-o", top / "kernel"]
    root, prefix = top / "site/nvidia/cu13", top / "conda"
    pip: list[Word] = ["python3", "-m", "pip", "install", "--quiet", "--target", top / "site", WHEELS]
    yield "pip", ours("13.1"), timer(pip, [root / "bin/nvcc", "-L", root / "lib", *link])
    create: list[Word] = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", prefix, *CONDA.split()]
    yield "micromamba", ours("12.4"), timer(create, ["micromamba", "run", "-p", prefix, "nvcc", *link])
