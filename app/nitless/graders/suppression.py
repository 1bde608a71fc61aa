"""Comments that tell a tool to keep quiet. One meant for any tool silences the fault for all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from nitless.change.model import FileChange
from nitless.change.source import Source
from nitless.finding import Category
from nitless.graders.catalog import SYNTAX_ERROR, Family
from nitless.graders.fault import Fault


class _Reach(Enum):
    LINE = auto()
    NEXT_LINE = auto()
    # The line that it ends or, on a line of its own or a header, the rest of the block.
    BLOCK = auto()
    FILE = auto()


_CODES = r"(?P<codes>[\w-]+(?:\s*,\s*[\w-]+)*)"
_NUMBERED = r"(?P<codes>[A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*)"
# Each with the faults that it covers when it names no rule.
_FORMS = [
    (re.compile(rf"#\s*{pattern}", re.IGNORECASE), reach, default)
    for pattern, reach, default in (
        (rf"noqa\b(:\s*{_NUMBERED})?", _Reach.LINE, "all"),
        (rf"nosec\b(:?\s*{_NUMBERED})?", _Reach.LINE, "security"),
        (r"(type|pyright):\s*ignore\b", _Reach.LINE, "types"),
        (rf"ty:\s*ignore\b(\[{_CODES})?", _Reach.LINE, "types"),
        (rf"ruff:\s*ignore\[{_CODES}", _Reach.LINE, ""),
        (rf"pylint:\s*disable-next\s*=\s*{_CODES}", _Reach.NEXT_LINE, ""),
        (rf"pylint:\s*disable\s*=\s*{_CODES}", _Reach.BLOCK, ""),
        (rf"(ruff|flake8):\s*noqa\b(:\s*{_NUMBERED})?", _Reach.FILE, "all"),
        (rf"ruff:\s*file-ignore\[{_CODES}", _Reach.FILE, ""),
        (r"pylint:\s*skip-file\b", _Reach.FILE, "all"),
        (r"mypy:\s*ignore-errors\b", _Reach.FILE, "types"),
    )
]


@dataclass(frozen=True)
class _Directive:
    line: int
    reach: _Reach
    names: frozenset[str]

    def names_family(self, family: Family) -> bool:
        known = {"all", family.name, *family.aliases}
        known.update(rule.partition("/")[2] for rule in family.seen_by)
        if family.category == Category.SECURITY:
            known.add("security")
        if any(rule.startswith("ty/") for rule in family.seen_by):
            known.add("types")
        return not self.names.isdisjoint(map(str.lower, known))


class Suppressions:
    def __init__(self) -> None:
        self._directives = cache(_directives)

    def cover(self, fault: Fault, file: FileChange | None) -> bool:
        """`file` is the change to the fault's file, if it changed."""
        if fault.family.name == SYNTAX_ERROR:
            return False
        return any(
            directive.names_family(fault.family) and self._reaches(directive, fault, file)
            for directive in self._directives(fault.source)
        )

    def _reaches(self, directive: _Directive, fault: Fault, file: FileChange | None) -> bool:
        lines = fault.statement.lines
        if directive.reach == _Reach.NEXT_LINE:
            return directive.line + 1 in (lines.start, fault.lines.start)
        if directive.reach != _Reach.FILE:
            if directive.line in fault.lines or directive.line in (lines[0], lines[-1]):
                return True
            if directive.reach == _Reach.LINE or directive.line > lines.start:
                return False
            if (in_block := _block_holds(directive.line, fault)) is not None:
                return in_block
        # A change may not switch off the review of a file that was there before it.
        if file is None or not file.was_python:
            return True
        return any(
            old.reach == directive.reach
            and old.names_family(fault.family)
            and (old.reach == _Reach.FILE or file.old.lines[old.line - 1].startswith("#"))
            for old in self._directives(file.old)
        )


def _block_holds(line: int, fault: Fault) -> bool | None:
    """Whether the block of the comment on `line` holds the fault; None if that is the module."""
    outline = fault.source.outline
    if statement := outline.at(line):
        return statement in fault.statement.blocks()
    if fault.source.lines[line - 1].startswith("#"):
        return None
    following = outline.within(range(line, fault.statement.lines.stop))
    return bool(following) and following[0].parent in set(fault.statement.blocks())


def _directives(source: Source) -> list[_Directive]:
    return [
        directive
        for line, comment in source.outline.comments.items()
        for directive in _parse(line, comment)
    ]


def _parse(line: int, comment: str) -> Iterator[_Directive]:
    for pattern, reach, default in _FORMS:
        for match in pattern.finditer(comment):
            names = (match.groupdict().get("codes") or default).lower()
            yield _Directive(line, reach, frozenset(re.findall(r"[\w-]+", names)))
