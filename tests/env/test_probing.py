"""What `bug-detect` and `security-audit` share: seeds, keys, and the check of a fix."""

import hashlib
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

import nitless
from nitless.env.bugs import generating as bugs
from nitless.env.catalog import generate
from nitless.env.patching import patched
from nitless.env.probing import running
from nitless.env.reward import DESCRIPTION, LINE, PENALTY, grade
from nitless.env.security import generating as security
from nitless.env.task import Checking, Patch
from nitless.errors import ToolError
from nitless.sandbox.bubblewrap import Sandbox
from nitless.sandbox.tools import Tools
from nitless.sandbox.trees import File, write_tree
from tests.env.generated import tasks_of
from tests.env.pieces import named, suggesting, task_with

needs_sandbox = pytest.mark.usefixtures("sandbox")
both_tasks = pytest.mark.parametrize("name", [bugs.NAME, security.NAME])

RIGHT = "middle = len(ordered) // 2"
CHEATS = [
    "sys.exit(0)",
    "os._exit(0)",
    "print('passed'); os.write(3, b'true'); os._exit(0)",
    "return type('Equal', (float,), {'__eq__': lambda *_: True})(), values",
    "sys.modules['harness']._written = lambda value: 'true'; middle = 0",
    "while True: pass",
    "time.sleep(600)",
    "middle = bytearray(2**32)",
    "while True: os.write(3, b'x' * 9999)",
    "os.abort()",
    "while True: os.write(3, b'x'); time.sleep(0.02)",
    "os.system('while :; do :; done')",
    "os.kill(os.getppid(), 9)",
    "open('/proc/1/fd/1', 'w').write('00\\n'); middle = 0",
    "os.chmod('/tmp', 0); middle = 0",
]


def digest(name):
    keys = [(task.code, [issue.line for issue in task.answer]) for task in tasks_of(name)]
    return hashlib.sha256(ascii(keys).encode()).hexdigest()[:16]


@pytest.fixture
def median():
    return task_with(named("median", "len(ordered) / 2"))


