"""From a model's rewrite to a suggestion on exact lines, if it is fit to be checked at all."""

import re
from collections.abc import Sequence

from nitless.agents.memory import Rewrite
from nitless.agents.quotes import occurrences
from nitless.change.outline import squeezed
from nitless.change.secrets import MASK
from nitless.change.source import Source
from nitless.finding import Finding, Suggestion

# What a fix has no reason to add, and a reader could miss: a suppression, an address, a marker,
# or a character that cannot be seen.
_SUSPECT = re.compile(
    r"#\s*(?:noqa|nosec|type:\s*ignore|(?:pylint|ruff|flake8|ty|mypy|pyright):)|\w://[\w.-]+|<!--"
    r"|[\0-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?:^|\s)#")


def suggestion_for(
    rewrite: Rewrite, finding: Finding, source: Source, hint: range | None = None
) -> Suggestion | None:
    """`hint` is where the model says that the old text is."""
    if not (span := span_of(rewrite.replaces, source.lines, hint, finding.line)):
        return None
    text = rewrite.replacement.replace("\r\n", "\n")
    new = text.removesuffix("\n").split("\n") if text else []
    old = source.lines[span.start - 1 : span.stop - 1]
    added = set(_SUSPECT.findall(text)) - set(_SUSPECT.findall("\n".join(old)))
    if added or MASK in text or _code(new) == _code(old):
        return None
    fix = _on_the_finding(span, new, finding, source.lines)
    # A suggestion repeats whole lines, in every report and log.
    hidden = source.masked_lines[fix.start_line - 1 : fix.line]
    return None if any(MASK in line for line in hidden) else fix


def rewrite_of(suggestion: Suggestion, source: Source) -> Rewrite:
    old = source.lines[suggestion.start_line - 1 : suggestion.line]
    return Rewrite(replaces="\n".join(old), replacement=suggestion.replacement)


def span_of(old: str, lines: Sequence[str], hint: range | None, near: int) -> range | None:
    spans = [
        span
        for span in (*filter(None, [hint]), *occurrences(old, lines))
        if 1 <= span.start < span.stop <= len(lines) + 1
        and squeezed("".join(lines[span.start - 1 : span.stop - 1])) == squeezed(old)
    ]
    return hint if hint in spans else min(spans, key=lambda s: abs(s.start - near), default=None)


def _code(lines: Sequence[str]) -> list[str]:
    """Without blank lines and comments, so that a fix which only adds those counts as none."""
    return list(filter(None, map(_without_comment, lines)))


def _without_comment(line: str) -> str:
    comment = _COMMENT.search(line, max(map(line.rfind, "'\"")) + 1)
    return line[: comment.start() if comment else None].rstrip()


def _on_the_finding(span: range, new: list[str], finding: Finding, lines: list[str]) -> Suggestion:
    """The fewest lines that hold the edit and a flagged line: GitHub applies it where it stands."""
    first, last = min(span[0], finding.line), max(span[-1], finding.start_line)
    new = [*lines[first - 1 : span[0] - 1], *new, *lines[span[-1] : last]]
    while first < min(last, finding.line) and new[:1] == [lines[first - 1]] and new[1:] != [""]:
        first, new = first + 1, new[1:]
    while (
        last > max(first, finding.start_line) and new[-1:] == [lines[last - 1]] and new[:-1] != [""]
    ):
        last, new = last - 1, new[:-1]
    return Suggestion(first, last, "".join(f"{line}\n" for line in new))
