"""A Python file's statements and comments.

Built from tokens, not a syntax tree, so that it also reads broken files and syntax newer than the
Python that runs Nitless.
"""

import ast
import keyword
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, takewhile

from nitless.change.parsing import UNPARSABLE, parse_python
from nitless.change.scanning import Mark, scanned, tokenised

# A line as Python counts them, from 1, and a column in characters, from 0.
Position = tuple[int, int]

# What a formatter adds, drops or swaps.
_LAYOUT = re.compile(r"""[\s\\'"(),;]+""")
_WORD = re.compile(r"[^\W\d]\w*")
_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_IMPORT = re.compile(r"(?:from\b.*?\b)?import\b(.*)", re.DOTALL)
_CAUGHT = re.compile(r"\bas\s++(\w++)\s*+:")
_TARGETS = re.compile(r"([\w\s.,()*]++)(?::|=(?!=))")
_STRING = re.compile(
    r"""(?<![\w\\])(\w{0,2})(\"{3}|'{3}|["'])((?:\\.|(?!\2)[^\\])*+)\2""", re.DOTALL
)
_PROSE = re.compile(r'[rR]?"""(?:[^"\\]++|\\.|"(?!""))*+"""', re.DOTALL)
_FIELD = re.compile(r"\{([^{}]*)")
_MAY_HAVE_FIELDS = re.compile(r"""\b[rR]?[fF][rR]?["']""")
_NOT_CODE = (tokenize.NL, tokenize.NEWLINE, tokenize.ENDMARKER)


# Kept, as one long line can hold thousands of faults.
@lru_cache(maxsize=16)
def normalised(code: str) -> str:
    """The same for two spellings of a statement that differ only in formatting."""
    return _LAYOUT.sub("", code)


def squeezed(text: str) -> str:
    return "".join(text.split())


def words(text: str) -> frozenset[str]:
    return frozenset(word for word in _WORD.findall(text) if not keyword.iskeyword(word))


def _fields(string: re.Match[str]) -> str:
    fields = _FIELD.findall(string[3]) if "f" in string[1].lower() else []
    return f" {' '.join(fields)} "


