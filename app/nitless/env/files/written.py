"""A task as a user writes it."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from nitless.config import as_list, lower_case
from nitless.env.free_text import TextTask, as_text_task
from nitless.env.own_tasks import MAX_CODE, MAX_FAULTS, own_task
from nitless.env.patching import patched
from nitless.env.task import Difficulty, Task
from nitless.errors import InputError
from nitless.review.issue import MAX_DESCRIPTION, MAX_SUGGESTION, Issue

MAX_NAME = 200
MAX_PROBLEM = 10_000


@dataclass(frozen=True)
class Exercise:
    """A task in both forms. One that was written in free text has no lines."""

    text: TextTask
    by_line: Task | None = None
    # Where there is no `by_line` to say.
    language: str = "python"


def _tidy(text: str) -> str:
    if not text.strip():
        raise ValueError("Input should not be blank")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


_Tidy = AfterValidator(_tidy)
_Said = Annotated[str, Field(max_length=MAX_DESCRIPTION), _Tidy]
_Fix = Annotated[str, Field(max_length=MAX_SUGGESTION), _Tidy]


class _Written(BaseModel):
    """Other fields are the user's own. The aliases are the names in an HTTP observation."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    task_id: Annotated[str, Field(max_length=MAX_NAME), _Tidy]
    repository_id: str = Field("", max_length=MAX_NAME)
    problem_description: str = Field(
        "Review this code, and fix the faults that you find.",
        max_length=MAX_PROBLEM,
        validation_alias=AliasChoices("problem_description", "task_description"),
    )
    code_input: Annotated[str, Field(max_length=MAX_CODE), _Tidy] = Field(
        validation_alias=AliasChoices("code_input", "code")
    )
    difficulty_level: Annotated[Difficulty, BeforeValidator(lower_case)] = "medium"
    language: Annotated[str, Field(max_length=MAX_NAME), BeforeValidator(lower_case)] = "python"


class _InFreeText(_Written):
    expected_issues: Annotated[
        list[_Said], Field(min_length=1, max_length=MAX_FAULTS), BeforeValidator(as_list)
    ]
    expected_fixes: Annotated[list[_Fix], Field(max_length=MAX_FAULTS), BeforeValidator(as_list)]


class _ByLine(_Written):
    expected_issues: list[Issue] = Field(max_length=MAX_FAULTS)


def written_exercise(record: Any) -> Exercise:
    """It raises `ValidationError` or `InputError`."""
    if not isinstance(record, dict):
        raise InputError("Input should be a JSON object.")
    # A table's empty cells arrive as null.
    record = {name: value for name, value in record.items() if value is not None}
    issues = record.get("expected_issues")
    if isinstance(issues, list) and issues and isinstance(issues[0], dict):
        if record.get("expected_fixes"):
            raise InputError("expected_fixes: give each issue its own `suggestion` instead.")
        return _by_line(_ByLine.model_validate(record))
    given = _InFreeText.model_validate(record)
    return Exercise(
        TextTask(
            task_id=given.task_id,
            repository_id=given.repository_id,
            problem_description=given.problem_description,
            code_input=given.code_input,
            difficulty_level=given.difficulty_level,
            expected_issues=tuple(given.expected_issues),
            expected_fixes=tuple(given.expected_fixes),
        ),
        language=given.language,
    )


def _by_line(given: _ByLine) -> Exercise:
    try:
        task = own_task(
            task_id=given.task_id,
            code=given.code_input,
            issues=given.expected_issues,
            language=given.language,
            difficulty=given.difficulty_level,
            description=given.problem_description,
        )
    except InputError as error:
        raise InputError(f"expected_issues: {error}") from None
    for index, issue in enumerate(task.answer):
        # No answer could match it, so the task could not be solved.
        if issue.suggestion is not None and patched(task, issue) is None:
            raise InputError(
                f"expected_issues[{index}].suggestion: in place of line {issue.line}, it does not"
                " parse, changes no code or only silences a tool. Give code, or leave it out."
            )
    return Exercise(as_text_task(task, given.repository_id), task)
