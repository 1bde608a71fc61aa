"""action.yml's own steps, from a real install to a review on the stand-in."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from tests.standin import READ_ONLY, GitHubStandIn

from .runner import Runner
from .support import BASE_PYTHON, copy_checkout, outside_variables, run, write

pytestmark = pytest.mark.xdist_group("composite")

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


def open_pull(runner, fork=False):
    repo = runner.hub.create_repo(f"acme/shop{next(numbers)}", {"cart.py": BEFORE})
    repo.commit("feature", {"cart.py": AFTER})
    return repo.open_pull("feature", fork=fork)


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


def test_only_the_review_step_sees_a_token(first):
    _, result, _ = first

    assert [step for step, seen in result.variables.items() if seen["GITHUB_TOKEN"]] == ["review"]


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
def test_a_second_use_in_one_job_installs_nothing_and_obeys_its_inputs(runner):
    pull = open_pull(runner)

    result = runner.use_action(pull, {"fail-on": "medium", "max-comments": "0"})

    assert list(result.logs) == ["python", "locate", "review"]
    assert result.status == 1, result.logs
    assert pull.review_comments == []
    assert load(result.outputs["sarif"])["runs"][0]["results"]


@pytest.mark.usefixtures("first")
def test_a_read_only_token_gives_annotations(runner):
    pull = open_pull(runner, fork=True)

    result = runner.use_action(pull, access=READ_ONLY)

    assert result.status == 0, result.logs
    assert "file=cart.py" in result.logs["review"]
    assert (pull.reviews, pull.issue_comments) == ([], [])


@pytest.mark.usefixtures("first")
@pytest.mark.parametrize("name", ["fail-on-incomplete", "min-severity"])
def test_a_wrong_input_is_refused_by_name(runner, name):
    result = runner.use_action(open_pull(runner), {name: 'it\'s "$5"'})

    assert result.status == 2, result.logs
    assert name in result.logs["review"]
    assert "Traceback" not in result.logs["review"]


def test_a_damaged_cache_is_replaced_by_a_fresh_install(runner, first):
    [damaged] = (runner.cache / installed(first[1]).name).glob("lib/*/*/pylint/__main__.py")
    content = damaged.read_bytes()
    damaged.write_bytes(b"\0" * len(content))
    runner.new_job()
    pull = open_pull(runner, fork=True)

    result = runner.use_action(pull, event="pull_request_target")

    damaged.write_bytes(content)
    assert result.status == 0, result.logs
    assert "damaged" in result.logs["install"]
    assert (result.outputs["complete"], len(pull.review_comments)) == ("true", 1)


@pytest.mark.parametrize(
    ("path", "matters"),
    [
        ("requirements/runtime.txt", True),
        ("pyproject.toml", True),
        ("app/nitless/config.py", True),
        ("action/nitless_action/__init__.py", True),
        ("docs/action.md", False),
    ],
)
def test_the_cache_key_follows_what_is_installed(runner, tmp_path, path, matters):
    def key() -> str:
        output = write(tmp_path / "output", "")
        variables = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(output)}
        run(BASE_PYTHON, "-I", runner.action_path / "scripts/action.py", "locate", env=variables)
        return output.read_text().splitlines()[0]

    before = key()
    original = (runner.action_path / path).read_text(encoding="utf-8")
    write(runner.action_path / path, original + "\n")
    after = key()
    write(runner.action_path / path, original)

    assert (after != before) == matters
