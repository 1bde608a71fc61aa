"""Runs a model's tests on a program: `run_tests.py TESTS (FILE | -m MODULE) [ARGUMENT...]`.

It runs in the sandbox, under the user's own Python, which may be as old as 3.8.
"""

import importlib
import runpy
import sys
import types
import unittest
from contextlib import suppress
from pathlib import Path


def _load(tests: str, target: str, *arguments: str) -> unittest.TestSuite:
    if target == "-m":
        sys.argv = list(arguments)
        program = importlib.import_module(arguments[0])
    else:
        sys.argv, sys.path[0] = [target, *arguments], str(Path(target).absolute().parent)
        program = sys.modules["program"] = types.ModuleType("program")
        program.__file__ = str(Path(target).absolute())
        # A script may end so, after it has defined all that there is to test.
        with suppress(SystemExit):
            exec(compile(Path(target).read_bytes(), target, "exec"), vars(program))  # nosec B102
    sys.modules["program"] = program
    module = types.ModuleType("tests")
    vars(module).update(runpy.run_path(tests, {"program": program, "unittest": unittest}, "tests"))
    return unittest.defaultTestLoader.loadTestsFromModule(module)


def _main() -> None:
    groups = [group for group in _load(*sys.argv[1:]) if isinstance(group, unittest.TestSuite)]
    for test in [test for group in groups for test in group]:
        result = unittest.TestResult()
        result.buffer = True
        unittest.TestSuite([test]).run(result)
        name = getattr(test, "_testMethodName", "")
        if not result.skipped:
            print(f"\n{'ok' if result.wasSuccessful() else 'not ok'} - {name}")
        for _, traceback in (*result.errors, *result.failures):
            print(traceback)


if __name__ == "__main__":
    _main()
