"""Repair the faulty programs in `bench/programs`, twice each: `python -m bench.debug [NAME...]`.

A repair is right if the program then prints its `expected.txt`, which the model is never shown.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from nitless import debug_file
from nitless.debug.invocation import Invocation
from nitless.debug.program import Program
from nitless.debug.project import find_project
from nitless.debug.running import Runs
from nitless.sandbox.bubblewrap import Sandbox
from nitless.sandbox.trees import write_tree

_PROGRAMS = Path(__file__).with_name("programs")
_EXPECTED = "expected.txt"


def measure(case: Path, desk: Path) -> Counter[str]:
    (source,) = (path for path in case.iterdir() if path.is_file() and path.name != _EXPECTED)
    path = Path(shutil.copy(source, desk))
    started = time.monotonic()
    first = debug_file(path)
    seconds = time.monotonic() - started
    is_right = first["status"] == "fixed" and _output(path) == (case / _EXPECTED).read_bytes()
    is_free = False
    if first["status"] == "fixed":
        shutil.copy(source, path)
        second = debug_file(path)
        asked = second["usage"]["calls"] or second["usage"]["cached_calls"]
        is_free = second["cache_hit"] and not asked and second["fixed_code"] == first["fixed_code"]
    print(
        f"{case.name}: {first['status']} in {first['iteration']} rounds, {seconds:.0f} s and"
        f" {first['usage']['calls']} calls; scores {first['confidence_scores']};"
        f" right: {is_right}; no call the second time: {is_free}",
        flush=True,
    )
    return Counter(
        programs=1,
        incomplete=int(not first["complete"]),
        fixed=int(first["status"] == "fixed"),
        right=int(is_right),
        second_run_without_the_model=int(is_free),
    )


def _output(path: Path) -> bytes:
    program = Program.read(path)
    project = find_project(path, program.language.markers, None, "", ())
    with tempfile.TemporaryDirectory() as scratch:
        tree, toolchain = (
            write_tree(Path(scratch, "t"), project.read()),
            program.language.toolchain(),
        )
        runs = Runs(program, project, toolchain, tree, Sandbox.open([]), Invocation())
        return runs.first_trial().stdout


def main() -> None:
    total: Counter[str] = Counter()
    for case in sorted(_PROGRAMS.iterdir()):
        if case.name in (sys.argv[1:] or [case.name]):
            with tempfile.TemporaryDirectory() as desk:
                total.update(measure(case, Path(desk)))
    print(json.dumps(total, indent=2))


if __name__ == "__main__":
    main()
