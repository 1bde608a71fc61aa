"""Names that a file does not define, because something else puts them there."""

import re
from fnmatch import fnmatchcase
from functools import cache, cached_property

from nitless.change.outline import Outline
from nitless.graders.fault import Fault
from nitless.graders.name_index import NameIndex
from nitless.sandbox.workspace import Workspace

# By the names of the files in which the interpreter, or the tool that runs them, supplies them.
_BY_FILE = {
    "*": ("get_ipython", "__IPYTHON__", "WindowsError", "reveal_type"),
    "*/conf.py": ("tags",),
    "*_config.py": ("get_config",),
}
_INSTALLS_GETTEXT = re.compile(r"\binstall\(([^()]*)")
_GETTEXT_NAMES = re.compile(r"""["'](n?p?gettext)["']""")
_SETS_BUILTIN = re.compile(
    r"""\bbuiltins(?:\.(\w+)|\.__dict__\[["'](\w+)["']\])\s*=(?!=)"""
    r"""|\bsetattr\(\s*builtins,\s*["'](\w+)"""
)
_FILLS_MODULE = re.compile(r"\bexec\(|\bglobals\(\)\.update\(")


class SuppliedNames:
    def __init__(self, workspace: Workspace, index: NameIndex) -> None:
        self._workspace, self._index = workspace, index
        self._filled_from = cache(_filled_from)

    def explains(self, fault: Fault) -> bool:
        name = fault.subject
        if fault.family.name != "undefined-name":
            return False
        if any(name in held and fnmatchcase(f"/{fault.path}", f) for f, held in _BY_FILE.items()):
            return True
        return name in self._builtins or self._may_be_executed(fault)

    def _may_be_executed(self, fault: Fault) -> bool:
        """After a module runs other code as its own, it has the names that such code defines."""
        line, name = self._filled_from(fault.source.outline), fault.subject
        if line is None or (fault.lines.start <= line and not fault.statement.in_function):
            return False
        return name.startswith("__") or self._index.is_bound(name, outside=fault.path)

    @cached_property
    def _builtins(self) -> set[str]:
        names: set[str] = set()
        for path, held in self._workspace.mentioning({"gettext", "builtins"}).items():
            text = self._index.text(path)
            for arguments in _INSTALLS_GETTEXT.findall(text) if "gettext" in held else ():
                names.update(["_", *_GETTEXT_NAMES.findall(arguments)])
            names.update(map("".join, _SETS_BUILTIN.findall(text)))
        return names


def _filled_from(outline: Outline) -> int | None:
    filling = (s for s in outline.statements if _FILLS_MODULE.search(s.text) and not s.in_function)
    return next((statement.lines.start for statement in filling), None)
