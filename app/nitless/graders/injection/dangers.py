"""The values that can do harm in the very call or string that an alert points at."""

import ast
import posixpath
import re
from collections.abc import Callable

from nitless.graders.fault import Fault
from nitless.graders.injection import sql
from nitless.graders.injection.appending import APPENDED_SQL
from nitless.graders.injection.pasting import Pasted, pasted_into
from nitless.graders.syntax import dotted, last_name

_FIRST_PARAMETERS = (None, "args", "cmd", "command", "source", "data", "file", "stream")
_NUMBERS = ("int", "float", "len")
_QUOTES = re.compile(r"(\w{0,80}_)?quoted?(_\w*)?")
_ESCAPES = re.compile(r"(\w{0,80}_)?escaped?(_\w*)?")


def dangers_in(fault: Fault) -> list[Pasted] | None:
    """None if it is no injection, or if the code that it points at cannot be read."""
    if not (is_safe := _IS_SAFE.get(fault.family.name)):
        return None
    if fault.family.name == "sql-injection":
        string = sql.built_string(fault.nodes)
        if string and fault.alert.rule != APPENDED_SQL and sql.is_prose(string, fault.nodes):
            return []
    else:
        string = _first_argument(fault.call) if fault.call else None
    if string is None:
        return None
    values = pasted_into(string, fault.statement, fault.source.outline)
    return [each for each in values if not is_safe(each, fault)]


def _first_argument(call: ast.Call) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg in _FIRST_PARAMETERS)
    return next(iter(call.args), None) or next(named, None)


def _made_by(pasted: Pasted) -> ast.expr | None:
    """The function that it is the result of, itself or item by item."""
    match pasted.node:
        case ast.Call(func=ast.Name(id="map"), args=[function, *_]) | ast.Call(func=function):
            return function
    return None


def _is_number(pasted: Pasted) -> bool:
    function = _made_by(pasted)
    return isinstance(function, ast.Name) and function.id in _NUMBERS


def _is_safe_code(pasted: Pasted, fault: Fault) -> bool:
    # The usual way for a build script to read the package's version.
    is_build = posixpath.basename(fault.path) == "setup.py" and fault.callee == "exec"
    return _is_number(pasted) or (is_build and not pasted.is_from_outside)


def _is_safe_in_shell(pasted: Pasted, _: Fault) -> bool:
    function = _made_by(pasted)
    return function is not None and (
        _is_number(pasted)
        or dotted(function) == "shlex.join"
        or bool(_QUOTES.fullmatch(last_name(function)))
    )


def _is_safe_in_sql(pasted: Pasted, _: Fault) -> bool:
    name = last_name(_made_by(pasted))
    is_quoted = bool(_QUOTES.fullmatch(name) or _ESCAPES.fullmatch(name))
    return is_quoted or _is_number(pasted) or sql.is_structure(pasted)


def _is_round_trip(pasted: Pasted, _: Fault) -> bool:
    return last_name(_made_by(pasted)) in ("dumps", "dump")


_IS_SAFE: dict[str, Callable[[Pasted, Fault], bool]] = {
    "code-injection": _is_safe_code,
    "shell-injection": _is_safe_in_shell,
    "sql-injection": _is_safe_in_sql,
    "unsafe-deserialisation": _is_round_trip,
    "unsafe-yaml": _is_round_trip,
}
