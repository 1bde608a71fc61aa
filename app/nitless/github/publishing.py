"""Bringing a pull request's comments into line with a report.

Every attempt starts by reading what GitHub holds, so one that follows a lost answer, a crash or
another run adds only what is missing.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from nitless.agents.recall import quoted_path
from nitless.change.hunks import parse_patch
from nitless.errors import ToolError
from nitless.finding import Finding
from nitless.github import bodies
from nitless.github.anchors import Anchor, anchor_for
from nitless.github.client import RefusedError, UnconfirmedWriteError
from nitless.github.history import History, Remark, Thread, read_history
from nitless.github.markers import Listed, SummaryMarker, ThreadMarker
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.github.reconciling import Reconciled, reconcile
from nitless.github.verdict import Verdict, verdict_on
from nitless.review import markdown
from nitless.review.report import Report
from nitless.review.selection import within_cap

_ATTEMPTS = 4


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


class Publisher:
    def __init__(self, api: PullApi, mirror: Mirror, report: Report) -> None:
        self._api, self._mirror, self._report = api, mirror, report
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
        history = read_history(
            self._api, self._mirror, report.head, [f.place for f in report.standing]
        )
        state = reconcile(report, history)
        self.verdict = verdict_on(report, state)
        anchors = {} if self._refusal else self._choose_threads(state)
        if self._api.pull().head.sha != report.head:
            raise HeadMovedError
        result.new = result.new or state.new
        result.links = {
            finding: thread.comment.html_url for finding, thread in state.threads.items()
        }
        if anchors:
            result.links |= self._open_threads(anchors, history)
        if self._refusal and not any(finding in result.links for finding in result.new):
            result.warnings = [f"New findings are in the summary only. {self._refusal}"]
        self._update_threads(state)
        result.fixed = [
            markdown.Fixed(
                thread.marker.title, thread.marker.fixed or report.head, thread.comment.html_url
            )
            for thread in sorted(state.fixed_before + state.newly_fixed, key=lambda t: t.comment.id)
        ]
        self._write_summary(state, history)
        return result

    def _choose_threads(self, state: Reconciled) -> dict[Finding, Anchor]:
        wanted = [finding for finding in state.new if finding.inline]
        patches = self._api.patches({finding.path for finding in wanted})
        hunks = {path: parse_patch(patch) for path, patch in patches.items()}
        anchors = {f: anchor for f in wanted if (anchor := anchor_for(f, hunks.get(f.path, ())))}
        open_paths = [f.path for f, thread in state.threads.items() if not thread.marker.dismissed]
        fitting, _ = within_cap(anchors, self._report.settings, open_paths)
        return {finding: anchors[finding] for finding in fitting}

    def _open_threads(
        self, anchors: Mapping[Finding, Anchor], history: History
    ) -> dict[Finding, str]:
        if history.leftover_review:
            self._api.delete_pending_review(history.leftover_review)
        comments = [
            anchor.as_request() | {"body": bodies.thread_body(finding, anchor.suggestion)}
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
        urls = {
            marker.fingerprint: comment.html_url
            for comment in self._api.review_comments(review)
            if (marker := ThreadMarker.read(comment.body))
        }
        return {f: urls[f.fingerprint] for f in anchors if f.fingerprint in urls}

    def _update_threads(self, state: Reconciled) -> None:
        edits = {
            thread: bodies.fixed_body(thread.comment.body or "", thread.marker, self._report.head)
            for thread in state.newly_fixed
        }
        edits |= {
            t: bodies.thread_body(f, None) for f, t in state.threads.items() if t.marker.fixed
        }
        for thread, body in edits.items():
            self._api.edit_review_comment(thread.comment.id, body)

    def _write_summary(self, state: Reconciled, history: History) -> None:
        report, result, earlier = self.verdict.report, self._result, history.summary
        is_clean = report.complete and not report.standing and not report.suppressed_security
        if is_clean and not earlier and not result.fixed and not history.threads:
            return
        unthreaded = [finding for finding in report.standing if finding not in result.links]
        undecided = [remark for remark in state.undecided if not isinstance(remark, Thread)]
        marker = SummaryMarker(
            head=report.head,
            listed=(*map(_listed, unthreaded), *map(_listed, undecided)),
            paused=bool(earlier and earlier.marker.paused),
            memory=report.memory,
        )
        text = markdown.summary(
            report,
            longest=bodies.room_for_summary(marker),
            links=result.links,
            fixed=result.fixed,
            unchecked=self.verdict.unchecked,
        )
        body = bodies.summary_body(text, marker)
        if earlier and (earlier.comment.body or "").replace("\r\n", "\n").strip() == body:
            return
        if not (earlier and self._api.edit_comment(earlier.comment.id, body)):
            self._api.post_comment(body)


def _listed(item: Finding | Remark) -> Listed:
    path = quoted_path(item.path)
    return Listed(item.fingerprint, item.family, path, item.line or 1, item.severity)
