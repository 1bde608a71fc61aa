"""The Celery worker, and the sweep that runs beside it."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from celery import signals
from celery.exceptions import SecurityWarning
from sqlalchemy import update

from nitless.errors import ToolError
from nitless.store.app_tables import Chore
from nitless.store.database import insert_new
from nitless.store.home import home
from nitless_webhook.analyses.queue import AnalysisQueue
from nitless_webhook.analyses.running import AnalysisRunner
from nitless_webhook.broker import WORK, open_broker, wake
from nitless_webhook.credentials import Identity
from nitless_webhook.database import Database
from nitless_webhook.jobs import Queue
from nitless_webhook.logs import log
from nitless_webhook.settings import ServerSettings
from nitless_webhook.worker import upkeep
from nitless_webhook.worker.access import AppClient, Tokens
from nitless_webhook.worker.lanes import Lane
from nitless_webhook.worker.mirrors import Mirrors
from nitless_webhook.worker.redelivery import ask_for_missing, note_missing
from nitless_webhook.worker.running import Runner
from nitless_webhook.worker.scratch import claim_scratch, delete_unclaimed

_REDELIVERY_SECONDS = 120
# Reviews give way to the web process, which GitHub waits for.
_NICENESS = 10


class Worker:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings, variables = settings, settings.variables
        # A wrong path is refused at the start, and not in each review.
        if settings.proof_env and not settings.proof_env.is_per_repository:
            settings.proof_env.python()
        self._database = Database(variables.database_url)
        self._identity = Identity(variables, self._database)
        self._queue = Queue(self._database)
        self._mirrors = Mirrors(home() / "mirrors", variables.mirror_megabytes)
        self._celery = open_broker(variables.broker_url)
        self._runner: Runner | None = None
        self._stopping = threading.Event()
        self._analyses = AnalysisQueue(self._database)
        self._analyst = AnalysisRunner(settings, self._database, self._ready)
        self._lanes = [
            Lane(variables.concurrency, self._queue.claimable, self._review_next),
            Lane(variables.concurrency, self._analyses.claimable, self._analyse_next),
        ]

    def run(self, is_embedded: bool) -> None:
        """Until SIGTERM or SIGINT, and then until the jobs in hand are done."""
        os.nice(_NICENESS)
        # Celery's own warning advises an option that we do not have.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        if os.geteuid() == 0:
            log.warning("The worker runs as root; start it as an ordinary user.")

        # Celery compiles a signature from the function's name, which a lambda lacks.
        def work() -> None:
            self._work()

        self._celery.task(name=WORK)(work)
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_shutting_down.connect(lambda **_: self._stopping.set(), weak=False)
        signals.worker_ready.connect(lambda **_: log.info("The worker is ready."), weak=False)
        claim_scratch(scratch := home() / "scratch")
        duties: list[tuple[float, Callable[[], object]]] = [
            (1, self._wake_for_due_jobs),
            (10, self._redeliver),
            (10, partial(delete_unclaimed, scratch)),
            *upkeep.duties(self._database, self._mirrors, self._settings.variables),
        ]
        for seconds, duty in duties:
            threading.Thread(target=self._repeat, args=(seconds, duty), daemon=True).start()
        if is_embedded:
            threading.Thread(target=self._listen_to_parent, daemon=True).start()
        # Threads, as a job's time goes into subprocesses and waiting. Its lease is its time limit.
        worker = self._celery.Worker(
            pool_cls="threads",
            concurrency=self._settings.variables.concurrency * len(self._lanes),
            quiet=True,
            redirect_stdouts=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        )
        # Celery writes its farewell there, among the log's lines of JSON.
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        worker.start()
        if not self._stopping.is_set():
            raise ToolError("The worker stopped by itself; see the log, and start it again.")

    def _work(self) -> None:
        for lane in self._lanes:
            lane.work(self._stopping)

    def _review_next(self) -> bool:
        if (runner := self._ready()) and (job := self._queue.claim()):
            runner.run(job)
            return True
        return False

    def _analyse_next(self) -> bool:
        if job := self._analyses.claim():
            self._analyst.run(job)
        return job is not None

    def _ready(self) -> Runner | None:
        if not self._runner and (credentials := self._identity.load()):
            tokens = Tokens(self._settings.host, credentials)
            self._runner = Runner(
                self._settings, self._database, credentials, tokens, self._mirrors
            )
        return self._runner

    def _wake_for_due_jobs(self) -> None:
        """Retries that have come due, and jobs whose message the broker lost."""
        wake(self._celery, sum(lane.startable() for lane in self._lanes))

    def _redeliver(self) -> None:
        """Whichever worker finds it due does it for all."""
        if not (runner := self._ready()):
            return
        now, chore = time.time(), update(Chore).filter_by(name="redelivery")
        with self._database.transaction() as session:
            insert_new(session, Chore, {"name": "redelivery"})
            taken = chore.where(Chore.due_at <= now).values(due_at=now + _REDELIVERY_SECONDS)
            since = session.scalar(taken.returning(Chore.done_at))
        if since is None:
            return
        with AppClient(self._settings.host, runner.credentials) as client:
            note_missing(client, self._database, since)
            with self._database.transaction() as session:
                session.execute(chore.values(done_at=now))
            ask_for_missing(client, self._database)

    def _repeat(self, seconds: float, duty: Callable[[], object]) -> None:
        while not self._stopping.is_set():
            _survive(duty)
            self._stopping.wait(seconds)

    def _listen_to_parent(self) -> None:
        while os.read(sys.stdin.fileno(), 4096):
            _survive(self._wake_for_due_jobs)
        # Ctrl-C has reached us too, and a second signal would drop the jobs in hand.
        if not self._stopping.is_set():
            os.kill(os.getpid(), signal.SIGTERM)


def _survive(duty: Callable[[], object]) -> None:
    try:
        duty()
    # This is the thread's edge: an outage must not end it for good.
    except Exception as error:
        log.warning("Part of the sweep failed: %s", getattr(error, "orig", error))
