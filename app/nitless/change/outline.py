"""A Python file's statements and comments.

Built from tokens, not a syntax tree, so that it also reads broken files and syntax newer than the
Python that runs Nitless.
"""

import ast
import contextlib
import io
import keyword
import re
import tokenize
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

# What a formatter adds, drops or swaps.
_LAYOUT = re.compile(r"""[\s\\'"(),;]+""")
_WORD = re.compile(r"[^\W\d]\w*")
_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_IMPORT = re.compile(r"(?:from\b.*?\b)?import\b(.*)", re.DOTALL)
_TARGETS = re.compile(r"([\w\s.,()*]+?)\s*(?::[^=]*|:[^=]*=.*|=(?!=).*)", re.DOTALL)
_STRING = re.compile(r"""(?<!\w)(\w{0,2})(\"{3}|'{3}|["'])((?:\\.|(?!\2)[^\\])*+)\2""", re.DOTALL)
_FIELD = re.compile(r"\{([^{}]*)\}")
_NOT_CODE = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


def normalised(code: str) -> str:
    """The same for two spellings of a statement that differ only in formatting."""
    return _LAYOUT.sub("", code)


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

    @cached_property
    def code(self) -> str:
        return normalised(self.text)

    @cached_property
    def keyword(self) -> str:
        """The word that it begins with."""
        first = _WORD.match(self.text.removeprefix("async "))
        return first[0] if first else ""

    @cached_property
    def names(self) -> frozenset[str]:
        """The identifiers in it, those in f-string fields included."""
        return words(_STRING.sub(_fields, self.text))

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
            return words(re.sub(r"[\w.]+\s+as\b", "", imported[1]))
        if not keyword.iskeyword(self.keyword) and (targets := _TARGETS.fullmatch(self.text)):
            is_call = re.search(r"\w\s*\(", targets[1])
            return frozenset() if is_call else words(re.sub(r"\b\w+\.", "", targets[1]))
        return frozenset()

    @cached_property
    def nodes(self) -> tuple[ast.AST, ...]:
        """Its syntax nodes, outermost first; none if this Python cannot parse it."""
        text = self.text.removeprefix("@")
        text = text.removeprefix("el") if self.keyword == "elif" else text
        try:
            with warnings.catch_warnings(action="ignore"):
                return tuple(ast.walk(ast.parse(f"{text} pass" if text.endswith(":") else text)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ()

    @property
    def in_function(self) -> bool:
        return any(block.keyword == "def" for block in self.blocks())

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
        self._lines = text.split("\n")
        self._git_line = git_line
        # Tokens up to a syntax error are still of use.
        with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
            self._read(tokenize.generate_tokens(io.StringIO(text).readline))
        self._by_line = {line: each for each in self.statements for line in each.lines}

    def at(self, line: int) -> Statement | None:
        return self._by_line.get(line)

    def within(self, lines: range) -> list[Statement]:
        return list(dict.fromkeys(filter(None, map(self.at, lines))))

    def clauses_after(self, header: Statement) -> list[Statement]:
        """The `except`, `else` and like clauses that continue a compound statement."""
        return self._clauses.get(header, [])

    def opener_of(self, clause: Statement) -> Statement:
        """The `if` or `try` that a clause continues. Any other statement is its own."""
        return self._openers.get(clause, clause)

    def body_of(self, header: Statement) -> Iterator[Statement]:
        """The statements in its block, at any depth."""
        following = map(self.at, range(header.lines.stop, len(self._lines) + 1))
        inside = takewhile(lambda each: header in each.blocks(), filter(None, following))
        return iter(dict.fromkeys(inside))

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

    def _read(self, tokens: Iterator[tokenize.TokenInfo]) -> None:
        blocks: list[Statement | None] = []
        start: tuple[int, int] | None = None
        for token in tokens:
            row, column = token.start
            if token.type == tokenize.COMMENT:
                self.comments[self._git_line(row)] = token.string
                self._lines[row - 1] = self._lines[row - 1][:column]
            elif token.type == tokenize.INDENT:
                blocks.append(self.statements[-1] if self.statements else None)
            elif token.type == tokenize.DEDENT:
                blocks.pop()
            elif token.type == tokenize.NEWLINE and start:
                text = "\n".join(self._lines[start[0] - 1 : row])[start[1] :].strip()
                lines = range(self._git_line(start[0]), self._git_line(row) + 1)
                self.statements.append(Statement(lines, text, blocks[-1] if blocks else None))
                start = None
            elif token.type not in (*_NOT_CODE, tokenize.NEWLINE):
                start = start or token.start
