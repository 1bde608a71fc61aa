"""SQL that is built a piece at a time, which bandit and ruff see only within one expression."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from nitless.graders.grader import Alert
from nitless.graders.injection import sql
from nitless.graders.syntax import dotted
from nitless.graders.trees import Tree, alert_at, statements

APPENDED_SQL = "flow/appended-sql"
_OPENING = re.compile(
    rb"""["']\s{0,80}+(?:select\s.{0,2000}?\bfrom\b|insert\s+(?:or\s+\w+\s+)?into\b"""
    rb"""|delete\s+from\b|update\s+\S{1,80}\s+set\b|with\s+(?:recursive|\w+\s+as)\b)""",
    re.IGNORECASE | re.DOTALL,
)
_GROWS = re.compile(rb"\+=|= \w+ \+ ")


def may_append_sql(content: bytes) -> bool:
    return bool(_OPENING.search(content) and _GROWS.search(content))


def appended_sql(path: str, tree: Tree) -> Iterator[Alert]:
    """Each addition that is not literal. What it pastes in is judged as for bandit's alerts."""
    for scope in (tree.module, *tree.functions.values()):
        texts: dict[str, str] = {}
        for node in statements(scope):
            match node:
                case ast.AugAssign(target=target, op=ast.Add(), value=value):
                    grows = True
                case (
                    ast.Assign(targets=[target], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    grows = dotted(_leftmost(value)) == dotted(target)
                case _:
                    continue
            name = dotted(target)
            texts[name] = ((texts.get(name, "") if grows else "") + sql.template(value))[:1000]
            if name and grows and not isinstance(value, ast.Constant) and sql.is_sql(texts[name]):
                yield _alert(value, path, tree)


def _leftmost(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.BinOp):
        node = node.left
    return node


def _alert(value: ast.expr, path: str, tree: Tree) -> Alert:
    def position(line: int, offset: int) -> tuple[int, int]:
        return line, tree.source.column(line, offset)

    end = position(value.end_lineno or value.lineno, value.end_col_offset or 0)
    alert = alert_at(value, APPENDED_SQL, path, "A value is added to SQL.")
    return replace(alert, span=(position(value.lineno, value.col_offset), end))
