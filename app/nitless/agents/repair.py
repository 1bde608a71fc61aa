"""The repair agent: why a program fails, candidate fixes, tests for it, and answers about both."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from nitless.agents.client import Model
from nitless.agents.excerpts import numbered
from nitless.agents.explanation import Answer
from nitless.agents.failures import ModelError
from nitless.agents.fix import Draft
from nitless.agents.prompt import Prompt, instructions, quoted, section
from nitless.change.source import Source

_Reply = TypeVar("_Reply", bound=BaseModel)

_MOST_CANDIDATES = 3
_MOST_ATTEMPTS = 6
_MOST_TURNS = 12
_LONGEST_CAUSE = 1500
_LONGEST_SUMMARY = 200
# Each part's most, as a share of the prompt. The program gets what they leave.
_LONG, _SHORT = 12, 40


class Proposal(BaseModel):
    summary: str
    edits: list[Draft]


class Diagnosis(BaseModel):
    cause: str
    tests_are_wrong: bool
    candidates: list[Proposal]


class Tests(BaseModel):
    code: str
    # Lines that a run of the whole program must print.
    prints: list[str]


class Attempt(NamedTuple):
    summary: str
    diff: str
    outcome: str


@dataclass(frozen=True, kw_only=True)
class Case:
    language: str
    path: str
    source: Source
    # The lines to show first, if not all fit.
    focus: Sequence[int]
    error: str
    neighbours: Mapping[str, Source] = field(default_factory=dict)
    remarks: Sequence[str] = ()
    arguments: Sequence[str] = ()
    stdin: str = ""
    printed: str = ""
    tests: Tests | None = None


def diagnose(model: Model, case: Case, attempts: Sequence[Attempt]) -> Diagnosis:
    """Like the others here, it raises `ModelError`."""
    longest = model.endpoint.prompt_characters // _SHORT
    # Their numbers keep one round's prompt from being the last one's, whose reply is cached.
    earlier = [
        section("rejected", quoted(f"{diff or summary}\n{outcome}", longest), number=number)
        for number, (summary, diff, outcome) in enumerate(attempts, 1)
    ]
    reply = _ask(model, "debug-repair", case, "".join(earlier[-_MOST_ATTEMPTS:]), Diagnosis)
    return Diagnosis(
        cause=_tidy(reply.cause, _LONGEST_CAUSE),
        tests_are_wrong=reply.tests_are_wrong,
        candidates=[
            Proposal(summary=_tidy(each.summary, _LONGEST_SUMMARY), edits=each.edits)
            for each in reply.candidates[:_MOST_CANDIDATES]
        ],
    )


def write_tests(model: Model, case: Case, form: str, edit: str, complaint: str) -> Tests:
    """`edit` is the fix so far, and `complaint` what was wrong with the case's own tests."""
    longest = model.endpoint.prompt_characters // _LONG
    parts = {"fix": edit, "complaint": complaint, "form": form}
    ending = "".join(section(tag, quoted(text, longest)) for tag, text in parts.items())
    return _ask(model, "debug-tests", case, ending, Tests)


def answer(model: Model, case: Case, facts: Mapping[str, str], turns: Sequence[str]) -> str:
    """`turns` are the questions and answers so far, ending in a question."""
    longest = model.endpoint.prompt_characters // _SHORT
    parts = [section(tag, quoted(text, 3 * longest)) for tag, text in facts.items()]
    talk = [section(("question", "answer")[n % 2], quoted(t, longest)) for n, t in enumerate(turns)]
    reply = _ask(model, "debug-chat", case, "".join(parts + talk[-_MOST_TURNS:]), Answer)
    return reply.answer.strip()


def _ask(model: Model, name: str, case: Case, ending: str, shape: type[_Reply]) -> _Reply:
    system, most = instructions(name), model.endpoint.prompt_characters
    run = "".join(_run_of(case, most)) + ending
    room = most - len(system) - len(run)
    code = section("program", _fitted(case, room), path=case.path, language=case.language)
    for path, source in case.neighbours.items():
        whole = section("neighbour", numbered(source, range(1, len(source.lines) + 1)), path=path)
        code += whole if len(code) + len(whole) <= room else ""
    (reply,) = model.ask([Prompt(system, code + run)], shape)
    if isinstance(reply, ModelError):
        raise reply
    return reply


def _run_of(case: Case, most: int) -> Iterator[str]:
    yield section("linters", quoted("\n".join(case.remarks), most // _SHORT))
    yield section("arguments", quoted(shlex.join(case.arguments), most // _SHORT))
    yield section("input", quoted(case.stdin, most // _SHORT))
    yield section("printed", quoted(case.printed, most // _SHORT))
    if tests := case.tests:
        yield section("tests", quoted(tests.code, most // _LONG))
        yield section("must_print", quoted("\n".join(tests.prints), most // _SHORT))
    yield section("failure", quoted(case.error, 2 * most // _LONG))


def _fitted(case: Case, room: int) -> str:
    """As many lines as there is room for, the nearest to the failure first."""
    lines, focus = case.source.masked_lines, [*case.focus[:3], 1]
    shown = []
    for number in sorted(range(1, len(lines) + 1), key=lambda n: min(abs(n - f) for f in focus)):
        room -= len(numbered(case.source, [number])) + 1
        if room < 0:
            break
        shown.append(number)
    return numbered(case.source, shown)


def _tidy(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[:longest]} …"
