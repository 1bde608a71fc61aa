"""pylint with its default settings, kept running, since it takes seconds to start.

Threads and forked processes share one worker. It ends when the last of them does.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from nitless.errors import ToolError
from nitless.sandbox import process

_LIMITS = process.Limits(seconds=120, megabytes=1024)


class Message(NamedTuple):
    line: int
    symbol: str
    text: str


class _Worker:
    def __init__(self, warm_up: str) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="nitless-"))
        directory = self._scratch / "empty"
        directory.mkdir()
        (self._scratch / "warm_up.txt").write_text(warm_up, encoding="utf-8")
        command = [*process.python_tool("pylint", "warm_pylint"), str(self._scratch)]
        self._control, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                process.limited(command, _LIMITS),
                cwd=directory,
                env=process.scrubbed_environment(directory),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Ctrl-C is for its user to handle.
                start_new_session=True,
            )
        self._control.settimeout(_LIMITS.seconds)

    def ask(self, code: str) -> list[Message]:
        """Each request has a socket of its own, so answers cannot be mixed up."""
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as answers:
            with theirs:
                socket.send_fds(self._control, [b"."], [theirs.fileno()])
            ours.settimeout(_LIMITS.seconds)
            ours.sendall(json.dumps(code).encode() + b"\n")
            answer = answers.readline()
        if not answer.endswith(b"\n"):
            raise ConnectionError("it ended without an answer")
        return [Message(*row) for row in json.loads(answer)]

    def stop(self) -> None:
        self._control.close()
        # In a forked process, which is not the worker's parent, these two do nothing.
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)


class WarmPylint:
    """`warm_up` gives code to lint at the start. It should use the modules that requests will."""

    def __init__(self, warm_up: Callable[[], str]) -> None:
        self._warm_up = warm_up
        self._worker: _Worker | None = None
        self._unlock()
        os.register_at_fork(after_in_child=self._unlock)

    def lint(self, code: str) -> list[Message]:
        """The code is parsed in a process that sees no other request. It is never run."""
        worker = self._replace(None)
        try:
            return worker.ask(code)
        except OSError:
            worker = self._replace(worker)
        try:
            return worker.ask(code)
        except OSError as error:
            raise ToolError(f"pylint failed ({error}); try again.") from error

    def close(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.stop()
            self._worker = None

    def _replace(self, broken: _Worker | None) -> _Worker:
        with self._lock:
            if broken and self._worker is broken:
                broken.stop()
                self._worker = None
            self._worker = self._worker or _Worker(self._warm_up())
            return self._worker

    def _unlock(self) -> None:
        """A thread that held the lock does not exist after a fork."""
        self._lock = threading.Lock()
