"""Times cudafind beside its peers and prints the ratios. Run it with scripts/bench."""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from budgets import budgets
from machines import CACHE, CUDAFIND, REPOSITORY, Machine, large, real_machines, site_of

FOUR_LOOKUPS = """
import time
start = time.perf_counter()
import {package} as p
p.find_static_lib("cudadevrt"), p.find_nvidia_binary_utility("nvcc")
p.find_nvidia_header_directory("cudart"), p.find_bitcode_lib("device")
print(time.perf_counter() - start)
"""

ONE_LOOKUP = """
import time
start = time.perf_counter()
import cudafind
cudafind.find("nvcc")
print(time.perf_counter() - start)
"""

FIND_PACKAGE = """
cmake_minimum_required(VERSION 3.24)
project(timed CXX)
string(TIMESTAMP before "%s%f")
find_package(CUDAToolkit REQUIRED)
string(TIMESTAMP after "%s%f")
math(EXPR spent "${after} - ${before}")
message(STATUS "microseconds ${spent}")
"""

COMMANDS = [
    "find cudadevrt",
    "find nvcc",
    "find cublas",
    "show",
    "list",
    "run -- true",
    "emit cmake",
    "doctor --json",
]

Row = tuple[str, float, float, int]


def in_python(machine: Machine, python: Path, package: str) -> float:
    script = FOUR_LOOKUPS.format(package=package)
    return statistics.median(float(machine.output(python, "-c", script)) for _ in range(21))


def inside_find_package(machine: Machine, work: Path) -> float:
    (work / "CMakeLists.txt").write_text(FIND_PACKAGE)
    cmake = CACHE / "tools/bin/cmake"
    configure = [CUDAFIND, "run", "--", cmake, "--fresh", "-S", work, "-B", work / "build"]
    spent = (machine.output(*configure).split("microseconds ")[1].split()[0] for _ in range(5))
    return statistics.median(map(int, spent)) / 1e6


def environment_with_peers(work: Path) -> Path:
    """One environment with the wheels of CUDA 13.0, both peers and our own package, all with bytecode."""
    venv, wheel = work / "venv", next((REPOSITORY / "target/bench-wheel").glob("*.whl"))
    builder = Machine.of_this_process()
    uv = ["uv", "--quiet", "--system-certs", "--cache-dir", CACHE / "uv-cache"]
    builder.output(*uv, "venv", "--python", sys.executable, venv)
    builder.output(*uv, "pip", "install", "--python", venv, wheel)
    for cached in ["wheels-13.0", "peers"]:
        builder.output("cp", "-aT", "--reflink=auto", site_of(CACHE / cached), site_of(venv))
    builder.output(venv / "bin/python", "-m", "compileall", "-q", site_of(venv))
    return venv


def beside_peers(work: Path, venv: Path) -> Iterator[Row]:
    machine, python = Machine(work).in_venv(venv), venv / "bin/python"
    asking = machine.time(python, "-c", "import cuda.pathfinder as p; p.find_static_lib('cudadevrt')")
    yield "`find`, whole process", machine.time(CUDAFIND, "find", "cudadevrt"), asking, 30
    ours, theirs = (
        in_python(machine, python, package) for package in ["cudafind.pathfinder", "cuda.pathfinder"]
    )
    yield "Python import and four lookups", ours, theirs, 10
    yield "`run -- true`, view made", machine.time(CUDAFIND, "run", "--", "true"), asking, 10
    doctor = machine.time(python, "-m", "cuda_doctor", "diagnose", "--format", "json")
    yield "`doctor --json`", machine.time(CUDAFIND, "doctor", "--json"), doctor, 30
    library = site_of(venv) / "nvidia/cu13/lib/libcublasLt.so.13"
    listing = machine.time(CACHE / "conda-13.1/bin/cuobjdump", "-lelf", library)
    yield "`inspect` of cuBLASLt", machine.time(CUDAFIND, "inspect", library), listing, 50
    yield "`emit cmake`", machine.time(CUDAFIND, "emit", "cmake"), inside_find_package(machine, work), 30


def print_table(heading: list[str], rows: Iterator[list[str]]) -> None:
    print(f"| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f}"


def every_interface(name: str, machine: Machine, venv: Path) -> list[str]:
    times = [machine.time(CUDAFIND, *command.split()) for command in COMMANDS]
    in_process = machine.setting("CUDAFIND_PYTHON", machine.variables.get("VIRTUAL_ENV", ""))
    python = statistics.median(
        float(in_process.output(venv / "bin/python", "-c", ONE_LOOKUP)) for _ in range(5)
    )
    build_script = machine.setting("OUT_DIR", tempfile.mkdtemp(dir=machine.home))
    times += [python, build_script.time(REPOSITORY / "target/release/examples/build_script")]
    peak = json.dumps(machine.peak_megabytes(CUDAFIND, "doctor", "--json"))
    return [name, *map(milliseconds, times), peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--machines", action="store_true", help="also time every interface on real and large machines"
    )
    with tempfile.TemporaryDirectory(dir=CACHE) as directory:
        options, work = parser.parse_args(), Path(directory)
        venv = environment_with_peers(work)
        rows = (
            [name, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.0f}x", f"{goal}x"]
            for name, ours, theirs, goal in beside_peers(work, venv)
        )
        print_table(["", "Ours, ms", "Peer, ms", "Ratio", "Goal"], rows)
        print_table(["", "Measured", "Budget"], budgets(work, venv))
        if options.machines:
            machines = [*real_machines(work), ("large", large(work, 1)), ("large x 10", large(work, 10))]
            heading = ["ms", *(f"`{command}`" for command in COMMANDS), "Python", "build.rs", "peak MB"]
            print_table(heading, (every_interface(name, machine, venv) for name, machine in machines))


if __name__ == "__main__":
    main()
