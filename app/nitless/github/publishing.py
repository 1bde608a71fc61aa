"""Bringing a pull request's comments into line with a report.

Every attempt starts by reading what GitHub holds, so one that follows a lost answer, a crash or
another run adds only what is missing.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from nitless.change.hunks import parse_patch
from nitless.errors import ToolError
from nitless.finding import Finding
from nitless.github import bodies
from nitless.github.anchors import Anchor, anchor_for
from nitless.github.client import RefusedError, UnconfirmedWriteError
from nitless.github.history import History, Thread, read_history, threads_among
from nitless.github.mirror import Mirror
from nitless.github.operator import Operator
from nitless.github.predecessor import raised_by_action
from nitless.github.pull_api import PullApi
from nitless.github.reconciling import Reconciled, reconcile
from nitless.github.records import marker_for, recorded_score
from nitless.github.summary_marker import summary_marker
from nitless.github.upkeep import Upkeep
from nitless.github.verdict import Verdict, verdict_on
from nitless.outcomes.score import Score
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
        upkeep = Upkeep(self._api, self._mirror, report, self._operator, self._warn)
        result.scores, result.fixed = upkeep.apply(history.threads, state, pull)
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

    def _warn(self, warning: str) -> None:
        if warning not in self._result.warnings:
            self._result.warnings.append(warning)

    def _write_summary(
        self, state: Reconciled, history: History, raised: Mapping[Finding, str]
    ) -> None:
        report, result, earlier = self.verdict.report, self._result, history.summary
        is_clean = report.complete and not report.standing and not report.suppressed_security
        if is_clean and not earlier and not result.fixed and not history.threads:
            return
        marker = summary_marker(self.verdict, state, result.links, earlier)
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
