"""Users' jobs in this process, where a test says when they run."""

import difflib

import pytest

from nitless_webhook.analyses.queue import AnalysisQueue
from nitless_webhook.analyses.running import AnalysisRunner
from nitless_webhook.settings import ServerSettings
from tests.standin.model import ModelStandIn


class Jobs:
    """The web process has no settings, so it knows only what the worker tells it."""

    def __init__(self, web):
        self.web, self.queue = web, AnalysisQueue(web.database)
        self.client = web.client_for("vera")
        self.variables, self.app_runner = {}, None

    def run(self, job):
        settings = ServerSettings.from_environment(self.variables)
        AnalysisRunner(settings, self.web.database, lambda: self.app_runner).run(job)

    def work(self):
        while job := self.queue.claim():
            self.run(job)

    def send(self, **body):
        return self.client.post("/api/analyze", json=body)

    def ended(self, answer):
        assert answer.status_code == 202, answer.text
        self.work()
        return self.client.get(answer.headers["Location"]).json()

    def review(self, **body):
        job = self.ended(self.send(**body))
        assert job["status"] == "done", job["error"]
        return job["result"]

    def post_form(self, path="/playground", files=None, **fields):
        return self.client.post(path, data={"csrf": self.client.csrf, **fields}, files=files)


@pytest.fixture
def jobs(web, graders):
    return Jobs(web)


@pytest.fixture
def scripted(jobs):
    """A model, which only the worker has."""
    with ModelStandIn() as model:
        jobs.variables |= model.environment
        yield model


def diff_of(before, after, path="cart.py", context=3):
    old, new = before.splitlines(True), after.splitlines(True)
    source = f"a/{path}" if before else "/dev/null"
    return "".join(difflib.unified_diff(old, new, source, f"b/{path}", n=context))


def places(result):
    return sorted((each["path"], each["line"], each["family"]) for each in result["findings"])
