"""Imports that their own file does not use: which are there for a reason, and which can go."""

import re
import sys
from functools import cache
from pathlib import PurePosixPath

from nitless.change.model import Change
from nitless.change.outline import Outline, words
from nitless.graders.fault import Fault
from nitless.graders.modules import Modules
from nitless.graders.name_index import NameIndex

UNUSED_IMPORT = "unused-import"
_REEXPORTS = re.compile(r"(^|/)(__init__|conftest|\w{0,80}compat\w*|_*api)\.py\Z|\.pyi\Z")
_STANDARD_WITH_EFFECT = frozenset(
    {"readline", "rlcompleter", "site", "this", "antigravity", "encodings", "_strptime"}
)


def local_name(fault: Fault) -> str:
    """The name by which its own file knows the fault's subject."""
    if fault.family.name != UNUSED_IMPORT:
        return fault.subject
    name = fault.subject.rpartition(".")[2]
    alias = re.search(rf"\b{re.escape(name)}\s+as\s+(\w+)", fault.statement.text)
    return alias[1] if alias else name


class UnusedImports:
    def __init__(self, change: Change, modules: Modules, index: NameIndex) -> None:
        self._change, self._modules, self._index = change, modules, index
        self._used_indirectly = cache(_used_indirectly)
        self._used = cache(_used)
        self._taken = cache(self._find_taken)

    def is_needed(self, fault: Fault) -> bool:
        if fault.family.name != UNUSED_IMPORT:
            return False
        name, module = local_name(fault), PurePosixPath(fault.path).stem
        others = (path for path in self._index.holders(name) if path != fault.path)
        return (
            bool(_REEXPORTS.search(fault.path))
            or any(block.keyword in ("try", "except") for block in fault.statement.blocks())
            or self._loads_a_module(fault)
            or name in self._used_indirectly(fault.source.outline)
            or any(self._taken(path, module) & {name, "*"} for path in others)
        )

    def can_be_deleted(self, fault: Fault) -> bool:
        """Any import may register something, unless it is known to be there for its name."""
        if self.is_needed(fault):
            return False
        file = self._change.by_path.get(fault.path)
        if file and local_name(fault) in self._used(file.old.outline):
            return True
        package = fault.subject.partition(".")[0]
        is_standard = package in sys.stdlib_module_names and not self._modules.paths(package)
        return is_standard and package not in _STANDARD_WITH_EFFECT

    def _loads_a_module(self, fault: Fault) -> bool:
        """Loading a submodule, or a module of the repository, may register something."""
        if fault.subject in _STANDARD_WITH_EFFECT:
            return True
        is_submodule = fault.statement.keyword == "import" and "." in fault.subject
        names = self._modules.absolute(fault.subject, fault.path)
        return is_submodule or any(map(self._modules.paths, names))

    def _find_taken(self, path: str, module: str) -> set[str]:
        """The names that a file takes from a module."""
        taking = rf"\b{re.escape(module)}(?:\s+import\s+(\([^)]*|.*)|\.(\w+))"
        taken = " ".join(map("".join, re.findall(taking, self._index.text(path))))
        return set(re.findall(r"\w+|\*", taken))


def _used_indirectly(outline: Outline) -> set[str]:
    """As a pytest fixture, which a parameter asks for, or in a type comment."""
    names = {name for each in outline.statements if each.keyword == "def" for name in each.names}
    return names.union(*(words(text) for text in outline.comments.values() if "type:" in text))


def _used(outline: Outline) -> set[str]:
    code = (each for each in outline.statements if each.keyword not in ("import", "from"))
    return {name for statement in code for name in statement.names}
