"""Finding the code that relies on a definition."""

import ast
import io
import logging
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nitless.change.source import is_stub, is_test
from nitless.graders.contracts.dynamic import sets_from_outside
from nitless.graders.contracts.program import Kind, Program, Symbol
from nitless.graders.contracts.scopes import Module, Site
from nitless.graders.syntax import words_in
from nitless.graders.trees import parameters_of
from nitless.sandbox.workspace import Workspace

# Of unchanged files: to read for one name, and to parse in one run.
_MOST_BYTES_EACH = 600_000
_MOST_BYTES = 2_000_000
_FEW_FILES = 12
_COMMON_TYPES = (str, bytes, int, list, dict, set, io.TextIOWrapper, Path, logging.Logger, re.Match)
_COMMON_MEMBERS = frozenset(name for kind in _COMMON_TYPES for name in dir(kind))
_SHORTEST_ABBREVIATION = 4
_SHORT_FORMS = {"svc": "service", "mgr": "manager", "cfg": "config", "db": "database"}


class Use(NamedTuple):
    site: Site
    # The object or class that a member is taken from; None if only names suggest which it is.
    receiver: Symbol | None = None


class Users:
    def __init__(self, workspace: Workspace, program: Program) -> None:
        self._workspace, self._program = workspace, program
        self._holders = cache(self._find_holders)
        self._definitions = cache(self._count_definitions)
        self._bytes_left = _MOST_BYTES

    def of(self, symbol: Symbol) -> Iterator[Use]:
        """The reads of a function, class or member."""
        owner, _, name = symbol.name.rpartition(".")
        home = self._program.module(symbol.path)
        if home and home.is_class(owner):
            yield from self._of_member(Symbol(symbol.path, owner), name)
            return
        for module in [home] if owner and home else self.modules(symbol, rf"\b{name}\b"):
            aliases = (k for k, full in module.tree.imports.items() if full.endswith(f".{name}"))
            for site in (s for each in sorted({name, *aliases}) for s in module.sites(each)):
                if site.is_read and not is_shadowed(site) and self._program.meaning(site) == symbol:
                    yield Use(site)

    def reads(self, owner: Symbol, name: str) -> Iterator[Use]:
        """Those of an attribute of that name, whatever it is taken from."""
        for module in self.modules(Symbol(owner.path, f"{owner.name}.{name}"), rf"\.{name}\b"):
            for site in module.sites(name):
                if isinstance(site.node, ast.Attribute) and site.is_read:
                    yield Use(site, self._program.meaning(site, site.node.value))

    def modules(self, symbol: Symbol, pattern: str) -> Iterator[Module]:
        """Files that mention a definition and match. Of many, only those that hint at its home."""
        *outers, name = symbol.name.split(".")
        file = PurePosixPath(symbol.path)
        home = outers[-1] if outers else (file.parent if file.stem == "__init__" else file).stem
        # Nearly every file mentions `__init__`.
        held = self._texts(home if outers and name.startswith("__") else name)
        texts = [(path, text) for path, text in held if re.search(pattern, text)]
        if outers and len(texts) > _FEW_FILES:
            texts = [(path, text) for path, text in texts if home.lower() in text.lower()]
        texts.sort(key=lambda each: (each[0] != symbol.path, home not in each[1], each[0]))
        bytes_left = _MOST_BYTES_EACH
        for path, text in texts:
            size = 0 if path in self._workspace.change.by_path else len(text)
            if size > min(bytes_left, self._bytes_left):
                continue
            parsed = self._program.module.cache_info().misses
            module = self._program.module(path)
            bytes_left -= size
            self._bytes_left -= size * (self._program.module.cache_info().misses - parsed)
            if module:
                yield module

    def heirs(self, base: Symbol, member: str) -> Iterator[tuple[Module, str]]:
        """The subclasses that have a member of that name themselves."""
        pattern = rf"def {member}\b|\b{member} *(?::|=(?!=))"
        for module in self.modules(Symbol(base.path, f"{base.name}.{member}"), pattern):
            for name in filter(module.is_class, module.tree.definitions):
                heir = Symbol(module.path, name)
                if member in module.members(name) and base in self._program.ancestry(heir)[1:]:
                    yield module, name

    def is_spelt(self, name: str, pattern: str) -> bool:
        """Whether any file that mentions the name matches."""
        return any(re.search(pattern, text) for _, text in self._texts(name))

    def is_set_outside(self, name: str) -> bool:
        """Whether any code gives another object an attribute of that name."""
        return self.is_spelt(name, sets_from_outside(name))

    def is_untouched(self, site: Site) -> bool:
        """Whether none of its lines is new, and none was deleted from between them."""
        if not (file := self._workspace.change.by_path.get(site.module.path)):
            return True
        ends = site.line, getattr(site.node, "end_lineno", site.line)
        first, last = map(site.module.tree.source.git_line, ends)
        index = bisect_right(file.edits, last, key=lambda edit: edit.added.start)
        return not index or file.edits[index - 1].added.stop <= first

    def definitions_of(self, name: str, near: Site) -> int:
        """How many classes may have the member. A test's fakes count only for tests."""
        return self._definitions(name, is_test(near.module.path))

    def _of_member(self, owner: Symbol, name: str) -> Iterator[Use]:
        versions = cache(lambda: 1 + sum(not is_test(m.path) for m, _ in self.heirs(owner, name)))
        for use in self.reads(owner, name):
            if use.receiver is None:
                if may_mean(use.site, owner) and self.definitions_of(name, use.site) == versions():
                    yield use
            elif (
                use.receiver.kind != Kind.MODULE
                and self._program.owner(use.receiver, name) == owner
            ):
                yield use

    def _count_definitions(self, name: str, with_fakes: bool) -> int:
        # A line such as `name = 1` may be a class's attribute.
        defines = re.compile(
            rf"\b(?:def|class) +{name}\b|\.{name} *(?::|=(?!=))|\n    {name}(?::| =)"
        )
        texts = (text for path, text in self._texts(name) if with_fakes or not is_test(path))
        return sum(len(defines.findall(text)) for text in texts)

    def _texts(self, name: str) -> Iterator[tuple[str, str]]:
        for path in self._holders(name):
            yield path, self._workspace.read(path).decode(errors="replace")

    def _find_holders(self, name: str) -> list[str]:
        is_expected = name in self._edited_names
        held = self._holders_of_edited if is_expected else self._workspace.mentioning([name])
        return [path for path, names in held.items() if name in names and not is_stub(path)]

    @cached_property
    def _edited_names(self) -> set[str]:
        """All that are likely to be asked for, as each search reads the whole repository."""
        return {
            name
            for file in self._workspace.change.files
            if file.was_python
            for edit in file.edits
            for each in file.old.outline.within(edit.removed) + file.new.outline.within(edit.added)
            for name in (*each.symbol.split("."), *each.binds)
        }

    @cached_property
    def _holders_of_edited(self) -> dict[str, frozenset[str]]:
        return self._workspace.mentioning(self._edited_names)


