"""What each delivery means: jobs to queue, or a change to what is installed."""

import json
import time
from collections.abc import Callable, Sequence

from sqlalchemy import Update, select, update
from sqlalchemy.orm import Session

from nitless.github.commands import parse_command
from nitless.store.app_tables import Check, Delivery, Installation, JobKind, Repository
from nitless.store.database import insert_new
from nitless_webhook.heads import Heads
from nitless_webhook.jobs import enqueue
from nitless_webhook.projects import enrol
from nitless_webhook.receiver.payloads import Incoming, Named, Payload


def record(session: Session, batch: Sequence[Incoming]) -> list[int | None]:
    """For each, how many jobs it queued; None if the delivery was stored before."""
    now = time.time()
    rows = (
        {"guid": i.guid, "event": i.event, "action": i.action, "received_at": now}
        | i.envelope.about
        for i in batch
    )
    new = insert_new(session, Delivery, *rows)
    # While the session holds these rows, it need not read them for each delivery.
    session.info["held"] = _rows_about(session, [each.payload for each in batch if each.payload])
    jobs: list[int | None] = []
    for incoming in batch:
        jobs.append(_act_on(session, incoming) if incoming.guid in new else None)
        new.discard(incoming.guid)
    return jobs


def _rows_about(session: Session, payloads: Sequence[Payload]) -> Sequence[object]:
    query = select(Installation, Repository).where(
        Installation.id == Repository.installation_id,
        Installation.id.in_({each.installation.id for each in payloads if each.installation}),
        Repository.id.in_({each.repository.id for each in payloads if each.repository}),
    )
    return session.execute(query).all()


def _act_on(session: Session, incoming: Incoming) -> int:
    if not (payload := incoming.payload) or not payload.installation:
        return 0
    # An insert would wait for any worker that is claiming one of its jobs.
    if not (installation := session.get(Installation, payload.installation.id)):
        insert_new(session, Installation, {"id": payload.installation.id})
        installation = session.get_one(Installation, payload.installation.id)
    intake = _Intake(session, incoming, payload, installation)
    if not installation.is_deleted:
        HANDLED[incoming.event, incoming.action](intake)
    if intake.named:
        enrol(session, installation.id, intake.named)
    return intake.queued


