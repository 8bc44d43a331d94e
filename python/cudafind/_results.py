"""The records and exceptions that the native half builds. It passes the fields by position."""

from cudafind._record import FrozenRecord


class Artifact(FrozenRecord):
    """One file or include directory. It can be used wherever a path can."""

    name: str
    kind: str
    path: str
    version: str | None
    release: str | None
    evidence: str

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


class Library(FrozenRecord):
    """A library that is in the process to stay. ``ctypes.CDLL(library.path)`` gives its functions."""

    name: str
    path: str
    version: str | None
    release: str | None
    handle: int
    found_via: str
    loaded_elsewhere: bool

    def __fspath__(self) -> str:
        return self.path


class Finding(FrozenRecord):
    """One thing that is wrong or worth knowing."""

    code: str
    severity: str
    message: str
    paths: tuple[str, ...]
    fix: str | None

    def __str__(self) -> str:
        return f"{self.severity}[{self.code}]: {self.message}" + (f"\n  fix: {self.fix}" if self.fix else "")


class Candidate(FrozenRecord):
    """A file that has the name asked for, and the rule that took or refused it."""

    path: str
    taken: bool
    reason: str


class Error(RuntimeError):
    """Any failure. The message reads as the command's does."""

    def __init__(
        self, message: object = "", findings: tuple[Finding, ...] = (), candidates: tuple[Candidate, ...] = ()
    ) -> None:
        super().__init__(message)
        self.findings = findings
        self.candidates = candidates


class NotFoundError(Error):
    """Nothing meets the request."""


class UsageError(Error, ValueError):
    """A name or an option cannot be understood."""
