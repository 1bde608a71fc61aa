"""What is wrong with a user's JSON, in one line."""

from collections.abc import Mapping, Sequence
from typing import Any

_LONGEST_PLACE = 100


def first_problem(errors: Sequence[Mapping[str, Any]]) -> str:
    """Of pydantic's errors. The value is left out, as it may be huge."""
    error = errors[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    place = ascii("".join(steps).removeprefix(".")[:_LONGEST_PLACE])[1:-1]
    problem = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("model_type", "model_attributes_type"):
        problem = "Input should be a JSON object"
    return f"{place}: {problem}" if place else str(problem)
