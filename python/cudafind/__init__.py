"""Find CUDA on any machine, and choose a set of pieces that work together.

Each function takes the command's options as keywords: ``toolkit``, ``cuda``, ``require``, ``python``,
``purpose`` (the command's ``--for``), ``driver``, ``gpu``, ``target``, ``root`` and ``replay``.
"""

# Libraries import this package at their own import, so it imports nothing that Python has not already.
from cudafind._interpreter import request
from cudafind._memo import memoized
from cudafind._native import VERSION, Toolkit
from cudafind._results import Artifact, Candidate, Error, Finding, Library, NotFoundError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cudafind._native import _Kind, _Options

__all__ = [
    "Artifact",
    "Candidate",
    "Error",
    "Finding",
    "Library",
    "NotFoundError",
    "Toolkit",
    "UsageError",
    "find",
    "load",
    "toolkit",
]
__version__ = VERSION


def toolkit(**options: "Unpack[_Options]") -> Toolkit:
    """Select a toolkit, for building unless ``purpose="run"``. Raises NotFoundError if there is none."""
    return request(options).toolkit()


@memoized
def find(name: str, kind: "_Kind | None" = None, **options: "Unpack[_Options]") -> Artifact:
    """Find a component (``"nvcc"``) or a file (``"libcudart_static.a"``) of the selected toolkit."""
    artifact, _ = request(options).locate(name, kind)
    return artifact


@memoized
def load(name: str, **options: "Unpack[_Options]") -> Library:
    """Load a shared library that goes with those already in the process, after all that it needs."""
    return request(options).load(name)
