"""The ways that control can take through a block."""

import ast
import re
from collections.abc import Sequence

from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import statements

# Calls that surely do not return, and those that may not. A rule that reports a way out takes the
# first kind; one that reports the lack of a way out must allow for the second.
_ENDS_THE_CALL = re.compile(r"_?(abort|exit|fail|die)")
_MAY_END_IT = re.compile(r"exit|fail|abort|raise|throw|fatal|die|panic|never|error|skip|unreach")
_LOGS = re.compile(r"log|print|warn", re.IGNORECASE)


def rejects(block: list[ast.stmt]) -> bool:
    """Whether it ends by raising an error."""
    match block[-1:]:
        case [ast.Raise()]:
            return True
        case [ast.Expr(value=ast.Call(func=callee))]:
            return bool(_ENDS_THE_CALL.fullmatch(last_name(callee)))
    return False


def leaves(block: list[ast.stmt]) -> bool:
    return rejects(block) or any(
        isinstance(last, ast.Return | ast.Continue | ast.Break) for last in block[-1:]
    )


def open_end(block: Sequence[ast.stmt]) -> ast.stmt | None:
    """A statement after which the block may end without returning or raising."""
    waiting = list(block[-1:])
    while waiting:
        match last := waiting.pop():
            case ast.If(orelse=[_, *_]) | ast.With() | ast.AsyncWith():
                waiting += [last.body[-1], *getattr(last, "orelse", [])[-1:]]
            case ast.Try() if not last.finalbody or not _may_leave(last.finalbody[-1]):
                waiting += [(last.orelse or last.body)[-1], *(h.body[-1] for h in last.handlers)]
            case ast.Match():
                waiting += [case.body[-1] for case in last.cases]
            case ast.For(orelse=[*_, otherwise]) | ast.While(orelse=[*_, otherwise]):
                waiting.append(otherwise)
            case ast.While(test=ast.Constant()):
                if any(isinstance(each, ast.Break) for each in statements(last)):
                    return last
            case _ if not isinstance(last, ast.Try) and not _may_leave(last):
                return last
    return None


def _may_leave(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=callee) | ast.Await(value=ast.Call(func=callee))):
            is_fatal = _MAY_END_IT.search(last_name(callee).lower())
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
