"""An import that no longer always runs, while code still needs its name."""

import ast
import builtins
from collections.abc import Iterator, Sequence

from nitless.graders.contracts import usage
from nitless.graders.contracts.revision import Revision
from nitless.graders.contracts.scopes import Module, Site, bound_by, is_none, names_in
from nitless.graders.contracts.timing import is_run, is_type_checking, runs_on_import
from nitless.graders.contracts.users import is_shadowed
from nitless.graders.exits import branches_of, open_end
from nitless.graders.grader import Alert
from nitless.graders.trees import statements

_Branch = ast.If | ast.Try
_Import = ast.Import | ast.ImportFrom


def conditional_imports(revision: Revision) -> Iterator[Alert]:
    if not (now := _uncertain(revision.new)):
        return
    was, old_names = _uncertain(revision.old), revision.old.bindings("")
    for name, branch in now.items():
        is_for_types = is_type_checking(branch)
        was_certain = name in old_names and name not in was
        if is_for_types:
            is_new = name not in was or not is_type_checking(was[name])
            if not is_new and name not in revision.added_names:
                continue
            uses = [s for s in _uses(revision, name) if is_new or not revision.is_idle(s)]
            uses += _importers(revision, name) if was_certain else []
            how = "only for type checkers"
        elif was_certain:
            uses, how = _unguarded(revision, name, branch), "only on some paths"
        else:
            continue
        imports = [each.alias for each in revision.new.bindings("")[name] if each.alias]
        is_caused = was_certain or any(map(revision.is_added, imports))
        causes = [*imports, branch] if is_caused else []
        message = f"`{name}` is imported {how}"
        yield from revision.at_cause("conditional-import", message, causes, uses)


def _uncertain(module: Module) -> dict[str, _Branch]:
    """Imported names that some path leaves undefined or `None`, and the statement to blame."""
    branches = [each for each in module.tree.module.body if isinstance(each, _Branch)]
    if not branches or "*" in module.bindings(""):
        return {}
    certain = _certain(module.tree.module.body) or set()
    for function in module.tree.functions.values():
        certain.update(n for s in function.body if isinstance(s, ast.Global) for n in s.names)
    return {
        name: branch
        for branch in branches
        for statement in statements(branch)
        if isinstance(statement, _Import)
        for name, _ in bound_by(statement)
        if name not in certain and not hasattr(builtins, name)
    }


def _certain(block: Sequence[ast.stmt]) -> set[str] | None:
    """The names that have a value at its end; None if that is never reached."""
    names: set[str] = set()
    for statement in block:
        bound = bound_by(statement)
        names.update(
            name
            for name, each in bound
            if not is_none(each.value) and (each.value or not each.annotation)
        )
        branches = branches_of(statement)[is_type_checking(statement) :]
        if ends := [end for end in map(_certain, branches) if end is not None]:
            names |= set.intersection(*ends)
    return names if not block or open_end(block) else None


def _uses(revision: Revision, name: str) -> list[Site]:
    return [
        site
        for site in revision.new.sites(name)
        if isinstance(site.node, ast.Name)
        and site.is_read
        and not site.module.scope_binding(name, site.scope)
        and not is_shadowed(site)
        and is_run(site, revision.defers_annotations)
        and not usage.is_handled(site, ["NameError"])
    ]


def _unguarded(revision: Revision, name: str, branch: _Branch) -> list[Site]:
    """If any code asks whether the import ran, it may do so for every function of the module."""
    flags = {flag for each in statements(branch) for flag, _ in bound_by(each)}
    flags |= names_in(branch.test) if isinstance(branch, ast.If) else set()
    inside = range(branch.lineno, (branch.end_lineno or 0) + 1)
    sites = (site for flag in flags for site in revision.new.sites(flag) if site.line not in inside)
    is_asked = any(usage.is_tested(site) or usage.is_compared(site) for site in sites)
    return [
        site
        for site in _uses(revision, name)
        if site.line not in inside
        and (usage.is_taken_apart(site) or site.call or isinstance(site.around, ast.ClassDef))
        and not any(flags & names_in(test) for test in usage.conditions(site))
        and (runs_on_import(site) or not is_asked)
    ]


def _importers(revision: Revision, name: str) -> Iterator[Site]:
    for module in revision.users.modules(revision.symbol(name), r"\bimport\b"):
        for node in module.tree.module.body:
            if isinstance(node, ast.ImportFrom) and any(each.name == name for each in node.names):
                source = revision.program.locate(module.path, node.module or "", node.level)
                if source == revision.new.path and not revision.program.submodule(source, name):
                    yield Site(module, node, "")