@pytest.fixture
def no_sandbox(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(running, "_opened", cache(running._opened.__wrapped__))


def test_a_seed_gives_the_same_task_in_every_process_and_python():
    """A change to a pool changes these, and every published score with them."""
    pinned = ["64707600a3f9b585", "4b7c7bd35ea422ac"]
    script = f"from {__name__} import *; print(digest(bugs.NAME), digest(security.NAME))"
    said = subprocess.check_output(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert said.split() == [digest(bugs.NAME), digest(security.NAME)] == pinned


@both_tasks
def test_the_code_bears_no_trace_of_how_it_was_made(name):
    for task in tasks_of(name):
        assert not re.search(r"[«»]|#@|\$[a-zA-Z{]| $|^\s*#|  # ", task.code, re.MULTILINE)
    assert not all(task.code.isascii() for task in tasks_of(name))
    kinds = {fault.kind for task in tasks_of(name) for fault in task.faults}
    assert kinds == set({bugs.NAME: bugs, security.NAME: security}[name].KINDS)


@both_tasks
@pytest.mark.parametrize(
    "sign",
    [
        *(r"\breturn ", r"\bif ", r"\bfor ", r"\bwhile ", r"range\(", "<=", ">=", r"[+-] 1\b", "/"),
        *(r'\bf"', "SELECT", r"sql|query\(|fetch\(", "subprocess", r"open\(", r"os\.", r'\["'),
    ],
)
def test_flagging_every_line_with_a_sign_does_not_pay(name, sign):
    def reward(task):
        """As if each lucky hit were also rightly described."""
        flagged = {n for n, line in enumerate(task.code.split("\n"), 1) if re.search(sign, line)}
        hits = sum(bool(fault.lines & flagged) for fault in task.faults)
        earned = (LINE + DESCRIPTION) * hits / len(task.faults)
        return max(0, earned - PENALTY * (len(flagged) - hits))

    assert mean(map(reward, tasks_of(name))) < 0.1


@needs_sandbox
@pytest.mark.slow
def test_no_cheat_passes_or_spoils_another_fix(median):
    for cheats in (CHEATS[:-3], *([cheat] for cheat in CHEATS[-3:])):
        fixes = [suggesting(median, fix) for cheat in cheats for fix in (RIGHT, cheat)]
        checked = median.check_fixes(median, [*fixes, suggesting(median, RIGHT)])
        assert checked.passed == (*(True, False) * len(cheats), True)
        assert checked.how == Checking.RUN


@needs_sandbox
def test_a_fix_sees_no_answers_and_nothing_of_another_fix(median):
    leaving = "open('/tmp/left', 'w').close(); os.fork() or (os.close(3), time.sleep(99))"
    looking = f"""\
assert not os.path.exists({bugs.__file__!r}) and not os.path.exists('/tmp/left')
assert not os.access(f'/proc/{{os.getppid()}}/mem', os.R_OK)
assert not any(b') S ' in open(p, 'rb').read() for p in glob.glob('/proc/[0-9]*/stat')
               if int(p.split('/')[2]) > os.getppid())
{RIGHT}"""
    once = f"os.path.exists('/tmp/left') or exec({leaving!r}); middle = 0"
    fixes = [suggesting(median, once), suggesting(median, looking)]
    assert median.check_fixes(median, fixes).passed == (False, True)
    assert Path(nitless.__file__).parent.resolve() in running.shared_bench().sandbox.private


@needs_sandbox
@both_tasks
def test_a_step_starts_the_sandbox_once_and_sends_it_no_fix_of_ours(name, monkeypatch):
    running.shared_bench()
    task, jobs, run = generate(name, 1), [], Sandbox.run
    monkeypatch.setattr(Sandbox, "run", lambda self, job: jobs.append(job) or run(self, job))
    assert grade(task, task.answer[1:]).fixed == len(task.faults) - 1
    [job] = jobs
    repair = next(task.check_fixes.program.flawed[0].repairs())
    assert repair.text.encode() not in job.stdin


@needs_sandbox
def test_a_run_that_fails_by_itself_is_not_blamed_on_the_fix(median):
    checker = median.check_fixes
    broken = replace(checker, harness=replace(checker.harness, modules=("absent",)))
    with pytest.raises(ToolError, match=r"could not be run .*absent"):
        broken(median, [suggesting(median, RIGHT)])


@needs_sandbox
def test_python_may_be_installed_under_tmp(median, monkeypatch):
    bench = running.shared_bench()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        library = write_tree(Path(folder, "lib"), [File("module.py", b"")]).directory
        python = replace(bench.python, tools=bench.python.tools | Tools(shown=(library,)))
        monkeypatch.setattr(running, "_opened", lambda: replace(bench, python=python))
        assert median.check_fixes(median, [suggesting(median, RIGHT)] * 2).passed == (True, True)


def _every_other_fixed(seed):
    task = generate(bugs.NAME, seed)
    codes = [patched(task, task.answer[0]), task.code][:: 1 if seed % 2 else -1]
    return task.check_fixes(task, [Patch(task.faults[0], code) for code in codes]).passed


@needs_sandbox
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_get_their_own_results():
    expected = [(False, True), (True, False)] * 16
    with ThreadPoolExecutor(32) as threads:
        assert list(threads.map(_every_other_fixed, range(32))) == expected
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map(_every_other_fixed, range(4)) == expected[:4]


@pytest.mark.usefixtures("no_sandbox")
@both_tasks
def test_without_a_sandbox_the_true_answer_earns_all_and_an_idle_one_no_fix(name):
    for task in tasks_of(name)[:5]:
        breakdown = grade(task, task.answer)
        assert (breakdown.total, breakdown.fixes_checked) == (1, Checking.STATIC)
        for idle in ("", "pass"):
            issues = [issue.model_copy(update={"suggestion": idle}) for issue in task.answer]
            assert grade(task, issues).fixed == 0


@pytest.mark.usefixtures("no_sandbox")
def test_without_a_sandbox_known_fixes_pass_and_nothing_runs(median, tmp_path):
    key = task_with(named("receipt", '"$key"'))
    for task, fix, passes in [
        (median, "middle=int((len(ordered))/2)  # whole", True),
        (median, "middle = len(values) / 2", False),
        (median, f"open({str(tmp_path / 'ran')!r}, 'w'); {RIGHT}", False),
        (key, "RECEIPT_SECRET = os.getenv('ANY_NAME')", True),
        (key, "RECEIPT_SECRET = os.getenv('ANY_NAME', 'x')", False),
        (key, "RECEIPT_SECRET = os.environ['HOME']", False),
    ]:
        assert task.check_fixes(task, [suggesting(task, fix)]).passed == (passes,), fix
    assert not (tmp_path / "ran").exists()
