"""Attributes that a class no longer has, or no longer always sets, and that are still read."""

import ast
import re
from collections.abc import Iterator, Sequence

from nitless.graders.contracts import usage
from nitless.graders.contracts.exits import open_end
from nitless.graders.contracts.program import FOREIGN, Symbol
from nitless.graders.contracts.revision import Revision, at_users
from nitless.graders.contracts.scopes import (
    Module,
    Site,
    fields_set_by,
    is_none,
    is_own,
    names_in,
    outer,
)
from nitless.graders.grader import Alert
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function, statements

_INITIALISERS = ("__init__", "__post_init__")
_OPEN_ENDED = re.compile(
    r"def __getattr|setattr\(|setattr__\(|__dict__|\bvars\(|metaclass=(?!\S*ABC)"
)
# Stands, among attributes, for all that the bases' `__init__` sets.
_INHERITED = "super()"


def lost_members(revision: Revision) -> Iterator[Alert]:
    for name in revision.classes:
        yield from _removed(revision, name)
        yield from _not_always_set(revision, name)


def _is_open_ended(revision: Revision, owner: Symbol) -> bool:
    """Whether the class or a base makes attributes that its code does not spell."""
    for each in revision.program.ancestry(owner):
        if (node := revision.program.node(each)) and (module := revision.program.module(each.path)):
            lines = module.tree.source.lines[node.lineno - 1 : node.end_lineno]
            if _OPEN_ENDED.search("\n".join(lines)):
                return True
    return False


def _is_set_from_outside(revision: Revision, name: str) -> bool:
    assigned = rf"\.{name}(?<!self\.{name}) *=(?!=)"
    return revision.users.is_spelt(name, rf"""{assigned}|setattr\(.{{0,80}}["']{name}["']""")


def _removed(revision: Revision, class_name: str) -> Iterator[Alert]:
    program, owner = revision.program, revision.symbol(class_name)
    gone = revision.old.members(class_name) - revision.new.members(class_name)
    for name in sorted(each for each in gone if not each.startswith("__")):
        if program.owner(owner, name) or _is_open_ended(revision, owner):
            continue
        # An unknown base may have had it all along, or derive it.
        if FOREIGN in program.ancestry(owner) and not _is_renamed(revision, class_name, name):
            continue
        broken = [
            site
            for site, receiver in revision.users.reads(owner, name)
            if revision.is_idle(site)
            and not usage.is_handled(site, ["AttributeError"])
            and not any("hasattr" in names_in(test) for test in usage.conditions(site))
            and (
                _lacks(revision, receiver, owner, name)
                if receiver
                else revision.users.may_mean(site, owner, definitions=0)
            )
        ]
        if broken and not _is_set_from_outside(revision, name):
            message = f"`{class_name.rpartition('.')[2]}` has no attribute `{name}`"
            yield from at_users("removed-member", message, broken)


def _lacks(revision: Revision, receiver: Symbol, owner: Symbol, name: str) -> bool:
    program, ancestry = revision.program, revision.program.ancestry(receiver.definition)
    is_known = FOREIGN not in ancestry or FOREIGN in program.ancestry(owner)
    return (
        owner in ancestry
        and is_known
        and not program.owner(receiver, name)
        and not _is_open_ended(revision, receiver.definition)
        # The object may be of a subclass.
        and not any(revision.heirs(receiver.definition, name))
    )


def _is_renamed(revision: Revision, class_name: str, name: str) -> bool:
    """Whether a new member has the very value or body that it had."""

    def forms(module: Module, member: str) -> set[str]:
        places = module.bindings(class_name), module.fields(class_name)
        bindings = [each for place in places for each in place.get(member, ())]
        parts = (getattr(each.statement, "body", [each.value]) for each in bindings)
        return {"".join(map(ast.dump, part)) for part in parts if all(part)}

    added = revision.new.members(class_name) - revision.old.members(class_name)
    old = forms(revision.old, name)
    return any(old & forms(revision.new, each) for each in added)


class _Initialiser:
    """The attributes that every new instance of a class has."""

    def __init__(self, module: Module, class_name: str) -> None:
        self._methods = {method.name: method for _, method in module.methods(class_name)}
        self._set_by: dict[str, set[str]] = {}
        self.nodes = [self._methods[name] for name in _INITIALISERS if name in self._methods]
        self.certain = {*module.bindings(class_name)}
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
            if branches := _branches(statement):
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


