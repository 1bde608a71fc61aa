"""action.yml's own steps, from a real install to a review on the stand-in."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from tests.standin import GitHubStandIn
from tests.standin.model import ModelStandIn

from .runner import Runner, holds, parse_outputs
from .support import ACTION, BASE_PYTHON, copy_checkout, outside_variables, run, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("composite")]

BEFORE = "def total(prices):\n    return sum(prices)\n"
AFTER = "def total(prices):\n    return sum(prices) + shipping\n"
SHADOWED = ("pip", "venv", "ensurepip", "hatchling", "sitecustomize", "usercustomize", "tomllib")
SHADOWED += ("nitless/__init__", "nitless_action/__init__", "pylint", "bandit", "isort")
numbers = count(1)


def lay_traps(workspace: Path, sprung: Path) -> dict[str, str]:
    """A checkout that records any use of its files, and a job whose settings all point into it."""
    for module in SHADOWED:
        write(workspace / f"{module}.py", f"open({str(sprung)!r}, 'a').write(__file__)\n")
    for program in ("python", "python3", "pip", "git", "ruff", "ty", "nitless-action", "profile"):
        write(workspace / "bin" / program, f"#!/bin/sh\necho {program} >>'{sprung}'\n", True)
    settings = f"[global]\npython = {workspace}/bin/python\ntarget = {workspace}/target\n"
    return {
        "BASH_ENV": str(workspace / "bin/profile"),
        "GITHUB_TOKEN": "the-job's-own-token",
        "OPENAI_API_KEY": "the-job's-own-key",
        "PATH": f"{workspace / 'bin'}{os.pathsep}{outside_variables()['PATH']}",
        "PIP_CONFIG_FILE": os.environ.get("PIP_CONFIG_FILE")
        or str(write(workspace / "pip.conf", settings)),
        "PIP_CONSTRAINT": str(write(workspace / "constraints.txt", "pylint==1.0\n")),
        "PIP_PREFIX": str(workspace / "prefix"),
        "PIP_PYTHON": str(workspace / "bin/python"),
        "PIP_TARGET": str(workspace / "target"),
        "PIP_USER": "1",
        "PYTHONHOME": str(workspace),
        "PYTHONPATH": str(workspace),
        "VIRTUAL_ENV": str(workspace),
    }


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    directory = tmp_path_factory.mktemp("runner")
    with GitHubStandIn(directory) as hub:
        runner = Runner(directory, copy_checkout(directory / "the action"), hub)
        runner.job_variables = lay_traps(runner.workspace, directory / "sprung")
        runner.job_variables["NITLESS_HOME"] = str(directory / "home")
        yield runner
    shutil.rmtree(directory)


@pytest.fixture(autouse=True)
def workspace_is_left_alone(runner):
    before = sorted(runner.workspace.rglob("*"))
    yield
    sprung = runner.workspace.with_name("sprung")
    assert not sprung.exists(), sprung.read_text()
    assert sorted(runner.workspace.rglob("*")) == before


def open_pull(runner):
    repo = runner.hub.create_repo(f"acme/shop{next(numbers)}", {"cart.py": BEFORE})
    repo.commit("feature", {"cart.py": AFTER})
    return repo.open_pull("feature")


@pytest.fixture(scope="module")
def first(runner):
    """The first run ever, which fills the cache."""
    pull = open_pull(runner)
    result = runner.use_action(pull)
    assert result.status == 0, result.logs
    return pull, result, {name: load(result.outputs[name]) for name in ("report", "sarif")}


def load(path: str) -> dict:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def installed(result) -> Path:
    return Path(result.variables["review"]["NITLESS_VENV"])


def locate(action_path: Path, temp: Path) -> dict[str, str]:
    output = write(temp / "output", "")
    variables = {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(output)}
    run(BASE_PYTHON, "-I", action_path / "scripts/action.py", "locate", env=variables)
    return parse_outputs(output.read_text(encoding="utf-8"))


def test_the_first_run_installs_saves_and_reviews(runner, first):
    pull, result, documents = first

    assert list(result.logs) == ["python", "locate", "restore", "install", "save", "review"]
    [comment] = pull.review_comments
    assert comment.path == "cart.py"
    assert "shipping" in comment.body
    expected = {"findings": "1", "new-findings": "1", "complete": "true", "head": pull.head_sha}
    assert expected.items() <= result.outputs.items()
    assert [finding["line"] for finding in documents["report"]["findings"]] == [2]
    assert documents["sarif"]["version"] == "2.1.0"
    assert Path(result.outputs["report"]).is_relative_to(runner.temp)
    assert "cart.py" in result.files["GITHUB_STEP_SUMMARY"]


def test_later_steps_of_the_job_keep_their_environment(first):
    _, result, _ = first

    assert (result.files["GITHUB_ENV"], result.files["GITHUB_PATH"]) == ("", "")


@pytest.mark.parametrize("secret", ["GITHUB_TOKEN", "OPENAI_API_KEY"])
def test_only_the_review_step_sees_a_secret(first, secret):
    _, result, _ = first

    assert [step for step, seen in result.variables.items() if seen[secret]] == ["review"]


def test_the_runtime_lock_leaves_no_requirement_unmet(first):
    done = run(installed(first[1]) / "bin/python", "-m", "pip", "check", check=False)

    assert done.returncode == 0, done.stdout


def test_a_second_job_restores_the_install_and_repeats_nothing(runner, first):
    pull, _, _ = first
    runner.new_job()

    result = runner.use_action(pull)

    assert result.status == 0, result.logs
    assert result.logs["install"] == "Using the cached install of Nitless.\n"
    assert "save" not in result.logs
    assert (len(pull.reviews), len(pull.review_comments)) == (1, 1)
    assert (result.outputs["findings"], result.outputs["new-findings"]) == ("1", "0")


@pytest.mark.usefixtures("first")
def test_on_a_clean_pull_request_the_model_reads_nothing_twice(runner, monkeypatch):
    repo = runner.hub.create_repo("acme/clean", {"README.md": "Clean.\n"})
    repo.commit("feature", {"first.js": "first();\n"})
    pull = repo.open_pull("feature")
    monkeypatch.delitem(runner.job_variables, "NITLESS_HOME")
    with ModelStandIn() as model:
        inputs = {"model": "scripted", "base-url": model.environment["OPENAI_BASE_URL"]}
        runner.use_action(pull, inputs)
        runner.new_job()
        repo.commit("feature", {"second.js": "second();\n"})
        runner.use_action(pull, inputs)

    assert pull.issue_comments == []
    assert [("first();" in each, "second();" in each) for each in model.prompts()] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.usefixtures("first")
def test_a_second_use_in_one_job_installs_nothing_and_obeys_its_inputs(runner):
    pull = open_pull(runner)

    result = runner.use_action(pull, {"fail-on": "medium", "max-comments": "0"})

    assert list(result.logs) == ["python", "locate", "review"]
    assert result.status == 1, result.logs
    assert pull.review_comments == []
    assert load(result.outputs["sarif"])["runs"][0]["results"]


@pytest.mark.usefixtures("first")
@pytest.mark.parametrize("name", ["fail-on-incomplete", "min-severity", "defer-review"])
def test_a_wrong_input_is_refused_by_name(runner, name):
    result = runner.use_action(open_pull(runner), {name: 'it\'s "$5"'})

    assert result.status == 2, result.logs
    assert name in result.logs["review"]
    assert "Traceback" not in result.logs["review"]


def test_one_damaged_file_spoils_the_install(runner, first):
    [damaged] = installed(first[1]).glob("lib/*/*/pylint/__main__.py")
    content = damaged.read_bytes()

    damaged.write_bytes(b"\0" * len(content))
    ready = locate(runner.action_path, runner.temp)["ready"]
    damaged.write_bytes(content)

    assert (ready, locate(runner.action_path, runner.temp)["ready"]) == ("false", "true")


def test_a_damaged_cache_is_discarded_and_a_failed_install_is_explained(runner, tmp_path):
    offline = Runner(tmp_path, runner.action_path, runner.hub)
    offline.job_variables = {"PIP_NO_INDEX": "1"}
    place = locate(offline.action_path, offline.temp)
    write(offline.cache / place["key"] / "debris", "")

    result = offline.use_action(open_pull(runner))

    assert (result.status, list(result.logs)[-1]) == (2, "install")
    assert "damaged; installing afresh" in result.logs["install"]
    assert not Path(place["path"], "debris").exists()
    assert "can reach a package index" in result.logs["install"]


@pytest.mark.parametrize(
    ("event", "saves"), [("push", True), ("pull_request_target", False), ("issue_comment", False)]
)
def test_a_run_that_a_stranger_can_start_saves_no_shared_cache(event, saves):
    [step] = [step for step in ACTION["runs"]["steps"] if step["id"] == "save"]

    assert holds(step["if"], {"github.event_name": event}) == saves


@pytest.mark.parametrize(
    ("path", "matters"),
    [
        ("requirements/runtime.txt", True),
        ("pyproject.toml", True),
        ("app/nitless/config.py", True),
        ("webhook/nitless_webhook/receiver/templates/setup.html", True),
        ("requirements/server.txt", False),
        ("action/nitless_action/__init__.py", True),
        ("docs/action.md", False),
    ],
)
def test_the_cache_key_follows_what_is_installed(runner, tmp_path, path, matters):
    before = locate(runner.action_path, tmp_path)["key"]
    original = (runner.action_path / path).read_text(encoding="utf-8")
    write(runner.action_path / path, original + "\n")
    after = locate(runner.action_path, tmp_path)["key"]
    write(runner.action_path / path, original)

    assert (after != before) == matters
