"""Which of the files now shown mention or bind some names. Each file is read for it once."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from nitless.sandbox.workspace import Workspace

# Generous on purpose: whatever might give a name a value counts, even a string that spells it.
_BOUND = re.compile(
    r"""\b(?:def|class|as|import|for)\s++(\w++)|\b(\w++)\s*+(?::|=(?!=))|["'](\w++)(?=["'])"""
)
_TARGET_LIST = re.compile(r"(?<![\w\s.,])[\w\s.,]++(?==)")
_LISTED = re.compile(r"\b(\w++)\s*+,")


class NameIndex:
    def __init__(self, workspace: Workspace, names: Collection[str]) -> None:
        self._workspace, self._names = workspace, names
        self.text = cache(self._text)
        self._bound_in = cache(self._find_bound)

    def holders(self, name: str) -> list[str]:
        return self._holders.get(name, [])

    def is_bound(self, name: str, outside: str | None = None) -> bool:
        return any(name in self._bound_in(path) for path in self.holders(name) if path != outside)

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, names in self._workspace.mentioning(self._names).items():
            for name in names:
                holders[name].append(path)
        return dict(holders)

    def _text(self, path: str) -> str:
        return self._workspace.read(path).decode(errors="replace")

    def _find_bound(self, path: str) -> set[str]:
        text = self.text(path)
        bound = set(map("".join, _BOUND.findall(text)))
        return bound.union(*map(_LISTED.findall, _TARGET_LIST.findall(text)))