def _branches(statement: ast.stmt) -> list[list[ast.stmt]]:
    match statement:
        case ast.If():
            return [statement.body, statement.orelse]
        case ast.Try():
            bodies = [statement.body + statement.orelse, *(h.body for h in statement.handlers)]
            return [body + statement.finalbody for body in bodies]
        case ast.Match():
            return [case.body for case in statement.cases]
        case ast.With():
            return [statement.body]
        case ast.For() | ast.While():
            return [statement.body, statement.orelse]
    return []


def _common(ends: Sequence[set[str] | None]) -> set[str] | None:
    reached = [each for each in ends if each is not None]
    return set.intersection(*reached) if reached else None


def _not_always_set(revision: Revision, class_name: str) -> Iterator[Alert]:
    was, now = (_Initialiser(module, class_name) for module in (revision.old, revision.new))
    # What nothing sets any more was removed.
    lost = (was.certain - now.certain) & {_INHERITED, *revision.new.fields(class_name)}
    owner = revision.symbol(class_name)
    if not lost or _is_open_ended(revision, owner):
        return
    ancestry = [each for each in revision.program.ancestry(owner) if each != FOREIGN]
    modules = [(m, each.name) for each in ancestry if (m := revision.program.module(each.path))]
    inherited = {name for module, base in modules[1:] for name in module.members(base)}
    if _INHERITED in lost:
        called = {last_name(n) for method in now.nodes for n in ast.walk(method) if is_own(n)}
        for module, base in modules[1:]:
            lost |= _Initialiser(module, base).certain - now.certain
        for module, base in modules[1:]:
            lost -= module.bindings(base).keys()
            fields = module.fields(base).items()
            lost -= {n for n, bs in fields if any(b.scope.endswith(tuple(called)) for b in bs)}
    else:
        lost -= inherited
    for name in sorted(lost - {_INHERITED}):
        tests = _tests_before(now.nodes, name)
        reads = [site for module, each in modules for site in _blind_reads(module, each, name)]
        conditions = (each.test for each in tests if isinstance(each, ast.If))
        asked = {n.strip("_") for test in conditions for n in names_in(test)}
        broken = [site for site in reads if not _is_guarded(site, asked)]
        if _was_placeholder(revision.old, class_name, name):
            # Code that used it unchecked already relied on its being set later.
            broken = [site for site in broken if not usage.is_taken_apart(site)]
        if broken and (tests or _INHERITED in lost or not _is_set_from_outside(revision, name)):
            message = f"`{name}` is no longer set for every new `{class_name.rpartition('.')[2]}`"
            causes = [*tests, *(method for method in now.nodes if not was.nodes)]
            yield from revision.at_cause("unset-attribute", message, causes, broken)
            return


def _tests_before(methods: Sequence[Function], name: str) -> list[ast.If | ast.Try]:
    """The branches that hold an assignment to the attribute, or that may return before it."""
    branches = (s for m in methods for s in statements(m) if isinstance(s, ast.If | ast.Try))
    return [
        branch
        for branch in branches
        if any(
            isinstance(s, ast.Return) or name in dict(fields_set_by(s)) for s in statements(branch)
        )
    ]


def _was_placeholder(module: Module, class_name: str, name: str) -> bool:
    places = module.bindings(class_name), module.fields(class_name)
    return any(is_none(each.value) for place in places for each in place.get(name, ()))


def _blind_reads(module: Module, class_name: str, name: str) -> Iterator[Site]:
    """Those in methods that have not just set it, or called one that does."""
    setters = {each.scope.rpartition(".")[2] for each in module.fields(class_name).get(name, ())}
    seen = set()
    for site in module.sites_within(name, class_name):
        method = module.tree.functions.get(site.scope)
        if not is_own(site.node) or not method or outer(site.scope) != class_name or method in seen:
            continue
        seen.add(method)
        calls = (each for setter in setters for each in module.sites_within(setter, site.scope))
        is_prepared = any(each.line <= site.line for each in calls)
        if site.is_read and method.name not in _INITIALISERS and not is_prepared:
            yield site


def _is_guarded(site: Site, asked: set[str]) -> bool:
    tested = {name.strip("_") for test in usage.conditions(site) for name in names_in(test)}
    is_asked = not tested.isdisjoint({"hasattr", "getattr", *asked})
    return is_asked or usage.is_handled(site, ["AttributeError"])
