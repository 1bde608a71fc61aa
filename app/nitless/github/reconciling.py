"""Comparing a report with what was already said. No I/O happens here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from nitless.change.source import statement_in
from nitless.finding import MODEL, PROOFS, Category, Finding, Reason, Suggestion
from nitless.github.history import History, Remark, Thread
from nitless.graders.catalog import PARSE_ERRORS, SYNTAX_ERROR, full_catalog, imported_tool
from nitless.graders.enabling import catalog_for
from nitless.outcomes.judging import Check
from nitless.review.report import Report
from nitless.review.selection import ranked

_LINES_IN_A_FIX = 10
_NEARBY = (-1, 1, -2, 2, -3, 3)
_Said = TypeVar("_Said", bound=Remark)


@dataclass(frozen=True)
class Reconciled:
    # Standing findings that we have not mentioned, most important first.
    new: list[Finding]
    # Standing findings that have a thread. It may wrongly say "fixed" or "withdrawn".
    threads: dict[Finding, Thread]
    newly_fixed: list[Thread]
    # Open threads whose finding a test has now refuted.
    newly_refuted: list[Thread]
    # Open threads and listed findings that this review could neither confirm nor rule out.
    undecided: list[Remark]
    # Findings that a collaborator dismissed.
    cleared: list[Finding]
    # Those that only the summary can remember, and dismissed ones of its own that are not in sight.
    unthreaded: list[Finding]
    dormant: list[Remark]
    # New findings that stay in the summary, so that answering a review does not bring another.
    late: list[Finding]


def reconcile(report: Report, history: History) -> Reconciled:
    standing = ranked(report.standing)
    findings = list(dict.fromkeys([*standing, *(held.finding for held in report.withheld)]))
    open_threads = [thread for thread in history.threads if not thread.marker.fixed]
    said = pair(report, findings, [*open_threads, *history.listed])
    said = {finding: remark for finding, remark in said.items() if _covers(remark, finding)}
    # A thread that says "fixed" comes back only for the very same fault.
    fixed = [thread for thread in history.threads if thread.marker.fixed]
    said |= _match([f for f in standing if f not in said], fixed, [_SAME_IN_FILE])

    matched = set(said.values())
    threads = {f: thread for f in standing if isinstance(thread := said.get(f), Thread)}
    # What was withdrawn had no fault to fix, whatever becomes of its lines.
    live = [t for t in open_threads if not t.marker.withdrawn and not _is_cleared(t)]
    gone = [t for t in live if t not in matched]
    refuted = {(said.get(f), f.family) for f in report.withheld_for(Reason.REFUTED)}
    missing = [*gone, *(r for r in history.listed if r not in matched and not r.is_cleared)]
    undecided = _undecided(report, missing)
    new = [f for f in standing if f not in said and f.place not in history.stale]
    shown = (*standing, *report.suppressed_security)
    return Reconciled(
        new=new,
        threads=threads,
        newly_fixed=[t for t in gone if t not in undecided and not t.marker.dismissed],
        newly_refuted=[t for t in live if (t, t.family) in refuted and not t.marker.dismissed],
        undecided=undecided,
        cleared=[finding for finding in shown if _is_cleared(said.get(finding))],
        unthreaded=[finding for finding in shown if not isinstance(said.get(finding), Thread)],
        dormant=[r for r in history.listed if r.is_cleared and r not in matched],
        late=_late(new, [remark for remark in missing if remark not in undecided], history),
    )


def _late(new: Sequence[Finding], mended: Sequence[Remark], history: History) -> list[Finding]:
    """Those on unchanged lines, if the push did little but mend what a whole review had found."""
    if not history.summary or history.summary.marker.partial or not history.since:
        return []
    paths, added = (
        {remark.path for remark in mended},
        {f.name: f.added_lines for f in history.since},
    )
    if added.keys() - paths or sum(map(len, added.values())) > _LINES_IN_A_FIX * len(mended):
        return []
    return [
        f for f in new if set(range(f.start_line, f.line + 1)).isdisjoint(added.get(f.path, ()))
    ]


def recheck(report: Report, remarks: Sequence[Remark]) -> dict[Remark, Check]:
    """What the report says of each earlier finding. Only a grader's silence means anything."""
    reasons = {held.finding: held.reason for held in report.withheld}
    said = pair(report, [*report.findings, *reasons], remarks)
    # The Action and the App may both have said it.
    seen = {
        (remark.fingerprint, remark.path): reasons.get(finding) == Reason.SUPPRESSED
        for finding, remark in said.items()
    }
    # An edited fault has a new fingerprint, and a later thread may have claimed it.
    in_place = {
        (finding.family, finding.path, line): reasons.get(finding) == Reason.SUPPRESSED
        for finding in (*reasons, *report.findings)
        if not finding.related
        for line in _statement_lines(finding, report)
    }
    undecided, catalog = set(_undecided(report, remarks)), catalog_for(report.settings)

    def check(remark: Remark) -> Check:
        nearby = in_place.get((remark.family, remark.path, remark.line or 0))
        if (is_suppressed := seen.get((remark.fingerprint, remark.path), nearby)) is not None:
            return Check.SUPPRESSED if is_suppressed else Check.FIRES
        is_sought = catalog.find(remark.family) and not is_models(remark.family)
        return Check.SILENT if is_sought and remark not in undecided else Check.UNKNOWN

    return {remark: check(remark) for remark in remarks}


