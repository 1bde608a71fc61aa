"""Run as `launcher.py FOLDER MODULE ARGS`: like `python -m`, but safe inside an untrusted tree.

pylint puts the tree on `sys.path` and goes on importing, so `python -I` alone would let a file such
as `isort.py` run. Here imports use a private copy of the path, and `sys.path` serves analysis only.
"""

import gc
import runpy
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any


class _TrustedPathFinder(PathFinder):
    trusted: Sequence[str] = ()

    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return super().find_spec(fullname, cls.trusted if path is None else path, target)


def _refuse_to_run(tree: str) -> None:
    """A second line of defence, against loading that bypasses the finder."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and getattr(arguments[0], "co_filename", "").startswith(tree):
            raise ImportError("reviewed code is never run")

    sys.addaudithook(audit)


def _run_pylint(arguments: list[str]) -> None:
    """`--only-in=FILE`, if it comes first, lists the functions to look inside."""
    from astroid import nodes
    from pylint.lint import PyLinter, Run, pylinter
    from pylint.utils import ASTWalker

    if arguments[0].startswith("--only-in="):
        wanted = set(Path(arguments.pop(0).partition("=")[2]).read_text("utf-8").split())

        class Walker(ASTWalker):
            def walk(self, astroid: nodes.NodeNG) -> None:
                if not isinstance(astroid, nodes.FunctionDef) or astroid.name in wanted:
                    super().walk(astroid)

        vars(pylinter)["ASTWalker"] = Walker

    class Linter(PyLinter):
        def check(self, files_or_modules: Sequence[str]) -> None:
            # Findings must not depend on which packages happen to be installed beside Nitless.
            # The standard library is left to ty, as parsing it takes a quarter of the time.
            sys.path.clear()
            super().check(files_or_modules)

    class IsolatedRun(Run):
        LinterClass = Linter

    IsolatedRun(arguments)


def _main() -> None:
    _, installed_in, module, *arguments = sys.argv
    if installed_in not in sys.path:
        sys.path.append(installed_in)
    _TrustedPathFinder.trusted = tuple(sys.path)
    sys.meta_path[sys.meta_path.index(PathFinder)] = _TrustedPathFinder
    _refuse_to_run(f"{Path.cwd()}/")
    # Syntax trees live until the process ends, so collecting often is wasted time.
    gc.set_threshold(100_000, 50, 100)
    sys.argv = [module, *arguments]
    if module == "pylint":
        _run_pylint(arguments)
    else:
        runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _main()
