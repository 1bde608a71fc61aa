"""Dropping what a tool reports but a reviewer would not."""

import re
from collections.abc import Iterator

from nitless.change.outline import Statement
from nitless.change.source import is_test
from nitless.graders.fault import Fault
from nitless.graders.harmless import is_harmless
from nitless.graders.missing_names import MissingNames
from nitless.graders.modules import Modules
from nitless.graders.touched import Touched
from nitless.graders.unused_imports import needed_imports
from nitless.sandbox.workspace import Workspace

_EXPECTS_FAILURE = re.compile(r"\b(raises|assertRaises\w*)\(")
_ASKS_WHAT_EXISTS = re.compile(
    r"\b(hasattr|find_spec|version_info|hexversion|platform|os\.name|_?(IS_)?PY(THON)?_?\d\w*"
    r"|_?(HAS|HAVE)_\w+|in (globals|locals|dir|vars))\b"
)
_MISSING = frozenset({"NameError", "ImportError", "AttributeError"})


class FalseAlarms:
    def __init__(self, workspace: Workspace, touched: Touched) -> None:
        self._workspace = workspace
        self._modules = Modules(workspace)
        self._missing_names = MissingNames(workspace, touched, self._modules)

    def remove(self, faults: list[Fault]) -> list[Fault]:
        kept = [
            fault
            for fault in faults
            if not (fault.family.allowed_in_tests and is_test(fault.path))
            and not _is_expected(fault)
            and not is_harmless(fault)
        ]
        unused = [fault for fault in kept if fault.family.name == "unused-import"]
        dropped = {*needed_imports(unused, self._workspace, self._modules)}
        dropped.update(self._missing_names.unproven(kept))
        return [fault for fault in kept if fault not in dropped]


def _is_expected(fault: Fault) -> bool:
    """Whether the code around the fault is written for the exception that it raises."""
    raised = frozenset(fault.family.raises)
    if not raised:
        return False
    outline, is_lookup = fault.source.outline, not raised.isdisjoint(_MISSING)
    for block in _blocks_in_function(fault.statement):
        opener = outline.opener_of(block)
        if block.keyword == "with":
            if _EXPECTS_FAILURE.search(block.text) or not raised.isdisjoint(block.names):
                return True
        # A handler's own body is the fallback, written for another Python or platform.
        elif block.keyword == "try" or (block.keyword == "except" and "ImportError" in raised):
            handlers = [c for c in outline.clauses_after(opener) if c.keyword == "except"]
            if any(_catches(handler, raised) for handler in handlers):
                return True
    headers = (fault.statement, *map(outline.opener_of, fault.statement.blocks()))
    conditions = (header.text for header in headers if "if" in header.text.split())
    return is_lookup and any(map(_ASKS_WHAT_EXISTS.search, conditions))


def _blocks_in_function(statement: Statement) -> Iterator[Statement]:
    for block in statement.blocks():
        if block.keyword == "def":
            return
        yield block


def _catches(handler: Statement, raised: frozenset[str]) -> bool:
    """A catch-all hides a typo without expecting it, but is the usual guard for an import."""
    is_catch_all = not handler.names or "Exception" in handler.names
    return not raised.isdisjoint(handler.names) or (is_catch_all and "ImportError" in raised)
