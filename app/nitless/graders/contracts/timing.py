"""Whether and when Python runs a piece of code."""

import ast

from nitless.graders.contracts.scopes import Module, Site
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function

# From this minor version on, annotations are evaluated only on demand.
LAZY_ANNOTATIONS = 14


def is_type_checking(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and last_name(node.test) in ("TYPE_CHECKING", "MYPY")


def is_annotation(child: ast.AST, node: ast.AST) -> bool:
    return child is getattr(node, "annotation", None) or child is getattr(node, "returns", None)


def is_run(site: Site, defers_annotations: bool) -> bool:
    for child, node in site.steps_up():
        if is_type_checking(node) and child in getattr(node, "body", ()):
            return False
        if is_annotation(child, node):
            is_local = isinstance(node, ast.AnnAssign) and site.scope in site.module.tree.functions
            if defers_annotations or is_local or has_future_annotations(site.module):
                return False
        if isinstance(node, ast.BoolOp) and last_name(node.values[0]) == "TYPE_CHECKING":
            return False
        # These, of Python 3.12, are lazy too.
        if type(node).__name__ in ("TypeAlias", "TypeVar"):
            return False
    return True


def runs_on_import(site: Site) -> bool:
    return not any(
        (isinstance(node, Function) and isinstance(child, ast.stmt))
        or isinstance(node, ast.Lambda | ast.GeneratorExp)
        or (isinstance(node, ast.If) and _names_main(node.test))
        for child, node in site.steps_up()
    )


def has_future_annotations(module: Module) -> bool:
    return module.tree.imports.get("annotations") == "__future__.annotations"


def _names_main(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and last_name(test.left) == "__name__"
