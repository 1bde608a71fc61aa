"""What another tool reported. All its text is untrusted."""

from dataclasses import dataclass

from nitless.finding import Category, Severity


@dataclass(frozen=True)
class Location:
    # With its base put in front, and still percent-encoded.
    uri: str
    # None for a whole file.
    line: int | None = None
    end_line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    # The tool's own name for the rule.
    code: str
    category: Category
    severity: Severity
    message: str
    description: str
    location: Location | None
    related: tuple[Location, ...]
    # None unless the tool compared with a baseline.
    is_new: bool | None
    is_suppressed: bool


@dataclass(frozen=True)
class Run:
    tool: str
    results: tuple[Result, ...]
    is_complete: bool
    # Whether it met errors, and so may not have applied every rule to every file.
    has_errors: bool = False
