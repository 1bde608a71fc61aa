"""Other tools in the Action: their SARIF files, and installing those that a change needs."""

import os
import shutil
import sysconfig

import pytest

from nitless.graders import languages
from tests.github.fixtures import threads
from tests.languages.sarif import log, result
from tests.languages.test_trust import WORKFLOW
from tests.toolchains import needs


@pytest.fixture
def bare(step, graders, tmp_path, monkeypatch):
    """Runs the step on a runner that has these programs, and no optional analyzer."""
    graders[:] = languages.GRADERS
    (folder := tmp_path / "bin").mkdir()
    real = sysconfig.get_path
    monkeypatch.setattr(
        sysconfig, "get_path", lambda name: str(folder) if name == "scripts" else real(name)
    )

    def run(pull, *programs):
        needs(*programs)
        for program in ("git", "sh", *programs):
            (folder / program).symlink_to(shutil.which(program))
        index = {"NITLESS_PIP_INDEX_URL": os.environ.get("PIP_INDEX_URL", "")}
        return step.run(pull, PATH=str(folder), NITLESS_TOOLS=str(tmp_path / "tools"), **index)

    return run


def test_sarif_files_are_read_from_the_workspace(step, open_pull, graders, tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.sarif").write_text(log(result("a.go"), tool=name))
    pull = open_pull({"a.go": "open()\n"})
    outcome = step.run(pull, INPUT_SARIF="one.sarif\ntwo.sarif\n", GITHUB_WORKSPACE=str(tmp_path))
    assert (outcome.code, len(threads(pull))) == (0, 2)
    assert "Results were taken from one, two" in outcome.summary
    assert step.run(pull, INPUT_SARIF="none.sarif", GITHUB_WORKSPACE=str(tmp_path)).code == 2


def test_nothing_is_installed_for_a_change_that_needs_nothing(bare, open_pull, tmp_path):
    assert bare(open_pull({"a.py": "a = 1\n"})).code == 0
    assert not (tmp_path / "tools").exists()


def test_a_failed_install_is_a_warning(bare, open_pull):
    outcome = bare(open_pull({"a.js": "debugger;\n"}))
    assert (outcome.code, outcome.annotations[0]["level"]) == (0, "warning")
    assert "npm install -g oxlint" in outcome.summary


@pytest.mark.slow
def test_what_a_change_needs_is_installed_from_the_locks(bare, open_pull, tmp_path):
    pull = open_pull({"a.js": "debugger;\n", ".github/workflows/a.yml": WORKFLOW})
    outcome = bare(pull, "node", "npm")
    assert (outcome.annotations, len(threads(pull))) == ([], 2)
    assert sorted(each.name for each in (tmp_path / "tools").iterdir()) == ["oxlint", "zizmor"]
