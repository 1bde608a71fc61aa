"""Bringing a pull request's comments into line with a report.

Every attempt starts by reading what GitHub holds, so one that follows a lost answer, a crash or
another run adds only what is missing.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from nitless.change.hunks import parse_patch
from nitless.change.paths import quoted_path
from nitless.errors import ToolError
from nitless.finding import Finding
from nitless.github import bodies
from nitless.github.anchors import Anchor, anchor_for
from nitless.github.client import RefusedError, UnconfirmedWriteError
from nitless.github.history import History, Thread, read_history, threads_among
from nitless.github.markers import Listed, SummaryMarker
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.predecessor import raised_by_action
from nitless.github.pull_api import PullApi
from nitless.github.reconciling import Reconciled, reconcile
from nitless.github.records import marker_for, recorded_score, with_score
from nitless.github.resolving import CannotResolveError
from nitless.github.scoring import score_threads
from nitless.github.verdict import Verdict, verdict_on
from nitless.outcomes.following import moment_of
from nitless.outcomes.score import Outcome, Score
from nitless.review import markdown
from nitless.review.pairing import Remark
from nitless.review.rechecking import broken_paths
from nitless.review.report import Report
from nitless.review.selection import within_cap

_ATTEMPTS = 4
_NO_FIX = dict.fromkeys(("fix", "fix_start", "fix_end"))
_REOPENED: dict[str, object] = dict.fromkeys(
    ("fixed", "fixed_at", "confirmed", "left", "withdrawn")
)


class HeadMovedError(Exception):
    """The report is of a commit that is no longer the pull request's head."""


class _ReviewRefusedError(ToolError):
    pass


