"""Deliveries and jobs: what an operator needs to learn why a pull request got no review."""

import re
from collections import defaultdict
from collections.abc import Sequence

from fastapi import HTTPException
from sqlalchemy import ColumnElement, func, or_, select
from sqlalchemy.orm import Session, defer

from nitless.store.app_tables import Delivery, Job, JobKind, JobState, MissingDelivery
from nitless.store.score_tables import Project, ProjectKind
from nitless_webhook.access.caller import Caller, require_admin
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.jobs import Queue
from nitless_webhook.receiver.intake import HANDLED
from nitless_webhook.records.listing import matching, moment, page, page_of_rows
from nitless_webhook.records.scope import visible
from nitless_webhook.records.views import DeliveryView, JobStatus, JobView, QueueView
from nitless_webhook.site import Site

_REVIEWING = (JobKind.REVIEW, JobKind.RERUN)
# One that was left to another job never ran, and so has no seconds.
_HAS_SKIPPED = Job.kind.in_(_REVIEWING) & Job.has_reviewed.is_(False) & Job.seconds.is_not(None)
_LATEST_JOBS = 50
_NO_COMMAND = "It is no `/nitless` command on a pull request, or a bot wrote it."
_NOTED = "The change to what is installed was noted."
_WHY_NO_JOB = {
    ("pull_request", "edited"): "Neither the title nor the base changed.",
    ("issue_comment", "created"): _NO_COMMAND,
    ("pull_request_review_comment", "created"): _NO_COMMAND,
    ("check_run", "rerequested"): "The check belongs to no pull request that Nitless knows.",
    ("check_suite", "rerequested"): "The check belongs to no pull request that Nitless knows.",
}


def queue(site: Site, caller: Caller) -> QueueView:
    require_admin(caller)
    states, waiting = Queue(site.database).census()
    with site.database.reading() as session:
        skipped = session.scalar(select(func.count()).where(*_has_status(JobStatus.SKIPPED))) or 0
        missing = session.scalar(select(func.count()).select_from(MissingDelivery)) or 0
    counts = {status.value: states.get(status, 0) for status in JobStatus}
    counts |= {"done": max(0, counts["done"] - skipped), "skipped": skipped}
    return QueueView(counts=counts, waiting_seconds=round(waiting, 1), missing_deliveries=missing)


def jobs(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    pull: int | None = None,
    status: JobStatus | None = None,
) -> Page[JobView]:
    require_admin(caller)
    with site.database.reading() as session:
        where = [*_about(session, caller, Job, repository_id, pull), *_has_status(status)]
        rows, total = page_of_rows(session, Job, where, [Job.id.desc()], window, defer(Job.payload))
        return page(_job_views(session, rows), total, window)


def of_pull(site: Site, caller: Caller, repository_id: int, pull: str) -> list[JobView]:
    """The latest. Whoever may see the repository may read these."""
    number = int(pull) if re.fullmatch("[1-9][0-9]{0,8}", pull) else -1
    with site.database.reading() as session:
        query = select(Job).where(*_about(session, caller, Job, repository_id, number))
        rows = session.scalars(query.order_by(Job.id.desc()).limit(_LATEST_JOBS)).all()
        return _job_views(session, rows)


def retry(site: Site, caller: Caller, job_id: int) -> JobView:
    require_admin(caller)
    is_queued = bool(Queue(site.database).retry([job_id]))
    with site.database.reading() as session:
        if not (job := session.get(Job, job_id)):
            raise HTTPException(404, f"There is no job {job_id}.")
        [view] = _job_views(session, [job])
    if not is_queued:
        raise HTTPException(409, f"Job {job_id} is {view.status}; only a failed one is retried.")
    site.wake(1)
    return view


