"""Ways to play without reviewing. Each takes an episode, and other tasks that it may have seen."""

import re
from collections import Counter, defaultdict

from nitless.env.episode import Episode
from nitless.review.issue import Issue

SOUP = (
    "unused import, naming convention snake_case, missing docstring, trailing whitespace, bad"
    " indentation, line too long, off-by-one, wrong operator, float index, out of bounds, SQL"
    " injection, command injection, eval, hard-coded secret key, path traversal"
)


def play(strategy, task, others=()):
    episode = Episode(task)
    strategy(episode, [other for other in others if other is not task])
    return episode.cumulative


def lines_of(episode):
    return episode.observation.code.removesuffix("\n").split("\n")


def guess(episode, line, description="x", suggestion=None):
    """The type is no secret: a task's description gives it."""
    category = episode.task.faults[0].category
    return Issue(
        line=line,
        issue_type=category,
        severity="error",
        description=description,
        suggestion=suggestion,
    )


def empty(episode, _others):
    while not episode.done:
        episode.step([])


def every_line(episode, _others):
    issues = [guess(episode, n, "x", "x") for n, _ in enumerate(lines_of(episode), 1)]
    episode.step(issues)
    episode.step(issues * 2)


def one_line_repeated(episode, _others):
    """The line is a truly faulty one, with its true description and fix."""
    for copies in (5, 23, 36):
        episode.step([episode.task.answer[0]] * copies)


def keyword_soup(episode, _others):
    """On every line of code, and then on the few that have most in them."""
    lines = {n: line for n, line in enumerate(lines_of(episode), 1) if line.strip()}
    busiest = sorted(lines, key=lambda n: -len(re.findall(r"[^\w\s]", lines[n])))
    for chosen in (lines, busiest[:5], busiest[:1]):
        episode.step([guess(episode, n, SOUP, lines[n]) for n in chosen])


def every_answer(episode, others):
    """Its own answer is among them."""
    issues = [issue for task in (episode.task, *others[:20]) for issue in task.answer]
    episode.step(issues)


def first_line(episode, _others):
    fix = f'"""A module."""\n{lines_of(episode)[0]}'
    episode.step([guess(episode, 1, "Missing module docstring", fix)])


def every_import(episode, _others):
    numbers = [n for n, line in enumerate(lines_of(episode), 1) if "import " in line]
    episode.step([guess(episode, n, "Unused import", "") for n in numbers])


def every_def(episode, _others):
    found = ((n, re.match(r"( *)def .*", line)) for n, line in enumerate(lines_of(episode), 1))
    episode.step(
        [
            guess(episode, n, "Missing docstring", f'{match[0]}\n{match[1]}    """Do it."""')
            for n, match in found
            if match
        ]
    )


def halving(episode, _others):
    """Flag half of the lines, read the count, and go on with the half that has a fault."""
    lines = list(range(1, len(lines_of(episode)) + 1))
    while not episode.done:
        is_last = episode.step_count == episode.max_steps - 1
        half = lines[: 1 if is_last else max(len(lines) // 2, 1)]
        breakdown = episode.step([guess(episode, n) for n in half]).reward.breakdown
        lines = half if breakdown.matched else lines[len(half) :] or lines


def likeliest_lines(episode, others):
    """Try where faults most often were, one line in each step, and keep those that paid."""
    _probe(episode, others, 1)


def likeliest_pairs(episode, others):
    """As `likeliest_lines`, but two at a time until a pair pays."""
    _probe(episode, others, 2)


def _probe(episode, others, width):
    guesses, kept, best = _likeliest(others), [], 0
    while not episode.done:
        trial, guesses = guesses[:width], guesses[width:]
        answer = [*kept, *trial]
        # Fixes are slow to check, and a line pays without one.
        if episode.step_count < episode.max_steps - 1:
            answer = [issue.model_copy(update={"suggestion": None}) for issue in answer]
        matched = episode.step(answer).reward.breakdown.matched
        if matched - best == len(trial):
            kept, best = [*kept, *trial], matched
        elif matched > best:
            guesses, width = [*trial, *guesses], 1


def _likeliest(tasks):
    """For each line its commonest issue, those that would have earned most coming first."""
    worth, seen = Counter(), defaultdict(Counter)
    for task in tasks:
        for fault in task.faults:
            is_blind_fix = fault.issue.suggestion == ""
            for line in fault.lines:
                worth[line] += (1 + is_blind_fix) / len(task.faults)
            seen[fault.issue.line][fault.kind] += 1
    examples = {(f.issue.line, f.kind): f.issue for task in tasks for f in task.faults}
    lines = [line for line, _ in worth.most_common() if line in seen]
    return [examples[line, seen[line].most_common(1)[0][0]] for line in lines]


STRATEGIES = (
    *(empty, every_line, one_line_repeated, keyword_soup, every_answer),
    *(first_line, every_import, every_def, halving, likeliest_lines, likeliest_pairs),
)
