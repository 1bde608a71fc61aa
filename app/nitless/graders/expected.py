"""Code that is written for the exception that its fault raises."""

import re
from collections.abc import Iterator

from nitless.change.outline import Outline, Statement
from nitless.graders.fault import Fault

_EXPECTS_FAILURE = re.compile(r"\b(raises|assertRaises\w*)\(")
_ASKS_VERSION = r"version_info|hexversion|python_version\w*|_?(IS_)?PY(THON)?_?\d\w*"
_ASKS_FOR_NAME = r"in (globals|locals|dir|vars)|hasattr\(\s*_*builtins?_*"
_ASKS_WHAT_EXISTS = re.compile(
    rf"\b({_ASKS_VERSION}|{_ASKS_FOR_NAME}|hasattr|find_spec|sys\.platform|os\.name"
    r"|(?<!\.)platform\.(system|machine|python_implementation)|_?(HAS|HAVE)_\w+)\b"
)
_PYTHON_2_NAMES = re.compile(
    "StandardError|apply|basestring|buffer|cmp|coerce|execfile|file|intern|long|raw_input|reduce"
    "|reload|unichr|unicode|xrange"
)
_RAISE = re.compile(r"(?:^|[:;]\s*+)raise\b\s*+(.*)", re.DOTALL)


def is_tested_for(fault: Fault) -> bool:
    """Whether a test asserts that it fails."""
    return bool(fault.family.raises) and any(
        block.keyword == "with" and _EXPECTS_FAILURE.search(block.text)
        for block in _blocks_in_function(fault.statement)
    )


def is_guarded(fault: Fault) -> bool:
    """Whether its exception is handled, or a condition asks first whether it would fail."""
    raised = frozenset(fault.family.raises)
    return bool(raised) and (_is_handled(fault, raised) or _is_asked_about(fault, raised))


def _is_handled(fault: Fault, raised: frozenset[str]) -> bool:
    outline = fault.source.outline
    for block in _blocks_in_function(fault.statement):
        if block.keyword == "with" and not raised.isdisjoint(block.names):
            return True
        # A handler's own body is the fallback, written for another Python or platform.
        if block.keyword == "try" or (block.keyword == "except" and "ImportError" in raised):
            clauses = outline.clauses_after(outline.opener_of(block))
            handler = next((each for each in clauses if _catches(each, raised)), None)
            if handler and not _fails_anyway(handler, outline, raised):
                return True
    return False


def _is_asked_about(fault: Fault, raised: frozenset[str]) -> bool:
    outline = fault.source.outline
    headers = (fault.statement, *map(outline.opener_of, fault.statement.blocks()))
    conditions = [header for header in headers if "if" in header.text.split()]
    text = "\n".join(header.text for header in conditions)
    if "NameError" in raised:
        # No platform makes a misspelt name exist.
        is_dated = _PYTHON_2_NAMES.fullmatch(fault.subject)
        asks = f"{_ASKS_FOR_NAME}|{_ASKS_VERSION}|bytes is str|str is bytes"
        return bool(re.search(rf"\b({asks if is_dated else _ASKS_FOR_NAME})\b", text))
    if raised.isdisjoint({"ImportError", "AttributeError"}):
        return False
    if any("platform" in header.names for header in conditions) and any(
        "sys" in each.names for each in outline.binding("platform")
    ):
        return True
    return bool(_ASKS_WHAT_EXISTS.search(text))


def _blocks_in_function(statement: Statement) -> Iterator[Statement]:
    for block in statement.blocks():
        if block.keyword == "def":
            return
        yield block


def _catches(clause: Statement, raised: frozenset[str]) -> bool:
    """A catch-all hides a typo without expecting it, but is the usual guard for an import."""
    is_catch_all = not clause.names or "Exception" in clause.names
    return clause.keyword == "except" and (
        not raised.isdisjoint(clause.names) or (is_catch_all and "ImportError" in raised)
    )


def _fails_anyway(handler: Statement, outline: Outline, raised: frozenset[str]) -> bool:
    *_, last = handler, *(each for each in outline.body_of(handler) if each.parent is handler)
    if not (match := _RAISE.search(last.text)) or last.keyword not in ("raise", "except"):
        return False
    # Turning a bad key or attribute into a better error is a check of the caller's data.
    is_same_error = not match[1] or match[1] in handler.names
    return is_same_error or not raised.isdisjoint({"NameError", "ImportError"})
