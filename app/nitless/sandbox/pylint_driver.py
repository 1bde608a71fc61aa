"""pylint, cut off from installed packages, and looking only where it is asked to.

`launcher.py` runs it. `--only-in=FILE`, if it comes first, names a JSON file that lists the
`functions` to look inside and the `imports` to check.
"""

import json
import runpy
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from astroid import nodes
from pylint.checkers import BaseChecker
from pylint.checkers.classes.class_checker import ClassChecker
from pylint.checkers.utils import has_known_bases
from pylint.lint import PyLinter, Run, pylinter
from pylint.utils import ASTWalker, utils


class _Linter(PyLinter):
    def check(self, files_or_modules: Sequence[str]) -> None:
        # Findings must not depend on which packages happen to be installed beside Nitless.
        # The standard library is left to ty, as parsing it takes a quarter of the time.
        sys.path.clear()
        super().check(files_or_modules)


class _IsolatedRun(Run):
    LinterClass = _Linter


def _skipping(*methods: str) -> dict[str, Callable[..., bool]]:
    return dict.fromkeys(methods, lambda _: False)


def _is_followed(call: nodes.Call) -> bool:
    return call.next_sibling() is not None


def _may_swap(call: nodes.Call) -> bool:
    return bool(call.args) and all(
        isinstance(each, nodes.Name | nodes.Starred) for each in call.args
    )


# Checkers also work towards messages that are off. By checker: some of its messages and, for as
# long as no other is on, the only nodes on which each of these methods is worth running.
_SHORTCUTS: dict[str, tuple[set[str], dict[str, Callable[..., bool]]]] = {
    "BasicChecker": (
        {"expression-not-assigned", "pointless-statement", "unreachable"},
        {"visit_call": _is_followed},
    ),
    "ClassChecker": (
        {"access-member-before-definition"},
        _skipping(
            *(f"_check_unused_private_{kind}" for kind in ("functions", "variables", "attributes")),
            *("_check_init", "_check_signature", "_check_useless_super_delegation"),
        ),
    ),
    "TypeChecker": (
        {"arguments-out-of-order", "assignment-from-no-return", "no-member"},
        {"visit_call": _may_swap},
    ),
    "VariablesChecker": (
        {"no-name-in-module", "unbalanced-tuple-unpacking"},
        _skipping(
            *("visit_name", "visit_assignname", "visit_delname", "visit_subscript"),
            *("visit_classdef", "leave_classdef"),
        ),
    ),
}


def _take_shortcuts(checker: BaseChecker) -> None:
    def guarded(method: Any, is_worth_it: Callable[..., bool]) -> Callable[..., None]:
        return lambda node, *rest: method(node, *rest) if is_worth_it(node) else None

    messages, guards = _SHORTCUTS.get(type(checker).__name__, (set(), {}))
    enabled = (each for each in checker.messages if checker.linter.is_message_enabled(each.msgid))
    if messages.issuperset(each.symbol for each in enabled):
        for name, guard in guards.items():
            setattr(checker, name, guarded(getattr(checker, name), guard))


def _look_only_in(functions: set[str], imports: set[str]) -> None:
    def is_wanted(node: nodes.NodeNG) -> bool:
        if isinstance(node, nodes.Import | nodes.ImportFrom):
            return any(name.rpartition(".")[2] in imports for name, _ in node.names)
        return not isinstance(node, nodes.FunctionDef) or node.name in functions

    class Walker(ASTWalker):
        def add_checker(self, checker: BaseChecker) -> None:
            _take_shortcuts(checker)
            super().add_checker(checker)

        def walk(self, astroid: nodes.NodeNG) -> None:
            if is_wanted(astroid):
                super().walk(astroid)

    vars(pylinter)["ASTWalker"] = Walker


def _trust_unseen_bases() -> None:
    """One that is cut off from us may set any attribute."""
    check = ClassChecker._check_accessed_members

    def checked(checker: ClassChecker, node: nodes.ClassDef, accessed: Any) -> None:
        if has_known_bases(node):
            check(checker, node, accessed)

    ClassChecker._check_accessed_members = checked  # type: ignore[assignment]


def _main(arguments: list[str]) -> None:
    if arguments[0].startswith("--only-in="):
        scope = json.loads(Path(arguments.pop(0).partition("=")[2]).read_bytes())
        _look_only_in(set(scope["functions"]), set(scope["imports"]))
    # By path, as Nitless need not be importable here.
    for patch in ("astroid_bodies.py", "astroid_stars.py"):
        runpy.run_path(str(Path(__file__).with_name(patch)))["install"]()
    _trust_unseen_bases()
    # Tokens serve only checks of style, and directives, which the copy does not have.
    vars(utils)["tokenize_module"] = lambda _: []
    _IsolatedRun(arguments)


if __name__ == "__main__":
    _main(sys.argv[1:])
