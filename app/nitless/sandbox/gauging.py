"""Measuring all of a sandbox's processes together, through its own `/proc`."""

import os
import re
import signal
import subprocess
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from nitless.sandbox.job import Bounds, Limit, Ran

_CHILD = re.compile(rb'"child-pid": *(\d+)\D')
_FIGURES = re.compile(rb"^(Threads|RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_SHARES = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.MULTILINE)
# About what the kernel holds for a file, which a tmpfs does not count towards its size.
_BYTES_PER_FILE = 1024


class NamespaceGuard(ExitStack):
    """bubblewrap is to name the sandbox's first process on `info_fd`."""

    def __init__(self, bounds: Bounds, scratch: Path) -> None:
        super().__init__()
        self._bounds, self._scratch, self._info = bounds, scratch, b""
        self._reading, self.info_fd = os.pipe()
        self.callback(os.close, self._reading)
        self.callback(os.close, self.info_fd)
        os.set_blocking(self._reading, False)

    def exceeded(self) -> Limit | None:
        # Any of these files can vanish while it is read.
        with suppress(OSError):
            root = Path(f"/proc/{self._first_process()}/root")
            # Until the sandbox is built, this is still the machine's.
            if (root / "proc").stat().st_dev == Path("/proc").stat().st_dev:
                return None
            disk = os.statvfs(root / self._scratch.relative_to("/"))
            files = sum(fs.f_files - fs.f_ffree for fs in (disk, os.statvfs(root / "dev/shm")))
            if not disk.f_bavail or files * _BYTES_PER_FILE > disk.f_blocks * disk.f_frsize:
                return Limit.DISK
            return self._crowding([p for p in (root / "proc").iterdir() if p.name.isdigit()])
        return None

    def end(self, process: subprocess.Popen[bytes]) -> None:
        if process.poll() is None:
            # bubblewrap then waits until the kernel has ended the rest.
            with suppress(ProcessLookupError):
                os.kill(self._first_process() or -process.pid, signal.SIGKILL)

    def judged(self, ran: Ran) -> Ran:
        """A full disk can end a program before the next look."""
        is_full = ran.exit_code and b"no space left on device" in ran.stderr.lower()
        return replace(ran, limit=Limit.DISK) if is_full and not ran.limit else ran

    def _first_process(self) -> int | None:
        with suppress(BlockingIOError):
            self._info += os.read(self._reading, 4096)
        return int(match[1]) if (match := _CHILD.search(self._info)) else None

    def _crowding(self, processes: list[Path]) -> Limit | None:
        threads = kilobytes = 0
        for process in processes:
            figures = dict(_FIGURES.findall(_read(_living(process) / "status")))
            threads += int(figures.pop(b"Threads", 1))
            kilobytes += sum(map(int, figures.values()))
            if threads > self._bounds.processes:
                return Limit.PROCESSES
        most = self._bounds.megabytes * 1024
        # The quick sum counts what forked processes share once for each.
        if kilobytes > most and sum(_share_of(_living(p)) for p in processes) > most:
            return Limit.MEMORY
        return None


def _living(process: Path) -> Path:
    """Once its main thread has ended, only another shows what a process holds."""
    if b"\nRssAnon:" not in _read(process / "status"):
        with suppress(OSError):
            others = (task for task in (process / "task").iterdir() if task.name != process.name)
            return next(others, process)
    return process


def _share_of(process: Path) -> int:
    """In kilobytes. A process can hide its share, and then all that it holds counts."""
    shares = _SHARES.findall(_read(process / "smaps_rollup"))
    held = [n for name, n in _FIGURES.findall(_read(process / "status")) if name != b"Threads"]
    return sum(map(int, shares or held))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
