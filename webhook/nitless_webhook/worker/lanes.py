"""Each queue has threads of its own, so that neither waits behind the other."""

import threading
from collections.abc import Callable


class Lane:
    def __init__(
        self, width: int, claimable: Callable[[int], int], run_next: Callable[[], bool]
    ) -> None:
        """`run_next` says whether there was a job."""
        self._width, self._claimable, self._run_next = width, claimable, run_next
        self._busy = 0
        self._lock = threading.Lock()

    def startable(self) -> int:
        idle = self._width - self._busy
        return self._claimable(idle) if idle else 0

    def work(self, stopping: threading.Event) -> None:
        """Until nothing is due. If the lane is full, not at all."""
        with self._lock:
            if self._busy == self._width:
                return
            self._busy += 1
        try:
            while not stopping.is_set() and self._run_next():
                pass
        finally:
            with self._lock:
                self._busy -= 1