def _statement_lines(finding: Finding, report: Report) -> range:
    file = report.change.by_path.get(finding.path)
    if not file or not 1 <= finding.line <= len(file.new.lines):
        return range(0)
    return statement_in(finding.path, file.new, finding.line).lines


def _is_cleared(remark: Remark | None) -> bool:
    if isinstance(remark, Thread):
        return remark.marker.dismissed == "collaborator"
    return bool(remark and remark.is_cleared)


def _covers(remark: Remark, finding: Finding) -> bool:
    """A dismissal of dangerous code is no licence for whatever is later written on its line."""
    is_dismissed = remark.marker.dismissed if isinstance(remark, Thread) else remark.is_cleared
    is_rewritten = (
        finding.category == Category.SECURITY and finding.fingerprint != remark.fingerprint
    )
    return not (is_dismissed and is_rewritten)


def _undecided(report: Report, missing: Sequence[Remark]) -> list[Remark]:
    change, broken = report.change, broken_paths(report)
    unread = broken | {each.what for each in (*change.skipped, *change.failures)}
    unread_by_model = unread | (change.by_path.keys() - report.read_by_model)
    unread |= {each.what for each in report.skipped}
    failed = {failure.what for failure in report.failures}

    def may_be_missed(remark: Remark) -> bool:
        if is_models(remark.family):
            return remark.path in unread_by_model
        if remark.path in unread and not remark.family.endswith(SYNTAX_ERROR):
            return True
        if lacks_tool_for(remark, report):
            return True
        if not remark.grader:
            return bool(failed - {MODEL, PROOFS})
        return remark.grader in failed or bool(remark.elsewhere and broken)

    return list(filter(may_be_missed, missing))


def lacks_tool_for(remark: Remark, report: Report) -> bool:
    """Whether the tool that found it is not installed now, or gave no whole SARIF file."""
    absent = {each.what for each in report.failures}
    if tool := imported_tool(remark.family):
        return tool not in report.imported or tool in absent
    family = full_catalog().find(remark.family)
    tools = {rule.partition("/")[0] for rule in family.seen_by} if family else set()
    return any(each.what in tools for each in report.skipped) and not is_models(remark.family)


def is_models(family: str) -> bool:
    return family.startswith(f"{MODEL}-")


def broken_paths(report: Report) -> set[str]:
    """The files that do not parse."""
    findings = (*report.findings, *(held.finding for held in report.withheld))
    return {finding.path for finding in findings if finding.rule in PARSE_ERRORS}


def _lines(finding: Finding) -> Iterator[tuple[str, int]]:
    """Where a comment on the finding may have been anchored."""
    spans: tuple[Finding | Suggestion, ...] = (finding, finding.suggestion or finding)
    for span in spans:
        yield from ((finding.path, line) for line in range(span.start_line, span.line + 1))
    yield from ((place.path, place.line) for place in finding.related)


# A remark's key, and the keys under which a finding would be the same thing.
_Likeness = tuple[Callable[[Remark], Hashable], Callable[[Finding], Iterable[Hashable]]]
_SAME_IN_FILE: _Likeness = (lambda r: (r.fingerprint, r.path), lambda f: [(f.fingerprint, f.path)])


def _likenesses(report: Report) -> list[_Likeness]:
    paths = report.change.head_entries
    return [
        (
            lambda r: (r.fingerprint, r.path, r.line),
            lambda f: ((f.fingerprint, *at) for at in _lines(f)),
        ),
        (lambda r: (r.family, r.path, r.line), lambda f: ((f.family, *at) for at in _lines(f))),
        _SAME_IN_FILE,
        # Only a file that is gone can have turned into another.
        (lambda r: None if r.path in paths else r.fingerprint, lambda f: [f.fingerprint]),
        (lambda r: (is_models(r.family), r.path, r.line), _in_other_words),
    ]


def _in_other_words(finding: Finding) -> Iterator[Hashable]:
    """A model may point at a neighbouring line next time, or a grader see what it saw."""
    if finding.category == Category.LINT:
        return
    for path, line in _lines(finding):
        yield True, path, line
        if finding.source == MODEL:
            yield from ((True, path, line + step) for step in _NEARBY)


def pair(
    report: Report, findings: Sequence[Finding], remarks: Sequence[_Said]
) -> dict[Finding, _Said]:
    """Each finding with the remark that is about the same thing, if there is one."""
    return _match(findings, remarks, _likenesses(report))


def _match(
    findings: Sequence[Finding], remarks: Sequence[_Said], likenesses: Sequence[_Likeness]
) -> dict[Finding, _Said]:
    """One to one, the surest likeness first."""
    said: dict[Finding, _Said] = {}
    for remark_key, finding_keys in likenesses:
        taken = set(said.values())
        waiting = defaultdict(list)
        for remark in reversed(remarks):
            if remark not in taken:
                waiting[remark_key(remark)].append(remark)
        for finding in findings:
            found = next(filter(None, map(waiting.get, finding_keys(finding))), None)
            if found and finding not in said:
                said[finding] = found.pop()
    return said
