"""Code outside the changed definitions that bears on them, found by name in any language."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from nitless.agents.excerpts import context_of
from nitless.agents.passages import Passage
from nitless.agents.sources import Sources
from nitless.change.blocks import KEYWORDS
from nitless.change.model import FileChange
from nitless.change.outline import words

_Item = TypeVar("_Item")

_CALLED = re.compile(r"\b([A-Za-z_]\w{2,})\(")
_ATTRIBUTE = re.compile(r"\b(?:self|this)\.(\w+)")
# Together they must fit in one of git's arguments.
_MOST_NAMES, _LONGEST_NAME = 200, 200
# A name with more definitions than this, such as `get`, does not say which one is meant.
_MOST_DEFINITIONS = 3
_MOST_USES = 3
# Each takes only a few lines, and together they show which values the attribute can hold.
_MOST_ATTRIBUTE_USES = 10
_CALLEE_LINES = 30
_MOST_USERS = 12
_PACKAGE_FILES = ("__init__", "index", "mod")


class Snippet(NamedTuple):
    path: str
    lines: frozenset[int]


def by_symbol(passages: Sequence[Passage], sources: Sources) -> list[Snippet]:
    """The most useful first, and each file's and each kind's share before any gets more."""
    by_path = defaultdict(list)
    for passage in passages:
        if not passage.is_deletion:
            by_path[passage.path].append(passage)
    called = {path: _in_order(_CALLED, group) for path, group in by_path.items()}
    changed = {path: _changed_definitions(group) for path, group in by_path.items()}
    names = [*interleaved([*called.values(), *changed.values()])]
    definition = rf"({'|'.join(KEYWORDS)}) +(\([^()]*\) +)?"
    definitions = _search(sources, definition, names, "")
    distinct = [n for n in interleaved(changed.values()) if _is_distinct(definitions[n])]
    uses = _search(sources, "(^|[^[:alnum:]_])", distinct, r"\(")
    kinds: list[Iterable[Snippet]] = []
    for path, group in by_path.items():
        kinds += [
            _module_names(group),
            _callees(path, called[path], definitions, sources),
            _callers(path, changed[path], definitions, uses, sources),
            _attribute_uses(group),
        ]
    return list(interleaved(kinds))


_Places = dict[str, list[tuple[str, int]]]


def remaining_users(passages: Sequence[Passage], sources: Sources) -> Iterator[Snippet]:
    """The lines that still name a deleted file, or what it defined."""
    names = {each.path: names_in(each.file) for each in passages if each.is_deletion}
    places = _search(sources, "(^|[^[:alnum:]_])", [*interleaved(names.values())], "")

    def snippets(path: str) -> Iterator[Snippet]:
        found = interleaved(sorted(places[name], key=_closeness(path)) for name in names[path])
        for other, line in islice(found, _MOST_USERS):
            lines = context_of(sources.read(other), range(line, line + 1), reach=2)
            yield Snippet(other, frozenset(lines))

    return interleaved(map(snippets, names))


def names_in(deleted: FileChange) -> list[str]:
    """Those by which other files may have used it."""
    defined = (block.name for block in deleted.old.blocks.all if not block.parent)
    return [name for name in (_module_name(deleted.name), *defined) if len(name) > 2]


def _module_name(path: str) -> str:
    """The word by which other files name this one."""
    file = PurePosixPath(path)
    name = file.parent.name if file.stem in _PACKAGE_FILES else file.stem
    return max(re.findall(r"[\w-]+", name), key=len, default="")


def _search(sources: Sources, before: str, names: Collection[str], after: str) -> _Places:
    usable = [n for n in dict.fromkeys(names) if n.isascii() and len(n) <= _LONGEST_NAME]
    wanted = "|".join(usable[:_MOST_NAMES])
    places: _Places = defaultdict(list)
    if not wanted:
        return places
    ending = after or "([^[:alnum:]_]|$)"
    in_python = re.compile(f"{before}(?P<name>{wanted}){ending}".replace("[:alnum:]_", r"\w"))
    for path, line, text in sources.grep(f"{before}({wanted}){ending}"):
        for match in in_python.finditer(text):
            places[match["name"]].append((path, line))
    return places


def _is_distinct(places: Sequence[object]) -> bool:
    return len(places) <= _MOST_DEFINITIONS


def _texts(passage: Passage) -> Iterator[str]:
    yield from (passage.file.new.lines[line - 1] for line in passage.added)
    yield from (passage.file.old.lines[line - 1] for line in passage.removed)


def _in_order(pattern: re.Pattern[str], passages: Sequence[Passage]) -> list[str]:
    found = (name for each in passages for text in _texts(each) for name in pattern.findall(text))
    return list(dict.fromkeys(found))


def _changed_definitions(passages: Sequence[Passage]) -> list[str]:
    """By the name that callers use: for a constructor, its class's."""
    blocks = [each.file.new.blocks.at(each.line) for each in passages]
    blocks += [each.file.old.blocks.at(each.removed.start) for each in passages if each.removed]
    names = (
        block.parent.name if block.parent and block.name == "__init__" else block.name
        for block in blocks
        if block
    )
    return [name for name in dict.fromkeys(names) if not name.startswith("__")]


