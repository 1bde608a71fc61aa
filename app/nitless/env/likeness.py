"""How near a free-text answer is to the expected one, beyond what takes no understanding."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from typing import Self

Terms = frozenset[str]

# What unrelated remarks about code share by accident.
_CHANCE = 0.2
# Of a term that could have been copied from the task.
_COPIED_WEIGHT = 0.25
# These bound the search for the best copy.
_LIKELY_LINES, _TALLEST_COPY = 5, 40
_TOKEN = re.compile(r"\w+|[-+*/=!<>]=|//|\*\*|[^\w\s`]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ating|ated?|ing|ed|es|(?<!s)s|ly|e)$")
_PUNCTUATION = frozenset(".,;!?'\"")
_FILLER = re.compile(
    r"an?|the|this|that|it|its|is|are|was|be|been|to|of|on|at|by|for|from|with|as|in|into|so"
    r"|which|when|there|here|has|have|can|could|may|will|would|should|does|do|s|and|or|use[sd]?"
)


def terms(text: str) -> Terms:
    """Word stems, and each operator with its neighbours: many a fix only moves or drops one."""
    tokens = [token for token in _TOKEN.findall(text) if token not in _PUNCTUATION]
    words = (word.lower() for token in tokens for word in _WORD.findall(token))
    stems = {_ENDING.sub("", word) for word in words if not _FILLER.fullmatch(word)}
    return frozenset(stems).union(
        f"{one} {other}"
        for one, other in pairwise(tokens)
        if not (one.isidentifier() and other.isidentifier())
    )


def _overlap(one: Terms, other: Terms, shown: Terms) -> float:
    def weight(some: Terms) -> float:
        return len(some) - (1 - _COPIED_WEIGHT) * len(some & shown)

    return 2 * weight(one & other) / (weight(one) + weight(other)) if one & other else 0.0


def _copies(wanted: Terms, height: int, lines: list[Terms], whole: Terms) -> Iterator[Terms]:
    """The whole task, its likeliest lines, and each run of `height` lines that has one of those."""
    yield whole
    for n in nlargest(
        _LIKELY_LINES, range(len(lines)), lambda n: _overlap(wanted, lines[n], whole)
    ):
        yield lines[n]
        for start in range(max(0, n + 1 - height), n + 1):
            yield frozenset().union(*lines[start : start + height])


def _layout(text: str) -> list[str]:
    """Without indentation, which an answer may have lost."""
    return [line.lstrip() for line in text.splitlines() if line.strip()]


@dataclass(frozen=True)
class Expected:
    """One expected answer, and how near to it one gets by copying from the task."""

    text: str
    wanted: Terms
    shown: Terms
    chance: float

    @classmethod
    def among(cls, texts: tuple[str, ...], shown: str) -> list[Self]:
        lines = [terms(line) for line in shown.splitlines() if line.strip()]
        whole = terms(shown).union(*lines)
        expected = []
        for text in texts:
            wanted, height = terms(text), len(text.strip().splitlines())
            copies = _copies(wanted, min(height, _TALLEST_COPY), lines, whole)
            chance = max(_CHANCE, *(_overlap(wanted, copy, whole) for copy in copies))
            expected.append(cls(text, wanted, whole, chance))
        return expected

    def credit(self, text: str, given: Terms) -> float:
        """From 0, at or below chance, to 1."""
        if self.chance == 1 or not self.wanted:
            # The terms cannot tell it from a copy, as when a fix only changes a line's place.
            return float(_layout(text) == _layout(self.text))
        overlap = _overlap(self.wanted, given, self.shown)
        return max(0.0, (overlap - self.chance) / (1 - self.chance))
