"""Naming what a fault is about from its code, where the tool's message does not."""

import ast

from nitless.graders.assignments import assignments_to
from nitless.graders.fault import Fault
from nitless.graders.syntax import last_name


def subject_in_code(fault: Fault) -> str:
    match fault.family.subject_in_code:
        case "callee" if fault.call:
            return last_name(fault.call.func)
        case "coroutine" if fault.nodes:
            return _coroutine_function(fault)
    return ""


def _coroutine_function(fault: Fault) -> str:
    """The function whose result is used: `fetch`, in `fetch()["a"]` or after `r = fetch()`."""
    node = fault.nodes[0]
    match node:
        case ast.Attribute(value=node) | ast.Subscript(value=node):
            pass
        case ast.Call(func=callee) if fault.alert.rule == "ty/not-callable":
            node = callee
    candidates: list[ast.AST | None] = [node]
    if isinstance(node, ast.Name):
        given = assignments_to(node.id, fault.statement, fault.source.outline)
        candidates = [each.value for each in given]
    return next((last_name(each.func) for each in candidates if isinstance(each, ast.Call)), "")
