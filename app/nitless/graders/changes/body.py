"""One function's or module's own code, and what is known at each point of it."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from nitless.change.secrets import masked
from nitless.graders.exits import leaves
from nitless.graders.syntax import dotted, is_prose, last_name
from nitless.graders.trees import Function, Tree, statements

_Node = TypeVar("_Node", bound=ast.AST)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BLOCKS = ("body", "orelse", "finalbody")
_TESTING = (ast.If, ast.While, ast.IfExp, ast.Assert)
_LOGS = re.compile(
    r"(?i)(.*log\w{0,80}+|(?>.*?log\w{0,80}+\().*\))"
    r"\.(debug|info|warn|warning|error|exception|critical)"
)
# So that a long run of guards costs no more than its length.
_MOST_FACTS = 40
_LONGEST_QUOTE = 90


class Fact(NamedTuple):
    test: ast.expr
    holds: bool


def text(node: ast.AST) -> str:
    """The same however it was formatted."""
    try:
        return dotted(node) or ast.unparse(node)
    except (RecursionError, ValueError):
        # It is too deep, or has a number too long to print. The rest of the file can be judged.
        return f"… on line {getattr(node, 'lineno', 0)}"


def quote(node: ast.AST) -> str:
    line = masked(text(node)).partition("\n")[0].replace("`", "'")
    return f"`{line[:_LONGEST_QUOTE]}…`" if len(line) > _LONGEST_QUOTE else f"`{line}`"


def mentioned(node: ast.AST) -> set[str]:
    """Its variables, and each dotted name that starts from one."""
    return {dotted(each) for each in ast.walk(node)} - {""}


def messages_in(block: ast.AST) -> Iterator[ast.AST]:
    """Strings of three words or more."""
    for node in ast.walk(block):
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and node.value.count(" ") > 1
        ):
            yield node


def parts(fact: Fact) -> Iterator[Fact]:
    """What follows from it: both sides of a true `and`, and so on."""
    waiting = [fact]
    while waiting:
        test, holds = waiting.pop()
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            waiting.append(Fact(test.operand, not holds))
        elif isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == holds:
            waiting += [Fact(value, holds) for value in test.values]
        else:
            yield Fact(test, holds)


class Body:
    """Lambdas and comprehensions are part of it; the bodies of inner definitions are not."""

    def __init__(self, tree: Tree, scope: Function | ast.Module) -> None:
        self.tree, self.scope = tree, scope
        self.parents: dict[ast.AST, ast.AST] = dict.fromkeys(scope.body, scope)
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        self.nodes: list[ast.AST] = list(scope.body)
        for node in self.nodes:
            self._by_type[type(node)].append(node)
            if not isinstance(node, Function | ast.ClassDef):
                for child in ast.iter_child_nodes(node):
                    if child._fields:
                        self.parents[child] = node
                        self.nodes.append(child)

    def all(self, *kinds: type[_Node]) -> list[_Node]:
        return [n for kind in kinds for n in self._by_type.get(kind, ()) if isinstance(n, kind)]

    def around(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each enclosing node, innermost first, with its child on the way."""
        while node in self.parents:
            yield self.parents[node], node
            node = self.parents[node]

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(child for _, child in self.around(node) if isinstance(child, ast.stmt))

    def block_of(self, node: ast.AST) -> list[ast.stmt]:
        """The run of statements that it is one of."""
        blocks = (getattr(self.parents[node], field, None) for field in _BLOCKS)
        return next((block for block in blocks if isinstance(block, list) and node in block), [])

    @cached_property
    def uses(self) -> dict[str, list[ast.Name]]:
        """Where each variable is read, in order."""
        uses = defaultdict(list)
        for name in sorted(self.all(ast.Name), key=lambda each: (each.lineno, each.col_offset)):
            if isinstance(name.ctx, ast.Load):
                uses[name.id].append(name)
        return dict(uses)

    @cached_property
    def calls(self) -> dict[str, list[ast.Call]]:
        """By the callee as it is written."""
        calls = defaultdict(list)
        for call in sorted(self.all(ast.Call), key=lambda each: (each.lineno, each.col_offset)):
            calls[text(call.func)].append(call)
        return dict(calls)

    @cached_property
    def simple(self) -> dict[str, list[ast.stmt]]:
        """The statements that have no block, by their text."""
        found = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.stmt) and not hasattr(node, "body") and not is_prose(node):
                found[text(node).partition("\n")[0]].append(node)
        return dict(found)

    def survivors(self, earlier: list[ast.stmt]) -> list[ast.stmt]:
        """An earlier block's simple statements as they are now, if every one is still there."""
        inner = statements(ast.Module(earlier, []))
        found = [self.simple.get(text(each)) for each in inner if not hasattr(each, "body")]
        return [each[0] for each in found if each] if all(found) else []

    @cached_property
    def reads(self) -> Counter[str]:
        """How often each variable or dotted name is read, by inner definitions too."""
        nodes = (node for statement in self.scope.body for node in ast.walk(statement))
        return Counter(
            dotted(node)
            for node in nodes
            if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Store)
        )

    @cached_property
    def withs(self) -> list[ast.With | ast.AsyncWith]:
        return [*self.all(ast.With), *self.all(ast.AsyncWith)]

    @cached_property
    def parameters(self) -> dict[str, tuple[ast.arg, ast.expr | None]]:
        """Each with its default."""
        if isinstance(self.scope, ast.Module):
            return {}
        given = self.scope.args
        positional = [*given.posonlyargs, *given.args]
        defaults = [None] * (len(positional) - len(given.defaults)) + [*given.defaults]
        pairs = zip([*positional, *given.kwonlyargs], [*defaults, *given.kw_defaults], strict=True)
        starred = [(each, None) for each in (given.vararg, given.kwarg) if each]
        return {each.arg: (each, default) for each, default in (*pairs, *starred)}

    def is_starred(self, parameter: str) -> bool:
        return not isinstance(self.scope, ast.Module) and self.parameters[parameter][0] in (
            self.scope.args.vararg,
            self.scope.args.kwarg,
        )

    @cached_property
    def values(self) -> dict[str, list[ast.expr]]:
        """For each variable or attribute that is set here, what it is set from."""
        found = defaultdict(list)
        for node in self.nodes:
            for target, value in _bindings(node):
                for each in ast.walk(target):
                    if isinstance(getattr(each, "ctx", None), ast.Store):
                        found[dotted(each)].append(value)
        return dict(found)

    def only_value(self, node: ast.expr) -> ast.expr:
        """What a variable that is assigned once stands for. Anything else stands for itself."""
        values = self.values.get(dotted(node), []) if isinstance(node, ast.Name) else []
        if len(values) == 1 and dotted(node) not in self.parameters:
            match self.parents.get(values[0]):
                case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign() | ast.NamedExpr():
                    return values[0]
        return node

    @cached_property
    def tests(self) -> list[ast.expr]:
        """Every condition."""
        found = [node.test for node in self.nodes if isinstance(node, _TESTING)]
        found += [test for node in self.all(ast.comprehension) for test in node.ifs]
        return found + [node.subject for node in self.all(ast.Match)]

    def facts_at(self, node: ast.AST) -> list[Fact]:
        """The conditions that were met on the way to it."""
        return [part for fact in self._facts[node] for part in parts(fact)]

    def caught_at(self, node: ast.AST) -> set[str]:
        """The names of the exceptions that are handled around it."""
        caught: set[str] = set()
        for outer, child in self.around(node):
            if isinstance(outer, ast.Try | ast.TryStar) and child in outer.body:
                caught.update(name for handler in outer.handlers for name in caught_by(handler))
            for item in outer.items if isinstance(outer, ast.With | ast.AsyncWith) else ():
                match item.context_expr:
                    case ast.Call(func=callee, args=kinds) if "suppress" in last_name(callee):
                        caught.update(map(last_name, kinds))
        return caught

    @cached_property
    def _facts(self) -> dict[ast.AST, tuple[Fact, ...]]:
        facts: dict[ast.AST, tuple[Fact, ...]] = {self.scope: ()}
        for node in (self.scope, *self.nodes):
            known = facts.setdefault(node, facts[self.parents.get(node, node)])
            for children, more in _branches(node):
                running = (*known, *more)
                for child in children:
                    facts[child] = running[-_MOST_FACTS:]
                    running = (*facts[child], *_left_behind(child, node))
        return facts


