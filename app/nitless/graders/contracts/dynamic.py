"""Objects that get attributes which no code spells."""

import ast
import re

from nitless.graders.contracts.program import Kind, Program, Symbol
from nitless.graders.contracts.scopes import outer
from nitless.graders.syntax import dotted, last_name

_ANSWERS_ANYTHING = re.compile(r"def __getattr")
_PLAIN_METACLASSES = ("ABCMeta", "type")


def fills(variable: str) -> str:
    """A pattern for code that sets computed attributes. Restoring a pickle's makes no new ones."""
    return (
        rf"""setattr(?:__)?\(\s*+(?:{variable}),\s*+(?!["']\w+["'],)"""
        rf"|(?:\b(?:{variable})\.__dict__|\bvars\((?:{variable})\))"
        r"(?:\.update\((?!state\b)|\[\w+\] *=(?!=)| *\|?=(?!=| state\b))"
    )


def sets_from_outside(name: str) -> str:
    """A pattern for code that gives the attribute to anything but `self`."""
    return rf"""\.{name}(?<!self\.{name}) *=(?!=)|setattr\(.{{0,80}}["']{name}["']"""


def is_open_ended(program: Program, owner: Symbol) -> bool:
    """Whether the class or a base fills itself, or has a metaclass or decorator that may."""
    for each in program.ancestry(owner.definition):
        node, text = program.node(each), _text(program, each)
        if not isinstance(node, ast.ClassDef) or not (module := program.module(each.path)):
            continue
        metaclasses = (last_name(k.value) for k in node.keywords if k.arg == "metaclass")
        if any(name not in _PLAIN_METACLASSES for name in metaclasses):
            return True
        if _ANSWERS_ANYTHING.search(text) or re.search(fills("self|cls"), text):
            return True
        for decorator in node.decorator_list:
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            found = program.value(module, outer(each.name), callee)
            if found and re.search(fills(r"\w+"), _text(program, found)):
                return True
    return False


def may_gain(program: Program, path: str, lines: range, name: str) -> bool:
    """Whether the object from which an attribute is read there may get it at run time."""
    module = program.module(path)
    for site in module.sites(name) if module else ():
        is_there = site.module.tree.source.git_line(site.line) in lines
        if not is_there or not isinstance(site.node, ast.Attribute):
            continue
        receiver, variable = program.meaning(site, site.node.value), dotted(site.node.value)
        if receiver and receiver.kind != Kind.MODULE and is_open_ended(program, receiver):
            return True
        is_filled_here = variable not in ("", "self", "cls") and re.search(
            fills(re.escape(variable)), site.module.tree.source.python_text
        )
        if is_filled_here:
            return True
    return False


def _text(program: Program, symbol: Symbol) -> str:
    node = program.node(symbol)
    module = program.module(symbol.path) if node else None
    return "\n".join(module.lines_of(node)) if node and module else ""
