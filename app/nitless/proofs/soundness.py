"""What can be said of a test from its text alone."""

import ast

from nitless.agents.memory import Witness
from nitless.change.parsing import UNPARSABLE, parse_python

_MOST_LINES = 80
_LONGEST = 4000
_INSPECTING = frozenset(
    {"getsource", "getsourcelines", "findsource", "get_source", "linecache", "dis"}
    | {"__code__", "co_code", "co_consts", "co_names"}
)


def flaw_in(witness: Witness) -> str | None:
    """A clause that says why it is not worth running, if it is not."""
    if len(witness.code) > _LONGEST or witness.code.count("\n") > _MOST_LINES:
        return "it is too long"
    try:
        module = parse_python(witness.code)
    except UNPARSABLE:
        return "it does not parse"
    functions = (n for n in module.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    if all(function.name != "test" for function in functions):
        return "it defines no `test` function"
    nodes = list(ast.walk(module))
    names = {name for node in nodes if (name := _name_in(node))}
    if names & _INSPECTING:
        return "it inspects the code instead of running it"
    if "MemoryError" in (*names, witness.error):
        return "a MemoryError may come from the sandbox's own limit"
    asserts = any(isinstance(node, ast.Assert) for node in nodes) or any(
        name.lower().startswith("assert") for name in names
    )
    is_assertion = witness.error == "AssertionError"
    if is_assertion and asserts and not witness.message.strip():
        return "it does not say with which message it fails"
    if not asserts and (is_assertion or any(_catches(node, witness.error) for node in nodes)):
        return "it cannot fail in the way that it claims"
    return None


def _name_in(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return name
    return None


def _catches(node: ast.AST, error: str) -> bool:
    match node:
        case ast.ExceptHandler(type=None):
            return True
        case ast.ExceptHandler(type=ast.expr() as caught):
            names = set(map(_name_in, ast.walk(caught)))
        case ast.Call(func=function, args=arguments) if _name_in(function) == "suppress":
            names = set(map(_name_in, arguments))
        case _:
            return False
    return not names.isdisjoint({error, "Exception", "BaseException"})
