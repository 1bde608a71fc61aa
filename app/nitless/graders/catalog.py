"""The kinds of fault that we report, and the tools' rules that see each, from `rules/`."""

import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nitless.finding import Category, Severity

SYNTAX_ERROR = "syntax-error"
_RULE_FILES = ("names", "calls", "logic", "security", "lint", "model")
MODEL_RULES = ("model/bug", "model/security")
_LONGEST_SUBJECT = 100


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
    # What stands for the subject when the tool did not name one.
    unnamed: str = "A name"
    # The exceptions that it raises. Code that expects one of them knows what it is doing.
    raises: tuple[str, ...] = ()
    # Whether the tool's own words add facts worth repeating.
    quotes_tool: bool = False
    why: str
    before: str
    after: str
    # Whether one comment serves for every line of a file that has the same subject.
    once_per_file: bool = False
    # Which of a tool's fixes to try: "safe" ones keep behaviour, which a bug's fix cannot.
    takes_fix: Literal["safe", "any", "none"] = "safe"
    # Whether its lines must never be shown.
    is_secret: bool = False
    # Whether it is normal in test code.
    allowed_in_tests: bool = False
    # Set for a family that is off until the settings enable it.
    off_because: str | None = None

    def subject_of(self, tool_message: str) -> str:
        match = re.search(self.subject, tool_message) if self.subject else None
        return next(filter(None, match.groups()), "") if match else ""

    def message_about(self, subject: str) -> str:
        name = f"`{subject[:_LONGEST_SUBJECT]}`" if subject else self.unnamed
        return self.message.replace("`{subject}`", name)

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
        Family.model_validate({"name": name, "category": tables.get("category")} | table)
        for tables in map(_rule_file, _RULE_FILES)
        for name, table in tables.items()
        if name != "category"
    )


def why_unused(rule: str) -> str | None:
    """Why a tool's rule belongs to no family."""
    for group in _rule_file("unused")["group"]:
        if any(fnmatchcase(rule, pattern) for pattern in group["rules"]):
            return str(group["why"])
    return None


@cache
def _rule_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "rules" / f"{name}.toml").read_text("utf-8"))
