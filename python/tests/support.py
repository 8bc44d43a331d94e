"""The real installs, and a sandbox in which each script gets a new process and a clean environment."""

import copy
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

TESTS = Path(__file__).resolve().parent
REPOSITORY = TESTS.parent.parent
assert "CUDAFIND_TEST_BUILD" in os.environ, "run these tests with scripts/test-python"
BUILD = Path(os.environ["CUDAFIND_TEST_BUILD"])
CACHE = Path(os.environ["CUDAFIND_TEST_CACHE"])

OVERLAY = """
for dir in usr etc; do mount -t overlay overlay -o "lowerdir=$0/$dir:/$dir" /$dir || exit; done; exec "$@"
"""


def install(name):
    assert (CACHE / f"{name}.done").exists(), f"{name} is not in {CACHE}: run scripts/test"
    return (CACHE / name).resolve()


def site_of(environment):
    return next(environment.glob("lib/python3*/site-packages"))


def nvidia(name):
    return site_of(install(name)) / "nvidia"


def cu13(name):
    return nvidia(name) / "cu13"


def real(path):
    return os.path.realpath(path)


def is_under(path, root):
    return Path(path).resolve().is_relative_to(root)


class Sandbox:
    def __init__(self, directory):
        self.directory = directory
        self.python = Path(sys.executable)
        self.launcher = []
        self.variables = {
            "HOME": directory,
            "PATH": "/usr/bin:/bin",
            "PYTHONPATH": BUILD / "site",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def __truediv__(self, relative):
        return self.directory / relative

    def _changed(self, **attributes):
        changed = copy.copy(self)
        vars(changed).update(attributes)
        return changed

    def env(self, **variables):
        """With these variables set, or unset if None."""
        merged = self.variables | variables
        return self._changed(variables={name: value for name, value in merged.items() if value is not None})

    def on_path(self, *entries):
        return self.env(PYTHONPATH=":".join(map(str, [self.variables["PYTHONPATH"], *entries])))

    def using(self, environment):
        """With the interpreter of an environment that is not activated."""
        return self._changed(python=environment / "bin/python")

    def with_debian(self):
        launcher = ["unshare", "--mount", "--map-root-user", "sh", "-c", OVERLAY, install("debian-11.8")]
        return self._changed(launcher=launcher)

    def copy(self, source, relative):
        """Copies by hard links where it can, so change a copy only through `write` and `link`."""
        target = self._make_room(relative, replace=False)
        copies = (["cp", flags, "--remove-destination", source, target] for flags in ("-alT", "-aT"))
        assert any(subprocess.run(words, capture_output=True).returncode == 0 for words in copies)
        return target

    def write(self, relative, contents):
        path = self._make_room(relative)
        path.write_bytes(contents)
        path.chmod(0o755)
        return path

    def link(self, relative, target):
        path = self._make_room(relative)
        path.symlink_to(target)
        return path

    def cut_short(self, source, relative):
        with open(source, "rb") as whole:
            return self.write(relative, whole.read(100_000))

    def _make_room(self, relative, replace=True):
        path = self / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        if replace:
            path.unlink(missing_ok=True)
        return path

    def venv(self, *installs):
        """A new environment that has the wheels of these cached ones."""
        environment = self / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
        site = site_of(environment)
        for wheels in installs:
            for package in [nvidia(wheels), *site_of(install(wheels)).glob("nvidia_*.dist-info")]:
                self.copy(package, site / package.name)
        return environment

    def tree(self, wheels, name):
        """The files of CUDA 13 wheels, rearranged as NVIDIA's installer lays them out."""
        source, target = cu13(wheels), "targets/x86_64-linux"
        for part in ("bin", "nvvm"):
            self.copy(source / part, f"{name}/{part}")
        for part, link in (("include", "include"), ("lib", "lib64")):
            self.copy(source / part, f"{name}/{target}/{part}")
            self.link(f"{name}/{link}", f"{target}/{part}")
        root = self / name
        for moved, place in [
            ("lib64/libnvvm.so.4", "nvvm"),
            ("include/nvvm.h", "nvvm"),
            ("lib64/libcupti.so.13", "extras/CUPTI"),
        ]:
            (root / moved).rename(self._make_room(root / place / moved))
        return root

    def execute(self, *words, **options):
        variables = {name: os.fspath(value) for name, value in self.variables.items()}
        options = {"cwd": self.directory, "timeout": 600} | options
        words = [*self.launcher, *words]
        return subprocess.run(words, env=variables, capture_output=True, text=True, **options)

    def succeed(self, *words, **options):
        done = self.execute(*words, **options)
        assert done.returncode == 0, f"status {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def run(self, script, *arguments):
        """Runs `script` after `inside.py`, and returns what it passes to `report`."""
        source = (TESTS / "inside.py").read_text() + textwrap.dedent(script)
        printed = self.succeed(self.python, "-c", source, *arguments)
        return json.loads(printed) if printed else None
