"""Stand-ins for a file of which a diff shows only parts, with each part on its true lines.

Python's parser needs whole blocks and brackets, so the lines between the parts supply them. What
cannot be made to parse is kept as comments, which the model and the search for secrets still read.
"""

import keyword
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from nitless.change.parsing import UNPARSABLE, parse_python
from nitless_webhook.analyses.patches import Hunk, text_of

_MOST_TRIMMED = 3
_MOST_CLOSERS = 6
_COST_OF_AN_ATTEMPT = 500
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_DOCSTRING = '"""'
_CONTINUED = {"else": "if _", "elif": "if _", "except": "try", "finally": "try"}
_KEYWORDS = frozenset({*keyword.kwlist, *keyword.softkwlist, "type"})
_TWO_WORDS = re.compile(r"\b(\w++) (?=(\w+))")
_MODULES = frozenset({*sys.stdlib_module_names, "requests", "yaml"}) - {"this", "antigravity"}
_MODULE_USE = re.compile(r"(?<![\w.])([a-z]\w*)\.\w+\(")


@dataclass(frozen=True)
class StandIn:
    old: str
    new: str
    # At head: the lines that are as the diff has them, and the hunks that would not parse.
    true_lines: frozenset[int]
    unparsed: Sequence[range] = ()


@dataclass
class Effort:
    """The characters that one diff may have parsed again, after a first attempt at each hunk."""

    left: int = 5_000_000

    def allows(self, size: int) -> bool:
        self.left -= size + _COST_OF_AN_ATTEMPT
        return self.left >= 0


@dataclass(frozen=True)
class _Piece:
    offset: int
    lines: list[str]

    @property
    def end(self) -> int:
        return self.offset + len(self.lines)


def as_shown(hunks: Sequence[Hunk]) -> StandIn:
    """With nothing but blank lines between the parts."""
    old = _laid_out([_Piece(hunk.old_offset, hunk.old) for hunk in hunks])
    new = _laid_out([_Piece(hunk.offset, hunk.new) for hunk in hunks])
    return StandIn(text_of(old), text_of(new), frozenset(n for h in hunks for n in h.span))


def as_python(hunks: Sequence[Hunk], effort: Effort) -> StandIn:
    old, new = [_Piece(0, [])], [_Piece(0, [])]
    true_lines, unparsed = set[int](), []
    for hunk, following in zip(hunks, [*hunks[1:], None], strict=True):
        above = min(hunk.old_offset - old[-1].end, hunk.offset - new[-1].end)
        below = _gap_between(hunk, following) if following else _MOST_CLOSERS
        if found := next(_mended(hunk, above, below, effort), None):
            old_piece, new_piece, kept = found
            true_lines.update(kept)
        else:
            old_piece = _Piece(hunk.old_offset, _commented(hunk.old))
            new_piece = _Piece(hunk.offset, _commented(hunk.new))
            unparsed.append(hunk.span)
        old.append(old_piece)
        new.append(new_piece)
    sides = [_laid_out(old), _laid_out(new)]
    # Most rules know `subprocess.run` only below its import.
    used = _MODULES.intersection(_MODULE_USE.findall(text_of([*sides[0], *sides[1]])))
    if used and old[1].offset and new[1].offset:
        sides[0][0] = sides[1][0] = f"import {', '.join(sorted(used))}"
    return StandIn(text_of(sides[0]), text_of(sides[1]), frozenset(true_lines), unparsed)


def syntax_error(text: str) -> str | None:
    try:
        parse_python(text.removeprefix("\ufeff"))
    except UNPARSABLE as error:
        return str(error)
    return None


def _gap_between(hunk: Hunk, following: Hunk) -> int:
    old_gap = following.old_offset - hunk.old_offset - len(hunk.old)
    return min(old_gap, following.offset - hunk.offset - len(hunk.new))


def _laid_out(pieces: Sequence[_Piece]) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        lines += [*[""] * (piece.offset - len(lines)), *piece.lines]
    return lines


def _commented(lines: Sequence[str]) -> list[str]:
    return [f"# {line}".replace("\r", " ") for line in lines]


