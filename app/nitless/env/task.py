"""A task, its hidden key, and what a solver says of it. Lines are 1-based and inclusive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from nitless.finding import Category, Severity

MAX_ISSUES = 1000
MAX_LINE = 1_000_000
MAX_DESCRIPTION = 2000
MAX_SUGGESTION = 10_000

Difficulty = Literal["easy", "medium", "hard"]
SeverityName = Literal["info", "warning", "error", "critical", "low", "medium", "high"]
_SYNONYMS = {"info": Severity.LOW, "warning": Severity.MEDIUM, "error": Severity.HIGH}


class Issue(BaseModel):
    """One fault, as a reviewer reports it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    line: int = Field(ge=1, le=MAX_LINE, description="Where the fault is, counting from 1.")
    issue_type: Category
    severity: SeverityName = "warning"
    description: str = Field(max_length=MAX_DESCRIPTION, description="What is wrong.")
    suggestion: str | None = Field(
        default=None,
        max_length=MAX_SUGGESTION,
        description="The code to stand in place of the line. An empty string deletes the line.",
    )
    end_line: int | None = Field(
        default=None,
        ge=1,
        le=MAX_LINE,
        description="The last line that the suggestion replaces, if it replaces several.",
    )

    @model_validator(mode="after")
    def _ends_after_its_start(self) -> Self:
        if self.last_line < self.line:
            raise ValueError("end_line is before line")
        return self

    @property
    def last_line(self) -> int:
        return self.end_line or self.line

    @property
    def level(self) -> Severity:
        return _SYNONYMS.get(self.severity) or Severity(self.severity)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of fault, and the words in which people describe it.

    Each phrase is a regular expression that is sought from the start of a word, whatever its case,
    in a description whose hyphens and underscores between letters have become spaces.
    """

    name: str
    # Any one of these describes it. They must single it out: a description that has the names of
    # several other kinds as well is a list of guesses, and fits none.
    names: tuple[str, ...]
    # Looser words, which other kinds may share. Two describe it, as does one beside something that
    # is on the faulty line.
    hints: tuple[str, ...] = ()
    # The `name` of each kind that an honest description may also mention, as a cause or an effect.
    related: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Fault:
    # The answer that earns full credit.
    issue: Issue
    # Each line on which it may be reported, the issue's own included.
    lines: frozenset[int]
    # Without one, a description is compared with the issue's.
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
