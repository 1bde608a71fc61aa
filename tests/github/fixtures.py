"""Fixtures for every test that reviews a pull request on the stand-in.

A package gets them with `from tests.github.fixtures import *` in its conftest.py.
"""

import os
import tempfile
from functools import partial
from itertools import count
from unittest import mock

import pytest

from nitless.agents.endpoint import Endpoint
from nitless.github import reviewing
from nitless.github.client import Client
from nitless.github.handler import handle_event
from nitless.github.history import read_summary
from nitless.github.host import Host, PullRef
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.graders import ruff
from nitless.graders.registry import GRADERS
from nitless.review import pipeline
from tests.standin import WRITE, GitHubStandIn
from tests.standin.model import ModelStandIn
from tests.standin.server import Server
from tests.standin.wire import error_response

__all__ = ["all_graders", "bot", "elsewhere", "graders", "hub", "model", "open_pull"]

BOT = "github-actions[bot]"


class Bot:
    """Nitless with a token, in this process. It notes its waits instead of sleeping."""

    def __init__(self, hub, login=BOT, access=WRITE):
        self.hub = hub
        self.token = hub.token(login, access)
        self.waits = []
        self.operator = Operator()
        # Those of the latest review.
        self.requests = []

    @property
    def environment(self):
        return {
            "GITHUB_SERVER_URL": self.hub.server_url,
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_GRAPHQL_URL": self.hub.graphql_url,
            "GITHUB_TOKEN": self.token,
        }

    @property
    def writes(self):
        return writes(self.requests)

    def client(self, **variables):
        return Client(Host.from_environment(self.environment | variables), self.waits.append)

    def attempt(self, pull, **variables):
        """Review and post, whatever comes of it."""
        earlier = len(self.hub.requests)
        with self.client(**variables) as client:
            api = PullApi(client, PullRef(pull.repo.owner, pull.repo.name, pull.number))
            result = reviewing.review_pull(api, api.pull(), self.operator, True, read_summary(api))
        self.requests = self.hub.requests[earlier:]
        return result

    def review(self, pull, **variables):
        result = self.attempt(pull, **variables)
        assert result.problem is None, result.problem
        return result

    def use(self, model, **variables):
        """Consult the scripted model or, given None, no model."""
        endpoint = model and Endpoint.from_environment(model.environment | variables)
        self.operator = Operator(endpoint=endpoint)

    def handle(self, name, payload):
        """An event, as on a runner: with an empty cache."""
        earlier = len(self.hub.requests)
        with (
            tempfile.TemporaryDirectory() as home,
            mock.patch.dict(os.environ, NITLESS_HOME=home),
            self.client() as client,
        ):
            try:
                return handle_event(name, payload, client, self.operator)
            finally:
                self.requests = self.hub.requests[earlier:]

    def on_push(self, pull, files=None, parent=None):
        """With no `files`, a first run or a re-run."""
        if files:
            push(pull, files, parent)
        return self.handle("pull_request", pull.event("synchronize" if files else "opened"))

    def on_comment(self, pull, login, body, thread=None):
        return self.handle(*pull.comment_event(say(pull, login, body, thread)))


def say(pull, login, body, thread=None):
    """In the conversation tab, or below the comment that opens a `thread`."""
    if not thread:
        return pull.add_issue_comment(login, body)
    review = pull.add_review(login, "", "COMMENTED", pull.head_sha)
    return pull.add_review_comment(review, body, thread.anchor, thread.id)


def replies(pull):
    """The text of ours, wherever they are, oldest first."""
    comments = sorted([*pull.review_comments, *pull.issue_comments], key=lambda each: each.id)
    return [c.body for c in comments if c.user == BOT and "<!-- nitless:v1 reply " in c.body]


def threads(pull):
    return [c for c in pull.review_comments if c.user == BOT and not c.in_reply_to_id]


def writes(requests):
    return [r for r in requests if r.method != "GET" and not r.path.endswith("/graphql")]


def push(pull, files, parent=None):
    """With a `parent`, a force-push."""
    return pull.repo.commit(pull.branch, files, parent=parent)


def as_maintainer(hub, pull):
    """The pull request through PyGithub."""
    return hub.maintainer().get_repo(pull.repo.full_name).get_pull(pull.number)


def summary_of(pull):
    ours = [comment.body for comment in pull.issue_comments if comment.user == BOT]
    [summary] = [body for body in ours if body not in replies(pull)]
    return summary


@pytest.fixture
def hub(tmp_path, request):
    with GitHubStandIn(tmp_path, enterprise=getattr(request, "param", "") == "enterprise") as hub:
        yield hub


@pytest.fixture
def open_pull(hub):
    numbers = count(1)

    def open_pull(head, base=None, private=True, **details):
        files = {"README.md": "A shop.\n"} | (base or {})
        repo = hub.create_repo(f"acme/shop{next(numbers)}", files, private)
        repo.grant("maya", "write")
        repo.commit("feature", head)
        return repo.open_pull("feature", **details)

    return open_pull


@pytest.fixture
def graders(monkeypatch):
    """Those that reviews in this process use. At first only ruff: the rest cost ten times more."""
    chosen = [ruff.GRADER]
    monkeypatch.setattr(pipeline, "review", partial(pipeline.review, graders=chosen))
    return chosen


@pytest.fixture
def all_graders(graders):
    graders[:] = GRADERS


@pytest.fixture
def bot(hub, graders):
    return Bot(hub)


@pytest.fixture
def model(bot):
    """The scripted model, which `bot` consults."""
    with ModelStandIn() as model:
        bot.use(model)
        yield model


@pytest.fixture
def elsewhere():
    """A second server on loopback, which keeps the `requests` that reach it."""

    def answer(request):
        server.requests.append(request)
        return error_response(404, "Not Found")

    server = Server(answer)
    server.requests = []
    yield server
    server.stop()
