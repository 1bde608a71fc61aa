"""Keeping earlier threads true: closed, reopened, renewed and scored, with one edit each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from nitless.errors import ToolError
from nitless.finding import Finding
from nitless.github import bodies
from nitless.github.history import Thread
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.reconciling import Reconciled
from nitless.github.records import recorded_score, with_score
from nitless.github.resolving import CannotResolveError
from nitless.github.scoring import score_threads
from nitless.outcomes.following import moment_of
from nitless.outcomes.score import Outcome, Score
from nitless.review.markdown import Fixed
from nitless.review.report import Report

_NO_FIX = dict.fromkeys(("fix", "fix_start", "fix_end"))
_REOPENED: dict[str, object] = dict.fromkeys(
    ("fixed", "fixed_at", "confirmed", "left", "withdrawn")
)


@dataclass(frozen=True)
class Upkeep:
    api: PullApi
    mirror: Mirror
    report: Report
    operator: Operator
    warn: Callable[[str], None]

    def apply(
        self, threads: Sequence[Thread], state: Reconciled, pull: Pull
    ) -> tuple[list[Score], list[Fixed]]:
        """Returns each thread's score, and those that the summary may call fixed."""
        owed = self._resolve(threads, state)
        renewed, changes = self._changes(state)
        current = [replace(t, marker=t.marker.model_copy(update=changes.get(t))) for t in threads]
        scores, fixed = self._scores(current, pull), []
        for thread, now, score in zip(threads, current, scores, strict=True):
            marker, body = with_score(now.marker, score), thread.comment.body or ""
            marker = marker.model_copy(update={"owed": thread in owed or None})
            if thread in renewed:
                body = bodies.renewed_body(body, renewed[thread], marker)
            elif thread in state.newly_refuted:
                body = bodies.withdrawn_body(body, marker, self.report.head)
            elif thread in changes:
                has_left = score.outcome == Outcome.OPEN and not self._holds(thread)
                marker = marker.model_copy(update={"left": has_left or None})
                body = bodies.fixed_body(body, marker)
            if marker.fixed and not marker.left:
                fixed.append(Fixed(marker.title, marker.fixed, thread.comment.html_url))
            if marker != thread.marker:
                self.api.edit_review_comment(thread.comment.id, bodies.remarked(body, marker))
        return scores, fixed

    def _resolve(self, threads: Sequence[Thread], state: Reconciled) -> list[Thread]:
        """Each only once, so one that a person opens again stays open. Returns those still owed."""
        standing = set(state.threads.values())
        due = [t for t in threads if t.marker.owed and t not in standing]
        due += [*state.newly_fixed, *state.newly_refuted]
        if self.report.settings.resolve_threads and due:
            try:
                self.operator.resolve_threads(self.api, [thread.comment.id for thread in due])
            except CannotResolveError as error:
                self.warn(str(error))
                return due
        return []

    def _changes(
        self, state: Reconciled
    ) -> tuple[dict[Thread, Finding], dict[Thread, dict[str, object]]]:
        """The threads to write anew, and what changes in each marker."""
        standing = {thread: finding for finding, thread in state.threads.items()}
        unfit = {t for t, f in standing.items() if _offers_a_broken_fix(t, f, self.report)}
        renewed = {t: f for t, f in standing.items() if t in unfit or _is_outdated(t, f)}
        changes = {
            t: _REOPENED | {"proved": bool(f.reproduction) or None} for t, f in renewed.items()
        }
        changes |= {thread: changes[thread] | _NO_FIX for thread in unfit}
        changes |= {thread: {"withdrawn": True} for thread in state.newly_refuted}
        changes |= {thread: self._fixed_facts(thread) for thread in state.newly_fixed}
        return renewed, changes

    def _scores(self, threads: Sequence[Thread], pull: Pull) -> list[Score]:
        try:
            return score_threads(self.api, self.mirror, pull, self.report, threads)
        except ToolError as error:
            self.warn(f"Earlier comments were not scored this time. {error}")
            return [recorded_score(thread) for thread in threads]

    def _holds(self, thread: Thread) -> bool:
        file = self.report.change.by_path.get(thread.path)
        return bool(file and thread.line in file.added_lines)

    def _fixed_facts(self, thread: Thread) -> dict[str, object]:
        head = moment_of(self.mirror.repository, self.report.head)
        return {
            "fixed": head.commit,
            "fixed_at": int(head.time.timestamp()),
            "confirmed": thread.fingerprint in self.report.confirmed or None,
        }


def _is_outdated(thread: Thread, finding: Finding) -> bool:
    """Whether the thread of a standing finding is closed, or lacks the test that shows it."""
    marker = thread.marker
    lacks_test = finding.reproduction and not marker.proved
    return bool(marker.fixed or ((marker.withdrawn or lacks_test) and not marker.dismissed))


def _offers_a_broken_fix(thread: Thread, finding: Finding, report: Report) -> bool:
    marker = thread.marker
    return (finding.fingerprint, marker.fix) in report.broken_fixes and not marker.dismissed
