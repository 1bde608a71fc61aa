"""The issue agent: it asks for the defects that a change introduces."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, model_validator

from nitless.agents.prompt import instructions

_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def system_prompt() -> str:
    """The explanation is written in the same call, which saves a round."""
    return instructions("issue", "explanation")


class _Lenient(BaseModel):
    """A server that cannot enforce the schema lets a model leave out what is empty."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        return {"removed": "", "cause": "", "affects": [], "resolved": []} | given


class Affected(BaseModel):
    path: str
    line: int


# The fields are in the order of thought: a model commits to a confidence after it has the evidence.
class Defect(_Lenient):
    path: str
    line: int
    quote: str
    removed: str
    failing_input: str
    cause: str
    consequence: str
    affects: list[Affected]
    category: Annotated[Literal["bug", "security"], _ANY_CASE]
    severity: Annotated[Literal["low", "medium", "high", "critical"], _ANY_CASE]
    confidence: Annotated[Literal["low", "medium", "high"], _ANY_CASE]


class Defects(_Lenient):
    defects: list[Defect]
    resolved: list[str]
