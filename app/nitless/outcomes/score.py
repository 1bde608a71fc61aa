"""A comment and what became of it. The store and exports hold these, so fields are only added."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict

from nitless.finding import MODEL, Category, Severity, source_of


class Outcome(StrEnum):
    """Where several fit, the first wins."""

    APPLIED = "applied"
    REJECTED = "rejected"
    REMOVED = "removed"
    FIXED = "fixed"
    IGNORED = "ignored"
    ABANDONED = "abandoned"
    EDITED = "edited"
    OPEN = "open"


ADDRESSED = (Outcome.APPLIED, Outcome.FIXED)
NOT_ADDRESSED = (Outcome.REJECTED, Outcome.IGNORED)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Fix(_Frozen):
    start_line: int
    line: int
    replacement: str


class Comment(_Frozen):
    """Lines are those of `commit`. One from a replay has no `id`, `pull` or `url`."""

    id: int | None = None
    pull: int | None = None
    url: str = ""
    fingerprint: str
    rule: str
    family: str
    category: Category
    severity: Severity
    # The one that was consulted in its review, whoever found the fault.
    model: str = ""
    message: str
    path: str
    start_line: int
    line: int
    # Whether the fault shows in another file too.
    shows_elsewhere: bool = False
    # Whether its lines must not be quoted, which the family and message may not tell.
    holds_secret: bool = False
    suggestion: Fix | None = None
    commit: str
    base: str | None = None
    created_at: datetime
    # Its share of what its review spent.
    tokens: int = 0

    @property
    def lines(self) -> range:
        return range(self.start_line, self.line + 1)

    @property
    def source(self) -> str:
        return source_of(self.rule)

    @property
    def is_models(self) -> bool:
        return self.source == MODEL


class Evidence(_Frozen):
    why: str = "Nothing has happened to it yet."
    # Where the outcome was seen.
    commit: str = ""
    before: str = ""
    # What stands in place of `before`, and where.
    after: str = ""
    path: str | None = None
    line: int | None = None
    # Who rejected it, and the reason that they gave.
    by: str = ""
    reason: str = ""
    # Of the developer's edit to the suggestion, from 0 to 1.
    similarity: float | None = None


class Churn(_Frozen):
    """The shares that changed between the comment's commit and the head."""

    commented: float
    # Of the other lines that the same change added.
    background: float


class Score(Comment):
    outcome: Outcome = Outcome.OPEN
    # The outcome as far as collaborators stand behind it. Nothing else is learned from.
    lesson: Outcome | None = None
    endorsed: bool = False
    # Whether the pull request is merged or closed.
    is_final: bool = False
    addressed_at: datetime | None = None
    churn: Churn | None = None
    evidence: Evidence = Evidence()
    # The definition around the comment, and the number of its first line.
    code: str = ""
    code_line: int | None = None

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @property
    def final_churn(self) -> Churn | None:
        """While a pull request is open, its window is too."""
        return self.churn if self.is_final else None

    @property
    def seconds_to_fix(self) -> float | None:
        """A fix can be committed before the comment appears."""
        if not self.addressed_at:
            return None
        return max(0.0, (self.addressed_at - self.created_at).total_seconds())