class _Intake:
    def __init__(
        self, session: Session, incoming: Incoming, payload: Payload, installation: Installation
    ) -> None:
        self._session, self._incoming, self._payload = session, incoming, payload
        self._installation = installation
        self.queued = 0
        # The repositories that are new, renamed or back, by id.
        self.named: dict[int, str] = {}

    def review(self, kind: JobKind = JobKind.REVIEW) -> None:
        if pull := self._payload.pull_request:
            heads = Heads(
                named=[pull.head.sha] if pull.head else [],
                replaced=[self._payload.before] if self._payload.before else [],
            )
            self._queue(kind, pull.number, heads.model_dump_json())

    def reopen(self) -> None:
        """Even if the head has its review: closing marked the comments as abandoned."""
        self.review(JobKind.RERUN)

    def score(self) -> None:
        if pull := self._payload.pull_request:
            self._queue(JobKind.SCORE, pull.number)

    def edit(self) -> None:
        """Another base makes another change of the same head. Another title may end a skip."""
        changes = self._payload.changes or {}
        if (pull := self._payload.pull_request) and "base" in changes:
            self._queue(JobKind.RERUN, pull.number)
        elif "title" in changes:
            self.review()

    def pass_merge_group(self) -> None:
        if group := self._payload.merge_group:
            self._queue(JobKind.MERGE_GROUP, 0, Heads(named=[group.head_sha]).model_dump_json())

    def comment(self) -> None:
        comment, issue = self._payload.comment, self._payload.issue
        subject = issue if issue and issue.pull_request else self._payload.pull_request
        if subject and comment and not comment.is_from_bot and parse_command(comment.body or ""):
            payload = {"event": self._incoming.event, "comment": comment.model_dump(mode="json")}
            self._queue(JobKind.COMMENT, subject.number, json.dumps(payload))

    def rerun(self) -> None:
        check, repository = (
            self._payload.check_run or self._payload.check_suite,
            self._payload.repository,
        )
        if not check or not repository:
            return
        known = select(Check.number).filter_by(
            installation_id=self._installation.id, repository_id=repository.id, head=check.head_sha
        )
        for number in {*self._session.scalars(known), *check.numbers}:
            self._queue(JobKind.RERUN, number)

    def add_repositories(self) -> None:
        payload = self._payload
        for each in (
            *(payload.repositories or ()),
            *payload.repositories_added,
            payload.repository,
        ):
            if each:
                self._keep(each)

    def remove_repositories(self) -> None:
        payload = self._payload
        gone = [each.id for each in (*payload.repositories_removed, payload.repository) if each]
        self._session.execute(
            self._repositories().where(Repository.id.in_(gone)).values(is_removed=True)
        )

    def transfer(self) -> None:
        """Only the new owner's installation is told."""
        if repository := self._payload.repository:
            self._keep(repository)
            former = update(Repository).where(
                Repository.id == repository.id, Repository.installation_id != self._installation.id
            )
            self._session.execute(former.values(is_removed=True))

    def uninstall(self) -> None:
        self._installation.is_deleted = True
        self._session.execute(self._repositories().values(is_removed=True))

    def set_suspended(self) -> None:
        self._installation.is_suspended = self._incoming.action == "suspend"

    def _repositories(self) -> Update:
        return update(Repository).filter_by(installation_id=self._installation.id)

    def _keep(self, repository: Named) -> None:
        """A late delivery can revive a removed one, until GitHub refuses its next token."""
        facts = {"full_name": repository.full_name, "is_removed": False}
        key = {"installation_id": self._installation.id, "id": repository.id}
        # Most deliveries change nothing, and locks that they took could deadlock two receivers.
        known = self._session.get(Repository, key)
        if known and known.full_name == repository.full_name and not known.is_removed:
            return
        self.named[repository.id] = repository.full_name
        changed = update(Repository).filter_by(**key).values(facts).returning(Repository.id)
        # In this order, as the sweep may be deleting the row.
        if not self._session.scalar(changed):
            insert_new(self._session, Repository, key | facts)

    def _queue(self, kind: JobKind, number: int, payload: str = "{}") -> None:
        if not (repository := self._payload.repository):
            return
        self._keep(repository)
        enqueue(
            self._session,
            delivery=self._incoming.guid,
            installation_id=self._installation.id,
            repository_id=repository.id,
            number=number,
            kind=kind,
            payload=payload,
        )
        self.queued += 1


HANDLED: dict[tuple[str, str], Callable[[_Intake], None]] = {
    ("pull_request", "opened"): _Intake.review,
    ("pull_request", "synchronize"): _Intake.review,
    ("pull_request", "reopened"): _Intake.reopen,
    ("pull_request", "ready_for_review"): _Intake.review,
    ("pull_request", "closed"): _Intake.score,
    ("pull_request", "edited"): _Intake.edit,
    ("pull_request", "labeled"): _Intake.review,
    ("pull_request", "unlabeled"): _Intake.review,
    ("merge_group", "checks_requested"): _Intake.pass_merge_group,
    ("issue_comment", "created"): _Intake.comment,
    ("pull_request_review_comment", "created"): _Intake.comment,
    ("check_run", "rerequested"): _Intake.rerun,
    ("check_suite", "rerequested"): _Intake.rerun,
    ("installation", "created"): _Intake.add_repositories,
    ("installation", "deleted"): _Intake.uninstall,
    ("installation", "suspend"): _Intake.set_suspended,
    ("installation", "unsuspend"): _Intake.set_suspended,
    ("installation_repositories", "added"): _Intake.add_repositories,
    ("installation_repositories", "removed"): _Intake.remove_repositories,
    ("repository", "renamed"): _Intake.add_repositories,
    ("repository", "transferred"): _Intake.transfer,
    ("repository", "deleted"): _Intake.remove_repositories,
}
