"""A new import that makes a module ask for a name of one that is still loading.

Loading is followed on the text of imports, and a file is parsed only to confirm a fault.
"""

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nitless.finding import Place
from nitless.graders.contracts.program import Kind, Program, Symbol
from nitless.graders.contracts.revision import Revision
from nitless.graders.contracts.timing import is_run, runs_on_import
from nitless.graders.grader import Alert
from nitless.graders.trees import alert_at
from nitless.sandbox.workspace import Workspace

# Long strings are matched only to be passed over.
_IMPORT = re.compile(
    r'""".*?"""|\'\'\'.*?\'\'\''
    r"|^(?:from ++(\.*+)([\w.]*+) +)?import\b *+(\((?:[^()#]|#[^\n]*+)*+|[^\n#;]*+)",
    re.MULTILINE | re.DOTALL,
)
_TRIED = re.compile(r"^try:.*+(?:\n(?:[ #].*+)?)*+", re.MULTILINE)
_NOT_A_NAME = re.compile(r"#.*|\bas\s+\w+")
_NAME = re.compile(r"\w[\w.]*")
# Modules that one run follows, however many imports the change adds.
_MOST_LOADS = 20_000


class _Step(NamedTuple):
    """A module that an import loads, and the names that it then takes from it."""

    line: int
    target: str
    names: tuple[str, ...] = ()


class _Failure(NamedTuple):
    # The line at which each unfinished module stands, outermost first.
    loading: dict[str, int]
    module: str
    name: str
    place: tuple[str, int]


class Loader:
    def __init__(self, workspace: Workspace, program: Program) -> None:
        self._workspace, self._program = workspace, program
        self._locate = program.locate
        self._steps = cache(self._steps_at_head)
        self._loads_left = _MOST_LOADS
        self._reported: set[frozenset[str]] = set()

    def steps_in(self, path: str, text: str) -> Iterator[_Step]:
        line, position = 1, 0
        text = _TRIED.sub(lambda block: block[0].replace("\n    ", "\n"), text)
        for match in (each for each in _IMPORT.finditer(text) if each[3]):
            line, position = line + text.count("\n", position, match.start()), match.start()
            names = tuple(_NAME.findall(_NOT_A_NAME.sub("", match[3])))
            if match[1] is None:
                yield from (_Step(line, t) for name in names if (t := self._locate(path, name)))
                continue
            level = len(match[1])
            if target := self._locate(path, match[2], level):
                yield _Step(line, target, names)
            for name in names if not target or target.endswith("__init__.py") else ():
                if submodule := self._locate(path, f"{match[2]}.{name}", level):
                    yield _Step(line, submodule)

    def first_failure(self, entry: str, suspect: tuple[str, int]) -> _Failure | None:
        """Of importing a module, while the suspect import is under way."""
        loading: dict[str, int] = {}
        started: set[str] = set()
        stack = [("", iter(self._with_packages(_Step(0, entry))))]
        while stack and self._loads_left:
            path, steps = stack[-1]
            if not (step := next(steps, None)):
                loading.pop(stack.pop()[0], None)
                if path == suspect[0]:
                    break
                continue
            loading[path] = step.line
            if step.target not in started:
                started.add(step.target)
                self._loads_left -= 1
                stack.append((step.target, iter(self._steps(step.target))))
            elif step.target in loading and step.target != path and suspect in loading.items():
                # A circle that it only leads to is not its doing.
                is_own = list(loading).index(step.target) <= list(loading).index(suspect[0])
                if is_own and (failure := self._failure(path, step, loading)):
                    return None if self._is_tried(failure) else failure
        return None

    def is_news(self, failure: _Failure) -> bool:
        """Several new imports can close one circle."""
        modules = list(failure.loading)
        circle = frozenset(modules[modules.index(failure.module) :])
        is_new = circle not in self._reported
        self._reported.add(circle)
        return is_new

    def _failure(self, path: str, step: _Step, loading: dict[str, int]) -> _Failure | None:
        for name in step.names:
            if self._comes_later(step.target, name, loading[step.target]):
                return _Failure(loading, step.target, name, (path, step.line))
        is_bare = not step.names and not step.target.endswith("__init__.py")
        if not is_bare or not (importer := self._program.module(path)):
            return None
        unfinished, module = (
            Symbol(step.target, kind=Kind.MODULE),
            self._program.module(step.target),
        )
        for name in module.bindings("") if module else ():
            for site in importer.sites(name):
                if (
                    isinstance(site.node, ast.Attribute)
                    and site.is_read
                    and runs_on_import(site)
                    and is_run(site, defers_annotations=False)
                    and self._program.meaning(site, site.node.value) == unfinished
                    and self._comes_later(step.target, name, loading[step.target])
                ):
                    return _Failure(loading, step.target, name, (path, site.line))
        return None

    def _is_tried(self, failure: _Failure) -> bool:
        """Whether one of the imports that are under way may handle it."""
        places = (each for each in failure.loading.items() if each[0])
        sources = ((self._workspace.source(path), line) for path, line in places)
        return any(source.lines[source.git_line(line) - 1][0] == " " for source, line in sources)

    def _comes_later(self, path: str, name: str, line: int) -> bool:
        if self._program.submodule(path, name) or not (module := self._program.module(path)):
            return False
        bindings = module.bindings("")
        earlier = (each for key in ("*", "__getattr__") for each in bindings.get(key, ()))
        lines = [each.statement.lineno for each in (*bindings.get(name, ()), *earlier)]
        return name in bindings and min(lines) >= line

    def _steps_at_head(self, path: str) -> list[_Step]:
        text = self._workspace.read(path).decode(errors="replace")
        return [each for step in self.steps_in(path, text) for each in self._with_packages(step)]

    def _with_packages(self, step: _Step) -> list[_Step]:
        """Python first loads the packages that a module is in."""
        steps, folder = [step], posixpath.dirname(step.target)
        while folder:
            package = f"{folder}/__init__.py"
            if package != step.target and package in self._program.paths:
                steps.append(step._replace(target=package, names=()))
            folder = posixpath.dirname(folder)
        return steps[::-1]


def failing_cycles(revision: Revision, loader: Loader) -> Iterator[Alert]:
    new, path = revision.new, revision.new.path
    imports = (s for s in new.tree.module.body if isinstance(s, ast.Import | ast.ImportFrom))
    if not (added := {each.lineno: each for each in imports if revision.is_edited(each)}):
        return
    old_steps = loader.steps_in(path, revision.file.old.python_text)
    known = {(step.target, name) for step in old_steps for name in ("", *step.names)}
    definitions = new.tree.definitions.values()
    first_definition = min((each.lineno for each in definitions), default=None)
    for line, target, names in loader.steps_in(path, new.tree.source.python_text):
        if line not in added or known.issuperset((target, name) for name in ("", *names)):
            continue
        # An import below the definitions was put there to make one order of loading work.
        is_late = first_definition is not None and line > first_definition
        entries = [path] if is_late else [path, target]
        failures = (loader.first_failure(entry, (path, line)) for entry in entries)
        if failure := next(filter(None, failures), None):
            places = {*(each for each in failure.loading.items() if each[0]), failure.place}
            related = [
                Place(p, revision.workspace.source(p).git_line(n)) for p, n in sorted(places)
            ]
            message = (
                f"`{failure.name}` is taken from `{failure.module}` while that is still loading"
            )
            if loader.is_news(failure):
                yield alert_at(added[line], "contract/import-cycle", path, message, related)
            return
