"""The interface that every grader has."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from importlib import import_module
from typing import Self

from nitless.change.source import is_runnable_python
from nitless.finding import Place, Suggestion
from nitless.graders.syntax import Span
from nitless.sandbox.programs import Program
from nitless.sandbox.workspace import Workspace


class Cause(StrEnum):
    """Which changed line is to blame for an alert on an untouched one."""

    # The one that touched a name that the alert involves.
    NAME = auto()
    NEARBY_EDIT = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Alert:
    """One thing that a tool said. In Python, lines differ from git's after a lone CR."""

    rule: str
    path: str
    line: int
    end_line: int
    message: str
    # The very code that it points at, by line and column.
    span: Span | None = None
    fix: Suggestion | None = None
    # Whether the tool vouches that the fix keeps the code's behaviour.
    fix_is_safe: bool = False
    # Other places that explain it, by git's lines.
    related: tuple[Place, ...] = ()
    # Whether the tool itself says that a comment suppresses it.
    is_suppressed: bool = False
    cause: Cause = Cause.NAME


@dataclass
class Grading:
    alerts: list[Alert] = field(default_factory=list)
    # Files whose syntax the tool does not know.
    unparsed: list[str] = field(default_factory=list)
    # Files on which it broke, with the reason.
    crashed: dict[str, str] = field(default_factory=dict)

    def __iadd__(self, other: Self) -> Self:
        self.alerts += other.alerts
        self.unparsed += other.unparsed
        self.crashed |= other.crashed
        return self


Grade = Callable[[Workspace, Sequence[str], Collection[str]], Grading]


def grade_in(module: str) -> Grade:
    """The module's `grade`, imported when it is first needed. A cached review never needs it."""

    def grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
        grading: Grading = import_module(module).grade(workspace, paths, codes)
        return grading

    return grade


@dataclass(frozen=True, kw_only=True)
class Grader:
    name: str
    # Given a workspace, the paths to grade and the tool's own codes of the rules to apply.
    grade: Grade
    # Whether it reads a file with this path and content.
    reads: Callable[[str, bytes], bool] = is_runnable_python
    # Whether it is also given the unchanged files that use what changed.
    reads_callers: bool = False
    # Whether it resolves imports, so that one run can take only files with the same search path.
    follows_imports: bool = False
    # A slow grader checks fixes together, not one at a time.
    is_slow: bool = False
    files_per_run: int = 2000
    # Whether it reads any text, so that it does not make a file one that was analysed.
    only_searches: bool = False

    # What it runs: a program that may not be installed, the package of its name that comes with
    # Nitless, or only our own code. With none of these, its alerts are never cached.
    program: Program | None = None
    is_packaged: bool = False
    is_own: bool = False

    # Cached alerts depend on both commits whole, unless it reads each file and no other, or
    # `inputs` stands for all that it reads.
    reads_one_file: bool = False
    inputs: Callable[[Workspace], object] | None = None

    def version(self, workspace: Workspace) -> str | None:
        """Of its tool. None if its alerts must never be cached. It may raise `ToolError`."""
        if self.program:
            return self.program.version(workspace.change.revisions.repository.directory)
        if not self.is_packaged:
            return "" if self.is_own else None
        # It is slow to import.
        from importlib.metadata import version

        return version(self.name)
