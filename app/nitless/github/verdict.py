"""What a review comes to, once dismissals and unchecked earlier findings are counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nitless.finding import MODEL, Skipped
from nitless.github.history import Thread
from nitless.github.reconciling import Reconciled
from nitless.review.pairing import Remark, is_models
from nitless.review.rechecking import broken_paths, lacks_tool_for
from nitless.review.report import Report
from nitless.review.wording import count


@dataclass(frozen=True)
class Verdict:
    report: Report
    # Earlier findings that this review could neither confirm nor rule out.
    undecided: Sequence[Remark] = ()

    @property
    def unchecked(self) -> list[tuple[str, str]]:
        """The title and address of each of them that has a thread."""
        threads = (remark for remark in self.undecided if isinstance(remark, Thread))
        return [(thread.marker.title, thread.comment.html_url) for thread in threads]

    @property
    def blocking(self) -> int:
        """How many findings reach `fail_on`. A failure to look must not turn red into green."""
        report = self.report
        # Not for a file that is skipped on purpose: no later review would ever clear it.
        is_partial = broken_paths(report) or not report.complete
        carried = [each for each in self.undecided if is_partial or lacks_tool_for(each, report)]
        return len(list(report.blocking())) + sum(map(self._blocks, carried))

    def _blocks(self, remark: Remark) -> bool:
        return bool(remark.severity and self.report.settings.blocks(remark.severity, remark.path))


def verdict_on(report: Report, state: Reconciled) -> Verdict:
    report = report.without(state.cleared)
    if not report.model and (left := sum(is_models(each.family) for each in state.undecided)):
        reason = f"is not set, so {count(left, 'earlier finding')} could not be checked again"
        report = replace(report, failures=(*report.failures, Skipped(MODEL, reason)))
    return Verdict(report, state.undecided)
