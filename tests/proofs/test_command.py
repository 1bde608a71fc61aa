"""Turning proofs on at the command line, and what stops them."""

import ast
import json
from importlib.resources import files

import pytest

from nitless.sandbox import bubblewrap
from tests.cli.support import nitless, refusal
from tests.proofs.support import BASE, FAILING, HEAD, ROUNDS_DOWN, proof

pytestmark = pytest.mark.slow


@pytest.fixture
def review(project, model):
    project.change(BASE, HEAD)
    model.finds(ROUNDS_DOWN)
    model.replies["proof"] = FAILING

    def review(*arguments, **variables):
        return nitless(project.directory, "review", *arguments, **model.environment | variables)

    return review


def proof_in(done):
    return json.loads(done.stdout)["findings"][0]["proof"]


def test_they_are_off_unless_an_environment_is_named(review, env, model):
    assert proof_in(review("--format=json")) is None
    assert proof_in(review("--format=json", "--proof-env=", NITLESS_PROOF_ENV=str(env))) is None
    assert not model.prompts("proof")
    assert proof_in(review("--format=json", NITLESS_PROOF_ENV=str(env)))["verdict"] == "reproduced"


def test_every_format_shows_the_test(review, env):
    text, markdown, sarif = (
        review("--proof-env", env / "bin/python", "--format", form).stdout
        for form in ("text", "markdown", "sarif")
    )

    for shown in (text, markdown):
        assert "fails with this change and passes without it (3 runs each, Python 3." in shown
        assert "assert len(pages(250, 100)) == 3" in shown
        assert "Ran in a sandbox, with Python 3." in shown
        assert "No code was run" not in shown
    [result] = json.loads(sarif)["runs"][0]["results"]
    assert result["properties"]["proof"]["verdict"] == "reproduced"


def test_a_repository_cannot_name_an_environment(project, env):
    project.change(BASE | {".nitless.toml": f"proof_env = '{env}'"}, HEAD)

    assert "unknown setting" in refusal(nitless(project.directory, "review"))


def test_a_wrong_path_is_refused(review, tmp_path):
    assert "set --proof-env to a virtual" in refusal(review("--proof-env", tmp_path))
    assert "set NITLESS_PROOF_ENV to" in refusal(review(NITLESS_PROOF_ENV=str(tmp_path / "no")))


@pytest.mark.parametrize("route", ["folder", "link"])
def test_a_python_that_the_change_supplies_is_refused_and_not_run(review, project, tmp_path, route):
    folder = project.directory / ".venv" if route == "folder" else tmp_path / "elsewhere"
    (folder / "bin").mkdir(parents=True)
    (folder / "bin/python").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (folder / "bin/python").chmod(0o755)
    if route == "link":
        (project.directory / ".venv").symlink_to(folder)
    project.commit()

    assert "is part of the reviewed code" in refusal(review("--proof-env", ".venv"))
    assert not (tmp_path / "ran").exists()


def test_an_ignored_environment_in_the_checkout_will_do(review, project, new_env):
    project.commit({".gitignore": ".venv\n"})
    new_env(project.directory / ".venv")

    assert proof_in(review("--proof-env=.venv", "--format=json"))["verdict"] == "reproduced"


def test_the_store_is_hidden_even_inside_the_environment(review, env, model):
    home = env / "lib/home"
    model.replies["proof"] = proof(
        f"import os\nassert pages(50, 100), f'a page is lost {{os.listdir(\"{home}\")}}'"
    )

    done = review("--proof-env", env, "--format=json", NITLESS_HOME=str(home))

    assert (proof_in(done)["failure"], any(home.iterdir())) == (
        "AssertionError: a page is lost []",
        True,
    )


def test_with_no_sandbox_nothing_runs_and_the_review_is_incomplete(review, env, model, monkeypatch):
    monkeypatch.setattr(bubblewrap, "locate", lambda _: None)

    done = review("--proof-env", env, "--format=json")

    assert (done.returncode, proof_in(done), model.prompts("proof")) == (3, None, [])
    assert "bubblewrap is missing" in json.loads(done.stdout)["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("event", "head_repository", "is_checked_out", "runs"),
    [
        ("push", None, True, True),
        ("pull_request", 1, True, True),
        ("pull_request_target", 2, True, False),
        ("issue_comment", None, True, False),
        ("merge_group", None, True, False),
        ("workflow_dispatch", None, False, False),
        ("pull_request", 1, False, False),
    ],
)
def test_in_an_actions_job_a_checkout_runs_only_if_it_cannot_be_a_forks(
    review, project, env, tmp_path, event, head_repository, is_checked_out, runs
):
    sha = project.git("rev-parse", "HEAD" if is_checked_out else "main").strip()
    pull = {"head": {"repo": {"id": head_repository}, "sha": sha}, "base": {"repo": {"id": 1}}}
    (file := tmp_path / "event").write_text(json.dumps(head_repository and {"pull_request": pull}))
    job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": str(file)}
    job["GITHUB_SHA"] = "f" * 40 if head_repository else sha

    done = review("--proof-env", env, "--format=json", **job)

    assert (bool(proof_in(done)), "may hold a fork's code" in done.stdout) == (runs, not runs)


def test_nor_does_what_an_earlier_step_applied_to_it(review, project, env):
    job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "workflow_dispatch"}
    job["GITHUB_SHA"] = project.git("rev-parse", "HEAD")
    project.write({"patched.py": "print(1)\n"})

    assert "may hold a fork's code" in review("--proof-env", env, "--format=json", **job).stdout


def test_the_driver_keeps_to_the_syntax_of_python_3_8():
    ast.parse((files("nitless.proofs") / "driver.py").read_text(), feature_version=(3, 8))
