"""Calls a module's functions, and gives back plain data. It also runs in the sandbox."""

import json
import marshal
from collections.abc import Callable, Sequence
from typing import Any


def observe(code: str, plan: Sequence[tuple[str, Sequence[bytes]]]) -> str:
    """`plan` holds expressions for functions, each with the marshalled arguments of its calls."""
    module = load(code)
    functions = [(eval(probe, module), calls) for probe, calls in plan]
    return json.dumps([[outcome(each, call) for call in calls] for each, calls in functions])


def load(code: str) -> dict[str, Any]:
    module: dict[str, Any] = {"__name__": "program"}
    exec(code, module)
    return module


def outcome(function: Callable[..., object], arguments: bytes) -> object:
    try:
        return _plain(function(*marshal.loads(arguments)))
    except Exception as error:
        return {"raised": type(error).__name__}


def _plain(value: object) -> object:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {"dict": sorted(map(_plain, value.items()), key=repr)}
    return {"other": type(value).__name__}
