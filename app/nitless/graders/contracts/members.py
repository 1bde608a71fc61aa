"""Members that a class no longer has, read from objects whose type an analyzer cannot tell."""

import ast
from collections.abc import Iterator

from nitless.graders.contracts import usage
from nitless.graders.contracts.dynamic import is_open_ended
from nitless.graders.contracts.program import FOREIGN, Symbol
from nitless.graders.contracts.revision import Revision, at_users
from nitless.graders.contracts.scopes import (
    Module,
    names_in,
)
from nitless.graders.contracts.users import may_mean
from nitless.graders.grader import Alert


def removed_members(revision: Revision) -> Iterator[Alert]:
    for name in revision.classes:
        yield from _removed(revision, name)


def _removed(revision: Revision, class_name: str) -> Iterator[Alert]:
    program, owner = revision.program, revision.symbol(class_name)
    gone = revision.old.members(class_name) - revision.new.members(class_name)
    for name in sorted(each for each in gone if not each.startswith("__")):
        if program.owner(owner, name) or is_open_ended(program, owner):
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
                else may_mean(site, owner) and not revision.users.definitions_of(name, site)
            )
        ]
        if broken and not revision.users.is_set_outside(name):
            message = f"`{class_name.rpartition('.')[2]}` has no attribute `{name}`"
            yield from at_users("removed-member", message, broken)


def _lacks(revision: Revision, receiver: Symbol, owner: Symbol, name: str) -> bool:
    program, ancestry = revision.program, revision.program.ancestry(receiver.definition)
    is_known = FOREIGN not in ancestry or FOREIGN in program.ancestry(owner)
    return (
        owner in ancestry
        and is_known
        and not program.owner(receiver, name)
        and not is_open_ended(program, receiver.definition)
        # The object may be of a subclass.
        and not any(revision.users.heirs(receiver.definition, name))
    )


def _is_renamed(revision: Revision, class_name: str, name: str) -> bool:
    """Whether a new member has the very value or body that it had."""

    def forms(module: Module, member: str) -> set[str]:
        bindings = module.member_bindings(class_name, member)
        parts = (getattr(each.statement, "body", [each.value]) for each in bindings)
        return {"".join(map(ast.dump, part)) for part in parts if all(part)}

    added = revision.new.members(class_name) - revision.old.members(class_name)
    old = forms(revision.old, name)
    return any(old & forms(revision.new, each) for each in added)
