"""The statements that a change added or removed, and where to comment on each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nitless.change.hunks import Edit
from nitless.change.model import FileChange
from nitless.change.outline import Outline, Statement
from nitless.finding import Place

_TOKEN = re.compile(r"\w+|\S")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_SEARCHED_STATEMENTS = 20
_COMPARED_CHARACTERS = 300


@dataclass(frozen=True, eq=False)
class Touch:
    file: FileChange
    edit: Edit
    statement: Statement
    is_removal: bool
    # For a removal, what the same edit added at about its position, nearest first.
    nearby: Sequence[Statement] = ()

    @cached_property
    def place(self) -> Place | None:
        """Where to comment on it, if the head has such a line."""
        if not self.file.path or not self.file.content:
            return None
        statement = self._successor() if self.is_removal else self.statement
        # Where nothing took its place, the line that now follows.
        line = max(statement.lines.start if statement else 0, self.edit.added.start)
        return Place(self.file.path, min(line, len(self.file.new.lines)))

    @cached_property
    def binds(self) -> frozenset[str]:
        """A decorator changes what the name below it stands for."""
        source = self.file.old if self.is_removal else self.file.new
        statement: Statement | None = self.statement
        while statement and statement.text.startswith("@"):
            statement = source.outline.first_after(statement.lines[-1])
        return statement.binds if statement else frozenset()

    def _successor(self) -> Statement | None:
        old, tokens = self.statement, _tokens(self.statement)

        def likeness(new: Statement) -> tuple[bool, float]:
            shared = len(tokens & _tokens(new)) / len(tokens | _tokens(new))
            return old.keyword in ("def", "class") and new.keyword == old.keyword, shared

        return max(self.nearby, key=likeness, default=None)


def touches_in(file: FileChange) -> Iterator[Touch]:
    for edit in file.edits:
        added, removed = file.new.outline.within(edit.added), file.old.outline.within(edit.removed)
        yield from (Touch(file, edit, statement, False) for statement in added)
        for index, statement in enumerate(removed):
            middle = index * len(added) // len(removed)
            around = range(middle - _SEARCHED_STATEMENTS, middle + _SEARCHED_STATEMENTS)
            order = sorted(around, key=lambda each: abs(each - middle))
            nearby = [added[each] for each in order if 0 <= each < len(added)]
            yield Touch(file, edit, statement, True, nearby)


def exported(outline: Outline) -> set[str]:
    """The names that `import *` takes from a module."""
    top = [statement for statement in outline.statements if not statement.symbol]
    if lists := [statement.text for statement in top if statement.keyword == "__all__"]:
        return set(_QUOTED_NAME.findall(" ".join(lists)))
    definitions = [statement for statement in outline.statements if not statement.parent]
    return {name for each in top + definitions for name in each.binds if not name.startswith("_")}


def _tokens(statement: Statement) -> set[str]:
    return set(_TOKEN.findall(statement.text[:_COMPARED_CHARACTERS]))
