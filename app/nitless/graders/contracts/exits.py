"""The ways that control can take through a block."""

import ast
import re
from collections.abc import Sequence

from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import statements

_NEVER_RETURNS = re.compile(r"exit|fail|abort|raise|throw|fatal|die|panic|never|error|skip|unreach")
_LOGS = re.compile(r"log|print|warn", re.IGNORECASE)


def open_end(block: Sequence[ast.stmt]) -> ast.stmt | None:
    """A statement after which the block may end without returning or raising."""
    waiting = list(block[-1:])
    while waiting:
        match last := waiting.pop():
            case ast.If(orelse=[_, *_]) | ast.With() | ast.AsyncWith():
                waiting += [last.body[-1], *getattr(last, "orelse", [])[-1:]]
            case ast.Try() if not last.finalbody or not _leaves(last.finalbody[-1]):
                waiting += [(last.orelse or last.body)[-1], *(h.body[-1] for h in last.handlers)]
            case ast.Match():
                waiting += [case.body[-1] for case in last.cases]
            case ast.For(orelse=[*_, otherwise]) | ast.While(orelse=[*_, otherwise]):
                waiting.append(otherwise)
            case ast.While(test=ast.Constant()):
                if any(isinstance(each, ast.Break) for each in statements(last)):
                    return last
            case _ if not isinstance(last, ast.Try) and not _leaves(last):
                return last
    return None


def _leaves(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=callee) | ast.Await(value=ast.Call(func=callee))):
            is_fatal = _NEVER_RETURNS.search(last_name(callee).lower())
            return bool(is_fatal) and not _LOGS.search(dotted(callee))
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
    return isinstance(statement, ast.Return | ast.Raise)


def branches_of(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The ways through a compound statement."""
    match statement:
        case ast.If():
            return [statement.body, statement.orelse]
        case ast.Try():
            bodies = [statement.body + statement.orelse, *(h.body for h in statement.handlers)]
            return [body + statement.finalbody for body in bodies]
        case ast.Match():
            return [case.body for case in statement.cases]
        case ast.With():
            return [statement.body]
        case ast.For() | ast.While():
            return [statement.body, statement.orelse]
    return []
