"""Tying a fault's path to other tools' faults, and to the changed line that completed it."""

from collections.abc import Iterator
from functools import cache

from nitless.change.model import Change, FileChange
from nitless.change.outline import Statement
from nitless.finding import Place
from nitless.graders.fault import Fault
from nitless.graders.touches import Touch, touches_in


def is_flow(fault: Fault) -> bool:
    """Whether it is request data, with its path in `related`."""
    return fault.grader == "flow" and bool(fault.alert.related)


class Causes:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._touches = cache(_touches_by_symbol)

    def of(self, flow: Fault) -> Place | None:
        """A changed step, the nearer to the sink the better; or else where a check was lost."""
        steps = list(self._steps(flow))[::-1]
        for file, statement, line in steps:
            if added := [n for n in (line, *statement.lines) if n in file.added_lines]:
                return Place(file.name, added[0])
        for file, statement, line in steps:
            touches = [t for t in self._touches(file).get(statement.symbol, ()) if t.place]
            names = {
                n for _, each, _ in steps if each.symbol == statement.symbol for n in each.names
            }
            if touches:
                return min(touches, key=lambda touch: _remoteness(touch, names, line)).place
        return self._in_helper(flow)

    def _steps(self, flow: Fault) -> Iterator[tuple[FileChange, Statement, int]]:
        for place in flow.alert.related:
            if file := self._change.by_path.get(place.path):
                yield file, file.new.statement_at(place.line), place.line

    def _in_helper(self, flow: Fault) -> Place | None:
        """A change to a function or constant that the view uses, such as its validator."""
        function = flow.statement.function
        body = [function, *flow.source.outline.body_of(function)] if function else []
        used = {name for statement in body for name in statement.names}
        files = sorted(self._change.by_path.values(), key=lambda file: file.path != flow.path)
        for file in (file for file in files if file.was_python):
            for symbol, touches in self._touches(file).items():
                for touch in touches:
                    names = symbol.split(".") if symbol else touch.binds
                    if touch.place and not used.isdisjoint(names):
                        return touch.place
        return None


def _touches_by_symbol(file: FileChange) -> dict[str, list[Touch]]:
    found: dict[str, list[Touch]] = {}
    for touch in touches_in(file):
        found.setdefault(touch.statement.symbol, []).append(touch)
    return found


def _remoteness(touch: Touch, names: set[str], line: int) -> tuple[bool, bool, int]:
    distance = line - touch.edit.added.start
    return names.isdisjoint(touch.statement.names), distance < 0, abs(distance)
