"""Whether other files can get at a name that a change touched.

Without this, a test that gains `import sys` has every file that mentions `sys` analysed.
"""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import PurePosixPath

from nitless.change.model import FileChange
from nitless.graders.touches import Touch, exported
from nitless.sandbox.workspace import Workspace

# Other files use these without naming them.
_IMPLICIT = ("__init__", "conftest", "__builtins__")


class Reach:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._star_exports = cache(self._find_star_exports)

    def includes(self, touch: Touch, name: str) -> bool:
        file, stem = touch.file, _stem(touch.file.name)
        if file.path != file.old_path or stem in _IMPLICIT or not stem.isascii():
            return True
        if not self._importers(file):
            return False
        is_import = touch.statement.keyword in ("import", "from") and not touch.statement.parent
        if (
            is_import
            and not file.old.outline.binding(name)
            and not file.old.outline.has_star_import
        ):
            # No file can have asked for it, but it may now hide a name of one that takes them all.
            return name in self._star_exports(file)
        return True

    def _importers(self, file: FileChange) -> set[str]:
        return self._mentions[_stem(file.name)] - {file.name}

    def _find_star_exports(self, file: FileChange) -> set[str]:
        star = re.compile(
            rf"{re.escape(_stem(file.name))}[\s\\]+import[\s\\]*\*".encode(errors="replace")
        )
        is_taken = any(star.search(self._workspace.read(path)) for path in self._importers(file))
        return exported(file.new.outline) if is_taken else set()

    @cached_property
    def _mentions(self) -> defaultdict[str, set[str]]:
        mentions = defaultdict(set)
        changed = {_stem(path) for path in self._workspace.change.python_paths}
        for path, stems in self._workspace.mentioning(changed).items():
            for stem in stems:
                mentions[stem].add(path)
        return mentions


def _stem(path: str) -> str:
    return PurePosixPath(path).stem
