"""Calls a module's functions, and writes down what they give. It also runs in the sandbox."""

import marshal
from collections.abc import Callable, Sequence

# Keeps exact halves from being rounded either way by a right fix that adds in another order.
_NUDGE = 1.234e-10


def observe(code: str, plan: Sequence[tuple[str, Sequence[bytes]]]) -> str:
    """`plan` holds expressions for functions, each with the marshalled arguments of its calls.

    The result has a line for each function, with a tab between calls.
    """
    module = load(code)
    functions = [(eval(probe, module), calls) for probe, calls in plan]  # nosec B307
    return "\n".join("\t".join(outcome(each, call) for call in calls) for each, calls in functions)


def load(code: str) -> dict[str, object]:
    module: dict[str, object] = {"__name__": "program"}
    exec(code, module)  # nosec B102
    return module


def outcome(function: Callable[..., object], arguments: bytes) -> str:
    try:
        return _written(function(*marshal.loads(arguments)))
    except Exception as error:
        return f"raised {type(error).__name__}"


def _written(value: object) -> str:
    """The same for a list and a tuple, for 2 and 2.0, and for a dict in any order."""
    if isinstance(value, (int, float)):
        return f"{value + _NUDGE:.6f}"
    if isinstance(value, (list, tuple)):
        return f"[{','.join(map(_written, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(sorted(map(_written, value.items())))}}}"
    return ascii(value) if value is None or isinstance(value, str) else type(value).__name__
