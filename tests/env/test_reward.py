from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from nitless.env.episode import Episode, EpisodeOverError
from nitless.env.matching import best_pairs
from nitless.env.reward import grade
from nitless.env.task import Checked, Checking, Fault, Task
from nitless.errors import InputError, ToolError
from nitless.review.issue import MAX_ISSUES, Issue

CODE = "".join(f"value_{n} = {n}\n" for n in range(1, 21))


def issue(line, **changes):
    fields = {"issue_type": "bug", "description": "Counts twice", "suggestion": "right = 0"}
    return Issue(line=line, **fields | changes)


def says_right(_task, patches):
    return Checked(tuple("right" in patch.code for patch in patches), Checking.STATIC)


def task(*faults, **changes):
    """Each fault is given by its lines."""
    fields = {"id": "sums", "difficulty": "easy", "description": "Review it.", "code": CODE}
    key = (Fault(issue=issue(min(lines)), lines=frozenset(lines)) for lines in faults)
    return Task(faults=tuple(key), **fields | {"check_fixes": says_right} | changes)


@pytest.mark.parametrize(
    ("changes", "total"),
    [
        ({}, 1),
        ({"suggestion": None}, 0.7),
        ({"suggestion": "wrong = 0"}, 0.7),
        ({"suggestion": "right = ("}, 0.7),
        ({"issue_type": "lint"}, 0.7),
        ({"description": "x"}, 0.7),
        ({"description": "x", "suggestion": None}, 0.4),
        ({"severity": "critical"}, 1),
    ],
)
def test_line_description_and_fix_each_earn_their_share(changes, total):
    assert grade(task({3}), [issue(3, **changes)]).total == total


@pytest.mark.parametrize(
    ("line", "changes", "total"),
    [(15, {}, 1), (15, {"suggestion": "wrong = 0"}, 0), (15, {"suggestion": None}, 0), (1, {}, 0)],
)
def test_a_short_range_that_starts_elsewhere_counts_if_it_mends_the_fault(line, changes, total):
    assert grade(task({16}), [issue(line, end_line=17, **changes)]).total == total


@pytest.mark.parametrize(
    ("severity", "total"),
    [("info", 1), ("low", 1), ("medium", 1), ("error", 1), ("high", 1), ("critical", 0.7)],
)
def test_severity_may_be_one_step_off(severity, total):
    assert grade(task({3}, severity_tolerance=1), [issue(3, severity=severity)]).total == total


def test_credit_is_averaged_and_each_false_or_repeated_issue_costs_a_tenth():
    result = grade(task({1}, {2}, {3}, {4}), [issue(n) for n in (1, 2, 3, 3, 9, 999)])
    assert (result.line, result.type, result.fix) == (0.3, 0.225, 0.225)
    assert (result.penalty, result.total) == (0.3, 0.45)
    assert (result.precision, result.recall, result.f1) == (0.5, 0.75, 0.6)


def test_the_penalty_has_no_cap():
    result = grade(task({1}), [issue(1)] * 31)
    assert (result.penalty, result.total) == (3, 0)


def test_a_wide_range_does_not_flag_the_lines_in_it():
    assert grade(task({5}), [issue(1, end_line=20)]).matched == 0


def test_the_best_pairing_is_found_in_any_order():
    issues = [issue(2), issue(1, description="x"), issue(3, suggestion=None), issue(3)]
    (result,) = {grade(task({1, 2}, {2}, {3}), order) for order in permutations(issues)}
    assert (result.matched, result.total) == (3, 0.8)


@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 3)), st.integers(1, 9)))
def test_no_pairing_is_worth_more(worth):
    pairs = best_pairs(worth)
    every = (zip(lefts, range(4), strict=True) for lefts in permutations(range(5), 4))
    assert sum(map(worth.get, pairs)) == max(sum(worth.get(p, 0) for p in each) for each in every)
    assert len({right for _, right in pairs}) == len(pairs)


def test_an_answer_that_cannot_score_has_no_fix_checked():
    issues = [issue(1, suggestion=f"right = {n}") for n in range(MAX_ISSUES)]
    assert grade(task({1}), issues).fixes_checked == Checking.NONE


def test_later_steps_pay_only_for_improvement():
    episode = Episode(task({1}, {2}))
    steps = [episode.step([issue(n) for n in lines]) for lines in ([1], [1], [], [2], [1, 2])]
    assert [step.reward.score for step in steps] == [0.5, 0, 0, 0, 0.5]
    assert [step.cumulative for step in steps] == [0.5, 0.5, 0.5, 0.5, 1]
    assert [step.done for step in steps] == [False] * 4 + [True]
    assert steps[-1].observation.previous_feedback == steps[-1].reward.feedback
    assert "checked statically" in steps[-1].reward.feedback


def test_an_episode_ends_after_eight_steps():
    episode = Episode(task({1}))
    assert [episode.step([]).done for _ in range(8)] == [False] * 7 + [True]
    with pytest.raises(EpisodeOverError, match="reset"):
        episode.step([issue(1)])
    assert (episode.step_count, episode.cumulative) == (8, 0)


@pytest.mark.parametrize("steps", [0, 9])
def test_other_lengths_are_refused(steps):
    with pytest.raises(InputError, match="1 to 8 steps"):
        Episode(task({1}), steps)


def test_a_step_that_fails_changes_nothing():
    def broken(_task, _patches):
        raise ToolError("out of order")

    episode = Episode(task({1}, check_fixes=broken))
    before = episode.observation
    with pytest.raises(ToolError):
        episode.step([issue(1)])
    with pytest.raises(InputError, match="at most 1000 issues"):
        episode.step([issue(1)] * 1001)
    assert (episode.observation, episode.cumulative) == (before, 0)


def test_answers_that_score_nothing_look_alike_until_the_end():
    def rewards(lines):
        episode = Episode(task({1}, {2}), max_steps=2)
        return [episode.step([issue(n, suggestion=None) for n in lines]).reward for _ in range(2)]

    hit, missed = rewards(range(1, 11)), rewards(range(11, 21))
    assert hit[0] == missed[0]
    assert hit[0].breakdown.withheld
    assert (hit[1].breakdown.recall, missed[1].breakdown.recall) == (1, 0)


def test_a_reward_does_not_say_which_issue_was_right():
    answer = [issue(11), issue(17)]
    assert Episode(task({11}, {5})).step(answer) == Episode(task({17}, {8})).step(answer)


@pytest.mark.parametrize(
    "changes",
    [
        {"end_line": 2},
        {"issue_type": "style"},
        {"severity": "fatal"},
        {"description": "x" * 2001},
        {"suggestion": "x" * 10_001},
        {"suggestion": "\ud800"},
        {"sugestion": "right = 0"},
    ],
)
def test_a_malformed_issue_is_refused(changes):
    with pytest.raises(ValidationError):
        issue(3, **changes)
