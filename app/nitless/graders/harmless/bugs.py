"""Shapes of code that look like a bug or a leftover, but are none."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache

from nitless.change.source import Source
from nitless.graders.fault import Fault
from nitless.graders.syntax import dotted, spine

_CHANGES = (
    r"\b{0}(\.(append|extend|insert|add|update|setdefault|pop\w*|remove|discard|clear|sort)\("
    r"|\[.{{0,500}}\]\s*+[-+|]?=(?!=)|\s*[+|]=)|^del {0}\[|^(return|self\.\w[^=]*+=) {0}$"
)
_GROWN = re.compile(r"\b(\w++)(?:\.(?:append|extend|insert)\(| ?\+=)")
_SHRUNK = re.compile(r"\b(\w++)\.(?:pop|remove)\(")
_HANDED_ON = re.compile(r"[(,] ?(\w++)(?=[,)])")
_UNPACKED = re.compile(
    r"sequence defined at line (?P<line>\d+)(?P<elsewhere> of [^:]*+)?:"
    r" left side has (?P<takes>\d+) labels?, right side has (?P<has>\d+)"
)


def _is_never_evaluated(fault: Fault) -> bool:
    """A name in a quoted annotation."""
    return bool(fault.statement.nodes) and fault.subject not in fault.statement.names


def _replaces_no_definition(fault: Fault) -> bool:
    """A repeated import loses nothing, and a parameter that shares a name asks for a fixture."""
    return fault.statement.keyword not in ("def", "class") or (
        fault.subject not in fault.statement.binds
    )


def _default_is_only_read(fault: Fault) -> bool:
    arguments = next((n for n in fault.statement.nodes if isinstance(n, ast.arguments)), None)
    if not arguments:
        return False
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    defaults = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    shared = [a.arg for a, d in defaults if d and not isinstance(d, ast.Constant | ast.Name)]
    # A private one is a cache, shared on purpose.
    names = "|".join(name for name in shared if not name.startswith("_"))
    changes = re.compile(_CHANGES.format(f"({names})"))
    body = fault.source.outline.body_of(fault.statement)
    return not names or not any(changes.search(statement.text) for statement in body)


def _reraises(fault: Fault) -> bool:
    return any(s.keyword == "raise" for s in fault.source.outline.body_of(fault.statement))


def _makes_a_generator(fault: Fault) -> bool:
    return fault.statement.keyword == "yield"


def _may_call_another(fault: Fault) -> bool:
    """Through a variable or `cls`, the callee that ty inferred is only one of several."""
    inferred = fault.family.subject_of(fault.alert.message)
    names = spine(fault.call.func) if fault.call else sorted(fault.statement.names)
    if not inferred:
        is_indirect = re.search(r"parameter \d|`object\.", fault.alert.message)
        return bool(is_indirect) or (names[-1:] == ["cls"] if fault.call else "cls" in names)
    if inferred == "__call__" or inferred in names or "super" in names:
        return False
    # A class or an import stands for one thing, also under a name other than the definition's.
    if not fault.call or not dotted(fault.call.func):
        return True
    kinds = {each.keyword for each in fault.source.outline.binding(names[0])}
    function = fault.statement.function
    is_fixed = kinds <= {"import", "from"} or (kinds == {"class"} and len(names) == 1)
    return not kinds or not is_fixed or (function is not None and names[0] in function.names)


def _is_awaited_later(fault: Fault) -> bool:
    """`if result: await result` allows for a function that a subclass makes an ordinary one."""
    function, variable = fault.statement.function, fault.nodes[0] if fault.nodes else None
    if not function or not isinstance(variable, ast.Name) or "truthy" not in fault.alert.message:
        return False
    return any(
        isinstance(node, ast.Await) and variable.id in map(dotted, ast.walk(node))
        for statement in fault.source.outline.body_of(function)
        for node in statement.nodes
    )


def _removes_nothing(fault: Fault) -> bool:
    """Adding to a list that is being walked is the usual way to write a work queue."""
    return not re.search(r"^del |\.(remove|discard|pop|popitem|clear)\(", fault.statement.text)


def _may_have_an_effect(fault: Fault) -> bool:
    """Reading a property can, and pipelines are wired with `>>` and `|`."""
    match fault.statement.nodes:
        case [_, ast.Expr(), ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Mod()), *_]:
            return False
        # Elsewhere, it probes a key or fills a `defaultdict`.
        case [_, ast.Expr(), ast.Subscript(), *_] if function := fault.statement.parent:
            *_, last = fault.source.outline.body_of(function)
            return function.keyword != "def" or last is not fault.statement
    return True


def _unpacks_a_resized_list(fault: Fault) -> bool:
    """pylint takes a list to keep the length that it was written with."""
    if not (said := _UNPACKED.search(fault.alert.message)):
        return False
    if said["elsewhere"] or said["has"] == "0":
        return said["has"] == "0"
    written = fault.source.statement_at(fault.source.git_line(int(said["line"])))
    needed = _GROWN if int(said["has"]) < int(said["takes"]) else _SHRUNK
    return "[" in written.text and not written.binds.isdisjoint(_resized(fault.source, needed))


@lru_cache(maxsize=2)
def _resized(source: Source, how: re.Pattern[str]) -> frozenset[str]:
    """A function that is handed a list may resize it either way."""
    return frozenset([*how.findall(source.python_text), *_HANDED_ON.findall(source.python_text)])


CHECKS: dict[str, Callable[[Fault], bool]] = {
    "undefined-name": _is_never_evaluated,
    "redefinition": _replaces_no_definition,
    "mutable-default": _default_is_only_read,
    "function-as-condition": lambda fault: not fault.subject,
    "unawaited-result": _is_awaited_later,
    "discarded-value": _may_have_an_effect,
    "changed-while-iterating": _removes_nothing,
    "unbalanced-unpacking": _unpacks_a_resized_list,
    "missing-argument": _may_call_another,
    "unexpected-argument": _may_call_another,
    # A subclass may override the method with one that does return something.
    "result-of-nothing": lambda fault: bool(re.search(r"=\s*self\.\w+\(", fault.statement.text)),
    "missing-return": lambda fault: (
        "always" not in fault.alert.message or "NoReturn" in fault.statement.names
    ),
    "missing-attribute": lambda fault: "`None`" in fault.alert.message or "__" in fault.subject,
    "unreachable-code": _makes_a_generator,
    "debugger-call": lambda fault: fault.statement.keyword in ("import", "from"),
    "bare-except": _reraises,
}
