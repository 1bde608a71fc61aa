"""The worker that `serve` runs beside itself when there is no broker.

It is a process of its own, so that a review cannot slow an answer. A line on its stdin wakes it,
and it stops when that closes, as it does even if we are killed.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Self

from nitless_webhook.logs import log

_RESTART_SECONDS = 2


class EmbeddedWorker:
    def __enter__(self) -> Self:
        self._stopping = threading.Event()
        self._process = _start()
        self._keeper = threading.Thread(target=self._keep_running, daemon=True)
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        while self._keeper.is_alive():
            self._close_stdin()
            self._keeper.join(1)

    def wake(self, jobs: int) -> None:
        if jobs and (stdin := self._process.stdin):
            stdin.write(f"{jobs}\n".encode())

    def _keep_running(self) -> None:
        while (code := self._process.wait()) is not None and not self._stopping.is_set():
            log.error("The worker ended with %s, and is started again.", code)
            self._close_stdin()
            if not self._stopping.wait(_RESTART_SECONDS):
                self._process = _start()

    def _close_stdin(self) -> None:
        with suppress(OSError):
            if self._process.stdin:
                self._process.stdin.close()


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the working directory, which may be anyone's checkout, off the import path.
    program = [sys.executable, "-P", "-c", "from nitless_webhook import main; main()"]
    # Threads that each get an arena of their own make memory creep.
    environment = {"MALLOC_ARENA_MAX": "2", **os.environ}
    return subprocess.Popen(
        [*program, "worker", "--embedded"], stdin=subprocess.PIPE, bufsize=0, env=environment
    )
