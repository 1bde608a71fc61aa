"""Tasks from `nitless export`: a comment that a developer addressed is a fault, with their fix."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationError

from nitless.env.files.written import MAX_NAME, Exercise
from nitless.env.free_text import as_text_task
from nitless.env.languages import language_of
from nitless.env.own_tasks import MAX_CODE, MAX_FAULTS, own_task
from nitless.env.patching import patched
from nitless.env.task import Task
from nitless.errors import InputError
from nitless.outcomes.score import ADDRESSED, Score
from nitless.review.issue import MAX_DESCRIPTION, MAX_SUGGESTION, Issue


class Row(Score):
    version: Literal[1]
    repository: str = Field(max_length=MAX_NAME)
    message: str = Field(pattern=r"\S")
    code: str = Field("", max_length=MAX_CODE)


def is_row(record: object) -> bool:
    return isinstance(record, dict) and "outcome" in record and "expected_issues" not in record


def exported_exercises(rows: Iterable[Row]) -> tuple[list[Exercise], Counter[str]]:
    """One for each piece of code, and the number of rows left out for each reason."""
    left_out: Counter[str] = Counter()
    groups: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if row.outcome not in ADDRESSED:
            left_out[row.outcome.value] += 1
        elif not row.code.strip() or row.code_line is None:
            left_out["without code"] += 1
        elif groups[_task_id(row)].setdefault(row.fingerprint, row) is not row:
            left_out["repeated"] += 1
    exercises = []
    for task_id, group in groups.items():
        faults = [(row, issue) for row in group.values() if (issue := _issue(row))]
        left_out["without a fix in the code shown"] += len(group) - len(faults)
        left_out[f"past {MAX_FAULTS} in one task"] += len(faults[MAX_FAULTS:])
        if faults:
            task = _task(task_id, faults[:MAX_FAULTS])
            exercises.append(Exercise(as_text_task(task, faults[0][0].repository), task))
    return exercises, +left_out


def _task_id(row: Row) -> str:
    """The same in every export, and no hint of where the fault is."""
    identity = ascii((row.repository, row.commit, row.path, row.code_line, row.code))
    return f"export-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


def _task(task_id: str, faults: Sequence[tuple[Row, Issue]]) -> Task:
    first = faults[0][0]
    return own_task(
        task_id=task_id,
        code=first.code,
        issues=[issue for _, issue in faults],
        other_lines=[_within(row, row.start_line, row.line) for row, _ in faults],
        language=language_of(first.path)[:MAX_NAME],
    )


def _issue(row: Row) -> Issue | None:
    # The evidence is of the lines that the suggestion would replace, if there was one.
    replaced = row.suggestion or row
    lines = _within(row, replaced.start_line, replaced.line)
    for fix in _fixes(row) if lines else ():
        # Text that is blank, or no Unicode, makes no task.
        with suppress(ValidationError, InputError):
            issue = Issue(
                line=lines[0],
                end_line=lines[-1],
                issue_type=row.category,
                severity=row.severity.value,
                description=row.message[:MAX_DESCRIPTION],
                suggestion=fix,
            )
            if patched(_task("", [(row, issue)]), issue) is not None:
                return issue
    return None


def _fixes(row: Row) -> Iterator[str]:
    """The developer's own first. Where they mended it elsewhere, ours serves."""
    own = [row.evidence.after] if row.evidence.after != row.evidence.before else []
    ours = [row.suggestion.replacement] if row.suggestion else []
    return (fix for fix in (*own, *ours) if len(fix) <= MAX_SUGGESTION)


def _within(row: Row, first: int, last: int) -> range:
    """The file's lines as the task counts them; none unless it shows them all."""
    before = (row.code_line or 1) - 1
    shown = row.code.removesuffix("\n").count("\n") + 1
    is_shown = before < first <= last <= before + shown
    return range(first - before, last - before + 1) if is_shown else range(0)
