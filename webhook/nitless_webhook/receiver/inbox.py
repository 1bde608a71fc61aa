"""Storing deliveries. Those that arrive together share one commit, and so one wait for the disk."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from nitless_webhook.database import Database
from nitless_webhook.receiver.intake import record
from nitless_webhook.receiver.payloads import Incoming

_MOST_IN_A_COMMIT = 50
# In a burst the workers are awake already, and each message takes time from an answer.
_SECONDS_BETWEEN_WAKES = 0.5

_Waiting = tuple[Incoming, Future[int | None]]


class Inbox:
    def __init__(self, database: Database, wake: Callable[[int], None]) -> None:
        self._database, self._wake = database, wake
        self._waiting: queue.SimpleQueue[_Waiting] = queue.SimpleQueue()
        self._new_jobs: queue.SimpleQueue[int] = queue.SimpleQueue()
        # Apart, so that a slow broker delays no answer.
        for loop in (self._keep_storing, self._keep_waking):
            threading.Thread(target=loop, daemon=True).start()

    def store(self, incoming: Incoming) -> Future[int | None]:
        """What `record` says of it, once it is committed."""
        result: Future[int | None] = Future()
        # It is stored even if the sender hangs up.
        result.set_running_or_notify_cancel()
        self._waiting.put((incoming, result))
        return result

    def _keep_storing(self) -> None:
        while True:
            batch = [self._waiting.get()]
            while len(batch) < _MOST_IN_A_COMMIT and not self._waiting.empty():
                batch.append(self._waiting.get())
            self._commit(batch)

    def _commit(self, batch: Sequence[_Waiting]) -> None:
        try:
            with self._database.transaction() as session:
                jobs = record(session, [incoming for incoming, _ in batch])
        # This is the thread's edge. One delivery, or a deadlock, must not cost the others.
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            for each in batch if len(batch) > 1 else ():
                self._commit([each])
            return
        for (_, result), count in zip(batch, jobs, strict=True):
            result.set_result(count)
        self._new_jobs.put(sum(filter(None, jobs)))

    def _keep_waking(self) -> None:
        while True:
            jobs = self._new_jobs.get()
            while not self._new_jobs.empty():
                jobs += self._new_jobs.get()
            self._wake(jobs)
            time.sleep(_SECONDS_BETWEEN_WAKES)
