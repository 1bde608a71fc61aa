"""Each way in which a clean program can be spoilt without changing what it does."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nitless.change.parsing import parse_python
from nitless.env.lint.programs import LONGEST_LINE, import_order, spare_imports
from nitless.env.probing.dice import Dice

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Slip:
    """`text` takes the place of the clean program's `lines`. The fault is on its first line."""

    lines: range
    text: str
    # The suggestion that puts it right.
    fix: str
    # A name, and how it is misspelt wherever it is used.
    renaming: tuple[str, str] | None = None
    # No two slips share a line, so that each fix can be written without regard to the others.
    also_claims: frozenset[int] = frozenset()

    @property
    def claims(self) -> set[int]:
        return {self.lines.start, *self.lines, *self.also_claims}


class Program:
    def __init__(self, code: str) -> None:
        self.code, self.lines = code, code.split("\n")
        self.tree = parse_python(code)
        # In the order of the text, as `walk` promises none.
        self.statements = sorted(
            (node for node in ast.walk(self.tree) if isinstance(node, ast.stmt)),
            key=lambda node: node.lineno,
        )

    def text(self, lines: range) -> str:
        return "\n".join(self.lines[lines.start - 1 : lines.stop - 1])

    def slip(self, lines: range, text: str) -> Slip:
        return Slip(lines, text, self.text(lines))


Spoiler = Callable[[Program, Dice], Iterator[Slip]]


def unused_imports(program: Program, _dice: Dice) -> Iterator[Slip]:
    imports = [n.lineno for n in program.statements if isinstance(n, ast.Import | ast.ImportFrom)]
    for spare in spare_imports():
        start, _, name = spare.rpartition(" ")
        if re.search(rf"\b{name}\b", program.code):
            continue
        texts = {line: program.lines[line - 1] for line in imports}
        kin = [n for n in imports if start != "import" and texts[n].startswith(start)]
        if kin:
            yield program.slip(range(kin[0], kin[0] + 1), f"{texts[kin[0]]}, {name}")
        else:
            line = imports[0] + sum(import_order(t) < import_order(spare) for t in texts.values())
            yield Slip(range(line, line), spare, "")


def bad_names(program: Program, dice: Dice) -> Iterator[Slip]:
    bindings = sorted(binding for node in ast.walk(program.tree) for binding in _bindings(node))
    # pylint would report each of several.
    times = Counter(name for _, name in bindings)
    for line, name in bindings:
        if times[name] == 1 and (spellings := _misspellings(name)):
            lines = range(line, line + 1)
            uses = (n for n, text in enumerate(program.lines, 1) if name in text)
            text = program.text(lines)
            yield Slip(lines, text, text, (name, dice.pick(spellings)), frozenset(uses))


def _bindings(node: ast.AST) -> list[tuple[int, str]]:
    match node:
        case ast.Name(ctx=ast.Store()):
            return [(node.lineno, node.id)]
        case ast.arg():
            return [(node.lineno, node.arg)]
        case ast.FunctionDef() | ast.ClassDef():
            return [(node.lineno, node.name)]
    return []


def _misspellings(name: str) -> list[str]:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    # pylint takes only a constant of a simple type for one.
    if len(words) < 2 or name.startswith("SAMPLE_"):
        return []
    camel = words[0] + "".join(map(str.title, words[1:]))
    return [camel, "".join(map(str.title, words)) if name.islower() else "_".join(words)]


def missing_docstrings(program: Program, _: Dice) -> Iterator[Slip]:
    for node in program.statements:
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node):
            yield program.slip(
                range(node.lineno, node.body[1].lineno), program.lines[node.lineno - 1]
            )
    lines = _lines_of(program.tree.body[0])
    prose = program.text(lines).strip('"\n').split("\n")
    yield Slip(lines, "\n".join(f"# {line}".rstrip() for line in prose), f'"""{prose[0]}"""')


def trailing_spaces(program: Program, dice: Dice) -> Iterator[Slip]:
    for node in program.statements[1:]:
        lines = range(node.lineno, node.lineno + 1)
        # pylint overlooks them after a docstring, and a solver who did not would be fined.
        if '"""' not in program.text(lines):
            yield program.slip(lines, program.text(lines) + " " * dice.number(1, 4))


def bad_indents(program: Program, dice: Dice) -> Iterator[Slip]:
    for _, body in _short_blocks(program):
        lines = _lines_of(body)
        indentation = " " * (body.col_offset + dice.pick((-2, -1, 1, 2, 4)))
        yield program.slip(lines, indentation + program.text(lines).lstrip())


def shared_lines(program: Program, _: Dice) -> Iterator[Slip]:
    for node, _body in _short_blocks(program):
        text = _joined(program.text(_lines_of(node)))
        if isinstance(node, ast.If) and len(text) <= LONGEST_LINE:
            yield program.slip(_lines_of(node), text)


def long_lines(program: Program, _: Dice) -> Iterator[Slip]:
    for node in program.statements[1:]:
        is_simple = isinstance(node, ast.Assign | ast.Return | ast.Raise | ast.Expr)
        if is_simple and len(text := _joined(program.text(_lines_of(node)))) > LONGEST_LINE:
            yield program.slip(_lines_of(node), text)


def _short_blocks(program: Program) -> Sequence[tuple[ast.stmt, ast.stmt]]:
    """Those with one line in them. Not the last of the program, which is always the same."""
    blocks = (n for n in program.statements if isinstance(n, ast.If | ast.For) and n.col_offset)
    return [(node, node.body[0]) for node in blocks if len(_lines_of(node)) == 2]


def _lines_of(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _joined(text: str) -> str:
    return re.sub(r"\n *", " ", re.sub(r"(?<=[(\[])\n *|,?\n *(?=[)\]])", "", text))
