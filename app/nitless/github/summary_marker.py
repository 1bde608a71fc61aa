"""What the summary must remember for the next review. No I/O happens here."""

from collections.abc import Collection

from nitless.change.paths import quoted_path
from nitless.finding import Finding
from nitless.github.history import Summary, Thread
from nitless.github.markers import Listed, SummaryMarker
from nitless.github.reconciling import Reconciled
from nitless.github.verdict import Verdict
from nitless.review.pairing import Remark
from nitless.review.rechecking import broken_paths


def summary_marker(
    verdict: Verdict, state: Reconciled, threaded: Collection[Finding], earlier: Summary | None
) -> SummaryMarker:
    report = verdict.report
    unthreaded = [finding for finding in state.unthreaded if finding not in threaded]
    undecided = [remark for remark in state.undecided if not isinstance(remark, Thread)]
    # What does not fit is cut from the end.
    listed = [_listed(f, True) for f in unthreaded if f in state.cleared]
    listed += [_listed(f) for f in unthreaded if f not in state.cleared]
    listed += map(_listed, undecided)
    listed += [_listed(remark, True) for remark in state.dormant]
    is_too_partial = not report.complete and report.settings.fail_on_incomplete
    is_misconfigured = bool(report.model and report.model.is_misconfigured)
    return SummaryMarker(
        head=report.head,
        listed=tuple(listed),
        paused=bool(earlier and earlier.marker.paused),
        failed=bool(verdict.blocking) or is_too_partial or is_misconfigured,
        partial=not report.complete or bool(broken_paths(report)),
        memory=report.memory,
    )


def _listed(item: Finding | Remark, dismissed: bool = False) -> Listed:
    path = quoted_path(item.path)
    return Listed(item.fingerprint, item.family, path, item.line, item.severity, dismissed)
