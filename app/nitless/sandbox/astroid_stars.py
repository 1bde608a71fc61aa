"""Makes astroid follow `from x import *` only for a name that `x` may define.

Otherwise one use of a package that gathers its names this way has all of it parsed.
Only `pylint_driver.py` uses this, in pylint's process.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from astroid import MANAGER, AstroidBuildingError, nodes
from astroid.builder import AstroidBuilder

_STAR = re.compile(r"import[\s\\]*\*")
# Generous on purpose. A name is bound after a keyword, or as one of a list of targets or imports.
_KEYWORD = re.compile(r"\b(?:def|class|as|for|type)\s+\Z|\b(?:import|global)\b")
_SEPARATORS = ",([*=;:"
_AFTER = re.compile(r"\s*+(?:,[\w\s,*()\[\]]*+)?[\s)\]]*+(?::[^=]*+)?(?:=|\\?\Z|#|in\b)")
_LONGEST_LINE = 1000
_add_names: Any = AstroidBuilder.add_from_names_to_locals


class _Star:
    def __init__(self, node: nodes.ImportFrom) -> None:
        self.node = node
        self.asked: set[str] = set()

    def names(self) -> list[str]:
        return list(self._module.public_names()) if self._module else []

    def supplies(self, name: str) -> bool:
        if name.startswith("_") or (self._text and not _may_bind(self._text, name)):
            return False
        return self._module is not None and name in self._module.locals

    @cached_property
    def _module(self) -> Any:
        with suppress(AstroidBuildingError):
            return self.node.do_import_module()
        return None

    @cached_property
    def _text(self) -> str | None:
        """None where the text cannot tell which names the module has."""
        root = self.node.root()
        with suppress(AstroidBuildingError, OSError, UnicodeError):
            name = root.relative_to_absolute_name(self.node.modname or "", self.node.level)
            location = MANAGER.file_from_module_name(name, root.file).location
            if location and location.endswith(".py"):
                text = Path(location).read_text("utf-8")
                return None if _STAR.search(text) else text
        return None


class _Locals(dict[str, list[Any]]):
    """A module's names. Those from its star imports are added as they are asked for."""

    stars: tuple[_Star, ...] = ()

    def __contains__(self, name: Any) -> bool:
        self._add(name)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> list[Any]:
        self._add(name)
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        self._add_all()
        return super().__iter__()

    def get(self, name: str, default: Any = None) -> Any:
        self._add(name)
        return super().get(name, default)

    def keys(self) -> Any:
        self._add_all()
        return super().keys()

    def items(self) -> Any:
        self._add_all()
        return super().items()

    def values(self) -> Any:
        self._add_all()
        return super().values()

    def _add(self, name: str) -> None:
        for star in self.stars:
            if name not in star.asked:
                star.asked.add(name)
                if star.supplies(name):
                    self._bind(name, star)

    def _add_all(self) -> None:
        stars, self.stars = self.stars, ()
        for star in stars:
            for name in star.names():
                if name not in star.asked:
                    self._bind(name, star)

    def _bind(self, name: str, star: _Star) -> None:
        bindings = self.setdefault(name, [])
        bindings.append(star.node)
        bindings.sort(key=lambda node: node.fromlineno or 0)


def _may_bind(text: str, name: str) -> bool:
    for use in re.finditer(rf"{re.escape(name)}(?<![\w.].{{{len(name)}}})\b", text):
        before = text[max(0, use.start() - _LONGEST_LINE) : use.start()].rpartition("\n")[2]
        after = text[use.end() : use.end() + _LONGEST_LINE].partition("\n")[0]
        is_listed = before.rstrip()[-1:] in _SEPARATORS and _AFTER.match(after)
        if is_listed or _KEYWORD.search(before):
            return True
    return False


def _add_lazily(builder: AstroidBuilder, node: nodes.ImportFrom, globals_: Collection[str]) -> None:
    module = node.root()
    if node.names[0][0] != "*" or node.scope() is not module:
        _add_names(builder, node, globals_)
        return
    if not isinstance(module.locals, _Locals):
        module.locals = module.globals = _Locals(module.locals)
    module.locals.stars += (_Star(node),)


def install() -> None:
    AstroidBuilder.add_from_names_to_locals = _add_lazily  # type: ignore[method-assign, assignment]
