"""Where a change can matter to pylint, nearly all of whose time goes on inference."""

import json
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from nitless.change.model import Change, FileChange
from nitless.change.outline import Statement
from nitless.change.source import Source

_FEW_NAMES = 50


@dataclass(frozen=True)
class Scope:
    """Names are bare and from both sides, so that moved code is also read where it came from."""

    # Those that changed, and those that use one whose result or parameters may have.
    functions: frozenset[str]
    # The names whose import may now fail. To check one, pylint must parse its module.
    imports: frozenset[str]
    # The contents of files whose code is as it was, and uses nothing that changed.
    idle: frozenset[tuple[str | None, bytes]]

    @cached_property
    def as_json(self) -> str:
        """As `pylint_driver.py` takes it."""
        return json.dumps({"functions": sorted(self.functions), "imports": sorted(self.imports)})

    def covers(self, path: str, source: Source) -> bool:
        return (path, source.content) not in self.idle


# Every batch and every trial of a fix asks, and the answer takes a pass over the whole change.
_SCOPES: WeakKeyDictionary[Change, Scope] = WeakKeyDictionary()


def scope_of(change: Change) -> Scope:
    if change not in _SCOPES:
        _SCOPES[change] = _find_scope(change)
    return _SCOPES[change]


def _find_scope(change: Change) -> Scope:
    files = [file for file in change.files if file.is_python or file.was_python]
    same = set(filter(_has_same_code, files))
    edited = [
        statement
        for file in files
        if file not in same
        for edit in file.edits
        for statement in file.old.outline.within(edit.removed) + file.new.outline.within(edit.added)
    ]
    in_play = edited + _users(files, edited)
    functions = frozenset(name for statement in in_play for name in statement.symbol.split("."))
    imports = frozenset(
        name
        for statement in edited
        if not statement.in_function or "import" in statement.text
        for name in statement.names
    )
    changed = functions.union(imports, *(statement.binds for statement in edited))
    idle = frozenset(
        (file.path, content)
        for file in same
        if all(changed.isdisjoint(each.names) for each in file.new.outline.statements)
        for content in (file.old_content, file.content)
    )
    return Scope(functions, imports, idle)


def _users(files: list[FileChange], edited: list[Statement]) -> list[Statement]:
    returning = {each.symbol.rpartition(".")[2] for each in edited if each.keyword == "return"}
    # A parameter on a line of its own can be added without any line being removed.
    headers = {each.symbol for each in edited if each.keyword == "def"}
    redeclared = {
        each.symbol.removesuffix(".__init__").rpartition(".")[2]
        for file in files
        for each in file.old.outline.statements
        if each.keyword == "def" and each.symbol in headers
    }

    def uses(statement: Statement, names: set[str]) -> bool:
        # Finding its names is slow, and few statements so much as spell one of these.
        text = statement.text
        is_possible = len(names) > _FEW_NAMES or not text.isascii() or any(n in text for n in names)
        return is_possible and not names.isdisjoint(statement.names)

    return [
        statement
        for file in files
        for statement in file.new.outline.statements
        if ("=" in statement.text and uses(statement, returning))
        or ("(" in statement.text and uses(statement, redeclared))
    ]


def _has_same_code(file: FileChange) -> bool:
    """Whether only comments, blank lines and the text of docstrings differ."""
    old, new = file.old.outline.statements, file.new.outline.statements
    return (
        file.path == file.old_path
        and len(old) == len(new)
        and all(_code(before) == _code(after) for before, after in zip(old, new, strict=True))
    )


def _code(statement: Statement) -> object:
    return statement.start and statement.start[1], statement.is_prose or statement.text
