"""Code as rows of HTML. Pygments finds the tokens, and the stylesheet colours their classes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup, escape

from nitless.review.wording import printable

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Some lexers take quadratic time, so longer code is shown plain.
_MOST_LEXED = 6000
_LONGEST_LINE = 500
_MOST_ROWS = 400
_AROUND = 3
# Pygments would find a lexer by trying all of its own and every installed plug-in.
_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js mjs cjs jsx",
    "typescript": "ts mts cts tsx",
    "bash": "sh bash",
    "yaml": "yml yaml",
    "c": "c h",
    "cpp": "cc cpp cxx hpp",
    "csharp": "cs",
    "kotlin": "kt",
    "ruby": "rb",
    "rust": "rs",
    **{name: name for name in ("go", "java", "json", "sql", "toml")},
}
_LEXERS = {f".{suffix}": name for name, each in _SUFFIXES.items() for suffix in each.split()}
_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "constant",
    "Token.Name.Builtin": "constant",
    "Token.Name.Tag": "constant",
    "Token.Name.Class": "definition",
    "Token.Name.Decorator": "definition",
    "Token.Name.Function": "definition",
}
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")

Kind = Literal["plain", "marked", "removed", "added", "gap"]


@dataclass(frozen=True)
class Row:
    kind: Kind
    number: int | None
    html: Markup


def code_rows(code: str, path: str, first: int = 1, marked: Sequence[int] = ()) -> list[Row]:
    """`first` is the number of the first line. With `marked` lines, only they and a few around."""
    lines = _lines(code)
    start = max(0, marked[0] - first - _AROUND) if marked else 0
    stop = max(0, marked[-1] - first + _AROUND + 1) if marked else len(lines)
    shown = lines[start:stop]
    # What comes before tells the lexer whether it starts inside a string.
    lead = lines[:start] if sum(map(len, lines[:stop])) <= _MOST_LEXED else []
    coloured = _coloured([*lead, *shown], path)[len(lead) :]
    return _bounded(
        [
            Row("marked" if number in marked else "plain", number, html)
            for number, html in enumerate(coloured, first + start)
        ]
    )


def change_rows(before: str, after: str, path: str, first: int | None = 1) -> list[Row]:
    """A diff of two texts that start at line `first`, if that is known."""
    old, new = _lines(before), _lines(after)
    old_html, new_html = _coloured(old, path), _coloured(new, path)

    def rows(kind: Kind, html: Sequence[Markup], start: int, stop: int) -> list[Row]:
        return [Row(kind, first and first + index, html[index]) for index in range(start, stop)]

    found: list[Row] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_AROUND):
        found += [Row("gap", None, Markup("…"))] if found else []
        for tag, start, stop, new_start, new_stop in group:
            found += [] if tag == "equal" else rows("removed", old_html, start, stop)
            found += rows("plain" if tag == "equal" else "added", new_html, new_start, new_stop)
    return _bounded(found or rows("plain", new_html, 0, len(new)))


def patch_rows(patch: str, path: str) -> list[Row]:
    """One file's unified diff."""
    found: list[Row] = []
    old = new = 0
    for is_header, group in groupby(_lines(patch), lambda line: bool(_HUNK.match(line))):
        lines = [line for line in group if not line.startswith("\\")]
        if is_header and (header := _HUNK.match(lines[-1])):
            old, new = map(int, header.groups())
            found.append(Row("gap", None, escape(header[0])))
        elif found and len(found) <= _MOST_ROWS:
            coloured = _coloured([line[1:] for line in lines], path)
            for line, html in zip(lines, coloured, strict=True):
                kind: Kind = (
                    "removed" if line[:1] == "-" else "added" if line[:1] == "+" else "plain"
                )
                found.append(Row(kind, old if kind == "removed" else new, html))
                old, new = old + (kind != "added"), new + (kind != "removed")
    return _bounded(found)


def _lines(code: str) -> list[str]:
    """No character can hide another, and none but LF ends a line."""
    lines = code.removeprefix("\ufeff").removesuffix("\n").split("\n") if code else []
    return [printable(line.removesuffix("\r")) for line in lines]


def _bounded(rows: list[Row]) -> list[Row]:
    if len(rows) <= _MOST_ROWS:
        return rows
    return [*rows[:_MOST_ROWS], Row("gap", None, Markup("… the rest is not shown"))]


def _coloured(lines: Sequence[str], path: str) -> list[Markup]:
    cut = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines]
    text, language = "\n".join(cut), _LEXERS.get(PurePosixPath(path).suffix.lower())
    if not language or not text or len(text) > _MOST_LEXED:
        return [escape(line) for line in cut]
    html = "".join(_spans(_lexer(language), f"{text}\n"))
    return [Markup(line) for line in html.split("\n")[: len(cut)]]


def _spans(lexer: "Lexer", text: str) -> Iterator[str]:
    """None runs past the end of a line."""
    tokens = lexer.get_tokens_unprocessed(text)
    for name, run in groupby(tokens, lambda token: _class_of(token[1])):
        lines = str(escape("".join(piece for _, _, piece in run))).split("\n")
        yield "\n".join(
            f'<span class="{name}">{line}</span>' if name and line else line for line in lines
        )


@cache
def _class_of(token: tuple[str, ...]) -> str:
    return next((name for kind, name in _CLASSES.items() if str(token).startswith(kind)), "")


@cache
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language)
