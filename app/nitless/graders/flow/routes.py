"""Which parameters of a view come from its URL, and what their converters let through."""

import ast
import posixpath
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from nitless.finding import Place
from nitless.graders.flow.program import Definition, Module, Program
from nitless.graders.flow.strings import harms_excluded_by
from nitless.graders.flow.values import ANY_HARM, Harm
from nitless.graders.syntax import last_name, spine

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_DECORATORS = (*VERBS, "route", "api_route", "websocket")
_REGISTERS = ("path", "re_path", "url", "add_url_rule", "add_resource", "add_api_route")
_MAY_REGISTER = re.compile(rf"(?<!\w)(?:{'|'.join(_REGISTERS)})\(".encode())
_ANGLED = re.compile(r"(?<!\?P)<(?:(?P<kind>\w+)(?:\([^()<]*\))?:)?(?P<name>\w+)>")
_BRACED = re.compile(r"\{(?P<name>[^\W\d]\w*)(?::(?P<kind>\w+))?\}")
_GROUP = re.compile(r"\(\?P<(?P<name>\w+)>(?P<pattern>[^()]*)")
_MOST_URL_FILES = 2
_FREE_TEXT = (None, "str", "string", "path")


class Route(NamedTuple):
    text: str
    place: Place
    # The function that declared it.
    declared_by: str

    @property
    def parameters(self) -> dict[str, frozenset[Harm]]:
        """The harm that each can do."""
        fields = (*_ANGLED.finditer(self.text), *_BRACED.finditer(self.text))
        groups = _GROUP.finditer(self.text)
        return {m["name"]: ANY_HARM if m["kind"] in _FREE_TEXT else frozenset() for m in fields} | {
            m["name"]: ANY_HARM - harms_excluded_by(m["pattern"]) for m in groups
        }


class Routes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._registered = cache(_registered_in)

    def of(self, view: Definition) -> list[Route]:
        """From its decorators, or else from the calls that register it."""
        node = view.node
        if not node:
            return []
        calls = (each for each in node.decorator_list if isinstance(each, ast.Call))
        routes = [_route(c, view.module) for c in calls if last_name(c.func) in _DECORATORS]
        if decorated := [r for r in routes if r and r.text[:1] in ("", "/", "<", "{")]:
            return decorated
        modules: list[Module | None] = [view.module]
        if not view.module.frameworks & {"flask", "fastapi"}:
            name, files = node.name.encode(), self._program.url_files
            naming = [path for path, content in files.items() if name in content]
            naming.sort(key=lambda path: -len(posixpath.commonpath([path, view.module.path])))
            modules += map(self._program.module, naming[:_MOST_URL_FILES])
        found = (self._registered(module).get(node.name) for module in modules if module)
        return next(filter(None, found), [])

    def are_listed_for(self, module: Module) -> bool:
        """Whether a file of URLs is where one would name the module's views."""
        folders = (posixpath.dirname(path) for path in self._program.url_files)
        return any(not folder or module.path.startswith(f"{folder}/") for folder in folders)


def _registered_in(module: Module) -> dict[str, list[Route]]:
    """By the names in each call, one of which is the view's."""
    routes = defaultdict(list)
    if _MAY_REGISTER.search(module.tree.source.content):
        for node in ast.walk(module.tree.module):
            if not isinstance(node, ast.Call) or last_name(node.func) not in _REGISTERS:
                continue
            if route := _route(node, module):
                given = [*node.args, *(keyword.value for keyword in node.keywords)]
                wrapped = [arg for each in given if isinstance(each, ast.Call) for arg in each.args]
                for name in {name for each in given + wrapped for name in spine(each)}:
                    routes[name].append(route)
    return routes


def _route(call: ast.Call, module: Module) -> Route | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg in ("path", "rule", "route"))
    for node in (*call.args[:2], *named):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return Route(node.value, module.place(node), last_name(call.func))
    return None
