"""Answers that tell a caller that they may not, whatever the condition is called."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.exits import rejects

DENIAL = re.compile(
    r"(?<![\d.])40[13](?!\d)|Forbidden|FORBIDDEN|Unauthori[sz]ed|UNAUTHORIZED|PermissionDenied"
    r"|NotAuthenticated|AuthenticationFailed|redirect\w{0,80}+\(.{0,500}login"
)


def denials(body: Body) -> list[ast.If]:
    """The conditions that lead to one."""
    return [
        branch
        for branch in body.all(ast.If)
        for block in (branch.body, branch.orelse)
        if block and (rejects(block) or isinstance(block[-1], ast.Return))
        if DENIAL.search(text(block[-1]))
    ]


def _lost_denials(edited: Edited) -> Iterator[Note]:
    was, now = denials(edited.old), denials(edited.new)
    if len(now) >= len(was) or DENIAL.search(edited.nearby.text) or edited.is_handed_on(set()):
        return
    # A new condition may hold two old ones, and a new `raise` may stand for one.
    if edited.new_tests or len(edited.new.all(ast.Raise)) > len(edited.old.all(ast.Raise)):
        return
    kept = {text(branch.test) for branch in now}
    for branch in was:
        # With a status in its test, it passes on another server's answer.
        if text(branch.test) not in kept and not DENIAL.search(text(branch.test)):
            message = f"`{edited.functions[1].name}` refused a caller if {quote(branch.test)}"
            line = edited.line_of(branch)
            yield Note("lost-permission-check", line, message, lost_test=branch.lineno)


RULES = (_lost_denials,)
