"""A cached result is used again, but never once anything that it depends on has changed."""

import shutil
import sys
from pathlib import Path

import pytest

import nitless
from nitless.change.local import compare
from nitless.errors import ToolError
from nitless.graders import bandit, caching, pylint, ruff, ty
from nitless.graders.grader import Grader, Grading
from nitless.review import pipeline
from nitless.review.settings import load_settings
from nitless.sandbox import process
from nitless.sandbox.workspace import Workspace
from tests.project import Project, spots

TOOLS = ("pylint", "bandit", "ty", "ruff")
PAIR = "def pair():\n    return 1, 2\n"
UNPACK = "from api import pair\na, b, c = pair()\n"
UNDEFINED = [("undefined-name", "a.py", 1)]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def runs(monkeypatch):
    """Each tool that was started, followed by its files."""
    started, run = [], process.run

    def noting(command, *arguments, **options):
        tool = next((Path(word).name for word in command if Path(word).name in TOOLS), None)
        files = [word for word in command if word.endswith(".py") and not Path(word).is_absolute()]
        started.append((tool, *files))
        return run(command, *arguments, **options)

    monkeypatch.setattr(process, "run", noting)
    return started


def review(project, *graders, head="HEAD"):
    with compare(project.directory, "main", head) as comparison:
        loaded = load_settings(comparison.revisions.repository, comparison.base_tip, "main")
        return pipeline.review(comparison.revisions, loaded, graders=graders)


def found(project, *graders, head="HEAD"):
    return spots(review(project, *graders, head=head).standing)


def on_main(project, files):
    project.git("checkout", "--quiet", "main")
    project.commit(files)
    project.git("checkout", "--quiet", "feature")
    project.git("merge", "--quiet", "--no-edit", "main")


def test_a_repeated_review_is_the_same_with_no_tool_and_no_tree(project, runs, monkeypatch):
    old = "eval(input())\n"
    new = f"{old}print(old is 'a', exec(input()))\n"
    project.change({"api.py": PAIR, "a.py": old}, {"a.py": new, "use.py": UNPACK})
    first = project.review()
    assert {run[0] for run in runs} == set(TOOLS)
    assert any(finding.suggestion for finding in first.standing)
    runs.clear()
    monkeypatch.delattr(Workspace, "directory")

    second = project.review()

    assert (second.findings, second.withheld) == (first.findings, first.withheld)
    assert second.complete
    assert runs == []


def test_a_change_with_no_python_writes_no_tree(project, monkeypatch):
    monkeypatch.delattr(Workspace, "directory")
    assert project.change({"a.py": PAIR}, {"notes.txt": "Pairs.\n"}).review().complete


@pytest.mark.parametrize("where", ["base", "push", "working tree"])
def test_an_edit_to_an_imported_module_is_seen(project, where):
    project.change({"api.py": PAIR}, {"use.py": UNPACK})
    assert found(project, pylint.GRADER) == [("unbalanced-unpacking", "use.py", 2)]
    mended = {"api.py": PAIR.replace("2", "2, 3")}
    if where == "base":
        on_main(project, mended)
    elif where == "push":
        project.commit(mended)
    else:
        project.write(mended)
    assert found(project, pylint.GRADER, head=None) == []


def test_a_removed_module_is_seen(project):
    project.change({"shop/__init__.py": "", "shop/api.py": PAIR}, {"use.py": "import shop.api\n"})
    assert found(project, ty.GRADER) == []
    on_main(project, {"shop/api.py": None})
    assert found(project, ty.GRADER) == [("missing-module", "use.py", 1)]


def test_the_oldest_supported_python_is_seen(project):
    def declaring(version):
        return {"pyproject.toml": f'[project]\nrequires-python = ">={version}"\n'}

    project.change(declaring("3.10"), {"a.py": "match 1:\n    case _:\n        pass\n"})
    assert found(project, ruff.GRADER) == []
    on_main(project, declaring("3.8"))
    assert [path for _, path, _ in found(project, ruff.GRADER)] == ["a.py"]


def test_a_rule_that_the_settings_turn_on_is_seen(project):
    project.change({}, {"a.py": "import requests\nrequests.get(eval(input()))\n"})
    before = found(project, bandit.GRADER)
    on_main(project, {".nitless.toml": 'enable = ["bandit/B113"]\n'})
    assert len(found(project, bandit.GRADER)) == len(before) + 1


