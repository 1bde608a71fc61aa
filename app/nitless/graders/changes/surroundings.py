"""The rest of the change and of the repository, as seen from one file."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from nitless.change.outline import normalised, words
from nitless.change.source import is_test
from nitless.graders.trees import Tree, tree_of
from nitless.sandbox.workspace import Workspace

_MOST_NAMESAKES = 4
_DEFINED = re.compile(r"\b(?:def|class) +(\w+)")


class _Additions(NamedTuple):
    lines: dict[int, str]
    # Of the whole file.
    words: frozenset[str]
    defines: frozenset[str]


class Surroundings:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def added_near(self, path: str, lines: range, names: frozenset[str], calls: set[str]) -> str:
        """What was added where a function's work could go: its file, its callers and callees."""
        own, file = self._additions.get(path), PurePosixPath(path)
        found = [line for number, line in own.lines.items() if number not in lines] if own else []
        for other_path, other in self._additions.items():
            other_file = PurePosixPath(other_path)
            is_beside = other_file.parent == file.parent
            is_caller = (other.words & names) - other.defines and (
                is_beside or file.stem in other.words
            )
            is_callee = other.defines & calls and (
                is_beside or (own and other_file.stem in own.words)
            )
            if other is not own and (is_caller or is_callee):
                found += other.lines.values()
        return "\n".join(line for line in found if not line.startswith(("import ", "from ")))

    @cached_property
    def added_code(self) -> str:
        """Anywhere outside tests."""
        lines = (line for each in self._additions.values() for line in each.lines.values())
        return normalised("".join(lines))

    @cached_property
    def redefined(self) -> frozenset[str]:
        """The functions and classes whose first line, or constructor's, was added or edited."""
        names: set[str] = set()
        for path, file in self._workspace.change.by_path.items():
            for edit in file.edits if path in self._additions else ():
                touched = file.old.outline.within(edit.removed) + file.new.outline.within(
                    edit.added
                )
                headers = (each.symbol for each in touched if each.keyword in ("def", "class"))
                names.update(each.removesuffix(".__init__").rpartition(".")[2] for each in headers)
        return frozenset(names)

    @cached_property
    def _additions(self) -> dict[str, _Additions]:
        return {
            path: _Additions(
                {number: file.new.lines[number - 1] for number in sorted(file.added_lines)},
                words(file.new.python_text),
                frozenset(_DEFINED.findall(file.new.python_text)),
            )
            for path, file in self._workspace.change.by_path.items()
            if file.is_python and not is_test(path)
        }

    def namesakes(self, path: str) -> Iterator[tuple[str, Tree]]:
        """Unchanged files of the same name, as a library's `asyncio/` copy of a module is."""
        name, change = PurePosixPath(path).name, self._workspace.change
        others = [p for p in self._by_name.get(name, ()) if p not in change.by_path]
        for other in others if len(others) <= _MOST_NAMESAKES else ():
            if tree := tree_of(self._workspace.source(other)):
                yield other, tree

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._workspace.head_paths():
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name
