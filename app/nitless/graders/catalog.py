"""The kinds of fault that we report, and the tools' rules that see each. The data is in `rules/`."""

import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ConfigDict

from nitless.finding import Category, Severity

SYNTAX_ERROR = "syntax-error"


class Family(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    category: Category
    severity: Severity
    confidence: float = 0.9
    # Best first: the first rule that fires names the finding.
    seen_by: tuple[str, ...]
    # Other tools' names for it, as they appear in suppression comments.
    aliases: tuple[str, ...] = ()
    # The consequence, in one sentence. `{subject}` is what the `subject` pattern captured.
    message: str
    subject: str | None = None
    # Whether the tool's own words add facts worth repeating.
    quotes_tool: bool = False
    why: str
    before: str
    after: str
    # Whether one comment serves for every line of a file that has the same subject.
    once_per_file: bool = False
    # Whether to offer a fix that changes behaviour, as the fix for a bug must.
    takes_unsafe_fix: bool = False
    # Whether its lines must never be shown.
    is_secret: bool = False
    # Whether it is normal in test code.
    allowed_in_tests: bool = False
    # Set for a family that is off until the settings enable it.
    off_because: str | None = None

    def subject_of(self, tool_message: str) -> str:
        match = re.search(self.subject, tool_message) if self.subject else None
        return next(filter(None, match.groups()), "") if match else ""

    def is_called(self, name: str) -> bool:
        return name == self.name or name in self.seen_by


class Catalog:
    def __init__(self, families: Iterable[Family]) -> None:
        self.families = tuple(families)
        self._by_rule = {rule: family for family in self.families for rule in family.seen_by}

    def for_rule(self, rule: str) -> Family | None:
        return self._by_rule.get(rule)

    def find(self, name: str) -> Family | None:
        """By the family's name or that of one of its rules."""
        return next((family for family in self.families if family.is_called(name)), None)

    def codes_for(self, grader: str) -> list[str]:
        prefix = f"{grader}/"
        return [rule.removeprefix(prefix) for rule in self._by_rule if rule.startswith(prefix)]


@cache
def full_catalog() -> Catalog:
    return Catalog(
        Family(name=name, category=category, **table)
        for category in (Category.BUG, Category.SECURITY, Category.LINT)
        for name, table in _rule_file(category).items()
    )


def why_unused(rule: str) -> str | None:
    """Why a tool's rule belongs to no family."""
    for group in _rule_file("unused")["group"]:
        if any(fnmatchcase(rule, pattern) for pattern in group["rules"]):
            return str(group["why"])
    return None


def _rule_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "rules" / f"{name}.toml").read_text("utf-8"))
