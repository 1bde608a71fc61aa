"""The issue agent: it asks for the defects that a change introduces."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ModelWrapValidatorHandler,
    PrivateAttr,
    ValidationError,
    model_validator,
)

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
    _malformed: int = PrivateAttr(0)

    @property
    def is_whole(self) -> bool:
        return not self._malformed

    @model_validator(mode="wrap")
    @classmethod
    def _keep_the_sound(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """One malformed defect must not cost the others."""
        try:
            return validate(data)
        except ValidationError as error:
            places = (problem["loc"] for problem in error.errors())
            bad = {place[1] for place in places if place[:1] == ("defects",) and len(place) > 1}
            if not bad or len(bad) == len(data["defects"]):
                raise
        reply = validate(
            data | {"defects": [d for n, d in enumerate(data["defects"]) if n not in bad]}
        )
        reply._malformed = len(bad)
        return reply