def may_mean(site: Site, owner: Symbol) -> bool:
    """Whether names suggest that a member is taken from an instance of the class."""
    match site.node:
        case ast.Attribute(value=ast.Name(id=variable) | ast.Attribute(attr=variable), attr=name):
            return name not in _COMMON_MEMBERS and _is_named_after(variable, owner.name)
    return False


def is_shadowed(site: Site) -> bool:
    """Whether a lambda or comprehension around it has a variable of its name."""
    if not isinstance(site.node, ast.Name):
        return False
    for _, node in site.steps_up():
        own = [each.arg for each in parameters_of(node)] if isinstance(node, ast.Lambda) else []
        targets = (n for loop in getattr(node, "generators", ()) for n in ast.walk(loop.target))
        if site.node.id in own or any(getattr(n, "id", "") == site.node.id for n in targets):
            return True
    return False


def _is_named_after(variable: str, class_name: str) -> bool:
    """As `repo`, `orders` and `_order_store` are after `OrderRepository` or `OrderStore`."""
    last = "".join(words_in(variable)[-1:])
    return any(
        word in (last, last.removesuffix("s"), _SHORT_FORMS.get(last))
        or (len(last) >= _SHORTEST_ABBREVIATION and word.startswith(last))
        for word in words_in(class_name.rpartition(".")[2])
    )