def _module_names(passages: Sequence[Passage]) -> Iterator[Snippet]:
    """The imports and constants that the changed lines use."""
    file = passages[0].file
    used = words("\n".join(text for passage in passages for text in _texts(passage)))
    lines = {
        line
        for statement in (file.new.outline.statements if file.is_python else ())
        if not statement.symbol and not used.isdisjoint(statement.binds)
        for line in (*statement.lines[:8], *(block.lines.start for block in statement.blocks()))
    }
    yield Snippet(passages[0].path, frozenset(lines))


def _callees(
    path: str, names: list[str], definitions: _Places, sources: Sources
) -> Iterator[Snippet]:
    for name in names:
        own = [place for place in definitions[name] if place[0] == path]
        places = own or definitions[name]
        for other, line in _nearest(path, places) if _is_distinct(places) else ():
            if block := sources.read(other).blocks.at(line):
                yield Snippet(other, frozenset(block.lines[:_CALLEE_LINES]))


def _callers(
    path: str, names: list[str], definitions: _Places, uses: _Places, sources: Sources
) -> Iterator[Snippet]:
    def snippets(name: str) -> Iterator[Snippet]:
        calls = [place for place in uses[name] if place not in definitions[name]]
        for other, line in _nearest(path, calls)[:_MOST_USES]:
            lines = context_of(sources.read(other), range(line, line + 1), reach=4)
            yield Snippet(other, frozenset(lines))

    return interleaved(map(snippets, names))


def _attribute_uses(passages: Sequence[Passage]) -> Iterator[Snippet]:
    """Where else the file sets or reads the attributes that the changed lines do."""
    source, uses = passages[0].file.new, defaultdict(list)
    for number, text in enumerate(source.lines, 1):
        for name in _ATTRIBUTE.findall(text):
            uses[name].append(number)
    for name in _in_order(_ATTRIBUTE, passages):
        others = [line for line in uses[name] if line not in passages[0].file.added_lines]
        for line in others[:_MOST_ATTRIBUTE_USES]:
            lines = context_of(source, range(line, line + 1), reach=1)
            yield Snippet(passages[0].path, frozenset(lines))


def _nearest(path: str, places: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """Those in the same language, the same file first and tests last."""
    return sorted((p for p in places if is_same_language(path, p[0])), key=_closeness(path))


def is_same_language(path: str, other: str) -> bool:
    return PurePosixPath(path).suffix == PurePosixPath(other).suffix


def distance(path: str, other: str) -> tuple[bool, bool, int, str]:
    shared = _folders(path) & _folders(other)
    return not is_same_language(path, other), "test" in other, -len(shared), other


def _closeness(path: str) -> Callable[[tuple[str, int]], tuple[bool, bool, int, str]]:
    return lambda place: distance(path, place[0])


def _folders(path: str) -> set[PurePosixPath]:
    return {PurePosixPath(path), *PurePosixPath(path).parents}


def interleaved(groups: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    return (item for row in zip_longest(*groups) for item in row if item is not None)
