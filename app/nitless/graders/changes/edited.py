"""A function on both sides of a change, and whether what it lost went somewhere else."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from nitless.change.outline import normalised, words
from nitless.change.source import is_test
from nitless.finding import Place
from nitless.graders.changes.body import Body, logs, mentioned, text
from nitless.graders.changes.surroundings import Added, Surroundings
from nitless.graders.syntax import first_line, last_name
from nitless.graders.trees import Function, Located, Tree, statements

# Comparing two versions costs more than their length, and longer functions are generated.
_MOST_STATEMENTS = 1000


class Note(NamedTuple):
    """Its message starts with the subject, in backticks. Its line is Python's."""

    rule: str
    line: int
    message: str
    related: tuple[Place, ...] = ()
    # The line at the base of the condition that was lost, as several rules may miss the same one.
    lost_test: int = 0


@dataclass(frozen=True)
class Versions:
    path: str
    # None for a new file.
    old: Tree | None
    new: Tree
    around: Surroundings

    def edited(self) -> Iterator["Edited"]:
        """Tests lose checks and twins for reasons of their own."""
        for name, body in self._changed.items():
            if self.old and name in self.old.functions and not is_test(self.path):
                # Namesakes are told apart by their order, which holds only if all are still there.
                twin = f"{name}'"
                before = self.old.functions[name]
                is_short = all(
                    len([*statements(f)]) <= _MOST_STATEMENTS for f in (before, body.scope)
                )
                if is_short and (twin in self.old.functions) == (twin in self.new.functions):
                    yield Edited(name, Body(self.old, before), body, self)

    def classes(self) -> Iterator[tuple[ast.ClassDef, ast.ClassDef]]:
        """Each as it was and as it is."""
        earlier = self.old.definitions if self.old and not is_test(self.path) else {}
        for name, now in self.new.definitions.items():
            if isinstance(was := earlier.get(name), ast.ClassDef) and isinstance(now, ast.ClassDef):
                yield was, now

    def fresh(self) -> Iterator[Body]:
        """The module's own code, and the functions that are new or edited."""
        yield self.modules[-1]
        yield from self._changed.values()

    @cached_property
    def modules(self) -> list[Body]:
        """The module's own code, as it was, if it was there, and as it is."""
        return [Body(tree, tree.module) for tree in (self.old, self.new) if tree]

    def is_changed(self, name: str) -> bool:
        return name in self._changed

    @cached_property
    def _changed(self) -> dict[str, Body]:
        old, new = self.old, self.new
        return {
            name: Body(new, function)
            for name, function in new.functions.items()
            if not old
            or name not in old.functions
            or _lines(old, old.functions[name]) != _lines(new, function)
        }


@dataclass(frozen=True)
class Edited:
    name: str
    old: Body
    new: Body
    versions: Versions

    @property
    def functions(self) -> tuple[Function, Function]:
        return self.old.tree.functions[self.name], self.new.tree.functions[self.name]

    def line_of(self, old: Located) -> int:
        """Where code that is gone would now stand."""
        before, after = self.functions
        offset, start = old.lineno - first_line(before), 0
        for kind, old_start, _, new_start, _ in self._opcodes:
            if old_start <= offset:
                start = new_start + (offset - old_start if kind == "equal" else 0)
        lines = map(str.strip, _lines(self.new.tree, after))
        code = [n for n, line in enumerate(lines) if line and not line.startswith("#")]
        return first_line(after) + next((n for n in code if n >= start), code[-1])

    def keeps(self, block: list[ast.stmt]) -> bool:
        """Whether no condition in it was lost."""
        tests = (each.test for top in block for each in ast.walk(top) if isinstance(each, ast.If))
        return {*map(text, tests)} <= {*map(text, self.new.tests)}

    def has_moved(self, old: ast.AST) -> bool:
        """Whether the change adds the same code to this file, a caller or a callee."""
        code, nearby = normalised(text(old)), self.nearby.code
        if isinstance(old, ast.Name):
            return any(word + code in nearby for word in ("if", "not", "and"))
        # A message is unlikely to be written twice, so it is followed anywhere.
        return code in (
            self.versions.around.added_code if isinstance(old, ast.Constant) else nearby
        )

    def is_named_nearby(self, word: str) -> bool:
        # Far faster than a pattern that starts with `\b`.
        return bool(word and re.search(rf"{word}\b(?<!\w{word})", self.nearby.text))

    @cached_property
    def nearby(self) -> Added:
        function = self.functions[1]
        own = range(first_line(function), (function.end_lineno or 0) + 1)
        calls = {last_name(call.func) for call in self.new.all(ast.Call)}
        names = words(self.name) - {"__init__"}
        return self.versions.around.added_near(self.versions.path, own, names, calls)

    def is_redefined(self, name: str) -> bool:
        """Whether a variable may now hold other values, so that it needs other checks."""
        was, now = ({*map(text, body.values.get(name, ()))} for body in (self.old, self.new))
        if not now <= was or (was and not now and name not in self.new.parameters):
            return True
        root = name.partition(".")[0]
        old, new = (
            [each and ast.dump(each) for each in body.parameters.get(root, ())]
            for body in (self.old, self.new)
        )
        return old != new or (root != name and self.is_redefined(root))

    def is_handed_on(self, names: set[str]) -> bool:
        """Whether something new gets to see them, and so may now do what was done here."""
        was, now = (
            {text(getattr(each, "func", each)) for each in function.decorator_list}
            for function in self.functions
        )
        return bool(now - was) or any(
            not names.isdisjoint(mentioned(call)) or self._is_own_helper(call)
            for call in self.new_calls
        )

    @cached_property
    def new_calls(self) -> list[ast.Call]:
        """Of functions that it did not call before."""
        known = {*map(last_name, (call.func for call in self.old.all(ast.Call)))}
        return [
            call
            for call in self.new.all(ast.Call)
            if (name := last_name(call.func)) not in known
            and not logs(call)
            and not (isinstance(call.func, ast.Name) and hasattr(builtins, name))
            and not (isinstance(call.func, ast.Attribute) and hasattr(str, name))
        ]

    @cached_property
    def new_tests(self) -> list[ast.expr]:
        known = {*map(text, self.old.tests)}
        return [test for test in self.new.tests if text(test) not in known]

    @cached_property
    def new_code(self) -> str:
        """The function's lines that were added or edited."""
        lines = _lines(self.new.tree, self.functions[1])
        edits = (lines[start:end] for kind, _, _, start, end in self._opcodes if kind != "equal")
        return "\n".join(line for edit in edits for line in edit)

    def _is_own_helper(self, call: ast.Call) -> bool:
        return text(call.func).startswith(("self.", "cls.", "super()")) or (
            text(call.func) in self.new.tree.functions
        )

    @cached_property
    def _opcodes(self) -> list[tuple[str, int, int, int, int]]:
        before, after = self.functions
        old, new = _lines(self.old.tree, before), _lines(self.new.tree, after)
        return list(
            SequenceMatcher(None, [*map(str.strip, old)], [*map(str.strip, new)]).get_opcodes()
        )


def _lines(tree: Tree, function: Function) -> list[str]:
    first, last = map(tree.source.git_line, (first_line(function), function.end_lineno or 0))
    return tree.source.lines[first - 1 : last]