def caught_by(handler: ast.ExceptHandler) -> list[str]:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return [last_name(kind) if kind else "BaseException" for kind in kinds]


def logs(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and bool(_LOGS.fullmatch(text(node.func)))


def _bindings(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign(targets=targets, value=value):
            return [(target, value) for target in targets]
        case ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr() if node.value:
            return [(node.target, node.value)]
        case ast.For() | ast.AsyncFor() | ast.comprehension():
            return [(node.target, node.iter)]
        case ast.withitem(optional_vars=ast.expr() as target):
            return [(target, node.context_expr)]
    return []


def _branches(node: ast.AST) -> list[tuple[list[ast.expr] | list[ast.stmt], list[Fact]]]:
    """Runs of its children, each with what holds as that run begins."""
    if isinstance(node, ast.If | ast.While):
        return [(node.body, [Fact(node.test, True)]), (node.orelse, [Fact(node.test, False)])]
    if isinstance(node, ast.IfExp):
        return [([node.body], [Fact(node.test, True)]), ([node.orelse], [Fact(node.test, False)])]
    if isinstance(node, ast.BoolOp):
        return [(node.values, [])]
    if isinstance(node, _COMPREHENSIONS):
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return [(results, [Fact(test, True) for each in node.generators for test in each.ifs])]
    blocks = (getattr(node, field, None) for field in _BLOCKS)
    return [(block, []) for block in blocks if isinstance(block, list)]


def _left_behind(node: ast.expr | ast.stmt, parent: ast.AST) -> list[Fact]:
    """What holds for whatever comes after it."""
    if isinstance(node, ast.expr):
        is_chained = isinstance(parent, ast.BoolOp)
        return [Fact(node, isinstance(getattr(parent, "op", None), ast.And))] * is_chained
    facts = [Fact(node.test, True)] if isinstance(node, ast.Assert) else []
    branch: ast.stmt | None = node
    while isinstance(branch, ast.If):
        if leaves(branch.orelse):
            facts.append(Fact(branch.test, True))
        if not leaves(branch.body):
            break
        facts.append(Fact(branch.test, False))
        branch = branch.orelse[0] if len(branch.orelse) == 1 else None
    return facts
