"""Whether fixes work: by running them or, with no sandbox, by comparing them with known ones."""

import ast
import re
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nitless.env.patching import parsed
from nitless.env.probing.programs import Program
from nitless.env.probing.running import Harness, Trial, shared_bench
from nitless.env.probing.templates import Piece
from nitless.env.task import Checked, Checking, Patch, Task

_IMPORT = re.compile(r"^\n?import (\w++)[\w.]*+\n", re.MULTILINE)
_VARIABLE = re.compile(r"""os\.(?:environ\[|environ\.get\(|getenv\()["']([A-Za-z_]\w*)["'][\])]""")
# Every process has these, and none holds a secret.
SYSTEM_VARIABLES = frozenset({"PATH", "HOME", "USER", "LANG", "PWD", "TMPDIR", "SHELL"})


@dataclass(frozen=True)
class FixChecker:
    program: Program
    harness: Harness
    # For the code that is meant to repair that piece of the program.
    trial_for: Callable[[Program, Piece, str], Trial]
    may_run: bool = True
    private: Sequence[Path] = ()

    def __call__(self, task: Task, patches: Sequence[Patch]) -> Checked:
        pieces = dict(zip(task.faults, self.program.flawed, strict=True))
        fixes = [(pieces[patch.fault], patch.code) for patch in patches]
        if not (bench := shared_bench() if self.may_run else None):
            return Checked(tuple(self._is_known(*fix) for fix in fixes), Checking.STATIC)
        trials = [self.trial_for(self.program, *fix) for fix in fixes]
        return Checked(tuple(bench.hiding(self.private).passes(self.harness, trials)), Checking.RUN)

    def _is_known(self, piece: Piece, code: str) -> bool:
        """The piece must be one of its repairs, and all else as it was, but for imports."""
        before, _, after = _without_imports(self.program.code).partition(piece.text)
        code = _without_imports(code)
        if not (code.startswith(before) and code.endswith(after)):
            return False
        taken = {*_VARIABLE.findall(before + after), *SYSTEM_VARIABLES}
        fixed = _outline(code[len(before) : len(code) - len(after)], taken)
        return any(fixed == _outline(repair.text, taken) for repair in piece.repairs())


def restricted(task: Task, may_run: bool, private: Sequence[Path]) -> Task:
    """The task under an operator's rules for running code. No other checker runs any."""
    if not isinstance(task.check_fixes, FixChecker):
        return task
    return replace(task, check_fixes=replace(task.check_fixes, may_run=may_run, private=private))


def _without_imports(code: str) -> str:
    return _IMPORT.sub(lambda line: "" if line[1] in sys.stdlib_module_names else line[0], code)


def _outline(code: str, taken: Collection[str]) -> str:
    """Without layout, comments, or the name of an environment variable that is not `taken`."""
    if code[:1].isspace() or (tree := parsed(code)) is None:
        return ""
    try:
        return _VARIABLE.sub(lambda use: use[0] if use[1] in taken else "?", ast.unparse(tree))
    except (RecursionError, ValueError):
        return ""
