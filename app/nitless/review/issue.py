"""What a reviewer in training says of a program. Lines are 1-based and inclusive.

It is outside `nitless.env`, whose import loads Gymnasium, as the App's API takes it too.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from nitless.finding import Category, Severity

MAX_ISSUES = 1000
MAX_LINE = 1_000_000
MAX_DESCRIPTION = 2000
MAX_SUGGESTION = 10_000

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


class SentIssue(Issue):
    """One fault, as a reviewer reports it."""

    # JSON's `true` would otherwise pass for line 1.
    line: int = Field(ge=1, le=MAX_LINE, strict=True, description="Counting from 1.")