@dataclass
class Publication:
    new: list[Finding] = field(default_factory=list)
    links: dict[Finding, str] = field(default_factory=dict)
    fixed: list[markdown.Fixed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Of every thread, old and new.
    scores: list[Score] = field(default_factory=list)


class Publisher:
    def __init__(self, api: PullApi, mirror: Mirror, report: Report, operator: Operator) -> None:
        self._api, self._mirror, self._report, self._operator = api, mirror, report, operator
        self._result = Publication()
        self._refusal: RefusedError | None = None
        # Known once the comments are read, even if nothing can then be written.
        self.verdict = Verdict(report)

    def publish(self) -> Publication:
        for _ in range(_ATTEMPTS - 1):
            with suppress(UnconfirmedWriteError, _ReviewRefusedError):
                return self._attempt()
        # An outage fails the run: findings put in the summary instead would never get a thread.
        return self._attempt()

    def _attempt(self) -> Publication:
        report, result = self._report, self._result
        history = read_history(self._api, self._mirror, report)
        state = reconcile(report, history)
        self.verdict = verdict_on(report, state)
        raised = self._raised_by_action(state, history)
        chosen = {} if self._refusal else self._choose_threads(state)
        # Only after the cap, so that what the Action had no room for does not trickle out.
        anchors = {finding: anchor for finding, anchor in chosen.items() if finding not in raised}
        if (pull := self._api.pull()).head.sha != report.head:
            raise HeadMovedError
        result.new = result.new or state.new
        result.links = {
            finding: thread.comment.html_url for finding, thread in state.threads.items()
        }
        opened = self._open_threads(anchors, history) if anchors else {}
        result.links |= {finding: thread.comment.html_url for finding, thread in opened.items()}
        if self._refusal and not any(finding in result.links for finding in result.new):
            self._warn(f"New findings are in the summary only. {self._refusal}")
        self._update_threads(state, history, pull, self._resolve_threads(state, history))
        result.scores += map(recorded_score, opened.values())
        self._write_summary(state, history, raised)
        return result

    def _raised_by_action(self, state: Reconciled, history: History) -> dict[Finding, str]:
        if not self._operator.succeeds_action:
            return {}
        return raised_by_action(self._api, self._mirror, self._report, state.unthreaded, history)

    def _choose_threads(self, state: Reconciled) -> dict[Finding, Anchor]:
        wanted = [finding for finding in state.new if finding.inline and finding not in state.late]
        if self._report.settings.mode == "summary":
            return {}
        patches = self._api.patches({finding.path for finding in wanted})
        hunks = {path: parse_patch(patch) for path, patch in patches.items()}
        anchors = {f: anchor for f in wanted if (anchor := anchor_for(f, hunks.get(f.path, ())))}
        open_paths = [f.path for f, thread in state.threads.items() if not thread.marker.dismissed]
        fitting, _ = within_cap(anchors, self._report.settings, open_paths)
        return {finding: anchors[finding] for finding in fitting}

    def _open_threads(
        self, anchors: Mapping[Finding, Anchor], history: History
    ) -> dict[Finding, Thread]:
        if history.leftover_review:
            self._api.delete_pending_review(history.leftover_review)
        markers = {f: marker_for(f, self._report, len(anchors)) for f in anchors}
        comments = [
            anchor.as_request()
            | {"body": bodies.thread_body(finding, anchor.suggestion, markers[finding])}
            for finding, anchor in anchors.items()
        ]
        try:
            review = self._api.post_review(
                self._report.head, bodies.review_body(len(comments)), comments
            )
        except RefusedError as error:
            if error.status != 422:
                raise
            # It does not say which comment it refused, and may have stored the review after all.
            self._refusal = error
            raise _ReviewRefusedError(f"{error}; run again.") from error
        posted = [c for c in self._api.review_comments() if c.pull_request_review_id == review]
        threads = threads_among(posted, self._api)
        opened = {thread.fingerprint: thread for thread in threads}
        return {f: opened[f.fingerprint] for f in anchors if f.fingerprint in opened}

    def _resolve_threads(self, state: Reconciled, history: History) -> list[Thread]:
        """Each only once, so one that a person opens again stays open. Returns those still owed."""
        standing = set(state.threads.values())
        due = [t for t in history.threads if t.marker.owed and t not in standing]
        due += [*state.newly_fixed, *state.newly_refuted]
        if self._report.settings.resolve_threads and due:
            try:
                self._operator.resolve_threads(self._api, [thread.comment.id for thread in due])
            except CannotResolveError as error:
                self._warn(str(error))
                return due
        return []

    def _warn(self, warning: str) -> None:
        if warning not in self._result.warnings:
            self._result.warnings.append(warning)

    def _update_threads(
        self, state: Reconciled, history: History, pull: Pull, owed: list[Thread]
    ) -> None:
        """One edit for each thread that closes, comes back, or has a new proof or outcome."""
        standing = {thread: finding for finding, thread in state.threads.items()}
        unfit = {t for t, f in standing.items() if _offers_a_broken_fix(t, f, self._report)}
        renewed = {t: f for t, f in standing.items() if t in unfit or _is_outdated(t, f)}
        changes = {
            t: _REOPENED | {"proved": bool(f.reproduction) or None} for t, f in renewed.items()
        }
        changes |= {thread: changes[thread] | _NO_FIX for thread in unfit}
        changes |= {thread: {"withdrawn": True} for thread in state.newly_refuted}
        changes |= {thread: self._fixed_facts(thread) for thread in state.newly_fixed}
        current = [
            replace(t, marker=t.marker.model_copy(update=changes.get(t))) for t in history.threads
        ]
        try:
            scores = score_threads(self._api, self._mirror, pull, self._report, current)
        except ToolError as error:
            self._warn(f"Earlier comments were not scored this time. {error}")
            scores = [recorded_score(thread) for thread in current]
        self._result.scores, self._result.fixed = scores, []
        for thread, now, score in zip(history.threads, current, scores, strict=True):
            marker, body = with_score(now.marker, score), thread.comment.body or ""
            marker = marker.model_copy(update={"owed": thread in owed or None})
            if thread in renewed:
                body = bodies.renewed_body(body, renewed[thread], marker)
            elif thread in state.newly_refuted:
                body = bodies.withdrawn_body(body, marker, self._report.head)
            elif thread in changes:
                has_left = score.outcome == Outcome.OPEN and not self._holds(thread)
                marker = marker.model_copy(update={"left": has_left or None})
                body = bodies.fixed_body(body, marker)
            if marker.fixed and not marker.left:
                fixed = markdown.Fixed(marker.title, marker.fixed, thread.comment.html_url)
                self._result.fixed.append(fixed)
            if marker != thread.marker:
                self._api.edit_review_comment(thread.comment.id, bodies.remarked(body, marker))

    def _holds(self, thread: Thread) -> bool:
        file = self._report.change.by_path.get(thread.path)
        return bool(file and thread.line in file.added_lines)

    def _fixed_facts(self, thread: Thread) -> dict[str, object]:
        head = moment_of(self._mirror.repository, self._report.head)
        return {
            "fixed": head.commit,
            "fixed_at": int(head.time.timestamp()),
            "confirmed": thread.fingerprint in self._report.confirmed or None,
        }

    def _write_summary(
        self, state: Reconciled, history: History, raised: Mapping[Finding, str]
    ) -> None:
        report, result, earlier = self.verdict.report, self._result, history.summary
        is_clean = report.complete and not report.standing and not report.suppressed_security
        if is_clean and not earlier and not result.fixed and not history.threads:
            return
        unthreaded = [finding for finding in state.unthreaded if finding not in result.links]
        undecided = [remark for remark in state.undecided if not isinstance(remark, Thread)]
        # What does not fit is cut from the end.
        listed = [_listed(f, True) for f in unthreaded if f in state.cleared]
        listed += [_listed(f) for f in unthreaded if f not in state.cleared]
        listed += map(_listed, undecided)
        listed += [_listed(remark, True) for remark in state.dormant]
        is_too_partial = not report.complete and report.settings.fail_on_incomplete
        is_misconfigured = bool(report.model and report.model.is_misconfigured)
        marker = SummaryMarker(
            head=report.head,
            listed=tuple(listed),
            paused=bool(earlier and earlier.marker.paused),
            failed=bool(self.verdict.blocking) or is_too_partial or is_misconfigured,
            partial=not report.complete or bool(broken_paths(report)),
            memory=report.memory,
        )
        ending = bodies.not_repeated(
            {f: url for f, url in raised.items() if f not in state.cleared}
        )
        text = markdown.summary(
            report,
            longest=bodies.room_for_summary(marker) - len(ending),
            links=result.links,
            fixed=result.fixed,
            unchecked=self.verdict.unchecked,
            with_fixes=report.settings.mode == "summary",
            notes=result.warnings,
        )
        body = bodies.summary_body(text + ending, marker)
        if earlier and (earlier.comment.body or "").replace("\r\n", "\n").strip() == body:
            return
        if not (earlier and self._api.edit_comment(earlier.comment.id, body)):
            self._api.post_comment(body)


def _is_outdated(thread: Thread, finding: Finding) -> bool:
    """Whether the thread of a standing finding is closed, or lacks the test that shows it."""
    marker = thread.marker
    lacks_test = finding.reproduction and not marker.proved
    return bool(marker.fixed or ((marker.withdrawn or lacks_test) and not marker.dismissed))


def _offers_a_broken_fix(thread: Thread, finding: Finding, report: Report) -> bool:
    marker = thread.marker
    return (finding.fingerprint, marker.fix) in report.broken_fixes and not marker.dismissed


def _listed(item: Finding | Remark, dismissed: bool = False) -> Listed:
    path = quoted_path(item.path)
    return Listed(item.fingerprint, item.family, path, item.line, item.severity, dismissed)
