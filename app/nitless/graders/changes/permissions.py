"""Checks of who may do something, and settings that keep a connection or a secret safe."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, Fact, mentioned, parts, quote, text
from nitless.graders.changes.denials import denials
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import last_name

RIGHTS = re.compile(
    r"(?i)is_(admin|staff|superuser|authenticated|authori[sz]ed|owner|safe\w*|trusted|allowed)\b"
    r"|\bhas_(perm|access|role)|\bcan_(edit|view|delete|access|read|write)|permission|\bcsrf"
    r"|\.(owner|owner_id|user_id|role)\b|compare_digest|check_password|verify_\w{1,80}\("
)
_CHANNEL = re.compile(r"(?i)https|secure|\btls|\bssl|origin\b|netloc|\bhost(name)?\b|domain")
_CREDENTIALS = re.compile(r"(?i)authorization|password|credential|cookie|bearer|api_?key|secret")
_REMOVAL = re.compile(r"(?i)(?:^del .*\[|\.pop\()b?'((?:proxy-)?authorization|cookie)'")
# The values that are safe. Where the setting is left out, the usual default is not.
_SAFE_SETTINGS = {
    "check_hostname": "True",
    "verify_mode": r"(ssl\.)?CERT_REQUIRED",
    "cert_reqs": r"(ssl\.)?'?CERT_REQUIRED'?",
    "httponly": "True",
    "secure": "True",
    "samesite": "(?i)'(strict|lax)'",
    "autoescape": r"True|.*select_autoescape\(.*",
    "resolve_entities": "False",
    "no_network": "True",
}


def _weakened_conditions(edited: Edited) -> Iterator[Note]:
    """A statement that ran only for some users, or sent a secret only to some hosts."""
    old, new = edited.old, edited.new
    if not any(RIGHTS.search(text(t)) or _CHANNEL.search(text(t)) for t in old.tests):
        return
    kept = " ".join(map(text, [*new.tests, *new.all(ast.BoolOp, ast.Assign)]))
    reported: set[ast.expr] = set()
    for code, (statement, *others) in old.simple.items():
        if others or len(new.simple.get(code, ())) != 1 or isinstance(statement, ast.Raise):
            continue
        (now,) = new.simple[code]
        for test, _ in _needs(old, statement):
            about = RIGHTS if RIGHTS.search(text(test)) else _CREDENTIALS.search(code) and _CHANNEL
            if not about or not about.search(text(test)) or text(test) in kept or test in reported:
                continue
            denying = (branch.test for branch in denials(new))
            is_replaced = any(about.search(text(each)) for each in edited.new_tests)
            is_replaced |= not {*denying}.isdisjoint(edited.new_tests)
            if is_replaced and not _only_lost_parts(edited):
                continue
            if not edited.has_moved(test) and not edited.is_handed_on(set()):
                reported.add(test)
                message = f"{quote(now)} used to depend on {quote(test)}"
                line = old.statement_of(test).lineno
                yield Note("weakened-condition", edited.line_of(test), message, lost_test=line)


def _needs(body: Body, statement: ast.stmt) -> list[Fact]:
    """Not for a refusal or a removal, which protects more if it has fewer conditions."""
    is_removal = isinstance(statement, ast.Delete) or ".pop(" in text(statement)
    facts = [] if is_removal else body.facts_at(statement)
    return [fact for fact in facts if not RIGHTS.search(text(fact.test)) or _is_granted(fact)]


def _is_granted(fact: Fact) -> bool:
    is_negative = isinstance(fact.test, ast.Compare) and isinstance(
        fact.test.ops[0], ast.NotEq | ast.NotIn | ast.IsNot
    )
    return fact.holds != is_negative


def _only_lost_parts(edited: Edited) -> bool:
    def pieces(tests: list[ast.expr]) -> set[str]:
        facts = (Fact(test, holds) for test in tests for holds in (True, False))
        found = (part.test for fact in facts for part in parts(fact))
        return {text(each) for each in found if not isinstance(each, ast.BoolOp)}

    return pieces(edited.new_tests) <= pieces(edited.old.tests)


def _lost_settings(edited: Edited) -> Iterator[Note]:
    now = {(owner, name) for owner, name, _ in _settings(edited.new)}
    for owner, name, value in _settings(edited.old):
        is_safe = re.fullmatch(_SAFE_SETTINGS[name], text(value))
        is_in_use = edited.new.reads[owner] and not edited.is_redefined(owner)
        if not is_safe or not is_in_use:
            continue
        message = f"`{name}` was set to {quote(value)}"
        if (owner, name) not in now:
            is_spread = any(
                k.arg is None for c in edited.new.calls.get(owner, ()) for k in c.keywords
            )
            if not edited.is_named_nearby(name) and not is_spread:
                yield Note("lost-safe-setting", edited.line_of(value), message)
        for other, setting, unsafe in _settings(edited.new):
            is_off = isinstance(unsafe, ast.Constant) or "CERT_NONE" in text(unsafe)
            is_same = (other, setting) == (owner, name) and is_off
            was_there = any(
                text(v) == text(unsafe) and n == name for _, n, v in _settings(edited.old)
            )
            if is_same and not was_there and not re.fullmatch(_SAFE_SETTINGS[name], text(unsafe)):
                yield Note("lost-safe-setting", unsafe.lineno, message)


def _settings(body: Body) -> Iterator[tuple[str, str, ast.expr]]:
    """The object or function that each is for, its name and its value."""
    for node in body.all(ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Attribute) and last_name(target) in _SAFE_SETTINGS:
                yield text(target.value), target.attr, node.value
    for call in body.all(ast.Call):
        for keyword in call.keywords:
            if keyword.arg in _SAFE_SETTINGS:
                yield text(call.func), str(keyword.arg), keyword.value


def _kept_credentials(edited: Edited) -> Iterator[Note]:
    """Headers that were taken out, as before a redirect to another host."""
    was, now = (
        {m[1].lower(): s for code, (s, *_) in body.simple.items() if (m := _REMOVAL.search(code))}
        for body in (edited.old, edited.new)
    )
    for header in was.keys() - now.keys():
        code = f"{edited.nearby.text} {text(edited.new.scope)}".lower().replace('"', "'")
        if f"'{header}'" not in code and not edited.is_handed_on(mentioned(was[header])):
            message = f"{quote(was[header])} took a credential out"
            yield Note("lost-safe-setting", edited.line_of(was[header]), message)


RULES = (_kept_credentials, _weakened_conditions, _lost_settings)
