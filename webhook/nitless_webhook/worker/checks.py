"""A check run for each head, which always reaches a conclusion.

A head is recorded before its run is created, and runs are found by asking GitHub, so that whoever
comes after a crash can conclude them.
"""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import select, update

from nitless.github.client import Client, RefusedError, UnconfirmedWriteError
from nitless.github.handler import MERGE_GROUP_NOTE
from nitless.github.host import PullRef
from nitless.github.models import Pull, parse
from nitless.github.reviewing import NotReviewed, PullReview
from nitless.review import markdown, wording
from nitless.review.escaping import prose
from nitless.store.app_tables import Check, Job
from nitless_webhook.database import Database
from nitless_webhook.jobs import pull_key

_NAME = "Nitless"
# GitHub allows 65,535 bytes, and a character takes up to four.
_LONGEST_SUMMARY = 16_000
# As it may be after a force-push.
_COMMIT_IS_GONE = (404, 422)


class Outcome(NamedTuple):
    conclusion: str
    title: str
    summary: str


_SUPERSEDED = Outcome("cancelled", "Not reviewed", "A newer commit took its place.")


class _Run(BaseModel):
    id: int
    status: str = ""
    external_id: str | None = None


class _Runs(BaseModel):
    check_runs: list[_Run]


def outcome_of(result: PullReview | NotReviewed) -> Outcome:
    if isinstance(result, NotReviewed):
        return Outcome(
            "failure" if result.is_blocked else "skipped", "Not reviewed", prose(result.reason)
        )
    report, publication = result.report, result.publication
    summary = markdown.summary(
        report,
        longest=_LONGEST_SUMMARY,
        links=publication.links if publication else None,
        fixed=publication.fixed if publication else (),
        unchecked=result.verdict.unchecked,
        notes=publication.warnings if publication else [wording.SHADOW],
    )
    is_misconfigured = report.model and report.model.is_misconfigured
    if result.shadowed is not None and not is_misconfigured:
        conclusion = "neutral"
    elif result.verdict.blocking or is_misconfigured:
        conclusion = "failure"
    elif not report.complete:
        conclusion = "failure" if report.settings.fail_on_incomplete else "neutral"
    else:
        conclusion = "success"
    return Outcome(conclusion, wording.verdict(report), summary)


def could_not_run(reason: str) -> Outcome:
    return Outcome("failure", "The review could not run", prose(reason[:2000]))


class Checks:
    """Those of one job's pull request."""

    def __init__(
        self, database: Database, client: Client, job: Job, ref: PullRef, app_id: str
    ) -> None:
        self._transaction, self._client, self._app_id = database.transaction, client, app_id
        self._reading = database.reading
        self._repo = f"/repos/{ref.owner}/{ref.repo}"
        self._number = str(job.number)
        self._key = pull_key(job)
        self._runs: dict[str, list[int]] = {}
        # The head that was last started.
        self.head: str | None = None

    def has_seen(self, head: str) -> bool:
        with self._reading() as session:
            return session.get(Check, self._key | {"head": head}) is not None

    def is_settled(self, head: Callable[[], str]) -> bool:
        """Whether the head, and no other since, was reviewed, and no run is left open."""
        with self._reading() as session:
            query = select(Check).filter_by(**self._key).order_by(Check.started_at.desc())
            checks = session.scalars(query).all()
        return (
            bool(checks)
            and checks[0].was_reviewed
            and all(check.conclusion for check in checks)
            and checks[0].head == head()
        )

    def start(self, pull: Pull) -> None:
        self.head = head = pull.head.sha
        with self._transaction() as session:
            earlier = session.get(Check, self._key | {"head": head})
            is_resumed = earlier is not None and earlier.conclusion is None
            row = Check(
                **self._key, head=head, conclusion=None, was_reviewed=False, started_at=time.time()
            )
            session.merge(row)
        # The last attempt may have concluded its run, and been stopped before it could note that.
        if is_resumed and (runs := self._listed(head)) and not _open(runs):
            self._runs[head] = [max(run.id for run in runs)]
            return None
        with suppress(UnconfirmedWriteError):
            return self._create(head)
        return self._create(head)

    def conclude(self, outcome: Outcome, was_reviewed: bool = False) -> None:
        """The started head's run, or with none, every run that is open."""
        with self._reading() as session:
            heads = session.scalars(
                select(Check.head).filter_by(**self._key, conclusion=None)
            ).all()
        for head in sorted(heads, key=lambda each: each != self.head):
            own = outcome if self.head in (head, None) else _SUPERSEDED
            output = {"title": own.title, "summary": own.summary}
            request = {"status": "completed", "conclusion": own.conclusion, "output": output}
            listed = [] if self._runs.get(head) else self._listed(head)
            for run in self._runs.get(head) or _open(listed):
                self._client.write("PATCH", f"{self._repo}/check-runs/{run}", request)
            if not (self._runs.get(head) or listed or own is _SUPERSEDED):
                self._post_concluded(head, request)
            facts = {
                "conclusion": own.conclusion,
                "was_reviewed": was_reviewed and head == self.head,
            }
            with self._transaction() as session:
                session.execute(update(Check).filter_by(**self._key, head=head).values(facts))

    def pass_merge_group(self, head: str) -> None:
        if not self._listed(head):
            output = {"title": "Nothing to review", "summary": MERGE_GROUP_NOTE}
            self._post_concluded(
                head, {"status": "completed", "conclusion": "success", "output": output}
            )

    def _post_concluded(self, head: str, request: Mapping[str, object]) -> None:
        try:
            self._post(head, request)
        except RefusedError as error:
            if error.status not in _COMMIT_IS_GONE:
                raise

    def _post(self, head: str, request: Mapping[str, object]) -> int:
        run = {"name": _NAME, "head_sha": head, "external_id": self._number, **request}
        return parse(_Run, self._client.write("POST", f"{self._repo}/check-runs", run)).id

    def _create(self, head: str) -> None:
        runs = _open(self._listed(head))
        self._runs[head] = runs or [self._post(head, {"status": "in_progress"})]

    def _listed(self, head: str) -> list[_Run]:
        ours = {"app_id": self._app_id} if self._app_id.isdecimal() else {}
        path = f"{self._repo}/commits/{head}/check-runs"
        try:
            answer = self._client.get(path, check_name=_NAME, filter="all", per_page=100, **ours)
        except RefusedError as error:
            if error.status not in _COMMIT_IS_GONE:
                raise
            return []
        runs = parse(_Runs, answer).check_runs
        return [run for run in runs if run.external_id == self._number]


def _open(runs: list[_Run]) -> list[int]:
    return [run.id for run in runs if run.status != "completed"]
