"""Comments that tell a tool to keep quiet. One meant for any tool silences the fault for all."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property

from nitless.change.model import FileChange
from nitless.change.outline import Statement
from nitless.change.source import Source
from nitless.finding import Category
from nitless.graders.catalog import SYNTAX_ERROR, Family
from nitless.graders.fault import Fault
from nitless.graders.languages.directives import (
    OtherSuppressions,
    allows_secret,
    has_other_directive,
)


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


class _Directives:
    """A file's directives, by what they reach."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.by_line: dict[tuple[int, _Reach], set[str]] = defaultdict(set)
        # By header, or None for the module: for each name, the first directive that has it.
        self.by_block: dict[Statement | None, dict[str, _Directive]] = defaultdict(dict)
        self.by_block_name: dict[Hashable, set[str]] = defaultdict(set)
        for line, comment in source.outline.comments.items():
            for directive in _parse(line, comment):
                self._add(directive)

    @cached_property
    def block_names(self) -> set[Hashable]:
        return {_block_name(each.parent) for each in self._source.outline.statements}

    def _add(self, directive: _Directive) -> None:
        line, outline = directive.line, self._source.outline
        self.by_line[line, directive.reach] |= directive.names
        if directive.reach not in (_Reach.BLOCK, _Reach.FILE):
            return
        block = None
        if directive.reach == _Reach.FILE:
            directive = replace(directive, line=0)
        elif not (block := outline.at(line)) and not self._source.lines[line - 1].startswith("#"):
            following = outline.first_after(line)
            if not (block := following and following.parent):
                return
        self.by_block_name[_block_name(block)] |= directive.names
        for name in directive.names:
            known = self.by_block[block].setdefault(name, directive)
            self.by_block[block][name] = min(known, directive, key=lambda each: each.line)


class Suppressions:
    def __init__(self) -> None:
        self._directives, self._others = cache(_Directives), OtherSuppressions()

    def cover(self, fault: Fault, file: FileChange | None) -> bool:
        """`file` is the change to the fault's file, if it changed."""
        if fault.family.name.endswith(SYNTAX_ERROR):
            return False
        if fault.alert.is_suppressed or allows_secret(fault):
            return True
        if not fault.is_in_python:
            return self._others.cover(fault, _names_of(fault.family), file)
        names, directives = _names_of(fault.family), self._directives(fault.source)
        lines = fault.statement.lines
        spots = [(line - 1, _Reach.NEXT_LINE) for line in (lines.start, fault.lines.start)]
        for line in (*fault.lines, lines[0], lines[-1]):
            spots += [(line, _Reach.LINE), (line, _Reach.BLOCK)]
        if any(not names.isdisjoint(directives.by_line.get(spot, ())) for spot in spots):
            return True
        return any(
            directive.line <= lines.start and self._counts(directive, block, names, file)
            for block in (*fault.statement.blocks(), None)
            for directive in filter(None, map(directives.by_block.get(block, {}).get, names))
        )

    def _counts(
        self,
        directive: _Directive,
        block: Statement | None,
        names: set[str],
        file: FileChange | None,
    ) -> bool:
        """A change may not switch off the review of a file or block that was there before it."""
        if file is None or not file.was_python:
            return True
        old = self._directives(file.old)
        if block is not None:
            # Inside a block, one that names its rules is the usual way to excuse the next lines.
            is_modest = directive.line not in block.lines and "all" not in directive.names
            if is_modest or _block_name(block) not in old.block_names:
                return True
        return not names.isdisjoint(old.by_block_name.get(_block_name(block), ()))


def has_directive(text: str) -> bool:
    return any(_parse(0, text)) or has_other_directive(text)


def _block_name(header: Statement | None) -> Hashable:
    """The same on both sides of a change, even if a definition's parameters differ."""
    if header is None:
        return None
    return header.symbol, "" if header.keyword in ("def", "class") else header.code


def _names_of(family: Family) -> set[str]:
    names = {"all", family.name, *family.aliases}
    names.update(rule.partition("/")[2] for rule in family.rules)
    if family.category == Category.SECURITY:
        names.add("security")
    if any(rule.startswith("ty/") for rule in family.rules):
        names.add("types")
    return set(map(str.lower, names))


def _parse(line: int, comment: str) -> Iterator[_Directive]:
    for pattern, reach, default in _FORMS:
        for match in pattern.finditer(comment):
            names = (match.groupdict().get("codes") or default).lower()
            yield _Directive(line, reach, frozenset(re.findall(r"[\w-]+", names)))