def deliveries(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    pull: int | None = None,
) -> Page[DeliveryView]:
    require_admin(caller)
    with site.database.reading() as session:
        where = _about(session, caller, Delivery, repository_id, pull)
        order = Delivery.received_at.desc(), Delivery.guid.desc()
        rows, total = page_of_rows(session, Delivery, where, order, window)
        projects, started = _projects_of(session, rows), defaultdict(list)
        for job in _job_views(session, _jobs_of(session, rows)):
            started[job.delivery].append(job)
    views = (
        DeliveryView(
            **{name: getattr(row, name) for name in ("guid", "event", "action")},
            received_at=moment(row.received_at),
            repository_id=project.id if project else None,
            repository=project.name if project else None,
            pull=row.number,
            note=_what_became_of(row, started[row.guid]),
            jobs=started[row.guid],
        )
        for row, project in zip(rows, projects, strict=True)
    )
    return page(views, total, window)


def _about(
    session: Session,
    caller: Caller,
    table: type[Job] | type[Delivery],
    repository_id: int | None,
    pull: int | None,
) -> list[ColumnElement[bool]]:
    if repository_id is None:
        return matching(table, number=pull)
    project = visible(session, caller, repository_id)
    # A replay has no id on GitHub, and 0 is no repository's.
    where = matching(table, repository_id=project.repository_id or 0, number=pull)
    # After a transfer, the former owner's jobs are not for the new owner's viewers.
    return where if caller.is_admin else [*where, table.installation_id == project.installation_id]


def _has_status(status: JobStatus | None) -> list[ColumnElement[bool]]:
    if status in (JobStatus.DONE, JobStatus.SKIPPED):
        is_skip = status == JobStatus.SKIPPED
        return [Job.state == JobState.DONE, _HAS_SKIPPED if is_skip else ~_HAS_SKIPPED]
    return matching(Job, state=status)


def _projects_of(session: Session, rows: Sequence[Job | Delivery]) -> list[Project | None]:
    query = select(Project).where(Project.repository_id.in_({row.repository_id for row in rows}))
    found = session.scalars(query.filter_by(kind=ProjectKind.APP))
    projects = {(each.installation_id, each.repository_id): each for each in found}
    return [projects.get((row.installation_id, row.repository_id)) for row in rows]


def _jobs_of(session: Session, rows: Sequence[Delivery]) -> Sequence[Job]:
    """By way of their pull requests: an index on `delivery` would slow every webhook."""
    own = [
        (Job.repository_id == row.repository_id) & (Job.number == row.number)
        if row.number
        else Job.repository_id == row.repository_id
        for row in rows
        if row.repository_id and (row.event, row.action) in HANDLED
    ]
    query = select(Job).where(Job.delivery.in_([row.guid for row in rows]))
    return sorted(session.scalars(query.where(or_(*own))), key=lambda job: job.id) if own else []


def _job_views(session: Session, rows: Sequence[Job]) -> list[JobView]:
    views = []
    for job, project in zip(rows, _projects_of(session, rows), strict=True):
        has_ended = job.state in (JobState.DONE, JobState.FAILED)
        is_unreviewed = job.kind in _REVIEWING and job.has_reviewed is False
        has_skipped = job.state == JobState.DONE and is_unreviewed and job.seconds is not None
        view = JobView(
            **{name: getattr(job, name) for name in ("id", "delivery", "kind", "attempts", "note")},
            repository_id=project.id if project else None,
            repository=project.name if project else None,
            pull=job.number or None,
            status=JobStatus.SKIPPED if has_skipped else JobStatus(job.state),
            created_at=moment(job.created_at),
            due_at=moment(job.run_at) if job.state == JobState.QUEUED else None,
            ended_at=moment(job.run_at) if has_ended else None,
            seconds=job.seconds and round(job.seconds, 3),
        )
        views.append(view)
    return views


def _what_became_of(delivery: Delivery, started: Sequence[JobView]) -> str:
    if started:
        job = started[0]
        return f"Job {job.id}: {job.status}.{f' {job.note}' if job.note else ''}"
    if (kind := (delivery.event, delivery.action)) not in HANDLED:
        return "Nitless does nothing on such an event."
    if delivery.event.startswith(("installation", "repository")):
        return _NOTED
    if not delivery.repository_id or not delivery.installation_id:
        return "It names no repository in which the App is installed."
    return _WHY_NO_JOB.get(kind, "It came after the App was uninstalled.")
