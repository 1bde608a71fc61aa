"""The receiver and a worker in this process, where a test says when a job runs."""

from itertools import count

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select, update

from nitless.store.app_tables import Installation, Job, JobState
from nitless_webhook.credentials import Identity
from nitless_webhook.jobs import Queue
from nitless_webhook.receiver.setup import Setup
from nitless_webhook.settings import ServerSettings
from nitless_webhook.site import Site
from nitless_webhook.web import create_app
from nitless_webhook.worker import upkeep
from nitless_webhook.worker.access import Tokens
from nitless_webhook.worker.mirrors import Mirrors
from nitless_webhook.worker.running import Runner
from tests.github.samples import BROKEN

on_both_databases = pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)], indirect=True
)
_branches = count()


def propose(repo, files=None, **options):
    """A pull request, by default with one finding."""
    branch = f"feature{next(_branches)}"
    repo.commit(branch, files or {"cart.py": BROKEN})
    return repo.open_pull(branch, **options)


def conclusions(repo, sha=None):
    return [run.conclusion for run in repo.check_runs(sha)]


def rows(database, table):
    with database.transaction() as session:
        return session.scalars(select(table).order_by(*table.__table__.primary_key)).all()


def let_time_pass(database):
    """Until every retry is due, every lease is over and every rate limit is lifted."""
    with database.transaction() as session:
        pending = Job.state.in_([JobState.QUEUED, JobState.RUNNING])
        session.execute(update(Job).where(pending).values(run_at=0))
        session.execute(update(Installation).values(limited_until=0))


class Receiver:
    def __init__(self, environment, database, wake=lambda _: None):
        self.database = database
        self.settings = settings = ServerSettings.from_environment(environment)
        self.identity = Identity(settings.variables, database)
        self.setup = Setup(database, self.identity, settings.host, "http://127.0.0.1")
        self.site = Site(database, settings, wake)
        web = create_app(self.site, self.identity, self.setup)
        self.web = TestClient(web, base_url="http://127.0.0.1")

    def post(self, message):
        return self.web.post("/webhook", content=message.body, headers=message.headers)


class Service(Receiver):
    def __init__(self, app, database, mirror_root, **variables):
        super().__init__(app.environment | variables, database)
        self.app, self.queue, self.mirror_root = app, Queue(database), mirror_root
        self.mirrors = Mirrors(mirror_root, 1000)
        tokens = Tokens(self.settings.host, self.identity.known)
        self.runner = Runner(self.settings, database, self.identity.known, tokens, self.mirrors)

    @property
    def jobs(self):
        return rows(self.database, Job)

    def send(self, event, payload):
        """What the receiver says became of it."""
        return self.post(self.app.prepare(event, payload)).raise_for_status().json()["status"]

    def announce(self, pull, action="synchronize"):
        return self.send("pull_request", pull.event(action))

    def work(self):
        """Run the jobs that are due."""
        while job := self.queue.claim():
            self.runner.run(job)

    def review(self, pull):
        self.announce(pull)
        self.work()
        return pull

    def sweep(self):
        for _, duty in upkeep.duties(self.database, self.mirrors, self.settings.variables):
            duty()

    def settle(self):
        """Work through every retry, with no waiting."""
        for _ in range(20):
            let_time_pass(self.database)
            self.sweep()
            if not self.queue.claimable(1):
                return
            self.work()
        raise AssertionError(f"the queue never empties: {self.jobs[-1].note}")
