"""`nitless review --staged`."""

import json
import subprocess
from functools import partial

import pytest

from nitless.graders.ruff import GRADER
from nitless.review import pipeline
from tests.cli.support import nitless, refusal
from tests.project import PROGRAMS
from tests.settings.support import OURS

CLEAN, FAULT = "total = 1\n", "print(total)\n"


@pytest.fixture(autouse=True)
def _ruff_alone(monkeypatch):
    monkeypatch.setattr(pipeline, "review", partial(pipeline.review, graders=[GRADER]))


def faulty(directory):
    done = nitless(directory, "review", "--staged", "--format=json", "--fail-on=medium")
    assert done.stdout, done.stderr
    paths = [finding["path"] for finding in json.loads(done.stdout)["findings"]]
    assert done.returncode == bool(paths)
    return paths


def stage(project, files):
    project.write(files)
    project.git("add", "--", *files)


def test_the_first_commit_is_reviewed(project):
    assert faulty(project.directory) == []
    stage(project, {"a.py": FAULT})
    assert faulty(project.directory) == ["a.py"]


def test_only_what_is_staged_counts_even_from_a_subfolder(project):
    project.commit({"old.py": FAULT, "pkg/a.py": "", "b.py": ""})
    stage(project, {"pkg/a.py": CLEAN, "b.py": FAULT})
    project.write({"pkg/a.py": FAULT, "b.py": CLEAN, "untracked.py": FAULT, "intended.py": FAULT})
    project.git("add", "--intent-to-add", "intended.py")
    assert faulty(project.directory / "pkg") == ["b.py"]


def test_a_worktree_has_its_own_index(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "--quiet", tmp_path / "other")
    (tmp_path / "other/b.py").write_text(FAULT)
    project.git("-C", tmp_path / "other", "add", "b.py")
    stage(project, {"a.py": FAULT})
    assert faulty(tmp_path / "other") == ["b.py"]


def test_a_merge_is_left_out_once_its_conflicts_are_resolved(project):
    project.change({"a.py": ""}, {"a.py": "total = 2\n", "theirs.py": FAULT})
    project.git("switch", "--quiet", "main")
    project.commit({"a.py": CLEAN})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "feature")
    assert "resolve any conflicts" in refusal(nitless(project.directory, "review", "--staged"))
    stage(project, {"a.py": CLEAN})
    assert faulty(project.directory) == []


def test_nothing_is_written_to_the_repository(project):
    def contents():
        return {p: p.read_bytes() for p in project.directory.rglob("*") if p.is_file()}

    project.commit({"a.py": ""})
    project.git("config", "core.splitIndex", "true")
    stage(project, {"b.py": FAULT})
    before = contents()
    assert faulty(project.directory) == ["b.py"]
    assert contents() == before


def test_staged_settings_do_not_apply_yet(project):
    project.commit()
    stage(project, {OURS: "exclude = '*.py'", "a.py": FAULT})
    assert faulty(project.directory) == ["a.py"]


def test_broken_settings_stop_every_commit_but_one_that_mends_them(project):
    project.commit({OURS: "draft = true"})
    assert "did you mean 'drafts'" in refusal(nitless(project.directory, "review", "--staged"))
    stage(project, {OURS: "drafts = true"})
    assert faulty(project.directory) == []


@pytest.mark.parametrize("option", ["--fix", "--base=main", "--head=main"])
def test_options_for_another_comparison_are_refused(tmp_path, option):
    assert "--staged" in refusal(nitless(tmp_path, "review", "--staged", option))


@pytest.mark.parametrize("choice", ["--all", "a.py"])
def test_a_hook_sees_what_git_stages_only_for_that_commit(project, tmp_path, capfd, choice):
    project.commit({"a.py": ""})
    hook = tmp_path / "pre-commit"
    hook.write_text(f"#!/bin/sh\nexec '{PROGRAMS}/nitless' review --staged --fail-on medium\n")
    hook.chmod(0o755)
    project.write({"a.py": FAULT})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("-c", f"core.hooksPath={tmp_path}", "commit", "--message=Add", choice)
    assert "`total` is not defined" in capfd.readouterr().err
