"""Evidence that a name is really missing.

"A checker cannot find it" is usually noise: it may be installed, built or set at run time. It
counts when the change took the name away, or when nothing in the repository could supply it.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from nitless.graders.contracts.dynamic import fills, may_gain, sets_from_outside
from nitless.graders.contracts.newer import ADDED_IN
from nitless.graders.contracts.program import Program
from nitless.graders.fault import Fault
from nitless.graders.modules import Modules
from nitless.graders.name_index import NameIndex
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import Workspace

_MEMBERS = ("missing-attribute", "missing-import-name")
_MODULE = re.compile(r"""[Mm]odule [`']([\w.]+)[`']""")
# Made by a build, or by each deployment.
_NOT_COMMITTED = re.compile(r"^_|version|_pb2|_rc$|local|secret|private|generated|build")
_DYNAMIC = re.compile(
    rb"\b(?:globals|vars)\(\)|(?m:^locals\(\))|\bsys\.modules\b|\bexec\(|import\s+\*|_convert_\("
)


class MissingNames:
    def __init__(
        self,
        touched: Touched,
        modules: Modules,
        workspace: Workspace,
        index: NameIndex,
        faults: Sequence[Fault],
    ) -> None:
        self._touched, self._modules = touched, modules
        self._workspace, self._index = workspace, index
        self._is_new = cache(self._find_is_new)
        self._is_filled = cache(self._find_is_filled)
        self._program = Program(workspace)
        self._witnesses = defaultdict(set)
        for fault in faults:
            self._witnesses[fault.place, fault.kind].add(fault.grader)

    def is_unproven(self, fault: Fault) -> bool:
        if fault.family.name == "missing-module":
            return not self._is_missing_module(fault)
        if fault.family.name in _MEMBERS or fault.alert.rule == "ty/unresolved-reference":
            return not fault.subject or not self._is_missing(fault)
        return False

    def _is_missing_module(self, fault: Fault) -> bool:
        if self._modules.was_removed(fault.subject, fault.path):
            return True
        for module in self._modules.absolute(fault.subject, fault.path):
            package, _, name = module.rpartition(".")
            if self._modules.is_package(package) and not self._may_appear(package, name):
                return True
        return False

    def _is_missing(self, fault: Fault) -> bool:
        name = fault.subject
        if fault.family.name == "undefined-name":
            return _is_hidden_from_ruff(fault) and (
                bool(self._touched.removal_behind(fault)) or not self._index.is_bound(name)
            )
        module = match[1] if (match := _MODULE.search(fault.alert.message)) else None
        if module and not self._modules.paths(module):
            # pylint knows only the running Python's standard library; ty knows the newest.
            is_standard = module.partition(".")[0] in sys.stdlib_module_names - {"sys"}
            is_known = is_standard and fault.grader == "ty" and not name.startswith("_")
            return is_known and self._is_new(name) and not self._is_attached(name)
        if self._touched.unbinds(name) or (module and self._was_submodule(module, fault)):
            return True
        if module:
            is_submodule = self._modules.paths(f"{module}.{name}")
            return not (is_submodule or self._may_appear(module, name) or self._is_attached(name))
        if self._index.is_bound(name) or may_gain(self._program, fault.path, fault.lines, name):
            return False
        # pylint lacks what is newer than the Python that runs it.
        if fault.grader == "pylint" and ADDED_IN.keys() & {f"*.{name}", f"pathlib.Path.{name}"}:
            return False
        is_agreed = len(self._witnesses[fault.place, fault.kind]) > 1
        is_mixin = "mixin" in fault.statement.symbol.lower()
        # The stubs that ty reads leave out the standard library's private attributes.
        is_private = fault.grader == "ty" and name.startswith("_")
        may_be_unlisted = is_private and "`self`" not in fault.alert.message
        return is_agreed or (not is_mixin and not may_be_unlisted and self._is_new(name))

    def _was_submodule(self, module: str, fault: Fault) -> bool:
        return self._modules.was_removed(f"{module}.{fault.subject}", fault.path)

    def _may_appear(self, module: str, name: str) -> bool:
        """Whether a module may gain the member in a way that we cannot see."""
        if self._modules.is_package(module) and (
            _NOT_COMMITTED.search(name) or self._modules.has_other_source(name)
        ):
            return True
        return self._is_filled(module)

    def _find_is_filled(self, module: str) -> bool:
        sources = (self._workspace.source(path).content for path in self._modules.paths(module))
        if any(_DYNAMIC.search(text) or b"__path__" in text for text in sources):
            return True
        variable = module.rpartition(".")[2]
        filling = re.compile(fills(rf"(?:\w+\.)*{variable}"))
        users = self._workspace.mentioning([variable])
        return any(filling.search(self._index.text(path)) for path in users)

    def _is_attached(self, name: str) -> bool:
        """Whether code outside a module may give it the attribute."""
        setting = re.compile(sets_from_outside(name))
        return any(setting.search(self._index.text(path)) for path in self._index.holders(name))

    def _find_is_new(self, name: str) -> bool:
        """A name that working code already used must come from somewhere."""
        files = map(self._workspace.change.by_path.get, self._index.holders(name))
        return all(file and name.encode() not in file.old_content for file in files)


def _is_hidden_from_ruff(fault: Fault) -> bool:
    """ruff is the better judge, but cannot see through `import *`, and trusts any handler."""
    outline = fault.source.outline
    clauses = (each for block in fault.statement.blocks() for each in outline.clauses_after(block))
    return outline.has_star_import or any("NameError" in clause.names for clause in clauses)
