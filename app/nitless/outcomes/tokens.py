"""Code in any language as tokens, so that two spellings of it compare equal."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

_TOKEN = re.compile(
    r"""(?P<comment>(?<!\S)(?:#.*|^\s*+//.*))"""
    r"""|(?<!\\)(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\]){0,2000}+)(?P=quote)"""
    r"|\w+|[-+*/=!<>]=|//|\*\*|[^\s,]"
)
# Comparing takes quadratic time.
_MOST_COMPARED = 1000
# A whole expression follows these, so brackets around it mean nothing.
_OPENERS = {"=", "+=", "-=", "return", "yield", "assert", "if", "elif", "while", "with", "import"}


def tokens(text: str) -> list[str]:
    """Without layout, comments and commas, and with one kind of quotation mark."""
    return [
        f'"{match["string"]}"' if match["quote"] else match[0]
        for line in text.split("\n")
        for match in _TOKEN.finditer(line)
        if not match["comment"]
    ]


def similarity(one: str, other: str) -> float:
    first, second = (tokens(text)[:_MOST_COMPARED] for text in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def is_bracketed(text: str, lines: Sequence[str]) -> bool:
    """Whether the lines are `text` with the brackets that a formatter adds in order to wrap it."""
    if len(lines) < 3:
        return False
    first, last = tokens(lines[0]), tokens(lines[-1])
    opens = first[-1:] == ["("] and not _OPENERS.isdisjoint(first[-2:-1])
    if not opens or last not in ([")"], [")", ":"]):
        return False
    return tokens(text) == [*first[:-1], *tokens("\n".join(lines[1:-1])), *last[1:]]


def spelling(text: str, lines: Sequence[str], within: range) -> Iterator[range]:
    """Each run of whole lines that has just the tokens of `text`."""
    wanted = tokens(text)
    coded = [(n, found) for n in within if 1 <= n <= len(lines) and (found := tokens(lines[n - 1]))]
    for first in range(len(coded)):
        matched = 0
        for number, found in coded[first : first + len(wanted)]:
            if wanted[matched : matched + len(found)] != found:
                break
            matched += len(found)
            if matched == len(wanted):
                yield range(coded[first][0], number + 1)
