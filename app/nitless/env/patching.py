"""A suggestion, however it was laid out, as the program that its author meant."""

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import lru_cache

from nitless.change.parsing import UNPARSABLE, parse_python
from nitless.env.task import Task
from nitless.review.issue import Issue

_FENCED = re.compile(r"\s*+(```++|~~~++)[\w+#-]*+[ \t]*+\n(?P<code>.*?)\1\s*+", re.DOTALL)
_INLINE = re.compile(r"\s*+(`++)(?P<code>[^`\n]++)\1\s*+")
_IMPORT = re.compile(r"\s*(?:import [\w., ]+|from [\w.]+ import [\w, ]+)")
_SILENCER = re.compile(
    r"#[^\n]{0,200}?(?:pylint\s*:|nosec|noqa|type\s*:\s*ignore|nitless\s*:)", re.IGNORECASE
)


def patched(task: Task, issue: Issue) -> str | None:
    """None if there is no suggestion, or it does not parse, silences a tool or changes no code."""
    lines = task.code.removesuffix("\n").split("\n")
    if issue.suggestion is None or issue.last_line > len(lines):
        return None
    before, old = lines[: issue.line - 1], lines[issue.line - 1 : issue.last_line]
    after = lines[issue.last_line :]
    new = _lines_of(issue.suggestion)
    must_parse = task.language == "python" and parsed(task.code) is not None
    imports = _leading_imports(new) if must_parse and not _IMPORT.match(old[0]) else []
    for reading in _readings(new[len(imports) :], _indentation(old[0])):
        code = "".join(f"{line}\n" for line in (*before, *reading, *after))
        if _is_evasive(old, reading):
            return None
        if not must_parse:
            return code
        if tree := parsed(code):
            return _with_imports(code, tree, imports, reading)
    return None


@lru_cache(maxsize=64)
def parsed(code: str) -> ast.Module | None:
    """It may be indented as a whole, like a method. Trees are shared, so nothing may alter one."""
    try:
        return parse_python(textwrap.dedent(code) if _margin(code) else code)
    except UNPARSABLE:
        return None


def _margin(code: str) -> str:
    return _indentation(next((line for line in code.split("\n") if line.strip()), ""))


def _lines_of(suggestion: str) -> list[str]:
    text = suggestion.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    if wrapped := _FENCED.fullmatch(text) or _INLINE.fullmatch(text):
        text = wrapped["code"].rstrip(" \t")
    return text.removesuffix("\n").split("\n") if text else []


def _is_evasive(old: list[str], new: list[str]) -> bool:
    was, now = "\n".join(old), "\n".join(new)
    if len(_SILENCER.findall(now)) > len(_SILENCER.findall(was)):
        return True
    return now == was or (now.count("#") > was.count("#") and _code_in(new) == _code_in(old))


def _code_in(lines: list[str]) -> list[str]:
    return [code for line in lines if (code := line.partition("#")[0].rstrip())]


def _leading_imports(lines: list[str]) -> list[str]:
    """With the blank lines among them. A suggestion that is nothing else has none."""
    for count, line in enumerate(lines):
        if line.strip() and not _IMPORT.fullmatch(line):
            return lines[:count] if any(map(str.strip, lines[:count])) else []
    return []


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())] if line.strip() else ""


def _readings(lines: list[str], indentation: str) -> Iterator[list[str]]:
    """Each way in which it may have been indented, the likeliest first."""
    first = next((line for line in lines if line.strip()), "")
    if not first or _indentation(first):
        yield lines
    if not first:
        return
    moved = textwrap.indent(textwrap.dedent("\n".join(lines)), indentation).split("\n")
    # Text that was stripped has lost the indentation of its first line alone.
    stripped = [indentation + lines[0].lstrip(), *lines[1:]]
    rest = [line for line in lines[1:] if line.strip()]
    depth = len(indentation) + first.rstrip().endswith(":")
    if not _indentation(first) and rest and all(line.startswith(indentation) for line in rest):
        yield from (stripped, moved) if len(_indentation(rest[0])) >= depth else (moved, stripped)
    elif _indentation(first) or indentation:
        yield moved
    yield lines


def _with_imports(code: str, tree: ast.Module, imports: list[str], new: list[str]) -> str:
    lines = code.split("\n")
    modules = sys.stdlib_module_names & set(re.findall(r"\b(\w+)\.", "\n".join(new)))
    modules -= {name for node in tree.body for name in _imported_by(node)}
    nodes = list(ast.walk(tree)) if modules else []
    bound = {name for node in nodes for name in _bound_by(node)}
    bound.update(re.findall(r"\w+", " ".join(imports)))
    used = {
        node.value.id
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    modules &= used - bound
    wanted = [*map(str.strip, imports), *(f"import {name}" for name in sorted(modules))]
    missing = [line for line in dict.fromkeys(wanted) if line and line not in lines]
    if not missing or parsed("\n".join(missing)) is None:
        return code
    top = _end_of_preamble(tree)
    return "\n".join([*lines[:top], *(_margin(code) + line for line in missing), *lines[top:]])


def _imported_by(node: ast.stmt) -> list[str]:
    aliases = node.names if isinstance(node, ast.Import | ast.ImportFrom) else []
    return [name for alias in aliases for name in _bound_by(alias)]


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.Name(ctx=ast.Store()):
            return [node.id]
        case ast.arg():
            return [node.arg]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
    return []


def _end_of_preamble(tree: ast.Module) -> int:
    """No import may stand before the docstring, or before one from `__future__`."""
    preamble = tree.body[: ast.get_docstring(tree) is not None] + [
        node
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and node.module == "__future__"
    ]
    return max((node.end_lineno or 0 for node in preamble), default=0)
