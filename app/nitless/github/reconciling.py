"""Comparing a report with what was already said. No I/O happens here."""

from collections.abc import Sequence
from dataclasses import dataclass

from nitless.finding import Category, Finding, Reason
from nitless.github.history import History, Thread
from nitless.review.pairing import Remark, pair, pair_exactly
from nitless.review.rechecking import undecided_among
from nitless.review.report import Report
from nitless.review.selection import ranked

_LINES_IN_A_FIX = 10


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
    said |= pair_exactly([f for f in standing if f not in said], fixed)

    matched = set(said.values())
    threads = {f: thread for f in standing if isinstance(thread := said.get(f), Thread)}
    # What was withdrawn had no fault to fix, whatever becomes of its lines.
    live = [t for t in open_threads if not t.marker.withdrawn and not _is_cleared(t)]
    gone = [t for t in live if t not in matched]
    refuted = {(said.get(f), f.family) for f in report.withheld_for(Reason.REFUTED)}
    missing = [*gone, *(r for r in history.listed if r not in matched and not r.is_cleared)]
    undecided = undecided_among(report, missing)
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
