"""Of the many files that mention a common name, the likeliest users are the ones analysed."""

import pytest

from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.graders import crowds
from nitless.graders.callers import find_callers
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import open_workspace

BASKET = "class Basket:\n    def get(self{}): ...\ndef weigh({}): ...\n"
CROWD = {f"aside/m{number}.py": "{}.get(1)\n" for number in range(10)}


@pytest.fixture
def callers(project, monkeypatch):
    """Among the given files and a crowd, with room for two users of each name."""
    monkeypatch.setattr(crowds, "_MOST_BYTES", 2500)

    def find(files):
        base = {"shop/carts.py": BASKET.format(", gently", "a"), **CROWD, **files}
        base["shop/__init__.py"] = "from .carts import *\n"
        project.change(base, {"shop/carts.py": BASKET.format("", "a, b")})
        with compare(project.directory, "main", "HEAD") as comparison:
            change = read_change(comparison.revisions, Settings())
            with open_workspace(change) as workspace:
                return list(find_callers(workspace, Touched(change), Settings()).paths)

    return find


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("web/a.py", "from shop import Basket\nBasket().get(1)\n"),
        ("web/a.py", "from shop import carts\ncarts.new().get(1)\n"),
        ("web/a.py", "def take(new):\n    new().get(gently=True)\n"),
        ("shop/a.py", "def take(new):\n    new().get(1)\n"),
    ],
    ids=["class", "module", "parameter", "neighbour"],
)
def test_a_likely_user_comes_before_the_crowd(callers, path, text):
    assert callers({path: text}) == ["aside/m0.py", path]


def test_a_common_name_does_not_crowd_out_the_user_of_a_rare_one(callers):
    assert "web/a.py" in callers({"web/a.py": "import shop\nshop.weigh({}.get('carts'))\n"})


def test_files_that_are_not_reviewed_take_no_room(callers):
    vendored = {f"vendor/{name}.py": "carts.Basket().get(1)\n" for name in "ab"}
    assert callers(vendored) == ["aside/m0.py", "aside/m1.py"]


def test_the_report_says_what_was_passed_over(callers, project):
    callers({})
    (note,) = project.review().skipped
    assert note.what == "8 of the unchanged files"
    assert "`get`" in note.reason
