"""All the tasks in a file. One that is wrong stops the load, so none is lost unseen."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from nitless.env.files.exported import Row, exported_exercises, is_row
from nitless.env.files.records import read_records
from nitless.env.files.written import Exercise, written_exercise
from nitless.env.validation import first_problem
from nitless.errors import InputError


class Loaded(NamedTuple):
    exercises: list[Exercise]
    # A sentence on the rows of an export that are no faults, if there are any.
    left_out: str


def load(path: Path) -> Loaded:
    exercises, rows, lines = [], [], dict[str, int]()
    for line, record in read_records(path):
        try:
            if is_row(record):
                rows.append(Row.model_validate(record))
                continue
            exercises.append(exercise := written_exercise(record))
            if (name := exercise.text["task_id"]) in lines:
                raise InputError(f"task_id: {name!r} is already used on line {lines[name]}.")
            lines[name] = line
        except ValidationError as error:
            raise InputError(f"{path}, line {line}: {first_problem(error.errors())}.") from None
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    exported, reasons = exported_exercises(rows)
    left_out = _left_out(reasons, len(rows))
    if not exercises and not exported:
        raise InputError(f"{path} holds no task. {left_out}".strip())
    return Loaded([*exercises, *exported], left_out)


def _left_out(reasons: Counter[str], rows: int) -> str:
    if not reasons:
        return ""
    why = ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())
    return (
        f"Left out {reasons.total():,} of {rows:,} exported comments ({why}): only one that was"
        " applied or fixed is a fault."
    )
