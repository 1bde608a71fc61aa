"""Evidence that a name is really missing.

"A checker cannot find it" is usually noise: it may be installed, built or set at run time. It
counts when the change took the name away, or when nothing in the repository could supply it.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nitless.graders.fault import Fault
from nitless.graders.modules import Modules
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import Workspace

_MEMBERS = ("missing-attribute", "missing-import-name")
_MODULE = re.compile(r"""[Mm]odule [`']([\w.]+)[`']""")
# Made by a build, or by each deployment.
_NOT_COMMITTED = re.compile(r"^_|version|_pb2|_rc$|local|secret|private|generated|build")
_DYNAMIC = re.compile(
    rb"\bglobals\(\)|\bvars\(\)|\bsys\.modules\b|\bexec\(|import\s+\*|_convert_\("
)
_BOUND = r"""(def|class|as|import|for)\s+{0}\b|\b{0}\s*(:|=(?!=)|,[\w\s.,]*=)|["']{0}["']"""


class MissingNames:
    def __init__(self, workspace: Workspace, touched: Touched, modules: Modules) -> None:
        self._change, self._workspace = workspace.change, workspace
        self._touched, self._modules = touched, modules

    def unproven(self, faults: Sequence[Fault]) -> Iterator[Fault]:
        doubtful = [
            fault
            for fault in faults
            if fault.family.name in _MEMBERS or fault.alert.rule == "ty/unresolved-reference"
        ]
        holders = defaultdict(list)
        for path, names in self._workspace.mentioning({f.subject for f in doubtful}).items():
            for name in names:
                holders[name].append(path)
        witnesses = defaultdict(set)
        for fault in doubtful:
            witnesses[fault.place, fault.kind].add(fault.grader)
        for fault in doubtful:
            is_agreed = len(witnesses[fault.place, fault.kind]) > 1
            if not fault.subject or not self._is_missing(fault, holders, is_agreed):
                yield fault
        for fault in faults:
            if fault.family.name == "missing-module" and not self._is_missing_module(fault):
                yield fault

    def _is_missing_module(self, fault: Fault) -> bool:
        if self._modules.was_removed(fault.subject, fault.path):
            return True
        for module in self._modules.absolute(fault.subject, fault.path):
            package, _, name = module.rpartition(".")
            if self._modules.is_package(package) and not self._may_appear(package, name):
                return True
        return False

    def _is_missing(self, fault: Fault, holders: Mapping[str, list[str]], is_agreed: bool) -> bool:
        name, paths = fault.subject, holders[fault.subject]
        if fault.family.name == "undefined-name":
            # ruff is the better judge, but cannot see through `import *`.
            is_open = any(s.text.endswith("*") for s in fault.source.outline.statements)
            return is_open and (self._touched.unbinds(name) or not self._is_bound(name, paths))
        module = match[1] if (match := _MODULE.search(fault.alert.message)) else None
        if module and not self._modules.paths(module):
            # pylint knows only the running Python's standard library; ty knows the newest.
            is_standard = module.partition(".")[0] in sys.stdlib_module_names - {"sys"}
            is_known = is_standard and fault.grader == "ty" and not name.startswith("_")
            return is_known and self._is_new(name, paths)
        if self._touched.unbinds(name) or (module and self._was_submodule(module, fault)):
            return True
        if module:
            is_submodule = self._modules.paths(f"{module}.{name}")
            return not is_submodule and not self._may_appear(module, name)
        if self._is_bound(name, paths):
            return False
        is_mixin = "mixin" in fault.statement.symbol.lower()
        return is_agreed or (not is_mixin and self._is_new(name, paths))

    def _was_submodule(self, module: str, fault: Fault) -> bool:
        return self._modules.was_removed(f"{module}.{fault.subject}", fault.path)

    def _may_appear(self, module: str, name: str) -> bool:
        """Whether a module may gain the member in a way that we cannot see."""
        if self._modules.is_package(module) and (
            _NOT_COMMITTED.search(name) or self._modules.has_other_source(name)
        ):
            return True
        sources = (self._workspace.source(path).content for path in self._modules.paths(module))
        return any(_DYNAMIC.search(text) or b"__path__" in text for text in sources)

    def _is_bound(self, name: str, paths: Sequence[str]) -> bool:
        binding = re.compile(_BOUND.format(re.escape(name)).encode())
        return any(binding.search(self._workspace.read(path)) for path in paths)

    def _is_new(self, name: str, paths: Sequence[str]) -> bool:
        """A name that working code already used must come from somewhere."""
        files = (self._change.by_path.get(path) for path in paths)
        return all(file and name.encode() not in file.old_content for file in files)
