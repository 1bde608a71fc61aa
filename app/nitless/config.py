"""A repository's settings. They cannot name an endpoint, a key or a command."""

import re
import tomllib
from collections.abc import Callable
from functools import cached_property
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


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _compilable(patterns: tuple[str, ...]) -> tuple[str, ...]:
    try:
        GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise ValueError("write patterns as in .gitignore, with / between folders") from error
    return patterns


_Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
_Patterns = Annotated[_Names, AfterValidator(_compilable)]
_Level = Annotated[Literal["low", "medium", "high", "critical"], BeforeValidator(_lower_case)]
_Gate = Annotated[
    Literal["never", "low", "medium", "high", "critical"], BeforeValidator(_lower_case)
]


class Policy(BaseModel):
    """What can be set for the repository and again for some of its paths."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    max_comments: Annotated[StrictInt, Field(ge=0, le=MOST_COMMENTS)] = 10
    min_severity: _Level = "medium"
    fail_on: _Gate = "never"
    enable: _Names = ()
    disable: _Names = ()
    severity: dict[str, _Level] = {}
    instructions: str = ""


class PathPolicy(Policy):
    match: Annotated[_Patterns, Field(min_length=1)]
    exclude: StrictBool = False

    def covers(self, path: str) -> bool:
        return self._spec.match_file(path)

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.match)


class Settings(Policy):
    exclude: _Patterns = ()
    fail_on_incomplete: StrictBool = False
    learn: StrictBool = True
    paths: tuple[PathPolicy, ...] = ()

    def excludes(self, path: str) -> bool:
        return self._excluded.match_file(path) or any(
            table.exclude and table.covers(path) for table in self.paths
        )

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
            raise InputError(f"{origin}: {_describe(error)}") from error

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
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{origin} is not UTF-8 text; save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{origin} is not valid TOML: {error}; correct the file.") from error


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"]) or "settings"
    if problem["type"] == "extra_forbidden":
        known = (PathPolicy if problem["loc"][0] == "paths" else Settings).model_fields
        return f"unknown setting {key!r}; use one of {', '.join(sorted(known))}."
    if problem["type"] == "missing":
        return f"{key} is missing; add it."
    expectation = problem["msg"].replace("Input", "it").replace("a valid tuple", "a list")
    expectation = expectation.removeprefix("Value error, ")
    if key == "paths":
        expectation = "head each table with [[paths]], in double brackets"
    return f"{key} cannot be {problem['input']!r:.60}; {expectation}."
