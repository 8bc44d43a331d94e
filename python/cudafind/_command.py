"""The cudafind command."""

import os
import signal
import sys

from cudafind._interpreter import request
from cudafind._native import Request


def module() -> int:
    """``python -m cudafind``, which names the interpreter whose packages count."""
    return _run(request({}))


def script() -> int:
    """``cudafind``. Installed by pipx or uvx, its own environment says nothing about the user's."""
    is_beside_wheels = any(os.path.isdir(os.path.join(entry, "nvidia")) for entry in sys.path if entry)
    speaks_for_itself = is_beside_wheels and not os.environ.get("VIRTUAL_ENV")
    return _run(request({}) if speaks_for_itself else Request(None, {}))


def _run(base: Request) -> int:
    # Python's handler could not run until the command returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Python ignores this one, and a program that `run` starts would inherit that. Rust sees to SIGPIPE.
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return base.command(["cudafind", *sys.argv[1:]])
