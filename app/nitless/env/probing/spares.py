"""Runs that are started before their input is known, as starting one is half of a step."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor

from nitless.errors import ToolError
from nitless.sandbox.job import Ran

# More than a server has requests in hand, so that no run waits for a thread.
_THREADS = 64


class Spares:
    """One waits for each key. It is used once, so nothing passes from one step to another."""

    def __init__(self) -> None:
        # Our own threads, as a sandbox dies with the thread that started it.
        self._pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="spare")
        self._waiting: dict[Hashable, tuple[Future[bytes], Future[Ran]]] = {}
        self._lock = threading.Lock()

    def run(self, key: Hashable, start: Callable[[Future[bytes]], Ran], stdin: bytes) -> Ran | None:
        """None if there was no spare, or it failed, which its wait may have caused."""
        with self._lock:
            spare, later = self._waiting.get(key), Future[bytes]()
            self._waiting[key] = later, self._pool.submit(start, later)
        if not spare:
            return None
        wanted, result = spare
        wanted.set_result(stdin)
        try:
            ran = result.result()
        except ToolError:
            return None
        return ran if ran.ok else None

    def close(self) -> None:
        for wanted, _ in self._waiting.values():
            wanted.cancel()
        self._pool.shutdown()
