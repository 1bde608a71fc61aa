"""An attribute that every new instance had, and that some now lack."""

import ast
import re
from collections.abc import Iterator, Sequence

from nitless.change.source import is_test
from nitless.graders.contracts import usage
from nitless.graders.contracts.dynamic import is_open_ended
from nitless.graders.contracts.program import FOREIGN
from nitless.graders.contracts.revision import Revision
from nitless.graders.contracts.scopes import (
    Module,
    Site,
    fields_set_by,
    is_none,
    is_own,
    names_in,
    outer,
)
from nitless.graders.exits import branches_of, open_end
from nitless.graders.grader import Alert
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function, Located, alert_at, statements

_INITIALISERS = ("__init__", "__post_init__")
# Stands, among attributes, for all that the bases' `__init__` sets.
_INHERITED = "super()"
_ASKS = re.compile(r"""hasattr\(self, *["'](\w+)["']\)""")
_Class = tuple[Module, str]


class _Initialiser:
    """The attributes that every new instance of a class has."""

    def __init__(self, module: Module, class_name: str) -> None:
        self._methods = {method.name: method for _, method in module.methods(class_name)}
        self._set_by: dict[str, set[str]] = {}
        self.nodes = [self._methods[name] for name in _INITIALISERS if name in self._methods]
        self.certain = {n for n, each in module.bindings(class_name).items() if each[-1].value}
        for method in self.nodes:
            self.certain |= self._method(method)
        if "__init__" not in self._methods:
            self.certain.add(_INHERITED)

    def _method(self, method: Function) -> set[str]:
        if method.name not in self._set_by:
            self._set_by[method.name] = set()
            returning: list[set[str]] = []
            ends = [self._block(method.body, set(), returning), *returning]
            self._set_by[method.name] = _common(ends) or set()
        return self._set_by[method.name]

    def _block(
        self, block: Sequence[ast.stmt], before: set[str], returning: list[set[str]]
    ) -> set[str] | None:
        """What is set at its end; None if that is never reached."""
        have = set(before)
        for statement in block:
            if isinstance(statement, ast.Return):
                returning.append(have | self._called(statement))
                return None
            have.update(name for name, _ in fields_set_by(statement))
            if branches := branches_of(statement):
                if (ends := _common([self._block(b, have, returning) for b in branches])) is None:
                    return None
                have = ends
            else:
                have |= self._called(statement)
        return have if not block or open_end(block) else None

    def _called(self, statement: ast.stmt) -> set[str]:
        found: set[str] = set()
        for callee in (node.func for node in ast.walk(statement) if isinstance(node, ast.Call)):
            name = last_name(callee)
            if is_own(callee) and name in self._methods:
                found |= self._method(self._methods[name])
            elif name in _INITIALISERS:
                found.add(_INHERITED)
        return found


def _common(ends: Sequence[set[str] | None]) -> set[str] | None:
    reached = [each for each in ends if each is not None]
    return set.intersection(*reached) if reached else None


def unset_attributes(revision: Revision) -> Iterator[Alert]:
    # A test's attributes come from its framework's hooks.
    for name in [] if is_test(revision.new.path) else revision.classes:
        yield from _unset_in(revision, name)
        yield from _unasked_in(revision, name)


def _unset_in(revision: Revision, class_name: str) -> Iterator[Alert]:
    was, now = (_Initialiser(module, class_name) for module in (revision.old, revision.new))
    # What nothing sets any more was removed, which is another fault.
    settable = revision.new.fields(class_name).keys() - revision.new.bindings(class_name).keys()
    lost = (was.certain - now.certain) & {_INHERITED, *settable}
    program, owner = revision.program, revision.symbol(class_name)
    if not lost or is_open_ended(program, owner):
        return
    ancestry = (each for each in program.ancestry(owner) if each != FOREIGN)
    classes = [(module, each.name) for each in ancestry if (module := program.module(each.path))]
    if _INHERITED in lost:
        lost |= _left_to_bases(now, classes[1:]) - revision.new.bindings(class_name).keys()
    else:
        lost -= {name for module, base in classes[1:] for name in module.members(base)}
    for name in sorted(lost - {_INHERITED}):
        branches = _branches_before(now.nodes, name)
        tests = (each.test for each in branches if isinstance(each, ast.If))
        asked = {word.strip("_") for test in tests for word in names_in(test)}
        reads = (site for each in classes for site in _blind_reads(*each, name))
        broken = [site for site in reads if not _is_guarded(site, asked)]
        if any(is_none(each.value) for each in revision.old.member_bindings(class_name, name)):
            # Code that used `None` unchecked already relied on a later assignment.
            broken = [site for site in broken if not usage.is_taken_apart(site)]
        if not branches and _INHERITED not in lost:
            # It moved to another method, which may always run first. Code that tests it says not.
            broken = list(filter(_is_doubted, broken))
            broken = [] if broken and revision.users.is_set_outside(name) else broken
        if broken:
            message = f"`{name}` is no longer set for every new `{class_name.rpartition('.')[2]}`"
            setting = revision.new.fields(class_name).get(name, [])
            causes: list[Located] = [*branches, *(each for each in now.nodes if not was.nodes)]
            causes += [revision.new.tree.functions[each.scope] for each in setting]
            yield from revision.at_cause("unset-attribute", message, causes, broken)
            return


