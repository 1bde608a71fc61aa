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
    usual_ending = "\r\n" if lines and lines[0].endswith(b"\r\n") else "\n"
    for suggestion in sorted(suggestions, key=lambda each: each.start_line, reverse=True):
        replacement = suggestion.replacement
        if not lines[suggestion.line - 1].endswith(b"\n"):
            replacement = replacement.removesuffix("\n")
        encoded = replacement.replace("\n", usual_ending).encode(source.encoding)
        lines[suggestion.start_line - 1 : suggestion.line] = [encoded]
    return mark + b"".join(lines)
