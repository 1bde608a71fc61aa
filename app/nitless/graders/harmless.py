"""For each family that has them, the shapes of code in which it does no harm."""

import ast
import re
from collections.abc import Callable, Iterator

from nitless.graders.fault import Fault

_SUPPLIED_NAMES = frozenset({"get_ipython", "__IPYTHON__", "WindowsError", "reveal_type"})
_CHANGES = (
    r"\b{0}(\.(append|extend|insert|add|update|setdefault|pop\w*|remove|discard|clear|sort)\("
    r"|\[.*\]\s*[-+|]?=(?!=)|\s*[+|]=)|^del {0}\[|^(return|self\.\w+[^=]*=) {0}$"
)
_SQL_STRUCTURE = re.compile(
    r"table|tbl|col(umn)?s?\b|column|fields?\b|schema|placeholder|marks|clause|\bsql|query"
    r"|quote|escape|\bint\(|\blen\(|['\"](\?|%s)",
    re.IGNORECASE,
)
_QUOTED_VALUE = re.compile(r"(=|\bLIKE)\s*'%*(\{\w*\}|%s|\"\s*\+)", re.IGNORECASE)
_SHELL_QUOTED = re.compile(r"([\w.]*quote|shlex\.join|int|len)\(.*\)")
_ROUND_TRIP = re.compile(r"\bloads\(\s*[\w.]*dumps\(")
_CREDENTIAL = re.compile(r"passw|pwd|secret|token|signature|nonce|salt|api_?key|otp\b", re.I)
_NOT_A_SECRET = re.compile(
    r"[\s{}<>]|://|^[$%/.~-]|^[A-Z0-9]+(_[A-Z0-9]+)+$|^[a-z_]+(\.\w+)+$|(.)\3{3}"
    r"|(?i:example|change.?me|dummy|your|placeholder|redacted|sha\d|utf-?8)"
)
_SHORTEST_SECRET = 6


def is_harmless(fault: Fault) -> bool:
    check = _CHECKS.get(fault.family.name)
    return check is not None and check(fault)


def _is_never_evaluated(fault: Fault) -> bool:
    """A name in a quoted annotation, or one that the interpreter supplies."""
    in_string_only = fault.statement.nodes and fault.subject not in fault.statement.names
    return bool(in_string_only) or fault.subject in _SUPPLIED_NAMES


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
    if not fault.subject:
        is_indirect = re.search(r"parameter \d|`object\.", fault.alert.message)
        return bool(is_indirect) or "cls(" in fault.statement.text
    is_named = not fault.statement.names.isdisjoint({fault.subject, "super"})
    is_renamed = f"{fault.subject} as ".encode() in fault.source.content
    return not (is_named or is_renamed or fault.subject == "__call__")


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


def _runs_own_code(fault: Fault) -> bool:
    calls = [
        node
        for node in fault.statement.nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("eval", "exec")
    ]
    is_literal = calls and all(c.args and isinstance(c.args[0], ast.Constant) for c in calls)
    # The usual way for a build script to read the package's version.
    return bool(is_literal) or (fault.path.endswith("setup.py") and "exec" in fault.statement.names)


def _pastes_only_structure(fault: Fault) -> bool:
    """Table and column names cannot be parameters, so they have to be pasted in."""
    if _QUOTED_VALUE.search(fault.statement.text):
        return False
    pasted = [ast.unparse(value) for value in _pasted_values(fault.statement.nodes)]
    return bool(pasted) and all(
        value.rpartition(".")[2].isupper() or _SQL_STRUCTURE.search(value) for value in pasted
    )


def _pastes_only_quoted(fault: Fault) -> bool:
    pasted = [ast.unparse(value) for value in _pasted_values(fault.statement.nodes)]
    is_quoted = bool(pasted) and all(map(_SHELL_QUOTED.fullmatch, pasted))
    # Both tools say this of a command that is one literal.
    return is_quoted or "seems safe" in fault.alert.message.lower()


def _pasted_values(nodes: tuple[ast.AST, ...]) -> Iterator[ast.expr]:
    for node in nodes:
        match node:
            case ast.FormattedValue(value=value):
                values = [value]
            case ast.BinOp(op=ast.Mod(), right=ast.Tuple(elts=values) | ast.Dict(values=values)):
                pass
            case ast.BinOp(left=left, right=right):
                values = [left, right]
            case ast.Call(func=ast.Attribute(attr="format" | "replace")):
                values = [*node.args, *(keyword.value for keyword in node.keywords)]
            case _:
                continue
        composite = ast.Constant | ast.BinOp | ast.JoinedStr | ast.Tuple | ast.Dict
        yield from (value for value in values if not isinstance(value, composite))


def _holds_no_secret(fault: Fault) -> bool:
    """Most strings in variables with such names are keys, labels, patterns and stand-ins."""
    name = fault.subject.lower()
    assigned = rf"""{re.escape(fault.subject)}["'\]]*\s*(?::[^=]+)?==?\s*b?(["'])(.*?)\1"""
    if not (match := re.search(assigned, fault.statement.text)):
        return True
    value = match[2]
    if len(value) < _SHORTEST_SECRET or _NOT_A_SECRET.search(value):
        return True
    if re.search(r"[A-Za-z]", value) and re.search(r"\d", value):
        return False
    is_label = re.sub(r"[\W_]", "", name) in re.sub(r"[\W_]", "", value.lower())
    return is_label or not name.endswith(("password", "passwd", "secret", "secret_key"))


def _guards_no_credential(fault: Fault) -> bool:
    """Checksums, cache keys, jitter and sampling need no strength."""
    return not _CREDENTIAL.search(f"{fault.statement.symbol} {fault.statement.text}")


_CHECKS: dict[str, Callable[[Fault], bool]] = {
    "undefined-name": _is_never_evaluated,
    "redefinition": _replaces_no_definition,
    "mutable-default": _default_is_only_read,
    "function-as-condition": lambda fault: not fault.subject,
    "not-callable": lambda fault: not fault.subject,
    "discarded-value": _may_have_an_effect,
    "changed-while-iterating": _removes_nothing,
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
    "code-injection": _runs_own_code,
    "shell-injection": _pastes_only_quoted,
    "unsafe-deserialisation": lambda fault: bool(_ROUND_TRIP.search(fault.statement.text)),
    "sql-injection": _pastes_only_structure,
    "hardcoded-secret": _holds_no_secret,
    "weak-hash": _guards_no_credential,
    "guessable-secret": _guards_no_credential,
}
