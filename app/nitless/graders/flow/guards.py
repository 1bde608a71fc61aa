"""What a comparison or a checking call proves about request data."""

import ast
import re

from nitless.graders.flow.calls import Call
from nitless.graders.flow.strings import fixes_host, harms_excluded_by
from nitless.graders.flow.values import (
    ANY_HARM,
    UNKNOWN,
    Facts,
    Harm,
    Shape,
    Value,
    ruled_out,
)
from nitless.graders.syntax import last_name

# The key that marks the result of parsing a URL.
URL_PARTS = "<url>"
# The parts whose check is one of the whole, for one harm.
_TELLING_PARTS = {
    (URL_PARTS, "hostname"): Harm.URL,
    (URL_PARTS, "netloc"): Harm.URL,
    ("parent",): Harm.PATH,
    ("parents",): Harm.PATH,
}
_CHARACTER_TESTS = ("isdigit", "isdecimal", "isnumeric", "isalnum", "isalpha", "isidentifier")
_PARSERS = ("int", "float", "UUID", "Decimal", "fromisoformat", "strptime", "validate_slug")
_ADDRESSES = ("ip_address", "IPv4Address", "IPv6Address", "inet_aton", "validate_ipv4_address")
_APPROVES = re.compile(
    r"(\w{0,80}_)?((is_)?(valid|safe|allowed|trusted|public)|validate|verify|check|ensure|assert)(_\w+)?"
)
_INSISTS = re.compile(r"validate|verify|check|ensure|assert")
# These look at one aspect, which says nothing of the rest.
_NARROW = re.compile(r"allowed_file|_ext|type|size|length|exist|output|call|perm|auth|access|login")


def compared(node: ast.Compare, left: Value, right: Value) -> Value:
    operator = node.ops[0]
    if len(node.ops) > 1:
        return Value()
    if isinstance(operator, ast.In | ast.NotIn):
        proof = _membership(node, left, right)
    elif isinstance(operator, ast.LtE) and last_name(getattr(node.left, "func", None)) == "set":
        proof = Value(if_true=frozenset() if right.taints else ruled_out(left.item()))
    elif isinstance(operator, ast.Eq | ast.NotEq):
        proof = Value(if_true=_equality(left, right) | _equality(right, left))
    elif isinstance(operator, ast.Is | ast.IsNot) and right.if_true is None:
        if_none = ruled_out(left) | (left.if_false or frozenset())
        proof = Value(if_true=if_none, if_false=left.if_true or frozenset())
    else:
        return Value()
    is_negated = isinstance(operator, ast.NotIn | ast.NotEq | ast.IsNot)
    return Value(if_true=proof.if_false, if_false=proof.if_true) if is_negated else proof


def tested_by(call: Call) -> Value | None:
    """The result of a call that is a well-known test."""
    receiver, first = call.receiver, call.argument(0)
    match call.name:
        case name if name in _CHARACTER_TESTS:
            return Value(if_true=ruled_out(receiver))
        case "bool" | "all" | "any":
            is_all, is_any = call.name == "all", call.name == "any"
            return Value(
                if_true=frozenset() if is_any else first.if_true,
                if_false=frozenset() if is_all else first.if_false,
            )
        case "isinstance" if last_name(call.written(1)) in ("int", "float", "bool", "UUID"):
            return Value(if_true=ruled_out(first))
        case "issubset" if not first.taints:
            return Value(if_true=ruled_out(receiver.item()))
        case "fullmatch" | "match" | "search":
            if call.qualified.startswith("re."):
                return _matched(call.name, first.text, call.argument(1, "string"))
            return _matched(call.name, receiver.text, first)
        case "is_relative_to":
            return Value(if_true=_contained(receiver))
        case "startswith" if not first.taints:
            prefixes = [each.text for each in first.fields.values()] or [first.text]
            harms = [Harm.URL] if all(map(fixes_host, prefixes)) else []
            return Value(if_true=_contained(receiver) | ruled_out(receiver, harms))
        case "endswith":
            return Value(if_true=_of_whole(receiver))
        case "commonpath" | "commonprefix":
            return Value(if_true=frozenset().union(*map(_contained, first.fields.values())))
    return None


def survived(call: Call) -> Facts:
    """What follows if a call does not raise."""
    if call.name in _PARSERS:
        return ruled_out(call.argument(0))
    if call.name in _ADDRESSES:
        return ruled_out(call.argument(0), ANY_HARM - {Harm.URL})
    return _contained(call.receiver) if call.name == "relative_to" else frozenset()


def is_named_as_check(name: str) -> bool:
    return bool(_APPROVES.fullmatch(name)) and not _NARROW.search(name)


def raises_by_name(name: str) -> bool:
    return bool(_INSISTS.search(name))


def _membership(node: ast.Compare, left: Value, right: Value) -> Value:
    if last_name(node.comparators[0]) == "parents":
        return Value(if_true=_of_whole(right))
    if not right.taints:
        return Value(if_true=ruled_out(left) | _of_whole(left))
    return Value(if_false=ruled_out(right, [Harm.PATH] if left.text in ("..", "../", "/") else []))


def _equality(value: Value, other: Value) -> Facts:
    if not other.taints:
        return ruled_out(value) | _of_whole(value) | (value.if_true or frozenset())
    # As in `name == secure_filename(name)`.
    left = frozenset[Harm]().union(*(taint.harms for taint in other.taints))
    return ruled_out(value, ANY_HARM - left)


def _matched(method: str, pattern: str, text: Value) -> Value:
    if method == "search" and pattern.startswith(("[^", r"\W")):
        return Value(if_false=ruled_out(text))
    has_start = method != "search" or pattern.startswith(("^", r"\A"))
    is_whole = method == "fullmatch" or (has_start and pattern.endswith(("$", r"\Z")))
    is_trusted = pattern == UNKNOWN and has_start
    harms = harms_excluded_by(pattern if is_whole or is_trusted else f"{pattern}.*")
    return Value(if_true=ruled_out(text, harms))


def _contained(path: Value) -> Facts:
    """`base/../x` begins with `base`. A helper's caller is trusted to have resolved it."""
    is_passed = all(taint.origin.is_parameter for taint in path.taints) and not path.shape
    return ruled_out(path, [Harm.PATH] if is_passed or Shape.RESOLVED in path.shape else [])


def _of_whole(value: Value) -> Facts:
    return frozenset(
        (taint.origin._replace(keys=taint.origin.keys[: -len(keys)]), harm)
        for taint in value.taints
        for keys, harm in _TELLING_PARTS.items()
        if taint.origin.keys[-len(keys) :] == keys
    )
