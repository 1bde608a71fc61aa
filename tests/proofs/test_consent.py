"""Whose code is run on GitHub: through the Action, the App and the command."""

from dataclasses import replace

import pytest

from nitless.github.pull_api import PullApi
from nitless.proofs.environment import Environment
from nitless.sandbox.bubblewrap import Sandbox
from tests.action.conftest import step  # noqa: F401
from tests.app.conftest import app, database, installation, repo, service  # noqa: F401
from tests.cli.support import nitless
from tests.github.fixtures import push, say, summary_of, threads
from tests.proofs.support import BASE, FAILING, FAULTY, HEAD, PATH, ROUNDS_DOWN

ANOTHER_PUSH = {PATH: f"{FAULTY}# More.\n"}


@pytest.fixture(autouse=True)
def _finding(model):
    model.finds(ROUNDS_DOWN)
    model.replies["proof"] = FAILING


@pytest.fixture
def opened(monkeypatch):
    """For each sandbox that was opened, what it was told to hide."""
    calls, real = [], Sandbox.open
    monkeypatch.setattr(Sandbox, "open", lambda private: calls.append(private) or real(private))
    return calls


@pytest.fixture
def action(request, model, env):
    runner = request.getfixturevalue("step")
    variables = {"GITHUB_WORKSPACE": str(env.parent), "INPUT_PROOF_ENV": env.name}
    return lambda *event, **more: runner.handle(*event, **model.environment | variables | more)


def test_the_action_runs_a_collaborators_code(action, open_pull):
    pull = open_pull(HEAD, BASE, author="maya")

    outcome = action("pull_request", pull.event("opened"))

    assert "Reproduced: the test fails with this change" in threads(pull)[0].body
    assert "Ran in a sandbox" in outcome.summary


def test_the_action_runs_another_authors_only_when_a_collaborator_asks(action, open_pull, opened):
    pull = open_pull(HEAD, BASE)

    action("pull_request", pull.event("opened"))
    action(*pull.comment_event(say(pull, "dana", "/nitless review")))
    action(*pull.comment_event(say(pull, "maya", "/nitless resume")))
    assert (opened, "not known to have write access" in summary_of(pull)) == ([], True)

    action(*pull.comment_event(say(pull, "maya", "/nitless review")))
    assert "The test that shows it" in threads(pull)[0].body


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target", "issue_comment"])
def test_the_action_never_runs_a_forks_code(action, open_pull, opened, event):
    pull = open_pull(HEAD, BASE, author="maya", fork=True)
    _, asking = pull.comment_event(say(pull, "maya", "/nitless review"))

    # Nor does it need the environment, which a job for a fork should not prepare.
    payload = asking if event == "issue_comment" else pull.event("opened")
    outcome = action(event, payload, INPUT_PROOF_ENV="absent")

    assert (outcome.code, opened) == (0, [])
    assert "a fork's code never runs in an Actions job" in summary_of(pull)
    assert "No code was run." in summary_of(pull)


def test_the_action_refuses_a_wrong_path(action, open_pull):
    pull = open_pull(HEAD, BASE, author="maya")

    outcome = action("pull_request", pull.event("opened"), INPUT_PROOF_ENV="absent")

    assert (outcome.code, "set proof-env to" in outcome.log) == (2, True)


@pytest.mark.parametrize(("in_actions", "runs"), [("true", False), ("", True)])
def test_the_command_runs_a_forks_code_only_outside_actions(
    bot, model, open_pull, env, opened, in_actions, runs
):
    pull = open_pull(HEAD, BASE, fork=True)
    variables = bot.environment | model.environment | {"GITHUB_ACTIONS": in_actions}

    done = nitless(env.parent, "review", pull.html_url, "--proof-env", env, **variables)

    assert (done.returncode, bool(opened), "Reproduced" in done.stdout) == (0, runs, runs)


def test_a_head_that_moves_in_during_the_review_is_not_run(
    bot, open_pull, env, opened, monkeypatch
):
    bot.operator = replace(bot.operator, proof_env=Environment(path=env))
    pull, patches = open_pull(HEAD, BASE, fork=True), PullApi.patches

    def push_once(*arguments):
        monkeypatch.setattr(PullApi, "patches", patches)
        push(pull, ANOTHER_PUSH)
        return patches(*arguments)

    monkeypatch.setattr(PullApi, "patches", push_once)
    report = bot.on_comment(pull, "maya", "/nitless review").report

    assert (report.head, report.sandbox, len(opened)) == (pull.head_sha, None, 1)


class Hosted:
    """The App, with an environment for each repository that has one."""

    def __init__(self, request, bot, folder):
        self.service, self.repo = map(request.getfixturevalue, ("service", "repo"))
        settings = replace(
            self.service.runner.settings,
            endpoint=bot.operator.endpoint,
            proof_env=Environment.named(f"{folder}/{{repository}}"),
        )
        self.service.runner = replace(self.service.runner, settings=settings)

    def propose(self, **details):
        self.repo.commit("main", BASE)
        self.repo.commit("feature", HEAD)
        pull = self.repo.open_pull("feature", **details)
        self.service.send("pull_request", pull.event("opened"))
        self.service.work()
        return pull

    def ask(self, pull, login):
        self.service.send(*pull.comment_event(say(pull, login, "/nitless review")))


@pytest.fixture
def hosted(request, bot, model, tmp_path):
    return Hosted(request, bot, tmp_path / "envs")


def test_the_app_runs_nothing_for_a_repository_with_no_environment(hosted, opened):
    pull = hosted.propose(author="maya")

    assert (opened, len(pull.review_comments)) == ([], 1)


def test_the_app_runs_a_collaborators_code_and_hides_its_secrets(hosted, new_env, tmp_path, opened):
    new_env(tmp_path / "envs/acme/shop")

    pull = hosted.propose(author="maya")

    assert "Reproduced" in pull.review_comments[0].body
    key_file = hosted.service.runner.settings.variables.private_key_file
    assert {tmp_path / "home", tmp_path / "nitless.db", key_file} <= set(*opened)


def test_the_app_runs_a_fork_only_at_the_head_that_was_asked_about(
    hosted, new_env, tmp_path, opened
):
    new_env(tmp_path / "envs/acme/shop")
    pull = hosted.propose(author="maya", fork=True)

    hosted.ask(pull, "dana")
    hosted.ask(pull, "maya")
    push(pull, ANOTHER_PUSH)
    hosted.service.work()
    assert opened == []
    assert any("this commit is from a fork" in each.body for each in pull.issue_comments)

    hosted.ask(pull, "maya")
    hosted.service.work()
    assert "Reproduced" in pull.review_comments[0].body
