"""A model as a player. A prompt holds the turn and nothing else, so replies can be replayed."""

import json
from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import BaseModel, ValidationError

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.agents.failures import ModelError
from nitless.agents.prompt import Prompt, instructions, quoted, section
from nitless.env.playing.rounds import Answer, Turn
from nitless.env.validation import first_problem
from nitless.errors import InputError, NitlessError, ToolError
from nitless.finding import Category
from nitless.review.issue import MAX_ISSUES, Issue, SeverityName
from nitless.store.cache import Cache, Kind

HUGGING_FACE = "https://router.huggingface.co/v1"
_LONGEST_TEXT = 20_000


class _Reported(BaseModel):
    """Without an `Issue`'s bounds, which not every server takes in a schema."""

    line: int
    end_line: int | None = None
    issue_type: Category
    severity: SeverityName
    description: str
    suggestion: str | None = None


class Review(BaseModel):
    issues: list[_Reported]


class _NoCache(Cache):
    """A model that is being trained keeps its name, so an earlier reply would misreport it."""

    def get(self, kind: Kind, key: object) -> None:
        return None

    def put(self, kind: Kind, key: object, value: bytes) -> None:
        pass


class ModelPlayer:
    def __init__(self, endpoint: Endpoint, names: Mapping[str, str]) -> None:
        """`names` has the variable that stands for each of the product's own."""
        self.endpoint, self._names = endpoint, names

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self | None:
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        names = _other_names(given)
        if names is None:
            return None
        given = {"API_BASE_URL": HUGGING_FACE} | given
        given |= {ours: given.get(theirs, "") for ours, theirs in names.items()}
        try:
            endpoint = Endpoint.from_environment(given)
        except InputError as error:
            raise InputError(_reworded(str(error), names)) from None
        return cls(endpoint, names) if endpoint else None

    def __call__(self, turns: Sequence[Turn]) -> list[Answer | NitlessError]:
        # Each answer is a review, and has a review's budget.
        budget = {"token_budget": self.endpoint.token_budget * len(turns)}
        model = Model(self.endpoint.model_copy(update=budget), _NoCache(""))
        return [self._answer(reply) for reply in model.ask(list(map(prompt_for, turns)), Review)]

    def _answer(self, reply: Review | ModelError) -> Answer | NitlessError:
        if isinstance(reply, ModelError):
            return ToolError(_reworded(f"The model {reply}.", self._names))
        try:
            return tuple(Issue(**dict(each)) for each in reply.issues[:MAX_ISSUES])
        except ValidationError as error:
            return ToolError(
                f"The model wrote an unusable issue ({first_problem(error.errors())})."
            )


def _other_names(given: Mapping[str, str]) -> dict[str, str] | None:
    """Each key goes only with its own address. None means that no model is set up."""
    if "NITLESS_MODEL" in given:
        return {}
    if "MODEL_NAME" not in given:
        return None
    named = {"NITLESS_MODEL": "MODEL_NAME"}
    is_elsewhere = given.get("OPENAI_BASE_URL", HUGGING_FACE).rstrip("/") != HUGGING_FACE
    if "API_BASE_URL" in given or ("HF_TOKEN" in given and not is_elsewhere):
        return named | {"OPENAI_BASE_URL": "API_BASE_URL", "OPENAI_API_KEY": "HF_TOKEN"}
    return named if "OPENAI_BASE_URL" in given or "OPENAI_API_KEY" in given else None


def _reworded(message: str, names: Mapping[str, str]) -> str:
    for ours, theirs in names.items():
        message = message.replace(ours, theirs)
    return message


def prompt_for(turn: Turn) -> Prompt:
    seen = turn.observation
    lines = seen.code.removesuffix("\n").split("\n")
    code = "\n".join(f"{number:>4}|{line}" for number, line in enumerate(lines, 1))
    answered = (json.dumps(issue.model_dump(mode="json")) for issue in turn.last_answer or ())
    return Prompt(
        instructions("env"),
        section("task", quoted(seen.task_description, _LONGEST_TEXT), step=seen.step_count + 1)
        + section("code", code, language=seen.language)
        + section("your_last_answer", "\n".join(answered))
        + section("feedback", quoted(seen.previous_feedback, _LONGEST_TEXT)),
    )
