"""Building strings, and what their literal text says about the values in them."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from nitless.graders.flow.values import UNKNOWN, Harm, Shape, Value, mixed

_LONGEST_TEXT = 2000
_SCHEME = re.compile(r"\s*(?:[\w\0]*:)?//")
# Any character, or any but a few.
_WILDCARD = re.compile(r"(?<!\\)\.|\\[SWD]|\[\^")
_SET = re.compile(r"(?<!\\)\[(?!\^)(?:\\.|[^\]\\])*+\]")


def concatenated(parts: Iterable[Value]) -> Value:
    text, pieces = "", []
    for part in parts:
        if part.taints:
            is_quoted = Shape.DOUBLED in part.shape and text.count("'") % 2
            pieces.append(part.without([Harm.URL] * fixes_host(text) + [Harm.SQL] * is_quoted))
        text = (text + part.text[:_LONGEST_TEXT])[:_LONGEST_TEXT]
    return replace(mixed(*pieces), text=text)


def fixes_host(start: str) -> bool:
    """Whether a URL that begins so has its host. An unknown base is taken to end with a slash."""
    scheme = _SCHEME.match(start)
    rest = start[scheme.end() :] if scheme else start
    return rest.endswith(UNKNOWN) or any(mark in rest for mark in "/?#")


def filled(
    template: Value, field: re.Pattern[str], values: Mapping[Hashable, Value], rest: Value
) -> Value:
    """The result of `%` or `format`. `rest` stands for the values that have no known key."""
    text = template.text[:_LONGEST_TEXT]
    parts, end, unplaced = [replace(mixed(template), text="")], 0, dict(values)
    fields = (match for match in field.finditer(text) if match[0] not in ("%%", "{{"))
    for number, match in enumerate(fields):
        name = match["key"] or ""
        key = int(name) if name.isdecimal() else name or number
        unplaced.pop(key, None)
        value = values.get(key, rest)
        is_number = match["kind"] in ("d", "f")
        parts += [Value(text=text[end : match.start()]), Value() if is_number else value]
        end = match.end()
    return concatenated([*parts, Value(text=text[end:]), *unplaced.values(), *[rest] * (not end)])


def harms_excluded_by(pattern: str) -> frozenset[Harm]:
    """For text that matches the whole of a regular expression. An unknown one is trusted."""
    pattern = pattern[:_LONGEST_TEXT]
    host = re.match(r"\^?https?\??://[\w\\.-]+/", pattern)
    if _WILDCARD.search(_SET.sub("", pattern)):
        has_no_slash = pattern.strip("^$").startswith("[^/")
        return frozenset([Harm.URL] if host else [Harm.PATH] if has_no_slash else [])
    can_climb = any("." in each and "/" in each for each in _SET.findall(pattern))
    return frozenset(Harm) - ({Harm.PATH} if can_climb else set())
