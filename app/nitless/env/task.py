"""A task and its hidden key. Lines are 1-based and inclusive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from nitless.finding import Category, Severity
from nitless.review.issue import Issue

Difficulty = Literal["easy", "medium", "hard"]


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of fault, and the words in which people describe it.

    Each of `names` is a regular expression, sought from the start of a word, whatever its case,
    in a description whose hyphens and underscores between letters have become spaces.
    """

    name: str
    # Any one of these describes it, and counts against a description of another kind.
    names: tuple[str, ...]
    # Plain words that count as part of the account of each fault of this kind.
    hints: str = ""


@dataclass(frozen=True, kw_only=True)
class Fault:
    # The answer that earns full credit.
    issue: Issue
    # Each line on which it may be reported, the issue's own included.
    lines: frozenset[int]
    # Without one, it is of whatever kinds the issue's description names.
    kind: Kind | None = None

    @property
    def category(self) -> Category:
        return self.issue.issue_type

    @property
    def severity(self) -> Severity:
        return self.issue.level


@dataclass(frozen=True)
class Patch:
    """A task's whole program with one suggestion applied, so its other faults are still there.

    `code` is the solver's, and untrusted. It differs from the task's, parses if that does, and has
    no new comment that silences a tool. Lines may have moved, as imports are added at the top.
    """

    fault: Fault
    code: str


class Checking(StrEnum):
    """How fixes were checked."""

    RUN = "run"
    STATIC = "static"
    # There was none to check.
    NONE = "none"


@dataclass(frozen=True)
class Checked:
    # For each patch, whether it removes its fault, keeps the rest working and brings no new fault.
    passed: tuple[bool, ...]
    how: Checking


@dataclass(frozen=True, kw_only=True)
class Task:
    # The solver sees these, so they hold neither the seed nor a hint of the key.
    id: str
    difficulty: Difficulty
    # What to look for. An episode adds how to answer.
    description: str
    # With LF line endings.
    code: str
    language: str = "python"

    # The fewer there are, and the shorter the code, the more a blind guess earns.
    faults: tuple[Fault, ...]
    # Called at most once in a step, from any thread, with one or more patches. Several may be for
    # one fault. It raises `ToolError` if it cannot tell.
    check_fixes: Callable[["Task", Sequence[Patch]], Checked]
    # How many steps an issue's severity may be from its fault's. With None, severity is not judged.
    severity_tolerance: int | None = None

    @property
    def answer(self) -> tuple[Issue, ...]:
        return tuple(fault.issue for fault in self.faults)
