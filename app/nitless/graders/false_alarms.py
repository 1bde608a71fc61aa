"""Dropping what a tool reports but a reviewer would not."""

import ast
import os
import re
from collections.abc import Callable
from dataclasses import replace

from nitless.change.source import is_test
from nitless.graders.expected import is_guarded, is_tested_for
from nitless.graders.fault import Fault
from nitless.graders.harmless import is_harmless
from nitless.graders.missing_names import MissingNames
from nitless.graders.modules import Modules
from nitless.graders.name_index import NameIndex
from nitless.graders.retyped import Retyped
from nitless.graders.supplied_names import SuppliedNames
from nitless.graders.touched import Touched
from nitless.graders.unused_imports import UNUSED_IMPORT, UnusedImports, local_name
from nitless.sandbox.workspace import Workspace

_NEVER_CALLABLE = re.compile(r"of type `<?(module|Literal)\b")


class FalseAlarms:
    def __init__(self, workspace: Workspace, touched: Touched) -> None:
        self._workspace, self._touched = workspace, touched
        self._modules = Modules(workspace)
        self._retyped = Retyped(workspace.change)

    def remove(self, faults: list[Fault]) -> list[Fault]:
        # These remember what they read, and the workspace shows other content on each call.
        index = NameIndex(self._workspace, set(map(local_name, faults)) - {""})
        imports = UnusedImports(self._workspace.change, self._modules, index)
        missing = MissingNames(self._touched, self._modules, self._workspace, index, faults)
        filters = (
            self._is_expected,
            is_harmless,
            self._may_be_callable,
            SuppliedNames(self._workspace, index).explains,
            imports.is_needed,
            missing.is_unproven,
            self._retyped.explains,
        )
        kept = [
            fault
            for fault in faults
            if not (fault.family.allowed_in_tests and is_test(fault.path))
            and not (fault.is_in_python and any(_holds(each, fault) for each in filters))
        ]
        # One fix deletes every unused name of its statement, so each of them has a say.
        risky = {
            fault.statement
            for fault in faults
            if fault.family.name == UNUSED_IMPORT and not _holds(imports.can_be_deleted, fault)
        }
        return [
            replace(fault, alert=replace(fault.alert, fix=None))
            if fault.family.name == UNUSED_IMPORT and fault.statement in risky
            else fault
            for fault in _without_echoes(kept)
        ]

    def _is_expected(self, fault: Fault) -> bool:
        if is_tested_for(fault):
            return True
        if not is_guarded(fault):
            return False
        # An older guard was written for something else than what this change took away.
        file = self._workspace.change.by_path.get(fault.path)
        is_new = file and fault.source is file.new and not file.added_lines.isdisjoint(fault.lines)
        return bool(is_new) or not self._touched.removal_behind(fault)

    def _may_be_callable(self, fault: Fault) -> bool:
        """Most other types are one member of a union, such as a dictionary's values."""
        if fault.family.name != "not-callable" or _NEVER_CALLABLE.search(fault.alert.message):
            return False
        is_attribute = fault.call is not None and isinstance(fault.call.func, ast.Attribute)
        return not (is_attribute and self._touched.makes_property(fault.subject))


def _holds(test: Callable[[Fault], bool], fault: Fault) -> bool:
    try:
        return test(fault)
    # Reviewed code can have any shape. What cannot be judged is kept, and the review goes on.
    except Exception:
        if os.environ.get("NITLESS_DEBUG"):
            raise
        return False


def _without_echoes(faults: list[Fault]) -> list[Fault]:
    present = {
        (fault.path, fault.statement.function, fault.family.name, subject)
        for fault in faults
        for subject in (fault.subject, None)
    }

    def is_echo(fault: Fault) -> bool:
        # Our own rules name their subjects in other words than the analyzers do.
        subject = None if fault.family.at_base else fault.subject
        louder = fault.family.gives_way_to
        return any((fault.path, fault.statement.function, n, subject) in present for n in louder)

    return [fault for fault in faults if not is_echo(fault)]
