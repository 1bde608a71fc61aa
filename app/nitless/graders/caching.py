"""Reusing what a grader found, for as long as nothing that it could have read has changed."""

import hashlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from functools import cache, cached_property
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from nitless.change.secrets import masked
from nitless.config import Settings
from nitless.errors import ToolError
from nitless.finding import Skipped
from nitless.graders.callers import Callers
from nitless.graders.grader import Grader, Grading
from nitless.sandbox.workspace import Workspace
from nitless.store.results import Results

_OWN_CODE = (".py", ".toml")

Run = Callable[[Sequence[str]], Grading]


class GradingCache:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._results = Results.of(workspace.change.revisions.repository)

    def grade(
        self, grader: Grader, paths: Sequence[str], codes: Collection[str], run: Run
    ) -> Grading:
        """`run` grades those of the paths for which nothing is kept."""
        if not self._results or (version := self._version(grader)) is None:
            return run(paths)
        setup = _digest([_own_digest(), grader.name, version, sorted(codes)])
        if grader.reads_one_file:
            return self._file_by_file(self._results, setup, paths, run)
        inputs = (grader.inputs or self._everything)(self._workspace)
        key = _digest([setup, list(paths), inputs])
        if (grading := _recalled(self._results, [key]).get(key)) is None:
            self._keep(self._results, {key: (grading := run(paths))})
        return grading

    def callers(self, settings: Settings, find: Callable[[], Callers]) -> Callers:
        if not self._results:
            return find()
        key = _digest([_own_digest(), "callers", self._change_digest, repr(settings)])
        if kept := self._results.get([key]).get(key):
            with suppress(ValueError, TypeError):
                paths, left_out = json.loads(kept)
                return Callers(tuple(paths), tuple(Skipped(*each) for each in left_out))
        callers = find()
        self._results.put({key: json.dumps(astuple(callers)).encode()})
        return callers

    def _version(self, grader: Grader) -> str | None:
        try:
            return grader.version(self._workspace)
        # Running it will tell what is wrong.
        except (ToolError, ImportError):
            return None

    def _file_by_file(
        self, results: Results, setup: str, paths: Sequence[str], run: Run
    ) -> Grading:
        source = self._workspace.source
        keys = {path: _digest([setup, path, _sum(source(path).content)]) for path in paths}
        known = _recalled(results, keys.values())
        if missing := [path for path, key in keys.items() if key not in known]:
            by_path = _by_path(run(missing))
            fresh = {keys[path]: by_path[path] for path in missing}
            self._keep(results, fresh)
            known |= fresh
        total = Grading()
        for key in keys.values():
            total += known[key]
        return total

    def _keep(self, results: Results, gradings: Mapping[str, Grading]) -> None:
        fit = {k: each for k, each in gradings.items() if not each.crashed and self._is_safe(each)}
        results.put({key: json.dumps(asdict(each)).encode() for key, each in fit.items()})

    def _is_safe(self, grading: Grading) -> bool:
        """Messages and fixes quote code, and so could hold a secret."""
        for path, part in _by_path(grading).items():
            fixes = [alert.fix.replacement for alert in part.alerts if alert.fix]
            text = "\n".join({*fixes, *(alert.message for alert in part.alerts)})
            if text and self._workspace.source(path).without_its_secrets(masked(text)) != text:
                return False
        return True

    def _everything(self, workspace: Workspace) -> object:
        shown = {
            path: source and _sum(source.content) for path, source in workspace.overlay.items()
        }
        return self._change_digest, workspace.is_showing_base, sorted(shown.items())

    @cached_property
    def _change_digest(self) -> str:
        """Settings decide which files the change is taken to have."""
        change = self._workspace.change
        files = [(f.old_path, f.path, _sum(f.old_content), _sum(f.content)) for f in change.files]
        return _digest([change.revisions.base, dict(change.head_entries), files])


def _recalled(results: Results, keys: Collection[str]) -> dict[str, Grading]:
    gradings = {}
    for key, value in results.get(keys).items():
        with suppress(ValidationError, ValueError):
            gradings[key] = _shape().validate_python(json.loads(value))
    return gradings


def _by_path(grading: Grading) -> defaultdict[str, Grading]:
    parts: defaultdict[str, Grading] = defaultdict(Grading)
    for alert in grading.alerts:
        parts[alert.path].alerts.append(alert)
    for path in grading.unparsed:
        parts[path].unparsed.append(path)
    for path, reason in grading.crashed.items():
        parts[path].crashed[path] = reason
    return parts


@cache
def _shape() -> TypeAdapter[Grading]:
    return TypeAdapter(Grading)


@cache
def _own_digest() -> str:
    """Of our code and rules, as the version number stays the same between releases."""
    folders = os.walk(Path(__file__).parents[1])
    files = [
        f"{at}/{name}" for at, _, names in folders for name in names if name.endswith(_OWN_CODE)
    ]
    return _digest([sys.version, [_sum(Path(file).read_bytes()) for file in sorted(files)]])


def _digest(value: object) -> str:
    return _sum(json.dumps(value).encode())


def _sum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
