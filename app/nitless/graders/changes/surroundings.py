"""The rest of the change and of the repository, as seen from one file."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath
from typing import NamedTuple

from nitless.change.outline import normalised, words
from nitless.change.source import Source, is_test
from nitless.graders.trees import Tree, tree_of
from nitless.sandbox.workspace import Workspace

_MOST_NAMESAKES = 4
_IMPORTS = ("import ", "from ")
_DEFINED = re.compile(r"\b(?:def|class) +(\w+)")


class Added(NamedTuple):
    """Lines that the change adds, as they are and without their layout."""

    text: str
    code: str


class _Additions:
    """Those of one file, joined once, as each of its functions asks for all but its own."""

    def __init__(self, path: str, source: Source, numbers: Iterable[int]) -> None:
        self.folder, self.stem = path.rpartition("/")[0], PurePosixPath(path).stem
        # Of the whole file.
        self.words = words(source.python_text)
        self.defines = frozenset(_DEFINED.findall(source.python_text))
        self._numbers = sorted(n for n in numbers if not source.lines[n - 1].startswith(_IMPORTS))
        lines = [f"{source.lines[number - 1]}\n" for number in self._numbers]
        forms = lines, [*map(normalised, lines)]
        self.all = Added(*map("".join, forms))
        self._offsets = [[0, *accumulate(map(len, form))] for form in forms]

    def outside(self, lines: range) -> Added:
        first, last = (bisect_left(self._numbers, end) for end in (lines.start, lines.stop))
        forms = zip(self.all, self._offsets, strict=True)
        return Added(*(form[: offsets[first]] + form[offsets[last] :] for form, offsets in forms))


class Surroundings:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def added_near(self, path: str, lines: range, names: frozenset[str], calls: set[str]) -> Added:
        """What was added where a function's work could go: its file, its callers and callees."""
        if not (own := self._additions.get(path)):
            return Added("", "")
        found = [own.outside(lines)]
        for other in self._additions.values():
            is_beside = other.folder == own.folder
            is_caller = (other.words & names) - other.defines and (
                is_beside or own.stem in other.words
            )
            is_callee = other.defines & calls and (is_beside or other.stem in own.words)
            if other is not own and (is_caller or is_callee):
                found.append(other.all)
        return Added(*map("".join, zip(*found, strict=True)))

    @cached_property
    def added_code(self) -> str:
        """Anywhere outside tests."""
        return "".join(self.added_by_file)

    @cached_property
    def added_by_file(self) -> list[str]:
        return [each.all.code for each in self._additions.values()]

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
            path: _Additions(path, file.new, file.added_lines)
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
