"""Phrases that every kind of report shares, and making any text safe to print."""

import re
from collections.abc import Sequence

from nitless.finding import Category, Check, Finding, Place, Suggestion, Usage
from nitless.review.report import Report

# Controls, line separators, bidirectional overrides, and what stands for undecodable bytes.
_UNPRINTABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_PLACES = 5
_FIX_FACTS = {
    Check.RUNS: "the file imports",
    Check.PROOF: "the test passes",
    Check.NEARBY_TESTS: "the repository's nearby tests are no worse",
    Check.NO_NEARBY_TESTS: "no nearby test was found",
}
SHADOW = "Shadow mode: nothing was posted, and no finding fails the check."


def printable(text: str) -> str:
    """On one line, with nothing that a terminal or the Actions runner would obey."""
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return escaped.replace("##[", "## [")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def location(place: Place) -> str:
    return f"{place.path}:{place.line}"


def elsewhere(finding: Finding) -> tuple[Sequence[Place], str]:
    """The related places to name, and how to end the list."""
    rest = len(finding.related) - _MOST_PLACES
    return finding.related[:_MOST_PLACES], f" and {rest} more." if rest > 0 else "."


def lead_in(finding: Finding) -> str:
    """To its related places. A security finding's are mostly the steps that data takes."""
    return "See" if finding.category == Category.SECURITY else "Affects"


def full_explanation(finding: Finding) -> str:
    if not finding.related:
        return finding.explanation
    places, ending = elsewhere(finding)
    return f"{finding.explanation} {lead_in(finding)} {', '.join(map(location, places))}{ending}"


def verdict(report: Report) -> str:
    """Such as "No findings in 6 files at 4f2a9c1"."""
    found = count(len(report.standing), "finding") if report.standing else "No findings"
    where = uncommitted(report) or f"at {report.head[:7]}"
    partial = "" if report.complete else ", but the review is incomplete"
    files = len({*report.checked, *report.read_by_model, *(f.path for f in report.standing)})
    return f"{found} in {count(files, 'file')} {where}{partial}"


def uncommitted(report: Report) -> str | None:
    revisions = report.change.revisions
    if revisions.is_staged:
        return "as staged"
    return "in the working tree" if revisions.working_tree else None


def unchecked_count(report: Report) -> int:
    """How many changed files no analyzer read. A model lists its own."""
    return 0 if report.model else len(report.change.by_path) - len(report.checked)


def but_for_secrets(report: Report) -> str:
    """To follow what is said of those files."""
    return ", but for secrets" if len(report.searched) == unchecked_count(report) else ""


def imported_from(report: Report) -> str:
    return ", ".join(name.partition("/")[2] for name in report.imported)


def what_ran(report: Report) -> str:
    if not (part := report.sandbox):
        return "No code was run."
    things = [f"a model's test for {count(part.tests, 'finding')}"] if part.tests else []
    if part.fixes:
        things.append(f"{part.fixes:,} candidate {'fix' if part.fixes == 1 else 'fixes'}")
    if part.test_files:
        things.append(f"{part.test_files:,} of the repository's test files")
    return f"Ran in a sandbox, with Python {part.python}: {'; '.join(things)}."


def how_checked(fix: Suggestion) -> str:
    static = "The fix parses and adds no analyzer findings"
    facts = [fact for check, fact in _FIX_FACTS.items() if check in fix.checks]
    if Check.PROOF in fix.checks:
        facts.remove(_FIX_FACTS[Check.RUNS])
    if facts in ([], [_FIX_FACTS[Check.NO_NEARBY_TESTS]]):
        return f"{static}; {'it could not be' if facts else 'it was not'} run."
    return f"{static}. With it, {'; '.join(facts)}."


def spending(usage: Usage) -> str:
    cached = f", {count(usage.cached_calls, 'call')} from the cache" if usage.cached_calls else ""
    dropped = count(usage.dropped_findings, "finding")
    refuted = f"; dropped {dropped} that the code contradicts" if usage.dropped_findings else ""
    return f"{count(usage.tokens, 'token')}{cached}{refuted}"
