"""The proof agent: it asks for a test that fails if a finding is right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, model_validator

from nitless.agents.client import Model
from nitless.agents.excerpts import context_of, numbered
from nitless.agents.failures import ModelError
from nitless.agents.memory import LONGEST_TEXT, Witness
from nitless.agents.prompt import Prompt, instructions, quoted, section
from nitless.agents.related import Snippet, by_symbol
from nitless.agents.sources import Sources
from nitless.change.source import Source
from nitless.finding import Finding

_LONGEST_DESCRIPTION = 1500
_LONGEST_OUTCOME = 3000
_LONGEST_CLAIM = 200
_MOST_CODE_CHARACTERS = 30_000
_ROW_CHARACTERS = 8
_MOST_IMPORT_LINES = 60


@dataclass(frozen=True)
class Request:
    finding: Finding
    # The names by which its file may be imported.
    modules: Sequence[str]
    # For a second attempt: the first, and what was wrong with it.
    earlier: Witness | None = None
    outcome: str = ""


class _Draft(BaseModel):
    plan: str
    test: str | None
    error: str
    message: str

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data: Any) -> Any:
        """A server that cannot enforce the schema lets a model leave out what is empty."""
        if not isinstance(data, dict | None):
            return data
        given = {key: value for key, value in (data or {}).items() if value is not None}
        return {"plan": "", "test": None, "error": "", "message": ""} | given

    @property
    def witness(self) -> Witness | None:
        if not self.test or not self.test.strip():
            return None
        return Witness(
            code=self.test.replace("\r\n", "\n").strip()[: LONGEST_TEXT - 1] + "\n",
            error=self.error.strip().rpartition(".")[2][:_LONGEST_CLAIM] or "AssertionError",
            message=self.message[:_LONGEST_CLAIM],
        )


class DraftedProof(BaseModel):
    proof: _Draft


def draft_tests(
    model: Model, requests: Sequence[Request], sources: Sources, python: str
) -> list[Witness | ModelError | None]:
    """One call for each, all in one round. None where the model gives no test."""
    system = instructions("proof")
    room = model.endpoint.prompt_characters - len(system)
    prompts = [Prompt(system, _message(each, sources, python, room)) for each in requests]
    return [
        reply if isinstance(reply, ModelError) else reply.proof.witness
        for reply in model.ask(prompts, DraftedProof)
    ]


def _message(request: Request, sources: Sources, python: str, room: int) -> str:
    finding = request.finding
    defect = section(
        "defect",
        quoted(f"{finding.message} {finding.explanation}", _LONGEST_DESCRIPTION),
        path=finding.path,
        flagged=f"{finding.start_line}-{finding.line}",
        module=" or ".join(request.modules),
        python=python,
    )
    retry = ""
    if earlier := request.earlier:
        claim = {"error": earlier.error, "message": earlier.message}
        retry = section("earlier_test", quoted(earlier.code, LONGEST_TEXT), **claim)
        retry += section("outcome", quoted(request.outcome, _LONGEST_OUTCOME))
    room = min(room - len(defect) - len(retry), _MOST_CODE_CHARACTERS)
    return defect + _code(finding, sources, room) + retry


def _code(finding: Finding, sources: Sources, room: int) -> str:
    shown: dict[str, set[int]] = {}
    for path, lines in _snippets(finding, sources):
        texts, new = sources.read(path).lines, lines - shown.get(path, set())
        size = sum(len(texts[line - 1]) + _ROW_CHARACTERS for line in new)
        if new and (size <= room or not shown):
            shown.setdefault(path, set()).update(new)
            room -= size
    parts = []
    for path, chosen in shown.items():
        edits = sources.passages(path) if path in sources.change.by_path else []
        passages = [each for each in edits if not chosen.isdisjoint(each.span)]
        parts.append(section("code", numbered(sources.read(path), chosen, passages), path=path))
    return "".join(parts)


def _snippets(finding: Finding, sources: Sources) -> Iterator[Snippet]:
    """The most useful first. A test must build what the flagged code needs, so it gets much."""
    path, source = finding.path, sources.read(finding.path)
    around = frozenset(context_of(source, range(finding.start_line, finding.line + 1)))
    yield Snippet(path, around)
    yield Snippet(path, frozenset(source.import_lines[:_MOST_IMPORT_LINES]))
    yield from (Snippet(path, lines) for lines in _constructors(source, finding.line))
    for place in finding.related:
        if sources.can_show(place.path):
            lines = context_of(sources.read(place.path), range(place.line, place.line + 1))
            yield Snippet(place.path, frozenset(lines))
    passages = sources.passages(path)
    yield from by_symbol([each for each in passages if not around.isdisjoint(each.span)], sources)
    for passage in sorted(passages, key=lambda each: each.distance(finding.line)):
        yield Snippet(path, frozenset(context_of(source, passage.added, reach=5)))
    yield Snippet(path, frozenset(range(1, len(source.lines) + 1)))
    # Where the whole does not fit, the nearest definitions may.
    for block in sorted(source.blocks.all, key=lambda each: abs(each.header - finding.line)):
        yield Snippet(path, frozenset(block.lines))


def _constructors(source: Source, line: int) -> Iterator[frozenset[int]]:
    for block in source.blocks.all:
        if block.name in ("__init__", "__new__") and block.parent and line in block.parent.lines:
            yield frozenset(block.lines)
