"""Whether two programs do the same, judged by their syntax trees."""

import ast
import re
from collections.abc import Iterator

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_WITHOUT_EFFECT = ("annotation", "returns", "kind")


def new_spellings(old: ast.Module, new: ast.Module) -> set[tuple[str, str]] | None:
    """The words that differ, or None if more does.

    Layout, docstrings and annotations do not count. Unused imports may go.
    """
    if not _keeps_imports(old, new):
        return None
    spellings = set()
    for was, now in _differences(old, new):
        if not (isinstance(was, str) and isinstance(now, str)):
            return None
        spellings.add((was, now))
    return spellings


def has_wordless_docstring(tree: ast.Module) -> bool:
    """A full stop would satisfy pylint, and document nothing."""
    texts = (ast.get_docstring(node) for node in ast.walk(tree) if isinstance(node, _DOCUMENTED))
    return any(text is not None and not re.search(r"[^\W\d_]{2}", text) for text in texts)


def is_free(tree: ast.Module, old: str, new: str) -> bool:
    """Whether a name can change without being taken for another."""
    functions = (_variables(node) for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    constants = (_variables(node) for node in tree.body if isinstance(node, ast.Assign))
    return not any(new in names for names in (*constants, *(f for f in functions if old in f)))


def _variables(scope: ast.AST) -> set[str]:
    nodes = (node for node in ast.walk(scope) if isinstance(node, ast.Name | ast.arg))
    return {node.id if isinstance(node, ast.Name) else node.arg for node in nodes}


def _keeps_imports(old: ast.Module, new: ast.Module) -> bool:
    was, now = _imported(old), _imported(new)
    lost = {name for name, _ in was - now}
    return now <= was and not (lost and lost & _variables(new))


def _imported(tree: ast.Module) -> set[tuple[str, object]]:
    """Each name, and what it stands for."""
    return {
        (alias.asname or alias.name, (getattr(node, "module", None), alias.name))
        for node in tree.body
        if isinstance(node, _IMPORTS)
        for alias in node.names
    }


def _differences(old: object, new: object) -> Iterator[tuple[object, object]]:
    if type(old) is not type(new):
        yield old, new
    elif isinstance(old, ast.AST) and isinstance(new, ast.AST):
        for field in old._fields:
            if field not in _WITHOUT_EFFECT:
                yield from _differences(_part(old, field), _part(new, field))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from _differences(*pair)
    elif old != new:
        yield old, new


def _part(node: ast.AST, field: str) -> object:
    if field != "body" or not isinstance(node, _DOCUMENTED):
        return getattr(node, field)
    body = node.body[ast.get_docstring(node, clean=False) is not None :]
    is_module = isinstance(node, ast.Module)
    return [each for each in body if not (is_module and isinstance(each, _IMPORTS))]
