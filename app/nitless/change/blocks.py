"""The definitions in a file of any language, found by their headers and indentation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

KEYWORDS = (
    "def",
    "class",
    "function",
    "func",
    "fn",
    "impl",
    "interface",
    "struct",
    "enum",
    "trait",
)

_MODIFIERS = (
    "export|default|pub|pub\\(\\w+\\)|public|private|protected|static|async|abstract|unsafe"
)
_HEADERS = [
    re.compile(pattern)
    for pattern in (
        # The parentheses are the receiver of a method in Go.
        rf"(?:(?:{_MODIFIERS}) )*(?:{'|'.join(KEYWORDS)})\*? (?:\([^()]*\) )?(\w+)",
        r"(?:export )?(?:const|let|var) (\w+)[^=]*= (?:async )?(?:function\b|\(.*=>|\w+ =>)",
        r"(?!(?:if|else|for|while|switch|catch|try|return|match|with)\b)"
        r"(?:[\w<>\[\],*&:.]++ )*[*&]?(\w+) ?\([^;=]*\)[^;=()]*\{$",
    )
]
_LONGEST_HEADER = 300


@dataclass(eq=False)
class Block:
    name: str
    header: int
    # With its decorators.
    lines: range
    parent: "Block | None"

    @property
    def symbol(self) -> str:
        # A loop, as a file can nest deeper than Python can recurse.
        names, block = [self.name], self
        while block.parent:
            block = block.parent
            names.append(block.name)
        return ".".join(reversed(names))


class Blocks:
    def __init__(self, lines: Sequence[str]) -> None:
        self.all: list[Block] = []
        self._innermost: list[Block | None] = []
        enclosing: list[tuple[int, Block]] = []
        decorated_from = None
        for number, line in enumerate(lines, 1):
            if code := line.strip():
                indent = len(line) - len(line.lstrip())
                # A closing bracket at a header's own depth still belongs to it.
                while enclosing and indent + (code[0] in ")]}{") <= enclosing[-1][0]:
                    enclosing.pop()
                if name := _defined_name(code):
                    parent = enclosing[-1][1] if enclosing else None
                    block = Block(name, number, range(decorated_from or number, number), parent)
                    self.all.append(block)
                    enclosing.append((indent, block))
                decorated_from = (decorated_from or number) if code[0] == "@" else None
                for _, each in enclosing:
                    each.lines = range(each.lines.start, number + 1)
            self._innermost.append(enclosing[-1][1] if enclosing else None)
        for block in self.all:
            for number in range(block.lines.start, block.header):
                self._innermost[number - 1] = block

    def at(self, line: int) -> Block | None:
        """The innermost that holds the line."""
        block = self._innermost[line - 1] if 1 <= line <= len(self._innermost) else None
        while block and line not in block.lines:
            block = block.parent
        return block

    def symbol_at(self, line: int) -> str:
        block = self.at(line)
        return block.symbol if block else ""


def _defined_name(code: str) -> str | None:
    matches = (header.match(code[:_LONGEST_HEADER]) for header in _HEADERS)
    return next((match[1] for match in matches if match), None)
