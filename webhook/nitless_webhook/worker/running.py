"""One job, from its claim to its end."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import select

from nitless.errors import NitlessError, UnreviewableError
from nitless.github.client import Client, RateLimitError
from nitless.github.handler import handle_event
from nitless.github.host import PullRef
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.reviewing import NotReviewed, PullReview
from nitless.proofs.environment import Environment
from nitless.review.wording import printable
from nitless.store.app_tables import Job, JobKind, JobState
from nitless.store.cache import Cache
from nitless_webhook.credentials import Credentials
from nitless_webhook.database import Database
from nitless_webhook.heads import Heads
from nitless_webhook.jobs import Queue, pull_key
from nitless_webhook.logs import about, log, without_secrets
from nitless_webhook.projects import scope_of
from nitless_webhook.settings import ServerSettings
from nitless_webhook.site import private_files
from nitless_webhook.worker.access import InstallationClient, NoAccessError, Tokens
from nitless_webhook.worker.admission import Admission
from nitless_webhook.worker.checks import Checks, could_not_run, outcome_of
from nitless_webhook.worker.lease import Lease, LeaseLostError
from nitless_webhook.worker.mirrors import Mirrors
from nitless_webhook.worker.privileges import Privileges
from nitless_webhook.worker.scorekeeping import ScoreKeeper


@dataclass(frozen=True)
class Runner:
    settings: ServerSettings
    database: Database
    credentials: Credentials
    tokens: Tokens
    mirrors: Mirrors

    @property
    def _admission(self) -> Admission:
        return Admission(self.database, self.tokens)

    def run(self, job: Job) -> None:
        queue, started = Queue(self.database), time.monotonic()
        facts = {"repository": job.repository_id, "pull": job.number}
        lease = Lease(partial(queue.renew, job))
        with about(delivery=job.delivery, job=job.id, **facts), lease:
            try:
                note = self._attempt(job, lease)
            except LeaseLostError:
                log.warning("The lease was lost, so the job is left to another worker.")
            except NoAccessError as error:
                log.info("%s", error)
                self._admission.note_refusal(job.installation_id, job.repository_id, error)
                queue.finish(job, str(error), time.monotonic() - started)
            except RateLimitError as error:
                log.warning("%s", error)
                queue.postpone(job, str(error), error.seconds)
            # This is the job's edge: whatever went wrong, the reason is kept and the worker lives.
            except Exception as error:
                self.tokens.forget(job.installation_id, job.repository_id)
                queue.fail(job, logged_reason(error, job.attempts))
            else:
                log.info("%s", note)
                queue.finish(job, printable(note), time.monotonic() - started)

    @contextmanager
    def admitted(
        self, key: tuple[int, int], lease: Lease
    ) -> Iterator[tuple[Client, str, Operator]]:
        """A client for that repository alone, its name, and what the operator has decided."""
        token, name = self._admission.admit(*key)
        host, own = replace(self.settings.host, token=token.token), self.settings.own
        privileges = Privileges(self.tokens, self.settings.host, *key, lease.hold)
        operator = Operator(
            override=own.lock,
            defaults=own.defaults,
            read_shared_settings=privileges.read_shared_settings,
            resolve_threads=privileges.resolve_threads,
            endpoint=self.settings.endpoint,
            progress=lambda _: lease.check_time(),
            open_mirror=lambda api, pull: self.mirrors.open(
                key, pull.base.repo, api.host, pull.head.sha
            ),
            cache=Cache(scope_of(*key), lambda: self.database.engine),
            proof_env=self._proof_env(name),
        )
        with InstallationClient(
            host, lambda: self.tokens.get(*key, fresh=True).token, lease.hold
        ) as client:
            yield client, name, operator

    def _attempt(self, job: Job, lease: Lease) -> str:
        key = job.installation_id, job.repository_id
        with self.admitted(key, lease) as (client, name, operator):
            owner, repo = name.split("/")
            ref = PullRef(owner, repo, job.number)
            checks = Checks(self.database, client, job, ref, self.credentials.app_id)
            api = PullApi(client, ref)
            if job.kind == JobKind.CONCLUDE:
                return self._conclude(job, api, checks)
            if job.kind == JobKind.MERGE_GROUP:
                checks.pass_merge_group(Heads.model_validate_json(job.payload).named[0])
                return "The merge queue's check was completed."
            keeper = ScoreKeeper(self.database, scope_of(*key), name, job)
            operator = replace(
                operator,
                shadow_ledger=keeper.shadow_ledger,
                on_head=checks.start,
                succeeds_action=True,
                ledger=keeper.ledger,
            )
            if job.kind in (JobKind.SCORE, JobKind.POLL):
                return keeper.score(api, operator)
            if job.kind == JobKind.REVIEW and checks.is_settled(lambda: api.pull().head.sha):
                note = "The newest commit has its review already."
            else:
                note = _handle(job, name, client, operator, checks, keeper)
            heads = Heads.model_validate_json(job.payload)
            heads.named = [head for head in heads.named if not checks.has_seen(head)]
            Queue(self.database).look_again(job, heads)
            return note

    def _proof_env(self, full_name: str) -> Environment | None:
        named = self.settings.proof_env
        own = named and named.for_repository(full_name)
        return own and replace(own, private=private_files(self.settings, self.database))

    def _conclude(self, job: Job, api: PullApi, checks: Checks) -> str:
        outcome = could_not_run(self._last_failure(job))
        checks.conclude(outcome)
        pull, is_next = api.pull(), Queue(self.database).has_review_waiting(job)
        if pull.state == "open" and not is_next and not checks.has_seen(pull.head.sha):
            checks.start(pull)
            checks.conclude(outcome)
        return "The check was concluded."

    def _last_failure(self, job: Job) -> str:
        query = select(Job.note).filter_by(**pull_key(job), state=JobState.FAILED)
        with self.database.transaction() as session:
            note = session.scalar(query.order_by(Job.id.desc()).limit(1))
        reason = (note or "It was interrupted").partition("; try again")[0].rstrip(".")
        return f"{reason}. Re-run this check to try again."


def logged_reason(error: Exception, attempt: int) -> str:
    """Fit to be stored and shown."""
    is_expected = isinstance(error, NitlessError)
    reason = str(error) if is_expected else f"Internal error ({type(error).__name__})."
    log.error("Attempt %s failed: %s", attempt, reason, exc_info=not is_expected)
    return printable(without_secrets(reason))


def _handle(
    job: Job, name: str, client: Client, operator: Operator, checks: Checks, keeper: ScoreKeeper
) -> str:
    try:
        result = handle_event(*_event(job, name), client, operator)
    except UnreviewableError as error:
        checks.conclude(could_not_run(str(error)))
        return str(error)
    if isinstance(result, PullReview) and result.problem:
        raise result.problem
    keeper.keep(result)
    outcome = outcome_of(result)
    if checks.head or job.kind != JobKind.COMMENT:
        checks.conclude(outcome, isinstance(result, PullReview) and result.report.complete)
    return result.reason if isinstance(result, NotReviewed) else outcome.title


def _event(job: Job, full_name: str) -> tuple[str, dict[str, object]]:
    """As much of the event as the shared handler reads."""
    stored = json.loads(job.payload)
    payload = {
        "action": "created" if job.kind == JobKind.COMMENT else "synchronize",
        "repository": {"full_name": full_name},
        "pull_request": {"number": job.number},
        "comment": stored.get("comment"),
    }
    return stored.get("event", "pull_request"), payload
