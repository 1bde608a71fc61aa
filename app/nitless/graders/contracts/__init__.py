"""What a change broke for the code that relies on it, in any file."""

from collections.abc import Collection, Iterator, Sequence

from nitless.change.source import Source
from nitless.graders.contracts.kinds import changed_kinds
from nitless.graders.contracts.members import lost_members
from nitless.graders.contracts.overrides import broken_overrides
from nitless.graders.contracts.program import Program
from nitless.graders.contracts.results import changed_results
from nitless.graders.contracts.revision import Revision
from nitless.graders.contracts.scopes import Module
from nitless.graders.contracts.signatures import broken_calls
from nitless.graders.contracts.users import Users
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.trees import Tree, earlier_source, grade_trees, tree_of
from nitless.sandbox.workspace import Workspace

_CHECKS = (broken_calls, changed_kinds, changed_results, lost_members, broken_overrides)


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    program = Program(workspace)
    users = Users(workspace, program)

    def check(path: str, tree: Tree) -> Iterator[Alert]:
        old = tree_of(earlier_source(workspace, path) or Source(b""))
        if old and (new := program.module(path)):
            file = workspace.change.by_path[path]
            revision = Revision(workspace, program, users, file, Module(path, old), new)
            yield from (alert for each in _CHECKS for alert in each(revision))

    if workspace.is_showing_base:
        return Grading()
    changed = [path for path in workspace.change.python_paths if not path.endswith(".pyi")]
    grading, wanted = grade_trees(workspace, changed, codes, check), set(paths)
    alerts = [alert for alert in grading.alerts if alert.path in wanted]
    return Grading(alerts, [path for path in grading.unparsed if path in wanted])


# Each run compares every changed file, so there is only one.
GRADERS = (Grader(name="contract", grade=_grade, reads_callers=True, files_per_run=1_000_000),)
