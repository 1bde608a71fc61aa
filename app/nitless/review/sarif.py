"""`--format sarif`: SARIF 2.1.0, as GitHub's code scanning reads it."""

import os
import re
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from nitless import __version__
from nitless.change.source import Source
from nitless.finding import Category, Finding, Severity, Suggestion
from nitless.fixes.applying import with_endings_of
from nitless.graders.catalog import full_catalog, imported_tool
from nitless.review.json_report import dump
from nitless.review.report import Report
from nitless.review.wording import full_explanation

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# SARIF's level, and the score that GitHub maps back to the same word.
_LEVELS = {
    Severity.LOW: ("note", "2.0"),
    Severity.MEDIUM: ("warning", "5.5"),
    Severity.HIGH: ("error", "8.0"),
    Severity.CRITICAL: ("error", "9.5"),
}
# GitHub shows no more, and refuses the whole file for a result with over 1,000.
_MOST_LOCATIONS = 100

_Object = dict[str, Any]


def to_sarif(report: Report) -> str:
    # If one result has this property, all must.
    unsuppressed: _Object = {"suppressions": []} if report.suppressed_security else {}
    results = [_result(finding, report) | unsuppressed for finding in report.standing]
    results += [
        _result(finding, report) | {"suppressions": [{"kind": "inSource"}]}
        for finding in report.suppressed_security
    ]
    findings = (*report.suppressed_security, *report.standing)
    examples = {f.rule: f for f in sorted(findings, key=lambda f: f.severity.rank)}
    notifications = [
        {"level": level, "message": {"text": _literal(f"{each.what}: {each.reason}")}}
        for level, group in (("error", report.failures), ("note", report.left_out))
        for each in group
    ]
    run = {
        "tool": {
            "driver": {
                "name": "Nitless",
                "semanticVersion": __version__,
                "rules": [_rule(finding) for _, finding in sorted(examples.items())],
            }
        },
        "invocations": [
            {"executionSuccessful": report.complete, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(finding: Finding) -> _Object:
    family = full_catalog().find(finding.family)
    # GitHub takes the score from the rule alone, and another tool's has none but its results'.
    is_own = not imported_tool(finding.family)
    level, score = _LEVELS[family.severity if family and is_own else finding.severity]
    why = {"text": family.why if family else finding.family}
    properties: _Object = {"tags": [finding.category]}
    if finding.category == Category.SECURITY:
        properties["security-severity"] = score
    return {
        "id": finding.rule,
        "name": finding.family,
        "shortDescription": {"text": finding.family.replace("-", " ").capitalize()},
        "fullDescription": why,
        "help": why,
        "defaultConfiguration": {"level": level},
        "properties": properties,
    }


def _result(finding: Finding, report: Report) -> _Object:
    result: _Object = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity][0],
        "message": {"text": _literal(f"{finding.message} {full_explanation(finding)}")},
        "locations": [_location(finding.path, finding.start_line, finding.line)],
        "relatedLocations": [
            {"id": number, **_location(place.path, place.line, place.line)}
            for number, place in enumerate(finding.related[: _MOST_LOCATIONS - 1], 1)
        ],
        # GitHub reads only the second, which its upload cannot work out without a checkout.
        "partialFingerprints": dict.fromkeys(
            ("nitless/v1", "primaryLocationLineHash"), finding.fingerprint
        ),
    }
    if finding.proof:
        result["properties"] = {"proof": asdict(finding.proof)}
    if finding.suggestion:
        source = report.change.by_path[finding.path].new
        result["fixes"] = [_fix(finding.path, source, finding.suggestion)]
    return result


def _literal(text: str) -> str:
    """In a message, brackets would make a link and braces a placeholder."""
    unlinked = re.sub(r"(?<!\\)(\\*+)([\[\]])", r"\1\1\\\2", text)
    return unlinked.replace("{", "{{").replace("}", "}}")


def _artifact(path: str) -> _Object:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}


def _location(path: str, first: int, last: int) -> _Object:
    region = {"startLine": first, "endLine": last}
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _fix(path: str, source: Source, fix: Suggestion) -> _Object:
    region = {"startLine": fix.start_line, "startColumn": 1, "endLine": fix.line}
    if fix.line < len(source.lines) or source.content.endswith(b"\n"):
        # Ending at the start of the next line takes in the last line break.
        region |= {"endLine": fix.line + 1, "endColumn": 1}
    inserted = {"text": with_endings_of(source, fix)}
    replacement = {"deletedRegion": region, "insertedContent": inserted}
    return {
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": [replacement]}]
    }
