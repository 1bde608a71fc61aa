"""The kinds of fault that we report, and the tools' rules that see each, from `rules/`."""

import hashlib
import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from nitless.finding import Category, Finding, Severity

SYNTAX_ERROR = "syntax-error"
# As a source of findings: any tool whose results came in a SARIF file.
IMPORTED = "sarif"
# Of the files in `rules/`, the one that holds no family.
_UNUSED = "unused"
MODEL_RULES = ("model/bug", "model/security")
_LONGEST_SUBJECT = 100
# What a comment's marker can hold.
_LONGEST_NAME = 100
_LONGEST_TOOL = 30
_ABOUT_A_SECRET = re.compile(r"hard.?coded|secret|password|credential", re.IGNORECASE)
_FINDS_SECRETS = re.compile(
    r"secret|gitleaks|trufflehog|hard-?coded.?(pass|cred|key|token)"
    r"|(api|private|access)[_-]?(key|token)|/[BS]10[567]\Z",
    re.IGNORECASE,
)


class Family(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    category: Category
    severity: Severity
    confidence: float = 0.9
    # Best first: the first rule that fires names the finding.
    seen_by: tuple[str, ...]
    # Of those, the one after which a file cannot be read. Its tool says whether a fix parses.
    parse_error: str | None = None
    # What the tool's message must match, for rules that also fire on other things.
    only_if: str | None = None
    # Other families' rules, whose alerts are this fault instead when they match `only_if`.
    borrows: tuple[str, ...] = ()
    # Whether the tool points at an argument of the call that is at fault.
    points_at_argument: bool = False
    # Other tools' names for it, as they appear in suppression comments.
    aliases: tuple[str, ...] = ()
    # The consequence, in one sentence. `{subject}` is what the `subject` pattern captured, and
    # `{call}` the function that is called.
    message: str
    subject: str | None = None
    # Where the code has the subject, if the tool's message does not.
    subject_in_code: Literal["callee", "coroutine"] | None = None
    # What stands for a subject or call that has no name.
    unnamed: str = "A name"
    # The exceptions that it raises. Code that expects one of them knows what it is doing.
    raises: tuple[str, ...] = ()
    # What it fails to find, which the change may have taken away.
    misses: Literal["name", "member", "module"] | None = None
    # Families that speak for it when they see the same fault within a function.
    gives_way_to: tuple[str, ...] = ()
    # Whether it can be what lets request data in. The injection then says the same and more.
    opens_injection: bool = False
    # Whether the tool's own words add facts worth repeating.
    quotes_tool: bool = False
    why: str
    # Of the examples.
    language: str = "python"
    # For a fault that only a change can have: the code at the base, which became `before`.
    at_base: str | None = None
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

    def message_about(self, subject: str, call: str = "") -> str:
        field, name = ("`{call}`", call) if "{call}" in self.message else ("`{subject}`", subject)
        return self.message.replace(field, f"`{name[:_LONGEST_SUBJECT]}`" if name else self.unnamed)

    @property
    def rules(self) -> tuple[str, ...]:
        return *self.seen_by, *self.borrows

    def is_called(self, name: str) -> bool:
        return name == self.name or name in self.seen_by


class Catalog:
    def __init__(self, families: Iterable[Family]) -> None:
        self.families = tuple(families)
        self._by_rule = {rule: family for family in self.families for rule in family.seen_by}
        self.parse_errors = {family.parse_error for family in self.families if family.parse_error}
        self._choosy = [family for family in self.families if family.only_if]

    def for_rule(self, rule: str) -> Family | None:
        return self._by_rule.get(rule)

    def for_alert(self, rule: str, message: str) -> Family | None:
        for choosy in self._choosy:
            if rule in choosy.rules and re.search(choosy.only_if or "", message):
                return choosy
        family = self.for_rule(rule)
        return None if family and family.only_if else family

    def find(self, name: str) -> Family | None:
        """By the family's name or that of one of its rules."""
        if name.startswith(f"{IMPORTED}/"):
            return imported_family(name)
        return next((family for family in self.families if family.is_called(name)), None)

    def codes_for(self, grader: str) -> list[str]:
        prefix = f"{grader}/"
        return [rule.removeprefix(prefix) for rule in self._by_rule if rule.startswith(prefix)]


@cache
def full_catalog() -> Catalog:
    names = {file.name.removesuffix(".toml") for file in (files(__package__) / "rules").iterdir()}
    return Catalog(
        Family.model_validate({"name": name, "category": tables.get("category")} | table)
        for tables in map(_rule_file, sorted(names - {_UNUSED}))
        for name, table in tables.items()
        if name != "category"
    )


def imported_name(tool: str, code: str = "") -> str:
    """Such as `sarif/eslint/no-undef`, or with no `code`, `sarif/eslint`."""
    tool = re.sub(r"[^a-z\d]+", "-", tool.lower())[:_LONGEST_TOOL].strip("-") or "tool"
    code = re.sub(r"[^\w./-]+", "-", code, flags=re.ASCII)
    name = f"{IMPORTED}/{tool}/{code}" if code else f"{IMPORTED}/{tool}"
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 9]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def imported_tool(name: str) -> str | None:
    """`sarif/eslint` for any of its rules. None for one of our own."""
    return "/".join(name.split("/")[:2]) if name.startswith(f"{IMPORTED}/") else None


def imported_family(name: str) -> Family:
    """Each of another tool's rules is a family, of which only a result can say more."""
    return Family(
        name=name,
        category=Category.BUG,
        severity=Severity.MEDIUM,
        confidence=0.8,
        seen_by=tuple(dict.fromkeys([name, imported_tool(name) or name])),
        message="Another tool found a fault here.",
        why="It comes from another tool's SARIF file.",
        before="",
        after="",
        is_secret=bool(_FINDS_SECRETS.search(name)),
    )


def names_a_secret(family_name: str, said: str) -> bool:
    """Whether a comment's lines must not be shown. Another tool may tell only by what it `said`."""
    if family_name.startswith(f"{IMPORTED}/") and _ABOUT_A_SECRET.search(said):
        return True
    return bool((family := full_catalog().find(family_name)) and family.is_secret)


def is_about_a_secret(finding: Finding) -> bool:
    return names_a_secret(finding.family, finding.message + finding.explanation)


def why_unused(rule: str) -> str | None:
    """Why a tool's rule belongs to no family."""
    for group in _rule_file(_UNUSED)["group"]:
        if any(fnmatchcase(rule, pattern) for pattern in group["rules"]):
            return str(group["why"])
    return None


@cache
def _rule_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "rules" / f"{name}.toml").read_text("utf-8"))
