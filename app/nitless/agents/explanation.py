"""The explanation agent: a finding's words, and answers to questions about it."""

from collections.abc import Sequence
from textwrap import shorten

from pydantic import BaseModel

from nitless.agents.client import Model
from nitless.agents.excerpts import context_of, numbered
from nitless.agents.failures import ModelError
from nitless.agents.issue import Defect
from nitless.agents.prompt import Prompt, instructions, quoted, section
from nitless.agents.sources import Sources

_LONGEST_TITLE = 200
_LONGEST_SENTENCE = 450
_LONGEST_ANSWER = 1500
_LONGEST_TURN = 2000
_MOST_TURNS = 8


class Answer(BaseModel):
    answer: str


def title_of(defect: Defect) -> str:
    return _sentence(defect.consequence, _LONGEST_TITLE)


def explanation_of(defect: Defect) -> str:
    parts = (_sentence(text, _LONGEST_SENTENCE) for text in (defect.failing_input, defect.cause))
    return " ".join(filter(None, parts))


def answer(
    model: Model, sources: Sources, path: str, line: int | None, thread: Sequence[tuple[str, str]]
) -> str:
    """`thread` is who said what, from our comment to the question. Raises `ModelError`."""
    return answer_from(model, code_around(sources, path, line), thread)


def code_around(sources: Sources, path: str, line: int | None) -> str:
    """The part of the prompt that shows what a question is about."""
    if not line or path not in sources.change.by_path:
        return ""
    shown = context_of(sources.read(path), range(line, line + 1))
    passages = [each for each in sources.passages(path) if not shown.isdisjoint(each.span)]
    code = numbered(sources.read(path), shown, passages)
    return section("code", code, path=path, commented_line=line)


def answer_from(model: Model, code: str, thread: Sequence[tuple[str, str]]) -> str:
    parts = [code]
    for speaker, text in (thread[0], *thread[1:][-_MOST_TURNS:]):
        parts.append(section("comment", quoted(text, _LONGEST_TURN), by=speaker))
    (reply,) = model.ask([Prompt(instructions("answer"), "".join(parts))], Answer)
    if isinstance(reply, ModelError):
        raise reply
    if not (text := reply.answer.strip()):
        raise ModelError("gave an empty answer")
    return text if len(text) <= _LONGEST_ANSWER else f"{text[:_LONGEST_ANSWER]} …"


def _sentence(text: str, longest: int) -> str:
    text = shorten(text[: 2 * longest], longest, placeholder=" …")
    return text if not text or text[-1] in ".?!…" else f"{text}."
