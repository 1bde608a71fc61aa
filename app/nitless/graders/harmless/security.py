"""Shapes of code that look like a security fault, but are none."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache

from nitless.change.source import Source, is_test
from nitless.graders.fault import Fault
from nitless.graders.flow.tracing import is_flow
from nitless.graders.flow.values import Harm
from nitless.graders.flow.vetting import is_vetted
from nitless.graders.injection.dangers import dangers_in
from nitless.graders.syntax import dotted, last_name

_CREDENTIAL = re.compile(r"passw|pwd|secret|token|signature|nonce|salt|api_?key|otp\b", re.I)
_NOT_A_SECRET = re.compile(
    r"[\s{}<>]|://|^[$%/.~-]|^[A-Z0-9]+(_[A-Z0-9]+)+$|^[a-z_]+(\.\w+)+$|(.)\3{3}"
    r"|(?i:example|change.?me|dummy|your|placeholder|redacted|sha\d|utf-?8)"
)
_HIDES_CODE = re.compile(
    r"(?m)^(?![ \t]*+#).*?(base64|binascii|codecs|fromhex|decompress|marshal|\.decode\(|\bchr\b"
    r"|urllib|urlopen|requests|http|socket)"
)
_SHORTEST_SECRET = 6
_HARMS = {
    "code-injection": Harm.CODE,
    "shell-injection": Harm.SHELL,
    "sql-injection": Harm.SQL,
    "unsafe-deserialisation": Harm.PICKLE,
    "unsafe-yaml": Harm.YAML,
}


def _lets_nothing_in(fault: Fault) -> bool:
    if is_flow(fault):
        return False
    dangers = dangers_in(fault)
    # Where we cannot read the call: both tools say this of a command that is one literal.
    if dangers is None:
        return "seems safe" in fault.alert.message.lower()
    return all(is_vetted(each, fault, _HARMS[fault.family.name]) for each in dangers)


def _is_a_tests_own_code(fault: Fault) -> bool:
    """Tests run the code that they make. What is decoded or fetched may be a hidden payload."""
    if not is_test(fault.path) or is_flow(fault) or not fault.call or not fault.call.args:
        return False
    code = fault.call.args[0]
    is_plain = dotted(code) or (isinstance(code, ast.Call) and last_name(code.func) == "read_text")
    return bool(is_plain) and not _may_hide_code(fault.source)


@lru_cache(maxsize=1)
def _may_hide_code(source: Source) -> bool:
    return bool(_HIDES_CODE.search(source.python_text))


def _holds_no_secret(fault: Fault) -> bool:
    """Most strings in variables with such names are keys, labels, patterns and stand-ins."""
    name = fault.subject.lower()
    assigned = rf"""{re.escape(fault.subject)}["'\]]*\s*(?::[^=]{{1,200}})?==?\s*b?(["'])(.*?)\1"""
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


CHECKS: dict[str, Callable[[Fault], bool]] = {
    **dict.fromkeys(_HARMS, _lets_nothing_in),
    "code-injection": lambda fault: _is_a_tests_own_code(fault) or _lets_nothing_in(fault),
    "hardcoded-secret": _holds_no_secret,
    "weak-hash": _guards_no_credential,
    "guessable-secret": _guards_no_credential,
}