def _unasked_in(revision: Revision, class_name: str) -> Iterator[Alert]:
    """New code that counts on an attribute for which the rest of the class asks first."""
    module = revision.new
    text = "\n".join(module.lines_of(module.tree.definitions[class_name]))
    for name in sorted(set(_ASKS.findall(text)) & module.fields(class_name).keys()):
        old, new = (
            [site for site in _blind_reads(side, class_name, name) if not _is_guarded(site, set())]
            for side in (revision.old, module)
        )
        # If old code counts on it too, something else sees to it.
        if new and not old and name not in _Initialiser(module, class_name).certain:
            node, message = new[0].node, f"`{name}` may not be set"
            if isinstance(node, ast.expr) and revision.is_added(node):
                yield alert_at(node, "contract/unasked-attribute", module.path, message)


def _left_to_bases(initialiser: _Initialiser, bases: Sequence[_Class]) -> set[str]:
    """What only their `__init__` sets."""
    nodes = (node for method in initialiser.nodes for node in ast.walk(method))
    called = {last_name(node) for node in nodes if is_own(node)}
    names = {name for base in bases for name in _Initialiser(*base).certain}
    for module, base in bases:
        names -= module.bindings(base).keys()
        names -= {name for name in module.fields(base) if called & _setters(module, base, name)}
    return names - initialiser.certain


def _setters(module: Module, class_name: str, name: str) -> set[str]:
    return {each.scope.rpartition(".")[2] for each in module.fields(class_name).get(name, ())}


def _branches_before(methods: Sequence[Function], name: str) -> list[ast.If | ast.Try]:
    """Those that hold an assignment to the attribute, or that may return before it."""
    branches = (s for m in methods for s in statements(m) if isinstance(s, ast.If | ast.Try))
    return [
        branch
        for branch in branches
        if any(
            isinstance(s, ast.Return) or name in dict(fields_set_by(s)) for s in statements(branch)
        )
    ]


def _blind_reads(module: Module, class_name: str, name: str) -> Iterator[Site]:
    """The first read or `del` in each method that has not just set it, or called one that does."""
    setters, seen = _setters(module, class_name, name), set()
    for site in module.sites_within(name, class_name):
        method = module.tree.functions.get(site.scope)
        if not is_own(site.node) or not method or outer(site.scope) != class_name or method in seen:
            continue
        seen.add(method)
        calls = (each for setter in setters for each in module.sites_within(setter, site.scope))
        is_prepared = any(each.line <= site.line for each in calls)
        is_needed = site.is_read or isinstance(site.around, ast.Delete)
        if is_needed and method.name not in _INITIALISERS and not is_prepared:
            yield site


def _is_doubted(site: Site) -> bool:
    return (usage.is_tested(site) or usage.is_compared(site)) and not usage.is_taken_apart(site)


def _is_guarded(site: Site, asked: set[str]) -> bool:
    """There, or where its class calls the method."""
    class_name, _, method = site.scope.rpartition(".")
    for each in (site, *site.module.sites_within(method, class_name)):
        tested = {name.strip("_") for test in usage.conditions(each) for name in names_in(test)}
        if tested & {"hasattr", "getattr", *asked} or usage.is_handled(each, ["AttributeError"]):
            return True
    return False
