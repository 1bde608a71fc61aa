"""Putting suggestions into a file, which keeps its encoding and line endings."""

import codecs
import io
from collections.abc import Iterable

from nitless.change.source import Source
from nitless.finding import Suggestion


def apply_suggestions(source: Source, suggestions: Iterable[Suggestion]) -> bytes:
    """The suggestions must not overlap."""
    mark = codecs.BOM_UTF8 if source.content.startswith(codecs.BOM_UTF8) else b""
    lines = io.BytesIO(source.content.removeprefix(mark)).readlines()
    for suggestion in sorted(suggestions, key=lambda each: each.start_line, reverse=True):
        encoded = with_endings_of(source, suggestion).encode(source.encoding)
        lines[suggestion.start_line - 1 : suggestion.line] = [encoded]
    return mark + b"".join(lines)


def with_endings_of(source: Source, suggestion: Suggestion) -> str:
    """The replacement, with its lines ended as those that it replaces are."""
    lines = io.BytesIO(source.content).readlines()[: suggestion.line]
    text = suggestion.replacement
    if not lines[-1].endswith(b"\n"):
        text, lines = text.removesuffix("\n"), lines[:-1]
    return text.replace("\n", "\r\n") if lines and lines[-1].endswith(b"\r\n") else text
