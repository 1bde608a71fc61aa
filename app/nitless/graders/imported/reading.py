"""From a SARIF file to results."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from nitless.change import limits
from nitless.errors import InputError
from nitless.finding import Category, Severity
from nitless.graders.imported import schema
from nitless.graders.imported.locating import LONGEST_URI, is_absolute
from nitless.graders.imported.results import Location, Result, Run

LARGEST_FILE = 50_000_000
# An empty one takes three bytes in the file, and hundreds in memory.
MOST_OBJECTS = 2_000_000
# These bound what a rule, a tool or a base costs, once for each of its results.
_LONGEST_TEXT = 2000
_MOST_TAGS = 50
_MOST_BASES = 10
_MOST_RELATED = 10
_LEVELS = {"error": Severity.HIGH, "warning": Severity.MEDIUM}
# As GitHub's code scanning divides them.
_SCORES = ((9, Severity.CRITICAL), (7, Severity.HIGH), (4, Severity.MEDIUM))
_SECURITY_TAG = re.compile(r"security|owasp|^cwe-", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{(\d{1,3})\}|([{}])\2")
_LINK_TO_LOCATION = re.compile(r"\[([^\[\]]*)\]\(\d+\)")
_Item = TypeVar("_Item")


def read_sarif(path: Path) -> list[Run]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the SARIF file {path} ({error.strerror}); check its path."
        ) from error
    if len(content) > LARGEST_FILE or content.count(b"{") + content.count(b"[") > MOST_OBJECTS:
        raise InputError(
            f"{path} is past the limit of {LARGEST_FILE:,} bytes or {MOST_OBJECTS:,} objects and"
            " lists for a SARIF file; run its tool on fewer files."
        )
    remedy = "have its tool write SARIF 2.1.0."
    try:
        # Given bytes, `json` also reads a byte order mark and UTF-16.
        log = schema.Log.model_validate(json.loads(content))
    except ValidationError as error:
        first = error.errors()[0]
        where = repr(".".join(map(str, first["loc"]))[:200])[1:-1]
        problem = f"`{where}`: {first['msg']}" if where else "it is not an object"
        raise InputError(f"{path} is not valid SARIF ({problem}); {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}); {remedy}") from error
    return list(map(_run, log.runs))


def _run(run: schema.Run) -> Run:
    components = (*run.tool.extensions, run.tool.driver)
    rules = {rule.id: rule for component in components for rule in component.rules}
    results = (
        _result(result, _rule_of(result, run, rules), run)
        for result in run.results or ()
        if result.kind == "fail"
    )
    has_succeeded = all(each.execution_successful for each in run.invocations)
    has_errors = any(
        note.level == "error"
        for each in run.invocations
        for note in (*each.tool_execution_notifications, *each.tool_configuration_notifications)
    )
    is_complete = has_succeeded and run.results is not None
    return Run(run.tool.driver.name[:_LONGEST_TEXT], tuple(results), is_complete, has_errors)


def _at(items: Sequence[_Item], index: int) -> _Item | None:
    return items[index] if 0 <= index < len(items) else None


def _rule_of(
    result: schema.Result, run: schema.Run, rules: Mapping[str, schema.Rule]
) -> schema.Rule:
    component = _at(run.tool.extensions, result.rule.tool_component.index) or run.tool.driver
    indexed = _at(component.rules, max(result.rule_index, result.rule.index))
    return rules.get(result.rule_id or result.rule.id) or indexed or schema.Rule()


def _result(result: schema.Result, rule: schema.Rule, run: schema.Run) -> Result:
    category, severity = _kind(result, rule)
    related = (_location(each, run) for each in result.related_locations[:_MOST_RELATED])
    return Result(
        code=(result.rule_id or result.rule.id or rule.id)[:_LONGEST_TEXT],
        category=category,
        severity=severity,
        message=_text(result.message, rule, run),
        description=(rule.short_description.text or rule.full_description.text)[:_LONGEST_TEXT],
        location=_location(result.locations[0], run) if result.locations else None,
        related=tuple(filter(None, related)),
        is_new=result.baseline_state == "new" if result.baseline_state else None,
        is_suppressed=bool(result.suppressions)
        and all(each.status == "accepted" for each in result.suppressions),
    )


def _kind(result: schema.Result, rule: schema.Rule) -> tuple[Category, Severity]:
    if score := _score(result.properties) or _score(rule.properties):
        reached = (severity for least, severity in _SCORES if score >= least)
        return Category.SECURITY, next(reached, Severity.LOW)
    severity = _LEVELS.get(result.level or rule.default_configuration.level, Severity.LOW)
    tags = result.properties.get("tags") or rule.properties.get("tags")
    tags = tags[:_MOST_TAGS] if isinstance(tags, list) else ()
    if any(_SECURITY_TAG.search(tag[:100]) for tag in tags if isinstance(tag, str)):
        return Category.SECURITY, severity
    return Category.LINT if severity == Severity.LOW else Category.BUG, severity


def _score(properties: Mapping[str, Any]) -> float | None:
    try:
        given = properties["security-severity"]
        score = float(given[:100] if isinstance(given, str) else given)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return score if 0 < score <= 10 else None


def _text(message: schema.Message, rule: schema.Rule, run: schema.Run) -> str:
    strings = run.tool.driver.global_message_strings
    stored = rule.message_strings.get(message.id) or strings.get(message.id) or message
    text = (message.text or stored.text or message.markdown)[:_LONGEST_TEXT]

    def argument(match: re.Match[str]) -> str:
        return match[2] or (_at(message.arguments, int(match[1])) or "")[:_LONGEST_TEXT]

    # Few tools double their braces unless they have arguments.
    if message.arguments:
        text = _PLACEHOLDER.sub(argument, text)[:_LONGEST_TEXT]
    return _LINK_TO_LOCATION.sub(r"\1", text)


def _location(location: schema.Location, run: schema.Run) -> Location | None:
    artifact, region = (
        location.physical_location.artifact_location,
        location.physical_location.region,
    )
    if not artifact.uri and (listed := _at(run.artifacts, artifact.index)):
        artifact = listed.location
    if not (uri := artifact.uri):
        return None
    for _ in range(_MOST_BASES):
        if is_absolute(uri) or not (base := run.original_uri_base_ids.get(artifact.uri_base_id)):
            break
        if len(base.uri) + len(uri) > LONGEST_URI:
            return None
        uri, artifact = f"{base.uri.removesuffix('/')}/{uri}" if base.uri else uri, base
    line = min(max(region.start_line or 0, 0), limits.FILE_BYTES) or None
    return Location(uri, line, region.end_line)
