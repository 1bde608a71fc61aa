"""The published hook, installed by the real pre-commit."""

import shutil

import pytest

from tests.packaging.support import copy_checkout, run
from tests.project import PROGRAMS, Project


@pytest.mark.slow
def test_the_hook_stops_a_faulty_commit_and_lets_a_clean_one_pass(project, tmp_path):
    source = Project(copy_checkout(tmp_path / "source"))
    hooks = f"""
        repos:
          - repo: {source.directory.as_uri()}
            rev: {source.commit()}
            hooks:
              - id: nitless
    """
    first = project.commit({".pre-commit-config.yaml": hooks, "a.py": ""})
    homes = {name: str(tmp_path / name) for name in ("PRE_COMMIT_HOME", "NITLESS_HOME")}
    run(PROGRAMS / "pre-commit", "install", cwd=project.directory, env=homes)

    def commit(text):
        project.write({"a.py": text})
        author = ("-c", "user.name=Dana", "-c", "user.email=dana@example.com")
        return run(
            "git", *author, "commit", "-am", "Add", cwd=project.directory, env=homes, check=False
        )

    stopped = commit("print(total)\n")
    assert "`total` is not defined" in stopped.stderr
    assert (stopped.returncode, project.git("rev-parse", "HEAD")) == (1, first)

    passed = commit("total = 1\nprint(total)\n")
    assert (passed.returncode, "Passed" in passed.stderr) == (0, True), passed.stderr
    assert project.git("rev-parse", "HEAD~") == first
    shutil.rmtree(homes["PRE_COMMIT_HOME"])
