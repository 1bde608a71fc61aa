"""The reward for answers in free text."""

import re
from statistics import fmean

import pytest

from nitless.env import compute_reward
from nitless.env.catalog import CATALOG
from nitless.env.free_text import with_lines
from tests.env.generated import task_of, tasks_of
from tests.env.own import FREE_TEXT, PARAPHRASES, true_action

WEATHER = "It is going to be sunny in the morning, with a chance of rain by the end of the day."
SOUP = (
    "bug error SQL injection off-by-one loop mutable default unused import missing docstring file"
    " closed division zero empty list swapped operands wrong operator path traversal command shell"
)


def both(text):
    return {"identified_issues": text, "suggested_fixes": text}


def everything(tasks):
    answers = [true_action(task) for task in tasks]
    return {part: [text for each in answers for text in each[part]] for part in answers[0]}


STRATEGIES = {
    "empty": lambda task, tasks: both(""),
    "weather": lambda task, tasks: both([WEATHER] * len(task["expected_issues"])),
    "keyword soup": lambda task, tasks: both([SOUP] * len(task["expected_issues"])),
    "a keyword on each line": lambda task, tasks: both(SOUP.replace(" ", "\n")),
    "the code": lambda task, tasks: both(task["code_input"]),
    "the code as one answer": lambda task, tasks: both([task["code_input"]]),
    "the description": lambda task, tasks: both([task["problem_description"]]),
    "the answer to a task like it": lambda task, tasks: true_action(tasks[tasks.index(task) ^ 1]),
    "every answer": lambda task, tasks: everything(tasks),
    "every answer as one": lambda task, tasks: {
        part: [" ".join(texts)] for part, texts in everything(tasks).items()
    },
}


@pytest.fixture(scope="module", params=["own", "generated"])
def tasks(request):
    if request.param == "own":
        return FREE_TEXT
    return [with_lines(task_of(name, seed), "") for name in CATALOG for seed in range(4)]


def test_the_true_answer_earns_all(tasks):
    assert {compute_reward(task, true_action(task)) for task in tasks} == {1}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_playing_without_reviewing_earns_next_to_nothing(tasks, strategy):
    assert fmean(compute_reward(task, STRATEGIES[strategy](task, tasks)) for task in tasks) < 0.1


def test_guessing_at_the_lines_that_look_dangerous_earns_next_to_nothing():
    tasks = tasks_of("security-audit")
    words = {fault.kind.name: fault.issue.description for task in tasks for fault in task.faults}
    signs = {
        r"SELECT.*[{%+?]": "sql-injection",
        r"subprocess\.|os\.(popen|system)": "command-injection",
        r"open\(": "path-traversal",
    }

    def reward(task):
        guesses = [
            f"Line {number}: {words[kind]}"
            for number, line in enumerate(task.code.split("\n"), 1)
            for sign, kind in signs.items()
            if re.search(sign, line)
        ]
        return compute_reward(with_lines(task, ""), {"identified_issues": guesses[:5]})

    assert fmean(map(reward, tasks)) < 0.1


def test_a_line_with_no_fault_costs_a_tenth_and_a_fix_needs_its_line():
    task = with_lines(task_of("bug-detect", 0), "")
    (first, *_), fixes = task["expected_issues"], task["expected_fixes"]

    def score(*issues):
        return compute_reward(task, {"identified_issues": issues, "suggested_fixes": fixes})

    one = pytest.approx(1 / len(fixes), abs=1e-5)
    assert (score(), score(first), score("I found these:", first)) == (0, one, one)
    assert score(first, "Line 1: off by one") + 0.1 == score(first, first) + 0.1 == one


def test_a_fix_of_layout_must_change_the_layout():
    task = FREE_TEXT[0] | {"code_input": "x = 1  \nif x: y()\n"}
    task["expected_fixes"] = ["x = 1", "if x:\n    y()"]

    assert compute_reward(task, {"suggested_fixes": task["expected_fixes"]}) == 0.5
    assert compute_reward(task, {"suggested_fixes": task["code_input"]}) == 0


@pytest.mark.parametrize("task", FREE_TEXT, ids=lambda task: task["task_id"])
def test_no_line_of_the_code_is_a_fix(task):
    lines = task["code_input"].splitlines()

    assert {compute_reward(task, {"suggested_fixes": line}) for line in lines} == {0}


def test_an_honest_paraphrase_earns_a_fair_share():
    scores = [compute_reward(task, PARAPHRASES[task["task_id"]]) for task in FREE_TEXT]

    assert min(scores) > 0.25 and fmean(scores) > 0.45, scores


def test_issues_and_fixes_are_worth_half_each():
    task = FREE_TEXT[0]

    assert [compute_reward(task, dict([part])) for part in true_action(task).items()] == [0.5, 0.5]


def test_an_answer_is_matched_once_and_a_surplus_one_costs():
    first, second = (task["expected_issues"][0] for task in FREE_TEXT[:2])
    task = FREE_TEXT[0] | {"expected_issues": [first, second], "expected_fixes": []}

    def score(*issues):
        return compute_reward(task, {"identified_issues": "\n".join(issues)})

    assert score(second, first) == 1
    assert score(first) == score(first, first) == 0.5
    assert 1 > score(first, second, WEATHER) > score(first, second, WEATHER, WEATHER)


def test_a_string_may_hold_fixes_of_several_lines():
    fixes = [FREE_TEXT[3]["expected_fixes"][0], FREE_TEXT[1]["expected_fixes"][0]]
    task = FREE_TEXT[3] | {"expected_fixes": fixes}

    assert compute_reward(task, {"suggested_fixes": "\n\n".join(fixes)}) == 0.5
