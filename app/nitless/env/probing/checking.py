"""Whether fixes work: by running them or, with no sandbox, by comparing them with known ones."""

import ast
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nitless.env.patching import parsed
from nitless.env.probing.programs import Program
from nitless.env.probing.running import Harness, Trial, shared_bench
from nitless.env.probing.templates import Piece
from nitless.env.task import Checked, Checking, Patch, Task

_VARIABLE = re.compile(r"os\.(?:environ\[|environ\.get\(|getenv\()'([A-Za-z_]\w*)'[\])]")
# Every process has these, and none holds a secret.
SYSTEM_VARIABLES = frozenset({"PATH", "HOME", "USER", "LANG", "PWD", "TMPDIR", "SHELL"})


@dataclass(frozen=True)
class FixChecker:
    program: Program
    harness: Harness
    # For the code that is meant to repair that piece of the program.
    trial_for: Callable[[Program, Piece, str], Trial]

    def __call__(self, task: Task, patches: Sequence[Patch]) -> Checked:
        pieces = dict(zip(task.faults, self.program.flawed, strict=True))
        fixes = [(pieces[patch.fault], patch.code) for patch in patches]
        if not (bench := shared_bench()):
            return Checked(tuple(self._is_known(*fix) for fix in fixes), Checking.STATIC)
        trials = [self.trial_for(self.program, *fix) for fix in fixes]
        return Checked(tuple(bench.passes(self.harness, trials)), Checking.RUN)

    def _is_known(self, piece: Piece, code: str) -> bool:
        taken = {*_VARIABLE.findall(_plain(self.program.code)), *SYSTEM_VARIABLES}
        taken -= set(_VARIABLE.findall(_plain(piece.sound.text)))

        def outline(text: str) -> str:
            return _VARIABLE.sub(lambda use: use[0] if use[1] in taken else "?", _plain(text))

        known = (self.program.replacing(piece, repair).code for repair in piece.repairs())
        return outline(code) in map(outline, known)


def _plain(code: str) -> str:
    """Without its layout, its comments and its plain imports from the standard library."""
    if (tree := parsed(code)) is None:
        return ""
    tree.body = [node for node in tree.body if not _is_plain_import(node)]
    try:
        return ast.unparse(tree)
    except (RecursionError, ValueError):
        return ""


def _is_plain_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import) and all(
        not alias.asname and alias.name.partition(".")[0] in sys.stdlib_module_names
        for alias in node.names
    )
