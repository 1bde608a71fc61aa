"""Comparing each changed file's contracts with their users."""

from collections.abc import Collection, Iterator, Sequence

from nitless.change.source import Source, is_stub
from nitless.graders.contracts.cycles import Loader, failing_cycles
from nitless.graders.contracts.imports import conditional_imports
from nitless.graders.contracts.initialising import unset_attributes
from nitless.graders.contracts.kinds import changed_kinds
from nitless.graders.contracts.members import removed_members
from nitless.graders.contracts.overrides import broken_overrides
from nitless.graders.contracts.program import Program
from nitless.graders.contracts.results import changed_results
from nitless.graders.contracts.revision import Revision
from nitless.graders.contracts.scopes import Module
from nitless.graders.contracts.signatures import broken_calls
from nitless.graders.contracts.users import Users
from nitless.graders.contracts.versions import too_new
from nitless.graders.grader import Alert, Grading
from nitless.graders.target import Targets
from nitless.graders.trees import Tree, earlier_source, grade_trees, tree_of
from nitless.sandbox.workspace import Workspace

_CHECKS = (
    *(broken_calls, changed_kinds, changed_results),
    *(removed_members, unset_attributes, broken_overrides, conditional_imports),
)


def grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    program, targets, wanted = Program(workspace), Targets(workspace.change), set(paths)
    users, loader = Users(workspace, program), Loader(workspace, program)

    def check(path: str, tree: Tree) -> Iterator[Alert]:
        if not (new := program.module(path)):
            return
        if path in wanted and (oldest := targets.declared_for(path, tree.source.python_text)):
            yield from too_new(new, oldest, program, users)
        old = tree_of(earlier_source(workspace, path) or Source(b""))
        if old and not workspace.is_showing_base:
            file = workspace.change.by_path[path]
            revision = Revision(workspace, program, users, file, Module(path, old), new, targets)
            yield from (alert for each in _CHECKS for alert in each(revision))
            yield from failing_cycles(revision, loader)

    # A caller is read only when something that it uses has changed.
    change = workspace.change
    changed = (
        wanted & change.by_old_path.keys() if workspace.is_showing_base else change.python_paths
    )
    sources = sorted(path for path in changed if not is_stub(path))
    grading = grade_trees(workspace, sources, codes, check)
    alerts = [alert for alert in grading.alerts if alert.path in wanted]
    return Grading(alerts, [path for path in grading.unparsed if path in wanted])
