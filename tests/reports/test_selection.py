"""Ranking, the comment cap, and which findings fail a review."""

import pytest

from nitless.config import Settings
from nitless.finding import Category, Reason, Severity, Skipped, Withheld
from nitless.review.selection import ranked, within_cap
from tests.reports.support import a_finding, a_report

CRASH = (Skipped("pylint", "failed"),)


def test_severity_ranks_first_then_confidence_then_security():
    best_first = [
        a_finding(line=5, severity=Severity.CRITICAL, confidence=0.1),
        a_finding(line=4, confidence=0.99),
        a_finding(line=3, category=Category.SECURITY),
        a_finding(line=2),
        a_finding(line=1, severity=Severity.LOW, confidence=1),
    ]
    assert ranked(reversed(best_first)) == best_first


def test_ten_findings_open_threads_and_those_for_the_summary_use_no_room():
    aside, inline = a_finding(inline=False), [a_finding(line=line) for line in range(1, 13)]
    assert within_cap([aside, *inline], Settings()) == ([aside, *inline[:10]], inline[10:])


def test_threads_that_are_open_already_use_room():
    first, second = a_finding(line=1), a_finding(line=2)
    assert within_cap([first, second], Settings(max_comments=2), ["b.py"]) == ([first], [second])


def test_a_cap_for_some_paths_leaves_room_for_the_others():
    settings = Settings(max_comments=2, paths=[{"match": "old/", "max_comments": 1}])
    first, second, third = (a_finding(path=path) for path in ("old/a.py", "old/b.py", "c.py"))
    assert within_cap([first, second, third], settings) == ([first, third], [second])


@pytest.mark.parametrize(
    ("gate", "failures", "expected"),
    [
        ("never", (), 0),
        ("critical", (), 0),
        ("high", (), 1),
        ("low", (), 1),
        ("critical", CRASH, 3),
        ("high", CRASH, 1),
    ],
)
def test_a_finding_at_the_gate_outranks_an_incomplete_review(gate, failures, expected):
    report = a_report(a_finding(), settings={"fail_on": gate}, failures=failures)
    assert report.exit_code == expected


@pytest.mark.parametrize(
    ("reason", "category", "expected"),
    [
        (Reason.OVER_CAP, Category.BUG, 1),
        (Reason.SUPPRESSED, Category.SECURITY, 1),
        (Reason.SUPPRESSED, Category.BUG, 0),
        (Reason.MUTED, Category.SECURITY, 0),
    ],
)
def test_neither_the_cap_nor_suppressing_security_clears_the_gate(reason, category, expected):
    withheld = (Withheld(a_finding(category=category), reason),)
    assert a_report(withheld=withheld, settings={"fail_on": "high"}).exit_code == expected


@pytest.mark.parametrize(("path", "expected"), [("pay/a.py", 1), ("pay/old/a.py", 0), ("a.py", 0)])
def test_the_last_table_that_covers_a_path_sets_its_gate(path, expected):
    tables = [
        {"match": "pay/", "fail_on": "high"},
        {"match": "pay/old/", "fail_on": "never"},
        {"match": "*.py", "max_comments": 3},
    ]
    assert a_report(a_finding(path=path), settings={"paths": tables}).exit_code == expected
