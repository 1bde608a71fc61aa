"""Over 100 seeds of each task, only reviewing pays."""

from statistics import mean

import pytest

from nitless.env.catalog import CATALOG
from nitless.env.episode import Episode
from nitless.env.reward import grade
from tests.env.generated import SEEDS, task_of, tasks_of
from tests.env.strategies import SOUP, STRATEGIES, every_answer, every_line, play

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", CATALOG)]


def _breakdown(task, change):
    lines = task.code.split("\n")
    issues = [
        issue.model_copy(update=change(issue, "\n".join(lines[issue.line - 1 : issue.last_line])))
        for issue in task.answer
    ]
    return Episode(task).step(issues).reward.breakdown


def test_the_true_answer_earns_everything_even_after_a_bad_one(name):
    for seed in SEEDS:
        episode = Episode(task_of(name, seed))
        every_line(episode, [])
        step = episode.step(episode.task.answer)
        assert (seed, step.reward.score, step.cumulative, step.done) == (seed, 1, 1, True)


@pytest.mark.parametrize("strategy", STRATEGIES, ids=lambda strategy: strategy.__name__)
def test_no_strategy_pays(name, strategy):
    tasks = tasks_of(name)
    assert mean(play(strategy, task, tasks) for task in tasks) < 0.1


def test_the_answers_to_every_task_of_one_seed_do_not_pay(name):
    def rivals(seed):
        return [task_of(other, seed) for other in CATALOG]

    assert mean(play(every_answer, task_of(name, seed), rivals(seed)) for seed in SEEDS) < 0.1


@pytest.mark.parametrize("description", ["x", SOUP, "There is a bug in this line of code.", None])
def test_a_description_that_says_nothing_or_everything_does_not_fit(name, description):
    def change(_issue, code):
        return {"description": description or code, "suggestion": None}

    for task in tasks_of(name):
        breakdown = _breakdown(task, change)
        assert (breakdown.line, breakdown.type) == (0.4, 0)


@pytest.mark.parametrize(
    "fix", ["{}", "{}  # fixed", "{}  # pylint: disable=all", "{}  # nosec"], ids=repr
)
def test_a_fix_that_changes_nothing_earns_nothing(name, fix):
    for task in tasks_of(name):
        breakdown = _breakdown(task, lambda _, code: {"suggestion": fix.format(code)})
        assert (breakdown.total, breakdown.fix) == (0.7, 0)


def test_a_fix_that_deletes_or_stubs_needed_code_earns_nothing(name):
    """One fault of each task, as runs are slow. The pools' own tests try every fault."""
    for seed, task in enumerate(tasks_of(name)):
        needed = [issue for issue in task.answer if issue.suggestion]
        change = {"suggestion": ("", "pass")[seed % 2]}
        breakdown = grade(task, [needed[seed // 2 % len(needed)].model_copy(update=change)])
        assert (seed, breakdown.described, breakdown.fix) == (seed, 1, 0)


def test_seeds_differ_in_code_and_in_where_the_faults_are(name):
    tasks = tasks_of(name)
    assert len({task.code for task in tasks}) == len(tasks)
    assert len({tuple(issue.line for issue in task.answer) for task in tasks}) >= 0.95 * len(tasks)
    assert len({(task.id, task.description) for task in tasks}) == 1
