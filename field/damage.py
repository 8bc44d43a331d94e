"""Damages each file that cudafind reads in a real environment, and looks for a crash or a hang."""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

CUDAFIND = os.environ["CUDAFIND"]
MACHINE = ["--driver", "580.65.06", "--gpu", "9.0"]
COMMANDS = [["doctor", "--json", *MACHINE], ["suggest", "torch", *MACHINE], ["run", "--", "true"]]

MAX_SECONDS = 10
MAX_MEMORY = 1 << 30

# Of a larger file only this much of each end is kept, which is where its tables are.
END = 256 << 10


def copy_ends(original: Path, path: Path, change: Callable[[bytes], bytes]) -> None:
    size = original.stat().st_size
    with original.open("rb") as source, path.open("wb") as copy:
        for start in {0, max(size - END, 0)}:
            source.seek(start)
            copy.seek(start)
            copy.write(change(source.read(END)))


def flip_bytes(contents: bytes) -> bytes:
    chance, flipped = random.Random(len(contents)), bytearray(contents)
    for _ in range(len(contents) // 50):
        flipped[chance.randrange(len(contents))] = chance.randrange(256)
    return bytes(flipped)


def cut_short(original: Path, path: Path) -> None:
    copy_ends(original, path, bytes)
    os.truncate(path, original.stat().st_size // 2)


def make_huge(original: Path, path: Path) -> None:
    copy_ends(original, path, bytes)
    os.truncate(path, 1 << 36)


# Each puts something at the second path, in place of the file that is now at the first.
DAMAGE: dict[str, Callable[[Path, Path], object]] = {
    "missing": lambda original, path: None,
    "empty": lambda original, path: path.touch(),
    "cut short": cut_short,
    "zeros": lambda original, path: copy_ends(original, path, lambda contents: bytes(len(contents))),
    "flipped bytes": lambda original, path: copy_ends(original, path, flip_bytes),
    "huge": make_huge,
    "a FIFO": lambda original, path: os.mkfifo(path),
    "a directory": lambda original, path: path.mkdir(),
    "a link to itself": lambda original, path: path.symlink_to(path.name),
}


@contextmanager
def damaged(path: Path, kind: str) -> Iterator[None]:
    """The file is moved aside and never written to, because it is a hard link into the real environment."""
    original = path.rename(path.with_name(".original"))
    try:
        DAMAGE[kind](original, path)
        yield
    finally:
        if kind == "a directory":
            path.rmdir()
        original.replace(path)


def files_read(environment: Path, variables: dict[str, str]) -> list[Path]:
    trace = environment.with_name("trace")
    opened = set()
    for command in COMMANDS:
        tracer = ["strace", "-f", "--trace=openat", f"--output={trace}"]
        subprocess.run([*tracer, CUDAFIND, *command], env=variables, capture_output=True)
        opened |= {Path(path) for path in re.findall(r'openat\(\w+, "(/[^"]*)"', trace.read_text())}
    return sorted(path for path in opened if path.is_relative_to(environment) and path.is_file())


def trouble(command: list[str], variables: dict[str, str]) -> str | None:
    def limit_memory() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))

    try:
        done = subprocess.run(
            [CUDAFIND, *command],
            env=variables,
            capture_output=True,
            timeout=MAX_SECONDS,
            preexec_fn=limit_memory,
        )
    except subprocess.TimeoutExpired:
        return "hangs"
    return None if done.returncode in (0, 1) else f"ends with {done.returncode}: {done.stderr[-300:]!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="a virtual or conda environment, which is not changed")
    source = parser.parse_args().environment.resolve()
    failures = 0
    with tempfile.TemporaryDirectory(dir=source.parent) as home:
        environment = Path(home, "environment")
        subprocess.run(["cp", "-al", source, environment], check=True)
        activation = "CONDA_PREFIX" if (source / "conda-meta").is_dir() else "VIRTUAL_ENV"
        variables = {"HOME": home, "PATH": "/usr/bin:/bin", activation: str(environment)}
        paths = files_read(environment, variables)
        for path in paths:
            for kind in DAMAGE:
                with damaged(path, kind):
                    for command in COMMANDS:
                        if found := trouble(command, variables):
                            print(f"{path.relative_to(environment)}, {kind}: {command[0]} {found}")
                            failures += 1
    print(f"{len(paths)} files, {len(paths) * len(DAMAGE) * len(COMMANDS)} runs, {failures} crashes or hangs")
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
