"""Candidates of our own making, good and bad, go through the real check together."""

import pytest

from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.finding import Suggestion
from nitless.fixes.checking import Candidate, FixChecker
from nitless.graders import ruff, ty
from nitless.graders.caching import GradingCache
from nitless.graders.catalog import full_catalog
from nitless.graders.examiner import Examiner
from nitless.sandbox.workspace import open_workspace
from tests.project import Project

pytestmark = pytest.mark.xdist_group("fix-checking")

FAULTY = "def same(a):\n    if a:\n        print(a)\n        return a is 'x'\n    return None\n"
MENDED = "        return a == 'x'\n"
BAD = {
    "does_not_parse": Suggestion(4, 4, "        return a == 'x\n"),
    "leaves_the_fault": Suggestion(4, 4, "        return (a) is 'x'\n"),
    "only_suppresses_it": Suggestion(4, 4, "        return a is 'x'  # noqa\n"),
    "brings_another": Suggestion(4, 4, "        return b == 'x'\n"),
    "leaves_its_block": Suggestion(4, 4, "    return a == 'x'\n"),
    "is_a_blank_line": Suggestion(4, 4, "\n"),
    "is_too_long": Suggestion(4, 4, "        print(a)\n" * 20 + MENDED),
    "ends_past_the_file": Suggestion(4, 9, MENDED),
}
TWO_USES = "import os\n\nprint(os.sep is '/')\nprint(os.name is 'nt')\n"
# Each path's text, and its candidates, best first.
CASES = {f"{name}.py": (FAULTY, [fix]) for name, fix in BAD.items()} | {
    "good.py": (FAULTY, [Suggestion(4, 4, MENDED)]),
    "rivals.py": (FAULTY, [Suggestion(4, 4, MENDED), Suggestion(4, 5, MENDED)]),
    "bad_rival.py": (FAULTY, [BAD["brings_another"], Suggestion(4, 4, MENDED)]),
    "not_both.py": (TWO_USES, [Suggestion(3, 3, "print(1)\n"), Suggestion(4, 4, "print(2)\n")]),
    "called.py": (
        "def same(a): return a is 'x'\n",
        [Suggestion(1, 1, "def same(a, b): return a == b\n")],
    ),
    "latin.py": (b"# coding: latin-1\nprint(id is '\xe9')\n", [Suggestion(2, 2, "print('é')\n")]),
    "secret.py": (
        "dict(password='k8Jd02mQz7Lw', a=id is 'x')\n",
        [Suggestion(1, 1, "dict(password='k8Jd02mQz7Lw', a=id == 'x')\n")],
    ),
}


def candidates(change, head):
    for path, (_, fixes) in CASES.items():
        for fix in fixes:
            targets = [
                fault
                for fault in head.faults
                if (fault.path, fault.place.line) == (path, fix.start_line)
                and fault.family.name == "is-literal"
            ]
            assert targets, path
            yield Candidate(path, change.by_path[path].new, fix, targets)


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    """By path, the suggestions that pass."""
    project = Project(tmp_path_factory.mktemp("fixes")).change(
        {"caller.py": "from called import same\n\nsame(1)\n"},
        {path: text for path, (text, _) in CASES.items()},
    )
    with compare(project.directory, "main", "HEAD") as comparison:
        change = read_change(comparison.revisions, Settings())
        plan = {ruff.GRADER: list(CASES), ty.GRADER: [*CASES, "caller.py"]}
        with open_workspace(change) as workspace:
            cache = GradingCache(workspace)
            examiner = Examiner(workspace, cache, full_catalog(), list(plan), list, lambda _: None)
            head = examiner.examine(plan, "Checking")
            passed = FixChecker(examiner, plan, head).check(candidates(change, head))
    return {path: [fix for each, fix in passed.items() if each.path == path] for path in CASES}


def test_a_sound_fix_is_offered_with_the_checks_that_it_passed(offered):
    assert offered["good.py"] == [Suggestion(4, 4, MENDED, ("parses", "regraded"), score=60)]


@pytest.mark.parametrize("flaw", BAD)
def test_a_flawed_fix_is_refused(offered, flaw):
    assert offered[f"{flaw}.py"] == []


def test_a_fix_that_breaks_a_caller_in_another_file_is_refused(offered):
    assert offered["called.py"] == []


def test_a_fix_that_github_would_write_in_the_wrong_encoding_is_refused(offered):
    assert offered["latin.py"] == []


def test_a_fix_that_would_repeat_a_secret_is_refused(offered):
    assert offered["secret.py"] == []


def test_of_two_fixes_that_overlap_only_the_first_is_offered(offered):
    assert [fix.line for fix in offered["rivals.py"]] == [4]


def test_a_refused_fix_does_not_crowd_out_a_sound_one(offered):
    assert [fix.replacement for fix in offered["bad_rival.py"]] == [MENDED]


def test_of_two_fixes_that_together_leave_an_unused_import_one_is_offered(offered):
    assert [fix.line for fix in offered["not_both.py"]] == [3]