def test_a_push_runs_bandit_on_its_own_file_only(project, runs):
    project.change({}, dict.fromkeys(("a.py", "b.py"), "eval(input())\n"))
    review(project, bandit.GRADER)
    project.commit({"b.py": "pass\neval(input())\n"})
    assert [spot[1:] for spot in found(project, bandit.GRADER)] == [("a.py", 1), ("b.py", 2)]
    assert runs == [("bandit", "a.py", "b.py"), ("bandit", "b.py")]


def test_a_push_with_no_python_does_not_run_pylint_again(project, runs):
    project.change({"api.py": PAIR}, {"use.py": UNPACK})
    before = found(project, pylint.GRADER)
    project.commit({"notes.txt": "Pairs.\n"})
    assert found(project, pylint.GRADER) == before != []
    assert len(runs) == 1


@pytest.mark.parametrize(("version", "count"), [("0.1", 2), (None, 3)])
def test_another_version_of_a_tool_runs_again(project, runs, monkeypatch, version, count):
    review(project.change({}, {"a.py": PAIR}), ruff.GRADER)
    monkeypatch.setattr(Grader, "version", lambda *_: version)
    review(project, ruff.GRADER)
    review(project, ruff.GRADER)
    assert len(runs) == count


@pytest.mark.parametrize("file", ["graders/rules/names.toml", "sandbox/pylint_driver.py"])
def test_an_edit_to_nitless_runs_it_again(project, runs, monkeypatch, tmp_path, file):
    package = shutil.copytree(Path(nitless.__file__).parent, tmp_path / "nitless")
    monkeypatch.setattr(caching, "__file__", str(package / "graders/caching.py"))
    monkeypatch.setattr(caching, "_own_digest", caching._own_digest.__wrapped__)
    review(project.change({}, {"a.py": PAIR}), ruff.GRADER)
    review(project, ruff.GRADER)
    with (package / file).open("a") as text:
        text.write("\n")
    review(project, ruff.GRADER)
    assert len(runs) == 2


def test_another_python_runs_it_again(project, runs, monkeypatch):
    monkeypatch.setattr(caching, "_own_digest", caching._own_digest.__wrapped__)
    review(project.change({}, {"a.py": PAIR}), ruff.GRADER)
    monkeypatch.setattr(sys, "version", "4.0")
    review(project, ruff.GRADER)
    assert len(runs) == 2


def test_another_repository_has_no_share(project, runs, tmp_path):
    review(project.change({}, {"a.py": PAIR}), ruff.GRADER)
    review(Project(shutil.copytree(project.directory, tmp_path / "copy")), ruff.GRADER)
    assert len(runs) == 2


def _raising(*_):
    raise ToolError("out of luck")


@pytest.mark.parametrize("grade", [_raising, lambda *_: Grading(crashed={"a.py": "out of luck"})])
def test_a_failure_is_not_kept(project, grade):
    project.change({}, {"a.py": "print(total)\n"})
    assert not review(project, Grader(name="ruff", grade=grade, is_packaged=True)).complete
    assert found(project, ruff.GRADER) == UNDEFINED


def test_a_secret_that_a_fix_quotes_is_not_kept(project, home):
    project.change({}, {"a.py": "def enter(name, password='kT9x-Qp27zLm'): return name is 'a'\n"})
    assert found(project, ruff.GRADER)
    assert not any(b"kT9x" in file.read_bytes() for file in home.iterdir())


def test_a_secret_that_a_message_quotes_is_not_kept(project, home):
    project.change({}, {"a.py": "password = 'kT9xQp27zLm'\nprint(password.absent)\n"})
    assert found(project, ty.GRADER)
    assert not any(b"kT9x" in file.read_bytes() for file in home.iterdir())


def test_a_file_name_that_is_not_unicode_is_kept(project, runs):
    if sys.platform != "linux":
        pytest.skip("Other file systems refuse such a name.")
    project.change({}, {"caf\udce9.py": "print(total)\n"})
    assert found(project, ruff.GRADER) == found(project, ruff.GRADER) != []
    assert len(runs) == 1


def test_a_home_that_cannot_be_made_costs_only_time(project, home):
    home.write_text("A file is in the way.")
    report = review(project.change({}, {"a.py": "print(total)\n"}), ruff.GRADER)
    assert (spots(report.findings), report.complete) == (UNDEFINED, True)