@dataclass(frozen=True, eq=False)
class Statement:
    """One logical line, without its comments. Of a compound statement, only the header."""

    lines: range
    text: str
    parent: "Statement | None" = None
    start: Position | None = None

    @cached_property
    def code(self) -> str:
        return normalised(self.text)

    @cached_property
    def keyword(self) -> str:
        """The word that it begins with."""
        first = _WORD.match(self.text.removeprefix("async "))
        return first[0] if first else ""

    @property
    def is_prose(self) -> bool:
        """Whether it is only a string in triple quotes, such as a docstring."""
        return bool(_PROSE.fullmatch(self.text))

    @cached_property
    def names(self) -> frozenset[str]:
        """The identifiers in it, those in f-string fields included."""
        if not _MAY_HAVE_FIELDS.search(self.text) or not self.nodes:
            return words(_STRING.sub(_fields, self.text))
        named = (getattr(node, "id", None) or getattr(node, "attr", "") for node in self.nodes)
        return words(_STRING.sub(" ", self.text)).union(filter(None, named))

    @cached_property
    def symbol(self) -> str:
        """The dotted name of the definition that it opens or lies in."""
        opened = (_DEFINITION.match(block.text) for block in (self, *self.blocks()))
        return ".".join(reversed([definition[2] for definition in opened if definition]))

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names and attributes that it defines, imports or assigns."""
        if definition := _DEFINITION.match(self.text):
            return frozenset({definition[2]})
        if imported := _IMPORT.match(self.text):
            return words(re.sub(r"(?<![\w.])[\w.]++\s++as\b", "", imported[1]))
        if not keyword.iskeyword(self.keyword) and (targets := _TARGETS.match(self.text)):
            is_call = re.search(r"\w\s*\(", targets[1])
            return frozenset() if is_call else words(re.sub(r"\b\w+\.", "", targets[1]))
        return frozenset()

    @cached_property
    def nodes(self) -> tuple[ast.AST, ...]:
        """Its syntax nodes, outermost first; none if this Python cannot parse it."""
        # Both stand-ins keep every column in its place.
        text = re.sub(r"\Aelif\b", "if  ", re.sub(r"\A@", "+", self.text))
        try:
            return tuple(ast.walk(parse_python(f"{text} pass" if text.endswith(":") else text)))
        except UNPARSABLE:
            return ()

    def position_in_nodes(self, position: Position) -> tuple[int, int] | None:
        """A position in the file as `nodes` count: from its own start, and in bytes."""
        lines = self._rows
        if not self.start or position < self.start or position[0] - self.start[0] >= len(lines):
            return None
        row = position[0] - self.start[0]
        column = position[1] - (0 if row else self.start[1])
        return row + 1, len(lines[row][:column].encode(errors="replace"))

    @cached_property
    def _rows(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def function(self) -> "Statement | None":
        """The header of the innermost function around it."""
        return next((block for block in self.blocks() if block.keyword == "def"), None)

    @property
    def in_function(self) -> bool:
        return self.function is not None

    def blocks(self) -> Iterator["Statement"]:
        """The headers of the blocks around it, innermost first."""
        block = self.parent
        while block:
            yield block
            block = block.parent


class Outline:
    def __init__(self, text: str, git_line: Callable[[int], int]) -> None:
        self.statements: list[Statement] = []
        self.comments: dict[int, str] = {}
        # By Python's line, for each line that was read to its end, where its code stops.
        self.code_ends: dict[int, int] = {}
        self._lines = text.split("\n")
        # Nearly always, git and Python count alike.
        last = len(self._lines) - 1
        self._git_line: Callable[[int], int] = int if git_line(last) == last else git_line
        self._read(scanned(text) or tokenised(text))
        self._by_line = {line: each for each in self.statements for line in each.lines}

    def at(self, line: int) -> Statement | None:
        return self._by_line.get(line)

    def within(self, lines: range) -> list[Statement]:
        return list(dict.fromkeys(filter(None, map(self.at, lines))))

    def first_after(self, line: int) -> Statement | None:
        index = bisect_right(self.statements, line, key=lambda each: each.lines.start)
        return self.statements[index] if index < len(self.statements) else None

    def binding(self, name: str) -> list[Statement]:
        """The statements that define, import or assign a name, in any scope."""
        return self._by_binding.get(name, [])

    def is_caught_as(self, name: str, lines: range) -> bool:
        """Whether an `except` clause on those lines gives its exception that name."""
        starts = self._catching.get(name, [])
        return bisect_left(starts, lines.start) < bisect_left(starts, lines.stop)

    @cached_property
    def has_star_import(self) -> bool:
        return any(each.keyword == "from" and each.text.endswith("*") for each in self.statements)

    def clauses_after(self, header: Statement) -> list[Statement]:
        """The `except`, `else` and like clauses that continue a compound statement."""
        return self._clauses.get(header, [])

    def opener_of(self, clause: Statement) -> Statement:
        """The `if` or `try` that a clause continues. Any other statement is its own."""
        return self._openers.get(clause, clause)

    def body_of(self, header: Statement) -> Iterator[Statement]:
        """The statements in its block, at any depth."""
        following = map(self.at, range(header.lines.stop, len(self._lines) + 1))
        distinct = (statement for statement, _ in groupby(following) if statement)
        inside = takewhile(lambda each: header in each.blocks(), distinct)
        return iter(dict.fromkeys(inside))

    @cached_property
    def _by_binding(self) -> dict[str, list[Statement]]:
        index: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                index.setdefault(name, []).append(statement)
        return index

    @cached_property
    def _catching(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for each in self.statements:
            if each.keyword == "except" and (caught := _CAUGHT.search(each.text)):
                index.setdefault(caught[1], []).append(each.lines.start)
        return index

    @cached_property
    def _openers(self) -> dict[Statement, Statement]:
        return {clause: opener for opener, group in self._clauses.items() for clause in group}

    @cached_property
    def _clauses(self) -> dict[Statement, list[Statement]]:
        clauses: dict[Statement, list[Statement]] = {}
        opener: dict[Statement | None, Statement] = {}
        for statement in self.statements:
            if statement.keyword not in ("except", "elif", "else", "finally"):
                opener[statement.parent] = statement
            elif statement.parent in opener:
                clauses.setdefault(opener[statement.parent], []).append(statement)
        return clauses

    def _read(self, marks: Iterable[Mark]) -> None:
        blocks: list[Statement | None] = []
        start: Position | None = None
        for kind, row, column in marks:
            if kind in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE):
                self.code_ends.setdefault(row, column)
            if kind == tokenize.COMMENT:
                self.comments[self._git_line(row)] = self._lines[row - 1][column:]
                self._lines[row - 1] = self._lines[row - 1][:column]
            elif kind == tokenize.INDENT:
                blocks.append(self.statements[-1] if self.statements else None)
            elif kind == tokenize.DEDENT:
                blocks.pop()
            elif kind == tokenize.NEWLINE and start:
                text = "\n".join(self._lines[start[0] - 1 : row])[start[1] :].strip()
                lines = range(self._git_line(start[0]), self._git_line(row) + 1)
                parent = blocks[-1] if blocks else None
                # A no-break space is a token, though `strip` leaves nothing of it.
                if text:
                    self.statements.append(Statement(lines, text, parent, start))
                start = None
            elif kind not in _NOT_CODE:
                start = start or (row, column)
