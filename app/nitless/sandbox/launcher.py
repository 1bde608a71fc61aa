"""Run as `launcher.py FOLDER MODULE ARGS`: like `python -m`, but safe inside an untrusted tree.

pylint puts the tree on `sys.path` and goes on importing, so `python -I` alone would let a file such
as `isort.py` run. Here imports use a private copy of the path, and `sys.path` serves analysis only.
A tool that needs patching is started by its `MODULE_driver.py`, beside this file.
"""

import atexit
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


def _main() -> None:
    _, installed_in, module, *arguments = sys.argv
    if installed_in not in sys.path:
        sys.path.append(installed_in)
    _TrustedPathFinder.trusted = tuple(sys.path)
    sys.meta_path[sys.meta_path.index(PathFinder)] = _TrustedPathFinder
    _refuse_to_run(f"{Path.cwd()}/")
    # Syntax trees live until the process ends, so collecting often is wasted time.
    gc.set_threshold(1_000_000, 50, 100)
    # Nor need they be freed one by one at the end.
    atexit.register(gc.freeze)
    sys.argv = [module, *arguments]
    if (driver := Path(__file__).with_name(f"{module}_driver.py")).exists():
        runpy.run_path(str(driver), run_name="__main__")
    else:
        runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _main()
