"""Finding the code that a model quoted. Its line numbers are hints; its quotes are evidence."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from nitless.change.outline import squeezed

_ROW_PREFIX = re.compile(r"^ *(\d+ [+|]|[-+](?= ))", re.MULTILINE)


def locate(quote: str, lines: Sequence[str], near: int) -> range | None:
    """The lines that hold the quote, whatever its spacing; the nearest, if several do."""
    spans = occurrences(quote, lines) or occurrences(_ROW_PREFIX.sub("", quote), lines)
    return min(spans, key=lambda span: abs(span.start - near), default=None)


def occurrences(quote: str, lines: Sequence[str]) -> list[range]:
    wanted, pieces = squeezed(quote), [squeezed(line) for line in lines]
    ends = list(accumulate(map(len, pieces)))
    return [
        range(bisect_right(ends, start) + 1, bisect_right(ends, start + len(wanted) - 1) + 2)
        for start in _offsets(wanted, "".join(pieces))
    ]


def _offsets(wanted: str, text: str) -> Iterator[int]:
    return (match.start() for match in re.finditer(re.escape(wanted), text) if wanted)
