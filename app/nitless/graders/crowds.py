"""Choosing among the files that mention a touched name.

In a large repository, thousands mention `get` or `run`, and nearly all mean another.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import accumulate
from pathlib import PurePosixPath

from nitless.change.skipping import Skipping
from nitless.config import Settings
from nitless.finding import Skipped
from nitless.graders.touches import Touch
from nitless.sandbox.workspace import Workspace

# By path, the names that a file mentions.
Mentions = Mapping[str, frozenset[str]]
CanReach = Callable[[Touch, str], bool]

# For each name, so that touching a common one cannot crowd out the users of a rare one.
_MOST_BYTES = 1_500_000
# What it costs to analyse a file at all, in bytes of code.
_BYTES_PER_FILE = 1000
_MOST_NAMED = 3


class Crowds:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._change, self._settings = workspace, workspace.change, settings
        self._touches: dict[str, list[Touch]] = defaultdict(list)
        self._passed_over: dict[str, set[str]] = {}
        self._chosen: set[str] = set()

    def noting(self, can_reach: CanReach) -> CanReach:
        """The same test, from which it learns where each name was touched."""

        def test(touch: Touch, name: str) -> bool:
            self._touches[name].append(touch)
            return can_reach(touch, name)

        return test

    def reviewable(self, paths: Collection[str]) -> list[str]:
        change, read = self._change, self._workspace.read
        paths = [
            path
            for path in paths
            if change.base_entries.get(path) == change.head_entries[path]
            and path not in change.by_path
        ]
        skipping = Skipping(
            change.revisions.repository, change.revisions.base, self._settings, paths
        )
        return [p for p in paths if not skipping.by_path(p) and not skipping.by_header(p, read(p))]

    def thinned(self, found: Mentions) -> Mentions:
        holders = defaultdict(list)
        for path, names in found.items():
            for name in names:
                holders[name].append(path)
        crowded = {n: p for n, p in holders.items() if sum(map(self._cost, p)) > _MOST_BYTES}
        chosen = {path for name in holders.keys() - crowded.keys() for path in holders[name]}
        # A changed file is analysed anyway, and may hold an heir.
        chosen |= found.keys() & self._change.by_path.keys()
        eligible = set(self.reviewable({path for paths in crowded.values() for path in paths}))
        clues = {name: self._clues(name) for name in crowded}
        held = self._workspace.mentioning(set().union(*clues.values()))
        for name, paths in crowded.items():
            ranked = self._ranked(name, eligible.intersection(paths), clues[name], held)
            room = sum(total <= _MOST_BYTES for total in accumulate(map(self._cost, ranked)))
            chosen.update(ranked[:room])
            self._passed_over[name] = set(ranked[room:])
        self._chosen |= chosen
        return {path: names for path, names in found.items() if path in chosen}

    def left_out(self) -> Iterator[Skipped]:
        unread = {name: paths - self._chosen for name, paths in self._passed_over.items()}
        if names := sorted(name for name in unread if unread[name]):
            listed = " or ".join(f"`{name}`" for name in names[:_MOST_NAMED])
            more = " or another common name" if len(names) > _MOST_NAMED else ""
            yield Skipped(
                f"{len(set().union(*unread.values())):,} of the unchanged files",
                f"so many mention {listed}{more} that only the likeliest users were checked",
            )

    def _cost(self, path: str) -> int:
        return self._change.head_entries[path].size + _BYTES_PER_FILE

    def _clues(self, name: str) -> set[str]:
        """What a real user may also mention: the module, the class, or a parameter that changed."""
        clues: set[str] = set()
        for touch in self._touches.get(name, ()):
            module = posixpath.splitext(touch.file.old_path or "")[0].removesuffix("/__init__")
            clues.update([posixpath.basename(module), *touch.statement.symbol.split(".")])
            if touch.statement.keyword == "def":
                clues |= touch.statement.names
        return clues - {name, "", "self", "cls"}

    def _ranked(self, name: str, paths: set[str], clues: set[str], held: Mentions) -> list[str]:
        """The rarer a clue, the more it tells. Between equals, the nearer file comes first."""
        shown = {path: clues.intersection(held.get(path, ())) for path in paths}
        frequency = Counter(clue for each in shown.values() for clue in each)
        origin = next((touch.file.name for touch in self._touches.get(name, ())), "")

        def remoteness(path: str) -> tuple[float, int, str]:
            weight = sum(1 / frequency[clue] for clue in sorted(shown[path]))
            shared = PurePosixPath(posixpath.commonpath([origin, path])).parts
            return -weight, -len(shared), path

        return sorted(paths, key=remoteness)
