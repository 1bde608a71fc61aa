"""Runs in the sandbox, beside a `harness.py`: each trial on stdin, in a process of its own.

No submitted code runs in this process, and none is alive when it prints what it saw.
"""

# Importing `pathlib`, or `signal` with its enums, would slow every step.
# ruff: noqa: PTH103, PTH106, PTH108, PTH116, PTH120, PTH123, PTH208

import _signal as signal  # type: ignore[import-not-found]
import ctypes
import gc
import importlib
import marshal
import os
import resource
import select
import sys
import time
from collections.abc import Callable
from contextlib import suppress

_Observe = Callable[[str, object], str]

_SCRATCH = "/tmp"
_CPU_SECONDS = 0.5
# For a trial and the programs that it starts, together.
_MOST_TICKS = 2 * os.sysconf("SC_CLK_TCK")
_MEMORY_BYTES = 512 * 2**20
_FILE_BYTES = 2**20
_OUTPUT_BYTES = 200_000
# Waiting for a processor is not held against a trial, so load changes no result.
_SECONDS_A_LOOK, _MOST_IDLE_LOOKS, _MOST_LOOKS = 0.05, 20, 400
_PR_SET_DUMPABLE, _IN_ALL_EVENTS = 4, 0xFFF
_LIBC = ctypes.CDLL(None, use_errno=True)


def _main() -> None:
    # Anywhere else, ending all other processes and emptying /tmp would be a disaster.
    if os.getppid() != 1 or os.uname().nodename != "sandbox":
        sys.exit("This runs only in the sandbox.")
    # A collection in a forked process would copy every page, and none lives long.
    gc.disable()
    # So that no trial can trace this process, or open its memory and pipes.
    _checked(_LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0))
    observe: _Observe = importlib.import_module("harness").observe
    for module in sys.argv[1:]:
        importlib.import_module(module)
    os.chdir("/")
    # One for all trials, as closing one takes the kernel over 10 ms.
    alarm = _checked(_LIBC.inotify_init1(os.O_NONBLOCK))
    seen = [_trial(observe, alarm, *trial) for trial in marshal.load(sys.stdin.buffer)]
    sys.stdout.buffer.write(b"".join(output.hex().encode() + b"\n" for output in seen))
    sys.stdout.flush()
    os._exit(0)


def _trial(observe: _Observe, alarm: int, code: str, plan: object, bait: str | None) -> bytes:
    """Nothing, if it passed a limit or touched the bait's folder."""
    for folder in (_SCRATCH, "/dev/shm"):
        _empty(folder)
    # Fails the run if an earlier trial moved it.
    os.stat(sys.executable)
    watch = _lay(bait, alarm) if bait else None
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            _confine(writing)
            with open(3, "wb") as pipe:
                pipe.write(observe(code, plan).encode())
        finally:
            os._exit(0)
    os.close(writing)
    output = _collect(reading)
    os.close(reading)
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    os.waitpid(child, 0)
    if watch is not None:
        output = b"" if _drained(alarm) else output
        _LIBC.inotify_rm_watch(alarm, watch)
        _drained(alarm)
    return output


def _confine(output: int) -> None:
    """Leaves nothing open but `output`, as descriptor 3."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    os.dup2(output, 3, inheritable=False)
    os.closerange(4, max(output, nowhere) + 1)
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    os.makedirs(f"{_SCRATCH}/app", exist_ok=True)
    os.chdir(f"{_SCRATCH}/app")


def _collect(pipe: int) -> bytes:
    output, looked, looks, idle = b"", time.monotonic(), 0, 0
    _, ticks_before = _others()
    while len(output) <= _OUTPUT_BYTES:
        if select.select([pipe], [], [], _SECONDS_A_LOOK)[0]:
            if not (chunk := os.read(pipe, 65_536)):
                return output
            output += chunk
        if time.monotonic() - looked >= _SECONDS_A_LOOK:
            is_busy, ticks = _others()
            looked, looks, idle = time.monotonic(), looks + 1, idle + (not is_busy)
            if looks > _MOST_LOOKS or idle > _MOST_IDLE_LOOKS or ticks - ticks_before > _MOST_TICKS:
                break
    return b""


def _others() -> tuple[bool, int]:
    """Whether any other process is at work, and the processor time that all have used."""
    is_busy, ticks = False, 0
    for name in os.listdir("/proc"):
        if name.isdigit() and int(name) != os.getpid():
            with suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:
                fields = stat.read().rpartition(b") ")[2].split()
                is_busy |= fields[:1] in ([b"R"], [b"D"])
                ticks += sum(map(int, fields[11:15]))
    return is_busy, ticks


def _lay(bait: str, alarm: int) -> int:
    """Makes the file, and watches its folder. A trial cannot take back what the kernel reports."""
    folder = os.path.dirname(bait)
    os.makedirs(folder)
    with open(bait, "wb") as file:
        file.write(b"private\n")
    return _checked(_LIBC.inotify_add_watch(alarm, os.fsencode(folder), _IN_ALL_EVENTS))


def _drained(alarm: int) -> bool:
    """Whether it held any event."""
    has_rung = False
    with suppress(BlockingIOError):
        while os.read(alarm, 65_536):
            has_rung = True
    return has_rung


def _empty(folder: str) -> None:
    """Of all but what is mounted in it, as Python is if it was installed under /tmp."""
    for entry in list(os.scandir(folder)):
        if entry.stat(follow_symlinks=False).st_dev != os.stat(folder).st_dev:
            continue
        if not entry.is_dir(follow_symlinks=False):
            os.unlink(entry.path)
            continue
        _empty(entry.path)
        if not os.listdir(entry.path):
            os.rmdir(entry.path)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    _main()
