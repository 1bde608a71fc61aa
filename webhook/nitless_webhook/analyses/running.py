"""One user's job, from its claim to its end."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from nitless.agents.explanation import answer_from
from nitless.agents.failures import ModelError
from nitless.errors import InputError, ToolError
from nitless.github.metering import Allowance, metered_alone
from nitless.github.operator import Operator
from nitless.github.repo_api import RepoApi
from nitless.outcomes.ledger import Ledger
from nitless.review.report import Report
from nitless.review.settings import stacked
from nitless.review.wording import printable
from nitless.store.analysis_tables import Analysis, AnalysisKind
from nitless.store.cache import Cache
from nitless_webhook.analyses import reviewing
from nitless_webhook.analyses.queue import AnalysisQueue, cache_scope
from nitless_webhook.analyses.sent import Sent
from nitless_webhook.analyses.submission import Submission
from nitless_webhook.analyses.views import Answer, Asked, Stored
from nitless_webhook.database import Database
from nitless_webhook.logs import about, log
from nitless_webhook.projects import scope_of
from nitless_webhook.settings import ServerSettings
from nitless_webhook.site import private_files
from nitless_webhook.worker.lease import Lease, LeaseLostError
from nitless_webhook.worker.running import Runner, logged_reason

_TOO_SLOW = "The job ran past its time limit; send less at once, or exclude what needs no review."


@dataclass(frozen=True)
class AnalysisRunner:
    settings: ServerSettings
    database: Database
    # None while there is no App.
    app_runner: Callable[[], Runner | None]

    def run(self, job: Analysis) -> None:
        queue = AnalysisQueue(self.database)
        with about(analysis=job.id), Lease(partial(queue.renew, job)) as lease:

            def tell(note: str, so_far: Stored | None = None) -> None:
                lease.check_time()
                more = {"result": so_far.model_dump_json()} if so_far else {}
                if not queue.report(job, note=printable(note), **more):
                    raise LeaseLostError

            try:
                queue.finish(job, self._attempt(job, lease, tell).model_dump_json())
            except LeaseLostError:
                if lease.is_overdue:
                    queue.fail(job, _TOO_SLOW)
                log.warning("The job was deleted, or its lease was lost.")
            # This is the job's edge: whatever went wrong, the reason is kept and the worker lives.
            except Exception as error:
                queue.fail(job, logged_reason(error, job.attempts))
            else:
                log.info("The job is done.")

    def _attempt(self, job: Analysis, lease: Lease, tell: Callable[..., None]) -> Stored:
        key = job.installation_id or 0, job.repository_id or 0
        scope = scope_of(*key) if job.repository_id else cache_scope(job.user_id)
        cache = Cache(scope, lambda: self.database.engine)
        if job.kind == AnalysisKind.QUESTION:
            tell("Asking the model")
            return self._answer(Asked.model_validate_json(job.request), cache)
        submission = Submission.model_validate_json(job.request)
        if job.kind == AnalysisKind.DEBUG:
            return self._repair(submission, cache, tell)
        if submission.repository:
            return reviewing.stored(self._review_named(submission, key, lease, cache, tell))
        own, sent = self.settings.own, Sent.of(submission)
        operator = Operator(own.lock, self.settings.endpoint, tell, defaults=own.defaults)
        can_run = bool(submission.code) and self.settings.variables.playground_runs_code
        report = reviewing.review_sent(sent, operator, cache)
        return reviewing.stored(report, can_run, sent.within_its_hunk, has_commits=False)

    def _review_named(
        self,
        submission: Submission,
        key: tuple[int, int],
        lease: Lease,
        cache: Cache,
        tell: Callable[[str], None],
    ) -> Report:
        if not (runner := self.app_runner()):
            raise InputError("The worker has no GitHub App; give it the App's variables.")
        with runner.admitted(key, lease) as (client, name, operator):
            ledger = Ledger.find(self.database.engine, scope=scope_of(*key))
            operator = replace(operator, progress=tell, ledger=ledger)
            if number := submission.pull_request:
                return reviewing.review_pull_request(client, name, number, operator)
            api = RepoApi(client, name)
            repo = api.repo()
            with runner.mirrors.open(key, repo, api.host) as mirror:
                branch = repo.default_branch
                return reviewing.review_repository(api, mirror, branch, operator, cache)

    def _answer(self, asked: Asked, cache: Cache) -> Stored:
        with self._metered(cache) as (model, limit):
            if not model:
                raise InputError("The worker has no model; set NITLESS_MODEL there.")
            try:
                return Stored(result=Answer(answer=answer_from(model, asked.context, asked.thread)))
            except ModelError as error:
                raise ToolError(f"The model {error}{f' ({limit})' if limit else ''}.") from error

    def _repair(
        self, submission: Submission, cache: Cache, tell: Callable[[str, Stored], None]
    ) -> Stored:
        if not self.settings.variables.playground_runs_code:
            raise InputError("Running code is off; NITLESS_PLAYGROUND_RUNS_CODE=1 turns it on.")
        # An idle worker need not hold the debug loop in memory.
        from nitless_webhook.analyses.repairing import repair

        private = private_files(self.settings, self.database)
        with self._metered(cache) as (model, _):
            return repair(submission, model, cache, private, tell)

    def _metered(self, cache: Cache) -> AbstractContextManager[Allowance]:
        own = self.settings.own
        return metered_alone(
            self.settings.endpoint, cache, stacked(own.defaults, own.lock).settings
        )
