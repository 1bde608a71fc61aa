"""JSON and SARIF, which programs read."""

import json
import os
import re
from urllib.parse import unquote_to_bytes

import pytest

from nitless.finding import Category, Place, Reason, Severity, Skipped, Suggestion, Withheld
from nitless.review.json_report import to_json
from nitless.review.sarif import to_sarif
from tests.reports.support import BASE, HEAD, a_finding, a_report

ODD_PATH = os.fsdecode(b"c:/a b#?%\xe9.py")
BUG = a_finding(
    start_line=2,
    line=3,
    related=(Place("b.py", 8), Place("b.py", 9)),
    suggestion=Suggestion(2, 2, "mended\n", ("parses", "regraded")),
)
INJECTION = a_finding(rule="bandit/B307", family="code-injection", category=Category.SECURITY)


@pytest.fixture
def report():
    return a_report(
        BUG,
        files={"a.py": "one\ntwo\nthree\n"},
        withheld=(
            Withheld(a_finding(path=ODD_PATH, severity=Severity.MEDIUM), Reason.OVER_CAP),
            Withheld(a_finding(path="muted.py"), Reason.MUTED),
            Withheld(INJECTION, Reason.SUPPRESSED),
        ),
        skipped=(Skipped("logo.png", "binary"),),
        failures=(Skipped("pylint", "failed"),),
    )


def sarif_run(report):
    document = json.loads(to_sarif(report))
    assert document["version"] == "2.1.0"
    (run,) = document["runs"]
    return run


def test_json_has_the_promised_fields(report):
    document = json.loads(to_json(report))
    top = {"version": 1, "base": BASE, "head": HEAD, "complete": False}
    assert document.items() >= top.items()
    assert document["usage"] == {"files_checked": 1, "files_read_by_model": 0}
    assert document["findings"] == [
        {
            "fingerprint": "0123456789abcdef",
            "rule": "ruff/F821",
            "family": "undefined-name",
            "category": "bug",
            "severity": "high",
            "confidence": 0.9,
            "inline": True,
            "path": "a.py",
            "start_line": 2,
            "line": 3,
            "message": "`total` is not defined.",
            "explanation": "It raises `NameError`.",
            "related": [{"path": "b.py", "line": 8}, {"path": "b.py", "line": 9}],
            "proof": None,
            "suggestion": {
                "start_line": 2,
                "line": 2,
                "replacement": "mended\n",
                "checks": ["parses", "regraded"],
                "score": 0,
            },
        }
    ]


def test_json_says_why_each_thing_was_left_out(report):
    document = json.loads(to_json(report))
    assert [(held["reason"], held["inline"]) for held in document["withheld"]] == [
        ("over-cap", False),
        ("muted", False),
        ("suppressed", False),
    ]
    assert document["skipped"] == [
        {"what": "pylint", "reason": "failed"},
        {"what": "logo.png", "reason": "binary"},
    ]


def test_sarif_holds_what_stands_and_marks_suppressed_security(report):
    results = sarif_run(report)["results"]
    assert [(each["ruleId"], each["level"], each.get("suppressions")) for each in results] == [
        ("ruff/F821", "error", []),
        ("ruff/F821", "warning", []),
        ("bandit/B307", "error", [{"kind": "inSource"}]),
    ]


def test_sarif_describes_each_rule_once_as_code_scanning_needs(report):
    security, bug = sarif_run(report)["tool"]["driver"]["rules"]
    assert (security["id"], bug["id"]) == ("bandit/B307", "ruff/F821")
    assert all(bug[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert security["properties"] == {"tags": ["security"], "security-severity": "8.0"}
    assert bug["properties"] == {"tags": ["bug"]}


def test_sarif_scores_another_tools_rule_by_its_gravest_result():
    kind = {"rule": "sarif/vet/R1", "family": "sarif/vet/R1", "category": Category.SECURITY}
    findings = (a_finding(**kind, severity=each) for each in (Severity.CRITICAL, Severity.LOW))
    (rule,) = sarif_run(a_report(*findings))["tool"]["driver"]["rules"]
    assert rule["properties"]["security-severity"] == "9.5"


def test_sarif_has_what_github_needs_to_accept_and_track_a_result():
    finding = a_finding(related=tuple(Place("b.py", line) for line in range(1, 1500)))
    run = sarif_run(a_report(finding))
    (result,) = run["results"]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == finding.fingerprint
    assert len(result["locations"] + result["relatedLocations"]) == 100
    assert run["columnKind"] == "unicodeCodePoints"


def test_sarif_locations_are_relative_uris_with_distinct_ids(report):
    bug, odd, _ = sarif_run(report)["results"]
    assert bug["locations"][0]["physicalLocation"]["region"] == {"startLine": 2, "endLine": 3}
    assert [place["id"] for place in bug["relatedLocations"]] == [1, 2]
    uri = odd["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w./%]+", uri, re.ASCII)
    assert unquote_to_bytes(uri) == os.fsencode(ODD_PATH)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("one\ntwo\nthree\n", "one\nmended\nthree\n"),
        ("one\r\ntwo\r\n", "one\r\nmended\r\n"),
        ("one\ntwo", "one\nmended"),
    ],
    ids=["lf", "crlf", "no-final-newline"],
)
def test_a_sarif_fix_applies_to_the_file(before, after):
    (result,) = sarif_run(a_report(BUG, files={"a.py": before}))["results"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region = replacement["deletedRegion"]
    starts = [0, *(match.end() for match in re.finditer("\n", before))]
    start, end = (
        starts[region[f"{side}Line"] - 1] + region.get(f"{side}Column", len(before)) - 1
        for side in ("start", "end")
    )
    assert before[:start] + replacement["insertedContent"]["text"] + before[end:] == after


def test_sarif_tells_a_partial_review_from_a_clean_one(report):
    (partial,), clean = sarif_run(report)["invocations"], sarif_run(a_report())
    assert not partial["executionSuccessful"]
    assert [note["level"] for note in partial["toolExecutionNotifications"]] == ["error", "note"]
    assert (clean["invocations"][0]["executionSuccessful"], clean["results"]) == (True, [])
