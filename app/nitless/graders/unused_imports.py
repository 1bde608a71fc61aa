"""Imports that their own file does not use, but that are there for a reason."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from nitless.graders.fault import Fault
from nitless.graders.modules import Modules
from nitless.sandbox.workspace import Workspace

_REEXPORTS = re.compile(r"(^|/)(__init__|conftest|_*\w*compat\w*|_*api)\.py\Z|\.pyi\Z")


def needed_imports(
    faults: Sequence[Fault], workspace: Workspace, modules: Modules
) -> Iterator[Fault]:
    holders = workspace.mentioning({_local_name(fault) for fault in faults})
    for fault in faults:
        name = _local_name(fault)
        others = (path for path, held in holders.items() if name in held and path != fault.path)
        if (
            _REEXPORTS.search(fault.path)
            or any(block.keyword in ("try", "except") for block in fault.statement.blocks())
            or _loads_a_module(fault, modules)
            or _is_used_indirectly(fault, name)
            or any(_takes_from(workspace.read(path), fault.path, name) for path in others)
        ):
            yield fault


def _local_name(fault: Fault) -> str:
    name = fault.subject.rpartition(".")[2]
    alias = re.search(rf"\b{re.escape(name)}\s+as\s+(\w+)", fault.statement.text)
    return alias[1] if alias else name


def _loads_a_module(fault: Fault, modules: Modules) -> bool:
    """Loading a submodule, or a module of the repository, may register something."""
    is_submodule = fault.statement.keyword == "import" and "." in fault.subject
    return is_submodule or any(map(modules.paths, modules.absolute(fault.subject, fault.path)))


def _is_used_indirectly(fault: Fault, name: str) -> bool:
    """As a pytest fixture, which a parameter asks for, or in a type comment."""
    outline = fault.source.outline
    return any(s.keyword == "def" and name in s.names for s in outline.statements) or any(
        "type:" in comment and name in comment for comment in outline.comments.values()
    )


def _takes_from(content: bytes, path: str, name: str) -> bool:
    module, name = re.escape(PurePosixPath(path).stem), re.escape(name)
    imported = rf"\b{module}\s+import\s+(\*|\([^)]*\b{name}\b|.*\b{name}\b)"
    return bool(re.search(rf"{imported}|\b{module}\.{name}\b", content.decode(errors="replace")))
