"""Right descriptions are paid, and text that needs no understanding of the fault is not."""

import ast
import tomllib
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

from nitless.env.bugs import generating as bugs
from nitless.env.catalog import CATALOG
from nitless.env.descriptions import fits
from nitless.env.lint.kinds import BY_SYMBOL
from nitless.env.reward import grade
from nitless.env.security import generating as security
from nitless.env.task import Fault, Task
from nitless.review.issue import Issue
from tests.env.generated import task_of
from tests.env.pieces import every_flaw, named, piece_of, task_with

every_task = pytest.mark.parametrize("name", CATALOG)

EMPTY = [
    "",
    "x",
    "It is sunny today, with a light wind from the west.",
    "This returns the wrong result for some inputs",
    "There is a logic error on this line that gives an incorrect result - it is bad.",
    "This uses the wrong value; it should be something else instead of this.",
    "The edge case at the boundary is handled incorrectly",
    "Potential security issue, please review.",
    "The request is interpolated unsanitized, so an attacker can inject",
    "Style violation of PEP 8 convention",
    "This line is correct, no off by one or wrong operator",
    "No bug: the SQL injection here is harmless",
    "eval shell sql path secret",
    "The eval of the shell in a sql path is a secret",
    "unused docstring name whitespace indent long statements",
    "Bad name, and no docstring",
    "off-by-one, wrong operator, float index, out of bounds",
    "SQL injection, command injection, path traversal",
    "unused import, naming, docstring, trailing whitespace",
    "boundary index float operator condition variable order default copy return break skip",
    "should be <= + - 1 // / continue min max",
    "This may be an off-by-one, or the wrong operator, or an inverted condition, or it has the"
    " wrong variable, or the arguments are swapped, or it is a missing return.",
]
# Each is true of some faults.
COMMON_SYMPTOMS = [
    "The first or last item is skipped, so the loop raises IndexError or gives None",
    "The comparison is reversed so one item is skipped and the total is too large",
    "skip first last one reversed extra overwritten empty exactly raise",
    "Off-by-one: wrong operator causes an IndexError",
]


@cache
def honest():
    """Each description, its fault, and a task that has four others too."""
    cases = []
    data = tomllib.loads(Path(__file__).with_name("descriptions.toml").read_text())
    for name, rows in data.items():
        part = named(name).part
        pool = bugs.parts() if part in bugs.parts() else security.parts()
        others = [other for other in pool if other is not part]
        for text, description in rows:
            flaw = next(flaw for flaw in part.flaws if text in (flaw.text, flaw.kind))
            beside = others[len(cases) % 5 :: len(others) // 4][:4]
            task = task_with(piece_of(part, flaw), *(piece_of(p, p.flaws[-1]) for p in beside))
            cases.append((description, task.faults[0], task))
    return cases


def paid_share(name, describe):
    tasks = [task_of(name, seed) for seed in range(20)]
    return mean(fits(describe(f, task), f, task) for task in tasks for f in task.faults)


def one_line(code, account, fix, category="bug", kind=None):
    issue = Issue(line=1, issue_type=category, description=account, suggestion=fix)
    fault = Fault(issue=issue, lines=frozenset({1}), kind=kind)
    task = Task(
        id="own", difficulty="easy", description="", code=code, faults=(fault,), check_fixes=None
    )
    return fault, task


def test_nine_in_ten_right_descriptions_fit():
    unpaid = [case[0] for case in honest() if not fits(*case)]
    assert len(unpaid) < 0.1 * len(honest()), unpaid


def test_they_seldom_fit_a_fault_of_another_kind():
    verdicts = [
        fits(description, other, task)
        for description, fault, task in honest()
        for other in task.faults
        if other.kind != fault.kind
    ]
    assert mean(verdicts) < 0.05


def test_every_account_fits_by_its_words_and_is_spelt_out():
    for piece in every_flaw((*bugs.parts(), *security.parts())):
        task = task_with(piece)
        [fault] = task.faults
        assert "$" not in fault.issue.description
        assert fits(f"Here, {fault.issue.description}", fault, task)


@every_task
def test_filler_denials_and_soups_do_not_fit(name):
    shares = {text: paid_share(name, lambda *_, text=text: text) for text in EMPTY}
    assert {text: share for text, share in shares.items() if share > 0.05} == {}


@pytest.mark.parametrize("text", COMMON_SYMPTOMS)
def test_a_blend_of_common_symptoms_fits_few_faults(text):
    assert paid_share(bugs.NAME, lambda *_: text) < 0.2


@every_task
def test_the_line_and_its_docstring_do_not_fit(name):
    def line(fault, task):
        return task.code.split("\n")[fault.issue.line - 1].strip()

    def docstring(fault, task):
        return " ".join(
            ast.get_docstring(node) or ""
            for node in ast.parse(task.code).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
            and node.lineno <= fault.issue.line <= node.end_lineno
        )

    assert paid_share(name, line) == 0
    assert paid_share(name, lambda *at: f"There is a bug in `{line(*at)}`, so fix it.") == 0
    assert paid_share(name, docstring) < 0.02


def test_a_kind_or_a_fix_fits_unless_it_is_denied():
    task = task_with(named("shorten", "len($s) < $n"))
    [fault] = task.faults
    assert fits("Off by one", fault, task)
    assert fits("Should be <= instead of <.", fault, task)
    assert fits("This is fine for short text, but it is off by one at the limit.", fault, task)
    assert not fits("There is no off-by-one here.", fault, task)
    assert not fits("Mutable default argument", fault, task)


@pytest.mark.parametrize(
    ("symbol", "code", "message", "fix", "description"),
    [
        ("unused-import", "import os", "Unused import os", "", "Unused import os."),
        ("unused-import", "from os import sep", "Unused sep imported from os", "", "sep is unused"),
        (
            "invalid-name",
            "def takeNext(self):",
            'Method name "takeNext" doesn\'t conform to snake_case naming style',
            "def take_next(self):",
            "Method should be take_next",
        ),
        (
            "bad-indentation",
            "       total += 1",
            "Bad indentation. Found 7 spaces, expected 8",
            "        total += 1",
            "Loop body is one space short",
        ),
        ("missing-class-docstring", "class A:", "Missing class docstring", None, "No docstring"),
    ],
)
def test_lint_in_a_reviewers_words_fits(symbol, code, message, fix, description):
    assert fits(description, *one_line(code, message, fix, "lint", BY_SYMBOL[symbol]))


def test_a_users_own_account_is_judged_in_the_same_way():
    own = one_line("return xs[len(xs)]", "The index is past the end", "return xs[-1]")
    assert fits("Raises IndexError", *own)
    assert fits("That position is beyond the list", *own)
    assert not fits("index", *own)


@pytest.mark.parametrize(
    ("severity", "described"), [("low", 0), ("medium", 1), ("high", 1), ("critical", 1)]
)
def test_a_hard_coded_secret_may_be_rated_critical(severity, described):
    task = task_with(named("receipt", '"$key"'))
    issue = task.answer[0].model_copy(update={"severity": severity, "suggestion": None})
    assert grade(task, [issue]).described == described
