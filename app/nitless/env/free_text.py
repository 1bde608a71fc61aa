"""Tasks that are answered in prose, without line numbers, and what such an answer is worth."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, NotRequired, TypedDict

from nitless.env.likeness import Expected, terms
from nitless.env.matching import best_pairs
from nitless.env.reward import PENALTY, Breakdown
from nitless.env.task import Task
from nitless.errors import InputError
from nitless.review.issue import MAX_ISSUES, Issue

# Of each of an action's two parts.
MAX_ANSWER = 100_000
PARTS = ("identified_issues", "suggested_fixes")
_LINE = re.compile(r"\blines? (\d{1,7})\b:?", re.IGNORECASE)
_HOW_TO_ANSWER = (
    f'Begin each issue with its line, as in "Line 12: ..."; a line with no fault costs {PENALTY}.'
    " Give each fix as the corrected code, or as Remove and the line. A fix counts only if its"
    " fault's line is among the issues."
)


class TextTask(TypedDict):
    """A replaced `compute_reward` is given this, so its keys are those of a task file."""

    task_id: str
    repository_id: str
    problem_description: str
    code_input: str
    difficulty_level: str
    expected_issues: tuple[str, ...]
    expected_fixes: tuple[str, ...]
    # For each issue and its fix, the lines of which an answer must name one.
    expected_lines: NotRequired[tuple[frozenset[int], ...]]


class _Half(NamedTuple):
    credit: float = 0.0
    answers: int = 0
    matched: int = 0
    surplus: int = 0
    # Where lines are expected: the faults whose line was named, and the answers that named another.
    located: frozenset[int] = frozenset()
    misplaced: int = 0

    def cost(self, share: float) -> float:
        return PENALTY * max(share * self.surplus, self.misplaced)


def as_text_task(task: Task, repository: str = "") -> TextTask:
    fixed = [issue for issue in task.answer if issue.suggestion is not None]
    return TextTask(
        task_id=task.id,
        repository_id=repository,
        problem_description=task.description,
        code_input=task.code,
        difficulty_level=task.difficulty,
        expected_issues=tuple(issue.description for issue in task.answer),
        expected_fixes=tuple(fix_as_text(issue, task.code) for issue in fixed),
    )


def with_lines(task: Task, repository: str) -> TextTask:
    """For a generated task. It has few kinds of fault, so a list of those would pay by itself."""
    text = as_text_task(task, repository)
    text["problem_description"] += f"\n\n{_HOW_TO_ANSWER}"
    text["expected_issues"] = tuple(f"Line {each.line}: {each.description}" for each in task.answer)
    text["expected_lines"] = tuple(fault.lines for fault in task.faults)
    return text


def fix_as_text(issue: Issue, code: str) -> str:
    """An empty suggestion deletes its lines, which prose has to say."""
    if issue.suggestion is None:
        return ""
    deleted = " ".join(map(str.strip, code.split("\n")[issue.line - 1 : issue.last_line]))
    return issue.suggestion.strip() or f"Remove {deleted or 'the blank line'}"


def checked_action(action: object) -> dict[str, str | tuple[str, ...]]:
    """With both parts, each a string or a tuple of strings."""
    if not isinstance(action, Mapping) or not set(action) <= set(PARTS):
        raise InputError(f"An action is a dict with the keys {' and '.join(PARTS)}.")
    parts = {name: action.get(name, "") for name in PARTS}
    for name, part in parts.items():
        texts = [part] if isinstance(part, str) else part
        if not isinstance(texts, list | tuple) or not all(isinstance(t, str) for t in texts):
            raise InputError(f"{name} is a string or a list of strings.")
        if len(texts) > MAX_ISSUES or sum(map(len, texts)) > MAX_ANSWER:
            raise InputError(
                f"{name} has at most {MAX_ISSUES:,} items and {MAX_ANSWER:,} characters."
            )
    return {name: part if isinstance(part, str) else tuple(part) for name, part in parts.items()}


def grade_text(task: TextTask, action: Mapping[str, Any]) -> Breakdown:
    """Half for issues, under `type`, and half for fixes. A task may expect no fixes."""
    action, shown = checked_action(action), f"{task['problem_description']}\n{task['code_input']}"
    wanted, wanted_fixes = tuple(task["expected_issues"]), tuple(task["expected_fixes"])
    share = 0.5 if wanted_fixes else 1.0
    if lines := task.get("expected_lines"):
        judge = partial(_on_lines, _expected(tuple(map(_unplaced, wanted)), shown), lines)
    else:
        judge = partial(_half, _expected(wanted, shown))
    issues = _best_reading(action["identified_issues"], judge, share)
    # Or "Remove import" would pay without a look at the code.
    earning = issues.located if lines else range(len(wanted_fixes))
    judge = partial(_half, _expected(wanted_fixes, shown), may_pair=lambda _, e: e in earning)
    fixes = _best_reading(action["suggested_fixes"], judge, 1 - share) if wanted_fixes else _Half()
    named, mended = share * issues.credit, (1 - share) * fixes.credit
    penalty = issues.cost(share) + fixes.cost(1 - share)
    return Breakdown(
        total=round(max(0.0, named + mended - penalty), 6),
        type=round(named, 6),
        fix=round(mended, 6),
        penalty=round(penalty, 6),
        precision=round(issues.matched / max(issues.answers, 1), 6),
        recall=round(issues.matched / len(wanted), 6),
        f1=round(2 * issues.matched / (issues.answers + len(wanted)), 6),
        matched=issues.matched,
        described=issues.matched,
        fixed=min(fixes.matched, issues.matched),
        false_issues=issues.answers - issues.matched,
    )


def _best_reading(
    part: str | Sequence[str], judge: Callable[[Sequence[str]], _Half], share: float
) -> _Half:
    """A string has an answer on each line or, as a fix may have several, in each paragraph."""
    readings = [part.splitlines(), re.split(r"\n\s*\n", part)] if isinstance(part, str) else [part]
    halves = (judge([answer for answer in each if answer.strip()]) for each in readings)
    return max(halves, key=lambda half: share * half.credit - half.cost(share))


_expected = lru_cache(maxsize=64)(Expected.among)


def _unplaced(text: str) -> str:
    return _LINE.sub("", text, count=1)


def _on_lines(
    expected: Sequence[Expected], lines: Sequence[Collection[int]], answers: Sequence[str]
) -> _Half:
    places = {a: int(named[1]) for a, text in enumerate(answers) if (named := _LINE.search(text))}
    pairs = {(a, e) for a, line in places.items() for e, own in enumerate(lines) if line in own}
    located = frozenset(e for _, e in best_pairs(dict.fromkeys(pairs, 1)))
    half = _half(expected, list(map(_unplaced, answers)), lambda a, e: (a, e) in pairs)
    return half._replace(located=located, misplaced=len(places) - len(located))


def _half(
    expected: Sequence[Expected],
    answers: Sequence[str],
    may_pair: Callable[[int, int], bool] = lambda _answer, _expected: True,
) -> _Half:
    surplus = max(0, len(answers) - len(expected))
    # Past this the other half cannot make up for it, so there is no need to compare.
    if PENALTY * surplus >= 2:
        return _Half(answers=len(answers), surplus=surplus)
    worth = {}
    for a, answer in enumerate(answers):
        given = terms(answer)
        for e, each in enumerate(expected):
            if may_pair(a, e) and (credit := each.credit(answer, given)):
                worth[a, e] = credit
    pairs = best_pairs(worth)
    credit = sum(worth[pair] for pair in pairs) / (len(expected) + surplus)
    return _Half(credit, len(answers), len(pairs), surplus)
