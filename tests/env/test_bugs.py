"""The pool of `bug-detect`: each part is right, each fault is real, and each can be fixed."""

from functools import partial

import pytest

from nitless.env.bugs import generating as bugs
from nitless.env.bugs.harness import outcome
from nitless.env.bugs.hidden_tests import cases_for
from nitless.env.patching import patched
from tests.env.oracles import ORACLES
from tests.env.pieces import (
    deletions,
    every_filling,
    every_flaw,
    named,
    suggesting,
    task_with,
    verdicts,
)


@pytest.mark.parametrize("part", bugs.parts(), ids=lambda part: part.name)
def test_every_right_form_does_what_its_docstring_says(part):
    for piece in every_filling(part):
        oracle = partial(ORACLES[part.name], dict(piece.words))
        cases = cases_for(piece)
        assert [case.right for case in cases] == [outcome(oracle, c.arguments) for c in cases]
        assert len({case.arguments for case in cases}) >= 15


def test_no_two_parts_can_define_one_name():
    names = [name for part in bugs.parts() for name in part.data["words"]["f"]]
    assert len(names) == len(set(names))


def test_every_fault_fails_several_hidden_calls():
    for piece in every_flaw(bugs.parts()):
        assert sum(case.present != case.right for case in cases_for(piece)) >= 3, piece.text


@pytest.mark.usefixtures("sandbox")
def test_every_fault_is_removed_by_its_fix_and_stays_without_it():
    tasks = [task_with(piece) for piece in every_flaw(bugs.parts())]
    fixes = [(task, code) for task in tasks for code in (patched(task, *task.answer), task.code)]
    assert verdicts(fixes) == [True, False] * len(tasks)


@pytest.mark.usefixtures("sandbox")
@pytest.mark.slow
def test_no_fault_is_removed_by_deleting_or_stubbing_it():
    assert set(verdicts(deletions(every_flaw(bugs.parts())))) == {False}


@pytest.mark.usefixtures("sandbox")
def test_a_fix_is_judged_by_what_it_does():
    cases = [
        ("median", "len(ordered) / 2", "middle = len(values) >> 1", True),
        ("median", "len(ordered) / 2", "middle = math.floor(len(values) / 2)", True),
        ("median", "len(ordered) / 2", "middle = round(len(values) / 2)", False),
        ("median", "len(ordered) / 2", "middle = 1", False),
        ("median", "list(", "values.sort(); ordered = values", False),
        ("variance", "(count + 1)", "return statistics.variance(values)", True),
        ("variance", "(count + 1)", "return round(squares / (count - 1), 2)", False),
        ("word-count", "upper", "for word in map(str.lower, text.split()):", True),
        ("prime", "divisor < ", "while divisor < number:", True),
        ("prime", "divisor < ", "while divisor <= number:", False),
    ]
    tasks = [task_with(named(name, flaw)) for name, flaw, _, _ in cases]
    fixes = [(task, suggesting(task, c[2]).code) for task, c in zip(tasks, cases, strict=True)]
    assert verdicts(fixes) == [case[3] for case in cases]


@pytest.mark.usefixtures("sandbox")
def test_a_fault_may_be_reported_and_fixed_where_it_strikes():
    task = task_with(named("histogram", "/"))
    line = task.code.split("\n").index("        counts[band] += 1") + 1
    assert task.faults[0].lines == {line - 2, line}
    fix = suggesting(task, "counts[int(band)] += 1", line=line)
    assert task.check_fixes(task, [fix]).passed == (True,)


@pytest.mark.usefixtures("sandbox")
def test_a_fix_must_leave_the_other_parts_working_but_need_not_mend_them():
    task = task_with(named("prime", "divisor < "), named("fraction", "rest > 1"), named("median"))
    fixed = patched(task, task.answer[0])
    codes = {
        fixed: True,
        fixed.replace("rest > 1", "rest"): True,
        fixed.replace("rest > 1", "rest > 2"): False,
        fixed.replace("/ 2\n", "/ 2.001\n"): False,
        fixed.partition("def median")[0]: False,
        fixed + "median = len\n": False,
    }
    assert verdicts([(task, code) for code in codes]) == list(codes.values())
