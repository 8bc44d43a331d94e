"""The machines that the benchmark times commands on."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CUDAFIND = REPOSITORY / "target/release/cudafind"
CACHE = Path(os.environ["CUDAFIND_TEST_CACHE"])

FILE_OPERATIONS = "%file,getdents64,read,pread64"

Word = str | Path


def site_of(venv: Path) -> Path:
    return next(venv.glob("lib/python3*/site-packages"))


@dataclass(frozen=True)
class Machine:
    """A clean environment, a home to start in, and the words that put a command inside them."""

    home: Path
    variables: dict[str, str] = field(default_factory=lambda: {"PATH": "/usr/bin:/bin"})
    entry: tuple[str, ...] = ()

    @staticmethod
    def of_this_process() -> "Machine":
        return Machine(REPOSITORY, dict(os.environ))

    def setting(self, name: str, value: Word) -> "Machine":
        return replace(self, variables={**self.variables, name: str(value)})

    def in_venv(self, venv: Path) -> "Machine":
        return self.setting("VIRTUAL_ENV", venv).setting("PATH", f"{venv}/bin:{self.variables['PATH']}")

    def with_debian(self) -> "Machine":
        overlay = 'for d in usr etc; do mount -t overlay overlay -o "lowerdir=$0/$d:/$d" /$d; done; exec "$@"'
        entry = ("unshare", "--mount", "--map-root-user", "sh", "-c", overlay, str(CACHE / "debian-11.8"))
        return replace(self, entry=entry)

    def with_delay(self, microseconds: int) -> "Machine":
        """Each file operation takes this much longer, as on a network file system."""
        calls = f"--inject={FILE_OPERATIONS}:delay_enter={microseconds}"
        strace = ("strace", "-f", "--seccomp-bpf", "-o/dev/null", f"--trace={FILE_OPERATIONS}", calls)
        return replace(self, entry=(*self.entry, *strace))

    def file_operations(self, *command: Word) -> int:
        report = self.home / "calls"
        self.output("strace", "-qq", f"--trace={FILE_OPERATIONS}", "-o", report, *command)
        return len(report.read_text().splitlines())

    def output(self, *command: Word) -> str:
        variables = {"HOME": str(self.home), **self.variables}
        words = [*self.entry, *map(str, command)]
        done = subprocess.run(
            words, env=variables, cwd=self.home, check=True, stdout=subprocess.PIPE, text=True
        )
        return done.stdout

    def time(self, *command: Word, runs: int = 300) -> float:
        """The median seconds of the whole process, with a warm page cache. "Not found" is an answer too."""
        report = self.home / "hyperfine.json"
        options = [
            "--shell=none",
            "--warmup=2",
            f"--min-runs={min(runs, 5)}",
            f"--max-runs={runs}",
            "--ignore-failure",
            "--style=none",
        ]
        quiet = ["/bin/sh", "-c", 'exec "$@" 2>/dev/null', "-", "/usr/bin/hyperfine"]
        self.output(*quiet, *options, f"--export-json={report}", shlex.join(map(str, command)))
        return float(json.loads(report.read_text())["results"][0]["median"])

    def peak_megabytes(self, *command: Word) -> int:
        report = self.home / "peak"
        self.output("/bin/sh", "-c", f'/usr/bin/time --quiet -f %M -o {report} "$@" || true', "-", *command)
        return round(int(report.read_text()) / 1024)


def real_machines(home: Path) -> Iterator[tuple[str, Machine]]:
    for name in ["wheels-13.0", "wheels-newest"]:
        yield name, Machine(home).in_venv(CACHE / name)
    for name in ["conda-12.4", "conda-13.1"]:
        yield (
            name,
            Machine(home)
            .setting("CONDA_PREFIX", CACHE / name)
            .setting("PATH", f"{CACHE / name}/bin:/usr/bin"),
        )
    yield "debian-11.8", Machine(home).with_debian()


def full(home: Path, venv: Path) -> Machine:
    """A whole toolkit, Debian's packages, and the environment `venv` with PyTorch."""
    source, tree = site_of(CACHE / "bench-toolkit") / "nvidia/cu13", home / "cuda"
    target = tree / "targets/x86_64-linux"
    target.mkdir(parents=True)
    for part, parent in [("bin", tree), ("nvvm", tree), ("include", target), ("lib", target)]:
        Machine(home).output("cp", "-al", source / part, parent)
    (tree / "include").symlink_to("targets/x86_64-linux/include")
    (tree / "lib64").symlink_to("targets/x86_64-linux/lib")
    machine = Machine(home).setting("CUDA_HOME", tree).setting("PATH", f"{tree}/bin:/usr/bin:/bin")
    return machine.in_venv(venv).with_debian()


def large(work: Path, scale: int) -> Machine:
    """50 toolkits, 2,000 Python packages and 500 entries on each search path, times `scale`."""
    top, source = work / f"x{scale}", site_of(CACHE / "wheels-13.0") / "nvidia/cu13"
    for number in range(50 * scale):
        for part, place in [("bin", "bin"), ("nvvm", "nvvm"), ("lib", "lib64"), ("include", "include")]:
            directory = top / f"cuda-{number}" / place
            directory.mkdir(parents=True)
            for entry in (source / part).iterdir():
                # Hard links, so that each toolkit's files are read as its own.
                if entry.is_dir():
                    (directory / entry.name).symlink_to(entry)
                else:
                    (directory / entry.name).hardlink_to(entry)
    site = top / "venv/lib/python3.12/site-packages"
    for number in range(2000 * scale):
        (site / f"package{number}").mkdir(parents=True)
        (site / f"package{number}-1.0.dist-info").mkdir()
    (top / "venv/pyvenv.cfg").write_text("home = /usr/bin\n")
    Machine(top).output("cp", "-alT", site_of(CACHE / "wheels-cu12"), site)

    # Short names, because Linux refuses a variable of more than 128 KB.
    entries = [f"/n/{number}" for number in range(500 * scale)]
    machine = Machine(top).setting("VIRTUAL_ENV", top / "venv")
    machine = machine.setting("CMAKE_PREFIX_PATH", ":".join(map(str, top.glob("cuda-*"))))
    machine = machine.setting("PYTHONPATH", ":".join(entries)).setting("LD_LIBRARY_PATH", ":".join(entries))
    return machine.setting("PATH", ":".join([*entries, "/usr/bin"]))
