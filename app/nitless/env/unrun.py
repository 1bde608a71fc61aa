"""A task whose fixes are never run, for an operator who has not asked for that."""

from collections.abc import Sequence
from dataclasses import replace

from nitless.env.probing.checking import FixChecker
from nitless.env.task import Checked, Checking, Patch, Task


class _StaticChecker(FixChecker):
    def __call__(self, task: Task, patches: Sequence[Patch]) -> Checked:
        pieces = dict(zip(task.faults, self.program.flawed, strict=True))
        known = (self._is_known(pieces[patch.fault], patch.code) for patch in patches)
        return Checked(tuple(known), Checking.STATIC)


def unrun(task: Task) -> Task:
    """Only a `FixChecker` runs code."""
    if not isinstance(checker := task.check_fixes, FixChecker):
        return task
    return replace(task, check_fixes=_StaticChecker(**vars(checker)))
