"""A grader that fails costs its own findings and no more."""

import json
import sys
from functools import partial

import pytest

from nitless.finding import Skipped
from nitless.sandbox import process
from tests.cli.support import nitless

# Programs that take pylint's place, and what is said of each.
FAILURES = {
    "crash": ("raise SystemExit('out of luck')", "exited with 1: out of luck"),
    "signal": ("import os; os.kill(os.getpid(), 9)", "ended by a signal"),
    "garbage": ("print('not JSON')", "JSONDecodeError"),
    "hang": ("import signal; signal.pause()", "stopped at its time limit"),
    "memory": ("bytes(3 * 2**30)", "exited with 1: MemoryError"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_the_others_findings_are_reported_with_exit_code_3(project, monkeypatch, failure):
    if failure == "memory" and sys.platform != "linux":
        pytest.skip("Only Linux enforces the memory limit.")
    program, reason = FAILURES[failure]
    real_run = process.run
    limited = partial(real_run, limits=process.Limits(seconds=0.2))

    def run(command, *arguments, **options):
        if "pylint" not in command:
            return real_run(command, *arguments, **options)
        start = limited if failure == "hang" else real_run
        return start([sys.executable, "-c", program], *arguments, **options)

    monkeypatch.setattr(process, "run", run)
    project.change({}, {"a.py": "print(total)\n"})

    done = nitless(project.directory, "review", "--format=json")

    report = json.loads(done.stdout)
    assert (done.returncode, report["complete"]) == (3, False)
    assert [finding["family"] for finding in report["findings"]] == ["undefined-name"]
    assert [each["what"] for each in report["skipped"]] == ["pylint"]
    assert f"nitless: the review is incomplete: pylint failed on `a.py`: {reason}" in done.stderr


def test_a_file_too_deep_for_pylint_does_not_cost_another_file_its_review(project):
    deep = "total = " + " + ".join(["1"] * 600) + "\n"
    report = project.change({}, {"deep.py": deep, "a.py": "print(total)\n"}).review()
    assert [(each.path, each.family) for each in report.findings] == [("a.py", "undefined-name")]
    assert Skipped("pylint", "failed on `deep.py`: internal error") in report.failures
