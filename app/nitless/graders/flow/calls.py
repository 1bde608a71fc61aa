"""A call, with what is known of its arguments."""

import ast
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from nitless.graders.flow.values import CLEAN, LAST, Value, mixed
from nitless.graders.syntax import last_name


@dataclass(frozen=True, kw_only=True)
class Call:
    node: ast.Call
    # As imported, such as `os.path.join`, or `requests.Session.get` for a known object's method.
    qualified: str
    receiver: Value
    # By position or keyword.
    arguments: Mapping[Hashable, Value]
    # What `*` and `**` pass.
    spread: Value

    @property
    def name(self) -> str:
        return self.qualified.rpartition(".")[2] or last_name(self.node.func)

    @property
    def is_method(self) -> bool:
        return isinstance(self.node.func, ast.Attribute)

    @property
    def everything(self) -> Value:
        """All of its arguments in one."""
        return mixed(*self.arguments.values(), self.spread)

    def argument(self, *keys: Hashable) -> Value:
        return next((self.arguments[key] for key in keys if key in self.arguments), CLEAN)

    def written(self, *keys: int | str) -> ast.expr | None:
        given: dict[object, ast.expr] = dict(enumerate(self.node.args))
        given |= {keyword.arg: keyword.value for keyword in self.node.keywords}
        return next((given[key] for key in keys if key in given), None)


def key_of(node: ast.expr | None) -> Hashable:
    """A literal key or index. None for any other."""
    match node:
        case ast.Constant(value=key):
            return key
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1)):
            return LAST
    return None
