"""Calls that fitted a function's old parameters, and now fail or mean something else."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from nitless.graders.contracts.program import Kind
from nitless.graders.contracts.revision import Revision, at_users
from nitless.graders.contracts.scopes import Site, decorators_of, is_property, names_in, outer
from nitless.graders.grader import Alert
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function


@dataclass(frozen=True)
class Signature:
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: frozenset[str]
    takes_more: bool = False
    takes_any_keyword: bool = False

    @property
    def names(self) -> frozenset[str]:
        return self.keywords.union(self.positional)

    def bound(self) -> "Signature":
        first = self.positional[:1]
        return replace(
            self,
            positional=self.positional[1:],
            keywords=self.keywords.difference(first),
            required=self.required.difference(first),
        )

    def refuses(self, call: ast.Call) -> str | None:
        """The argument that it does not take, in words."""
        count = len(_plain_arguments(call))
        if count > len(self.positional) and not self.takes_more:
            return f"{count} positional argument{'s' if count > 1 else ''}"
        for name in filter(None, (keyword.arg for keyword in call.keywords)):
            if name in self.keywords and name in self.positional[:count]:
                return f"`{name}` both by position and by name"
            if name not in self.keywords and not self.takes_any_keyword:
                return f"`{name}`"
        return None

    def lacks(self, call: ast.Call) -> str | None:
        """A required parameter that gets no value."""
        named = {keyword.arg for keyword in call.keywords}
        if None in named or _plain_arguments(call) != call.args:
            return None
        return min(self.required - named - set(self.positional[: len(call.args)]), default=None)

    def fits(self, call: ast.Call) -> bool:
        return not self.refuses(call) and not self.lacks(call)


def signature_of(function: Function) -> Signature:
    given = function.args
    positional = tuple(each.arg for each in (*given.posonlyargs, *given.args))
    by_name = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    required = [each.arg for each, default in by_name if not default]
    return Signature(
        positional,
        frozenset(each.arg for each in (*given.args, *given.kwonlyargs)),
        frozenset([*positional[: len(positional) - len(given.defaults)], *required]),
        given.vararg is not None,
        given.kwarg is not None,
    )


def as_method(function: Function, is_on_class: bool = False) -> Signature:
    decorators = decorators_of(function)
    is_unbound = "staticmethod" in decorators or (is_on_class and "classmethod" not in decorators)
    return signature_of(function) if is_unbound else signature_of(function).bound()


def broken_calls(revision: Revision) -> Iterator[Alert]:
    for symbol, old, new in revision.functions:
        if is_property(old) or is_property(new):
            continue
        owner = outer(symbol.name)
        if not revision.new.is_class(owner):
            if _may_break(before := signature_of(old), after := signature_of(new)):
                sites = (use.site for use in revision.idle_users(symbol))
                yield from _judged(new.name, before, after, sites)
        elif _may_break(as_method(old), as_method(new)):
            name = owner.rpartition(".")[2] if new.name == "__init__" else new.name
            for site, receiver in revision.idle_users(symbol):
                is_on_class = receiver is not None and receiver.kind == Kind.DEFINITION
                sides = as_method(old, is_on_class), as_method(new, is_on_class)
                yield from _judged(name, *sides, [site])
    for name in revision.classes:
        was, now = (_constructor(m.tree.definitions[name]) for m in (revision.old, revision.new))
        if was and now and _may_break(was, now):
            sites = (use.site for use in revision.idle_users(revision.symbol(name)))
            yield from _judged(name.rpartition(".")[2], was, now, sites)


def _may_break(old: Signature, new: Signature) -> bool:
    return (
        new.positional[: len(old.positional)] != old.positional
        or not (old.keywords <= new.keywords and new.required <= old.required)
        or old.takes_more > new.takes_more
        or old.takes_any_keyword > new.takes_any_keyword
    )


def _judged(name: str, old: Signature, new: Signature, sites: Iterable[Site]) -> Iterator[Alert]:
    for site in sites:
        if not site.call or not isinstance(call := site.call.node, ast.Call) or not old.fits(call):
            continue
        if refused := new.refuses(call):
            yield from at_users("extra-argument", f"A call to `{name}` passes {refused}", [site])
        elif lacking := new.lacks(call):
            yield from at_users("no-argument", f"A call to `{name}` omits `{lacking}`", [site])
        elif shift := _shift(old, new, call):
            message = f"In a call to `{name}`, the value for `{shift[0]}` now goes to `{shift[1]}`"
            yield from at_users("wrong-parameter", message, [site])


def _shift(old: Signature, new: Signature, call: ast.Call) -> tuple[str, str] | None:
    """A parameter that only has a new name still means the same."""
    for value, was, now in zip(
        _plain_arguments(call), old.positional, new.positional, strict=False
    ):
        has_moved = was != now and (was in new.names or now in old.names)
        if has_moved and now not in names_in(value):
            return was, now
    return None


def _plain_arguments(call: ast.Call) -> list[ast.expr]:
    """Those before any `*`."""
    stars = (n for n, each in enumerate(call.args) if isinstance(each, ast.Starred))
    return call.args[: next(stars, len(call.args))]


def _constructor(node: ast.AST) -> Signature | None:
    """A class's own `__init__`, or the one made from its fields."""
    if not isinstance(node, ast.ClassDef):
        return None
    methods = {each.name: each for each in node.body if isinstance(each, Function)}
    if "__new__" in methods or node.keywords:
        return None
    if initialiser := methods.get("__init__"):
        return None if initialiser.decorator_list else as_method(initialiser)
    if [*decorators_of(node), *map(last_name, node.bases)] not in (["dataclass"], ["NamedTuple"]):
        return None
    fields = [
        each
        for each in node.body
        if isinstance(each, ast.AnnAssign) and "ClassVar" not in names_in(each.annotation)
    ]
    parts = (each for part in (*node.decorator_list, *fields) for each in ast.walk(part))
    if any(
        getattr(each, "arg", last_name(each)) in ("kw_only", "init", "KW_ONLY") for each in parts
    ):
        return None
    names = tuple(last_name(each.target) for each in fields)
    required = frozenset(last_name(each.target) for each in fields if not each.value)
    return Signature(names, frozenset(names), required)
