"""`nitless demo`, and `nitless review` with its formats and gate."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest

from nitless.cli import output
from tests.cli.support import nitless, refusal
from tests.project import PROGRAMS, run_program

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Run as the installed program, outside any repository."""
    root = tmp_path_factory.mktemp("demo")
    (root / "scratch").mkdir()
    done = run_program("nitless", "demo", "--keep", "shop", cwd=root, TMPDIR=str(root / "scratch"))
    return SimpleNamespace(done=done, repository=root / "shop", scratch=root / "scratch")


@pytest.fixture
def harmless(project):
    return project.change({}, {"notes.txt": "a\n"}).directory


def test_the_demo_names_three_faults_and_not_the_old_one(demo):
    places = [line.split()[1] for line in demo.done.stdout.splitlines() if line.startswith("  in ")]
    assert sorted(places) == ["shop/orders.py:6", "shop/pricing.py:1", "shop/pricing.py:3"]
    assert 'if coupon.kind == "percent":' in demo.done.stdout


def test_findings_alone_do_not_fail_the_command(demo):
    assert demo.done.returncode == 0


def test_a_pipe_gets_no_colour(demo):
    assert "3 findings" in demo.done.stdout
    assert "\x1b" not in demo.done.stdout + demo.done.stderr


def test_no_copy_of_the_code_is_left_behind(demo):
    assert list(demo.scratch.iterdir()) == []


def test_the_demo_does_not_build_in_a_folder_that_is_in_use(demo):
    assert "new or empty directory" in refusal(nitless(demo.repository, "demo", "--keep", "."))


def test_a_finding_at_the_gate_gives_1_and_is_still_reported(demo, tmp_path):
    options = ("--repo", demo.repository, "--format=sarif", "--fail-on=HIGH")
    done = nitless(tmp_path, "review", *options)
    assert done.returncode == 1
    assert len(json.loads(done.stdout)["runs"][0]["results"]) == 3


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("text", "No findings in 0 files in the working tree.\n"),
        ("markdown", "**Nitless:** No findings in 0 files in the working tree\n"),
        ("json", '"findings": []'),
        ("SARIF", '"results": []'),
    ],
)
def test_a_clean_change_gives_0_in_each_format(harmless, form, expected):
    done = nitless(harmless, "review", "--format", form, "--fail-on", "low")
    assert done.returncode == 0
    assert expected in done.stdout


def test_json_names_the_commits_that_were_compared(project):
    base = project.commit()
    project.commit({"a.txt": "a\n"})
    project.git("tag", "--annotate", "--message", "Release", "v1")
    head = project.git("rev-parse", "HEAD")
    project.commit()
    done = nitless(project.directory, "review", "--base", base[:8], "--head", "v1", "--format=json")
    document = json.loads(done.stdout)
    assert (document["base"], document["head"], document["working_tree"]) == (base, head, False)


def test_long_work_shows_progress_on_stderr_only(harmless, monkeypatch):
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LOG_LINES", 0)
    done = nitless(harmless, "review", "--format=json")
    assert done.stderr == "Reading the change...\n"
    assert json.loads(done.stdout)["complete"]


def test_a_reader_that_has_gone_causes_no_error(harmless):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [PROGRAMS / "nitless", "review"]
        done = subprocess.run(command, cwd=harmless, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_empty_comparison_says_so_and_how_to_review_the_last_commit(project):
    project.commit({"a.go": "package a\n"})
    empty = nitless(project.directory, "review")
    assert empty.returncode == 0
    assert "Nothing differs from the base" in empty.stderr
    assert "--base HEAD~1" in empty.stderr
    project.write({"a.go": "package b\n"})
    assert nitless(project.directory, "review").stderr == ""


def test_a_plain_review_imports_nothing_slow_that_it_does_not_use(project):
    project.change({}, {"a.py": "print(total)\n"})
    done = project.nitless("review", "--format=json", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "nitless.review.pipeline" in imported
    slow = {"alembic", "asyncio", "astroid", "githubkit", "httpx", "openai", "rich", "sqlalchemy"}
    assert imported & slow == set()
