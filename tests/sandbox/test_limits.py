"""Every program here is small and stops by itself, should the sandbox fail to stop it."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import psutil
import pytest

from nitless.sandbox.job import Bounds, Job, Limit
from tests.app.deployment import wait_until

# Longer than we wait for anything, so that no process ends by itself in time to pass a test.
_NAP_SECONDS, _PATIENCE = 60, 30
_OWNER = """\
import os, sys, tempfile
from pathlib import Path
from nitless.sandbox.bubblewrap import Sandbox
from nitless.sandbox.job import Bounds, Job
from nitless.sandbox.trees import write_tree

if sys.argv[1] == "nobody":
    os.setgroups([]), os.setgid(65534), os.setuid(65534)
    os.environ["HOME"] = "/nonexistent"
tempfile.tempdir = sys.argv[2]
tree = write_tree(Path(tempfile.tempdir, "tree"), ())
job = Job(tree=tree, command=sys.stdin.read(), bounds=Bounds(seconds=60, processes=16))
print(Sandbox.open().run(job).limit)
"""


@pytest.fixture
def nap():
    """A command by which this test's processes can be told from all others."""
    return f"sleep {_NAP_SECONDS}.{secrets.randbelow(10**9):09}"


def running(command: str) -> int:
    return sum(p.info["cmdline"] == command.split() for p in psutil.process_iter(["cmdline"]))


def test_time(runner, tree, nap):
    job = Job(tree=tree, command=f"trap '' TERM; {nap}", bounds=Bounds(seconds=0.3))
    ran = runner.run(job)
    assert (ran.limit, ran.was_built, ran.ok) == (Limit.TIME, True, False)
    wait_until(lambda: not running(nap))


def test_the_build_has_a_time_of_its_own(runner, tree, nap):
    slow = runner.run(Job(tree=tree, build=nap, command="true", bounds=Bounds(build_seconds=0.3)))
    assert (slow.limit, slow.was_built) == (Limit.TIME, False)
    job = Job(tree=tree, build="sleep 0.4", command=nap, bounds=Bounds(seconds=0.1))
    assert runner.run(job).was_built


@pytest.mark.parametrize("stream", [1, 2])
def test_output(runner, tree, stream):
    command = f"head -c 20000000 /dev/zero >&{stream}"
    ran = runner.run(Job(tree=tree, command=command, bounds=Bounds(output_bytes=10_000)))
    assert ran.limit == Limit.OUTPUT
    assert len(ran.stdout + ran.stderr) < 200_000


def test_memory_is_summed_over_processes(sandbox, script):
    source = "import os, time\nos.fork(), os.fork()\nheld = b'x' * 30_000_000\ntime.sleep(20)"
    assert sandbox.run(script(source, bounds=Bounds(megabytes=64))).limit == Limit.MEMORY


def test_memory_that_forks_share_counts_once(sandbox, script):
    source = "import os, time\nheld = b'x' * 30_000_000\nos.fork(), os.fork()\ntime.sleep(0.4)"
    assert sandbox.run(script(source, bounds=Bounds(megabytes=64))).ok


def test_memory_counts_after_the_main_thread_has_ended(sandbox, script):
    source = (
        "import ctypes, os, threading, time\n"
        "def hold():\n"
        "    time.sleep(0.2)\n"
        "    held = b'x' * 80_000_000\n"
        "    time.sleep(20)\n"
        "    os._exit(0)\n"
        "threading.Thread(target=hold).start()\n"
        "ctypes.CDLL(None).pthread_exit(None)\n"
    )
    assert sandbox.run(script(source, bounds=Bounds(megabytes=64))).limit == Limit.MEMORY


def test_one_large_allocation_is_refused(runner, script):
    ran = runner.run(script("bytes(200_000_000)", bounds=Bounds(megabytes=64)))
    assert b"MemoryError" in ran.stderr


def test_processes(sandbox, tree, nap):
    job = Job(tree=tree, command=f"{nap} & " * 12 + "wait", bounds=Bounds(processes=10))
    assert sandbox.run(job).limit == Limit.PROCESSES
    assert not running(nap)


def test_threads_count_as_processes(sandbox, script):
    source = (
        "import threading, time\n"
        "for _ in range(12): threading.Thread(target=time.sleep, args=[20]).start()\n"
    )
    assert sandbox.run(script(source, bounds=Bounds(processes=10))).limit == Limit.PROCESSES


def test_the_kernel_has_a_limit_on_processes_too(sandbox, script):
    source = "from resource import *; print(getrlimit(RLIMIT_NPROC))"
    assert sandbox.run(script(source, bounds=Bounds(processes=10))).stdout == b"(20, 20)\n"


@pytest.mark.parametrize(
    "command",
    [
        "head -c 8000000 /dev/zero >big",
        "head -c 8000000 /dev/zero >$TMPDIR/big 2>/dev/null; sleep 20",
        "seq 3000 | xargs touch; sleep 20",
    ],
    ids=["and fails", "and carries on", "with empty files"],
)
def test_disk_is_filled(sandbox, tree, command):
    job = Job(tree=tree, command=command, bounds=Bounds(disk_megabytes=1))
    assert sandbox.run(job).limit == Limit.DISK


def test_the_copy_itself_takes_none_of_the_disk(sandbox, tree):
    files = {"large": bytes(3_000_000)}
    command = "head -c 500000 large >more && sleep 0.2"
    job = Job(tree=tree, command=command, files=files, bounds=Bounds(disk_megabytes=1))
    assert sandbox.run(job).ok


def test_a_detached_child_ends_with_the_run(sandbox, tree, nap):
    until_started = "for _ in $(seq 2000); do grep -qx sleep /proc/*/comm && exit; done; false"
    command = f"(setsid {nap} >/dev/null 2>&1 &); {until_started}"
    assert sandbox.run(Job(tree=tree, command=command)).ok
    assert not running(nap)


@pytest.fixture(params=["ourselves", "nobody"])
def owner(request, sandbox):
    """Starts a process of ours that runs a command in a sandbox, which root makes differently."""
    user = request.param
    if user == "nobody" and os.geteuid():
        pytest.skip("only root can become another user")
    if user == "nobody" and not all(p.stat().st_mode & 1 for p in sandbox.program.parents):
        pytest.skip("bubblewrap is in a folder that other users cannot enter")

    @contextmanager
    def start(command: str):
        # Not under `tmp_path`, which is closed to other users.
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as stdin:
            if user == "nobody":
                os.chown(folder, 65534, 65534)
            os.pwrite(stdin.fileno(), command.encode(), 0)
            with subprocess.Popen(
                [sys.executable, "-c", _OWNER, user, folder],
                stdin=stdin,
                stdout=subprocess.PIPE,
                # A shell's background job starts with this signal ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            ) as process:
                try:
                    yield process
                finally:
                    process.kill()

    return start


def test_limits_hold_for_any_user(owner, nap):
    with owner(f"{nap} & " * 20 + "wait") as process:
        assert process.communicate()[0] == b"process\n"
    assert not running(nap)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT], ids=lambda each: each.name)
def test_the_run_ends_with_our_process(owner, nap, number):
    with owner(f"setsid {nap} & {nap}") as process:
        wait_until(lambda: running(nap) == 2)
        process.send_signal(number)
        wait_until(lambda: not running(nap))
