"""Numbered lines of a file, as a model is shown them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from nitless.agents.passages import Passage
from nitless.change.source import Source

LONGEST_LINE = 1000
# It could push code past the cut.
_PADDING = re.compile(r"\s{200,}")
_WHOLE_DEFINITION_LINES = 100
_AROUND_IN_DEFINITION = 30
_AROUND_OUTSIDE = 10
_SIGNATURE_LINES = 8
_MOST_HEADERS = 20


def context_of(source: Source, lines: range, reach: int | None = None) -> set[int]:
    """The definitions around the lines: whole if short, and otherwise their headers."""
    shown = set(lines)
    # An empty range lies between two lines.
    for edge in (lines[0], lines[-1]) if lines else (lines.start - 1, lines.start):
        block = source.blocks.at(edge)
        around = reach or (_AROUND_IN_DEFINITION if block else _AROUND_OUTSIDE)
        if block and len(block.lines) <= _WHOLE_DEFINITION_LINES and not reach:
            shown.update(block.lines)
            around = 2
        shown.update(range(edge - around, edge + around + 1))
        for _ in range(_MOST_HEADERS):
            if not block:
                break
            shown.update(_signature(source, block.header))
            block = block.parent
    return {line for line in shown if 1 <= line <= len(source.lines)}


def _signature(source: Source, header: int) -> range:
    for line, text in enumerate(source.lines[header - 1 : header - 1 + _SIGNATURE_LINES], header):
        if not text.rstrip().endswith((",", "(")):
            return range(header, line + 1)
    return range(header, header + 1)


def numbered(source: Source, shown: Collection[int], passages: Iterable[Passage] = ()) -> str:
    """The passages' lines are marked: + for added, and - with no number for removed."""
    added: set[int] = set()
    removed_above = defaultdict(list)
    for passage in passages:
        added.update(passage.added)
        old = passage.file.old.masked_lines
        for line in passage.shown_removals:
            removed_above[passage.added.start].append(row("", "-", old[line - 1]))
    rows, previous = [], 0
    for line in sorted({*shown, *removed_above}):
        if previous and line > previous + 1:
            rows.append("...")
        rows += removed_above.get(line, [])
        if line <= len(source.lines):
            rows.append(row(line, "+" if line in added else "|", source.masked_lines[line - 1]))
        previous = line
    return "\n".join(rows)


def is_too_long(text: str) -> bool:
    return len(_PADDING.sub("  ", text)) > LONGEST_LINE


def row(number: int | str, mark: str, text: str) -> str:
    text = _PADDING.sub("  ", text)
    cut = text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]} [cut]"
    return f"{number:>4} {mark}{cut}".rstrip()
