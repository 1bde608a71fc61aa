"""A repository's settings. They cannot name an endpoint, a key or a command."""

import os
import re
import reprlib
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    ValidationError,
)

from nitless.errors import InputError
from nitless.finding import Severity

SETTINGS_FILE = ".nitless.toml"
PROJECT_FILE = "pyproject.toml"
# GitHub has refused, or half stored, reviews of about 30 comments.
MOST_COMMENTS = 25
LONGEST_PATTERN = 1000
MOST_KEY_PARTS = 32
# `tomllib` takes memory with the square of a key's parts, and reads numbers too long to print.
_EXTREME = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_KEY_PARTS}}}"""
    r"""|(?<![\w"'])\d\w{1000}"""
)


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _compilable(patterns: tuple[str, ...]) -> tuple[str, ...]:
    if any(len(pattern) > LONGEST_PATTERN for pattern in patterns):
        raise ValueError(f"a pattern has at most {LONGEST_PATTERN:,} characters")
    try:
        GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise ValueError("write patterns as in .gitignore, with / between folders") from error
    return patterns


def _about(description: str) -> Any:
    return Field(description=description)


_Names = Annotated[
    tuple[str, ...], BeforeValidator(as_list, json_schema_input_type=list[str] | str)
]
_Patterns = Annotated[_Names, AfterValidator(_compilable)]
_Level = Annotated[Literal["low", "medium", "high", "critical"], BeforeValidator(lower_case)]
_Gate = Annotated[
    Literal["never", "low", "medium", "high", "critical"], BeforeValidator(lower_case)
]
_Mode = Annotated[Literal["threads", "summary", "shadow"], BeforeValidator(lower_case)]
_Cap = Annotated[StrictInt, Field(ge=0, le=MOST_COMMENTS)]
_Tokens = Annotated[StrictInt, Field(ge=0)]
_DEPENDENCY_BOTS = (
    *("dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]", "depfu[bot]"),
    *("renovate-bot", "pyup-bot", "snyk-bot"),
)


class SettingsError(InputError):
    """`words` or `line` tell where in the file the mistake is."""

    def __init__(self, message: str, words: Sequence[str] = (), line: int | None = None) -> None:
        super().__init__(message)
        self.words, self.line = words, line


class Policy(BaseModel):
    """What can be set for the repository and again for some of its paths."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    max_comments: Annotated[_Cap, _about("The most open threads.")] = 10
    min_severity: Annotated[_Level, _about("The lowest that opens a thread.")] = "medium"
    fail_on: Annotated[_Gate, _about("Fail while a finding this severe stands.")] = "never"
    enable: Annotated[_Names, _about("Rules to keep on. `nitless rules` lists them.")] = ()
    disable: Annotated[_Names, _about("Rules to turn off.")] = ()
    severity: Annotated[dict[str, _Level], _about("A severity for each named rule.")] = {}
    instructions: Annotated[str, _about("Notes for the model.")] = ""


class PathPolicy(Policy):
    match: Annotated[_Patterns, Field(min_length=1), _about("Paths, as in .gitignore.")]
    exclude: Annotated[StrictBool, _about("Do not review these paths.")] = False

    def covers(self, path: str) -> bool:
        return self._spec.match_file(path)

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.match)


class Settings(Policy):
    exclude: Annotated[_Patterns, _about("Paths not to review, as in .gitignore.")] = ()
    fail_on_incomplete: Annotated[StrictBool, _about("Fail if part could not run.")] = False
    mode: Annotated[_Mode, _about("Open threads, post only a summary, or nothing.")] = "threads"
    resolve_threads: Annotated[StrictBool, _about("Resolve our threads once fixed.")] = False
    learn: Annotated[StrictBool, _about("Mute what collaborators keep rejecting.")] = True
    use_model: Annotated[StrictBool, _about("Consult the operator's model, if any.")] = True
    token_budget: Annotated[_Tokens | None, _about("Lowers the operator's for a review.")] = None
    drafts: Annotated[StrictBool, _about("Review drafts too.")] = False
    on_request: Annotated[StrictBool, _about("Review only on `/nitless review`.")] = False
    base_branches: Annotated[_Names, _about("Review only pull requests into these.")] = ()
    require_labels: Annotated[_Names, _about("Review only with one of these labels.")] = ()
    skip_labels: Annotated[_Names, _about("Skip pull requests with one of these labels.")] = ()
    skip_authors: Annotated[_Names, _about("Skip these authors' pull requests.")] = ()
    skip_bots: Annotated[StrictBool, _about("Skip every bot's pull requests.")] = False
    skip_titles: Annotated[_Names, _about("Skip titles that hold one of these marks.")] = ()
    dependency_bots: Annotated[_Names, _about("Authors who get no model.")] = _DEPENDENCY_BOTS
    paths: Annotated[tuple[PathPolicy, ...], _about("Settings for some paths.")] = ()

    def excludes(self, path: str) -> bool:
        if self.exclude and self._excluded.match_file(path):
            return True
        return any(table.exclude and table.covers(path) for table in self.paths)

    def policies_for(self, path: str) -> list[Policy]:
        """The repository's policy, then each table that covers the path. Later ones win."""
        return [self, *(table for table in self.paths if table.covers(path))]

    def min_severity_for(self, path: str) -> str:
        return self._last_to_set("min_severity", path).min_severity

    def fail_on_for(self, path: str) -> str:
        return self._last_to_set("fail_on", path).fail_on

    def blocks(self, severity: Severity, path: str) -> bool:
        gate = self.fail_on_for(path)
        return gate != "never" and severity.reaches(Severity(gate))

    def overridden(self, origin: str, **values: object) -> Self:
        """With an operator's values, such as flags, which outrank every table. None is no value."""
        given = {key: value for key, value in values.items() if value is not None}
        data = self.model_dump(exclude_unset=True) | given
        data["paths"] = [
            table.model_dump(exclude_unset=True, exclude=set(given)) for table in self.paths
        ]
        return self.validated(data, origin)

    @classmethod
    def validated(cls, data: object, origin: str) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            # A misspelt key is also a missing one.
            problem, *others = sorted(error.errors(), key=lambda each: each["type"] == "missing")
            more = (f" Also: {_describe(each)}" for each in others[:4] if each["type"] != "missing")
            words = list(map(_brief, (*problem["loc"], problem["input"])))
            raise SettingsError(f"{origin}: {_describe(problem)}{''.join(more)}", words) from error

    def _last_to_set(self, key: str, path: str) -> Policy:
        policies = reversed(self.policies_for(path))
        return next((policy for policy in policies if key in policy.model_fields_set), self)

    @cached_property
    def _excluded(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.exclude)


# An operator's changes to a repository's settings.
Override = Callable[[Settings], Settings]


def parse_toml(content: bytes, origin: str) -> dict[str, Any]:
    try:
        text = content.decode("utf-8-sig")
        if extreme := _EXTREME.search(text):
            line = text.count("\n", 0, extreme.start()) + 1
            raise SettingsError(
                f"{origin} has a key of over {MOST_KEY_PARTS} parts, or a number of over 1,000"
                f" digits, on line {line}; shorten it.",
                line=line,
            )
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise SettingsError(f"{origin} is not UTF-8 text; save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        raise SettingsError(
            f"{origin} is not valid TOML: {error!s:.300}; correct the file.",
            line=int(place[1]) if place else content.count(b"\n") + 1,
        ) from error


def expanded(path: str | Path) -> Path:
    """`~name` stays as it is, as in a shell, if there is no such user. `Path` would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _brief(value: object) -> str:
    return (reprlib.repr(value) if isinstance(value, dict | list) else str(value))[:100]


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(_brief, problem["loc"])) or "settings"
    if problem["type"] == "extra_forbidden":
        known = (PathPolicy if problem["loc"][0] == "paths" else Settings).model_fields
        if (name := str(problem["loc"][-1])) in Settings.model_fields:
            return f"{name} cannot be set by path; put it above the first [[paths]]."
        if name in ("model", "base_url", "api_key"):
            return f"unknown setting {key!r}; a model is set in the environment, by the operator."
        guess = _guess(name, known) or f"use one of {', '.join(sorted(known))}."
        return f"unknown setting {key!r}; {guess}"
    if problem["type"] == "missing":
        return f"{key} is missing; add it."
    expectation = problem["msg"].replace("Input", "it").replace("a valid tuple", "a list")
    expectation = expectation.removeprefix("Value error, ").replace("valid dictionary", "table")
    if key == "paths":
        expectation = "head each table with [[paths]], in double brackets"
    choices = re.findall(r"'(\w+)'", expectation) if problem["type"] == "literal_error" else ()
    given = problem["input"]
    shown = _brief(given) if isinstance(given, dict | list) else repr(given)
    meant = _guess(_brief(given), choices)
    key = key if key.isprintable() else repr(key)
    return f"{key} cannot be {shown:.60}; {expectation}{f'; {meant}' if meant else '.'}"


def _guess(word: str, known: Iterable[str]) -> str | None:
    close = get_close_matches(word[:100].lower().replace("-", "_"), list(known), n=1)
    return f"did you mean {close[0]!r}?" if close else None