def _mended(
    hunk: Hunk, above: int, below: int, effort: Effort
) -> Iterator[tuple[_Piece, _Piece, range]]:
    """Both sides alike, or an old fault would look new. Those that keep most context come first."""
    leads = _trims(hunk.new[: hunk.lead])
    tails = _trims(hunk.new[::-1][: hunk.tail])
    openers = ["", *_BRACKETS, *([_DOCSTRING] if _DOCSTRING in "".join(hunk.new) else [])]
    size = sum(len(line) + 1 for line in (*hunk.old, *hunk.new))
    for (lead, tail), opener in product(sorted(product(leads, tails), key=sum), openers):
        if (lead or tail or opener) and not effort.allows(size):
            return
        pieces = []
        for offset, lines in ((hunk.old_offset, hunk.old), (hunk.offset, hunk.new)):
            kept = lines[lead : len(lines) - tail]
            head = _openings(kept, opener)
            foot = _closings([*head, *kept], below + tail) if len(head) <= above + lead else None
            if foot is None:
                break
            # The context that was trimmed stays as comments, where there is room.
            before = _commented(lines[: max(0, lead - len(head))])
            after = _commented(lines[len(lines) - tail + len(foot) :])
            start = offset + lead - len(head) - len(before)
            pieces.append(_Piece(start, [*before, *head, *kept, *foot, *after]))
        else:
            yield pieces[0], pieces[1], hunk.span[lead : len(hunk.new) - tail]


def _trims(context: Sequence[str]) -> list[int]:
    """How many of its outer lines may be left out. Beside prose, code may be only an example."""
    most = (
        0 if any(map(_is_prose, context)) and _DOCSTRING not in "".join(context) else len(context)
    )
    return sorted({*range(min(most, _MOST_TRIMMED)), most})


def _is_prose(line: str) -> bool:
    pairs = _TWO_WORDS.findall(re.split(r"""[#'"]""", line, maxsplit=1)[0])
    return any(_KEYWORDS.isdisjoint(pair) for pair in pairs)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _code(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


def _openings(lines: Sequence[str], opener: str) -> list[str]:
    """A header for each block that the lines start inside, the outermost first."""
    steps: list[str] = []
    for line in _code(lines):
        if not steps or len(_indent(line)) < len(_indent(steps[-1])):
            steps.append(line)
    if not steps:
        return []
    head = []
    if opener:
        # A bracket's content is indented further than its statement.
        steps = steps[1:] if len(steps) > 1 and opener in _BRACKETS else steps
        head.append(f"{_indent(steps[0])}{'_' if opener == '(' else '_ = '}{opener}")
    elif begun := _begun_by(steps[0]):
        head.append(f"{_indent(steps[0])}{begun}: ...")
    head += [f"{_indent(line)}{_begun_by(line) or 'def _()'}:" for line in steps[1:]]
    return [*(["def _():"] if _indent(steps[-1]) else []), *reversed(head)]


def _begun_by(line: str) -> str | None:
    return _CONTINUED.get(re.split(r"\W", line.lstrip(), maxsplit=1)[0])


def _closings(lines: Sequence[str], room: int) -> list[str] | None:
    """What must follow for the lines to parse. None if nothing short will do."""
    foot: list[str] = []
    while error := syntax_error(text_of([*lines, *foot])):
        closer = _closer(error, _code([*lines, *foot]))
        if not closer:
            return None
        foot.append(closer)
        if len(foot) > min(room, _MOST_CLOSERS):
            return None
    return foot


def _closer(error: str, code: Sequence[str]) -> str | None:
    if "was never closed" in error:
        return _BRACKETS.get(error[1])
    if "unterminated triple-quoted" in error:
        return _DOCSTRING
    if not code:
        return None
    if "expected an indented block" in error and "#" not in code[-1] and code[-1].endswith(":"):
        return f"{_indent(code[-1])}    ..."
    if code[-1].lstrip().startswith("@"):
        return f"{_indent(code[-1])}def _(): ..."
    if "expected 'except' or 'finally'" in error:
        return next((f"{each}finally: ..." for each in _open_tries(code)), None)
    return None


def _open_tries(code: Sequence[str]) -> Iterator[str]:
    """The indentation of each `try` that the last line is inside, the innermost first."""
    depth = len(_indent(code[-1]))
    for line in reversed(code):
        if len(_indent(line)) < depth:
            depth = len(_indent(line))
            if line.lstrip().startswith("try:"):
                yield _indent(line)
