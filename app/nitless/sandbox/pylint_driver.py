"""pylint, cut off from installed packages, and looking only where it is asked to.

`launcher.py` runs it. `--only-in=FILE`, if it comes first, lists the functions to look inside.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from astroid import nodes
from pylint.lint import PyLinter, Run, pylinter
from pylint.utils import ASTWalker


class _Linter(PyLinter):
    def check(self, files_or_modules: Sequence[str]) -> None:
        # Findings must not depend on which packages happen to be installed beside Nitless.
        # The standard library is left to ty, as parsing it takes a quarter of the time.
        sys.path.clear()
        super().check(files_or_modules)


class _IsolatedRun(Run):
    LinterClass = _Linter


def _look_only_in(functions: set[str]) -> None:
    class Walker(ASTWalker):
        def walk(self, astroid: nodes.NodeNG) -> None:
            if not isinstance(astroid, nodes.FunctionDef) or astroid.name in functions:
                super().walk(astroid)

    vars(pylinter)["ASTWalker"] = Walker


def _main(arguments: list[str]) -> None:
    if arguments[0].startswith("--only-in="):
        _look_only_in(set(Path(arguments.pop(0).partition("=")[2]).read_text("utf-8").split()))
    _IsolatedRun(arguments)


if __name__ == "__main__":
    _main(sys.argv[1:])
