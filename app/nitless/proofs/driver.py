"""Run inside the sandbox as `driver.py ORDERS`: it runs tests, and prints what happened as JSON.

It runs on the prepared environment's Python, so it keeps to 3.8 and the standard library.
"""

from __future__ import annotations

import errno
import json
import os
import re
import runpy
import sys
import threading
import traceback
from pathlib import Path
from types import CoroutineType, FrameType
from typing import Any

_COPY = f"{Path.cwd()}/"
_LONGEST_MESSAGE = 4000
_MOST_FRAMES = 8
# These read a source file for reasons of their own.
_INNOCENT_READERS = ("<frozen importlib", "traceback.py", "warnings.py", "site-packages/", _COPY)


class _Watch:
    """Which lines of the flagged file run, whether the test reads its text, and what is opened."""

    def __init__(self, flagged: str, test: str) -> None:
        self.file, self._test = _COPY + flagged, _COPY + test
        self.lines: set[int] = set()
        self.read_source = False
        self.opened: set[str] = set()

    def start(self) -> None:
        sys.addaudithook(self._audit)
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        return self._on_line if frame.f_code.co_filename == self.file else None

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            self.lines.add(frame.f_lineno)
        return self._on_line

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        if path.startswith(_COPY):
            self.opened.add(path[len(_COPY) :])
        if path == self.file:
            for frame, _ in traceback.walk_stack(sys._getframe(1)):
                name = frame.f_code.co_filename
                self.read_source |= name == self._test
                if any(reader in name for reader in _INNOCENT_READERS):
                    return


def _prove(orders: dict[str, Any]) -> dict[str, object]:
    watch, facts = _Watch(orders["flagged"], orders["test"]), {}
    # A thread's exception would otherwise only be printed, and the test would pass.
    errors: list[BaseException | None] = []
    threading.excepthook = lambda ended: errors.append(ended.exc_value)
    watch.start()
    try:
        result = runpy.run_path(_COPY + orders["test"], run_name="proof")["test"]()
        if isinstance(result, CoroutineType):
            import asyncio

            asyncio.run(result)
    # Whatever it raises is the result, even SystemExit.
    except BaseException as error:
        errors.insert(0, error)
    sys.settrace(None)
    if errors and errors[0] is not None:
        facts = _failure(errors[0], watch.file)
    files = (getattr(sys.modules.get(name), "__file__", None) for name in orders["modules"])
    is_installed = any(file and not file.startswith(_COPY) for file in files)
    return {
        "lines": sorted(watch.lines.copy()),
        "read_source": watch.read_source,
        "opened": sorted(watch.opened.copy()),
        "used_installed": is_installed and not watch.lines,
        **facts,
    }


def _chain(error: BaseException | None) -> list[BaseException]:
    """With those that were caught, and for which it was raised."""
    chain: list[BaseException] = []
    while error is not None and not any(error is each for each in chain):
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _missing(error: ImportError) -> str:
    """The module that is not there. `from package import name` may be asking for one."""
    asked = re.match(r"cannot import name '(\w+)' from '.*__init__\.py\)", str(error))
    is_absent = isinstance(error, ModuleNotFoundError)
    return f"{error.name}.{asked[1]}" if asked else (error.name or "") if is_absent else ""


def _failure(error: BaseException, flagged: str) -> dict[str, object]:
    chain = _chain(error)
    if any(isinstance(e, MemoryError) or getattr(e, "errno", None) == errno.ENOMEM for e in chain):
        return {"out_of_memory": True}
    error = next((each for each in chain if isinstance(each, ImportError)), error)
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 0, "<module>"))
    shown = [
        f"{_short(file)}:{line} in {name}"
        for file, line, name in frames
        if file != __file__ and not file.startswith("<frozen") and not file.endswith("/runpy.py")
    ]
    message = str(error)
    for prefix in {sys.prefix, sys.base_prefix}:
        message = message.replace(f"{prefix}/lib/", "ENV/lib/")
    return {
        "errors": [kind.__name__ for kind in type(error).__mro__],
        "message": message[:_LONGEST_MESSAGE],
        "frames": shown[-_MOST_FRAMES:],
        "failed_at": [line for file, line, _ in frames if file == flagged and line],
        "imported": (error.name or "") if isinstance(error, ImportError) else "",
        "missing": _missing(error) if isinstance(error, ImportError) else "",
    }


def _short(file: str) -> str:
    """The same wherever the environment lies."""
    folders = [each for each in (_COPY, *sys.path) if each and file.startswith(each)]
    folder = _COPY if _COPY in folders else max(folders, key=len, default="")
    return file[len(folder) :].lstrip("/")


def _run_suite(files: list[str]) -> dict[str, object]:
    try:
        pytest = __import__("pytest")
    except ImportError:
        return {"passed_tests": [name for file in files for name in _passed_by_unittest(file)]}
    passed, failed = set(), set()

    class Recorder:
        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.failed:
                failed.add(report.nodeid)
            elif report.passed and report.when == "call":
                passed.add(report.nodeid)

    # The repository's options may ask for plug-ins that are not there, or stop at one failure.
    options = ["-q", "--tb=no", "-o", "addopts=", "--continue-on-collection-errors"]
    pytest.main([*options, "-p", "no:cacheprovider", *files], plugins=[Recorder()])
    return {"passed_tests": sorted(passed - failed)}


def _passed_by_unittest(file: str) -> list[str]:
    import unittest

    passed = []

    class Recorder(unittest.TestResult):
        def addSuccess(self, test: unittest.TestCase) -> None:
            passed.append(f"{file}::{test.id()}")

    path = Path(_COPY, file)
    top = path.parent
    while (top / "__init__.py").exists() and top != Path(_COPY):
        top = top.parent
    unittest.TestLoader().discover(str(path.parent), path.name, str(top)).run(Recorder())
    return passed


def _main() -> None:
    orders, pid = json.loads(Path(sys.argv.pop()).read_bytes()), os.getpid()
    # What the code prints must not mix with the report.
    report = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.path[:1] = roots = [os.path.normpath(_COPY + root) for root in orders["roots"]]
    os.environ["PYTHONPATH"] = os.pathsep.join(roots)
    facts = _run_suite(orders["suite"]) if "suite" in orders else _prove(orders)
    if os.getpid() == pid:
        report.write(json.dumps(facts, ensure_ascii=False).encode(errors="replace"))
        report.flush()
    # A thread that the code left running must not hold up the end.
    os._exit(0)


if __name__ == "__main__":
    _main()
